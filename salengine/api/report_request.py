"""Gathering the results that a report was asked for: from the caller, from the saved study, or by computing them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

from ..comparison.comparison import SCAN, Comparison
from ..comparison.question import Question
from ..data.images import Stimulus
from ..data.names import ImageIndex
from ..errors import UserError
from ..evaluation.results import Evaluation
from ..evaluation.scoreboard import Scoreboard
from ..files import read_json
from ..models.base import Model
from ..models.catalogue import DEFAULT_MODEL, lasting_name
from ..progress import Progress
from ..report.commands import model_words, path_word
from ..report.composing import Composer
from ..report.findings import Findings
from ..report.outline import SCORED_SECTIONS, Outline, usual_sections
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
    pictures: Sequence[str]
    split: str | None
    centre_bias: str | None
    calibrate_on: PathArgument | None

    def compose(self, outline: Outline, image: str | None, title: str | None, out: str, progress: Progress) -> Report:
        stimulus = self._stimulus(image) if image else None
        compared = None if image else self._compared(progress)
        sections = outline.sections
        if sections is None:
            asked = self.models is not None or self.scores is not None
            sections = usual_sections(compared=compared is not None, models_asked_for=asked)
        pictures = tuple(self._stimulus(name).name for name in self.pictures) or outline.pictures
        outline = replace(outline, sections=sections, pictures=pictures)
        # One page is not worth scoring every other image for, but it shows the scores that there are.
        alone = len(self.study.dataset.stimuli) == 1
        evaluation = self._evaluation(alone if image else not SCORED_SECTIONS.isdisjoint(sections), progress)
        dataset = (self.study if evaluation or image else self._in_split).dataset
        findings = Findings(
            dataset, self._models, evaluation, compared, self._centre_biases, self.study.inputs.settings
        )
        composer = Composer(findings)
        if title:
            outline = replace(outline, texts={**outline.texts, composer.title_key(stimulus): title})
        return Report.compose(composer, self._repetition(findings, out), outline, stimulus, progress)

    @cached_property
    def _in_split(self) -> StudyData:
        return self.study.filter(tags=self.split) if self.split else self.study

    @property
    def _concept_model(self) -> str:
        """The one that a comparison takes its concepts from."""
        return next((name for name, loaded in self._models.items() if alignment_of(loaded)), DEFAULT_MODEL)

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
        return run_comparison(self._in_split.dataset, replace(asked, model=self._concept_model), progress)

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

    def _repetition(self, findings: Findings, out: str) -> Repetition:
        data, compared = self.study.command_words(), findings.compared
        if data is None or any(model.in_memory for model in self._models.values()):
            return Repetition(None)
        # A command that names a model asks for its benchmarks.
        names_models = not compared or list(self._models) != [DEFAULT_MODEL] or self.study.saved is not None
        words = [*data, *(model_words(list(self._models)) if names_models else ())]
        calibration = self._calibration_data and path_word(self._calibration_data)
        options = {"--split": self.split, "--centre-bias": self.centre_bias, "--calibrate-on": calibration}
        words += [word for option, value in options.items() if value for word in (option, str(value))]
        earlier = []
        if isinstance(self.comparison, str | PathLike):
            words += ["--comparison", path_word(self.comparison)]
        elif compared and (question := self._question_to_repeat(compared, findings)):
            words += question.options()
            if {"--areas", "--find"} & set(data) and compared.measured == SCAN:
                words.append("--concept")
        elif compared and self.comparison:
            earlier = [f"{compared.command} --json > comparison.json"] if compared.command else []
            words += ["--comparison", "comparison.json"]
        usual = usual_sections(compared=compared is not None, models_asked_for=names_models)
        # A saved study's own outline may have changed by the time that the command is run.
        return Repetition(words, () if self.study.saved else usual, earlier, out)

    def _question_to_repeat(self, compared: Comparison, findings: Findings) -> Question | None:
        """The comparison's question, if asking it of the report's data and model gives that comparison."""
        if isinstance(self.comparison, Question):
            return self.comparison
        same_model = all(one.model in ("", lasting_name(self._concept_model)) for one in compared.conditions)
        return compared.question if same_model and findings.current_question else None
