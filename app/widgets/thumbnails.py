"""Small pictures of images, loaded when a view first paints them and kept in bounded memory."""

from __future__ import annotations

from collections import OrderedDict, deque

from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QImage, QPainter, QPixmap, QPixmapCache, QTransform

from salengine.data.images import Stimulus, load_image

from ..state.jobs import Job, Jobs, Lane
from .parts import picture

CACHED = 400
_SIDE = 176
_WAITING = 64
_MOST_ENLARGEMENT = 10
"""A long page is loaded larger, or it would be only a few pixels wide."""


class Thumbnails(QObject):
    loaded = Signal()

    def __init__(self, jobs: Jobs, parent: QObject, side: int = _SIDE):
        super().__init__(parent)
        self._jobs, self._side = jobs, side
        self._cache: OrderedDict[Stimulus, QImage] = OrderedDict()
        self._versions: dict[Stimulus, object] = {}
        """Of the files as they were loaded, so that a replaced one is loaded again."""
        # Rows that were scrolled past fall off the far end.
        self._waiting: deque[Stimulus] = deque(maxlen=_WAITING)
        self._loading = False

    def clear(self) -> None:
        self._cache.clear()
        self._versions.clear()
        self._waiting.clear()

    def get(self, stimulus: Stimulus) -> QImage | None:
        """None until it has loaded, and a null image if it cannot."""
        if self._versions.get(stimulus) != _version(stimulus):
            self._cache.pop(stimulus, None)
        if stimulus in self._cache:
            self._cache.move_to_end(stimulus)
            return self._cache[stimulus]
        if stimulus not in self._waiting:
            self._waiting.append(stimulus)
        self._load_next()
        return None

    def paint(self, painter: QPainter, area: QRectF, stimulus: Stimulus, blank: QBrush) -> None:
        """Fill a rounded area with the middle of the image."""
        brush = blank
        if (image := self.get(stimulus)) is not None and not image.isNull():
            ratio = painter.device().devicePixelRatio()
            fill, smooth = Qt.AspectRatioMode.KeepAspectRatioByExpanding, Qt.TransformationMode.SmoothTransformation
            size = (area.size() * ratio).toSize()
            key = f"thumbnail {image.cacheKey()} {size.width()} {size.height()}"
            if not QPixmapCache.find(key, scaled := QPixmap()):
                QPixmapCache.insert(key, scaled := QPixmap.fromImage(image.scaled(size, fill, smooth)))
            brush = QBrush(scaled)
            centred = QTransform.fromTranslate(area.center().x(), area.center().y()).scale(1 / ratio, 1 / ratio)
            # A long page is known by its top.
            top = size.height() if stimulus.height > 2 * stimulus.width else scaled.height()
            brush.setTransform(centred.translate(-scaled.width() / 2, -top / 2))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(brush)
        painter.drawRoundedRect(area, 4, 4)
        painter.restore()

    def _load_next(self) -> None:
        while self._waiting and not self._loading:
            if (stimulus := self._waiting.pop()) not in self._cache:
                self._load(stimulus)

    def _load(self, stimulus: Stimulus) -> None:
        def ended(_: Job) -> None:
            self._cache.setdefault(stimulus, QImage())
            if len(self._cache) > CACHED:
                self._versions.pop(self._cache.popitem(last=False)[0], None)
            self._loading = False
            self.loaded.emit()
            self._load_next()

        slimness = max(stimulus.shape) // max(2 * min(stimulus.shape), 1)
        longest = self._side * min(max(slimness, 1), _MOST_ENLARGEMENT)
        self._loading, self._versions[stimulus] = True, _version(stimulus)
        self._jobs.submit(
            lambda _: picture(load_image(stimulus.path, longest)),
            lambda image: self._cache.setdefault(stimulus, image),
            lane=Lane.THUMBNAILS,
            ended=ended,
        )


def _version(stimulus: Stimulus) -> object:
    try:
        status = stimulus.path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size
