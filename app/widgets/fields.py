"""Fields for dense forms."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from .forms import choice
from .parts import Part, label


class _Amount(QDoubleSpinBox):
    def focusInEvent(self, event: QFocusEvent) -> None:
        """Digits that were typed beside a word such as "unknown" would be refused."""
        super().focusInEvent(event)
        QTimer.singleShot(0, self, self.selectAll)


def amount(suffix: str, most: float, *, decimals: int = 0, least: float = 0, unset: str = "unknown") -> QDoubleSpinBox:
    """Unless it has a `least` value, 0 stands for none."""
    field = _Amount(suffix=suffix, decimals=decimals, minimum=least, maximum=most)
    field.setSpecialValueText("" if least else unset)
    field.setMinimumWidth(50)
    return field


def narrow_choice(titles: Mapping[str, str], name: str = "") -> QComboBox:
    """One that long titles do not widen."""
    box = choice(name, titles)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(8)
    return box


def form(fields: Mapping[str, Part]) -> QFormLayout:
    """A title without a field is a heading."""
    made = QFormLayout(verticalSpacing=7, horizontalSpacing=14)
    made.setContentsMargins(0, 0, 0, 0)
    made.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, field in fields.items():
        if field is None:
            heading = label(title, "heading")
            heading.setContentsMargins(0, 8, 0, 0)
            made.addRow(heading)
            continue
        made.addRow(label(title), field)
        if isinstance(field, QWidget):
            field.setAccessibleName(title)
    return made
