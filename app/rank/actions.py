"""Asking the user, then handing the work to a job."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMenu, QWidget

import salengine as sal
from salengine.figures.colours import BEHIND
from salengine.figures.numbers import number
from salengine.models.catalogue import FLOOR, MAPS, RARITY, STUDIED_MODELS, available_models
from salengine.progress import Progress

from ..state.jobs import Lane
from ..widgets import file_actions
from ..widgets.context import Context
from ..widgets.file_actions import TABLES, export
from ..widgets.number_table import Cell, NumberTable
from ..widgets.parts import STRETCH, button, column, label, row, tip
from .table import RankTable

if TYPE_CHECKING:
    from salengine.evaluation.search import Search
    from salengine.evaluation.verifying import Verification


def fill_add_menu(menu: QMenu, context: Context) -> None:
    board = context.session.leaderboard
    menu.clear()
    menu.setToolTipsVisible(True)
    menu.addAction("Every model of the DeepRARE study", lambda: board.add(STUDIED_MODELS))
    menu.addSeparator()
    for entry in available_models():
        if entry.name != FLOOR:
            action = menu.addAction(entry.title.replace("&", "&&"), partial(board.add, [entry.name]))
            action.setToolTip(tip(entry.summary))
            action.setEnabled(entry.name not in board.names)
    menu.addSeparator()
    menu.addAction("A folder of maps made elsewhere…", lambda: _add_folder(context))
    menu.addAction("An HDF5 file of maps, or a tuning file…", lambda: _add_file(context))
    menu.addAction("Rarity over timm backbones…", lambda: _add_backbones(context))


def calibrate_elsewhere(context: Context) -> None:
    board = context.session.leaderboard
    if folder := QFileDialog.getExistingDirectory(context.window, "Choose the data set to calibrate on"):
        board.set_calibration(Path(folder))


def verify(context: Context, model: str) -> None:
    board = context.session.leaderboard

    def show(found: Verification) -> None:
        headers = {"Metric": "", "Ours": "", "pysaliency": "", "Largest difference": "On any one image."}
        rows = [
            [
                *map(Cell, (check.metric, number(check.ours, 6), number(check.theirs, 6))),
                Cell(f"{check.largest_difference:.1e}", colour="" if check.agrees else BEHIND),
            ]
            for check in found.checks
        ]
        TableDialog(context.window, f"{board.title(model)}, verified", found.conclusion(), headers, rows).show()

    if scoreboard := board.scoreboard:
        title = f"Verifying {board.title(model)} with pysaliency"
        context.session.jobs.submit(lambda progress: scoreboard.verify(model, progress=progress), show, title=title)


def tune(context: Context, model: str) -> None:
    board, study = context.session.leaderboard, context.session.study
    path = file_actions.ask_save_path(
        context.window, "Save the tuned model", f"{_stem(model)}-tuned.json", "Tunings (*.json)"
    )
    if not (study and path):
        return

    def show(search: Search) -> None:
        board.forget(str(path))
        board.add([str(path)])
        rows = [
            [Cell(number(score, 4)), *(Cell(f"{scale:g}") for scale in scales.values())]
            for scales, score in search.tried[:10]
        ]
        text = f"Tuned on {search.images:,} images outside any test split, and added to the leaderboard."
        if rows:
            text += " The first row was chosen."
        else:
            text += " The model has no scales, so only its calibration was fitted."
        headers = dict.fromkeys(["Raw AUC", *search.tuning.scales] if rows else [], "")
        TableDialog(context.window, path.name, text, headers, rows).show()

    title = f"Tuning {board.title(model)}"
    context.session.jobs.submit(lambda progress: sal.tune(study, model, path, progress=progress), show, title=title)


def export_scores(context: Context) -> None:
    if scoreboard := context.session.leaderboard.scoreboard:
        name = f"{scoreboard.evaluation.dataset.name}-leaderboard.csv"
        kinds = "The leaderboard (*.csv *.xlsx);;Every score and test (*.json)"
        export(context, "Export the leaderboard", name, kinds, lambda path, _: scoreboard.save(path))


def export_rows(context: Context, table: RankTable, name: str) -> None:
    scores, rows = table.cells.ranking, table.cells.rows
    if scores:
        export(context, "Export the table", name, TABLES, lambda path, _: scores.save(path, rows))


def export_maps(context: Context, model: str) -> None:
    """It takes no scores, so it serves a benchmark's images, whose fixations are secret."""
    session = context.session
    if not (study := session.study):
        return
    centre_bias = session.centre_bias if model == session.model else None

    def write(path: Path, progress: Progress) -> None:
        study.export_maps(path, model, centre_bias=centre_bias, progress=progress)

    kinds = "For pysaliency (*.hdf5);;NumPy files (*.zip)"
    export(context, "Export log densities", f"{_stem(model)}.hdf5", kinds, write, Lane.HEAVY)


class TableDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, text: str, headers: dict[str, str], rows: list[list[Cell]]):
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text, self.table = label(text, wrap=True), NumberTable(title)
        self.table.show_cells(headers, rows, whole=True)
        self.setLayout(column(self.text, self.table, row(STRETCH, button("Close", self.accept, "primary")), margins=20))
        self.setMinimumWidth(560)


def _add_folder(context: Context) -> None:
    board = context.session.leaderboard
    if folder := QFileDialog.getExistingDirectory(context.window, "Choose a folder with a map for each image"):
        board.add([MAPS + folder])


def _add_file(context: Context) -> None:
    board = context.session.leaderboard
    kinds = "Maps and tunings (*.hdf5 *.h5 *.json)"
    if file := QFileDialog.getOpenFileName(context.window, "Add a model", filter=kinds)[0]:
        board.add([file if file.lower().endswith(".json") else MAPS + file])


def _add_backbones(context: Context) -> None:
    board = context.session.leaderboard
    question = "A backbone's name in timm, or several joined by +"
    text, accepted = QInputDialog.getText(context.window, "Rarity over backbones", question, text="resnet50.a1_in1k")
    if accepted and text.strip():
        board.add([RARITY + text.strip()])


def _stem(model: str) -> str:
    return Path(model).name.removesuffix(".json").replace(":", "-")
