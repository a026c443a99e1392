"""The model that knows only where people look on average."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..progress import Progress
from ..settings import resource
from .base import IdentityReadout, Model, Prediction, Readout
from .maps import Map


@cache
def shipped_centre_bias() -> Map:
    """The log centre bias of MIT1003's train and val images, on a square grid."""
    return np.load(resource("calibrations") / "centerbias.npy")


class CenterBias(Model):
    """Predicts the shipped centre bias. Scoring puts the data set's own baseline in its place."""

    name = "centerbias"
    version = None

    def prepare(self, stimulus: Stimulus) -> None:
        return None

    def compute(self, prepared: Sequence[None], progress: Progress) -> list[Prediction]:
        return [Prediction(shipped_centre_bias()) for _ in prepared]

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Readout:
        return IdentityReadout()
