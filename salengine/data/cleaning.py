"""Applying exclusions and offset corrections. Each gives a new data set, and leaves the recorded one as it is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from .dataset import Dataset, Offsets
from .exclusions import Exclusion
from .filters import levels, spelled_as
from .fixations import Fixations
from .names import ImageIndex
from .redaction import without_viewers
from .scanpaths import with_onsets
from .viewings import VIEWER, keep_fixations, keep_viewings

_OFF_IMAGE = "off the image once their viewer's offset was corrected"


def exclusion_for(
    dataset: Dataset, viewer: str | None = None, image: str | None = None, trial: str | None = None, reason: str = ""
) -> Exclusion:
    """An exclusion in the data's own spelling. One that would exclude nothing is an error, as a likely slip."""
    known = levels(dataset)
    if viewer is not None:
        viewer = spelled_as(viewer, known.get(VIEWER, ()), "viewer")
    if trial is not None:
        trial = spelled_as(trial, known.get("trial", ()), "trial")
    if image is not None:
        index = ImageIndex(dataset.stimuli)
        fitting = index.candidates(image)
        image = fitting[0] if len(fitting) == 1 else spelled_as(image, index.stimuli, "image")
    exclusion = Exclusion(viewer, image, trial, reason.strip())
    if not apply_exclusions(dataset, [exclusion]).exclusions:
        raise UserError(f"The data have no trial with {exclusion}.")
    return exclusion


def apply_exclusions(dataset: Dataset, exclusions: Sequence[Exclusion]) -> Dataset:
    """Without what is excluded. Its `exclusions` are those that took something away.

    Their reasons go into reports, so any viewer's name is taken out of them.
    """
    if not exclusions:
        return dataset
    images = {one.image for one in exclusions if one.kind == "image"}
    used = {one for one in exclusions if one.kind == "image" and one.image in {s.name for s in dataset.stimuli}}
    by_image: dict[str | None, list[Exclusion]] = defaultdict(list)
    # A trial of an excluded viewer is not counted a second time.
    for one in sorted(exclusions, key=lambda one: one.kind != "viewer"):
        by_image[one.image].append(one)

    def admitted(image: str, rows: Fixations) -> NDArray[np.bool_]:
        keep = np.ones(len(rows), bool)
        for one in (*by_image[None], *by_image[image]):
            hit = keep & (rows.subject == one.viewer)
            if one.trial is not None:
                hit &= rows.extra.get("trial", "") == one.trial
            if hit.any():
                used.add(one)
                keep &= ~hit
        return keep

    remaining = keep_viewings(dataset.with_images([s for s in dataset.stimuli if s.name not in images]), admitted)
    applied = [one for one in exclusions if one in used]
    reasons = without_viewers([one.reason for one in applied], dataset.viewers)
    applied = [replace(one, reason=reason) for one, reason in zip(applied, reasons, strict=True)]
    return replace(remaining, exclusions=(*dataset.exclusions, *applied))


def correct_offsets(dataset: Dataset, offsets: Offsets) -> Dataset:
    """With each viewer's offset subtracted. Fixations that then lie off their image are counted in `dropped`."""
    if not offsets:
        return dataset
    present = dataset.viewers
    offsets = {viewer: offset for viewer, offset in offsets.items() if viewer in present or not viewer}
    moved = {image: _shifted(with_onsets(found), offsets) for image, found in dataset.fixations.items()}
    corrected = on_their_images(replace(dataset, fixations=moved), _OFF_IMAGE)
    return replace(corrected, offsets=offsets)


def on_their_images(dataset: Dataset, reason: str) -> Dataset:
    """Without the fixations that lie off their image, which are counted in `dropped` under this reason."""
    stimuli = {stimulus.name: stimulus for stimulus in dataset.stimuli}

    def on_image(image: str, found: Fixations) -> NDArray[np.bool_]:
        height, width = stimuli[image].shape
        return (found.x >= 0) & (found.x < width) & (found.y >= 0) & (found.y < height)

    kept = keep_fixations(dataset, on_image)
    lost = dataset.fixation_count - kept.fixation_count
    return replace(kept, dropped={**dataset.dropped, reason: lost}) if lost else kept


def _shifted(found: Fixations, offsets: Mapping[str, tuple[float, float]]) -> Fixations:
    viewers, which = np.unique(found.subject, return_inverse=True)
    shifts = np.array([offsets.get(viewer, (0, 0)) for viewer in viewers.tolist()], float)[which]
    return replace(found, x=found.x - shifts[:, 0], y=found.y - shifts[:, 1])
