"""With everything else frozen, one weight for each basis (Eq. 3): a ResNet's phase 2, and adapting any model.

Bases are strongly correlated, so many weight vectors give the same map, and a ridge penalty picks the one whose
entries mean something. It leaves next to nothing outside the activations' leading principal axes. The fit therefore
runs along those, scaled so that a few quasi-Newton steps settle it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.linalg import block_diag
from torch import Tensor

from ..models import maps
from ..models.factorized.axes import principal_axes, telling_points
from ..models.factorized.folder import Trained
from ..models.factorized.head import enlarged
from ..models.factorized.parts import activations, terms
from ..models.spool import Spool
from ..progress import Progress
from .examples import Example
from .objective import Priors, Targets

MAX_IMAGES = 2000
"""Enough to settle `_AXES` numbers, and a limit on time and temporary files."""
_AXES = 128
_STEPS = 12


class ReadoutProblem:
    """The images' activations along the principal axes, ready for fits on any subset of them.

    Weights are the bases' followed by the terms'. They are the `anchor` model's plus a change, and `ridge` times a
    thousandth of the activations' total variance penalises the change's squared length.
    """

    def __init__(self, features: Iterable[tuple[Example, NDArray]], anchor: Trained, progress: Progress):
        self._trained, self._progress = anchor, progress
        self._zoom = anchor.card.architecture.zoom
        self._spool = Spool()
        self.anchor = all_weights(anchor)
        self.shapes: list[tuple[int, int]] = []
        """Of each image's map S."""

        def cells() -> Iterator[NDArray]:
            random = np.random.default_rng(0)
            for index, (example, values) in enumerate(features):
                self._spool[str(index)] = values
                self.shapes.append((self._zoom * values.shape[0], self._zoom * values.shape[1]))
                yield activations(values[maps.cells(telling_points(example.points, random), values.shape[:2])], anchor)

        variances, axes = principal_axes(cells())
        self._unit = max(float(variances.sum()) / 1000, 1e-12)
        # Each term is an axis of its own, with a variance of about 1.
        count = len(anchor.term_weights)
        self._variances = torch.tensor(np.r_[variances[:_AXES], np.ones(count)], dtype=torch.float32)
        self._axes = torch.tensor(block_diag(axes[:, :_AXES], np.eye(count)), dtype=torch.float32)
        projection = torch.cat([self._axes, self.anchor[:, None]], 1).numpy()
        for index in progress.track(range(len(self.shapes)), "Projecting the bases"):
            values = self._spool[str(index)]
            regressors = np.concatenate([activations(values, anchor), terms(values, anchor)], -1)
            projected = np.tensordot(regressors, projection, 1)
            self._spool[str(index)] = (projected - projected.mean((0, 1))).astype(np.float16)

    def close(self) -> None:
        self._spool.close()

    def fit(
        self, targets: Sequence[tuple[int, Targets]], priors: Priors, ridge: float, start: Tensor, stage: str
    ) -> Tensor:
        """The weights, fitted from `start` on (image index, its targets) pairs, along with `priors`."""
        penalty = ridge * self._unit
        scale = (self._variances + penalty).rsqrt()
        change = (self._axes.T @ (start - self.anchor) / scale).requires_grad_()
        optimiser = torch.optim.LBFGS(
            [change, priors.table.requires_grad_()],
            max_iter=_STEPS,
            max_eval=_STEPS,
            tolerance_change=1e-4,
            line_search_fn="strong_wolfe",
        )
        passes = 0

        def loss() -> Tensor:
            nonlocal passes
            self._progress.update(stage, min(passes, _STEPS), _STEPS)
            passes += 1
            optimiser.zero_grad()
            total = penalty / 2 * (change * scale).square().sum()
            total.backward()
            for index, target in targets:
                self._progress.check()
                part = target.losses(priors(self._map(index, change * scale), target)).sum() / len(targets)
                part.backward()
                total = total.detach() + part.detach()
            return total

        optimiser.step(loss)
        return self.anchor + self._axes @ (change.detach() * scale)

    def map(self, index: int, weights: Tensor) -> maps.Map:
        """An image's S, up to a constant, under weights that `fit` gave."""
        return self._map(index, self._axes.T @ (weights - self.anchor))[0, 0].numpy()

    def model_with(self, weights: Tensor) -> Trained:
        """The anchor with weights that `fit` gave."""
        of_bases, of_terms = np.split(weights.numpy(), [len(self._trained.weights)])
        return replace(self._trained, weights=of_bases, term_weights=of_terms)

    def _map(self, index: int, along_axes: Tensor) -> Tensor:
        values = torch.from_numpy(self._spool[str(index)]).float() @ torch.cat([along_axes, torch.ones(1)])
        return enlarged(values[None, None], self._zoom)


def all_weights(trained: Trained) -> Tensor:
    return torch.from_numpy(np.r_[trained.weights, trained.term_weights])
