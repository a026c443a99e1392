"""Which images a run learns from, and which it is validated on."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..errors import UserError
from ..evaluation.centre_bias import CentreBias
from ..models.factorized.prior import OFF
from ..models.maps import Map
from ..models.training_images import fingerprints
from ..progress import SILENT, Progress
from ..words import unused

_VALIDATION_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Source:
    """A data set, as training sees it."""

    index: int
    name: str
    blur_px: float
    centre_bias: CentreBias
    """Of the training images alone."""


@dataclass(frozen=True, eq=False)
class Example:
    stimulus: Stimulus
    digest: str
    fixations: Fixations
    source: Source
    held_out: bool = False

    @property
    def points(self) -> NDArray[np.float64]:
        return self.fixations.relative(self.stimulus.shape)

    def centre_bias(self) -> Map:
        """Without the image's own fixations, or the centre bias would look better than it is."""
        bias = self.source.centre_bias
        return bias.logits(None if self.held_out or bias.counts.sum() == len(self.fixations) else self.points)


@dataclass(frozen=True, eq=False)
class Examples:
    sources: tuple[Source, ...]
    training: tuple[Example, ...]
    validation: tuple[Example, ...]

    def fingerprint(self) -> str:
        """Changes with any image, fixation or split."""
        digest = hashlib.sha256()
        for example in (*self.training, *self.validation):
            digest.update(
                f"{example.digest} {example.source.index} {example.source.blur_px} {example.held_out}".encode()
            )
            digest.update(example.points.tobytes())
        return digest.hexdigest()

    def training_images(self) -> dict[str, tuple[str, ...]]:
        return {
            source.name: tuple(sorted(set(fingerprints(e.stimulus for e in self.training if e.source is source))))
            for source in self.sources
        }


def split_examples(
    datasets: Sequence[Dataset], splits: Sequence[str] = ("train",), seed: int = 0, progress: Progress = SILENT
) -> Examples:
    """Learn from `splits` of each data set and validate on `val`. Where there is no `val`, a seeded tenth serves.

    Images are told apart by content: one that any data set holds out is learned from in none.
    """
    splits = [name.lower() for name in splits]
    if "test" in splits:
        raise UserError("The test split is for scoring, and cannot be trained on.")
    digests = {s: s.digest() for d in datasets for s in progress.track(d.fixated, f"Reading {d.name}")}
    tested = {digests[s] for d in datasets for s in d.fixated if d.splits.get(s.name) == "test"}
    pools, validated = [], set()
    for dataset in datasets:
        if not dataset.fixated:
            raise UserError(f"No image of {dataset.name} has fixations, so there is nothing to learn from.")
        chosen = dataset.in_split(*splits) if dataset.splits or splits != ["train"] else dataset.stimuli
        pool = [s for s in chosen if s in digests and digests[s] not in tested]
        listed = [s for s in dataset.fixated if dataset.splits.get(s.name) == "val" and digests[s] not in tested]
        if "val" not in splits:
            validated |= {digests[s] for s in listed} or _drawn({digests[s] for s in pool}, seed)
        pools.append(list(dict.fromkeys(pool + listed)))

    sources: list[Source] = []
    examples: list[Example] = []
    for dataset, pool in zip(datasets, pools, strict=True):
        learned = [s for s in pool if digests[s] not in validated]
        if not learned:
            raise UserError(f"{dataset.name} has no image with fixations left to learn from outside val and test.")
        name = unused(dataset.name, lambda name: name.lower() in (OFF, *(s.name.lower() for s in sources)), "{}-{}")
        sources.append(Source(len(sources), name, dataset.blur_px, CentreBias.fit(dataset, learned)))
        examples += (
            Example(s, digests[s], dataset.fixations[s.name], sources[-1], digests[s] in validated) for s in pool
        )
    return Examples(tuple(sources), *(tuple(e for e in examples if e.held_out == held) for held in (False, True)))


def _drawn(digests: set[str], seed: int) -> set[str]:
    count = max(1, round(len(digests) * _VALIDATION_SHARE)) if len(digests) > 2 else 0
    return set(np.random.default_rng(seed).choice(sorted(digests), count, replace=False).tolist()) if count else set()
