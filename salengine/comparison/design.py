"""Images and fixations reduced to a few dozen numbers for each place, so that a read-out refits in a second."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..errors import UserError
from ..evaluation.centre_bias import Baseline
from ..models import maps
from ..models.factorized.axes import principal_axes, telling_points
from ..models.factorized.model import FactorizedModel
from ..models.running import predict_all
from ..models.spool import Spool
from ..progress import Progress
from ..semantics.alignment import required_alignment
from .conditions import Conditions

MAX_IMAGES = 1500
PLACE = 5
"""The last columns say where a place is: the log centre bias, x, y and their squares."""
_AXES = 32
_AXES_IMAGES = 300
_STEPS = (np.arange(32) + 0.5) / 32
_GRID = np.stack(np.meshgrid(_STEPS, _STEPS), -1).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Gaze:
    """Parallel arrays, one entry a fixation."""

    columns: NDArray[np.float32]
    image: NDArray[np.intp]
    viewer: NDArray[np.str_]
    condition: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.image)

    def __getitem__(self, rows: NDArray) -> Gaze:
        return Gaze(self.columns[rows], self.image[rows], self.viewer[rows], self.condition[rows])


@dataclass(frozen=True, eq=False)
class Design:
    """The first K columns are uncorrelated mixtures of the bases' blurred activations, with a variance of 1."""

    grid: NDArray[np.float32]
    """(images, places, K + `PLACE`), at evenly spread places, over which densities are normalised."""
    gaze: Gaze
    directions: NDArray[np.float64]
    """(N, K): from weights of the columns to weights of the bases."""
    anchor: NDArray[np.float64]
    """(K,) weights that give the model's own map."""
    notes: tuple[str, ...]


def build_design(model: FactorizedModel, conditions: Conditions, progress: Progress) -> Design:
    shown: dict[Path, Stimulus] = {}
    looks: dict[Path, list[tuple[int, Fixations]]] = {}
    for number, part in enumerate(conditions.parts.values()):
        for stimulus in part.fixated:
            path = stimulus.path.resolve()
            shown.setdefault(path, Stimulus(str(path), stimulus.path, stimulus.width, stimulus.height))
            looks.setdefault(path, []).append((number, part.fixations[stimulus.name]))
    stimuli = tuple(shown[path] for path in _sample_images(looks))
    notes = [f"A sample of {len(stimuli):,} of the {len(shown):,} images was used."] * (len(stimuli) < len(shown))
    pooled = {s.name: Fixations.join([found for _, found in looks[Path(s.name)]]) for s in stimuli}
    with closing(Spool()) as spool:
        for stimulus, result in progress.track(
            predict_all(model, stimuli, progress), f"Running {model.name}", len(stimuli)
        ):
            if isinstance(result, UserError):
                notes.append(f"Left out: {result}")
            elif result.features is not None:
                spool[stimulus.name] = result.features
        if not (stimuli := tuple(stimulus for stimulus in stimuli if stimulus.name in spool)):
            raise UserError(notes[-1])
        points = {stimulus.name: pooled[stimulus.name].relative(stimulus.shape) for stimulus in stimuli}
        directions, anchor = _directions(model, stimuli, points, spool, progress)
        baseline, prior = Baseline(Dataset("", stimuli, pooled)), model.trained.priors[0]
        grid = np.empty((len(stimuli), len(_GRID), directions.shape[1] + PLACE), np.float32)
        fixated = []
        for index, stimulus in enumerate(progress.track(stimuli, "Reading the bases")):
            content = model.activations(spool[stimulus.name]) @ directions.astype(np.float32)
            content = prior.blurred(np.moveaxis(content - content.mean((0, 1)), -1, 0))
            places = np.r_[_GRID, points[stimulus.name]]
            centre, offsets = maps.sample(baseline.logits(stimulus), places), 4 * (places - 0.5)
            columns = np.c_[_sample(content, places), centre, offsets, offsets**2 - 4 / 3].astype(np.float32)
            grid[index] = columns[: len(_GRID)]
            fixated.append(columns[len(_GRID) :])
    gaze = Gaze(
        np.concatenate(fixated),
        np.repeat(np.arange(len(stimuli)), list(map(len, fixated))),
        np.concatenate([pooled[stimulus.name].subject for stimulus in stimuli]),
        np.concatenate([np.full(len(found), number) for s in stimuli for number, found in looks[Path(s.name)]]),
    )
    return Design(grid, gaze, directions, anchor, tuple(notes))


def _sample_images(looks: Mapping[Path, list[tuple[int, Fixations]]]) -> list[Path]:
    """At most `MAX_IMAGES`. Only the large groups of images are thinned, lest a small one lose most of its own."""
    groups: dict[tuple[int, ...], list[Path]] = {}
    for path, seen in looks.items():
        groups.setdefault(tuple(number for number, _ in seen), []).append(path)
    kept: set[Path] = set()
    for place, paths in enumerate(sorted(groups.values(), key=len)):
        share = min(len(paths), (MAX_IMAGES - len(kept)) // (len(groups) - place))
        kept.update(paths[index * len(paths) // share] for index in range(share))
    return [path for path in looks if path in kept]


def _directions(
    model: FactorizedModel, stimuli: Sequence[Stimulus], points: dict[str, NDArray], spool: Spool, progress: Progress
) -> tuple[NDArray, NDArray]:
    """The leading principal axes of the concepts' summed bases, and what the model's own weights have beyond them.

    The axes of the single bases would miss a concept that is spread over many, and blame its neighbours instead.
    """

    def cells() -> Iterator[NDArray]:
        random = np.random.default_rng(0)
        for stimulus in progress.track(spread_sample(tuple(stimuli), _AXES_IMAGES), "Finding the bases' main axes"):
            features = spool[stimulus.name]
            yield model.activations(
                features[maps.cells(telling_points(points[stimulus.name], random), features.shape[:2])]
            )

    variances, axes = principal_axes(cells())
    # For weights w, the length of w @ root is the spread of their map.
    root, alignment = axes * np.sqrt(variances.clip(0)), required_alignment(model)
    responsive = alignment.response.clip(0).astype(float)
    responsive /= np.linalg.norm(responsive, axis=1, keepdims=True).clip(1e-30)
    responsive *= np.sqrt([[concept.images] for concept in alignment.concepts])
    mixtures, spreads, unit = np.linalg.svd(responsive @ root, full_matrices=False)
    if not (kept := min(_AXES, int((spreads > 1e-3 * spreads[0]).sum()))):
        raise UserError("The images are blank to the model, so no concept can be measured in them.")
    own = model.trained.weights * model.trained.priors[0].gain
    directions, anchor = responsive.T @ mixtures[:, :kept] / spreads[:kept], unit[:kept] @ (own @ root)
    rest = own - directions @ anchor
    if (spread := np.linalg.norm(rest @ root)) > 1e-3:
        return np.c_[directions, rest / spread], np.r_[anchor, spread]
    return directions, anchor


def _sample(layers: NDArray, places: NDArray) -> NDArray:
    """(places, K) from (K, rows, columns)."""
    return np.stack([maps.sample(layer, places) for layer in layers], 1)
