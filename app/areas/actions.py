"""The Areas menu's commands."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from salengine.data.areas import Areas
from salengine.words import counted, some

from .. import exchange
from ..explore.workspace import Explore
from ..jobs import Lane
from ..state import tasks

if TYPE_CHECKING:
    from ..window import Window


def explore(window: Window) -> Explore:
    """Turn to Explore."""
    window.show_workspace("Explore")
    return window.workspace(Explore)


def copy_to_all(window: Window) -> None:
    session = window.session
    if session.dataset and (selected := session.selected):
        targets = [s for s in session.dataset.stimuli if s.shape == selected.shape and s != selected]
        session.areas.copy(selected, targets)
        session.informed.emit(f"Copied to {counted(len(targets), 'other image')} of this size.")


def import_areas(window: Window) -> None:
    session = window.session

    def read(found: tuple[Areas, list[str]]) -> None:
        areas, unmatched = found
        if session.data.imported is dataset:
            session.areas.edit(areas)
            lacking = f" No one image fits {some(unmatched, 3)}." * bool(unmatched)
            session.informed.emit(f"Areas were imported for {counted(len(areas), 'image')}.{lacking}")

    name, _ = QFileDialog.getOpenFileName(window, "Import a table of areas")
    if name and (dataset := session.data.imported):
        work = partial(tasks.read_areas, Path(name), dataset.stimuli)
        session.jobs.submit(work, read, title=f"Reading {Path(name).name}", lane=Lane.FILES)


def export_areas(window: Window) -> None:
    session = window.session
    dataset = session.annotated
    if dataset and (
        path := exchange.ask_where(window, "Export the areas", f"{dataset.name}-areas.csv", "Tables (*.csv)")
    ):
        work = partial(tasks.export_areas, path, dataset, session.model, session.evaluation, session.centre_bias)
        session.jobs.submit(work, title=f"Saving {path.name}")


def export_by_viewer(window: Window) -> None:
    if dataset := window.session.annotated:
        name = f"{dataset.name}-areas-by-viewer.csv"
        if path := exchange.ask_where(window, "Export each viewer's measures", name, "Tables (*.csv)"):
            window.session.jobs.submit(
                partial(tasks.export_areas_by_viewer, path, dataset), title=f"Saving {path.name}", lane=Lane.FILES
            )
