"""Aligning a model's bases with the concepts of a probe set. It can be stopped at any point and resumed."""

from __future__ import annotations

import json
import math
import time
from collections import Counter
from dataclasses import fields
from pathlib import Path

import numpy as np

from ..data.images import Stimulus
from ..data.regions import Region, RegionSource, Vocabulary, concept_masks, model_labelled_concepts
from ..errors import Cancelled, UserError
from ..models import maps
from ..models.base import Model, Prediction
from ..models.cache import ArrayCache
from ..models.factorized.folder import is_model, read_model, retitle
from ..models.library import copy_model
from ..models.maps import Map
from ..models.running import predict_all
from ..parallel import numpy_on_one_thread
from ..progress import SILENT, Progress
from ..settings import Settings, cache_folder
from .alignment import MIN_IMAGES, Alignment, Concept, Floats, bases_digest, save_alignment, with_bases
from .alignment_sums import ACTIVE_SHARE, AlignmentSums, measure
from .lexicon import shipped_lexicon
from .patches import ExampleRegions
from .probe_places import ProbePlaces, group_places
from .recognition import PRESENT, Recognition, recognise

MAX_CONCEPTS = 1500
"""Of the regions' concepts, the most frequent are kept. Visual Genome has tens of thousands of rare ones."""
_THRESHOLD_IMAGES = 500
_THRESHOLD_CELLS = 20_000
_RECORDED_IMAGES = 1000
"""The places of at most this many images, evenly spread, are kept for weighing phrases."""
_SAVE_EVERY_S = 60
_CHECKPOINTS_MB = 2048


@numpy_on_one_thread()
def align(
    model: Model,
    source: RegionSource,
    folder: Path | str,
    *,
    recognised: bool = False,
    vocabulary: Vocabulary | None = None,
    title: str | None = None,
    progress: Progress = SILENT,
) -> Alignment:
    """Save the model with its alignment in `folder`, which may be its own. A repeated call resumes a stopped one.

    `recognised` adds the shipped concepts, wherever they are recognised in the source's images.
    """
    folder, (model, _) = Path(folder), with_bases(model)
    present = is_model(folder)
    if present and read_model(folder)[1] != model.digest:
        raise UserError(f"{folder} holds another model. Choose another folder, or remove that one first.")
    alignment = _Run(model, source, recognised, vocabulary or Vocabulary.load(), progress).complete()
    save_alignment(alignment, folder)
    if not present:
        copy_model(model.folder, folder, aligned=False)
        retitle(folder, title or folder.resolve().name)
    return alignment


class _Run:
    def __init__(
        self, model: Model, source: RegionSource, recognised: bool, vocabulary: Vocabulary, progress: Progress
    ):
        self._model, self._bases = with_bases(model)
        self._source, self._recognised, self._vocabulary, self._progress = source, recognised, vocabulary, progress
        self._fingerprint = source.fingerprint + "+concepts" * recognised
        self._checkpoints = ArrayCache(cache_folder() / "alignments", _CHECKPOINTS_MB)
        self._key = f"2/{model.version}/{Settings.load().precision}/{self._fingerprint}/{vocabulary.fingerprint}"
        self._places: list[Floats] = []
        """For each recorded image, the rows of `group_places`."""
        if saved := self._checkpoints.get(self._key):
            self._sums = AlignmentSums(*(saved[field.name] for field in fields(AlignmentSums)))
            self._counts, self._done, self._read, examples, recorded = json.loads(str(saved["facts"]))
            self._examples = ExampleRegions(examples)
            self._places = [saved[f"places{image}"] for image in range(recorded)]
        else:
            self._counts, self._done, self._read, self._examples = self._count_concepts(), 0, 0, ExampleRegions()
            self._sums = AlignmentSums.start(self._thresholds(), len(self._names()))
        self._rows = {name: row for row, name in enumerate(self._names())}

    def complete(self) -> Alignment:
        source, saved_at = self._source, time.monotonic()
        remaining = map(source.stimulus, range(self._done, len(source)))
        try:
            for stimulus, prediction in predict_all(self._model, remaining, self._progress):
                self._progress.update("Aligning", self._done, len(source))
                if not isinstance(prediction, UserError):
                    self._add(stimulus, prediction, source.regions(self._done, self._progress))
                self._done += 1
                if time.monotonic() - saved_at > _SAVE_EVERY_S:
                    self._save()
                    saved_at = time.monotonic()
        except Cancelled:
            self._save()
            raise
        alignment = self._result()
        self._examples.save(self._fingerprint)
        self._checkpoints.remove(self._key)
        return alignment

    def _count_concepts(self) -> dict[str, int]:
        """In how many images each of the regions' concepts is, the most frequent first."""
        counts: Counter[str] = Counter()
        images = self._progress.track(self._source.read(0, self._progress), "Reading regions", len(self._source))
        for _, regions in images:
            counts.update(sorted({self._vocabulary.concept(region.label) for region in regions} - {""}))
        if (len(self._source) if self._recognised else max(counts.values(), default=0)) < MIN_IMAGES:
            raise _too_few()
        return dict(counts.most_common())

    def _names(self) -> list[str]:
        """The concepts that are measured."""
        frequent = [name for name, count in self._counts.items() if count >= MIN_IMAGES][:MAX_CONCEPTS]
        return list(dict.fromkeys([*frequent, *(shipped_lexicon().names if self._recognised else ())]))

    def _thresholds(self) -> Floats:
        """Each basis's activation that the top fifth of the probe set's cells exceed."""
        chosen = range(0, len(self._source), math.ceil(len(self._source) / _THRESHOLD_IMAGES))
        predictions = predict_all(self._model, map(self._source.stimulus, chosen), self._progress)
        random, sampled, problem = np.random.default_rng(0), [], None
        for _, prediction in self._progress.track(predictions, "Finding thresholds", len(chosen)):
            if isinstance(prediction, UserError):
                problem = prediction
            elif (features := prediction.features) is not None:
                cells = features.reshape(-1, features.shape[-1])
                sample = cells[random.permutation(len(cells))[: _THRESHOLD_CELLS // len(chosen)]]
                sampled.append(self._model.activations(sample))
        if problem and not sampled:
            raise problem
        return np.quantile(np.concatenate(sampled), 1 - ACTIVE_SHARE, axis=0, overwrite_input=True).astype(np.float32)

    def _add(self, stimulus: Stimulus, prediction: Prediction, regions: tuple[Region, ...]) -> None:
        if prediction.screens and prediction.features is not None:
            # Joining a long page's screens rounds the sizes of the map and of the features separately.
            zoom, (rows, columns, _) = self._model.trained.card.architecture.zoom, prediction.features.shape
            prediction = Prediction(maps.resize(prediction.map, (zoom * rows, zoom * columns)), {}, prediction.features)
        vocabulary, weights, grid = self._vocabulary, self._model.trained.weights, prediction.map.shape
        seen = recognise(stimulus, self._progress, detector=False) if self._recognised else None
        regions = tuple(region for region in regions if vocabulary.concept(region.label) in self._rows)
        drawn = dict(zip(*concept_masks(regions, stimulus.shape, grid, vocabulary), strict=True))
        # Where the regions give a concept, they overrule what was recognised.
        masks = (_recognised_masks(seen, grid) if seen else {}) | drawn
        parts, prior = self._model.parts_of(prediction), self._model.readout().for_map(prediction.map)
        if masks:
            measured = measure(parts, prediction.map, np.array([*masks.values()]), self._sums.thresholds, prior)
            self._sums.add(self._read, [self._rows[name] for name in masks], measured, weights)
            labelled = model_labelled_concepts(regions, vocabulary)
            self._sums.model_labelled[[self._rows[n] for n in masks if n in labelled or n not in drawn]] += 1
            self._examples.offer(stimulus, regions, vocabulary)
        if seen and self._read % math.ceil(len(self._source) / _RECORDED_IMAGES) == 0:
            bits = prior.content(prediction.map) / np.float32(math.log(2))
            self._places.append(group_places(seen.places.meaning, prior.blurred(parts.meaning(weights)), bits))
        self._read += 1

    def _save(self) -> None:
        facts = json.dumps([self._counts, self._done, self._read, self._examples.found, len(self._places)])
        places = {f"places{image}": rows for image, rows in enumerate(self._places)}
        self._checkpoints.put(self._key, {**vars(self._sums), **places, "facts": np.array(facts)})

    def _result(self) -> Alignment:
        sums, trained, images = self._sums, self._model.trained, self._sums.images.sum(0)
        concepts = tuple(
            Concept(name, self._vocabulary.category(name), int(images[row]), int(sums.model_labelled[row]))
            for name, row in self._rows.items()
            if images[row] >= MIN_IMAGES
        )
        if not concepts:
            raise _too_few()
        rows = np.flatnonzero(images >= MIN_IMAGES)
        counts = self._counts | {name: int(images[row]) for name, row in self._rows.items()}
        kept = {concept.name for concept in concepts}
        response = sums.response[rows] / images[rows, None]
        from_bases = response @ trained.weights * (trained.priors[0].gain / math.log(2))
        return Alignment(
            concepts=concepts,
            held_back={name: count for name, count in counts.items() if count and name not in kept},
            images=self._read,
            thresholds=sums.thresholds,
            overlap=(sums.overlap[rows] / images[rows, None]).astype(np.float32),
            response=response.astype(np.float32),
            other_effect=(sums.effect.sum(0)[rows] / images[rows] - from_bases).astype(np.float32),
            intervals=sums.intervals(rows, concepts),
            places=ProbePlaces.compress(self._places) if self._places else None,
            weights_digest=self._model.digest,
            bases_digest=bases_digest(self._bases),
            source=self._fingerprint,
        )


def _recognised_masks(seen: Recognition, grid: maps.Shape) -> dict[str, Map]:
    return {name: maps.resize(presence >= PRESENT, grid) for name, presence in seen.concepts().items()}


def _too_few() -> UserError:
    return UserError(f"No concept is in {MIN_IMAGES} or more of the images, so there is nothing to align with.")
