"""Asking where a report or its figures and tables go, and writing them there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QMessageBox

from salengine.errors import UserError
from salengine.files import FIGURE_KINDS, check_outputs
from salengine.progress import Progress
from salengine.report.document import Document, Figure
from salengine.report.outline import WIDTHS

from .. import exchange
from ..jobs import Lane
from ..widgets.fields import narrow_choice
from ..widgets.parts import button
from . import drafting

if TYPE_CHECKING:
    from .workspace import Report


class Exporter:
    """The workspace lays out its `choices` and `buttons`."""

    def __init__(self, report: Report):
        self._report, self._session = report, report.session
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
        if path := exchange.ask_where(self._report, f"Export {key}", name, f"*{Path(name).suffix}"):
            self.write_parts({path: key}, path.name)

    def _ask_report(self, kind: str) -> None:
        if dataset := self._session.dataset:
            name = f"{image.path.stem if (image := self._report.image) else dataset.name}-report.{kind}"
            if path := exchange.ask_where(self._report, "Export the report", name, f"{kind.upper()} (*.{kind})"):
                self.write_report(path)

    def _ask_folder(self) -> None:
        if not (folder := QFileDialog.getExistingDirectory(self._report, "Export all figures and tables")):
            return
        files = {Path(folder, name): key for key, name in self._names().items()}
        if present := sum(path.exists() for path in files):
            question = f"{present} of these files exist. Replace them?"
            if QMessageBox.question(self._report, "Replace files", question) != QMessageBox.StandardButton.Yes:
                return
        self.write_parts(files, "figures and tables")

    def _names(self) -> dict[str, str]:
        """The file's name for each figure and table, by its key."""
        figure, table = (self.choices[kind].currentData() for kind in ("figures", "tables"))
        parts = self._report.draft.usual.parts if self._report.draft else ()
        return {part.key: f"{part.key}.{figure if isinstance(part, Figure) else table}" for part in parts}

    def _export(self, write: Callable[[Document, Progress], None], name: str) -> None:
        """From the present outline, which the preview may not have caught up with."""
        outline, image = self._report.outline, self._report.image
        if not (sources := self._report.gather()):
            self._session.informed.emit("The scores are being made again. Export once they are there.")
            return

        def work(progress: Progress) -> None:
            write(drafting.document(sources, outline, image, progress).edited(outline), progress)

        saved = partial(self._report.status.setText, f"Saved {name}")
        self._session.jobs.submit(work, lambda _: saved(), title=f"Saving {name}", lane=Lane.DETAILS)
