"""Which things a model loses its bits on: each fixation's shortfall, summed by what lies under it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..data.images import Stimulus
from ..data.regions import Region, RegionSource, Vocabulary, concept_masks
from ..errors import UserError
from ..models import maps
from ..models.catalogue import model_title
from ..models.detectors import detect
from ..progress import SILENT, Progress
from ..words import counted
from .gains import Densities
from .leaderboard import GOLD
from .statistics import Estimate, estimates

ELSEWHERE = "everything else"
_CONFIDENCE = {"faces": 0.5, "text": 0.1, "objects": 0.9}
_GRID_SIDE = 256

RegionsOf = Callable[[Stimulus], Iterable[Region] | None]
"""None for an image that has no labels, which is then left out."""


@dataclass(frozen=True)
class Loss:
    concept: str
    images: int
    """On how many it was fixated."""
    fixated: float
    """Its share of the fixations."""
    predicted: float
    """Its share of the model's probability."""
    lost: Estimate
    """Bits per fixation of the whole data set, so that the concepts' losses add up to the gap in IG."""

    @property
    def per_fixation(self) -> float:
        """Bits lost at a fixation on it."""
        return self.lost.mean / self.fixated


@dataclass(frozen=True)
class LostBits:
    model: str
    reference: str
    images: int
    losses: tuple[Loss, ...]
    """The largest first. All are means over images."""

    @property
    def total(self) -> float:
        return sum(loss.lost.mean for loss in self.losses)

    def conclusion(self) -> str:
        """Names the concepts that surely cost bits, and more at each fixation than the rest of the image does."""
        model, reference = (
            model_title(self.model),
            "the gold standard" if self.reference == GOLD else model_title(self.reference),
        )
        side = "behind" if self.total > 0 else "ahead of"
        text = (
            f"{model} is {abs(self.total):.2f} bits per fixation {side} {reference} on {counted(self.images, 'image')}."
        )
        usual = next((loss.per_fixation for loss in self.losses if loss.concept == ELSEWHERE), self.total)
        costly = [loss for loss in self.losses if (loss.lost.low or 0) > 0 and loss.per_fixation > max(usual, 0)][:3]
        if not costly:
            return f"{text} No concept stands out as a loss."
        return (
            f"{text} It falls short on {' and '.join(loss.concept for loss in costly)}, where "
            f"{sum(loss.fixated for loss in costly):.0%} of fixations land, it expects "
            f"{sum(loss.predicted for loss in costly):.0%}, and it loses "
            f"{sum(loss.lost.mean for loss in costly):.2f} bits."
        )


def detected_regions(kinds: Sequence[str] = ("faces", "text"), progress: Progress = SILENT) -> RegionsOf:
    """Model-labelled boxes of "faces", "text" and "objects"."""
    return lambda stimulus: [
        Region(found.label, found.box, model_labelled=True)
        for kind in kinds
        for found in detect(kind, stimulus, progress)
        if found.confidence >= _CONFIDENCE[kind]
    ]


def given_regions(source: RegionSource) -> RegionsOf:
    places = {stimulus.path.resolve(): index for index, stimulus in enumerate(source.stimuli)}
    return lambda stimulus: None if (index := places.get(stimulus.path.resolve())) is None else source.regions(index)


def lost_bits(
    densities: Densities,
    model: str,
    reference: str = GOLD,
    regions: RegionsOf | None = None,
    progress: Progress = SILENT,
) -> LostBits:
    """Against another model or the gold standard. A fixation counts for the smallest concept under it."""
    evaluation, vocabulary = densities.evaluation, Vocabulary.load()
    regions = regions or detected_regions(progress=progress)
    names = set(evaluation.shared([model] if reference == GOLD else [model, reference]))
    if reference == GOLD:
        if not evaluation.gold:
            raise UserError("The gold standard takes images with two viewers. Compare with another model instead.")
        names &= evaluation.gold.per_image.keys()
    found: dict[str, dict[int, NDArray]] = defaultdict(dict)
    count = 0
    for stimulus in progress.track([s for s in evaluation.stimuli if s.name in names], "Counting bits by concept"):
        if (labelled := regions(stimulus)) is None:
            continue
        concepts, owner = _owners(labelled, stimulus, vocabulary)
        under = owner[maps.cells(evaluation.dataset.fixations[stimulus.name].relative(stimulus.shape), owner.shape)]
        lost = densities.bits(reference, stimulus) - densities.bits(model, stimulus)
        density = np.exp(maps.log_density(densities.logits(model, stimulus), owner.shape))
        sums = (
            np.bincount(under, None, len(concepts)) / len(under),
            np.bincount(owner.ravel(), density.ravel(), len(concepts)),
            np.bincount(under, lost, len(concepts)) / len(under),
        )
        for concept, row in zip(concepts, np.transpose(sums), strict=True):
            found[concept][count] = row
        count += 1
    if not count:
        raise UserError(f"No image is held out for both {model} and {reference} and has regions.")
    return LostBits(model, reference, count, _losses(found, count))


def _owners(regions: Iterable[Region], stimulus: Stimulus, vocabulary: Vocabulary) -> tuple[list[str], NDArray]:
    """The concepts, and for each cell of a grid the index of the one that it belongs to."""
    grid = maps.fit_within(stimulus.shape, _GRID_SIDE)
    concepts, masks = concept_masks(regions, stimulus.shape, grid, vocabulary)
    owner = np.full(grid, len(concepts))
    for index in np.argsort(-masks.sum((1, 2))):
        owner[masks[index] >= 0.5] = index
    return [*concepts, ELSEWHERE], owner


def _losses(found: dict[str, dict[int, NDArray]], count: int) -> tuple[Loss, ...]:
    table = np.zeros((count, len(found), 3))
    for column, rows in enumerate(found.values()):
        table[list(rows), column] = list(rows.values())
    fixated, predicted, _ = table.mean(0).T.tolist()
    images = (table[..., 0] > 0).sum(0).tolist()
    columns = zip(found, images, fixated, predicted, estimates(table[..., 2]), strict=True)
    losses = (Loss(concept, n, share, mass, lost) for concept, n, share, mass, lost in columns if n and lost)
    return tuple(sorted(losses, key=lambda loss: -loss.lost.mean))
