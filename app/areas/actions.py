"""The Areas menu's commands."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from salengine.data.filters import VIEWER
from salengine.tables import write_table
from salengine.words import counted, some

from ..state.jobs import Lane
from ..widgets import file_actions
from ..widgets.context import Context


def copy_to_all(context: Context) -> None:
    session = context.session
    if session.dataset and (selected := session.selected):
        targets = [s for s in session.dataset.stimuli if s.shape == selected.shape and s != selected]
        session.areas.copy(selected, targets)
        session.messages.inform(f"Copied to {counted(len(targets), 'other image')} of this size.")


def import_areas(context: Context) -> None:
    session = context.session
    name, _ = QFileDialog.getOpenFileName(context.window, "Import a table of areas")
    if not (name and (study := session.study)):
        return
    before = study.work.areas

    def imported(unmatched: list[str]) -> None:
        if session.data.source is study.source:
            changed = {image: areas for image, areas in study.work.areas.items() if areas != before.get(image)}
            session.areas.edit(changed)
            session.data.note_area_table(Path(name))
            lacking = f" No one image fits {some(unmatched, 3)}." if unmatched else ""
            session.messages.inform(f"Areas were imported for {counted(len(changed), 'image')}.{lacking}")

    session.jobs.submit(
        lambda _: study.import_areas(name), imported, title=f"Reading {Path(name).name}", lane=Lane.FILES
    )


def export_areas(context: Context) -> None:
    session = context.session
    if study := session.study:
        measure = partial(
            study.measure_areas, session.model, within_ms=session.areas.within_ms, centre_bias=session.centre_bias
        )
        file_actions.export(
            context,
            "Export the areas",
            f"{study.dataset.name}-areas.csv",
            file_actions.TABLES,
            lambda path, progress: write_table(measure(progress=progress).to_frame(), path),
            Lane.HEAVY,
        )


def export_by_viewer(context: Context) -> None:
    if study := context.session.study:
        file_actions.export(
            context,
            "Export each viewer's measures",
            f"{study.dataset.name}-areas-by-viewer.csv",
            file_actions.TABLES,
            lambda path, progress: write_table(study.measure_areas_by(VIEWER, progress=progress), path),
        )
