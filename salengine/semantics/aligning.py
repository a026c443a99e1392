"""Aligning a model's bases with the concepts of a probe set. It can be stopped at any point and resumed."""

from __future__ import annotations

import json
import time
from collections import Counter
from dataclasses import fields
from pathlib import Path

import numpy as np
from scipy.special import expit

from ..data.images import Stimulus
from ..data.regions import Region, RegionSource, Vocabulary, concept_masks, model_labelled_concepts
from ..errors import Cancelled, UserError
from ..models.base import Model
from ..models.cache import ArrayCache
from ..models.factorized.folder import is_model, read_model, retitle
from ..models.library import copy_model
from ..models.running import predict_all
from ..parallel import numpy_on_one_thread
from ..progress import SILENT, Progress
from ..settings import Settings, cache_folder
from .alignment import MIN_IMAGES, Alignment, Concept, bases_digest, save_alignment, with_bases
from .alignment_sums import AlignmentSums, logit_thresholds, measure
from .patches import Samples

MAX_CONCEPTS = 1500
"""The most frequent are kept. Visual Genome has tens of thousands of rare ones."""
_THRESHOLD_IMAGES = 500
_THRESHOLD_CELLS = 60_000
_SAVE_EVERY_S = 60
_CHECKPOINTS_MB = 2048


@numpy_on_one_thread()
def align(
    model: Model,
    source: RegionSource,
    folder: Path | str,
    *,
    vocabulary: Vocabulary | None = None,
    title: str | None = None,
    progress: Progress = SILENT,
) -> Alignment:
    """Save the model with its alignment in `folder`, which may be its own. A repeated call resumes a stopped one."""
    folder, (model, _) = Path(folder), with_bases(model)
    present = is_model(folder)
    if present and read_model(folder)[1] != model.digest:
        raise UserError(f"{folder} holds another model. Choose another folder, or remove that one first.")
    alignment = _Run(model, source, vocabulary or Vocabulary.load(), progress).complete()
    save_alignment(alignment, folder)
    if not present:
        copy_model(model.folder, folder, aligned=False)
        retitle(folder, title or folder.resolve().name)
    return alignment


class _Run:
    def __init__(self, model: Model, source: RegionSource, vocabulary: Vocabulary, progress: Progress):
        self._model, self._bases = with_bases(model)
        self._source, self._vocabulary, self._progress = source, vocabulary, progress
        self._checkpoints = ArrayCache(cache_folder() / "alignments", _CHECKPOINTS_MB)
        self._key = f"1/{model.version}/{Settings.load().precision}/{source.fingerprint}/{vocabulary.fingerprint}"
        if saved := self._checkpoints.get(self._key):
            self._tally = AlignmentSums(*(saved[field.name] for field in fields(AlignmentSums)))
            self._counts, self._done, self._read, samples = json.loads(str(saved["facts"]))
            self._samples = Samples(samples)
        else:
            self._counts, self._done, self._read, self._samples = self._count_concepts(), 0, 0, Samples()
            self._tally = AlignmentSums.start(self._thresholds(), len(self._frequent()))
        self._rows = {name: row for row, name in enumerate(self._frequent())}

    def complete(self) -> Alignment:
        source, saved_at = self._source, time.monotonic()
        remaining = map(source.stimulus, range(self._done, len(source)))
        try:
            for stimulus, prediction in predict_all(self._model, remaining, self._progress):
                self._progress.update("Aligning", self._done, len(source))
                if not isinstance(prediction, UserError):
                    assert prediction.features is not None
                    self._add(stimulus, prediction.features, source.regions(self._done, self._progress))
                self._done += 1
                if time.monotonic() - saved_at > _SAVE_EVERY_S:
                    self._save()
                    saved_at = time.monotonic()
            alignment = self._result()
        except Cancelled:
            self._save()
            raise
        self._samples.save(source.fingerprint)
        self._checkpoints.remove(self._key)
        return alignment

    def _count_concepts(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        images = self._progress.track(self._source.read(0, self._progress), "Reading regions", len(self._source))
        for _, regions in images:
            counts.update(sorted({self._vocabulary.concept(region.label) for region in regions} - {""}))
        if max(counts.values(), default=0) < MIN_IMAGES:
            raise _too_few()
        return dict(counts.most_common())

    def _frequent(self) -> list[str]:
        return [name for name, count in self._counts.items() if count >= MIN_IMAGES][:MAX_CONCEPTS]

    def _thresholds(self) -> np.ndarray:
        chosen = range(0, len(self._source), -(-len(self._source) // _THRESHOLD_IMAGES))
        predictions = predict_all(self._model, map(self._source.stimulus, chosen), self._progress)
        random, sampled, problem = np.random.default_rng(0), [], None
        for _, prediction in self._progress.track(predictions, "Finding thresholds", len(chosen)):
            if isinstance(prediction, UserError):
                problem = prediction
            elif (features := prediction.features) is not None:
                cells = features.reshape(-1, features.shape[-1])
                sampled.append(cells[random.permutation(len(cells))[: _THRESHOLD_CELLS // len(chosen)]])
        if problem and not sampled:
            raise problem
        return logit_thresholds(np.concatenate(sampled), self._bases)

    def _add(self, stimulus: Stimulus, features: np.ndarray, regions: tuple[Region, ...]) -> None:
        trained, vocabulary = self._model.trained, self._vocabulary
        regions = tuple(region for region in regions if vocabulary.concept(region.label) in self._rows)
        names, masks = concept_masks(regions, stimulus.shape, features.shape[:2], vocabulary)
        if names:
            prior = trained.priors[0]
            measured = measure(features, masks, self._bases, self._tally.thresholds, prior)
            self._tally.add(self._read, [self._rows[name] for name in names], *measured, trained.weights, prior.gain)
            labelled = model_labelled_concepts(regions, vocabulary).intersection(names)
            self._tally.model_labelled[[self._rows[name] for name in labelled]] += 1
            self._samples.offer(stimulus, regions, vocabulary)
        self._read += 1

    def _save(self) -> None:
        facts = json.dumps([self._counts, self._done, self._read, self._samples.found])
        self._checkpoints.put(self._key, {**vars(self._tally), "facts": np.array(facts)})

    def _result(self) -> Alignment:
        tally, images = self._tally, self._tally.images.sum(0)
        concepts = tuple(
            Concept(name, self._vocabulary.category(name), int(images[row]), int(tally.model_labelled[row]))
            for name, row in self._rows.items()
            if images[row] >= MIN_IMAGES
        )
        if not concepts:
            raise _too_few()
        rows = np.flatnonzero(images >= MIN_IMAGES)
        counts = self._counts | {name: int(images[row]) for name, row in self._rows.items()}
        kept = {concept.name for concept in concepts}
        return Alignment(
            concepts,
            {name: count for name, count in counts.items() if name not in kept},
            self._read,
            expit(tally.thresholds),
            (tally.overlap.sum(0)[rows] / images[rows, None]).astype(np.float32),
            (tally.response[rows] / images[rows, None]).astype(np.float32),
            tally.intervals(rows, concepts, self._model.trained.weights, self._progress),
            self._model.digest,
            bases_digest(self._bases),
            self._source.fingerprint,
        )


def _too_few() -> UserError:
    return UserError(f"No concept is in {MIN_IMAGES} or more of the images, so there is nothing to align with.")
