"""The object that a study's verbs hang on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..data.dataset import Dataset
from ..data.filters import EVERYTHING
from ..data.images import Stimulus
from ..data.inputs import Inputs
from ..errors import UserError
from ..files import check_outputs
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..progress_bars import reporting
from ..study.store import study_folder
from ..study.study import SavedStudy
from ..study.work import Work
from ..words import counted
from .arguments import ModelArgument, ModelsArgument, PathArgument, load_model, load_models
from .filtering import Names, amended_filter
from .saliency_map import SaliencyMap, saliency_maps
from .saving_maps import SavedMaps, map_files, save_maps

if TYPE_CHECKING:
    import pandas as pd

    from ..evaluation.results import Evaluation
    from ..evaluation.scoreboard import Scoreboard


class Study:
    """Images, the gaze recorded on them, and your work on both. `open_study` returns one.

    Every verb that takes `progress` shows bars while it runs, and stops on Ctrl-C. `progress=False` shows nothing, and
    a `Progress` of your own can cancel the call from another thread.
    """

    def __init__(
        self,
        imported: Dataset,
        work: Work | None = None,
        inputs: Inputs | None = None,
        saved: SavedStudy | None = None,
        *,
        selected: Dataset | None = None,
    ):
        """`selected` is `work.select(imported)`, for a caller who has that already."""
        self.imported = imported
        """The data as they were recorded, before exclusions, corrections and the filter."""
        self.inputs = inputs or Inputs()
        self.saved = saved
        self._work, self._selected = work or Work(), selected
        self._last_scores: Evaluation | None = None

    @property
    def work(self) -> Work:
        """Areas, tags, exclusions, corrections and the filter."""
        return self._work

    @work.setter
    def work(self, work: Work) -> None:
        self._work, self._selected = work, None

    @property
    def dataset(self) -> Dataset:
        """What every analysis gets: the data after exclusions, corrections and the filter."""
        if self._selected is None:
            if self.saved and not self.imported.stimuli:
                self.saved.recorded()  # It raises the error that says how to relink the images.
            self._selected = self._work.select(self.imported)
        return self._selected

    @property
    def images(self) -> list[Stimulus]:
        """Each has `name`, `path`, `width` and `height`."""
        return list(self.dataset.stimuli)

    def notes(self) -> list[str]:
        """Sentences on what was left out of the data, and on what was converted."""
        return self.dataset.notes()

    def to_frame(self) -> pd.DataFrame:
        """The fixations, one a row, in image pixels."""
        from ..data.export import fixation_table

        if not self.dataset.fixations:
            raise UserError(f"{self.dataset.name} has no fixations.")
        return fixation_table(self.dataset, times=True)

    def filter(
        self,
        *,
        viewers: Names = (),
        without_viewers: Names = (),
        where: Mapping[str, Names] | None = None,
        tags: Names = (),
        from_ms: float | None = None,
        to_ms: float | None = None,
        clear: bool = False,
    ) -> Study:
        """A copy that analyses only a part of the data. This study stays as it is.

        Args:
            viewers: Keep only these viewers.
            without_viewers: Leave these viewers out.
            where: The values to keep in some columns, such as `{"group": "control"}`.
            tags: Keep the images that have one of these tags. A split, such as "val", counts as a tag.
            from_ms: Keep the fixations that begin at this time or later.
            to_ms: Keep the fixations that begin before this time.
            clear: Drop the present filter first, in place of amending it.
        """
        chosen = amended_filter(
            EVERYTHING if clear else self.work.filter,
            self.work.annotate(self.imported),
            viewers=viewers,
            without_viewers=without_viewers,
            where=where or {},
            tags=tags,
            from_ms=from_ms,
            to_ms=to_ms,
        )
        return Study(self.imported, replace(self.work, filter=chosen), self.inputs, self.saved)

    def import_areas(self, path: PathArgument) -> list[str]:
        """Read a table of areas, which take the place of those on the images that it names.

        Returns the table's image names that fit no image, or several.
        """
        from ..data.area_tables import read_areas

        areas, unmatched = read_areas(Path(path), self.imported.stimuli, self.inputs.settings.decimal)
        self.imported = replace(self.imported, other_files=(*self.imported.other_files, Path(path)))
        self.work = self.work.with_areas(areas)
        return unmatched

    def predict(
        self,
        model: ModelArgument = DEFAULT_MODEL,
        *,
        split: str | None = None,
        centre_bias: str | None = None,
        progress: Progress | bool = True,
    ) -> Iterator[SaliencyMap]:
        """Yield each image's map in turn, so that any number of images fits into memory."""
        with reporting(progress) as progress:
            for result in self._maps(model, split, centre_bias, progress):
                if isinstance(result, UserError):
                    raise result
                yield result

    def save_maps(
        self,
        folder: PathArgument,
        model: ModelArgument = DEFAULT_MODEL,
        *,
        split: str | None = None,
        centre_bias: str | None = None,
        raw: bool = False,
        overlay: bool = False,
        progress: Progress | bool = True,
    ) -> SavedMaps:
        """Save each image's log density, or its `raw` map, as `<stem>.npy`. `overlay` adds a picture of each.

        An image that cannot be read does not stop the others. The result lists the files and the problems.
        """
        loaded, files = load_model(model), map_files(self._stimuli(split), Path(folder))
        check_outputs(files.values())
        with reporting(progress) as progress:
            saved = save_maps(self._maps(loaded, split, centre_bias, progress), files, raw=raw, overlay=overlay)
        return replace(saved, problems=(*self.dataset.problems, *saved.problems))

    def export_maps(
        self,
        path: PathArgument,
        model: ModelArgument = DEFAULT_MODEL,
        *,
        split: str | None = None,
        centre_bias: str | None = None,
        raw: bool = False,
        progress: Progress | bool = True,
    ) -> None:
        """Write all log densities into one .hdf5 or .zip file, for pysaliency or the MIT/Tuebingen benchmark."""
        from ..evaluation.submission import export_maps

        with reporting(progress) as progress:
            export_maps(load_model(model), self.dataset, self._stimuli(split), Path(path), centre_bias, raw, progress)

    def evaluate(
        self,
        models: ModelsArgument = DEFAULT_MODEL,
        *,
        split: str | None = None,
        centre_bias: str | Mapping[str, str | None] | None = None,
        calibrate_on: Study | PathArgument | None = None,
        anew: bool = False,
        progress: Progress | bool = True,
    ) -> Scoreboard:
        """Score models against the fixations, image by image.

        Args:
            models: One or a list of anything that `load_model` takes, or a mapping from the names to show.
            split: Score only this split of the data set's split.csv.
            centre_bias: One of a trained model's centre biases, for all models or by model.
            calibrate_on: Calibrate plain maps on these other data, in place of cross-validation on this study's.
            anew: Score again even if the saved study holds these very scores.
            progress: See `Study`.
        """
        from ..evaluation.scoreboard import Scoreboard
        from ..study.scoring import score_models

        loaded = load_models(models)
        with reporting(progress) as progress:
            self._last_scores = score_models(
                self.dataset,
                loaded,
                self.saved,
                split=split,
                centre_biases=centre_bias if isinstance(centre_bias, Mapping) else dict.fromkeys(loaded, centre_bias),
                calibrate_on=None if calibrate_on is None else _as_dataset(calibrate_on, progress),
                earlier=self._last_scores,
                anew=anew,
                progress=progress,
            )
        return Scoreboard(self._last_scores)

    def __repr__(self) -> str:
        dataset = self.dataset
        held = [counted(len(dataset.stimuli), "image"), counted(dataset.fixation_count, "fixation")]
        if dataset.viewers:
            held.append(counted(len(dataset.viewers), "viewer"))
        return "\n".join([f"Study of {dataset.name}: {', '.join(held)}.", *self.notes()])

    def _stimuli(self, split: str | None) -> tuple[Stimulus, ...]:
        return self.dataset.in_split(split) if split else self.dataset.stimuli

    def _maps(
        self, model: ModelArgument, split: str | None, centre_bias: str | None, progress: Progress
    ) -> Iterator[SaliencyMap | UserError]:
        loaded, stimuli = load_model(model), self._stimuli(split)
        results = saliency_maps(loaded, stimuli, self.dataset, centre_bias, progress)
        return progress.track(results, f"Running {loaded.name}", len(stimuli))


def _as_dataset(data: Study | PathArgument, progress: Progress) -> Dataset:
    """Other data that a verb needs as they are."""
    if isinstance(data, Study):
        return data.dataset
    if folder := study_folder(Path(data)):
        saved = SavedStudy.open(folder, progress=progress)
        return saved.work.select(saved.recorded())
    return Inputs((Path(data),)).open(progress=progress)
