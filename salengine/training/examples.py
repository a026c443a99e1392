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
from ..models.image_kinds import KINDS, PAGE, PHOTOGRAPH
from ..models.maps import Map
from ..models.training_images import TrainingImages, fingerprints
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
    kind: str = ""
    """As in `Prior`."""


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
            source = example.source
            digest.update(f"{example.digest} {source.index} {source.blur_px} {source.kind} {example.held_out}".encode())
            digest.update(example.points.tobytes())
        return digest.hexdigest()

    def training_images(self) -> dict[str, tuple[str, ...]]:
        return {
            source.name: tuple(sorted(set(fingerprints(e.stimulus for e in self.training if e.source is source))))
            for source in self.sources
        }


def split_examples(
    datasets: Sequence[Dataset],
    splits: Sequence[str] = ("train",),
    pages: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Examples:
    """Learn from `splits` of each data set and validate on `val`. Where there is no `val`, a tenth serves.

    Images are told apart by content: one that any data set holds out is learned from in none, nor is a resized or
    re-encoded copy of it. `pages` names the data sets that are web pages.
    """
    splits = [name.lower() for name in splits]
    if "test" in splits:
        raise UserError("The test split is for scoring, and cannot be trained on.")
    kinds = _kinds(datasets, pages)
    digests = {s: s.digest() for d in datasets for s in progress.track(d.fixated, f"Reading {d.name}")}
    tested = TrainingImages(fingerprints(s for d in datasets for s in d.fixated if d.splits.get(s.name) == "test"))
    pools: list[list[Stimulus]] = []
    validating: list[Stimulus] = []
    for dataset in datasets:
        if not dataset.fixated:
            raise UserError(f"No image of {dataset.name} has fixations, so there is nothing to learn from.")
        chosen = dataset.in_split(*splits) if dataset.splits or splits != ["train"] else dataset.stimuli
        copies = tested.among(progress.track(dataset.fixated, f"Checking {dataset.name}"))
        pool = [s for s in chosen if s in digests and s.name not in copies]
        listed = [s for s in dataset.fixated if dataset.splits.get(s.name) == "val" and s.name not in copies]
        if "val" not in splits:
            validating += listed or _a_tenth(pool)
        pools.append(list(dict.fromkeys(pool + listed)))

    validated = TrainingImages(fingerprints(validating))
    sources: list[Source] = []
    examples: list[Example] = []
    for dataset, pool, kind in zip(datasets, pools, kinds, strict=True):
        held_out = validated.among(pool)
        learned = [s for s in pool if s.name not in held_out]
        if not learned:
            raise UserError(f"{dataset.name} has no image with fixations left to learn from outside val and test.")
        name = source_name(dataset.name, [source.name for source in sources])
        source = Source(len(sources), name, dataset.blur_px, CentreBias.fit(dataset, learned), kind)
        sources.append(source)
        examples += (Example(s, digests[s], dataset.fixations[s.name], source, s.name in held_out) for s in pool)
    return Examples(tuple(sources), *(tuple(e for e in examples if e.held_out == held) for held in (False, True)))


def source_name(name: str, taken: Sequence[str] = ()) -> str:
    """The data set's name, with a number if that already names a centre bias."""
    reserved = {OFF, *KINDS, *map(str.lower, taken)}
    return unused(name, lambda candidate: candidate.lower() in reserved, "{}-{}")


def _kinds(datasets: Sequence[Dataset], pages: Sequence[str]) -> list[str]:
    names = [dataset.name for dataset in datasets]
    if unknown := [name for name in pages if name not in names]:
        raise UserError(f"There is no data set named {unknown[0]!r} to mark as web pages. Use {' or '.join(names)}.")
    if pages and set(names) <= set(pages):
        raise UserError(
            "To tell web pages from photographs, a model needs a data set of each. "
            "For a model of web pages alone, mark no data set as web pages."
        )
    return [PAGE if name in pages else PHOTOGRAPH if pages else "" for name in names]


def _a_tenth(stimuli: Sequence[Stimulus]) -> list[Stimulus]:
    """Chosen by the images' content alone, so that runs with other seeds are validated on the same ones."""
    by_digest = {stimulus.digest(): stimulus for stimulus in stimuli}
    count = max(1, round(len(by_digest) * _VALIDATION_SHARE)) if len(by_digest) > 2 else 0
    return [by_digest[digest] for digest in sorted(by_digest)[:count]]
