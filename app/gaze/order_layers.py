"""The layers that show order and time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

import salengine as sal
from salengine.figures.colours import DIVERGING, lookup_table
from salengine.progress import Progress

from ..state.layers import Appearance, MapLayer, PathLayer, PathSource, Scanpath, density_layer

if TYPE_CHECKING:
    from salengine.scanpaths.next_fixation import NextFixation

SIMULATED = "Simulated viewers"
_WHITE = "#ffffff"
_CUE_LIMIT_BITS = 3
_DISC_MS = 250.0
"""Sets the size of a clicked fixation's disc."""


def time_layer(static_map: sal.SaliencyMap, within_ms: float, progress: Progress) -> MapLayer:
    logits = sal.time_maps(static_map, within_ms=within_ms, progress=progress).logits[within_ms]
    meaning = f"Where the fixations fall that begin within {within_ms / 1000:g} s of the image's appearance."
    return _in_place_of_density(f"First {within_ms / 1000:g} s", meaning, np.exp(logits))


def simulated_layer(static_map: sal.SaliencyMap, within_ms: float | None, seed: int, progress: Progress) -> PathLayer:
    table = sal.simulate(static_map, within_ms=within_ms, seed=seed, progress=progress).to_frame()
    paths = tuple(
        Scanpath(str(name), _WHITE, rows[["x", "y"]].to_numpy(), rows.onset_ms.to_numpy(), rows.duration_ms.to_numpy())
        for name, rows in table.groupby("subject")
    )
    meaning = "Scanpaths that the model has made up, in white with dotted lines. They are not data."
    return PathLayer(SIMULATED, meaning, Appearance(True, 1), paths, "recorded", PathSource.SIMULATED)


def on_summed_clock(layer: PathLayer) -> PathLayer:
    """With the saccades left out, to keep in step with real viewers whose onsets were not recorded."""
    paths = (replace(path, onsets_ms=path.durations_ms.cumsum() - path.durations_ms) for path in layer.paths)
    return replace(layer, paths=tuple(paths), timing="summed")


def next_layer(following: NextFixation, cue: str | None) -> MapLayer:
    """The density of the next fixation, or else one cue's part in it."""
    if cue is None:
        meaning = "Where a viewer who has made the clicked fixations will look next."
        return _in_place_of_density("Next fixation", meaning, np.exp2(sum(following.parts.values())))
    meaning = "Red where this part makes the next fixation more likely, and blue where less. One bit doubles it."
    levels, colours = (-_CUE_LIMIT_BITS, _CUE_LIMIT_BITS), lookup_table(DIVERGING)
    bits = following.parts[cue]
    return MapLayer(cue.capitalize(), meaning, Appearance(True), bits, levels, colours, "bits", instead_of="Density")


def clicked_layer(points: Sequence[tuple[float, float]]) -> PathLayer:
    durations = np.full(len(points), _DISC_MS)
    path = Scanpath("", _WHITE, np.reshape(points, (-1, 2)), durations.cumsum(), durations)
    meaning = "The fixations that you have clicked."
    return PathLayer("Clicked path", meaning, Appearance(True, 1), (path,), "unknown", PathSource.CLICKED)


def _in_place_of_density(name: str, meaning: str, density: np.ndarray) -> MapLayer:
    values = density / density.mean()
    return replace(density_layer(name, meaning, Appearance(True), values, float(values.max())), instead_of="Density")
