"""Phase 2: with everything else frozen, one weight for each basis (Eq. 3).

Bases are strongly correlated, so many weight vectors give the same map, and a ridge penalty picks the one whose
entries mean something. It leaves next to nothing outside the activations' leading principal axes. The fit therefore
runs along those, scaled so that a few quasi-Newton steps settle it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..models import maps
from ..models.factorized.axes import principal_axes, telling_points
from ..models.factorized.head import activations
from ..models.spool import Spool
from ..progress import Progress
from .examples import Example
from .objective import Priors, Target

MAX_IMAGES = 2000
"""Enough to settle `_AXES` numbers, and a limit on time and temporary files."""
_AXES = 128
_STEPS = 12


class ReadoutProblem:
    """The images' activations along the principal axes, ready for fits on any subset of them.

    Weights are `anchor` plus a change, and `ridge` times a basis's mean variance penalises the change's squared length.
    """

    def __init__(
        self, features: Iterable[tuple[Example, Tensor]], bases: Tensor | None, anchor: Tensor, progress: Progress
    ):
        self._anchor = anchor
        self._progress = progress
        self._spool = Spool()
        self.shapes: list[tuple[int, int]] = []

        def read(values: Tensor) -> Tensor:
            return values.float() if bases is None else activations(values.float(), bases)

        def cells() -> Iterator[NDArray]:
            random = np.random.default_rng(0)
            for index, (example, values) in enumerate(features):
                self._spool[str(index)] = values.half().cpu().numpy()
                self.shapes.append((values.shape[0], values.shape[1]))
                yield read(values.cpu()[maps.cells(telling_points(example.points, random), self.shapes[-1])]).numpy()

        variances, axes = (torch.tensor(values.astype(np.float32)) for values in principal_axes(cells()))
        self._unit = max(float(variances.sum()) / 1000, 1e-12)
        self._variances, self._axes = variances[:_AXES], axes[:, :_AXES]
        projection = torch.cat([self._axes, anchor[:, None]], 1)
        for index in progress.track(range(len(self.shapes)), "Projecting the bases"):
            projected = read(torch.from_numpy(self._spool[str(index)])) @ projection
            self._spool[str(index)] = (projected - projected.mean((0, 1))).half().numpy()

    def close(self) -> None:
        self._spool.close()

    def fit(
        self, targets: Sequence[tuple[int, Target]], priors: Priors, ridge: float, start: Tensor, stage: str
    ) -> Tensor:
        """The weights, fitted from `start` on (image index, target) pairs, along with unfrozen parts of `priors`."""
        penalty = ridge * self._unit
        scale = (self._variances + penalty).rsqrt()
        change = (self._axes.T @ (start - self._anchor) / scale).requires_grad_()
        optimiser = torch.optim.LBFGS(
            [change, *(parameter for parameter in priors.parameters() if parameter.requires_grad)],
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
                part = target.loss(priors(self._map(index, change * scale), target)) / len(targets)
                part.backward()
                total = total.detach() + part.detach()
            return total

        optimiser.step(loss)
        return self._anchor + self._axes @ (change.detach() * scale)

    def map(self, index: int, weights: Tensor) -> Tensor:
        """An image's S, up to a constant, under weights that `fit` gave."""
        return self._map(index, self._axes.T @ (weights - self._anchor))

    def _map(self, index: int, along_axes: Tensor) -> Tensor:
        return torch.from_numpy(self._spool[str(index)]).float() @ torch.cat([along_axes, torch.ones(1)])
