"""Giving a study its pixels per degree."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from salengine.data.scale import px_per_degree

from ..state.session import Session
from ..widgets.fields import amount
from ..widgets.forms import FormDialog
from ..widgets.parts import label, row


class ScaleDialog(FormDialog):
    def __init__(self, session: Session, parent: QWidget):
        meaning = "Heat maps, CC, KLD and SIM blur the fixations by one degree."
        super().__init__(parent, "Pixels per degree", meaning, "Apply")
        self._opener, data = session.opener, session.data
        settings = data.inputs.settings
        self.value = amount(" px", 10_000, decimals=2, least=0.1)
        self.value.setValue(data.unfiltered.degree_px if data.unfiltered else 0)
        self.pixels, self.centimetres = (
            amount(" px", 100_000, unset="in pixels"),
            amount(" cm", 10_000, decimals=1, unset="in cm"),
        )
        self.distance, self.zoom = amount(" cm", 10_000, decimals=1), amount(" %", 10_000, decimals=1, least=1)
        known = settings.screen and settings.screen[0], settings.screen_width_cm, settings.distance_cm, 100
        for field, value in zip((self.pixels, self.centimetres, self.distance, self.zoom), known, strict=True):
            field.setValue(value or 0)
            field.valueChanged.connect(self._compute)
        self.form.addRow(label("Image pixels in one degree"), self.value)
        self.form.addRow(label("OR COMPUTE IT", "heading"))
        self.form.addRow(label("Screen width"), row(self.pixels, self.centimetres))
        self.form.addRow(label("Viewing distance"), self.distance)
        self.form.addRow(label("Images were shown at"), self.zoom)
        self.setMinimumWidth(460)

    def start(self) -> None:
        self._opener.set_px_per_degree(self.value.value())

    def _compute(self) -> None:
        pixels, centimetres, distance = (field.value() for field in (self.pixels, self.centimetres, self.distance))
        if pixels and centimetres and distance:
            self.value.setValue(px_per_degree(pixels, centimetres, distance) * 100 / self.zoom.value())
