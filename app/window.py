"""The one window: menus, a bar of workspaces, and the jobs panel."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QComboBox, QFrame, QMainWindow, QMenu, QStackedWidget

from salengine.errors import SettingsProblem, UnknownModel, WeightsUnavailable
from salengine.models.catalogue import DEFAULT_MODEL, OFFLINE_MODEL, available_models, model_title
from salengine.settings import data_folder
from salengine.words import counted

from .gaze.filter_bar import FilterBar
from .importing.dialog import open_import
from .importing.download_dialog import DownloadDialog
from .importing.form import in_our_words
from .importing.notices import announce_import
from .layout import WORKSPACES
from .menus import MENUS, Command, Listing
from .models import actions as models
from .models.centre_bias import CentreBiasChoice
from .state.messages import Remedy
from .state.session import Session, tolerating_damaged_view
from .study import actions as studies
from .widgets import file_actions, theme
from .widgets.context import Context
from .widgets.event_loop import QtEventLoop
from .widgets.focus import FocusRing, order_as_laid_out
from .widgets.forms import select
from .widgets.jobs_panel import JobsPanel, confirm_quit
from .widgets.messages import Banner, EmptyState
from .widgets.parts import Caption, button, column, frame, label, row, tab_bar, tip, tool
from .widgets.settings_dialog import open_settings
from .widgets.thumbnails import Thumbnails
from .widgets.viewer import Viewer
from .widgets.workspace import Workspace

W = TypeVar("W", bound=Workspace)
_FALLBACK_MODELS = {WeightsUnavailable: OFFLINE_MODEL, UnknownModel: DEFAULT_MODEL}


class Window(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        theme.set_up_application()
        super().__init__()
        self._memory = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat, self)
        self.session = session = Session(QtEventLoop(self), self._saved_state, partial(studies.confirm_loss, self))
        self.context: Context = Context(
            session,
            window=self,
            thumbnails=Thumbnails(session.jobs, self),
            show_workspace=self.show_workspace,
            viewer=lambda: self.viewer,
            align_model=lambda: models.align(self.context),
        )
        self.banner = Banner()
        self.jobs_panel = JobsPanel(session.jobs)
        self.welcome = _welcome(self.context)
        self.filter_bar = FilterBar(session)
        self.workspaces = {name: make(self.context) for name, make in WORKSPACES.items()}
        self._pages = QStackedWidget()
        for page in (self.welcome, *self.workspaces.values()):
            self._pages.addWidget(page)
        parts = self._top_bar(), self.filter_bar, self.banner, self._pages, self.jobs_panel
        self.setCentralWidget(frame("", column(*parts, spacing=0, grow=self._pages)))
        self.theme = theme.Theme(str(self._memory.value("theme")), self)
        self._commands: dict[QAction, Command] = {}
        self._add_menus()
        self._connect()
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

    def _list_models(self) -> None:
        self.models.clear()
        for index, entry in enumerate(available_models()):
            self.models.addItem(entry.title, entry.name)
            self.models.setItemData(index, tip(entry.summary), Qt.ItemDataRole.ToolTipRole)
        if self.models.findData(self.session.model) < 0:
            self.models.addItem(self.session.model_title, self.session.model)
        select(self.models, self.session.model)

    def focusNextPrevChild(self, forward: bool) -> bool:
        order_as_laid_out(self.centralWidget() or self)
        return super().focusNextPrevChild(forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if file_actions.can_open(event.mimeData()):
            _accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        _accept_as_copy(event)
        file_actions.open_content(self.context, event.mimeData())

    def quit(self) -> None:
        """Close without asking about unfinished jobs."""
        for job in self.session.jobs.unfinished:
            job.cancel()
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        unfinished = self.session.jobs.unfinished
        if (unfinished and not confirm_quit(self, unfinished)) or not self.session.autosave.close():
            event.ignore()
            return
        self._memory.setValue("geometry", self.saveGeometry())
        self._memory.setValue("theme", self.theme.choice)
        self._memory.sync()
        # A job stops at its next report, and nobody should have to watch it do so.
        self.hide()
        self.session.jobs.close()
        self.closed.emit()

    def _connect(self) -> None:
        session = self.session
        session.dataset_changed.connect(self._dataset_changed)
        session.model_changed.connect(self._list_models)
        session.model_changed.connect(self.banner.hide)
        session.library_changed.connect(self._list_models)
        session.scene_changed.connect(self._enable_commands)
        session.ranking_changed.connect(self._enable_commands)
        session.areas.focus_changed.connect(self._enable_commands)
        session.messages.posted.connect(self.banner.show_message)
        session.messages.failed.connect(self._failed)
        session.data.opened.connect(self._opened)
        session.opener.import_failed.connect(partial(open_import, self.context))
        session.opener.study_opened.connect(self._restore_state)
        session.autosave.changed.connect(self._describe)

    def _saved_state(self) -> dict[str, Any]:
        # Copies, so that a later change in a workspace shows as a difference from what was saved.
        states = {
            name: {key: copy(value) for key, value in workspace.saved_state().items()}
            for name, workspace in self.workspaces.items()
        }
        return {"workspace": self.tabs.tabText(self.tabs.currentIndex()), "workspaces": states}

    def _restore_state(self, view: Mapping[str, Any]) -> None:
        if not self.session.dataset:
            return
        for name, workspace in self.workspaces.items():
            with tolerating_damaged_view():
                workspace.restore_state(view.get("workspaces", {}).get(name, {}))
            if name == view.get("workspace"):
                self.show_workspace(name)

    def _top_bar(self) -> QFrame:
        self.tabs = tab_bar(*WORKSPACES)
        self.tabs.currentChanged.connect(self._turn_page)
        self._summary = Caption("muted", Qt.TextElideMode.ElideRight)
        self._summary.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.models = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.models.setAccessibleName("Model")
        self.models.view().setMinimumWidth(280)
        self.models.setMaximumWidth(180)
        self._list_models()
        self.models.activated.connect(lambda: self.session.set_model(self.models.currentData()))
        self.centre_bias = CentreBiasChoice(self.session)
        self.centre_bias.setMaximumWidth(200)
        tools = row(
            tool("add", "Add images or fixations", lambda: file_actions.add_files(self.context)),
            tool("folder", "Open a folder", lambda: file_actions.open_folder(self.context)),
            tool("settings", "Settings", lambda: open_settings(self.context)),
            spacing=0,
        )
        parts = self.tabs, self._summary, label("Model", "muted"), self.models, self.centre_bias, tools
        return frame("bar", row(*parts, margins=(10, 6), grow=self._summary))

    def _add_menus(self) -> None:
        menus: dict[str, QMenu] = {}
        for title, commands in MENUS.items():
            menus[title] = menu = self.menuBar().addMenu(title)
            for command in commands:
                if command is None:
                    menu.addSeparator()
                    continue
                if isinstance(command, Listing):
                    submenu = menu.addMenu(command.title)
                    submenu.aboutToShow.connect(partial(command.fill, self.context, submenu))
                    continue
                action = menu.addAction(command.title)
                action.setShortcuts(QKeySequence.listFromString(command.keys))
                action.triggered.connect(lambda _=False, command=command: command.run(self.context))
                self._commands[action] = command
        themes, group = menus["&View"].addMenu("&Theme"), QActionGroup(self)
        for choice in theme.CHOICES:
            action = group.addAction(themes.addAction(choice))
            action.setCheckable(True)
            action.setChecked(choice == self.theme.choice)
        group.triggered.connect(lambda action: self.theme.choose(action.text()))

    def _enable_commands(self) -> None:
        for action, command in self._commands.items():
            action.setEnabled(bool(command.needs(self.context)))

    def _failed(self, error: Exception) -> None:
        session = self.session
        remedies = []
        for kind, model in _FALLBACK_MODELS.items():
            if isinstance(error, kind) and model != session.model:
                remedies.append(Remedy(f"Use {model_title(model)} instead", partial(session.set_model, model)))
        if isinstance(error, SettingsProblem):
            remedies.append(Remedy("Try again", session.refresh))
            remedies.append(Remedy("Settings…", partial(open_settings, self.context)))
        session.messages.warn(in_our_words(error), *remedies)

    def _describe(self) -> None:
        dataset, autosave = self.session.dataset, self.session.autosave
        title = autosave.folder.name if autosave.folder else dataset.name if dataset else ""
        if autosave.error:
            title, explanation = f"{title} (not saved)", autosave.error
        elif autosave.study and not autosave.study.writable:
            title, explanation = f"{title} (read only)", "Your changes will go to a copy of this study."
        else:
            explanation = f"This study saves itself in {autosave.folder}" if autosave.folder else ""
        counts = {"image": len(dataset.stimuli), "fixation": dataset.fixation_count} if dataset else {}
        self._summary.setText(" · ".join([title, *(counted(n, what) for what, n in counts.items() if n)]))
        self._summary.setToolTip(tip(f"{self._summary.text()}. {explanation}"))
        self.setWindowTitle(f"{title} – Saliency Studio" if title else "Saliency Studio")
        self._enable_commands()

    def _dataset_changed(self) -> None:
        self._describe()
        self.tabs.setEnabled(self.session.dataset is not None)
        if self._pages.currentWidget() is self.welcome or not self.session.dataset:
            self._turn_page()

    def _opened(self) -> None:
        dataset, selected = self.session.dataset, self.session.selected
        self.context.thumbnails.clear()
        announce_import(self.context, relink=partial(studies.relink, self.context))
        if not (dataset and selected and selected.name in dataset.fixations):
            self.show_workspace("Explore")

    def _turn_page(self) -> None:
        page = self._current if self.session.dataset else self.welcome
        self._pages.setCurrentWidget(page)
        if not self.tabs.hasFocus():
            page.enter()
        self._enable_commands()


def _welcome(context: Context) -> EmptyState:
    return EmptyState(
        "See where people will look",
        "Drop images, a folder or a data set here, or paste a picture.\n"
        "Add a fixation file to score the predictions against real gaze.",
        button("Try the samples", context.session.opener.open_samples, "primary"),
        button("Add images…", lambda: file_actions.add_files(context)),
        button("Open a folder…", lambda: file_actions.open_folder(context)),
        button("Download data…", lambda: DownloadDialog(context).open()),
        below=studies.RecentStudies(context),
    )


def _accept_as_copy(event: QDropEvent) -> None:
    """A file manager deletes what it believes was moved."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
