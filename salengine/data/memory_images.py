"""Images that a program holds in memory. Each gets a file, so that it is read and cached like any other."""

from __future__ import annotations

import hashlib
import io
import tempfile
import weakref
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageOps

from ..errors import UserError
from ..files import write_bytes
from ..settings import data_folder
from .images import Stimulus

_CHANNELS = (1, 3, 4)
_ROUNDING = 0.05
"""How far resampling may have pushed values beyond their range, as a share of it."""


def temporary_stimulus(image: Image.Image | ArrayLike, viewport: str = "auto", name: str = "") -> Stimulus:
    """Its file is deleted with it."""
    content = _encoded(image, compression=0)
    with tempfile.NamedTemporaryFile(suffix=".png", delete=False) as file:
        file.write(content)
    name = name or Path(getattr(image, "filename", "") or "image").name
    stimulus = replace(Stimulus.open(file.name, name), viewport=viewport)
    weakref.finalize(stimulus, stimulus.path.unlink, missing_ok=True)
    return stimulus


def lasting_folder(images: Mapping[str, Image.Image | ArrayLike]) -> Path:
    """A folder with a file for each name. It lies among the user's data, since a saved study will point to it."""
    contents = {f"{Path(name).stem}.png": _encoded(image, compression=1) for name, image in images.items()}
    if len(contents) < len(images):
        raise UserError("Two of the images' names differ only in their folder or their ending. Rename one.")
    digest = hashlib.sha256()
    for name, content in contents.items():
        digest.update(name.encode() + content)
    folder = data_folder() / "Pasted" / digest.hexdigest()[:16] / "images"
    for name, content in contents.items():
        if not (folder / name).exists():
            write_bytes(folder / name, content)
    return folder


def _encoded(image: Image.Image | ArrayLike, compression: int) -> bytes:
    if not isinstance(image, Image.Image):
        picture = Image.fromarray(_pixels(np.asarray(image)))
    elif image.mode.startswith(("I", "F")):
        picture = Image.fromarray(_pixels(np.asarray(ImageOps.exif_transpose(image))))
    else:
        picture = ImageOps.exif_transpose(image).convert("RGBA" if image.has_transparency_data else "RGB")
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=compression)
    return file.getvalue()


def _pixels(values: NDArray) -> NDArray[np.uint8]:
    """(height, width) or (height, width, channels) of 0..255, from an array in any usual layout and range."""
    if values.ndim == 3 and values.shape[0] in _CHANNELS and values.shape[2] not in _CHANNELS:
        values = values.transpose(1, 2, 0)
    shaped = values.ndim == 2 or (values.ndim == 3 and values.shape[2] in _CHANNELS)
    if not shaped or not values.size or values.dtype.kind not in "biuf":
        raise UserError(
            f"An array of {values.dtype} with the shape {values.shape} is not an image. Give a path, a PIL image, or "
            "numbers as (height, width) or (height, width, 3)."
        )
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    if values.dtype == np.uint8:
        return values
    low, high = float(values.min()), float(values.max())
    whites = {"b": (1,), "f": (1, 255)}.get(values.dtype.kind, (255, 1023, 4095, 16383, 65535))
    fitting = [white for white in whites if -_ROUNDING * white <= low and high <= (1 + _ROUNDING) * white]
    # Values that were normalised for a network lie around 0, and would come out black.
    if not fitting or low < -_ROUNDING * high:
        raise UserError(f"This image's values run from {low:g} to {high:g}. Give them as 0 to 1, or as 0 to 255.")
    return (values * (255 / fitting[0])).clip(0, 255).round().astype(np.uint8)
