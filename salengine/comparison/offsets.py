"""Each viewer's tracker offset: the shift of their fixations that fits a model's density best.

Looking at mouths in place of eyes moves gaze as an offset does. So fixations near large faces, and near areas that are
being tested, count for little, and the offset comes from how gaze lands on everything else.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import sparse

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..progress import Progress
from .image_maps import ImageMaps, log_likelihood

REACH_DEG = 4
"""The largest offset that is looked for, along each axis."""
MIN_FIXATIONS, MIN_IMAGES = 30, 4
_STEPS_PER_DEGREE = 5
_REACH = REACH_DEG * _STEPS_PER_DEGREE
_SIDE = 2 * _REACH + 1
_FOLDS = 8
_LARGE_FACE_DEG = 2.0
"""In a smaller face, the eyes and the mouth lie closer together than a tracker can tell."""
_NEAR_DEG = 0.75
_PROTECTED_WEIGHT = 0.05
_LARGEST_ERROR_DEG = 0.5


@dataclass(frozen=True)
class Offset:
    px: tuple[float, float]
    """Recorded minus true x and y, in image pixels."""
    degrees: tuple[float, float]
    error_deg: float
    """The standard error, from leaving out images."""


@dataclass(frozen=True)
class OffsetEstimates:
    viewers: dict[str, Offset]
    """A viewer is missing if their gaze is too scarce, or follows the model too loosely, to tell."""
    separable: bool
    """False if the estimates rest on the faces or areas after all, and so may be preferences for their parts."""


def estimate_offsets(
    datasets: Sequence[Dataset], maps: ImageMaps, progress: Progress, protected_areas: Sequence[str] = ()
) -> OffsetEstimates:
    """One offset for each viewer, from all the data sets that they are in."""
    degree_px = _viewers_with_enough_gaze(datasets)
    viewers = {viewer: number for number, viewer in enumerate(degree_px)}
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
        if offset := _offset(folds[:, :, number].sum(1), degree_px[viewer]):
            offsets[viewer] = offset
            evidence += [_sharpness(part, offset.degrees) for part in folds[:, :, number].sum(0)]
    return OffsetEstimates(offsets, bool(evidence[0] >= evidence[1]))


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
        members = sparse.csr_array((np.ones(len(rows), np.float32), (group, np.arange(len(rows)))), (groups, len(rows)))
        return (members @ windows).reshape(groups, _SIDE, _SIDE)[:, ::-1, ::-1]

    def near(self, boxes: NDArray, offsets_deg: NDArray) -> NDArray[np.bool_]:
        """Whether each fixation, less its viewer's offset, lies near one of the (n, 4) boxes."""
        places = (self.places - offsets_deg[self.viewer] * self.dataset.degree_px)[:, None]
        margin = _NEAR_DEG * self.dataset.degree_px
        return ((places >= boxes[:, :2] - margin) & (places <= boxes[:, 2:] + margin)).all(2).any(1)


def _viewers_with_enough_gaze(datasets: Sequence[Dataset]) -> dict[str, float]:
    """Each with the pixels in a degree of their data."""
    fixations: dict[str, list[int]] = {}
    degree_px = {}
    for dataset in datasets:
        for found in dataset.fixations.values():
            for viewer, count in zip(*np.unique(found.subject, return_counts=True), strict=True):
                fixations.setdefault(str(viewer), []).append(count)
                degree_px[str(viewer)] = dataset.degree_px
    enough = (name for name, counts in fixations.items() if len(counts) >= MIN_IMAGES and sum(counts) >= MIN_FIXATIONS)
    return {viewer: degree_px[viewer] for viewer in enough}


def _protected_boxes(looks: _Looks, maps: ImageMaps, names: Sequence[str]) -> NDArray:
    faces = maps[looks.stimulus.path].faces
    large = faces[faces[:, 3] - faces[:, 1] >= _LARGE_FACE_DEG * looks.dataset.degree_px]
    areas = [area.box for area in looks.dataset.areas.get(looks.stimulus.name, ()) if area.name in names]
    return np.r_[large, np.reshape(areas, (-1, 4))]


def _offset(folds: NDArray, degree_px: float) -> Offset | None:
    """From (folds, y, x) surfaces. None if the best shift lies at the limit, or depends on which images are used."""
    folds = folds[folds.any((1, 2))]
    total = folds.sum(0)
    best = _peak(total)
    without_each = np.array([_peak(total - fold) for fold in folds] or [best])
    error = float(np.sqrt(without_each.var(0).sum() * (len(folds) - 1)))
    if len(folds) < 2 or np.abs(best).max() >= REACH_DEG or error > _LARGEST_ERROR_DEG:
        return None
    x, y = best.tolist()
    return Offset((x * degree_px, y * degree_px), (x, y), error)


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
    steps = np.arange(-_REACH, _REACH + 1) / _STEPS_PER_DEGREE
    distance = np.hypot(steps - peak_deg[0], steps[:, None] - peak_deg[1])
    return float(surface[distance < 0.25].mean() - surface[(distance > 0.5) & (distance < 1)].mean())
