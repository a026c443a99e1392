"""Each viewer's tracker offset: the shift of their fixations that fits a model's density best.

Looking at mouths in place of eyes moves gaze as an offset does. So fixations near large faces, and near areas that are
being tested, count for little, and the offset comes from how gaze lands on everything else.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.viewings import VIEWER, viewings_of
from ..progress import Progress
from .image_maps import ImageMaps, log_likelihood

REACH_DEG = 4
"""The largest offset that is looked for, along each axis."""
_FEWEST_FIXATIONS = 10
_RELIABLE_FIXATIONS, _RELIABLE_IMAGES = 30, 4
_STEPS_PER_DEGREE = 5
_REACH = REACH_DEG * _STEPS_PER_DEGREE
_SIDE = 2 * _REACH + 1
_STEPS = np.arange(-_REACH, _REACH + 1) / _STEPS_PER_DEGREE
_FOLDS = 8
_LARGE_FACE_DEG = 2.0
"""In a smaller face, the eyes and the mouth lie closer together than a tracker can tell."""
_NEAR_DEG = 0.75
_PROTECTED_WEIGHT = 0.05
_LARGEST_ERROR_DEG = 0.5
_DRIFT_DEG, _SLIP_DEG, _SLIP_CHANCE = 0.25, 1.5, 0.02
"""A trial's offset mostly drifts a little from its viewer's, and now and then slips far."""
_TRIAL_EVIDENCE = 0.6
"""A trial's fixations return to the same places, so each counts for less than an independent one."""


@dataclass(frozen=True)
class Offset:
    px: tuple[float, float]
    """Recorded minus true x and y, in image pixels."""
    degrees: tuple[float, float]
    error_deg: float | None
    """The standard error, from leaving out images."""
    reliable: bool
    """False if the gaze is too scarce, or follows the model too loosely, for the offset to be used."""


@dataclass(frozen=True)
class OffsetEstimates:
    viewers: dict[str, Offset]
    """A viewer with hardly any gaze is missing."""
    separable: bool
    """False if the estimates rest on the faces or areas after all, and so may be preferences for their parts."""

    @property
    def reliable(self) -> dict[str, Offset]:
        return {viewer: offset for viewer, offset in self.viewers.items() if offset.reliable}


def estimate_offsets(
    datasets: Sequence[Dataset], maps: ImageMaps, progress: Progress, protected_areas: Sequence[str] = ()
) -> OffsetEstimates:
    """One offset for each viewer, from all the data sets that they are in."""
    amounts = _amounts_of_gaze(datasets)
    viewers = {viewer: number for number, viewer in enumerate(amounts)}
    if not viewers:
        return OffsetEstimates({}, True)
    looks = [_Looks(dataset, stimulus, viewers) for dataset in datasets for stimulus in dataset.fixated]
    # Which fixations lie near a face depends on the offset, so a first estimate takes all alike.
    everything = np.zeros((len(viewers), _SIDE, _SIDE), np.float32)
    for one in progress.track(looks, "Estimating offsets"):
        everything += one.surfaces(maps, one.viewer, len(viewers))
    rough = np.array([_peak(surface) for surface in everything])

    folds = np.zeros((_FOLDS, 2, len(viewers), _SIDE, _SIDE), np.float32)
    for number, one in enumerate(progress.track(looks, "Refining offsets")):
        is_protected = one.near(_protected_boxes(one, maps, protected_areas), rough)
        surfaces = one.surfaces(maps, one.viewer + len(viewers) * is_protected, 2 * len(viewers))
        folds[number % _FOLDS] += surfaces.reshape(folds.shape[1:])
    folds[:, 1] *= _PROTECTED_WEIGHT

    offsets, evidence = {}, np.zeros(2)
    for viewer, number in viewers.items():
        offsets[viewer] = offset = _offset(folds[:, :, number].sum(1), amounts[viewer])
        if offset.reliable:
            evidence += [_sharpness(part, offset.degrees) for part in folds[:, :, number].sum(0)]
    return OffsetEstimates(offsets, bool(evidence[0] >= evidence[1]))


def trial_offsets(
    dataset: Dataset, stimulus: Stimulus, maps: ImageMaps, viewers: Mapping[str, Offset]
) -> NDArray[np.float64]:
    """(viewings, 2) offsets in degrees on one image, and NaN for a viewer who has none.

    A few fixations tell little, so a trial's offset stays near its viewer's unless they clearly say otherwise.
    """
    viewings = viewings_of(dataset, stimulus.name)
    names = viewings.columns[VIEWER].tolist()
    usual = np.array([viewers[name].degrees if name in viewers else (np.nan, np.nan) for name in names])
    looks = _Looks(dataset, stimulus, dict.fromkeys(names, 0))
    surfaces = _TRIAL_EVIDENCE * looks.surfaces(maps, viewings.of_fixation, len(viewings)).astype(float)
    squares = (_STEPS - usual[:, 0, None, None]) ** 2 + (_STEPS[:, None] - usual[:, 1, None, None]) ** 2
    prior = sum(
        chance / spread**2 * np.exp(-squares / (2 * spread**2))
        for chance, spread in ((1 - _SLIP_CHANCE, _DRIFT_DEG), (_SLIP_CHANCE, _SLIP_DEG))
    )
    posterior = prior * np.exp(surfaces - surfaces.max((1, 2), keepdims=True))
    return np.c_[posterior.sum(1) @ _STEPS, posterior.sum(2) @ _STEPS] / posterior.sum((1, 2))[:, None]


@dataclass
class _Amount:
    """Of one viewer's gaze."""

    degree_px: float
    fixations: int = 0
    images: int = 0


class _Looks:
    """The fixations of the chosen viewers on one image."""

    def __init__(self, dataset: Dataset, stimulus: Stimulus, viewers: dict[str, int]):
        self.dataset, self.stimulus = dataset, stimulus
        found = dataset.fixations[stimulus.name]
        viewer = np.array([viewers.get(name, -1) for name in found.subject.tolist()])
        self.viewer, self.places = viewer[viewer >= 0], np.c_[found.x, found.y][viewer >= 0]

    def surfaces(self, maps: ImageMaps, group: NDArray, groups: int) -> NDArray:
        """(groups, y, x): the summed log likelihood of each group's fixations once each offset is subtracted."""
        step = self.dataset.degree_px / _STEPS_PER_DEGREE
        density = maps[self.stimulus.path].density
        across, down = density.shape[1] / self.stimulus.width * step, density.shape[0] / self.stimulus.height * step
        # Cell (0, 0) of the resampled map lies one reach above and to the left of the image's corner.
        to_density = np.array([[across, 0, -_REACH * across - 0.5], [0, down, -_REACH * down - 0.5]])
        size = round(self.stimulus.width / step) + _SIDE, round(self.stimulus.height / step) + _SIDE
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        resampled = cv2.warpAffine(log_likelihood(density), to_density, size, None, flags, cv2.BORDER_REPLICATE)
        columns, rows = np.rint(self.places / step).astype(np.intp).T
        windows = sliding_window_view(resampled, (_SIDE, _SIDE))[rows, columns].reshape(len(rows), _SIDE**2)
        present, member = np.unique(group, return_inverse=True)
        sums = np.zeros((groups, _SIDE**2), np.float32)
        sums[present] = np.eye(len(present), dtype=np.float32)[:, member] @ windows
        # Subtracting an offset moves a fixation the other way.
        return sums[:, ::-1].reshape(groups, _SIDE, _SIDE)

    def near(self, boxes: NDArray, offsets_deg: NDArray) -> NDArray[np.bool_]:
        """Whether each fixation, less its viewer's offset, lies near one of the (n, 4) boxes."""
        places = (self.places - offsets_deg[self.viewer] * self.dataset.degree_px)[:, None]
        margin = _NEAR_DEG * self.dataset.degree_px
        return ((places >= boxes[:, :2] - margin) & (places <= boxes[:, 2:] + margin)).all(2).any(1)


def _amounts_of_gaze(datasets: Sequence[Dataset]) -> dict[str, _Amount]:
    """For the viewers who have enough for an estimate. A name on only one of many images is just one scanpath."""
    amounts: dict[str, _Amount] = {}
    for dataset in datasets:
        for found in dataset.fixations.values():
            for viewer, count in zip(*np.unique(found.subject, return_counts=True), strict=True):
                amount = amounts.setdefault(str(viewer), _Amount(dataset.degree_px))
                amount.fixations += int(count)
                amount.images += 1
    fewest_images = min(2, max(len(dataset.fixations) for dataset in datasets))
    return {v: one for v, one in amounts.items() if one.fixations >= _FEWEST_FIXATIONS and one.images >= fewest_images}


def _protected_boxes(looks: _Looks, maps: ImageMaps, names: Sequence[str]) -> NDArray:
    faces = maps[looks.stimulus.path].faces
    large = faces[faces[:, 3] - faces[:, 1] >= _LARGE_FACE_DEG * looks.dataset.degree_px]
    areas = [area.box for area in looks.dataset.areas.get(looks.stimulus.name, ()) if area.name in names]
    return np.r_[large, np.reshape(areas, (-1, 4))]


def _offset(folds: NDArray, amount: _Amount) -> Offset:
    """From (folds, y, x) surfaces. It is unreliable if it lies at the limit, or depends on which images are used."""
    folds = folds[np.ptp(folds, axis=(1, 2)) > 1e-3]
    if not len(folds):
        return Offset((0, 0), (0, 0), None, reliable=False)
    total = folds.sum(0)
    x, y = _peak(total).tolist()
    without_each = np.array([_peak(total - fold) for fold in folds])
    error = float(np.sqrt(without_each.var(0).sum() * (len(folds) - 1))) if len(folds) > 1 else None
    is_enough = amount.fixations >= _RELIABLE_FIXATIONS and amount.images >= _RELIABLE_IMAGES
    is_clear = error is not None and error <= _LARGEST_ERROR_DEG and max(abs(x), abs(y)) < REACH_DEG
    return Offset((x * amount.degree_px, y * amount.degree_px), (x, y), error, is_enough and is_clear)


def _peak(surface: NDArray) -> NDArray:
    """Its x and y in degrees. Between steps, it is the top of a parabola through the three highest."""
    row, column = np.unravel_index(surface.argmax(), surface.shape)
    place = np.array([column, row], float)
    if min(row, column) > 0 and max(row, column) < _SIDE - 1:
        for axis, line in enumerate((surface[row, column - 1 : column + 2], surface[row - 1 : row + 2, column])):
            before, top, after = line.astype(float)
            place[axis] += (after - before) / (2 * (2 * top - before - after) or 1)
    return (place - _REACH) / _STEPS_PER_DEGREE


def _sharpness(surface: NDArray, peak_deg: tuple[float, float]) -> float:
    """By how much the log likelihood falls, on average, half a degree to a degree from the peak."""
    distance = np.hypot(_STEPS - peak_deg[0], _STEPS[:, None] - peak_deg[1])
    return float(surface[distance < 0.25].mean() - surface[(distance > 0.5) & (distance < 1)].mean())
