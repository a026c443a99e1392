"""The Help menu's commands."""

from __future__ import annotations

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

import salengine as sal
from salengine.progress import Progress

from ..state.jobs import Lane
from ..widgets.context import Context
from ..widgets.text_dialog import TextDialog
from .error_reporter import log_file

_TERMS = {
    "Centre bias": "Where people look on the other images of the data set. It is the floor: its IG is 0.",
    "Gold standard": "Each viewer, predicted from the other viewers of the same image. It is a noisy ceiling, which "
    "a good model can pass.",
    "Explained": "A model's IG as a share of the gold standard's.",
    "Raw and calibrated": "A raw map only ranks places. Calibration blurs it, bends its values and adds a centre "
    "bias, so that it gives probabilities. It is never fitted on the image that it scores.",
    "Effect": "How many bits likelier a concept's regions are to be looked at than the rest of their images.",
    "Weight": "A concept's share of the bases' weights, from -1 to 1, as in Chen et al. It favours large regions.",
    "Gain": "How strongly a group's gaze follows the map that all groups share. A noisier group's is lower.",
}


def explain_measures(context: Context) -> TextDialog:
    from salengine.evaluation.metrics import METRICS

    terms = {metric.title: metric.explanation for metric in METRICS} | _TERMS
    text = "\n\n".join(f"{term}\n{meaning}" for term, meaning in terms.items())
    return TextDialog(context.window, "What the measures mean", "Scores are means over images.", text, code=False)


def check_computer(context: Context) -> None:
    def work(progress: Progress) -> str:
        return "\n".join(map(str, sal.doctor(progress=progress)))

    def show(text: str) -> None:
        TextDialog(context.window, "This computer", "What Saliency Studio finds here.", text)

    context.session.jobs.submit(work, show, title="Checking this computer", lane=Lane.NETWORK, disposable=True)


def show_log(context: Context) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(log_file().parent))
