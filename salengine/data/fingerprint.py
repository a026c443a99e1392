"""The one test of whether two data sets are the same, on which every kept result depends."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable

import numpy as np

from ..errors import UserError
from .dataset import Dataset
from .fixations import Fixations
from .images import Stimulus
from .viewings import text_columns

Digest = Callable[[Stimulus], str]


def fingerprint(dataset: Dataset, *, labels: bool = True, digest: Digest = Stimulus.digest) -> str:
    """SHA-256 of the images' content, the gaze on them and the pixels per degree, whatever their names and order.

    With `labels` it also covers times, groups, tags and empty viewings, which comparisons depend on and scores do not.
    `digest` gives an image's own SHA-256; a study knows those without reading the files.
    """
    images = []
    for stimulus in dataset.stimuli:
        name = stimulus.name
        try:
            content = digest(stimulus)
        except UserError:
            content = "unreadable"
        parts = [content, _gaze_hash(dataset.fixations.get(name), labels)]
        if labels:
            parts += [_gaze_hash(dataset.empty_viewings.get(name), labels), *sorted(dataset.tags.get(name, ()))]
        images.append(parts)
    return hashlib.sha256(json.dumps([float(dataset.blur_px), sorted(images)]).encode()).hexdigest()


def _gaze_hash(found: Fixations | None, labels: bool) -> str:
    if found is None:
        return ""
    numbers = [found.x, found.y]
    texts = text_columns(found) if labels else {"subject": found.subject}
    if labels:
        numbers += [found.duration_ms, found.extra.get("onset_ms", np.full(len(found), np.nan))]
    # Without labels, the order of a viewer's fixations means nothing either.
    order = np.argsort(found.subject, kind="stable") if labels else np.lexsort((found.x, found.y, found.subject))
    digest = hashlib.sha256(np.nan_to_num(np.array(numbers, "<f8")[:, order], nan=-1).tobytes())
    digest.update(json.dumps({name: column[order].tolist() for name, column in texts.items()}, sort_keys=True).encode())
    return digest.hexdigest()
