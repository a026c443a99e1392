"""A button that opens a list of values to tick."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QPushButton, QWidgetAction

from .parts import STRETCH, button, column, frame, row


class Picker(QPushButton):
    """The values come in named sets. A set with no tick is not narrowed."""

    picked = Signal()

    def __init__(self, title: str, *, ticked: bool, unnarrowed: str = "all"):
        """A set that is not narrowed shows with every tick or with none, by `ticked`, and is called `unnarrowed`."""
        super().__init__(title)
        self.title, self._ticked, self._unnarrowed = title, ticked, unnarrowed
        self._values: Mapping[str, Sequence[str]] = {}
        self._items: dict[str, dict[str, QListWidgetItem]] = {}
        self.setProperty("role", "chip")
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setAccessibleName(title)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self.picked)
        ends = (
            button("All", lambda: self._tick_all(True), "link"),
            button("None", lambda: self._tick_all(False), "link"),
        )
        menu = QMenu(self)
        action = QWidgetAction(menu)
        action.setDefaultWidget(frame("", column(self.list, row(*ends, STRETCH), margins=4, spacing=4)))
        menu.addAction(action)
        menu.aboutToShow.connect(self.list.setFocus)
        self.setMenu(menu)

    def offer(self, values: Mapping[str, Sequence[str]]) -> None:
        self.setVisible(bool(values))
        if values == self._values:
            return
        self._values, self._items = values, {name: {} for name in values}
        self.list.blockSignals(True)
        self.list.clear()
        for name, levels in values.items():
            for level in levels:
                item = QListWidgetItem(f"{name}: " * (len(values) > 1) + (level or "(none)"), self.list)
                item.setCheckState(Qt.CheckState.Checked if self._ticked else Qt.CheckState.Unchecked)
                self._items[name][level] = item
        self.list.blockSignals(False)
        self.list.setFixedSize(250, min(self.list.count(), 12) * max(self.list.sizeHintForRow(0), 0) + 4)

    def chosen(self) -> dict[str, tuple[str, ...]]:
        """The ticked values of the sets that are narrowed."""
        ticks = {
            name: tuple(level for level, item in items.items() if item.checkState() == Qt.CheckState.Checked)
            for name, items in self._items.items()
        }
        return {
            n: kept for n, kept in ticks.items() if kept and not (self._ticked and len(kept) == len(self._items[n]))
        }

    def show_choice(self, chosen: Mapping[str, Sequence[str]]) -> None:
        chosen = {name: kept for name, kept in chosen.items() if name in self._items and kept}
        # Someone who has just pressed None is about to tick something.
        if chosen != self.chosen():
            self._tick({name: chosen.get(name, self._values[name] if self._ticked else ()) for name in self._items})
        kept = [level or "(none)" for levels in chosen.values() for level in levels]
        total = sum(len(self._values[name]) for name in chosen)
        text = ", ".join(kept) if len(", ".join(kept)) < 22 else f"{len(kept)} of {total}"
        self.setText(f"{self.title}: {text or self._unnarrowed}".replace("&", "&&"))
        self.setProperty("active", bool(chosen))
        self.style().polish(self)

    def _tick_all(self, ticked: bool) -> None:
        self._tick(self._values if ticked else {})
        self.picked.emit()

    def _tick(self, wanted: Mapping[str, Sequence[str]]) -> None:
        self.list.blockSignals(True)
        for name, items in self._items.items():
            kept = set(wanted.get(name, ()))
            for level, item in items.items():
                item.setCheckState(Qt.CheckState.Checked if level in kept else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)
