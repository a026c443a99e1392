"""Asking the user, then handing the work to a job."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMenu

from salengine.figures.colours import BEHIND
from salengine.figures.numbers import number
from salengine.models.catalogue import FLOOR, MAPS, RARITY, STUDIED_MODELS, available_models
from salengine.progress import Progress

from .. import exchange
from ..widgets.parts import STRETCH, button, column, label, row, tip
from . import tasks
from .board import Board
from .figures import Cell, Figures

if TYPE_CHECKING:
    from salengine.evaluation.search import Search
    from salengine.evaluation.verifying import Verification

    from ..window import Window


def fill_add_menu(menu: QMenu, window: Window, board: Board) -> None:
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
    menu.addAction("A folder of maps made elsewhere…", lambda: _add_folder(window, board))
    menu.addAction("An HDF5 file of maps, or a tuning file…", lambda: _add_file(window, board))
    menu.addAction("Rarity over timm backbones…", lambda: _add_backbones(window, board))


def calibrate_elsewhere(window: Window, board: Board) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Choose the data set to calibrate on"):
        board.set_calibration(Path(folder))


def verify(window: Window, board: Board, model: str) -> None:
    def show(found: Verification) -> None:
        headers = {"Metric": "", "Ours": "", "pysaliency": "", "Largest difference": "On any one image."}
        rows = [
            [
                *map(Cell, (check.metric, number(check.ours, 6), number(check.theirs, 6))),
                Cell(f"{check.largest_difference:.1e}", colour="" if check.agrees else BEHIND),
            ]
            for check in found.checks
        ]
        FiguresDialog(window, f"{board.title(model)}, verified", found.conclusion(), headers, rows).show()

    if board.evaluation:
        work = partial(tasks.verify, board.evaluation, model)
        window.session.jobs.submit(work, show, title=f"Verifying {board.title(model)} with pysaliency")


def tune(window: Window, board: Board, model: str) -> None:
    dataset = window.session.dataset
    path = dataset and exchange.ask_where(
        window, "Save the tuned model", f"{_stem(model)}-tuned.json", "Tunings (*.json)"
    )
    if not (dataset and path):
        return

    def show(search: Search) -> None:
        board.forget(str(path))
        board.add([str(path)])
        rows = [
            [Cell(number(score, 4)), *(Cell(f"{scale:g}") for scale in scales.values())]
            for scales, score in search.tried[:10]
        ]
        text = f"Tuned on {search.images:,} images outside any test split, and added to the leaderboard."
        text += (
            " The first row was chosen." if rows else " The model has no scales, so only its calibration was fitted."
        )
        FiguresDialog(
            window, path.name, text, dict.fromkeys(["Raw AUC", *search.tuning.scales] if rows else [], ""), rows
        ).show()

    write(window, path, partial(tasks.tune, dataset, model, path), show, f"Tuning {board.title(model)}")


def export_scores(window: Window, board: Board) -> None:
    kinds = "The leaderboard (*.csv);;Every score and test (*.json)"
    if (found := board.evaluation) and (
        path := exchange.ask_where(window, "Export", f"{found.dataset.name}-leaderboard.csv", kinds)
    ):
        write(window, path, partial(tasks.export_scores, found, path))


def export_maps(window: Window, model: str) -> None:
    """It takes no scores, so it serves a benchmark's images, whose fixations are secret."""
    session, kinds = window.session, "For pysaliency (*.hdf5);;NumPy files (*.zip)"
    if (dataset := session.dataset) and (
        path := exchange.ask_where(window, "Export log densities", f"{_stem(model)}.hdf5", kinds)
    ):
        centre_bias = session.centre_bias if model == session.model else None
        write(window, path, partial(tasks.export_maps, dataset, model, centre_bias, path))


def write(
    window: Window, path: Path, work: Callable[[Progress], Any], done: Callable | None = None, title: str = ""
) -> None:
    window.session.jobs.submit(work, done, title=title or f"Saving {path.name}")


class FiguresDialog(QDialog):
    def __init__(self, window: Window, title: str, text: str, headers: dict[str, str], rows: list[list[Cell]]):
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text, self.table = label(text, wrap=True), Figures(title)
        self.table.show_cells(headers, rows, whole=True)
        self.setLayout(column(self.text, self.table, row(STRETCH, button("Close", self.accept, "primary")), margins=20))
        self.setMinimumWidth(560)


def _add_folder(window: Window, board: Board) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Choose a folder with a map for each image"):
        board.add([MAPS + folder])


def _add_file(window: Window, board: Board) -> None:
    if file := QFileDialog.getOpenFileName(window, "Add a model", filter="Maps and tunings (*.hdf5 *.h5 *.json)")[0]:
        board.add([file if file.lower().endswith(".json") else MAPS + file])


def _add_backbones(window: Window, board: Board) -> None:
    question = "A backbone's name in timm, or several joined by +"
    text, accepted = QInputDialog.getText(window, "Rarity over backbones", question, text="resnet50.a1_in1k")
    if accepted and text.strip():
        board.add([RARITY + text.strip()])


def _stem(model: str) -> str:
    return Path(model).name.removesuffix(".json").replace(":", "-")
