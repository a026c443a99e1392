"""Keeping tracker offsets out of a comparison, and keeping it to a size that can be analysed."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..data.cleaning import correct_offsets
from ..data.images import Stimulus
from ..progress import Progress
from ..words import counted
from .conditions import SLOPE, Conditions
from .image_maps import ImageMaps
from .offsets import Offset, estimate_offsets
from .testing import estimate
from .trials import list_trials

_NOTABLE_DEG, _NOTABLE_P = 0.25, 0.02


@dataclass(frozen=True)
class Correction:
    """What was done about offsets."""

    offsets: dict[str, tuple[float, float]]
    """Those to subtract, by viewer."""
    method: str
    """A sentence for the methods."""
    notes: Sequence[str] = ()

    def apply(self, conditions: Conditions) -> Conditions:
        parts = {name: correct_offsets(part, self.offsets) for name, part in conditions.parts.items()}
        return replace(conditions, parts=parts)


NO_CORRECTION = Correction({}, "")


def plan_correction(
    conditions: Conditions, maps: ImageMaps, progress: Progress, *, areas: Sequence[str] = (), always: bool = True
) -> Correction:
    """Unless `always`, offsets are corrected only if they differ between the conditions."""
    estimates = estimate_offsets(list(conditions.parts.values()), maps, progress, areas)
    if not estimates.reliable:
        return Correction({}, "Tracker offsets could not be estimated from these data.")
    gap = _notable_gap(conditions, estimates.reliable)
    differ = f"The conditions' tracker offsets differ by about {gap:.1f}°"
    if not estimates.separable:
        method = (
            "Tracker offsets were not corrected: gaze lay almost only on faces or on the tested areas, where an offset "
            "cannot be told from a preference for one of their parts."
        )
        shifted = f"The conditions' gaze is shifted by about {gap:.1f}° as a whole. {method} Check the calibrations."
        return Correction({}, method, [shifted] if gap else [])
    if not (always or gap):
        return Correction(
            {}, "Estimated tracker offsets did not differ between the conditions, and were left as they were."
        )
    sizes = [math.hypot(*one.degrees) for one in estimates.reliable.values()]
    method = (
        f"The tracker offsets of {counted(len(sizes), 'viewer')} (median {np.median(sizes):.2f}°, largest "
        f"{max(sizes):.2f}°) were subtracted. Each was the shift that made the viewer's fixations most likely under a "
        f"saliency model, estimated from gaze away from large faces{' and from the tested areas' if areas else ''}."
    )
    notes = [f"{differ}, so each viewer's offset was corrected for this comparison."] if gap else []
    return Correction({viewer: one.px for viewer, one in estimates.reliable.items()}, method, notes)


def _notable_gap(conditions: Conditions, offsets: dict[str, Offset]) -> float:
    """The largest difference in offset that a contrast shows, in degrees, or 0 if none is clear and large enough."""
    trials = list_trials(conditions.parts.values(), conditions.continuous_column)
    if not trials.viewers:
        return 0
    by_viewer = np.array([offsets[name].degrees if name in offsets else (np.nan, np.nan) for name in trials.viewers])
    gaps = [0.0]
    for contrast in conditions.contrasts():
        axes = [one for axis in by_viewer[trials.layout.viewer].T if (one := estimate(trials.layout, axis, contrast))]
        # A slope is taken over two standard deviations of its column, which is how far apart two equal groups are.
        span = 2 * float(np.nanstd(trials.layout.predictor)) if contrast.kind == SLOPE else 1
        if any(one.over_viewers and one.over_viewers.p(one.value) < _NOTABLE_P for one in axes):
            gaps.append(span * math.hypot(*(one.value for one in axes)))
    return max(gaps) if max(gaps) >= _NOTABLE_DEG else 0


def viewed_images(conditions: Conditions) -> list[Stimulus]:
    return list({s.path: s for part in conditions.parts.values() for s in part.viewed}.values())


def thinned(conditions: Conditions, most: int) -> Conditions:
    """With at most this many images. Only large sets of images are thinned, lest a small one lose most of its own."""
    shown_in: dict[Path, list[str]] = {}
    for name, part in conditions.parts.items():
        for stimulus in part.fixated:
            shown_in.setdefault(stimulus.path, []).append(name)
    if len(shown_in) <= most:
        return conditions
    sets: dict[tuple[str, ...], list[Path]] = {}
    for path, names in shown_in.items():
        sets.setdefault(tuple(names), []).append(path)
    kept: set[Path] = set()
    for place, paths in enumerate(sorted(sets.values(), key=len)):
        count = min(len(paths), (most - len(kept)) // (len(sets) - place))
        kept.update(paths[index * len(paths) // count] for index in range(count))
    return on_images(conditions, kept)


def on_images(conditions: Conditions, files: Container[Path]) -> Conditions:
    parts = {
        name: part.with_images([s for s in part.stimuli if s.path in files]) for name, part in conditions.parts.items()
    }
    return replace(conditions, parts=parts)
