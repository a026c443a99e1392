"""Asking where a report or its figures and tables go, and writing them there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog

import salengine as sal
from salengine.files import FIGURE_KINDS
from salengine.progress import Progress
from salengine.report.outline import WIDTHS

from ..state.jobs import Lane
from ..widgets import file_actions
from ..widgets.context import Context
from ..widgets.fields import narrow_choice
from ..widgets.messages import confirm
from ..widgets.parts import button


class Exporter(QObject):
    """The workspace lays out its `choices` and `buttons`."""

    saved = Signal(str)

    def __init__(self, context: Context, report: Callable[[], Callable[[Progress], sal.Report] | None]):
        """`report` gives the job that makes the report as it is now, or None while scores are awaited."""
        super().__init__(context.window)
        self._window, self._session, self._report = context.window, context.session, report
        self._previewed: sal.Report | None = None
        self.choices = {
            "width": narrow_choice({name: f"{name.title()}, {mm:g} mm" for name, mm in WIDTHS.items()}, "Column"),
            "figures": narrow_choice({kind: kind.upper() for kind in FIGURE_KINDS}, "Figures as"),
            "tables": narrow_choice({"csv": "CSV", "xlsx": "Excel", "tex": "LaTeX"}, "Tables as"),
        }
        self.buttons = (
            button("Export PDF…", partial(self._ask_report, "pdf"), "primary"),
            button("Word…", partial(self._ask_report, "docx")),
            button("HTML…", partial(self._ask_report, "html")),
            button("Export all into a folder…", self._ask_folder),
        )

    def offer(self, previewed: sal.Report | None) -> None:
        self._previewed = previewed
        for export in self.buttons:
            export.setEnabled(previewed is not None)

    def write_report(self, path: Path) -> None:
        self._export(lambda report, progress: report.save(path, progress), path.name)

    def write_part(self, key: str, path: Path) -> None:
        width = self._width()
        self._export(lambda report, _: report.save_part(key, path, width), path.name)

    def ask_part(self, key: str) -> None:
        files = self._previewed.part_files("", self._formats()) if self._previewed else {}
        name = next(path for path, part in files.items() if part.key == key)
        if path := file_actions.ask_save_path(self._window, f"Export {key}", name.name, f"*{name.suffix}"):
            self.write_part(key, path)

    def _ask_report(self, kind: str) -> None:
        if (dataset := self._session.dataset) and self._previewed:
            name = f"{image.path.stem if (image := self._previewed.image) else dataset.name}-report.{kind}"
            if path := file_actions.ask_save_path(
                self._window, "Export the report", name, f"{kind.upper()} (*.{kind})"
            ):
                self.write_report(path)

    def _ask_folder(self) -> None:
        folder = QFileDialog.getExistingDirectory(self._window, "Export all figures and tables")
        if not (folder and self._previewed):
            return
        formats, width = self._formats(), self._width()
        present = sum(path.exists() for path in self._previewed.part_files(folder, formats))
        if not present or confirm(
            self._window, "Replace files", f"{present} of these files exist. Replace them?", "Replace"
        ):
            self._export(
                lambda report, progress: report.save_parts(folder, formats, width, progress), "figures and tables"
            )

    def _formats(self) -> list[str]:
        return [self.choices[kind].currentData() for kind in ("figures", "tables")]

    def _width(self) -> float:
        return WIDTHS[self.choices["width"].currentData()]

    def _export(self, write: Callable[[sal.Report, Progress], object], name: str) -> None:
        if not (report := self._report()):
            self._session.messages.inform("The scores are being made again. Export once they are there.")
            return
        self._session.jobs.submit(
            lambda progress: write(report(progress), progress),
            lambda _: self.saved.emit(name),
            title=f"Saving {name}",
            lane=Lane.DETAILS,
        )
