"""What the user asks to compare, and the job that does it. It imports the engine when it runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from salengine.data.dataset import Dataset
from salengine.errors import UserError
from salengine.models import catalogue
from salengine.progress import Progress
from salengine.report.commands import command, model_words
from salengine.report.compared import Compared, selection_of
from salengine.settings import data_folder
from salengine.training.recipe import preset

if TYPE_CHECKING:
    from salengine.study.comparing.conditions import Conditions


@dataclass(frozen=True)
class Division:
    """Of the open data, as `divide` takes it."""

    by: str
    levels: Sequence[str] = ()
    edges_ms: Sequence[float] = ()

    def words(self) -> list[str]:
        levels = ["--levels", *self.levels] if self.levels else []
        return ["--by", self.by, *levels, *(["--windows", *map("{:g}".format, self.edges_ms)] if self.edges_ms else [])]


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
        from salengine.study.study import Study

        if self.images and (folder := study_folder(self.images)):
            if self.fixations:
                raise UserError("A study brings its own fixations. Leave the fixations empty.")
            study = Study.open(folder, progress=progress)
            return apply_filter(study.dataset(), study.work.filter)
        images = self.images or [stimulus.path for stimulus in dataset.stimuli]
        scale = None if self.images else dataset.px_per_degree
        return open_dataset(images, self.fixations or (), px_per_degree=scale, progress=progress)


@dataclass(frozen=True)
class Retraining:
    architecture: str
    preset: str


@dataclass(frozen=True, eq=False)
class GazeRequest:
    dataset: Dataset
    data_words: Sequence[str] | None
    model: str
    conditions: Division | OtherData
    retraining: Retraining | None = None
    regions: Sequence[Path] = ()

    def __call__(self, progress: Progress) -> Compared:
        from salengine.report.provenance import describe_data
        from salengine.study.comparing.conditions import divide, of_datasets

        asked, origin = self.conditions, describe_data(self.dataset)
        if isinstance(asked, Division):
            conditions = divide(self.dataset, asked.by, asked.levels, asked.edges_ms)
            words = self.data_words and [*self.data_words, *asked.words()]
        else:
            other = asked.open(self.dataset, progress)
            conditions = of_datasets(dict(zip(asked.names, (self.dataset, other), strict=True)))
            origin = [f"{asked.names[0]}:", *origin, f"{asked.names[1]}:", *describe_data(other)]
            # The command line applies its options to both data sets, so it can repeat only the plainest case.
            plain = self.data_words and len(self.data_words) == 1 and asked.images and not asked.fixations
            words = [*(self.data_words or ()), asked.images.name] if plain and asked.images else None
        return self._compare(conditions, origin, words, progress)

    def _compare(
        self, conditions: Conditions, origin: list[str], words: Sequence[str] | None, progress: Progress
    ) -> Compared:
        from salengine.report.provenance import describe_model
        from salengine.semantics.alignment import alignment_of, with_bases
        from salengine.study.comparing.groups import compare
        from salengine.study.comparing.models import retrain_and_compare

        if how := self.retraining:
            recipe = preset(how.architecture, how.preset)
            comparison = retrain_and_compare(conditions, recipe, _kept_models(), self.regions, progress)
            options = ["--retrain", "models", "--arch", how.architecture, "--preset", how.preset]
            options += [word for path in self.regions for word in ("--regions", path.name)]
        else:
            if not alignment_of(with_bases(catalogue.load_model(self.model))[0]):
                title = catalogue.model_title(self.model)
                raise UserError(f"{title} has no concepts to compare yet. Use Model ▸ Align with concepts first.")
            comparison, options = compare(conditions, self.model, progress), model_words([self.model])
            model = describe_model(self.model, catalogue.load_model(self.model))
            origin = [*origin, f"{catalogue.model_title(self.model)}. {model}"]
        return Compared(
            comparison, tuple(origin), command("compare", *words, *options) if words else "", selection_of(self.dataset)
        )


@dataclass(frozen=True, eq=False)
class ModelsRequest:
    models: Mapping[str, str]
    """What `load_model` takes, by the name to show."""
    align_on: Dataset | None = None
    """All are aligned anew on its images, since effects are comparable only on one set of regions."""
    regions: Sequence[Path] = ()

    def __call__(self, progress: Progress) -> Compared:
        from salengine.report.provenance import describe_data, describe_model
        from salengine.study.comparing.models import compare_models

        origin = [f"{shown}. {describe_model(name, catalogue.load_model(name))}" for shown, name in self.models.items()]
        if self.align_on is None:
            words = model_words(list(self.models.values()))
            return Compared(compare_models(self.models), tuple(origin), command("compare", *words))
        regions = ", ".join(path.name for path in self.regions) or "model-labelled regions"
        origin += [f"All were aligned with {regions} on these images:", *describe_data(self.align_on)]
        return Compared(compare_models(self._aligned(self.align_on, progress)), tuple(origin))

    def _aligned(self, dataset: Dataset, progress: Progress) -> dict[str, str]:
        from salengine.semantics.aligning import align
        from salengine.semantics.alignment import with_bases
        from salengine.semantics.labelling import ALL
        from salengine.semantics.probe_set import open_probe_set

        loaded = {shown: with_bases(catalogue.load_model(name))[0] for shown, name in self.models.items()}
        source = open_probe_set(dataset.stimuli, self.regions, () if self.regions else ALL, None, progress)
        folders = {s: _kept_models() / f"{m.digest[:12]}-{source.fingerprint[:12]}" for s, m in loaded.items()}
        for shown, model in loaded.items():
            align(model, source, folders[shown], title=shown, progress=progress)
        return {shown: str(folder) for shown, folder in folders.items()}


def _kept_models() -> Path:
    """Outside the library, which would fill up with them."""
    return data_folder() / "comparisons"
