"""The selected image's areas with their measures, and the tools that draw them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QApplication, QListWidget, QStyle, QStyledItemDelegate

from salengine.words import some

from ..state.area_store import SELECT, AreaStore
from ..state.session import Session
from ..widgets.parts import Index, column, label, row, tip, tool
from ..widgets.viewer import Viewer
from ..widgets.workspace import CanvasTool, Panel
from .editor import AreaEditor

_TOOLS = {
    SELECT: "Move, reshape and rename areas (V)",
    "rectangle": "Draw a rectangular area (R)",
    "ellipse": "Draw an elliptical area (E)",
    "polygon": "Draw an area corner by corner (P)",
}
_HINTS = {
    SELECT: "Drag an area or its handles. Double-click renames, Delete removes, Esc ends editing.",
    "rectangle": "Drag over the image.",
    "ellipse": "Drag over the image.",
    "polygon": "Click each corner, and double-click the last.",
}
_EMPTY_HINT = "Draw a box with the tools above the image, to measure its share of the attention."
_MEANING = (
    "Will look and First look: the predicted share of viewers who look, and when, with the model's error in brackets. "
    "Predicted and Observed: the model's and the viewers' share of all fixations. The tick marks the share of the "
    "image's surface. Dwell is a mean over all viewings, and the first fixation's onset over those that looked."
)


class AreaTools(CanvasTool):
    """The buttons that choose a tool, and an editor on each viewer."""

    def __init__(self, session: Session, viewers: Sequence[Viewer]):
        super().__init__(session, viewers)
        self._store = session.areas
        self.editors = [AreaEditor(session, viewer) for viewer in viewers]
        self.buttons = {name: tool(name, text, partial(self.toggle, name)) for name, text in _TOOLS.items()}
        for one in self.buttons.values():
            one.setCheckable(True)
        self.setLayout(row(*self.buttons.values(), spacing=0))
        self._store.focus_changed.connect(self._follow)

    def toggle(self, name: str) -> None:
        self._store.use("" if self._store.tool == name else name)
        self.viewers[0].canvas.setFocus()

    def rename(self) -> None:
        for editor in self.editors:
            editor.rename()

    def saved_state(self) -> dict[str, Any]:
        return {"areas": self._store.visible}

    def restore_state(self, state: dict[str, Any]) -> None:
        if state.get("areas", True) != self._store.visible:
            self._store.toggle()

    def _follow(self) -> None:
        for name, one in self.buttons.items():
            one.setChecked(name == self._store.tool)


class AreasPanel(Panel):
    def __init__(self, session: Session):
        self.list, self.hint = _List(session.areas), label(role="muted", wrap=True)
        super().__init__(session, "Areas of interest", column(self.list, self.hint))
        self.list.setItemDelegate(_Entry(self))
        self.list.itemSelectionChanged.connect(self._choose)
        self.names: list[str] = []
        session.selection_changed.connect(self._follow)
        session.areas.focus_changed.connect(self._follow)
        session.areas.measured.connect(self._follow)

    def shares(self, name: str) -> tuple[dict[str, float | None], float | None, str]:
        """The bars, the area's share of the surface, and a line on timing."""
        measures = self.session.areas.measures.get(self._image, {}).get(name)
        bars = {"Predicted": measures.predicted_share if measures else None}
        if self._fixated:
            bars["Observed"] = measures.observed_share if measures else None
        if not (measures and measures.viewings):
            return bars, measures.image_share if measures else None, ""
        times = {"Dwell": measures.dwell_ms, "first at": measures.first_fixation_ms}
        facts = [f"{what} {ms:,.0f} ms" for what, ms in times.items() if ms is not None]
        return bars, measures.image_share, " · ".join(facts)

    def looked(self, name: str) -> str:
        measures = self.session.areas.measures.get(self._image, {}).get(name)
        facts = [f"screen {measures.screen}"] if measures and measures.screen else []
        if measures and measures.viewings:
            facts.append(f"{measures.viewings_that_looked} of {measures.viewings} looked")
        return ", ".join(facts)

    def forecast(self, name: str) -> dict[str, str]:
        """Two lines, each with its title: how many viewers will look, and when."""
        seen = self.session.areas.seen.get(self._image, {}).get(name)
        if seen is None:
            return {"Will look": "–", "First look": "–"}
        return {f"Will look in {seen.within_ms / 1000:g} s": seen.share_text(), "First look": seen.time_text() or "–"}

    @property
    def entry_height(self) -> int:
        return (6 if self._fixated else 4) * (self.fontMetrics().height() + 2) + 12

    @property
    def _image(self) -> str:
        return self.session.selected.name if self.session.selected else ""

    @property
    def _fixated(self) -> bool:
        return bool(self.session.dataset and self._image in self.session.dataset.fixations)

    def _choose(self) -> None:
        if self.list.selectedItems():
            names = [area.name for area in self.session.areas.on(self._image)]
            self.session.areas.choose((self._image, names.index(self.names[self.list.currentRow()])))

    def _follow(self) -> None:
        store = self.session.areas
        areas = store.on(self._image)
        self.list.blockSignals(True)
        if (names := list(dict.fromkeys(area.name for area in areas))) != self.names:
            self.names = names
            self.list.clear()
            self.list.addItems(names)
        if store.chosen and store.chosen[0] == self._image:
            self.list.setCurrentRow(names.index(areas[store.chosen[1]].name))
        else:
            self.list.clearSelection()
        self.list.blockSignals(False)
        self.list.setFixedHeight(self.entry_height * len(names))
        self.list.doItemsLayout()
        self.list.setVisible(bool(names))
        # Without gaze, areas are the only thing to measure, and the inspector has the room to say so.
        hint = "" if store.by_image or self._fixated else _EMPTY_HINT
        if found := list(dict.fromkeys(area.name for area in areas if area.model_labelled)):
            hint = f"Model-labelled: {some(found, 6)}."
        self.hint.setText(_HINTS.get(store.tool, hint))
        self.hint.setVisible(bool(self.hint.text()))
        self.setVisible(bool(self._image and (names or self.hint.text())))


class _List(QListWidget):
    def __init__(self, store: AreaStore):
        super().__init__()
        self._store = store
        self.setAccessibleName("Areas of interest")
        self.setToolTip(tip(_MEANING))
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._store.delete_chosen()
        else:
            super().keyPressEvent(event)


class _Entry(QStyledItemDelegate):
    def __init__(self, panel: AreasPanel):
        super().__init__(panel)
        self._panel = panel

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(120, self._panel.entry_height)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        panel, name, metrics = self._panel, str(index.data()), option.fontMetrics
        palette, colour = QApplication.palette(), QColor(panel.session.areas.colour(name))
        (bars, surface, timing), align = panel.shares(name), Qt.AlignmentFlag
        line = QRectF(option.rect.x() + 8, option.rect.y() + 4, option.rect.width() - 16, metrics.height() + 2)

        def write(text: str, side: Qt.AlignmentFlag, muted: bool, indent: int = 0) -> None:
            painter.setPen((palette.placeholderText() if muted else palette.text()).color())
            painter.drawText(line.adjusted(indent, 0, 0, 0), side | align.AlignVCenter, text)

        def block(box: QRectF, fill: Any, radius: float) -> None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(fill)
            painter.drawRoundedRect(box, radius, radius)

        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        block(QRectF(option.rect).adjusted(0, 0, 0, -4), palette.highlight() if selected else palette.base(), 7)
        block(QRectF(line.x(), line.center().y() - 5, 10, 10), colour, 5)
        room = int(line.width()) - 24 - metrics.horizontalAdvance(panel.looked(name))
        write(metrics.elidedText(name, Qt.TextElideMode.ElideRight, room), align.AlignLeft, False, 16)
        write(panel.looked(name), align.AlignRight, True)
        for title, text in panel.forecast(name).items():
            line.translate(0, line.height())
            write(title, align.AlignLeft, True)
            write(text, align.AlignRight, False)
        for title, share in bars.items():
            line.translate(0, line.height())
            write(title, align.AlignLeft, True)
            write("–" if share is None else "<0.1%" if 0 < share < 5e-4 else f"{share:.1%}", align.AlignRight, False)
            left, right = metrics.horizontalAdvance("Predicted") + 10, metrics.horizontalAdvance("100.0%") + 4
            track = QRectF(line.x() + left, line.center().y() - 3, line.width() - left - right, 6)
            block(track, QColor(133, 139, 152, 55), 3)
            block(QRectF(track.x(), track.y(), track.width() * (share or 0), 6), colour, 3)
            if surface is not None:
                block(QRectF(track.x() + track.width() * surface - 0.5, track.y() - 2, 1, 10), palette.text(), 0)
        line.translate(0, line.height())
        write(timing, align.AlignLeft, True)
        painter.restore()
