"""RARE, after Riche et al. 2013: rare colours and rare Gabor energy, fused by how peaked their maps are."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from ...data.images import Rgb, Stimulus, load_image
from ...progress import Progress
from ..base import Prediction
from ..maps import Map, Shape, blur, resize, unit_range
from ..tuning import PlainModel, Tuning

_SIDE = 128
_MARGIN = 16
_FADE = 10
_BINS = 16
_PYRAMID_LEVELS = 4
_ORIENTATIONS = 8
_WAVELENGTHS = (3, 5, 8)
"""In pixels of the working size."""
_KEPT = 0.3
"""A map is dropped if it is less peaked than this share of the best."""
_NOISE = 2.0
"""A channel that varies by fewer grey levels holds only rounding, as a grey image's colour channels do."""


class Rare(PlainModel):
    name = "rare"
    version = "rare/1"

    def __init__(self) -> None:
        self.calibration = Tuning.shipped(self.name).calibration

    def prepare(self, stimulus: Stimulus) -> Prediction:
        """With no network to share, all the work is done here, where images run side by side."""
        return rare(load_image(stimulus.path, 2 * _SIDE))

    def compute(self, prepared: Sequence[Prediction], progress: Progress) -> list[Prediction]:
        return list(prepared)


def rare(image: Rgb) -> Prediction:
    """The map in 0..1 at the working size, with the colour and texture maps as layers."""
    scale = _SIDE / max(image.shape[:2])
    shape = max(8, round(image.shape[0] * scale)), max(8, round(image.shape[1] * scale))
    colours, textures = [], []
    for channel in _principal_channels(resize(image, shape)):
        colours.append(_rarity(channel))
        textures.append(_fuse([_fuse([_rarity(one) for one in scale]) for scale in _gabor_energy(channel)]))
    channels = [_fuse(pair, ranked=False) for pair in zip(colours, textures, strict=True)]
    layers = {"Colour rarity": _fuse(colours), "Texture rarity": _fuse(textures)}
    # Filters see mirrored pixels near the edge, and what they find there is faded out.
    down, across = (np.minimum(np.arange(n) + 0.5, n - 0.5 - np.arange(n)).clip(max=_FADE) for n in shape)
    return Prediction(unit_range(blur(_fuse(channels) * np.outer(down, across).astype(np.float32), 2, 2)), layers)


def _principal_channels(image: NDArray) -> list[Map]:
    """The image along the axes of its own colours, the widest first."""
    pixels = image.reshape(-1, 3) - image.mean((0, 1))
    axes = np.linalg.eigh(pixels.T @ pixels)[1][:, ::-1]
    first, *others = (axes.T @ pixels.T).reshape(3, *image.shape[:2])
    if np.ptp(first) <= _NOISE:
        return [np.zeros_like(first)]
    return [first, *(channel for channel in others if np.ptp(channel) > _NOISE)]


def _gabor_energy(channel: Map) -> NDArray[np.float32]:
    """(scales, orientations, rows, columns)."""
    rows, columns = channel.shape
    padded = np.pad(
        channel, [(_MARGIN, fft.next_fast_len(n + 2 * _MARGIN) - n - _MARGIN) for n in (rows, columns)], "symmetric"
    )
    responses = fft.ifft2(fft.fft2(padded) * _gabor_bank(padded.shape), overwrite_x=True)
    return np.abs(responses[..., _MARGIN : _MARGIN + rows, _MARGIN : _MARGIN + columns])


@lru_cache(maxsize=4)
def _gabor_bank(shape: Shape) -> NDArray[np.float32]:
    """In the frequency domain, where a Gabor filter is a Gaussian around its frequency."""
    frequencies = fft.fftfreq(shape[1]) + 1j * fft.fftfreq(shape[0])[:, None]
    centres = np.outer(1 / np.array(_WAVELENGTHS), np.exp(1j * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS))
    distances = np.abs(frequencies / centres[..., None, None] - 1)
    return np.exp(np.maximum(-0.5 * (distances / 0.28) ** 2, -20)).astype(np.float32)


def _rarity(values: Map) -> Map:
    """Minus the log of each value's share of the histogram, that share being the mean over a pyramid."""
    levels = [np.asarray(cv2.normalize(values, values.copy(), 0, _BINS - 0.001, cv2.NORM_MINMAX))]
    for _ in range(_PYRAMID_LEVELS - 1):
        levels.append(np.asarray(cv2.pyrDown(levels[-1])))
    bins = [level.astype(np.uint8) for level in levels]
    shares = sum(np.bincount(level.ravel(), minlength=_BINS)[:_BINS] / level.size for level in bins) / len(bins)
    return unit_range(-np.log(np.maximum(shares, 1e-9), dtype=np.float32).take(bins[0], mode="clip"))


def _fuse(parts: Sequence[Map], ranked: bool = True) -> Map:
    """Maps in 0..1, weighted by (max - mean)^2 or by their rank in that."""
    peakedness = np.array([(part.max() - part.mean()) ** 2 for part in parts])
    weights = (peakedness.argsort().argsort() + 1) * (peakedness >= _KEPT * peakedness.max()) if ranked else peakedness
    return unit_range(np.einsum("n,nij->ij", weights.astype(np.float32), np.stack(parts)))
