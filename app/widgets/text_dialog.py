"""A dialog with text to read and to copy."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from .parts import STRETCH, button, column, label, row


class TextDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, lead: str, text: str = "", *, code: bool = True):
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.lead, self.text = label(lead, wrap=True), QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName(title)
        self.text.setPlainText(text)
        if code:
            self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy = button("Copy", lambda: QGuiApplication.clipboard().setText(self.text.toPlainText()))
        buttons = row(STRETCH, self.copy, button("Close", self.accept, "primary"))
        self.setLayout(column(self.lead, self.text, buttons, margins=20, spacing=12, grow=self.text))
        self.resize(780, 520)
        self.show()
