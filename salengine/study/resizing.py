"""Carrying on after an image was replaced by a copy of another size. Only the user knows which size was shown."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from ..data.cleaning import on_their_images
from ..data.dataset import Dataset
from ..errors import UserError
from ..words import some
from .imported import Imported, Size
from .work import Work

CHOICES = ("scale", "keep")
_ROUNDING = 0.02
"""How far the two sides' factors may differ in a copy of the same picture."""


def accept_new_sizes(imported: Imported, work: Work, choice: str) -> tuple[Imported, Work]:
    """With the resized images back in use.

    "scale" is for a copy of the picture that was shown: fixations and areas stay on the same things. "keep" is for
    coordinates that were meant for the new file all along.
    """
    if choice not in CHOICES:
        raise UserError(f"Resized images cannot be treated as {choice!r}; use {' or '.join(CHOICES)}.")
    if not (resized := imported.resized):
        raise UserError("No image of the study has changed its size.")
    dataset, recorded = imported.complete, dict(imported.recorded_sizes)
    before = {s.name: (s.width, s.height) for s in dataset.stimuli if s.name in resized}
    if choice == "scale":
        sizes = {name: (now.width, now.height) for name, now in resized.items()}
        factors = {name: (sizes[name][0] / width, sizes[name][1] / height) for name, (width, height) in before.items()}
        if reshaped := [name for name, factor in factors.items() if not math.isclose(*factor, rel_tol=_ROUNDING)]:
            raise UserError(
                f"Fixations cannot be scaled to images that have another shape now: {some(reshaped, 3)}. Put the "
                "earlier files back, or keep the coordinates as they are (--resized keep)."
            )
        work = _scaled_work(work, dataset, factors)
        dataset, recorded = with_sizes(dataset, sizes), before | recorded
    else:
        stimuli = tuple(resized.get(stimulus.name, stimulus) for stimulus in dataset.stimuli)
        dataset = on_their_images(replace(dataset, stimuli=stimuli), "off the image at its new size")
        recorded = {name: size for name, size in recorded.items() if name not in resized}
    images = {name: link for name, link in imported.images.items() if name not in resized}
    return replace(imported, complete=dataset, images=images, recorded_sizes=recorded, removal_confirmed=False), work


def with_sizes(dataset: Dataset, sizes: Mapping[str, Size]) -> Dataset:
    """With the named images at these sizes, and their fixations scaled likewise.

    If all images grow alike, so do the pixels per degree.
    """
    stimuli, fixations, factors = [], dict(dataset.fixations), {}
    for stimulus in dataset.stimuli:
        width, height = sizes.get(stimulus.name, (stimulus.width, stimulus.height))
        stimuli.append(replace(stimulus, width=width, height=height))
        across, down = factors[stimulus.name] = width / stimulus.width, height / stimulus.height
        if (found := fixations.get(stimulus.name)) and (across, down) != (1, 1):
            fixations[stimulus.name] = replace(found, x=found.x * across, y=found.y * down)
    factor = _common_factor(dataset, factors)
    reports = tuple(
        replace(one, detected_px_per_degree=one.detected_px_per_degree and one.detected_px_per_degree * factor)
        for one in dataset.files
    )
    scale = dataset.px_per_degree and dataset.px_per_degree * factor
    return replace(dataset, stimuli=tuple(stimuli), fixations=fixations, px_per_degree=scale, files=reports)


def growth(imported: Imported) -> float:
    """How many times larger all images are than they were when gaze was recorded, or 1 if they differ in that."""
    stimuli, recorded = imported.complete.stimuli, imported.recorded_sizes
    factors = {s.name: (s.width / recorded[s.name][0],) * 2 for s in stimuli if s.name in recorded}
    return _common_factor(imported.complete, factors)


def _scaled_work(work: Work, dataset: Dataset, factors: Mapping[str, tuple[float, float]]) -> Work:
    areas = {name: tuple(area.transformed(by) for area in work.areas.get(name, ())) for name, by in factors.items()}
    factor = _common_factor(dataset, factors)
    offsets = {viewer: (x * factor, y * factor) for viewer, (x, y) in work.offsets.items()}
    return replace(
        work.with_areas(areas), offsets=offsets, px_per_degree=work.px_per_degree and work.px_per_degree * factor
    )


def _common_factor(dataset: Dataset, factors: Mapping[str, tuple[float, float]]) -> float:
    across = [factors.get(stimulus.name, (1, 1))[0] for stimulus in dataset.stimuli]
    return across[0] if math.isclose(min(across), max(across), rel_tol=_ROUNDING) else 1
