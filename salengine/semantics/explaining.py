"""Taking one image's prediction apart: overlays of bases, why a place is salient, and what if a basis were silent."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..data.regions.region import Box
from ..errors import UserError
from ..models import maps
from ..models.base import Model, Prediction, Readout
from ..models.factorized.model import FactorizedModel
from ..models.factorized.prior import Prior
from ..models.maps import Map
from ..models.running import predict
from ..progress import SILENT, Progress
from .alignment import Alignment, alignment_of, with_bases

_BITS = 1 / math.log(2)
_POLAR_SHARE = 0.1
_SIDE = 512
"""Densities are normalised at this size, which is exact to a thousandth of a bit."""

Bases = Sequence[int] | NDArray[np.intp]


@dataclass(frozen=True)
class Reason:
    name: str
    """The bases' concept, or the basis itself for a model that is not aligned."""
    absent: bool
    """Whether the bases count mainly by being less active here than elsewhere in the image."""
    bits: float
    bases: tuple[int, ...]
    """The one that counts most comes first."""

    def __str__(self) -> str:
        return f"no {self.name}" if self.absent else self.name


@dataclass(frozen=True)
class Why:
    """In bits: `total` is the sum of the reasons, the centre bias, `other_bases` and `competition`."""

    total: float
    """The log2 density above chance; for a box, its mean."""
    reasons: tuple[Reason, ...]
    centre_bias: float
    other_bases: float
    competition: float
    """What the rest of the image takes away, since a density sums to 1."""

    def parts(self) -> list[tuple[str, float]]:
        rest = {"Other bases": self.other_bases, "Centre bias": self.centre_bias, "Rest of the image": self.competition}
        return [*((str(reason), reason.bits) for reason in self.reasons), *rest.items()]


class Explainer:
    """One image under one model. Making it takes the bases' activations; after that, all is a few products."""

    def __init__(self, model: FactorizedModel, prediction: Prediction, prior: Prior, stimulus: Stimulus):
        assert prediction.features is not None
        self.model, self.prior, self.stimulus = model, prior, stimulus
        self.alignment: Alignment | None = alignment_of(model)
        self._map = prediction.map
        self._weights = model.trained.weights
        self._active = model.activations(prediction.features).reshape(self._map.size, -1)
        self.shape = maps.fit_within(stimulus.shape, _SIDE)

    def bases_named(self, name: str) -> NDArray[np.intp]:
        """Those of a concept, else of a category, else the one with that number."""
        if self.alignment and name in self.alignment.index:
            return self.alignment.bases_of(name)
        if self.alignment and len(bases := self.alignment.bases_of_category(name)):
            return bases
        if (number := name.removeprefix("basis ")).isdecimal() and int(number) < len(self._weights):
            return np.array([int(number)])
        raise UserError(
            f"{name!r} is none of {self.model.name}'s concepts, categories or bases (0 to {len(self._weights) - 1})."
        )

    def peak(self) -> tuple[float, float]:
        """x and y of the most salient place, in image pixels."""
        row, column = divmod(int(self._log_density.argmax()), self.shape[1])
        return (column + 0.5) * self.stimulus.width / self.shape[1], (row + 0.5) * self.stimulus.height / self.shape[0]

    def activation(self, bases: Bases) -> Map:
        """The bases' summed activation. Each basis's is in 0..1. It is blurred as the map is."""
        return self.prior.blurred(self._sum(self._chosen(bases)))

    def polarity(self) -> Map:
        """The tenth of the bases that draw gaze most, minus the tenth that repel it most, scaled to -1..1."""
        order, count = np.argsort(self._weights), max(1, round(_POLAR_SHARE * len(self._weights)))
        signs = self._chosen(order[-count:]) * (self._weights > 0) - self._chosen(order[:count]) * (self._weights < 0)
        values = self.prior.blurred(self._sum(signs))
        # Each side has its own scale, so that 0 stays where the two balance.
        return values / np.where(values > 0, values.max(), -values.min()).clip(1e-12)

    def log_density(self, muted: Bases = ()) -> Map:
        """At `shape`, with the weights of the muted bases set to 0."""
        if not len(muted):
            return self._log_density
        values = self._map - self._sum(self._chosen(muted) * self._weights)
        return self.prior.log_density(values, self.shape)

    def gain_change(self, muted: Bases, fixations: Fixations) -> float:
        """How many bits per fixation muting the bases adds to the image's information gain."""
        change = self.log_density(muted) - self._log_density
        return float(maps.sample(change, fixations.relative(self.stimulus.shape)).mean()) * _BITS

    def moved_share(self, muted: Bases) -> float:
        """The share of the predicted fixations that muting the bases moves."""
        return float(abs(np.exp(self.log_density(muted)) - np.exp(self._log_density)).sum()) / 2

    def why(self, box: Box, count: int = 6, muted: Bases = ()) -> Why:
        """The `count` largest reasons within a box in image pixels. For a point, give both corners the same."""
        (x0, y0, x1, y1), (rows, columns) = box, self._map.shape
        if not all(0 <= value <= limit for value, limit in zip(box, self.stimulus.shape[::-1] * 2, strict=True)):
            raise UserError(f"That place is off the image, which is {self.stimulus.width} by {self.stimulus.height}.")
        place = np.outer(
            _bilinear_weights(y0, y1, self.stimulus.height, rows),
            _bilinear_weights(x0, x1, self.stimulus.width, columns),
        )
        weights = self._weights * (1 - self._chosen(muted))
        logits, centre = self.prior.logits(self._sum(weights), self.shape), self.prior.centre((rows, columns))
        offset = float((self.log_density(muted) - maps.resize(logits, self.shape)).mean()) + math.log(
            math.prod(self.shape)
        )
        total = (float((place * logits).sum()) + offset) * _BITS
        contrast = place - np.float32(1 / place.size)
        excess = self.prior.spread(contrast).ravel() @ self._active
        bits = excess * weights * (self.prior.gain * _BITS)
        reasons = sorted(self._reasons(excess, bits, count), key=lambda reason: -reason.bits)
        centre_bias, content = float((contrast * centre).sum()) * _BITS, float(bits.sum())
        others = content - sum(reason.bits for reason in reasons)
        return Why(total, tuple(reasons), centre_bias, others, total - content - centre_bias)

    def _reasons(self, excess: NDArray, bits: NDArray, count: int) -> list[Reason]:
        if self.alignment is None:
            names, groups = [f"basis {basis}" for basis in range(len(bits))], np.arange(len(bits))
        else:
            names, groups = [concept.name for concept in self.alignment.concepts], self._naming(self.alignment, excess)
        sums, lacking = np.bincount(groups, bits), np.bincount(groups, bits * (excess < 0))
        order = np.argsort(-abs(bits))
        return [
            Reason(
                names[group],
                bool(abs(lacking[group]) > abs(sums[group] - lacking[group])),
                float(sums[group]),
                tuple(order[groups[order] == group].tolist()),
            )
            for group in np.argsort(-abs(sums))[:count]
            if abs(sums[group]) >= 0.005
        ]

    def _naming(self, alignment: Alignment, excess: NDArray) -> NDArray[np.intp]:
        """Of each basis's favourite concepts, the one that the place, or what the place lacks, resembles most."""
        affinity, favourites = alignment.affinity, alignment.favourites
        signatures = affinity.clip(0) / np.linalg.norm(alignment.response.clip(0), axis=1, keepdims=True).clip(1e-12)
        likeness = signatures @ np.stack([excess.clip(0), -excess.clip(max=0)], 1)
        basis = np.arange(len(excess))
        scores = (
            likeness[favourites, (excess < 0).astype(np.intp)[:, None]]
            * affinity[favourites, basis[:, None]].clip(0) ** 0.5
        )
        return favourites[basis, scores.argmax(1)]

    @cached_property
    def _log_density(self) -> Map:
        return self.prior.log_density(self._map, self.shape)

    def _chosen(self, bases: Bases) -> NDArray[np.float32]:
        chosen = np.zeros(len(self._weights), np.float32)
        chosen[np.asarray(bases, np.intp)] = 1
        return chosen

    def _sum(self, weights: NDArray) -> Map:
        return (self._active @ weights.astype(np.float32)).reshape(self._map.shape)


def explainer_for(model: Model, prediction: Prediction, readout: Readout, stimulus: Stimulus) -> Explainer | None:
    """None for a model that has no bases."""
    if isinstance(model, FactorizedModel) and model.trained.bases is not None and isinstance(readout, Prior):
        return Explainer(model, prediction, readout, stimulus)
    return None


def explain(
    model: Model, image: Stimulus | Path | str, centre_bias: str | None = None, progress: Progress = SILENT
) -> Explainer:
    (model, _), stimulus = with_bases(model), image if isinstance(image, Stimulus) else Stimulus.open(image)
    return Explainer(model, predict(model, stimulus, progress), model.readout(None, centre_bias), stimulus)


def _bilinear_weights(low: float, high: float, pixels: int, cells: int) -> NDArray[np.float32]:
    """Each cell's share in the mean of a bilinearly enlarged map from `low` to `high`."""
    places = (np.linspace(low, high, 16 * cells + 1)[1::2] * cells / pixels - 0.5).clip(0, cells - 1)
    return (1 - abs(places[:, None] - np.arange(cells))).clip(0).mean(0).astype(np.float32)
