"""The two pages of contact sheets: chosen images, and those on which all models succeed or fail."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from salengine.models.catalogue import FLOOR
from salengine.progress import Progress

from ..state.jobs import Lane
from ..state.messages import error_text
from ..widgets.context import Context
from ..widgets.forms import choice
from ..widgets.parts import STRETCH, button, column, frame, label, row, tip
from ..widgets.viewer import ColourBar
from .page import Page
from .sheet import Sheet, SheetView

_PICKS = {
    "best": "Best for A",
    "worst": "Worst for A",
    "ahead": "A furthest ahead of B",
    "behind": "B furthest ahead of A",
    "random": "At random",
}
_OUTCOMES = {
    "failures": "All models fail",
    "agree": "All fail, though viewers agree",
    "disagree": "All fail, and viewers disagree",
    "successes": "All models succeed",
}


class _SheetPage(Page):
    def __init__(self, context: Context, kind: QComboBox, control: QWidget):
        super().__init__(context)
        self.kind, self.view = kind, SheetView(kind.accessibleName())
        self.text, self._bars = label(role="muted", wrap=True), (ColourBar(), ColourBar())
        bar = row(kind, control, self.text, STRETCH, *self._bars, spacing=12)
        bar.setStretch(2, 100)
        self.setLayout(column(frame("card", column(bar, self.view, margins=10, grow=self.view))))
        self.entrance = self.view
        kind.currentIndexChanged.connect(self.outdate)
        self.board.changed.connect(self.outdate)

    def _paint(self, work: Callable[[Progress], Sheet] | None) -> None:
        key = f"rank: {type(self).__name__}"
        self.session.jobs.cancel(key)
        self._show(Sheet(text="Drawing…" if work else "No model is scored and chosen."))
        if work:
            self.session.jobs.submit(
                work,
                self._show,
                lane=Lane.DETAILS,
                key=key,
                failed=lambda error: self._show(Sheet(text=error_text(error))),
            )

    def _show(self, sheet: Sheet) -> None:
        self.view.show_sheet(sheet)
        self.text.setText(sheet.text)
        for place, bar in enumerate(self._bars):
            bar.layer = sheet.scales[place] if sheet.rows and place < len(sheet.scales) else None
            bar.setVisible(bar.layer is not None)
            bar.update()


class Gallery(_SheetPage):
    uses_pair = True

    def __init__(self, context: Context):
        self._seed = 0
        self.shuffle = button("Shuffle", self._shuffle)
        super().__init__(context, choice("Images to show", _PICKS), self.shuffle)
        self.board.pair_changed.connect(self.outdate)

    def refresh(self) -> None:
        evaluation, pair, kind, seed = self.board.evaluation, self.board.pair, self.kind.currentData(), self._seed
        self.shuffle.setVisible(kind == "random")
        titles = {name: f"{side}: {self.board.title(name)}" for side, name in zip("AB", pair, strict=True)}
        titles |= {name: title for name, title in self.board.choices.items() if name not in (*pair, FLOOR)}

        def work(progress: Progress) -> Sheet:
            from .pictures import gallery

            assert evaluation
            return gallery(evaluation, titles, pair, kind, seed, progress)

        self._paint(work if evaluation else None)

    def _shuffle(self) -> None:
        self._seed += 1
        self.refresh()


class Failures(_SheetPage):
    def __init__(self, context: Context):
        self.left_out: set[str] = set()
        models = QPushButton("Models")
        super().__init__(context, choice("Images to show", _OUTCOMES), models)
        self.menu = QMenu(models)
        models.setMenu(self.menu)
        self.menu.triggered.connect(self._toggle)
        self.kind.setToolTip(
            tip(
                "A model succeeds on the top third of images by NSS, and fails on the bottom third. Viewers disagree "
                "on the third where the others predict each of them worst."
            )
        )

    def refresh(self) -> None:
        evaluation, kind = self.board.evaluation, self.kind.currentData()
        known = {name: title for name, title in self.board.choices.items() if name in self.board.rankings}
        if [action.data() for action in self.menu.actions()] != list(known):
            self.menu.clear()
            for name, title in known.items():
                action = self.menu.addAction(title.replace("&", "&&"))
                action.setData(name)
                action.setCheckable(True)
                action.setChecked(name not in self.left_out)
        titles = {name: title for name, title in known.items() if name not in self.left_out}

        def work(progress: Progress) -> Sheet:
            from .pictures import outcomes

            assert evaluation
            return outcomes(evaluation, titles, kind, progress)

        self._paint(work if evaluation and titles else None)

    def _toggle(self) -> None:
        self.left_out = {action.data() for action in self.menu.actions() if not action.isChecked()}
        self.refresh()
