"""The one window: menus, a bar of workspaces, and the jobs panel."""

from __future__ import annotations

from functools import partial
from typing import TypeVar

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QComboBox, QFrame, QMainWindow, QMenu, QStackedWidget

from salengine.models.catalogue import DEFAULT_MODEL, OFFLINE_MODEL, available_models, model_title
from salengine.settings import data_folder
from salengine.words import counted

from . import exchange, theme
from .commands import MENUS, Command, Listing
from .gaze.filter_bar import FilterBar
from .importing.dialog import open_import
from .importing.download_dialog import DownloadDialog
from .models.centre_bias import CentreBiasChoice
from .session import Session
from .study import actions as studies
from .study import view
from .study.remarks import Remarks
from .widgets.focus import FocusRing, order_as_laid_out
from .widgets.forms import select
from .widgets.jobs_panel import JobsPanel
from .widgets.messages import Banner, Invitation
from .widgets.parts import Caption, button, column, frame, label, row, tab_bar, tip, tool
from .widgets.settings_dialog import SettingsDialog
from .widgets.thumbnails import Thumbnails
from .widgets.viewer import Viewer
from .widgets.workspace import Workspace
from .workspaces import WORKSPACES

W = TypeVar("W", bound=Workspace)


class Window(QMainWindow):
    closed = Signal()
    session: Session
    jobs_panel: JobsPanel

    def __init__(self) -> None:
        super().__init__()
        self._memory = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat, self)
        self.theme = theme.Theme(str(self._memory.value("theme")), self)
        self.session = session = Session(self)
        self.thumbnails = Thumbnails(session.jobs, self)
        self.banner = Banner(self.open_settings, session.refresh)
        self.jobs_panel = JobsPanel(session.jobs)
        self.welcome = Invitation(
            "See where people will look",
            "Drop images, a folder or a data set here, or paste a picture.\n"
            "Add a fixation file to score the predictions against real gaze.",
            button("Try the samples", session.open_samples, "primary"),
            button("Add images…", lambda: exchange.add_files(self)),
            button("Open a folder…", lambda: exchange.open_folder(self)),
            button("Download data…", lambda: DownloadDialog(self).open()),
            below=studies.RecentStudies(self),
        )
        self.filter_bar, self.remarks = FilterBar(session), Remarks(self)
        self.workspaces: dict[str, Workspace] = {}
        for name, kind in WORKSPACES.items():
            self.workspaces[name] = kind(self)  # It may ask for those before it.
        self._pages = QStackedWidget()
        for page in (self.welcome, *self.workspaces.values()):
            self._pages.addWidget(page)
        parts = self._top_bar(), self.filter_bar, self.banner, self._pages, self.jobs_panel
        self.setCentralWidget(frame("", column(*parts, spacing=0, grow=self._pages)))
        self._commands: dict[QAction, Command] = {}
        self._add_menus()
        session.dataset_changed.connect(self._dataset_changed)
        session.model_changed.connect(self.list_models)
        session.library_changed.connect(self.list_models)
        session.model_changed.connect(self.banner.hide)
        session.scene_changed.connect(self._enable_commands)
        session.ranking_changed.connect(self._enable_commands)
        session.areas.focus_changed.connect(self._enable_commands)
        session.failed.connect(self._failed)
        session.data.opened.connect(self._opened)
        session.data.stuck.connect(partial(open_import, self))
        session.study.changed.connect(self._describe)
        session.study.restoring.connect(partial(view.prepare, self))
        session.study.restored.connect(partial(view.restore, self))
        session.study.capture, session.study.may_lose = partial(view.capture, self), partial(studies.may_lose, self)
        session.informed.connect(self.banner.inform)
        session.workspace_requested.connect(self.show_workspace)
        self._ring = FocusRing(self)
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.icon("studio"))
        self.resize(QSize(1440, 900).boundedTo(self.screen().availableSize() - QSize(16, 48)))
        if isinstance(geometry := self._memory.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self._dataset_changed()

    @property
    def viewer(self) -> Viewer | None:
        """The present workspace's viewer, while it shows an image."""
        viewer = self._current.viewer
        return viewer if viewer and viewer.isVisible() and self.session.scene else None

    @property
    def _current(self) -> Workspace:
        return list(self.workspaces.values())[self.tabs.currentIndex()]

    def workspace(self, kind: type[W]) -> W:
        return next(workspace for workspace in self.workspaces.values() if isinstance(workspace, kind))

    def show_workspace(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(WORKSPACES).index(name))
        if self.tabs.hasFocus():
            self._current.enter()

    def focus_search(self) -> None:
        if search := self._current.search:
            search.setFocus()
            search.selectAll()

    def list_models(self) -> None:
        self.models.clear()
        for index, entry in enumerate(available_models()):
            self.models.addItem(entry.title, entry.name)
            self.models.setItemData(index, tip(entry.summary), Qt.ItemDataRole.ToolTipRole)
        if self.models.findData(self.session.model) < 0:
            self.models.addItem(self.session.model_title, self.session.model)
        select(self.models, self.session.model)

    def open_settings(self) -> None:
        dialog = SettingsDialog(self)
        dialog.accepted.connect(self.banner.hide)
        dialog.accepted.connect(self.session.refresh)
        dialog.open()

    def focusNextPrevChild(self, forward: bool) -> bool:
        order_as_laid_out(self.centralWidget() or self)
        return super().focusNextPrevChild(forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if exchange.usable(event.mimeData()):
            _accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        _accept_as_copy(event)
        exchange.receive(self, event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.session.study.release():
            event.ignore()
            return
        self._memory.setValue("geometry", self.saveGeometry())
        self._memory.setValue("theme", self.theme.choice)
        self._memory.sync()
        # A job stops at its next report, and nobody should have to watch it do so.
        self.hide()
        self.session.jobs.close()
        self.closed.emit()

    def _top_bar(self) -> QFrame:
        self.tabs = tab_bar(*WORKSPACES)
        self.tabs.currentChanged.connect(self._turn_page)
        self._summary = Caption("muted")
        self._summary.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.models = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.models.setAccessibleName("Model")
        self.models.setMaximumWidth(260)
        self.list_models()
        self.models.activated.connect(lambda: self.session.set_model(self.models.currentData()))
        self.centre_bias = CentreBiasChoice(self.session)
        tools = row(
            tool("add", "Add images or fixations", lambda: exchange.add_files(self)),
            tool("folder", "Open a folder", lambda: exchange.open_folder(self)),
            tool("settings", "Settings", self.open_settings),
            spacing=0,
        )
        parts = self.tabs, self._summary, label("Model", "muted"), self.models, self.centre_bias, tools
        return frame("bar", row(*parts, margins=(10, 6), grow=self._summary))

    def _add_menus(self) -> None:
        workspaces = (
            Command(name, partial(Window.show_workspace, name=name), f"Ctrl+{number}", lambda w: w.session.dataset)
            for number, name in enumerate(WORKSPACES, 1)
        )
        menus: dict[str, QMenu] = {}
        for title, commands in (MENUS | {"&View": (*workspaces, None, *MENUS["&View"])}).items():
            menus[title] = menu = self.menuBar().addMenu(title)
            for command in commands:
                if command is None:
                    menu.addSeparator()
                    continue
                if isinstance(command, Listing):
                    submenu = menu.addMenu(command.title)
                    submenu.aboutToShow.connect(partial(command.fill, self, submenu))
                    continue
                action = menu.addAction(command.title)
                action.setShortcuts(QKeySequence.listFromString(command.keys))
                action.triggered.connect(lambda _=False, command=command: command.run(self))
                self._commands[action] = command
        themes, group = menus["&View"].addMenu("&Theme"), QActionGroup(self)
        for choice in theme.CHOICES:
            action = group.addAction(themes.addAction(choice))
            action.setCheckable(True)
            action.setChecked(choice == self.theme.choice)
        group.triggered.connect(lambda action: self.theme.choose(action.text()))

    def _enable_commands(self) -> None:
        for action, command in self._commands.items():
            action.setEnabled(bool(command.needs(self)))

    def _failed(self, message: str) -> None:
        cures = {"Cannot download the weights": OFFLINE_MODEL, "There is no model named": DEFAULT_MODEL}
        other = next((model for start, model in cures.items() if message.startswith(start)), self.session.model)
        instead = f"Use {model_title(other)} instead", partial(self.session.set_model, other)
        self.banner.say(message, instead if other != self.session.model else None)

    def _describe(self) -> None:
        dataset, keeper = self.session.dataset, self.session.study
        name = keeper.folder.name if keeper.folder else dataset.name if dataset else ""
        counts = {"image": len(dataset.stimuli), "fixation": dataset.fixation_count} if dataset else {}
        state = " (not saved)" if keeper.error else " (read only)" if keeper.study and not keeper.study.writable else ""
        self._summary.setText("  ·  ".join([name + state, *(counted(n, what) for what, n in counts.items() if n)]))
        self._summary.setToolTip(
            tip(f"This study saves itself in {keeper.folder}" if keeper.folder and not state else keeper.error)
        )
        self.setWindowTitle(f"{name}{state} – Saliency Studio" if name else "Saliency Studio")
        self._enable_commands()

    def _dataset_changed(self) -> None:
        self._describe()
        self.tabs.setEnabled(self.session.dataset is not None)
        if self._pages.currentWidget() is self.welcome or not self.session.dataset:
            self._turn_page()

    def _opened(self) -> None:
        dataset, selected = self.session.dataset, self.session.selected
        self.thumbnails.clear()
        self.remarks.tell()
        if not (dataset and selected and selected.name in dataset.fixations):
            self.show_workspace("Explore")

    def _turn_page(self) -> None:
        page = self._current if self.session.dataset else self.welcome
        self._pages.setCurrentWidget(page)
        if not self.tabs.hasFocus():
            page.enter()
        self._enable_commands()


def _accept_as_copy(event: QDropEvent) -> None:
    """A file manager deletes what it believes was moved."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
