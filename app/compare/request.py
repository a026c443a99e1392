"""What the user asks to compare, and the job that does it. It imports the engine when it runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from salengine.comparison.question import Question
from salengine.data.dataset import Dataset
from salengine.errors import UserError
from salengine.progress import Progress
from salengine.report.compared import Compared, selection_of


@dataclass(frozen=True)
class OtherData:
    names: tuple[str, str]
    """Of the open data and of the other."""
    images: Path | None
    """A data set or a study, or None for the open images."""
    fixations: Path | None

    def open(self, dataset: Dataset, progress: Progress) -> Dataset:
        from salengine.data.filters import apply_filter
        from salengine.data.opening import open_dataset
        from salengine.study.store import study_folder
        from salengine.study.study import SavedStudy

        if self.images and (folder := study_folder(self.images)):
            if self.fixations:
                raise UserError("A study brings its own fixations. Leave the fixations empty.")
            study = SavedStudy.open(folder, progress=progress)
            return apply_filter(study.dataset(), study.work.filter)
        images = self.images or [stimulus.path for stimulus in dataset.stimuli]
        scale = None if self.images else dataset.px_per_degree
        return open_dataset(images, self.fixations or (), px_per_degree=scale, progress=progress)


@dataclass(frozen=True, eq=False)
class GazeRequest:
    dataset: Dataset
    data_words: Sequence[str] | None
    question: Question
    other: OtherData | None = None

    def __call__(self, progress: Progress) -> Compared:
        from salengine.study.comparing.groups import run_comparison

        data: Dataset | dict[str, Dataset] = self.dataset
        words = self.data_words
        if other := self.other:
            data = dict(zip(other.names, (self.dataset, other.open(self.dataset, progress)), strict=True))
            # The command line applies its options to both data sets, so it can repeat only the plainest case.
            words = (
                [*words, other.images.name]
                if words and len(words) == 1 and other.images and not other.fixations
                else None
            )
        result = run_comparison(data, self.question, progress, words)
        return Compared(result, tuple(result.origin), result.command, selection_of(self.dataset))


@dataclass(frozen=True, eq=False)
class ModelsRequest:
    models: Mapping[str, str]
    """What `load_model` takes, by the name to show."""
    align_on: Dataset | None = None
    regions: Sequence[Path] = ()

    def __call__(self, progress: Progress) -> Compared:
        from salengine.study.comparing.groups import run_model_comparison

        result = run_model_comparison(self.models, self.align_on, self.regions, progress)
        return Compared(result, tuple(result.origin), result.command)
