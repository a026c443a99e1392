"""Asking where a report or its figures and tables go, and writing them there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox

from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.files import FIGURE_KINDS, check_outputs
from salengine.progress import Progress
from salengine.report.document import Document, Figure
from salengine.report.outline import WIDTHS

from ..state.jobs import Lane
from ..widgets import file_actions
from ..widgets.context import Context
from ..widgets.fields import narrow_choice
from ..widgets.parts import button


class Exporter(QObject):
    """The workspace lays out its `choices` and `buttons`."""

    saved = Signal(str)

    def __init__(self, context: Context, document: Callable[[], Callable[[Progress], Document] | None]):
        """`document` gives the job that makes the report as it is now, or None while scores are awaited."""
        super().__init__(context.window)
        self._window, self._session, self._document = context.window, context.session, document
        self._previewed: Document | None = None
        self._image: Stimulus | None = None
        self.choices = {
            "width": narrow_choice({name: f"{name.title()}, {mm:g} mm" for name, mm in WIDTHS.items()}, "Column"),
            "figures": narrow_choice({kind: kind.upper() for kind in FIGURE_KINDS}, "Figures as"),
            "tables": narrow_choice({"csv": "CSV", "xlsx": "Excel", "tex": "LaTeX"}, "Tables as"),
        }
        self.buttons = (
            button("Export PDF…", partial(self._ask_report, "pdf"), "primary"),
            button("Export HTML…", partial(self._ask_report, "html")),
            button("Export all into a folder…", self._ask_folder),
        )

    def offer(self, previewed: Document | None, image: Stimulus | None) -> None:
        """`image` is the one that the report is about, unless it is about all."""
        self._previewed, self._image = previewed, image
        for export in self.buttons:
            export.setEnabled(previewed is not None)

    def write_report(self, path: Path) -> None:
        def write(document: Document, progress: Progress) -> None:
            from salengine.report.exporting import write_report

            write_report(document, path, progress)

        self._export(write, path.name)

    def write_parts(self, files: dict[Path, str], name: str) -> None:
        """`files` has the key of each one's figure or table."""
        width = WIDTHS[self.choices["width"].currentData()]

        def write(document: Document, progress: Progress) -> None:
            from salengine.report.exporting import write_part

            check_outputs(files)
            parts = {part.key: part for part in document.parts}
            for path, key in progress.track(files.items(), "Writing figures and tables"):
                if key not in parts:
                    raise UserError(f"The report no longer has {key}.")
                write_part(parts[key], path, width)

        self._export(write, name)

    def ask_part(self, key: str) -> None:
        name = self._names()[key]
        if path := file_actions.ask_save_path(self._window, f"Export {key}", name, f"*{Path(name).suffix}"):
            self.write_parts({path: key}, path.name)

    def _ask_report(self, kind: str) -> None:
        if dataset := self._session.dataset:
            name = f"{self._image.path.stem if self._image else dataset.name}-report.{kind}"
            if path := file_actions.ask_save_path(
                self._window, "Export the report", name, f"{kind.upper()} (*.{kind})"
            ):
                self.write_report(path)

    def _ask_folder(self) -> None:
        if not (folder := QFileDialog.getExistingDirectory(self._window, "Export all figures and tables")):
            return
        files = {Path(folder, name): key for key, name in self._names().items()}
        if present := sum(path.exists() for path in files):
            question = f"{present} of these files exist. Replace them?"
            if QMessageBox.question(self._window, "Replace files", question) != QMessageBox.StandardButton.Yes:
                return
        self.write_parts(files, "figures and tables")

    def _names(self) -> dict[str, str]:
        """The file's name for each figure and table, by its key."""
        figure, table = (self.choices[kind].currentData() for kind in ("figures", "tables"))
        parts = self._previewed.parts if self._previewed else ()
        return {part.key: f"{part.key}.{figure if isinstance(part, Figure) else table}" for part in parts}

    def _export(self, write: Callable[[Document, Progress], None], name: str) -> None:
        if not (document := self._document()):
            self._session.messages.inform("The scores are being made again. Export once they are there.")
            return
        self._session.jobs.submit(
            lambda progress: write(document(progress), progress),
            lambda _: self.saved.emit(name),
            title=f"Saving {name}",
            lane=Lane.DETAILS,
        )
