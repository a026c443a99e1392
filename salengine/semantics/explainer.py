"""Taking one image's prediction apart: overlays, why a place is salient, and the map without some of its causes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..data.regions.region import Box
from ..errors import UserError
from ..models import maps
from ..models.base import Model, Prediction, Readout
from ..models.factorized.prior import Prior
from ..models.maps import Map
from ..progress import SILENT, Progress
from ..results import Result
from .alignment import Alignment, alignment_of, with_bases
from .attribution import Candidate, bases_at, bilinear_weights, by_alignment, by_recognition, excess_activation
from .names import Causes, NamedBases, Names
from .patches import Patch, strongest_patches
from .reasons import Reason, Why
from .recognition import SURE

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MEANING, UNEXPLAINED, CENTRE_BIAS = "meaning", "unexplained", "centre bias"
_BITS = 1 / math.log(2)
_POLAR_SHARE = 0.1
_SMALLEST_BITS = 0.005
DENSITY_SIDE = 512
"""Densities are normalised at this size, which is exact to a thousandth of a bit."""


@dataclass(frozen=True, eq=False)
class _Terms:
    """What is left of the model's map after muting. The maps have a mean of about 0."""

    weights: NDArray[np.float32]
    recognised: Map
    """The meaning of the bases that no concept of the user's own accounts for."""
    cues: dict[str, Map]
    unexplained: Map
    map: Map
    prior: Prior


class Explainer(Result):
    """One image under one model. Its content is recognised when a name is first needed, or by `names.prepare`."""

    def __init__(self, model: Model, prediction: Prediction, readout: Readout, stimulus: Stimulus):
        model, _ = with_bases(model)
        assert isinstance(readout, Prior)
        self.model, self.stimulus = model, stimulus
        self.prior = readout.for_map(prediction.map)
        self.alignment: Alignment | None = alignment_of(model)
        self.shape = maps.fit_within(stimulus.shape, DENSITY_SIDE)
        self._map, self._parts = prediction.map, model.parts_of(prediction)
        self._weights = model.trained.weights
        terms = (MEANING, *model.cues, UNEXPLAINED, CENTRE_BIAS)
        self.names = Names(stimulus, self.alignment, len(self._weights), terms)

    def bases_named(self, name: str, progress: Progress = SILENT) -> NamedBases:
        """Those of a concept, a category or any phrase, or the one with that number. A cue has none, only its name."""
        bases = self.names.whole_bases(name)
        if bases is not None:
            return bases.view(NamedBases)
        if self.names.term(name):
            bases = np.zeros(0, np.intp)
        else:
            bases = bases_at(self._parts, maps.resize(self.names.presence(name, progress), self._map.shape))
        named = bases.view(NamedBases)
        named.name = name
        return named

    def finds(self, name: str, progress: Progress = SILENT) -> bool:
        """Whether the image shows it. Bases, cues and the other terms are everywhere."""
        return not self.names.is_recognised(name) or bool(self.names.presence(name, progress).max() >= SURE)

    def peak(self) -> tuple[float, float]:
        """x and y of the most salient place, in image pixels."""
        row, column = divmod(int(self._log_density.argmax()), self.shape[1])
        return (column + 0.5) * self.stimulus.width / self.shape[1], (row + 0.5) * self.stimulus.height / self.shape[0]

    def activation(self, bases: Causes) -> Map:
        """An overlay that covers the image.

        For a concept or a phrase, it is the share of the bases' activation that belongs to it, from 0 to 1. For bases
        by number, it is their summed activation, blurred as the map is. For a cue or another term, it is in bits.
        """
        chosen, terms = self.names.select(bases), self._terms(())
        layers = [np.max(chosen.presences, 0)] if chosen.presences else []
        if chosen.bases.any() or not (layers or chosen.terms):
            layers.append(self.prior.blurred(self._parts.meaning(chosen.bases.astype(np.float32))))
        contents = {MEANING: self._parts.meaning(), UNEXPLAINED: terms.unexplained, **terms.cues}
        for term in chosen.terms:
            values = self.prior.centre(self._map.shape) if term == CENTRE_BIAS else self.prior.content(contents[term])
            layers.append(_centred(values) * _BITS)
        return np.sum([maps.resize(layer, layers[0].shape) for layer in layers], 0)

    def polarity(self) -> Map:
        """The tenth of the bases that draw gaze most, minus the tenth that repel it most, scaled to -1..1."""
        ranks, count = self._weights.argsort().argsort(), max(1, round(_POLAR_SHARE * len(self._weights)))
        drawing = (ranks >= len(ranks) - count) & (self._weights > 0)
        repelling = (ranks < count) & (self._weights < 0)
        values = self.prior.blurred(self._parts.meaning(drawing.astype(np.float32) - repelling))
        # Each side has its own scale, so that 0 stays where the two balance.
        return values / np.where(values > 0, values.max(), -values.min()).clip(1e-12)

    def without(self, muted: Causes) -> tuple[Map, Prior]:
        """The model's map and read-out after muting.

        Where a muted concept is, the meaning becomes the image's average. Bases by number get a weight of 0.
        """
        terms = self._terms(muted)
        return terms.map, terms.prior

    def log_density(self, muted: Causes = ()) -> Map:
        """The natural-log density at `shape`, without what is muted."""
        values, prior = self.without(muted)
        return prior.log_density(values, self.shape)

    def gain_change(self, muted: Causes, fixations: Fixations) -> float:
        """How many bits per fixation muting adds to the image's information gain."""
        change = self.log_density(muted) - self._log_density
        return float(maps.sample(change, fixations.relative(self.stimulus.shape)).mean()) * _BITS

    def moved_share(self, muted: Causes) -> float:
        """The share of the predicted fixations that muting moves."""
        return float(abs(np.exp(self.log_density(muted)) - np.exp(self._log_density)).sum()) / 2

    def why(self, box: Box | tuple[float, float] | None = None, count: int = 6, muted: Causes = ()) -> Why:
        """The cues and up to `count` concepts at a point (x, y) or in a box (x0, y0, x1, y1), in image pixels.

        Without a place, it explains the peak.
        """
        box, terms = self._checked(self.peak() if box is None else box), self._terms(muted)
        prior, place = terms.prior, bilinear_weights(box, self.stimulus.shape, self._map.shape)
        blurred_place, to_bits = prior.spread(place), prior.gain * _BITS

        logits = prior.logits(terms.map, self.shape)
        normaliser = float((maps.log_density(logits, self.shape) - maps.resize(logits, self.shape)).mean())
        total = (float((place * logits).sum()) + normaliser + math.log(math.prod(self.shape))) * _BITS

        def bits_of(values: Map) -> float:
            return float((blurred_place * values).sum()) * to_bits

        candidates, meaning = [], bits_of(terms.recognised)
        if self.alignment and self.names.own_bases.any():
            excess, own = excess_activation(self._parts, blurred_place), np.flatnonzero(self.names.own_bases)
            basis_bits = excess * terms.weights * to_bits
            candidates += by_alignment(self.alignment, own, excess, basis_bits)
            meaning += float(basis_bits[own].sum())
        if not self.names.own_bases.all():
            names, labels = self.names.labels(self._map.shape)
            found = by_recognition(names, labels, place, blurred_place, terms.recognised * to_bits, self._parts, count)
            unclaimed = 1 - sum(share for _, share in candidates)
            candidates += [(reason, share * unclaimed) for reason, share in found]
        concepts = _leading(candidates, count, at_point=box[:2] == box[2:])
        cues = [Reason(name, bits_of(values), "cue") for name, values in terms.cues.items()]
        cues.sort(key=lambda reason: -reason.bits)
        unexplained = bits_of(terms.unexplained)
        centre_bias = float((place * _centred(prior.centre(self._map.shape))).sum()) * _BITS
        others = meaning - sum(reason.bits for reason in concepts)
        competition = total - meaning - sum(reason.bits for reason in cues) - unexplained - centre_bias
        return Why(box, total, (*concepts, *cues), others, unexplained, centre_bias, competition)

    def similar_patches(self, reason: Reason, images: Sequence[Stimulus], progress: Progress = SILENT) -> list[Patch]:
        """The places in other images where a reason's bases are most active. They show what "unnamed" stands for."""
        return strongest_patches(self.model, np.array(reason.bases), images, progress, analyse=True)

    def summary(self) -> str:
        return f"Why the peak of {self.stimulus.name} draws attention under {self.model.name}:\n{self.why()}"

    def to_frame(self) -> pd.DataFrame:
        """The reasons for the peak."""
        return self.why().to_frame()

    def draw(self, width_mm: float) -> Figure:
        return self.why().draw(width_mm)

    def _checked(self, box: Iterable[float]) -> Box:
        numbers = [float(value) for value in box]
        if len(numbers) not in (2, 4):
            raise UserError(f"A place is x and y, or left, top, right and bottom, and not {len(numbers)} numbers.")
        (x0, x1), (y0, y1) = sorted((numbers * 2)[0:4:2]), sorted((numbers * 2)[1:4:2])
        if not (0 <= x0 <= x1 <= self.stimulus.width and 0 <= y0 <= y1 <= self.stimulus.height):
            raise UserError(f"That place is off the image, which is {self.stimulus.width} by {self.stimulus.height}.")
        return x0, y0, x1, y1

    def _terms(self, muted: Causes) -> _Terms:
        chosen, parts = self.names.select(muted), self._parts
        weights = self._weights * ~chosen.bases * (MEANING not in chosen.terms)
        own, recognised = (
            _centred(parts.meaning(weights * which)) for which in (self.names.own_bases, ~self.names.own_bases)
        )
        if chosen.presences:
            # A place that is sure enough to be named after a concept loses all of its meaning.
            gate = (1.5 * np.max(chosen.presences, 0) / SURE - 0.5).clip(0, 1)
            recognised = recognised * (1 - maps.resize(gate, self._map.shape))
        meaning, unexplained = own + recognised, _centred(parts.unexplained)
        if not self.model.bases_are_causes:
            # Such a model's bases only share out a map that a free network has made.
            weights, recognised, meaning, unexplained = 0 * weights, 0 * recognised, 0 * meaning, meaning
        unexplained = unexplained * (UNEXPLAINED not in chosen.terms)
        cues = {name: _centred(values) * (name not in chosen.terms) for name, values in parts.cues.items()}
        whole = meaning + sum(cues.values()) + unexplained + self._map.mean()
        prior = self.prior.without_centre_bias() if CENTRE_BIAS in chosen.terms else self.prior
        return _Terms(weights, recognised, cues, unexplained, whole, prior)

    @cached_property
    def _log_density(self) -> Map:
        return self.prior.log_density(self._map, self.shape)


def _leading(candidates: list[Candidate], count: int, at_point: bool) -> list[Reason]:
    """The `count` largest reasons, from the most bits down. At a point, what is there comes first however small."""
    shown = [max(candidates, key=lambda candidate: candidate[1])[0]] if at_point else []
    others = [reason for reason, _ in candidates if reason not in shown and abs(reason.bits) >= _SMALLEST_BITS]
    largest = sorted(others, key=lambda reason: -abs(reason.bits))[: max(0, count - len(shown))]
    return [*shown[:count], *sorted(largest, key=lambda reason: -reason.bits)]


def _centred(values: Map) -> Map:
    return values - values.mean()
