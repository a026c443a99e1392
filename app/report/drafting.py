"""The job that turns the window's results into a report, and its pages into a preview."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import salengine as sal
from salengine.data.images import Stimulus
from salengine.report.outline import Outline


class Drafter:
    """It makes reports of the results of one moment, and reuses what it has drawn for them."""

    def __init__(self, make: Callable[..., sal.Report]):
        """`make` is `Study.report` with those results."""
        self._make = make
        self._last: sal.Report | None = None

    def report(self, outline: Outline, image: Stimulus | None, progress: sal.Progress) -> sal.Report:
        if self._last:
            return self._last.revised(outline, image, progress)
        self._last = self._make(outline=outline, image=image and image.name, progress=progress)
        return self._last

    def draft(self, outline: Outline, image: Stimulus | None, progress: sal.Progress) -> Draft:
        report = self.report(outline, image, progress)
        pdf = report.pages(progress)
        return Draft(report, pdf.content, pdf.pages, pdf.places, report.missing_characters())


@dataclass(frozen=True, eq=False)
class Draft:
    report: sal.Report
    pdf: bytes
    pages: int
    places: Mapping[str, tuple[int, float]]
    """The page of each section, figure and table, and how far down it is."""
    warning: str
