"""Image files, as the viewer saw them: upright, opaque, 8-bit RGB."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from ..errors import UserError
from ..files import sha256
from .deep_images import deep_tiff_size, read_deep, to_eight_bits

Rgb = NDArray[np.uint8]
"""(height, width, 3), 0..255."""

OVERLAY = ".overlay.jpg"
"""How the pictures of `predict --overlay` end."""
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif", ".avif")
MAX_PIXELS = 170_000_000
# Pillow would warn of images that are well within this limit.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Stimulus:
    """An image file and its upright size. `name` is unique within a data set."""

    name: str
    path: Path
    width: int
    height: int
    viewport: str = field(default="auto", compare=False)
    """How it is cut into screens, if it is a long page. See `screens.screens_of`."""

    @classmethod
    def open(cls, path: Path | str, name: str | None = None) -> Stimulus:
        """Reads only the file's header."""
        path = Path(path)
        with _reading(path):
            width, height = _upright_size(path)
        return cls(name or path.name, path, width, height)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    def pixels(self, longest: int | None = None) -> Rgb:
        """As from `load_image`, for showing under fixations, which would miss an image of another size."""
        if Stimulus.open(self.path).shape != self.shape:
            raise UserError(f"{self.path} has changed size since it was opened. Open it again.")
        return load_image(self.path, longest)

    def digest(self) -> str:
        """SHA-256 of the file's present content."""
        try:
            status = self.path.stat()
            return _digest(self.path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        except OSError as error:
            raise UserError(f"Cannot read {self.path}: {error.strerror}.") from error


def load_image(path: Path | str, longest: int | None = None) -> Rgb:
    """The pixels, shrunk to at most `longest` on a side if that is given. Transparency shows white."""
    path = Path(path)
    with _reading(path):
        image, orientation = _decode(path, longest)
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        if image.mode != "RGB":
            image = image.convert("RGB")
    if longest and (scale := longest / max(image.size)) < 1:
        # Pillow's own thumbnail can leave a very thin image without rows.
        width, height = (max(1, round(side * scale)) for side in image.size)
        image = image.resize((width, height), reducing_gap=2)
    return np.array(image.transpose(_TURNS[orientation]) if orientation in _TURNS else image)


def find_images(folder: Path) -> list[Path]:
    return find_files(folder, SUFFIXES)


def find_files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Files in and below a folder and its links, by name, without hidden ones, Excel's `~$` locks or our overlays."""
    found, root = [], folder.resolve()
    seen = set(root.parents)
    for parent, folders, files in os.walk(folder, followlinks=True):
        place = Path(parent).resolve()
        # Links may form a loop, or lead to what is there anyway.
        if place in seen or (place.is_relative_to(root) and place != root / Path(parent).relative_to(folder)):
            folders.clear()
            continue
        seen.add(place)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        wanted = (name for name in files if name.lower().endswith(suffixes) and not name.endswith(OVERLAY))
        found += [Path(parent, name) for name in wanted if not name.startswith((".", "~$"))]
    return sorted(found)


@lru_cache(maxsize=1 << 16)
def _digest(path: Path, *_version: int) -> str:
    return sha256(path)


def _upright_size(path: Path) -> tuple[int, int]:
    if size := deep_tiff_size(path):
        return _within_limit(size)
    with _opened(path) as image:
        return image.size[::-1] if _orientation(image) >= 5 else image.size


def _decode(path: Path, longest: int | None) -> tuple[Image.Image, int]:
    """The pixels with 8 bits a channel, and the orientation that is still to be applied."""
    if size := deep_tiff_size(path):
        _within_limit(size)
        return _from_deep(read_deep(path)), 1
    with _opened(path) as image:
        orientation = _orientation(image)
        if image.format == "PNG" and (values := read_deep(path)) is not None:
            return _from_deep(values), orientation
        if longest:
            image.draft(None, (longest, longest))
        image.load()
        if image.mode == "I;16":  # Pillow widens a TIFF of 12 packed bits to this.
            return _from_deep(np.asarray(image)[..., None]), orientation
        return image, orientation


def _from_deep(values: NDArray | None) -> Image.Image:
    assert values is not None
    pixels = to_eight_bits(values)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def _within_limit(size: tuple[int, int]) -> tuple[int, int]:
    if size[0] * size[1] > MAX_PIXELS:
        raise Image.DecompressionBombError
    return size


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    # Given a path, Pillow maps uncompressed TIFFs into memory, and scrambles those that are to be turned.
    with path.open("rb") as file, Image.open(file, formats=FORMATS) as image:
        _within_limit(image.size)
        yield image


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Turns the libraries' errors into ones that name the file."""
    try:
        yield
    except Image.DecompressionBombError as error:
        raise UserError(f"{path} has more than {MAX_PIXELS // 10**6} megapixels, which is the limit.") from error
    except UnidentifiedImageError as error:
        raise UserError(f"{path} is not a JPEG, PNG, TIFF, WebP, BMP, GIF or AVIF image.") from error
    except (OSError, SyntaxError, ValueError, LookupError, EOFError, RuntimeError, struct.error) as error:
        raise UserError(f"Cannot read the image {path}: {getattr(error, 'strerror', None) or error}.") from error


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied. Pillow applies a TIFF's itself."""
    if image.format == "TIFF":
        return 1
    # PNG's own getexif decodes every pixel.
    orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    return orientation if orientation in _TURNS else 1
