"""The layers that explain a prediction."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from salengine.figures.colours import DIVERGING, SEQUENTIAL, lookup_table

from ..state.layers import Appearance, Layer, Line, LineLayer, MapLayer, density_layer

if TYPE_CHECKING:
    from salengine.data.regions.region import Box
    from salengine.semantics.explainer import Explainer

DENSITY, MUTED = "Density", "Density, muted"
_FAINT = 0.02
"""The scale reaches at least this, so that what is absent stays dark."""


@dataclass(frozen=True)
class Selection:
    name: str
    causes: tuple[str, ...]
    """What `Explainer.bases_named` takes: concepts, phrases, categories, cues or bases' numbers."""

    @property
    def layer_name(self) -> str:
        return f"Active: {self.name[:14]}{'…' * (len(self.name) > 14)}"


def layers(explainer: Explainer, selections: Iterable[Selection], muted: Sequence[str], box: Box | None) -> list[Layer]:
    meaning = "Red where the bases that draw gaze most are active, and blue where those that repel it most are."
    found: list[Layer] = [
        MapLayer("Polarity", meaning, Appearance(False, 0.7), explainer.polarity(), (-1, 1), lookup_table(DIVERGING))
    ]
    found += (_overlay(explainer, selection) for selection in selections)
    if muted:
        before, after = (np.exp(explainer.log_density(bases)) for bases in ((), muted))
        peak = float(max(before.max(), after.max())) * after.size
        meaning = "The density without what is muted."
        found.append(density_layer(MUTED, meaning, Appearance(), after * after.size, peak))
    if box:
        found.append(
            LineLayer("Chosen place", "The place that is explained.", Appearance(True, 1), (_outline(explainer, box),))
        )
    return found


def _overlay(explainer: Explainer, selection: Selection) -> MapLayer:
    name, values = selection.layer_name, explainer.activation(selection.causes)
    peak = max(float(abs(values).max()), _FAINT)
    if selection.name.lower() in explainer.names.terms:
        meaning = f"What {selection.name} adds to the log density, above the image's average."
        return MapLayer(name, meaning, Appearance(), values, (-peak, peak), lookup_table(DIVERGING), "bits")
    if not any(map(explainer.finds, selection.causes)):
        peak = 1
    meaning = f"Where the model sees {selection.name}: the activation of its bases."
    return MapLayer(name, meaning, Appearance(), values, (0, peak), lookup_table(SEQUENTIAL))


def _outline(explainer: Explainer, box: Box) -> Line:
    x0, y0, x1, y1 = box
    if (x0, y0) != (x1, y1):
        return Line(np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]), 2)
    turns, radius = np.linspace(0, 2 * np.pi, 33), max(explainer.stimulus.shape) / 70
    return Line(np.c_[x0 + radius * np.cos(turns), y0 + radius * np.sin(turns)], 2)
