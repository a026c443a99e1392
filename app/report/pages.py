"""The pages of a PDF, in a column. Only those in view are rendered."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractScrollArea

from salengine.progress import Progress

from ..state.jobs import Jobs, Lane
from ..widgets.parts import picture

_GAP, _WIDEST = 14, 1000


class Pages(QAbstractScrollArea):
    def __init__(self, jobs: Jobs):
        super().__init__()
        self.setAccessibleName("Preview")
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setAutoFillBackground(False)
        self.verticalScrollBar().setSingleStep(40)
        self._jobs = jobs
        self.pdf, self.count, self._aspect = b"", 0, 1.0
        self.pictures: dict[int, QImage] = {}
        """They stay up until their successors are there, so that typing a caption does not flicker."""
        self._current: set[int] = set()
        self._pause = QTimer(self, singleShot=True, interval=30)
        self._pause.timeout.connect(self._render)

    def show_pdf(self, pdf: bytes, count: int, aspect: float = 1) -> None:
        self.pdf, self.count, self._aspect = pdf, count, aspect
        if not count:
            self.pictures.clear()
        self._lay_out()

    def go_to(self, page: int, share: float = 0) -> None:
        """`share` of the way down the page."""
        self.verticalScrollBar().setValue(round(page * self._pitch + share * (self._pitch - _GAP)))

    def resizeEvent(self, event: object) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()
        self._pause.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(QColor(0, 0, 0, 40))
            for page in self._in_view():
                top = _GAP + page * self._pitch - self.verticalScrollBar().value()
                place = QRect((self.viewport().width() - self._width) // 2, top, self._width, self._pitch - _GAP)
                painter.fillRect(place, Qt.GlobalColor.white)
                if page in self.pictures:
                    painter.drawImage(place, self.pictures[page])
                painter.drawRect(place)

    @property
    def _width(self) -> int:
        return max(100, min(self.viewport().width() - 2 * _GAP, _WIDEST))

    @property
    def _pitch(self) -> int:
        return round(self._width * self._aspect) + _GAP

    def _in_view(self, beyond: int = 0) -> range:
        top = self.verticalScrollBar().value()
        last = (top + self.viewport().height()) // self._pitch
        return range(max(0, top // self._pitch - beyond), min(self.count, last + 1 + beyond))

    def _lay_out(self) -> None:
        self._jobs.cancel("pages")
        self._current.clear()
        self.verticalScrollBar().setRange(0, max(0, self.count * self._pitch + _GAP - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.scrollContentsBy(0, 0)

    def _render(self) -> None:
        near = self._in_view(1)
        self.pictures = {page: shown for page, shown in self.pictures.items() if page in near}
        self._current &= set(near)
        if wanted := [page for page in dict.fromkeys([*self._in_view(), *near]) if page not in self._current]:
            work = partial(_pictures, self.pdf, wanted, round(self._width * self.devicePixelRatio()))
            self._jobs.submit(work, lane=Lane.PREVIEW, key="pages", published=self._take)

    def _take(self, result: tuple[int, QImage]) -> None:
        self.pictures[result[0]] = result[1]
        self._current.add(result[0])
        self.viewport().update()


def _pictures(pdf: bytes, pages: list[int], width: int, progress: Progress) -> None:
    from salengine.report.pdf_pages import page_picture

    for page in progress.track(pages, "Rendering pages"):
        progress.publish((page, picture(page_picture(pdf, page, width))))
