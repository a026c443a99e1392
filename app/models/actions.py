"""The Model menu's commands."""

from __future__ import annotations

from ..widgets.context import Context
from .adapt_dialog import AdaptDialog
from .align_dialog import AlignDialog
from .manager import ModelManager
from .monitor import TrainingMonitor
from .train_dialog import TrainDialog


def train(context: Context) -> None:
    """While a run goes on, this shows its curves again."""
    running = [monitor for monitor in context.window.findChildren(TrainingMonitor) if monitor.job.active]
    if running:
        running[0].show()
        running[0].raise_()
    else:
        TrainDialog(context).open()


def adapt(context: Context) -> None:
    AdaptDialog(context).open()


def align(context: Context) -> None:
    AlignDialog(context).open()


def manage(context: Context) -> None:
    ModelManager(context).open()
