"""Choosing among a trained model's centre biases, which includes taking images for photographs or web pages."""

from __future__ import annotations

from PySide6.QtWidgets import QComboBox

from salengine.models import catalogue
from salengine.models.image_kinds import KINDS

from ..state.jobs import Lane
from ..state.session import Session
from ..widgets.forms import select
from ..widgets.parts import tip

_AUTOMATIC = "Centre bias: automatic"


class CentreBiasChoice(QComboBox):
    """Hidden for a model that has none to choose from. Its first entry says what the present image was taken for."""

    def __init__(self, session: Session):
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._session = session
        self.setAccessibleName("Centre bias")
        self.setToolTip(
            tip(
                "People favour the middle of a photograph and the upper left of a web page. Left to itself, the model "
                "tells the two apart image by image, or takes the centre bias of the open data set if it was trained "
                "on that. Choose here if it is wrong."
            )
        )
        self.hide()
        self.activated.connect(lambda: session.set_centre_bias(self.currentData()))
        session.model_changed.connect(self._ask)
        session.dataset_changed.connect(self._ask)
        session.scene_changed.connect(self._show_kind)

    def _ask(self) -> None:
        self.hide()
        model = self._session.model
        self._session.jobs.submit(
            lambda _: catalogue.load_model(model).centre_biases, self._list, lane=Lane.DETAILS, key="centre biases"
        )

    def _list(self, names: tuple[str, ...]) -> None:
        self.clear()
        self.addItem(_AUTOMATIC, None)
        for name in names:
            self.addItem(f"Treat as {KINDS[name]}" if name in KINDS else f"Centre bias: {name}", name)
        select(self, self._session.centre_bias)
        self.setVisible(bool(names and self._session.dataset))
        self._show_kind()

    def _show_kind(self) -> None:
        scene = self._session.scene
        kind = scene.static_map.kind if scene and scene.static_map and self._session.centre_bias is None else None
        self.setItemText(0, f"As {KINDS[kind]}" if kind else _AUTOMATIC)
