"""Image files, as the viewer saw them: upright, opaque, 8-bit RGB."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from ..errors import UserError
from ..files import sha256

Rgb = NDArray[np.uint8]
"""(height, width, 3), 0..255."""

OVERLAY = ".overlay.jpg"
"""How the pictures of `predict --overlay` end."""
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp")
MAX_PIXELS = 170_000_000
# Pillow would warn of images that are well within this limit.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF")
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

    @classmethod
    def open(cls, path: Path | str, name: str | None = None) -> Stimulus:
        """Reads only the file's header."""
        path = Path(path)
        with _opened(path) as image:
            width, height = image.size[::-1] if _orientation(image) >= 5 else image.size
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
    with _opened(Path(path)) as file:
        turn = _TURNS.get(_orientation(file))
        if longest:
            file.draft(None, (longest, longest))
        image = _as_rgb(file)
        if longest and (scale := longest / max(image.size)) < 1:
            # Pillow's own thumbnail can leave a very thin image without rows.
            width, height = (max(1, round(side * scale)) for side in image.size)
            image = image.resize((width, height), reducing_gap=2)
        return np.array(image if turn is None else image.transpose(turn))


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


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    too_large = f"{path} has more than {MAX_PIXELS // 10**6} megapixels, which is the limit."
    try:
        # Given a path, Pillow maps uncompressed TIFFs into memory, and scrambles those that are to be turned.
        with path.open("rb") as file, Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UserError(too_large)
            yield image
    except Image.DecompressionBombError as error:
        raise UserError(too_large) from error
    except UnidentifiedImageError as error:
        raise UserError(f"{path} is not a JPEG, PNG, TIFF, WebP or BMP image.") from error
    except (OSError, SyntaxError, ValueError, LookupError, EOFError, struct.error) as error:
        raise UserError(f"Cannot read the image {path}: {getattr(error, 'strerror', None) or error}.") from error


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied. Pillow applies a TIFF's itself."""
    if image.format == "TIFF":
        return 1
    # PNG's own getexif decodes every pixel.
    orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    return orientation if orientation in _TURNS else 1


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow's conversion clips deep grey images at 255.
        values = np.nan_to_num(np.asarray(image, np.float32))
        white = (
            65535
            if image.mode.startswith("I;16")
            else next((limit for limit in (1, 255, 65535) if values.max() <= limit), values.max())
        )
        image = Image.fromarray((values * (255 / white)).clip(0, 255).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
