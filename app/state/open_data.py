"""The imported data set, the user's edits of it, and the filtered data set that they give."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from salengine.data.areas import AreaRule
from salengine.data.dataset import Dataset, FileReport, Offsets
from salengine.data.exclusions import Exclusion
from salengine.data.filters import EVERYTHING, Filter
from salengine.data.inputs import Inputs
from salengine.progress import Progress
from salengine.study.imported import Imported
from salengine.study.work import Work

from .area_store import AreaStore
from .jobs import Jobs, Lane
from .messages import Messages
from .signal import Signal


class OpenData:
    def __init__(self, jobs: Jobs, messages: Messages, areas: AreaStore):
        self.filtered = Signal[Dataset | None, str | None]()
        """The data set to show, with the name of the image to select in it, if any."""
        self.opened = Signal[()]()
        """Something was imported, whether added to what was open or in its place."""
        self.replaced = Signal[()]()
        """Other data took the place of what was open, so choices that were made for that no longer apply."""
        self.changed = Signal[()]()
        """The data, or any of the work on them but the areas."""
        self.edited = Signal[()]()
        """The user entered something that would be lost without a study."""
        self._jobs, self._messages, self._areas = jobs, messages, areas
        self.source: Imported | None = None
        self.reviewed_files: tuple[FileReport, ...] = ()
        """The user has been shown how these files were read."""
        self._work = Work()
        self._shown: Dataset | None = None
        self._last_good_filter = EVERYTHING
        self._import_pending = False
        """Whether the latest import has yet to be filtered and shown."""
        self._announced_paths: set[Path] = set()

    @property
    def inputs(self) -> Inputs:
        return self.source.inputs if self.source else Inputs()

    @property
    def imported(self) -> Dataset | None:
        return self.source.usable if self.source else None

    @property
    def work(self) -> Work:
        return replace(self._work, areas=self._areas.by_image)

    @property
    def unfiltered(self) -> Dataset | None:
        return self.work.annotate(self.imported) if self.imported else None

    def load(self, source: Imported | None, work: Work, shown: Dataset | None) -> None:
        """Put other data and edits in place of the present ones. `shown` is what `work` makes of `source`."""
        self._jobs.cancel("filter")
        self.source, self._work = source, work
        self._import_pending = True
        self._areas.load(work.areas)
        self._show(shown, work.view.get("selected"))

    def extend(self, source: Imported, work: Work) -> None:
        """Go on with what was imported now. `work` is the present one, or follows from it."""
        if self.source:
            work = work.renamed(self.source.complete, source.complete)
        self.source, self._work = source, work
        self._import_pending = True
        self._areas.load(work.areas)
        self._refilter()

    def set_filter(self, chosen: Filter) -> None:
        """A filter that leaves nothing is refused with a message."""
        if chosen != self._work.filter:
            self._work = replace(self._work, filter=chosen)
            self._refilter()

    def set_px_per_degree(self, value: float | None) -> None:
        """For fixations that need not be detected again. `Opener.set_px_per_degree` sees to those that do."""
        if value != self._work.px_per_degree:
            self._work = replace(self._work, px_per_degree=value)
            self._refilter()

    def exclude(self, *exclusions: Exclusion) -> None:
        """Raises a `UserError` if nothing would be left."""
        work = self._work.exclude(*exclusions)
        if self.imported:
            replace(work, offsets={}).clean(self.imported)
        self._edit(work)

    def readmit(self, *exclusions: Exclusion) -> None:
        self._edit(self._work.readmit(*exclusions))

    def set_offsets(self, offsets: Offsets) -> None:
        self._edit(replace(self._work, offsets=offsets))

    def set_area_rule(self, rule: AreaRule) -> None:
        self._edit(replace(self._work, area_rule=rule))

    def set_viewport(self, viewport: str) -> None:
        self._edit(replace(self._work, viewport=viewport))

    def note_area_table(self, path: Path) -> None:
        """No export may replace the table that areas were imported from."""
        self._work = replace(self._work, area_tables=(*self._work.area_tables, path))

    def take_up(self, *columns: str) -> None:
        """Have the study keep a copy of joined columns that an analysis uses."""
        self._work = self._work.take_up(*columns)

    def set_tags(self, image: str, tags: tuple[str, ...]) -> None:
        self._work = replace(self._work, tags={**self._work.tags, image: tags})
        self.edited.emit()
        if self._work.filter.tags:
            self._refilter()
        else:
            self.changed.emit()

    def _edit(self, work: Work) -> None:
        if work != self._work:
            self._work = work
            self.edited.emit()
            self._refilter()

    def _refilter(self, remark: str = "") -> None:
        def done(dataset: Dataset) -> None:
            self._show(dataset, self._added_image(dataset) if self._import_pending else None)
            if remark:
                self._messages.inform(remark)

        if self.imported:
            work = partial(filtered_dataset, self.imported, self._work)
            self._jobs.submit(work, done, lane=Lane.FILES, key="filter", failed=self._refuse_filter)

    def _show(self, dataset: Dataset | None, select: str | None) -> None:
        is_import, self._import_pending = self._import_pending, False
        self._shown, self._last_good_filter = dataset, self._work.filter
        self.filtered.emit(dataset, select)
        if is_import:
            self._announce_import()
        self.changed.emit()

    def _announce_import(self) -> None:
        before, now = self._announced_paths, set(self.inputs.paths)
        self._announced_paths = now
        only_added_or_removed = before and now and (before <= now or now <= before)
        if not only_added_or_removed:
            self.replaced.emit()
        self.opened.emit()

    def _refuse_filter(self, error: Exception) -> None:
        if not self._work.filter:
            self._messages.fail(error)
        elif self._import_pending or self._work.filter == self._last_good_filter:
            self._work = replace(self._work, filter=EVERYTHING)
            self._refilter(f"{error} The filter was cleared.")
        else:
            self._work = replace(self._work, filter=self._last_good_filter)
            self.changed.emit()
            self._messages.inform(f"{error} It was not applied.")

    def _added_image(self, dataset: Dataset) -> str | None:
        """The first image that was not there before, or else the one that was dropped again."""
        known = {stimulus.path for stimulus in self._shown.stimuli} if self._shown else set()
        new = [stimulus for stimulus in dataset.stimuli if stimulus.path not in known]
        dropped_again = [stimulus for stimulus in dataset.stimuli if stimulus.path in self.inputs.paths[-1:]]
        return next((stimulus.name for stimulus in new + dropped_again), None)


def filtered_dataset(imported: Dataset, work: Work, progress: Progress) -> Dataset:
    """Areas stay out of it, so that editing one does not make a new data set and drop the scores."""
    if not (
        work.filter
        or work.tags
        or work.px_per_degree
        or work.exclusions
        or work.offsets
        or work.area_rule != AreaRule()
        or work.viewport != "auto"
    ):
        return imported
    return replace(work, areas={}).select(imported)
