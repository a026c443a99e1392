"""Gathering the results that a report was asked for: from the caller, from the saved study, or by computing them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..comparison.comparison import Comparison
from ..comparison.question import Question
from ..data.images import Stimulus
from ..data.names import ImageIndex
from ..errors import UserError
from ..evaluation.results import Evaluation
from ..evaluation.scoreboard import Scoreboard
from ..files import read_json
from ..models.base import Model
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..report.commands import model_words, path_word
from ..report.composing import Composer
from ..report.findings import Findings
from ..report.outline import SCORED_SECTIONS, Outline
from ..report.provenance import file_hash
from ..report.repetition import Repetition
from ..report.result import Report
from ..report.saved_choices import SavedChoices
from ..semantics.alignment import alignment_of
from ..study.comparing.groups import run_comparison
from ..study.scoring import stored_models
from .arguments import ModelsArgument, PathArgument, load_model, load_models
from .scoring import evaluate
from .study_data import StudyData


@dataclass(frozen=True, eq=False)
class ReportRequest:
    """The arguments of `Study.report`, where None leaves the choice to the saved study."""

    study: StudyData
    saved: SavedChoices
    models: ModelsArgument | None
    comparison: Comparison | Question | PathArgument | None
    scores: Scoreboard | None
    split: str | None
    centre_bias: str | None
    calibrate_on: PathArgument | None

    def compose(self, outline: Outline, image: str | None, title: str | None, out: str, progress: Progress) -> Report:
        stimulus = self._stimulus(image) if image else None
        compared = self._compared(progress) if not image and "comparison" in outline.sections else None
        # One page is not worth scoring every other image for, but it shows the scores that there are.
        alone = len(self.study.dataset.stimuli) == 1
        needs_scores = alone if image else not SCORED_SECTIONS.isdisjoint(outline.sections)
        evaluation = self._evaluation(needs_scores, progress)
        findings = Findings(self.study.dataset, self._models, evaluation, compared, self._centre_biases)
        composer = Composer(findings)
        if title:
            outline = replace(outline, texts={**outline.texts, composer.title_key(stimulus): title})
        return Report.compose(composer, self._repetition(compared, out), outline, stimulus, progress)

    @cached_property
    def _models(self) -> Mapping[str, Model]:
        if self.models is None and self.scores:
            return {name: result.model or load_model(name) for name, result in self.scores.models.items()}
        return load_models(self.saved.models() or DEFAULT_MODEL if self.models is None else self.models)

    @property
    def _centre_biases(self) -> Mapping[str, str | None]:
        if self.models is None and not self.centre_bias:
            return self.saved.centre_biases()
        return dict.fromkeys(self._models, self.centre_bias)

    @property
    def _calibration_data(self) -> PathArgument | None:
        return self.calibrate_on or (self.saved.calibration_data() if self.models is None else None)

    def _stimulus(self, name: str) -> Stimulus:
        dataset = self.study.dataset
        found = ImageIndex(dataset.stimuli).match([name])[name]
        if len(found) != 1:
            cause = "Several images of {} fit {!r}." if found else "No image of {} fits {!r}."
            raise UserError(cause.format(dataset.name, name))
        return next(stimulus for stimulus in dataset.stimuli if stimulus.name == found[0])

    def _compared(self, progress: Progress) -> Comparison | None:
        asked = self.comparison
        if asked is None:
            return self.saved.compared()
        if isinstance(asked, Comparison):
            return asked
        if not isinstance(asked, Question):
            path = Path(asked)
            source = f"It was made beforehand, and read from {path.name} (SHA-256 {file_hash(path)})."
            return replace(Comparison.from_json(read_json(path)), origin=[source])
        study = self.study.filter(tags=self.split) if self.split else self.study
        model = next((name for name, loaded in self._models.items() if alignment_of(loaded)), DEFAULT_MODEL)
        result = run_comparison(study.dataset, replace(asked, model=model), progress)
        return replace(result, origin=[f"It used the split “{self.split}”."] if self.split else [])

    def _evaluation(self, needed: bool, progress: Progress) -> Evaluation | None:
        if self.scores:
            return self.scores.evaluation
        study, models = self.study, self._models
        if not needed:
            as_stored = not (self.split or self._calibration_data)
            models = stored_models(study.dataset, models, study.saved, self._centre_biases) if as_stored else {}
        if not (models and (study.dataset.fixations or self.split)):
            return None
        scores = evaluate(
            study,
            models,
            split=self.split,
            centre_bias=self._centre_biases,
            calibrate_on=self._calibration_data,
            progress=progress,
        )
        return scores.evaluation

    def _repetition(self, compared: Comparison | None, out: str) -> Repetition:
        data = self.study.command_words()
        if data is None or any(model.in_memory for model in self._models.values()):
            return Repetition(None)
        words, earlier = [*data, *model_words(list(self._models))], []
        calibration = self._calibration_data and path_word(self._calibration_data)
        options = {"--split": self.split, "--centre-bias": self.centre_bias, "--calibrate-on": calibration}
        words += [word for option, value in options.items() if value for word in (option, str(value))]
        if isinstance(self.comparison, Question):
            words += self.comparison.options()
        elif isinstance(self.comparison, Comparison) and compared:
            if compared.command:
                earlier.append(f"{compared.command} --json > comparison.json")
            words += ["--comparison", "comparison.json"]
        elif self.comparison and compared:
            words += ["--comparison", path_word(self.comparison)]
        return Repetition(words, earlier, out)
