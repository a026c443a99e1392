"""The Areas menu's commands."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from salengine.data.areas import Areas
from salengine.data.dataset import Dataset
from salengine.data.filters import VIEWER
from salengine.data.images import Stimulus
from salengine.models import catalogue
from salengine.progress import Progress
from salengine.tables import write_table
from salengine.words import counted, some

from ..state.jobs import Lane
from ..widgets import file_actions
from ..widgets.context import Context

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation


def copy_to_all(context: Context) -> None:
    session = context.session
    if session.dataset and (selected := session.selected):
        targets = [s for s in session.dataset.stimuli if s.shape == selected.shape and s != selected]
        session.areas.copy(selected, targets)
        session.messages.inform(f"Copied to {counted(len(targets), 'other image')} of this size.")


def import_areas(context: Context) -> None:
    session = context.session

    def read(found: tuple[Areas, list[str]]) -> None:
        areas, unmatched = found
        if session.data.imported is dataset:
            session.areas.edit(areas)
            lacking = f" No one image fits {some(unmatched, 3)}." * bool(unmatched)
            session.messages.inform(f"Areas were imported for {counted(len(areas), 'image')}.{lacking}")

    name, _ = QFileDialog.getOpenFileName(context.window, "Import a table of areas")
    if name and (dataset := session.data.imported):
        work = partial(_read_areas, Path(name), dataset.stimuli)
        session.jobs.submit(work, read, title=f"Reading {Path(name).name}", lane=Lane.FILES)


def export_areas(context: Context) -> None:
    session = context.session
    dataset = session.annotated
    if dataset and (
        path := file_actions.ask_save_path(
            context.window, "Export the areas", f"{dataset.name}-areas.csv", "Tables (*.csv)"
        )
    ):
        work = partial(_write_measures, path, dataset, session.model, session.evaluation, session.centre_bias)
        session.jobs.submit(work, title=f"Saving {path.name}")


def export_by_viewer(context: Context) -> None:
    if dataset := context.session.annotated:
        name = f"{dataset.name}-areas-by-viewer.csv"
        if path := file_actions.ask_save_path(context.window, "Export each viewer's measures", name, "Tables (*.csv)"):
            context.session.jobs.submit(
                partial(_write_by_viewer, path, dataset), title=f"Saving {path.name}", lane=Lane.FILES
            )


def _read_areas(path: Path, stimuli: Sequence[Stimulus], progress: Progress) -> tuple[Areas, list[str]]:
    from salengine.data import area_tables

    return area_tables.read_areas(path, stimuli)


def _write_measures(
    path: Path, dataset: Dataset, model: str, evaluation: Evaluation | None, centre_bias: str | None, progress: Progress
) -> None:
    from salengine.data.area_tables import area_table
    from salengine.study.attention import measure_dataset

    readouts = evaluation.models[model].readouts if evaluation else None
    measured = measure_dataset(dataset, catalogue.load_model(model), readouts, centre_bias, progress)
    write_table(area_table(dataset.areas, measured), path)


def _write_by_viewer(path: Path, dataset: Dataset, progress: Progress) -> None:
    import pandas as pd

    from salengine.study.attention import measure_by

    write_table(pd.DataFrame(measure_by(dataset, VIEWER, progress)), path)
