"""From what a user chooses to one source of regions."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.opening import open_dataset
from ..data.regions import DrawnRegions, RegionSource, open_regions
from ..errors import UserError
from ..progress import SILENT, Progress
from .concept_examples import ConceptExamples
from .labelling import ALL, automatic_regions, labelled_regions, merge_sources
from .teaching import taught_regions

CONCEPTS = "concepts"
"""The label for all the shipped concepts. They have no regions here, since aligning recognises them as it goes."""


def open_probe_set(
    images: Path | Sequence[Stimulus],
    annotations: Sequence[Path | Dataset] = (),
    labels: Sequence[str] = (),
    taught: ConceptExamples | None = None,
    progress: Progress = SILENT,
) -> RegionSource:
    """A folder's or the given images, with their annotations, automatic labels and taught concepts together.

    A data set among the annotations stands for its areas of interest.
    """
    if unknown := sorted(set(labels) - {CONCEPTS, *ALL}):
        raise UserError(f"Cannot label {unknown[0]!r} automatically; choose from {CONCEPTS}, {', '.join(ALL)}.")
    if isinstance(images, Path):
        folder = images
        stimuli = open_dataset(images, progress=progress).stimuli if labels or taught else ()
    else:
        folder, stimuli = Path(os.path.commonpath([s.path.absolute().parent for s in images])), tuple(images)
    sources = [
        open_regions(one, folder, progress) if isinstance(one, Path) else DrawnRegions(one, progress)
        for one in annotations
    ]
    if CONCEPTS in labels:
        sources.append(labelled_regions(stimuli, lambda *_: (), CONCEPTS, progress))
    if detected := set(labels) - {CONCEPTS}:
        sources.append(automatic_regions(stimuli, detected, progress))
    if taught:
        sources.append(taught_regions(stimuli, taught, progress))
    if not sources:
        raise UserError("Choose annotations, automatic labels or taught concepts to align with.")
    return sources[0] if len(sources) == 1 else merge_sources(*sources)
