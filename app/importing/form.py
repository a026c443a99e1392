"""A field for each import setting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QStackedWidget, QWidget

from salengine.data.dataset import FileReport
from salengine.data.import_errors import SettingNeeded
from salengine.data.import_settings import ROLES, ImportSettings

from ..state.messages import error_text
from ..widgets.fields import amount, form, narrow_choice
from ..widgets.forms import refill, select
from ..widgets.parts import STRETCH, Part, column, frame, label, row, tab_bar

_AUTO = {"auto": "As the file says"}
_CHOICES = {
    "placement": {
        "auto": "As the file says, or centred",
        "center": "Centred at their own size",
        "fit": "Centred, scaled to fit",
        "stretch": "Stretched over the screen",
        "rectangle": "In this rectangle",
    },
    "measured_on": {"auto": "Automatic", "image": "The image", "screen": "The screen"},
    "units": {
        **_AUTO,
        "pixels": "Pixels",
        "fractions": "Fractions, from 0 to 1",
        "percent": "Percent",
        "degrees": "Degrees",
        "height": "PsychoPy's height",
        "norm": "PsychoPy's norm",
    },
    "origin": {
        **_AUTO,
        "top-left": "Top left",
        "bottom-left": "Bottom left, y up",
        "center": "Centre, y up",
        "center-down": "Centre, y down",
    },
    "blank_durations": {"auto": "Stop and ask", "estimate": "Estimate them", "keep": "Leave them unknown"},
    "time_unit": _AUTO | {"s": "Seconds", "ms": "Milliseconds", "us": "Microseconds"},
    "decimal": _AUTO | {"point": "Point (1.5)", "comma": "Comma (1,5)"},
    "rows": _AUTO | {"fixations": "Fixations", "samples": "Gaze samples"},
    "eye": {"auto": "Automatic", "left": "Left", "right": "Right"},
}
_VIEWERS_WITHIN = {"auto": "Automatic", "none": "Nowhere: one name, one person", "file": "Each file"}
_ROLE_TITLES = {"subject": "Viewer", "x": "x", "y": "y", "valid": "Validity"}
_TABS = {
    "Screen": {
        "measured_on": "x and y are on",
        "units": "Units",
        "origin": "Origin",
        "screen": "Screen size",
        "placement": "Placement",
        "rectangle": "Left and top",
        "rectangle_size": "Width and height",
        "image_scale": "Image scale",
        "screen_width_cm": "Screen width",
        "distance_cm": "Viewing distance",
    },
    "Columns": {"columns": "Columns"},
    "Reading": {
        "image": "All on image",
        "viewers_within": "Viewers counted in",
        "blank_durations": "Blank durations",
        "eye": "Eye",
        "time_unit": "Time unit",
        "decimal": "Decimal mark",
        "rows": "Each row is",
        "dispersion_deg": "Fixations within",
        "shortest_ms": "For at least",
    },
}
"""The title of each setting's field, on each tab."""
_TITLES = {name: title for fields in _TABS.values() for name, title in fields.items()}


def in_our_words(error: Exception) -> str:
    """The message, with fields of this form where the command line would name its options."""
    return error.worded(_name_field) if isinstance(error, SettingNeeded) else error_text(error)


def _name_field(setting: str, value: str) -> str:
    if setting == "columns":
        role, given, column = value.partition("=")
        return f"“{role_title(role)}{f': {column or None}' if given else ''}” under Columns"
    if setting == "rectangle":
        setting, value = "placement", "rectangle"
    choices = _VIEWERS_WITHIN if setting == "viewers_within" else _CHOICES.get(setting, {})
    return f"“{_TITLES[setting]}: {choices.get(value, value)}”" if value else f"“{_TITLES[setting]}”"


def role_title(role: str) -> str:
    return _ROLE_TITLES.get(role, role.replace("_", " ").capitalize())


class SettingsForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choices = choices = {name: narrow_choice(titles) for name, titles in _CHOICES.items()}
        self.columns = {role: narrow_choice({}) for role in ROLES}
        self.image, self.viewers_within = narrow_choice({}), narrow_choice(_VIEWERS_WITHIN)
        self.screen_size = amount(" px", 100_000, unset="width"), amount(" px", 100_000, unset="height")
        self.rectangle = tuple(amount("", 100_000, decimals=1, least=least) for least in (-100_000, -100_000, 1, 1))
        for field, name in zip(self.rectangle, ("Left", "Top", "Width", "Height"), strict=True):
            field.setAccessibleName(name)
        self.amounts = amounts = {
            "image_scale": amount(" ×", 100, decimals=4, unset="their own size"),
            "screen_width_cm": amount(" cm", 10_000, decimals=1),
            "distance_cm": amount(" cm", 10_000, decimals=1),
            "dispersion_deg": amount("°", 20, decimals=2, least=0.01),
            "shortest_ms": amount(" ms", 10_000, least=1),
        }
        self.drop_first = QCheckBox("Leave out each trial's first, central fixation")
        self.tabs, pages = tab_bar(*_TABS), QStackedWidget()
        self._rectangle_rows = row(*self.rectangle[:2]), row(*self.rectangle[2:])
        parts: dict[str, Part] = {
            **choices,
            **amounts,
            "screen": row(self.screen_size[0], label("×", "muted"), self.screen_size[1]),
            "rectangle": self._rectangle_rows[0],
            "rectangle_size": self._rectangle_rows[1],
            "image": self.image,
            "viewers_within": self.viewers_within,
        }
        self._screen_form = form({title: parts[name] for name, title in _TABS["Screen"].items()})
        reading_form = form({title: parts[name] for name, title in _TABS["Reading"].items()})
        forms = self._screen_form, form({role_title(role): box for role, box in self.columns.items()}), reading_form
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
        values |= {"viewers_within": self.viewers_within.currentData(), "image_scale": values["image_scale"] or None}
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
        self._offer_groups((), settings.viewers_within)
        self._changed()

    def offer(self, report: FileReport | None, header: Sequence[str], images: Sequence[str]) -> None:
        """List a file's columns, with those that were found for each role, and the images."""
        names = list(filter(None, header))
        for role, box in self.columns.items():
            found = report.columns.get(role, "none") if report else "none"
            automatic = f"Automatic: {found}" if box.currentData() is None else "Automatic"
            _refill(box, automatic, ["", *names], box.currentData())
            box.setEnabled(bool(names) or box.currentData() is not None)
        _refill(self.image, "No, as the file says", images, self.image.currentData())
        self._offer_groups(names, self.viewers_within.currentData())

    def turn_to(self, setting: str) -> None:
        self.tabs.setCurrentIndex(next(place for place, fields in enumerate(_TABS.values()) if setting in fields))

    def _offer_groups(self, columns: Sequence[str], chosen: str) -> None:
        titles = {name: f"Each {name}" for name in (*columns, chosen) if name not in _VIEWERS_WITHIN}
        refill(self.viewers_within, _VIEWERS_WITHIN | titles, chosen)

    def _changed(self, *_: object) -> None:
        for fields in self._rectangle_rows:
            self._screen_form.setRowVisible(fields, self.choices["placement"].currentData() == "rectangle")
        self.changed.emit()


def _refill(box: QComboBox, automatic: str, names: Sequence[str], chosen: str | None) -> None:
    box.clear()
    box.addItem(automatic, None)
    for name in dict.fromkeys([*names, *([] if chosen is None else [chosen])]):
        box.addItem(name or "None", name)
    box.setCurrentIndex(0 if chosen is None else box.findData(chosen))
