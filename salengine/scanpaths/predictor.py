"""A scanpath model applied to one image."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..models.base import Model, Readout
from ..models.factorized.model import FactorizedModel
from ..models.factorized.prior import Prior
from ..models.image_kinds import PAGE, PHOTOGRAPH
from ..models.maps import Map, Shape
from .cues import CUES, KNOTS, measurements, read_table, split_tables
from .history import Histories, context
from .network import ScanpathModel, Style, open_scanpath_model, outputs
from .static_map import Places, StaticMap, Values

VIEWING_MS = {PHOTOGRAPH: 3000.0, PAGE: 5000.0}
"""How long each kind of image was shown to the viewers whom the model has learned from."""


@dataclass(frozen=True, eq=False)
class ScanpathPredictor:
    static: StaticMap
    model: ScanpathModel
    style: Style
    kind: str = PHOTOGRAPH

    @property
    def viewing_ms(self) -> float:
        """The usual time to ask about."""
        return VIEWING_MS[self.kind]

    def cue_logits(self, histories: Histories, places: Places) -> dict[str, Values]:
        """What each cue adds to the static natural-log density at (histories, n) places, up to a constant."""
        points = measurements(histories, places, self.static)
        logits = {cue: np.zeros(places.shape, np.float32) for cue in CUES}
        for table, knots in split_tables(self._outputs(histories)):
            logits[table.cue] += read_table(knots, *points[table.name])
        return logits

    def log_duration(self, histories: Histories) -> tuple[Values, Values]:
        """The mean and the standard deviation of ln(duration / TYPICAL_DURATION_MS) for each present fixation."""
        mean, log_deviation = self._outputs(histories)[:, KNOTS:].T
        return mean, np.exp(log_deviation)

    def _outputs(self, histories: Histories) -> Values:
        style = self.style
        return outputs(context(histories, self.static), self.model.layers, style.first_bias, style.last_bias)


def scanpath_model_of(model: Model) -> ScanpathModel:
    """A trained model's own if it has one, and else the shipped one."""
    return open_scanpath_model(model.folder if isinstance(model, FactorizedModel) else None)


def kind_of_image(readout: Readout) -> str:
    """Page or photograph. Only a trained model tells them apart."""
    return readout.kind if isinstance(readout, Prior) and readout.kind else PHOTOGRAPH


def predictor_from_map(model: Model, readout: Readout, values: Map, shape: Shape) -> ScanpathPredictor:
    """For `model`'s map `values` of an image of (height, width)."""
    readout = readout.for_map(values)
    scanpath_model, kind = scanpath_model_of(model), kind_of_image(readout)
    style = scanpath_model.style(_data_set_of(model, readout), kind)
    return ScanpathPredictor(StaticMap(readout.logits(values, shape), shape), scanpath_model, style, kind)


def _data_set_of(model: Model, readout: Readout) -> str:
    """The training set whose centre bias is in use, or empty text if the image could come from anywhere.

    The first centre bias of each kind also serves unknown images, which must not inherit one tracker's quirks.
    """
    if not (isinstance(model, FactorizedModel) and isinstance(readout, Prior)):
        return ""
    first = next((prior.name for prior in model.trained.priors if prior.kind == readout.kind), "")
    return "" if readout.name == first else readout.name
