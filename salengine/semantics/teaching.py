"""Teaching a concept by a few clicks, which a linear probe on DINOv2's features spreads over other images."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..data.images import Stimulus
from ..data.regions import Region, RegionSource
from ..errors import UserError
from ..models import maps
from ..models.maps import Map
from ..progress import SILENT, Progress
from .concept_examples import Click, ConceptExamples
from .embedding import embed_image
from .labelling import labelled_regions
from .lexicon import shipped_lexicon

LIKELY = 0.5
"""A probe gives about 1 for an example and 0 for anything unlike one. From here up, a place counts as the concept."""
_RIDGE = 0.1
_FEWEST_PATCHES = 4
_CLEAR = 0.6
"""An image has the concept only if some place is this like it, since specks at the threshold are mostly wrong."""


@dataclass(frozen=True, eq=False)
class Probe:
    concept: str
    direction: NDArray[np.float32]

    def likeness(self, stimulus: Stimulus, progress: Progress = SILENT) -> Map:
        """One value for each of the backbone's patches."""
        return _patches(stimulus, progress) @ self.direction


def learn(concept: str, clicks: Sequence[Click], progress: Progress = SILENT) -> Probe:
    """Ridge regression without an intercept, so that what is unlike every click is no example either."""
    if not any(click.example for click in clicks):
        raise UserError(f"There is no example of {concept!r}. Click at least one.")
    clicked = []
    for click in progress.track(clicks, f"Learning {concept}"):
        stimulus = Stimulus.open(click.image)
        if not (0 <= click.x <= stimulus.width and 0 <= click.y <= stimulus.height):
            raise UserError(f"The click for {concept!r} at {click.x:g}, {click.y:g} is not on {click.image}.")
        patches = _patches(stimulus, progress)
        point = np.array([[click.x / stimulus.width, click.y / stimulus.height]]).clip(max=1 - 1e-9)
        clicked.append(patches[maps.cells(point, patches.shape[:2])][0])
    features, targets = np.array(clicked), np.array([click.example for click in clicks], np.float32)
    shares = np.linalg.solve(features @ features.T + _RIDGE * np.eye(len(clicks)), targets)
    return Probe(concept, (shares @ features).astype(np.float32))


def taught_regions(stimuli: Iterable[Stimulus], taught: ConceptExamples, progress: Progress = SILENT) -> RegionSource:
    """Model-labelled regions of the taught concepts."""
    probes = [learn(concept, clicks, progress) for concept, clicks in taught.items()]

    def label(stimulus: Stimulus, progress: Progress) -> Iterator[Region]:
        patches = _patches(stimulus, progress)
        for probe in probes:
            likeness = patches @ probe.direction
            if (likeness >= LIKELY).sum() >= _FEWEST_PATCHES and likeness.max() >= _CLEAR:
                mask = maps.resize(likeness, (4 * len(likeness), 4 * likeness.shape[1])) >= LIKELY
                if region := Region.from_mask(probe.concept, mask, (0, 0, stimulus.width, stimulus.height)):
                    yield region

    return labelled_regions(stimuli, label, [(p.concept, p.direction.round(4).tolist()) for p in probes], progress)


def _patches(stimulus: Stimulus, progress: Progress) -> NDArray[np.float32]:
    """(rows, columns, channels) unit vectors from the last block, about the mean patch of ordinary photos."""
    return embed_image(stimulus, progress).looks(shipped_lexicon().mean_appearance)
