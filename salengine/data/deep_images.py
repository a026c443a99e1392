"""PNG and TIFF files with more than 8 bits a channel, which Pillow cuts short, clips or refuses."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_DEPTH_AT = 24
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB = 0, 1, 2
"""TIFF's photometric interpretations."""
_SEPARATE_PLANES = 2
_OVERSHOOT = 1.25
"""Filtering leaves floating-point pixels a little beyond white."""


def deep_tiff_size(path: Path) -> tuple[int, int] | None:
    """The upright (width, height) of a deep TIFF, from its header. None for any other file."""
    if not (page := _deep_tiff_page(path)):
        return None
    size = page.imagewidth, page.imagelength
    return size[::-1] if page.tags.valueof("Orientation", 1) >= 5 else size


def read_deep(path: Path) -> NDArray | None:
    """The values of a deep file, in which more is brighter. None for any other file.

    They are (rows, columns, channels), with grey or RGB and then perhaps alpha. A TIFF's come upright.
    """
    with path.open("rb") as file:
        header = file.read(_PNG_DEPTH_AT + 1)
    if header.startswith(_PNG_SIGNATURE):
        return _decode(path) if header[_PNG_DEPTH_AT:] == bytes([16]) else None
    if not (page := _deep_tiff_page(path)):
        return None
    # OpenCV has the codecs that tifffile lacks, such as LZW, but garbles these kinds.
    unusual = page.samplesperpixel == 2 or page.dtype == np.float16
    in_planes = page.samplesperpixel > 1 and page.planarconfig == _SEPARATE_PLANES
    values = _decode_with_tifffile(path) if unusual or in_planes else _decode(path)
    if page.photometric == _WHITE_IS_ZERO:
        values = values.astype(np.float64)
        values[..., 0] = _white_level(values[..., 0].astype(page.dtype)) - values[..., 0]
    return values


def to_eight_bits(values: NDArray) -> NDArray[np.uint8]:
    """From `read_deep`'s values to 0..255, with the same channels."""
    colours = 3 if values.shape[2] >= 3 else 1
    result = np.empty(values.shape, np.uint8)
    result[..., :colours] = _scaled(values[..., :colours])
    if values.shape[2] > colours:
        result[..., colours:] = _scaled(values[..., colours:])
    return result


def _scaled(values: NDArray) -> NDArray:
    values = np.nan_to_num(values, posinf=0, neginf=0) if values.dtype.kind == "f" else values
    white = _white_level(values)
    # Gratings and noise are often stored as contrast, from -1 to 1.
    black = -white if values.min() < -white * (_OVERSHOOT - 1) else 0
    return ((values.astype(np.float32) - black) * (255 / (white - black))).clip(0, 255).round()


def _white_level(values: NDArray) -> float:
    """The value that stands for white. Files seldom say how many of their bits are in use, so the peak decides."""
    peak = max(float(np.nanmax(values)), -float(np.nanmin(values)))
    if values.dtype.kind == "f":
        level = next((level for level in (1, 255, 4095, 65535) if peak <= level * _OVERSHOOT), peak)
        # What is far from every usual scale, such as radiance, is shown up to its peak.
        return peak if level > 1 and peak < level / 8 else level
    if peak > 255 and not ((values % 257).any() and (values % 256).any()):
        return max(peak, 65535)  # It was widened from 8 bits, so if it is dark it is meant to be.
    # 14 bits look like a dark 16-bit picture, unless they reach their white.
    levels = (1, 255, 1023, 4095, 16383 if peak > 0.9 * 16383 else 0, 65535)
    return next((level for level in levels if peak <= level), peak)


def _deep_tiff_page(path: Path) -> Any:
    with path.open("rb") as file:
        if file.read(4) not in _TIFF_SIGNATURES:
            return None
    import tifffile

    try:
        with tifffile.TiffFile(path) as tiff:
            page = tiff.pages.first
            page.tags.valueof("Orientation")  # Read while the file is open.
    except (TypeError, ArithmeticError) as error:
        raise ValueError("its header is damaged") from error
    deep = page.dtype is not None and page.dtype.itemsize > 1 and page.bitspersample == 8 * page.dtype.itemsize
    return page if deep and page.photometric in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB) else None


def _decode(path: Path) -> NDArray:
    import cv2

    # OpenCV cannot open every Unicode path on Windows.
    values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        raise ValueError("its pixels are damaged")
    if values.ndim == 2:
        return values[..., None]
    blue_first = [2, 1, 0, 3][: values.shape[2]]
    return values[..., blue_first]


def _decode_with_tifffile(path: Path) -> NDArray:
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        values, orientation = page.asarray(), page.tags.valueof("Orientation", 1)
    values = np.moveaxis(values, page.axes.index("S"), 2) if "S" in page.axes else values[..., None]
    if orientation >= 5:
        values = values.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        values = values[:, ::-1]
    return values[::-1] if orientation in (3, 4, 7, 8) else values
