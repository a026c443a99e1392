"""Each trial's share of fixations on regions, as recorded and with the viewers' noise made equal.

Noisy gaze lands less on whatever draws it, which looks like a preference. Four kinds of noise are modelled: strays
anywhere, strays about the centre, and fine and coarse scatter. Each moves the regions' shares, and some signs such as
the model's density at the fixations, in a way that is measured by applying it to the pooled gaze. A viewer's signs then
tell how much of each kind they have, and their shares are moved back by that much. The conditions play no part in it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..models import maps
from ..progress import Progress
from .image_maps import ImageMaps, even_points, log_likelihood
from .trials import Showing, Trials

Regions = Callable[[Showing, NDArray], Mapping[str, NDArray]]
"""For (n, 2) places in an image's pixels, how far each lies in each of the image's regions, from 0 to 1."""

_SCATTER_DEG = (0.6, 1.4)
_SCATTERED = 300
_BLURS_DEG = (0.75, 2.0)
_CENTRE_SPREAD = 0.2
_LIKELY_AMOUNT = 1.0
"""A weak prior on the amount of each kind of noise, for images on which the signs tell little."""
_GRID = even_points(32)
_KINDS, _SIGNS = 2 + len(_SCATTER_DEG), 3 + len(_BLURS_DEG)


@dataclass(frozen=True, eq=False)
class Shares:
    """The arrays are (trials, regions), and NaN for a trial without fixations or an image without the region."""

    names: Sequence[str]
    recorded: NDArray[np.float32]
    adjusted: NDArray[np.float32]
    surface: NDArray[np.float32]
    """The region's share of the trial's image."""
    likelihood: NDArray[np.float64]
    """(trials,) how well the model predicts the fixations, in nats above chance."""


@dataclass(frozen=True, eq=False)
class _Image:
    """The columns of the arrays are the signs, and then the image's regions."""

    names: Sequence[str]
    rows: slice
    trial_means: NDArray
    """(trials, columns)."""
    mean: NDArray
    surface: NDArray
    noise: NDArray
    """(kinds, columns): how the mean changes when all gaze has that kind of noise."""
    covariance: NDArray
    """(columns, columns) over fixations, times the number of trials."""


def measure_shares(trials: Trials, regions: Regions, image_maps: ImageMaps, progress: Progress) -> Shares:
    fixated = [showings for showings in trials.images if any(len(one.gaze.x) for one in showings)]
    images = [_measure_image(showings, regions, image_maps) for showings in progress.track(fixated, "Measuring looks")]
    names = list(dict.fromkeys(name for image in images for name in image.names))
    column_of = {name: column for column, name in enumerate(names)}
    recorded, surface = np.full((2, len(trials), len(names)), np.nan, np.float32)
    likelihood = np.full(len(trials), np.nan)
    # From here on, a region that an image lacks has a share of 0 in it.
    centred = np.zeros((len(trials), _SIGNS + len(names)), np.float32)
    noise, covariance = np.zeros((_KINDS, centred.shape[1])), np.zeros((centred.shape[1],) * 2)
    for image in images:
        own = np.array([column_of[name] for name in image.names], np.intp)
        recorded[image.rows, own], surface[image.rows, own] = image.trial_means[:, _SIGNS:], image.surface[_SIGNS:]
        likelihood[image.rows] = image.trial_means[:, 0]
        columns = np.r_[:_SIGNS, _SIGNS + own]
        centred[image.rows, columns] = image.trial_means - image.mean
        noise[:, columns] += image.noise * (~np.isnan(likelihood[image.rows])).sum()
        covariance[np.ix_(columns, columns)] += image.covariance
    known = ~np.isnan(likelihood)

    layout = trials.layout
    cell = np.unique(layout.viewer * (layout.condition.max() + 1) + layout.condition, return_inverse=True)[1]
    cell_means = np.zeros((cell.max() + 1, centred.shape[1]))
    np.add.at(cell_means, cell[known], centred[known])
    cell_means /= np.bincount(cell, known).clip(1)[:, None]
    fixations = trials.fixations.sum() / len(cell_means)
    amounts = _noise_amounts(cell_means, noise / known.sum(), covariance / known.sum() / fixations)

    adjusted = recorded.copy()
    for image in images:
        own = np.array([column_of[name] for name in image.names], np.intp)
        adjusted[image.rows, own] -= np.einsum(
            "rkt,kr->tr", amounts[own][..., cell[image.rows]], image.noise[:, _SIGNS:]
        )
    return Shares(names, recorded, adjusted, surface, likelihood)


def _noise_amounts(means: NDArray, noise: NDArray, covariance: NDArray) -> NDArray:
    """(regions, kinds, viewers) by generalised least squares, from the viewers' (viewers, columns) centred means.

    For each region, the signs are first freed of their part in it. A preference for the region then leaves them as they
    are, and so cannot pass for noise.
    """
    signs, amounts = slice(_SIGNS), []
    for region in range(_SIGNS, len(covariance)):
        slopes = covariance[signs, region] / max(covariance[region, region], 1e-15)
        free_means, free_noise = (part[:, signs] - np.outer(part[:, region], slopes) for part in (means, noise))
        free_covariance = covariance[signs, signs] - np.outer(slopes, covariance[region, signs])
        weighted = free_noise @ np.linalg.pinv(free_covariance, rcond=1e-6, hermitian=True)
        precision = weighted @ free_noise.T + np.eye(_KINDS) / _LIKELY_AMOUNT**2
        amounts.append(np.linalg.solve(precision, weighted @ free_means.T))
    return np.reshape(amounts, (-1, _KINDS, len(means)))


def _measure_image(showings: Sequence[Showing], regions: Regions, image_maps: ImageMaps) -> _Image:
    first = showings[0]
    size = np.array([first.stimulus.width, first.stimulus.height])
    rows = slice(first.rows.start, showings[-1].rows.stop)
    fixated = np.concatenate([np.c_[one.gaze.x, one.gaze.y] for one in showings])
    trial = np.concatenate([one.gaze.trial + one.rows.start - rows.start for one in showings])
    counts = np.bincount(trial, minlength=rows.stop - rows.start)
    # Every trial counts alike, however many fixations it has.
    weights = 1 / counts[trial] / (counts > 0).sum()

    random = np.random.default_rng(rows.start)
    drawn = np.resize(random.permutation(len(fixated)), _SCATTERED)
    scattered = [
        fixated[drawn] + random.normal(0, sigma * first.dataset.degree_px, (_SCATTERED, 2)) for sigma in _SCATTER_DEG
    ]
    places = np.concatenate([fixated, _GRID * size, *scattered]).clip(0, size - 1e-3)
    inside = regions(first, places)
    degrees = size / first.dataset.degree_px
    signs = _signs(image_maps[first.stimulus.path].density, degrees, places / size)
    values = np.array([*signs, *inside.values()], float).T
    at_fixations, on_grid, at_scattered = np.split(values, np.cumsum([len(fixated), len(_GRID)]))

    mean, surface, central = weights @ at_fixations, on_grid.mean(0), _centre_bias(_GRID)
    noise = [surface - mean, central @ on_grid / central.sum() - mean]
    for moved in np.split(at_scattered, len(_SCATTER_DEG)):
        noise.append(weights[drawn] @ (moved - at_fixations[drawn]) / weights[drawn].sum())
    sums = np.zeros((len(counts), values.shape[1]))
    np.add.at(sums, trial, at_fixations)
    trial_means = sums / np.where(counts > 0, counts, np.nan)[:, None]
    deviations = at_fixations - mean
    covariance = (deviations.T * weights) @ deviations * (counts > 0).sum()
    return _Image(list(inside), rows, trial_means, mean, surface, np.array(noise), covariance)


def _signs(density: maps.Map, degrees: NDArray, points: NDArray) -> list[NDArray]:
    """What tells of noise at (n, 2) points in 0..1, on an image of this width and height in degrees."""
    down, across = np.divide(density.shape, degrees[::-1])
    blurred = [maps.blur(density, sigma * down, sigma * across) for sigma in _BLURS_DEG]
    sharp, *smooth = (maps.sample(values, points) for values in (density, *blurred))
    is_stray = 1 / (1 + 4 * smooth[0])
    return [log_likelihood(sharp), *map(log_likelihood, smooth), is_stray, _centre_bias(points)]


def _centre_bias(points: NDArray) -> NDArray:
    return np.exp(-((points - 0.5) ** 2).sum(1) / (2 * _CENTRE_SPREAD**2))
