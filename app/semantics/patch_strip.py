"""Small pictures that show what some bases respond to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from salengine.data.images import Rgb, Stimulus
from salengine.errors import UserError
from salengine.progress import Progress

from ..widgets.parts import picture

if TYPE_CHECKING:
    from salengine.models.base import Model
    from salengine.semantics.patches import Patch

_GAP = 4
_PATCH_PX = 168


class PatchStrip(QWidget):
    """A row of square pictures."""

    def __init__(self, across: int = 8, height: int = 84):
        super().__init__()
        self.pictures: list[QImage] = []
        self._note, self._across = "", across
        self.setFixedHeight(height)

    def show_pictures(self, pixels: list[Rgb], note: str = "") -> None:
        self.pictures = list(map(picture, pixels[: self._across]))
        self._note = note
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        side = min(self.height(), (self.width() + _GAP) / self._across - _GAP)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for place, shown in enumerate(self.pictures):
                painter.drawImage(QRectF(place * (side + _GAP), 0, side, side), shown)
            if not self.pictures:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(self.rect(), self._note)


def find_patches(model: Model, bases: Sequence[int], stimuli: Sequence[Stimulus], progress: Progress) -> list[Rgb]:
    """Where the bases are most active, among the images that are analysed already."""
    from salengine.semantics.patches import strongest_patches

    return pixels_of(strongest_patches(model, np.array(bases), stimuli, progress), progress)


def pixels_of(patches: Iterable[Patch], progress: Progress) -> list[Rgb]:
    pictures = []
    for patch in patches:
        progress.check()
        with suppress(UserError):
            pictures.append(patch.pixels(_PATCH_PX))
    return pictures
