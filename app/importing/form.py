"""A field for each import setting."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QStackedWidget, QWidget

from salengine.data.dataset import FileReport
from salengine.data.import_settings import ROLES, ImportSettings

from ..widgets.fields import amount, form, narrow_choice
from ..widgets.forms import select
from ..widgets.parts import STRETCH, column, frame, label, row, tab_bar

_AUTO = {"auto": "As the file says"}
_CHOICES = {
    "placement": {
        "auto": "As the file says, or centred",
        "center": "Centred at their own size",
        "fit": "Centred, scaled to fit",
        "stretch": "Stretched over the screen",
        "rectangle": "In this rectangle",
    },
    "units": _AUTO | {"pixels": "Pixels", "fractions": "Fractions, from 0 to 1"},
    "origin": _AUTO | {"top-left": "Top left", "bottom-left": "Bottom left, y up", "center": "Centre, y up"},
    "time_unit": _AUTO | {"s": "Seconds", "ms": "Milliseconds", "us": "Microseconds"},
    "decimal": _AUTO | {"point": "Point (1.5)", "comma": "Comma (1,5)"},
    "rows": _AUTO | {"fixations": "Fixations", "samples": "Gaze samples"},
    "eye": {"auto": "Automatic", "left": "Left", "right": "Right"},
}
_ROLE_TITLES = {"subject": "Viewer", "x": "x", "y": "y", "valid": "Validity"}
_OPTIONS = {
    "screen": "Screen size",
    "placement": "Placement",
    "rectangle": "a rectangle",
    "units": "Units",
    "origin": "Origin",
    "decimal": "Decimal mark",
    "rows": "Each row is",
    "on-image": "All on image",
    "time-unit": "Time unit",
}


def in_our_words(message: str) -> str:
    """The engine names the command line's options, and here they are fields."""
    message = message.replace("with --column x=NAME --column y=NAME", "choose them under Columns in the import dialog")
    message = re.sub(r"--column (\w+)=(NAME)?", lambda m: f"“{_role_title(m[1])}” under Columns", message)
    return re.sub(r"--([a-z-]+)( WxH| NAME)?", lambda m: f"“{_OPTIONS[m[1]]}”" if m[1] in _OPTIONS else m[0], message)


def _role_title(role: str) -> str:
    return _ROLE_TITLES.get(role, role.capitalize())


class SettingsForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choices = choices = {name: narrow_choice(titles) for name, titles in _CHOICES.items()}
        self.columns = {role: narrow_choice({}) for role in ROLES}
        self.image = narrow_choice({})
        self.screen_size = amount(" px", 100_000, unset="width"), amount(" px", 100_000, unset="height")
        self.rectangle = tuple(amount("", 100_000, decimals=1, least=least) for least in (-100_000, -100_000, 1, 1))
        self.amounts = amounts = {
            "screen_width_cm": amount(" cm", 10_000, decimals=1),
            "distance_cm": amount(" cm", 10_000, decimals=1),
            "dispersion_deg": amount("°", 20, decimals=2, least=0.01),
            "shortest_ms": amount(" ms", 10_000, least=1),
        }
        self.drop_first = QCheckBox("Leave out each trial's first, central fixation")
        self.tabs, pages = tab_bar("Screen", "Columns", "Reading"), QStackedWidget()
        screen = {
            "Screen size": row(self.screen_size[0], label("×", "muted"), self.screen_size[1]),
            "Placement": choices["placement"],
            "Left and top": row(*self.rectangle[:2]),
            "Width and height": row(*self.rectangle[2:]),
            "Units": choices["units"],
            "Origin": choices["origin"],
            "FOR PIXELS PER DEGREE": None,
            "Screen width": amounts["screen_width_cm"],
            "Viewing distance": amounts["distance_cm"],
        }
        reading = {
            "All on image": self.image,
            "Eye": choices["eye"],
            "Time unit": choices["time_unit"],
            "Decimal mark": choices["decimal"],
            "Each row is": choices["rows"],
            "GAZE SAMPLES MAKE A FIXATION": None,
            "Within": amounts["dispersion_deg"],
            "For at least": amounts["shortest_ms"],
        }
        self._screen_form = form(screen)
        forms = self._screen_form, form({_role_title(role): box for role, box in self.columns.items()}), form(reading)
        for fields in forms:
            pages.addWidget(frame("", column(fields, STRETCH)))
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        self.setLayout(column(self.tabs, pages, self.drop_first, spacing=10, grow=pages))
        for box in self.findChildren(QComboBox):
            box.activated.connect(self._changed)
        for field in self.findChildren(QDoubleSpinBox):
            field.valueChanged.connect(self._changed)
        self.drop_first.toggled.connect(self._changed)

    def settings(self, joins: tuple[str, ...]) -> ImportSettings:
        """Fields that only count in pairs are left out while one is empty."""
        values: dict[str, Any] = {name: box.currentData() for name, box in self.choices.items()}
        values |= {name: field.value() for name, field in self.amounts.items()}
        if values["placement"] == "rectangle":
            values |= {"placement": "auto", "rectangle": tuple(field.value() for field in self.rectangle)}
        if all(size := tuple(int(field.value()) for field in self.screen_size)):
            values["screen"] = size
        if not (values["screen_width_cm"] and values["distance_cm"]):
            values |= {"screen_width_cm": None, "distance_cm": None}
        columns = {role: box.currentData() for role, box in self.columns.items() if box.currentData() is not None}
        image, drop_first = self.image.currentData() or "", self.drop_first.isChecked()
        return ImportSettings(columns=columns, image=image, drop_first=drop_first, joins=joins, **values)

    def show_settings(self, settings: ImportSettings) -> None:
        for name, box in self.choices.items():
            value = "rectangle" if name == "placement" and settings.rectangle else getattr(settings, name)
            select(box, value)
        numbers = *(settings.screen or (0, 0)), *(settings.rectangle or (0, 0, 1024, 768))
        for field, number in zip((*self.screen_size, *self.rectangle), numbers, strict=True):
            field.setValue(number)
        for name, field in self.amounts.items():
            field.setValue(getattr(settings, name) or 0)
        self.drop_first.setChecked(settings.drop_first)
        for role, box in self.columns.items():
            _refill(box, "Automatic", [""], settings.columns.get(role))
        _refill(self.image, "No, as the file says", [], settings.image or None)
        self._changed()

    def offer(self, report: FileReport | None, images: Sequence[str]) -> None:
        """List a file's columns, with those that were found for each role, and the images."""
        for role, box in self.columns.items():
            found = report.columns.get(role, "none") if report else "none"
            automatic = f"Automatic: {found}" if box.currentData() is None else "Automatic"
            _refill(box, automatic, ["", *filter(None, report.header if report else ())], box.currentData())
            box.setEnabled(bool(report and report.header) or box.currentData() is not None)
        _refill(self.image, "No, as the file says", images, self.image.currentData())

    def _changed(self, *_: object) -> None:
        for place in (2, 3):
            self._screen_form.setRowVisible(place, self.choices["placement"].currentData() == "rectangle")
        self.changed.emit()


def _refill(box: QComboBox, automatic: str, names: Sequence[str], chosen: str | None) -> None:
    box.clear()
    box.addItem(automatic, None)
    for name in dict.fromkeys([*names, *([] if chosen is None else [chosen])]):
        box.addItem(name or "None", name)
    box.setCurrentIndex(0 if chosen is None else box.findData(chosen))
