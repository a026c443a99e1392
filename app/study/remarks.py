"""What the banner says when something has been opened."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..importing.dialog import AS_GROUPS, describes_viewers, open_import, viewers_remark
from ..importing.form import in_our_words
from . import actions

if TYPE_CHECKING:
    from salengine.data.dataset import Dataset, FileReport

    from ..window import Window

_WORRYING_LOSS = 0.2


class Remarks:
    def __init__(self, window: Window):
        self._window = window
        self._told: tuple[FileReport, ...] = ()

    def know(self, dataset: Dataset) -> None:
        """The user has seen how its files were read."""
        self._told = dataset.files

    def tell(self) -> None:
        window = self._window
        dataset, study = window.session.data.imported, window.session.study.study
        saved = study is not None and study.imported.usable is dataset
        check = "Check the import…", lambda: open_import(window)
        window.banner.hide()
        if dataset and len(dataset.problems) == 1 and (listing := next(filter(describes_viewers, dataset.files), None)):
            join = f"{AS_GROUPS}…", lambda: open_import(window).join([listing.path])
            window.banner.say(viewers_remark(listing), join, alarming=False)
        elif dataset and dataset.problems:
            more = len(dataset.problems) - 1
            text = in_our_words(dataset.problems[0]) + f" The notes list {more:,} more." * (more > 0)
            relink = "Relink…", lambda: actions.relink(window)
            mendable = any(report.error for report in dataset.files)
            window.banner.say(text, relink if saved and window.session.study.missing else check if mendable else None)
        elif dataset and not saved and dataset.files != self._told and (text := _conversions(dataset)):
            window.banner.say(text, check)
        self._told = dataset.files if dataset else ()


def _conversions(dataset: Dataset) -> str:
    """A wrong offset gives plausible pictures, so any conversion is stated where it cannot be missed."""
    converted = (f"{r.path.name} ({r.format}): {r.geometry}" for r in dataset.files if r.geometry in r.remarks)
    lost, kept = dataset.dropped.get("off the image", 0), sum(report.kept for report in dataset.files)
    loss = [f"{lost:,} fixations lie off their images."] * (lost > _WORRYING_LOSS * (lost + kept))
    return " ".join([next(converted, ""), *loss]).strip()
