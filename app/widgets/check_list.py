"""A list of things to tick."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from .parts import tip

KEY = Qt.ItemDataRole.UserRole


class CheckList(QListWidget):
    def __init__(self, name: str):
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("role", "boxed")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def offer(self, titles: Mapping[str, str], ticked: Collection[str]) -> None:
        self.clear()
        for key, title in titles.items():
            item = QListWidgetItem(title)
            item.setData(KEY, key)
            item.setToolTip(tip(title))
            item.setCheckState(Qt.CheckState.Checked if key in ticked else Qt.CheckState.Unchecked)
            self.addItem(item)

    def entries(self) -> list[QListWidgetItem]:
        return [self.item(row) for row in range(self.count())]

    def ticked(self) -> list[str]:
        return [item.data(KEY) for item in self.entries() if item.checkState() == Qt.CheckState.Checked]
