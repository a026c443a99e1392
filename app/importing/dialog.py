"""Importing fixations while watching where they land."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QFileDialog

from salengine.data.dataset import Dataset, FileReport
from salengine.data.import_settings import ImportSettings
from salengine.data.inputs import Inputs
from salengine.errors import UserError
from salengine.words import counted, some

from ..state import tasks
from ..state.jobs import Lane
from ..state.layers import Appearance, Layer
from ..state.messages import error_text
from ..widgets import file_actions
from ..widgets.context import Context
from ..widgets.fields import narrow_choice
from ..widgets.messages import bulleted
from ..widgets.parts import STRETCH, Caption, button, column, frame, label, row, scrolling, tool
from ..widgets.viewer import Viewer
from .form import SettingsForm, in_our_words
from .source_list import JOIN, SourceList

_DELAY_MS = 250
AS_GROUPS = "Use it for groups"


def open_import(context: Context, inputs: Inputs | None = None) -> ImportDialog:
    for other in context.window.findChildren(ImportDialog):
        other.reject()
    dialog = ImportDialog(context, inputs or context.session.data.inputs)
    dialog.open()
    return dialog


def describes_viewers(report: FileReport) -> bool:
    """Whether a table that held no fixations looks like a list of viewers with their groups."""
    if not (report.error and len(report.header) > 1):
        return False
    from salengine.data.readers.columns import IMAGE, SUBJECT
    from salengine.data.readers.tables import key

    viewers, images = (
        any(re.fullmatch("|".join(role), key(name)) for name in report.header) for role in (SUBJECT, IMAGE)
    )
    return viewers and not images


def viewers_remark(report: FileReport) -> str:
    return f"{report.path.name} has no x and y, but seems to list viewers: {some(list(report.header), 5)}."


class ImportDialog(QDialog):
    def __init__(self, context: Context, inputs: Inputs):
        super().__init__(context.window)
        self.setWindowTitle("Import fixations")
        self._jobs, self._data = context.session.jobs, context.session.data
        self._opener = context.session.opener
        self._found: tuple[Inputs, Dataset] | None = None
        self.sources, self.form, self.viewer = SourceList(inputs), SettingsForm(), Viewer()
        self.images = narrow_choice({})
        self.images.setAccessibleName("Image to preview")
        self.images.currentIndexChanged.connect(self._draw)
        self.headline, self.problem = Caption("title"), label(role="warning", wrap=True)
        self.report = label(role="muted", wrap=True)
        self._viewer_tables: list[Path] = []
        self.as_groups = button(AS_GROUPS, lambda: self.join(self._viewer_tables))
        self.as_groups.hide()
        self.ok = button("Import", self.accept, "primary")
        self._lay_out()
        self._delay = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._delay.timeout.connect(self._read)
        self.form.changed.connect(self._changed)
        self.sources.changed.connect(self._changed)
        self.finished.connect(self._end)
        self._show_settings(inputs.settings)
        self.form.tabs.setFocus()
        self._read()

    def accept(self) -> None:
        if not (self._found and self.ok.isEnabled()):
            return
        inputs, dataset = self._found
        self._data.reviewed_files = dataset.files
        self._opener.import_previewed(inputs, dataset, self._given_scale(inputs))
        super().accept()

    def join(self, tables: list[Path]) -> None:
        self.sources.add(tables, JOIN)

    def _lay_out(self) -> None:
        left = frame("", column(self.sources, self.form, spacing=12, grow=self.sources))
        left.setFixedWidth(360)
        steps = (tool(name, text, partial(self._step, by)) for name, text, by in _STEPS)
        chooser = frame("stage", row(self.images, *steps, margins=(14, 8), spacing=4, grow=self.images))
        trouble = row(self.problem, self.as_groups, grow=self.problem)
        notes = scrolling(frame("", column(trouble, self.report, STRETCH, spacing=4)))
        notes.setFixedHeight(self.fontMetrics().lineSpacing() * 6 + 4)
        stage = column(chooser, self.viewer, spacing=0, grow=self.viewer)
        right = column(stage, self.headline, notes, grow=stage)
        files = button("Load settings…", self._load), button("Save settings…", self._save)
        body = row(left, right, spacing=18, grow=right)
        self.setLayout(
            column(body, row(*files, STRETCH, button("Cancel", self.reject), self.ok), margins=16, grow=body)
        )
        self.resize(1100, 660)

    def _show_settings(self, settings: ImportSettings) -> None:
        self.sources.add([Path(table) for table in settings.joins], JOIN)
        self.form.show_settings(settings)

    def _given_scale(self, inputs: Inputs) -> float | None:
        """A viewing distance that was entered here counts for more than the value that the study has."""
        old, new = self._data.inputs.settings, inputs.settings
        entered = new.distance_cm and (old.distance_cm, old.screen_width_cm) != (new.distance_cm, new.screen_width_cm)
        return None if entered else self._data.work.px_per_degree

    def _changed(self) -> None:
        self._jobs.cancel("import")
        self.ok.setEnabled(False)
        self._delay.start()

    def _read(self) -> None:
        self._delay.stop()
        inputs = self.sources.inputs(self.form.settings(self.sources.joins))
        if not inputs.paths:
            self._fail("", "Add the images and the fixation files.")
            return
        self.headline.setText("Reading…")
        work, done = partial(inputs.preview, self._given_scale(inputs)), partial(self._show, inputs)
        self._jobs.submit(work, done, lane=Lane.FILES, key="import", failed=self._failed)

    def _failed(self, error: Exception) -> None:
        self._fail(error_text(error), "Nothing can be imported yet.")

    def _fail(self, problem: str, headline: str) -> None:
        self._found = None
        self._say(headline, problem, [])
        self.images.clear()
        self._draw()

    def _show(self, inputs: Inputs, previewed: tuple[Dataset, UserError | None]) -> None:
        dataset, obstacle = previewed[0], str(previewed[1] or "")
        self._found = inputs, dataset
        tables = sorted(dataset.files, key=lambda report: (not report.header, not report.error))
        self.form.offer(tables[0] if tables else None, [stimulus.name for stimulus in dataset.stimuli])
        failures = [str(report.failure) for report in dataset.files if report.error]
        problem = obstacle or next(iter(failures), "")
        notes = [note for note in _notes(dataset) if note != problem]
        for report in dataset.files:
            problem = problem.replace(str(report.path), report.path.name)
        lists = [] if obstacle else list(filter(describes_viewers, dataset.files))
        self._say(_headline(dataset), viewers_remark(lists[0]) if lists else problem, notes)
        self._viewer_tables = [report.path for report in lists[:1]]
        self.as_groups.setVisible(bool(lists))
        if "--column" in obstacle:
            self.form.tabs.setCurrentIndex(1)
        self.ok.setEnabled(not obstacle)
        shown = self.images.currentText()
        self.images.blockSignals(True)
        self.images.clear()
        self.images.addItems([stimulus.name for stimulus in dataset.fixated or dataset.stimuli])
        self.images.setCurrentIndex(max(0, self.images.findText(shown, Qt.MatchFlag.MatchExactly)))
        self.images.blockSignals(False)
        self._draw()

    def _say(self, headline: str, problem: str, notes: list[str]) -> None:
        self.headline.setText(headline)
        self.problem.setText(in_our_words(problem))
        self.problem.setVisible(bool(problem))
        self.as_groups.hide()
        self.report.setText(in_our_words(bulleted(notes)))

    def _step(self, by: int) -> None:
        if self.images.count():
            self.images.setCurrentIndex((self.images.currentIndex() + by) % self.images.count())

    def _draw(self) -> None:
        self._jobs.cancel("import scene")
        if not self._found or self.images.currentIndex() < 0:
            self.viewer.show_scene(None, _appearance)
            return
        dataset = self._found[1]
        stimulus = (dataset.fixated or dataset.stimuli)[self.images.currentIndex()]
        status = f"{len(dataset.fixations.get(stimulus.name, ())):,} fixations on {stimulus.width} × {stimulus.height}"
        work = partial(tasks.bare_scene, dataset, stimulus)
        self._jobs.submit(
            work, lambda s: self.viewer.show_scene(s, _appearance, status), lane=Lane.PREVIEW, key="import scene"
        )

    def _load(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Load import settings", filter="Settings (*.json)")[0]:
            try:
                self._show_settings(ImportSettings.load(Path(name)))
            except UserError as error:
                self._say(self.headline.text(), str(error), [])

    def _save(self) -> None:
        if path := file_actions.ask_save_path(
            self, "Save the import settings", "import-settings.json", "Settings (*.json)"
        ):
            try:
                self.form.settings(self.sources.joins).save(path)
            except OSError as error:
                self._say(self.headline.text(), str(error), [])

    def _end(self) -> None:
        self._delay.stop()
        self._jobs.cancel("import")
        self._jobs.cancel("import scene")
        self.deleteLater()


_STEPS = (("up", "Previous image", -1), ("down", "Next image", 1))


def _appearance(layer: Layer) -> Appearance:
    return (
        replace(layer.appearance, visible=True, opacity=0.5) if layer.name == "Viewers' heat map" else layer.appearance
    )


def _headline(dataset: Dataset) -> str:
    viewers = dataset.viewers
    count = dataset.fixation_count
    whose = f" of {counted(len(viewers), 'viewer')}" * bool(viewers)
    where = f"{len(dataset.fixations):,} of {len(dataset.stimuli):,} images"
    return f"{counted(count, 'fixation')}{whose} on {where}"


def _notes(dataset: Dataset) -> list[str]:
    """Each format with its files and its geometry, then what was dropped and concluded."""
    kinds: dict[tuple[str, str], list[str]] = {}
    for report in dataset.files:
        if report.format:
            kinds.setdefault((report.format, report.geometry), []).append(report.path.name)
    notes = [f"{kind} ({some(names, 2)}). {geometry}" for (kind, geometry), names in kinds.items()]
    notes += [note for note in dataset.notes() if not any(geometry and geometry in note for _, geometry in kinds)]
    if dataset.fixations:
        extra = [name for name in next(iter(dataset.fixations.values())).extra if name != "onset_ms"]
        notes += [f"Further columns are kept: {some(extra, 8)}."] * bool(extra)
        notes.append(
            f"One degree is {'' if dataset.px_per_degree else 'assumed to be '}{dataset.degree_px:.3g} pixels."
        )
    return notes
