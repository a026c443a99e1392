"""Small parts of the setup panel."""

from __future__ import annotations

from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from ..widgets.parts import Part, column, frame, label


def text_field(text: str, name: str) -> QLineEdit:
    field = QLineEdit(text)
    field.setAccessibleName(name)
    return field


def titled(title: str, *parts: Part) -> QWidget:
    return frame("", column(label(title, "heading"), *parts, spacing=5))


def fit_height(items: QListWidget, most: int) -> None:
    """As high as its rows. With more than `most`, half a row shows that it scrolls."""
    rows = items.count() if items.count() <= most else most + 0.5
    items.setFixedHeight(int(rows * max(items.sizeHintForRow(0), 0)) + 10)
