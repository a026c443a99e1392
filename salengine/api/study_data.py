"""What a study holds in memory, which all of its verbs work on."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..data.dataset import Dataset
from ..data.filters import EVERYTHING
from ..data.images import Stimulus
from ..data.inputs import Inputs
from ..errors import UserError
from ..report.commands import data_words, path_word
from ..study.imported import Imported
from ..study.study import SavedStudy
from ..study.work import Work
from ..words import counted
from .arguments import PathArgument
from .filtering import Names, amended_filter

if TYPE_CHECKING:
    import pandas as pd

    from ..evaluation.results import Evaluation


class StudyData:
    """The data of a `Study`, and the verbs that choose among them."""

    def __init__(
        self,
        imported: Dataset | Imported,
        work: Work | None = None,
        inputs: Inputs | None = None,
        saved: SavedStudy | None = None,
        *,
        selected: Dataset | None = None,
    ):
        """`inputs` go with a plain data set. `selected` is `work.select(imported)`, if the caller has that already."""
        self.source = imported if isinstance(imported, Imported) else Imported.of(inputs or Inputs(), imported)
        self.saved = saved
        self._work, self._selected = work or Work(), selected
        self.last_scores: Evaluation | None = None
        """They lend their centre bias and gold standard to the next scores of the same data."""

    @property
    def source(self) -> Imported:
        """What was imported, with the state of its files."""
        return self._source

    @source.setter
    def source(self, source: Imported) -> None:
        self._source, self._selected = source, None
        self.imported = source.usable
        """The data as they were recorded, before exclusions, corrections and the filter."""

    @property
    def inputs(self) -> Inputs:
        return self._source.inputs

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
                self.source.require_images()  # It raises the error that says how to relink the images.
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
    ) -> Self:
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
        narrowed = copy(self)
        narrowed.work = replace(self.work, filter=chosen)
        return narrowed

    def import_areas(self, path: PathArgument) -> list[str]:
        """Read a table of areas, which take the place of those on the images that it names.

        Returns the table's image names that fit no image, or several.
        """
        from ..data.area_tables import read_areas

        areas, unmatched = read_areas(Path(path), self.imported.stimuli, self.inputs.settings.decimal)
        self.work = replace(self.work.with_areas(areas), area_tables=(*self.work.area_tables, Path(path)))
        return unmatched

    def command_words(self) -> list[str] | None:
        """The DATA argument and options that open these very data, or None if no command line can name them."""
        words = data_words(self.inputs, self.work, self.saved.folder if self.saved else None)
        work, saved = self.work, self.saved.work if self.saved else Work()
        unsaved = [a for image, areas in work.areas.items() for a in areas if a not in saved.areas.get(image, ())]
        if words is None or not (self.saved or work.area_tables or all(area.model_labelled for area in unsaved)):
            return None
        if work.area_tables:
            words += ["--areas", path_word(work.area_tables[-1])]
        if found := dict.fromkeys(area.name for area in unsaved if area.model_labelled):
            words += ["--find", *found]
        if work.area_rule != saved.area_rule:
            words += ["--margin-deg", f"{work.area_rule.margin_deg:g}", "--overlap", work.area_rule.overlap]
        if work.viewport != saved.viewport:
            words += ["--viewport", work.viewport]
        return words

    def __repr__(self) -> str:
        dataset = self.dataset
        held = [counted(len(dataset.stimuli), "image"), counted(dataset.fixation_count, "fixation")]
        if dataset.viewers:
            held.append(counted(len(dataset.viewers), "viewer"))
        return "\n".join([f"Study of {dataset.name}: {', '.join(held)}.", *self.notes()])

    def stimuli_of(self, split: str | None) -> tuple[Stimulus, ...]:
        """The images of a split, or all."""
        return self.dataset.in_split(split) if split else self.dataset.stimuli
