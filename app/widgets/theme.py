"""Colours, the style sheet and icons."""

from __future__ import annotations

from string import Template

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from salengine.settings import resource

CHOICES = ("System", "Light", "Dark")
_FONT = "Inter"
_COLOURS = {
    "window": ("#f6f7f9", "#1b1d23"),
    "panel": ("#ffffff", "#23262e"),
    "stage": ("#e9ebef", "#131418"),
    "border": ("#dcdfe6", "#343843"),
    "hover": ("#eceef3", "#2d313b"),
    "text": ("#1d2129", "#e6e8ee"),
    "muted": ("#636a78", "#9aa1b0"),
    "accent": ("#4c5fe0", "#5d6eea"),
    "link": ("#3f51cf", "#9aa6ff"),
    "selected": ("#e1e5fc", "#323a66"),
    "warning": ("#9a4a06", "#f0b070"),
    "alert": ("#fdf0e1", "#3d2f20"),
}
_ROLES = {
    "window": ("Window",),
    "panel": ("Base", "Button", "ToolTipBase"),
    "hover": ("AlternateBase",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText"),
    "muted": ("PlaceholderText",),
    "selected": ("Highlight",),
    "accent": ("Accent", "Link"),
    "warning": ("BrightText",),
}


def icon(name: str) -> QIcon:
    return QIcon(str(resource("icons") / f"{name}.svg"))


def set_up_application() -> None:
    """Call this before making any widget, since many take their size from the font."""
    font = QApplication.font()
    if _FONT in font.families():
        return
    QApplication.setStyle("Fusion")
    font.setFamilies([_FONT, *font.families()])
    font.setPointSizeF(max(font.pointSizeF(), 9.5))
    QApplication.setFont(font)


class Theme(QObject):
    """Make it once the window is built. Under a style sheet, every widget is styled anew each time it is nested."""

    def __init__(self, choice: str, window: QWidget):
        super().__init__(window)
        self._window = window
        self.choose(choice)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def choose(self, choice: str) -> None:
        self.choice = choice if choice in CHOICES else CHOICES[0]
        # This lets the title bar and the system's dialogs follow, where the platform can.
        QApplication.styleHints().setColorScheme(getattr(Qt.ColorScheme, self.choice, Qt.ColorScheme.Unknown))
        self._apply()

    def _apply(self) -> None:
        system_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_dark if self.choice == "System" else self.choice == "Dark"
        colours = {name: pair[dark] for name, pair in _COLOURS.items()}
        template = Template((resource("styles") / "studio.qss").read_text("utf-8"))
        sheet = template.substitute(colours, icons=resource("icons").as_posix())
        if sheet == self._window.styleSheet():
            return
        palette = QPalette(QColor(colours["panel"]), QColor(colours["window"]))
        for name, roles in _ROLES.items():
            for role in roles:
                palette.setColor(getattr(QPalette.ColorRole, role), QColor(colours[name]))
        QApplication.setPalette(palette)
        self._window.setStyleSheet(sheet)
