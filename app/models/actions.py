"""The Model menu's commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .adapt_dialog import AdaptDialog
from .align_dialog import AlignDialog
from .manager import ModelManager
from .monitor import TrainingMonitor
from .train_dialog import TrainDialog

if TYPE_CHECKING:
    from ..window import Window


def train(window: Window) -> None:
    """While a run goes on, this shows its curves again."""
    running = [monitor for monitor in window.findChildren(TrainingMonitor) if monitor.job.active]
    if running:
        running[0].show()
        running[0].raise_()
    else:
        TrainDialog(window).open()


def adapt(window: Window) -> None:
    AdaptDialog(window).open()


def align(window: Window) -> None:
    AlignDialog(window).open()


def manage(window: Window) -> None:
    ModelManager(window).open()
