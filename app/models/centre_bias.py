"""Choosing among a trained model's centre biases."""

from __future__ import annotations

from PySide6.QtWidgets import QComboBox

from salengine.models import catalogue

from ..state.jobs import Lane
from ..state.session import Session
from ..widgets.forms import select
from ..widgets.parts import tip


class CentreBiasChoice(QComboBox):
    """Hidden for a model that has none to choose from."""

    def __init__(self, session: Session):
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._session = session
        self.setAccessibleName("Centre bias")
        self.setToolTip(
            tip(
                "People favour the middle of a screen, by more in some experiments than in others. Automatic takes "
                "the centre bias of the open data set if the model was trained on it, and otherwise the first."
            )
        )
        self.hide()
        self.activated.connect(lambda: session.set_centre_bias(self.currentData()))
        session.model_changed.connect(self._ask)
        session.dataset_changed.connect(self._ask)

    def _ask(self) -> None:
        self.hide()
        model = self._session.model
        self._session.jobs.submit(
            lambda _: catalogue.load_model(model).centre_biases, self._list, lane=Lane.DETAILS, key="centre biases"
        )

    def _list(self, names: tuple[str, ...]) -> None:
        self.clear()
        for name in (None, *names):
            self.addItem(f"Centre bias: {name or 'automatic'}", name)
        select(self, self._session.centre_bias)
        self.setVisible(bool(names and self._session.dataset))
