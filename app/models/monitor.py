"""A training run's live curves."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog

from salengine.figures.colours import AHEAD, BEHIND, NEUTRAL
from salengine.models.factorized.folder import is_model, read_card
from salengine.progress import Progress
from salengine.training.curves import Loss, Validation

from ..state.jobs import Job, Status
from ..widgets.context import Context
from ..widgets.jobs_panel import describe
from ..widgets.parts import button, column, frame, label, row
from ..widgets.plot import Plot

_MEANING = (
    "Information gain (IG) is how many bits better than the centre bias the model predicts gaze on held-out images. "
    "The saved model is the best epoch with its weights refitted, and Rank scores it against the baseline of the data "
    "that are open, so both figures differ somewhat from the curve."
)


class TrainingMonitor(QDialog):
    """Starts the run. Closing it leaves the run going."""

    def __init__(self, context: Context, title: str, folder: Path, work: Callable[[Progress], None]):
        super().__init__(context.window)
        self.setWindowTitle(f"Training {title}")
        self._context, self._folder = context, folder
        self.losses: list[Loss] = []
        self.validations: list[Validation] = []
        loss, gain = _plot(), _plot()
        loss.addLegend(offset=(-10, 5), labelTextColor=NEUTRAL)
        held_out = {"pen": pg.mkPen(BEHIND, width=2), "symbolBrush": BEHIND, "symbolPen": None, "symbolSize": 7}
        self._training = loss.plot(pen=pg.mkPen(AHEAD, width=2), name="Training", antialias=True)
        self._validation = loss.plot(name="Validation", antialias=True, **held_out)
        self._gain = gain.plot(antialias=True, **held_out)
        self.status = label(wrap=True)
        self.stop = button("Stop", lambda: self.job.cancel())
        self.use = button("Use this model", self._use, "primary")
        self.use.hide()
        self.resume = button("Resume", self._resume, "primary")
        self.resume.hide()
        self._again = partial(TrainingMonitor, context, title, folder, work)
        plots = row(
            frame("card", column(label("LOSS", "heading"), loss, margins=12)),
            frame("card", column(label("VALIDATION IG (BITS PER FIXATION)", "heading"), gain, margins=12)),
        )
        footer = row(self.status, self.stop, self.resume, self.use, button("Close", self.close), grow=self.status)
        self.setLayout(column(plots, label(_MEANING, "muted", wrap=True), footer, margins=16, spacing=12, grow=plots))
        self.resize(900, 460)
        self.job = context.session.jobs.submit(work, title=f"Training {title}", ended=self._ended, published=self._add)
        self._timer = QTimer(self, interval=500)
        self._timer.timeout.connect(lambda: self.status.setText(describe(self.job)))
        self._timer.start()

    def _add(self, point: Loss | Validation) -> None:
        if isinstance(point, Loss):
            self.losses.append(point)
            self._training.setData([p.epoch for p in self.losses], [p.loss for p in self.losses])
        else:
            self.validations.append(point)
            epochs = [p.epoch for p in self.validations]
            self._validation.setData(epochs, [p.loss for p in self.validations])
            self._gain.setData(epochs, [p.ig for p in self.validations])

    def _ended(self, job: Job) -> None:
        self._timer.stop()
        self.stop.hide()
        self._context.session.library_changed.emit()
        if job.status is Status.DONE:
            self.status.setText(f"Done. {read_card(self._folder).results()}")
            self.use.show()
            self.show()
        else:
            self.status.setText(job.error or "Stopped. You can also resume later, from Model ▸ Manage models.")
            self.resume.setVisible(not job.error)

    def _resume(self) -> None:
        self.close()
        if self._folder.exists() and not is_model(self._folder):
            self._again().show()

    def _use(self) -> None:
        self._context.session.set_model(self._folder.name)
        self.close()


def _plot() -> pg.PlotWidget:
    plot = Plot()
    plot.unsetCursor()
    plot.setLabel("bottom", "Epochs", color=NEUTRAL)
    plot.getAxis("bottom").enableAutoSIPrefix(False)
    return plot
