"""Asking for the reason of one exclusion."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from salengine.data.exclusions import Exclusion
from salengine.errors import UserError

from ..state.open_data import OpenData
from ..widgets.forms import FormDialog


class ExcludeDialog(FormDialog):
    def __init__(self, data: OpenData, exclusion: Exclusion, parent: QWidget):
        """The exclusion's reason is offered as the answer."""
        introduction = (
            f"This leaves {exclusion} out of every analysis. The data stay in the study, and you can take them back. "
            "A report's methods give the reason."
        )
        super().__init__(parent, f"Exclude this {exclusion.kind}", introduction, "Exclude")
        self._data, self._exclusion = data, exclusion
        self.reason = QLineEdit(exclusion.reason, placeholderText="Such as poor calibration", maxLength=200)
        self.reason.selectAll()
        self.form.addRow("Reason", self.reason)

    def start(self) -> None:
        if not (reason := self.reason.text().strip()):
            raise UserError("Give a reason, as a journal will ask for it.")
        self._data.exclude(replace(self._exclusion, reason=reason))
