"""Importing fixations while watching where they land."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog

from salengine.data.dataset import Dataset, FileReport
from salengine.data.import_errors import SettingNeeded
from salengine.data.import_settings import ROLES, ImportSettings
from salengine.data.inputs import Inputs
from salengine.errors import UserError
from salengine.progress import Progress
from salengine.words import counted, some

from ..state import tasks
from ..state.jobs import Lane
from ..state.layers import Appearance, Layer
from ..widgets.context import Context
from ..widgets.fields import narrow_choice
from ..widgets.messages import bulleted
from ..widgets.parts import STRETCH, Caption, button, column, frame, label, row, scrolling, tool
from ..widgets.viewer import Viewer
from .first_rows import FirstRows
from .form import SettingsForm, in_our_words
from .saved_settings import SavedSettingsButton
from .source_list import JOIN, SourceList

_DELAY_MS = 250
_FIRST_ROWS = 4
AS_GROUPS = "Use it for groups"


def open_import(context: Context, inputs: Inputs | None = None) -> ImportDialog:
    for other in context.window.findChildren(ImportDialog):
        other.reject()
    dialog = ImportDialog(context, inputs or context.session.data.inputs)
    dialog.open()
    return dialog


def tables_of_viewers(dataset: Dataset) -> list[FileReport]:
    """The files that held no gaze, but seem to list viewers with their groups."""
    if not any(report.error and report.header for report in dataset.files):
        return []
    from salengine.data.joins import lists_viewers  # The window starts without pandas.

    return list(filter(lists_viewers, dataset.files))


def viewers_remark(report: FileReport) -> str:
    return f"{report.path.name} has no x and y, but seems to list viewers: {some(list(report.header), 5)}."


@dataclass(frozen=True, eq=False)
class _Preview:
    dataset: Dataset
    obstacle: UserError | None
    table: FileReport | None
    """The file whose columns are offered: the first that failed, or else the first table."""
    header: tuple[str, ...] = ()
    rows: Sequence[Sequence[str]] = ()


def _preview(inputs: Inputs, px_per_degree: float | None, progress: Progress) -> _Preview:
    from salengine.data.readers.catalogue import first_rows  # The window starts without pandas.

    dataset, obstacle = inputs.preview(px_per_degree, progress)
    passed_over = [] if obstacle else tables_of_viewers(dataset)
    reports = [report for report in dataset.files if report not in passed_over and not report.joined]
    table = min(reports, key=lambda report: (not report.remedy, not report.header), default=None)
    with suppress(UserError):  # The dialog shows why the file cannot be read.
        if table:
            return _Preview(dataset, obstacle, table, *first_rows(table, _FIRST_ROWS))
    return _Preview(dataset, obstacle, table)


class ImportDialog(QDialog):
    def __init__(self, context: Context, inputs: Inputs):
        super().__init__(context.window)
        self.setWindowTitle("Import fixations")
        self._jobs, self._data = context.session.jobs, context.session.data
        self._opener = context.session.opener
        self._found: tuple[Inputs, Dataset] | None = None
        self.sources, self.form, self.viewer = SourceList(inputs), SettingsForm(), Viewer()
        self._needed: tuple[str, ...] = ()
        self.headline, self.problem = Caption("title"), label(role="warning", wrap=True)
        self.first_rows = FirstRows()
        self.first_rows.hide()
        self.form.tabs.currentChanged.connect(self._show_first_rows)
        self.saved_settings = SavedSettingsButton(lambda: self.form.settings(self.sources.joins))
        self.saved_settings.loaded.connect(self._show_settings)
        self.saved_settings.failed.connect(lambda problem: self._say(self.headline.text(), problem, []))
        self.images = narrow_choice({})
        self.images.setAccessibleName("Image to preview")
        self.images.currentIndexChanged.connect(self._draw)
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
        right = column(self.first_rows, stage, self.headline, notes, grow=stage)
        body = row(left, right, spacing=18, grow=right)
        self.setLayout(
            column(
                body, row(self.saved_settings, STRETCH, button("Cancel", self.reject), self.ok), margins=16, grow=body
            )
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
        work, done = partial(_preview, inputs, self._given_scale(inputs)), partial(self._show, inputs)
        self._jobs.submit(work, done, lane=Lane.FILES, key="import", failed=self._failed)

    def _failed(self, error: Exception) -> None:
        self._fail(in_our_words(error), "Nothing can be imported yet.")

    def _fail(self, problem: str, headline: str) -> None:
        self._found = None
        self._say(headline, problem, [])
        self.images.clear()
        self._draw()

    def _show(self, inputs: Inputs, preview: _Preview) -> None:
        dataset, obstacle, table = preview.dataset, preview.obstacle, preview.table
        self._found = inputs, dataset
        names = dict.fromkeys((*preview.header, *(table.header if table else ())))
        self.form.offer(table, list(names), [stimulus.name for stimulus in dataset.stimuli])
        found = {role: name for role, name in (table.columns if table else {}).items() if role in ROLES}
        self.first_rows.show_rows(preview.header, preview.rows, found | dict(inputs.settings.columns))
        failures = [report.failure for report in dataset.files if report.error]
        failure = obstacle or next(iter(failures), None)
        problem = in_our_words(failure) if failure else ""
        worded = {str(one): in_our_words(one) for one in failures}
        notes = [worded.get(note, note) for note in _notes(dataset) if note != str(failure)]
        for report in dataset.files:
            problem = problem.replace(str(report.path), report.path.name)
        lists = [] if obstacle else tables_of_viewers(dataset)
        self._say(_headline(dataset), viewers_remark(lists[0]) if lists else problem, notes)
        self._viewer_tables = [report.path for report in lists[:1]]
        self.as_groups.setVisible(bool(lists))
        needed = failure.settings if isinstance(failure, SettingNeeded) and not lists else ()
        # The same need twice running means that the user is at work on it, perhaps on another tab.
        if needed and needed != self._needed:
            self.form.turn_to(needed[0])
        self._needed = needed
        self._show_first_rows()
        self.ok.setEnabled(not obstacle)
        shown = self.images.currentText()
        self.images.blockSignals(True)
        self.images.clear()
        self.images.addItems([stimulus.name for stimulus in dataset.fixated or dataset.stimuli])
        self.images.setCurrentIndex(max(0, self.images.findText(shown, Qt.MatchFlag.MatchExactly)))
        self.images.blockSignals(False)
        self._draw()

    def _show_first_rows(self) -> None:
        on_columns = self.form.tabs.tabText(self.form.tabs.currentIndex()) == "Columns"
        self.first_rows.setVisible(on_columns and self.first_rows.rowCount() > 0)

    def _say(self, headline: str, problem: str, notes: list[str]) -> None:
        self.headline.setText(headline)
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.as_groups.hide()
        self.report.setText(bulleted(notes))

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
        if report.format and not report.error:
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
