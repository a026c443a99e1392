"""Reading saliency maps that another program wrote."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..data.deep_images import read_deep
from ..data.images import FORMATS, SUFFIXES
from ..errors import UserError

HDF5 = (".hdf5", ".h5")
_LOSSY = (".webp", ".avif", ".jpg", ".jpeg")
KINDS = (".npy", ".npz", ".mat", *HDF5, ".tif", ".tiff", ".png", ".bmp", ".gif", *_LOSSY)
"""From the most exact kind of file to the least."""


@dataclass(frozen=True)
class MapFile:
    path: Path
    key: str = ""
    """Within an HDF5 file."""

    def __str__(self) -> str:
        return f"{self.key} in {self.path}" if self.key else str(self.path)

    @property
    def picture(self) -> bool:
        return self.path.suffix.lower() in SUFFIXES

    @property
    def lossy(self) -> bool:
        return self.path.suffix.lower() in _LOSSY

    def read(self) -> NDArray[np.float64]:
        """(rows, columns), which may hold minus infinity but nothing else that is not finite."""
        with _reading(self):
            values = self._array()
            if values.dtype.kind not in "biuf":
                raise UserError(f"{self} holds no numbers.")
        values = values.squeeze() if values.ndim > 2 else values
        if values.ndim == 3 and values.shape[2] in (3, 4):
            values = self._grey(values)
        if values.ndim != 2 or not values.size:
            raise UserError(f"{self} has the shape {values.shape}, but a map has rows and columns.")
        values = values.astype(np.float64)
        if not np.isfinite(values.max()):
            raise UserError(f"{self} holds NaN or infinite values.")
        return values

    def _grey(self, picture: NDArray) -> NDArray:
        """The values that an RGB or RGBA picture shows."""
        colours = picture[..., :3]
        if picture.shape[2] == 4 and np.ptp(picture[..., 3]) and not np.ptp(colours, (0, 1)).any():
            return picture[..., 3]
        # JPEG leaves a little colour in a grey picture.
        if np.ptp(colours, axis=2).mean() > 0.01 * np.ptp(colours):
            raise UserError(f"{self} is in colour, and colours give no values. Save the map in grey, or as .npy.")
        return colours.mean(2, dtype=np.float64)

    def _array(self) -> NDArray:
        kind = self.path.suffix.lower()
        if self.picture:
            if (deep := read_deep(self.path)) is not None:
                return deep[..., [0, 0, 0, 1]] if deep.shape[2] == 2 else deep
            with self.path.open("rb") as file, Image.open(file, formats=FORMATS) as image:
                return np.asarray(image if image.mode in ("L", "I;16") else image.convert("RGBA"))
        if kind in (".npy", ".npz"):
            try:
                with self.path.open("rb") as file:
                    content = np.load(file, allow_pickle=False)
                    return content if isinstance(content, np.ndarray) else self._only(dict(content))
            except ValueError as error:  # NumPy's own message would advise unpickling it.
                raise UserError(
                    f"Cannot read the map {self}: it is cut short, or no plain array of numbers."
                ) from error
        import h5py
        from scipy.io import loadmat

        if not self.key and not h5py.is_hdf5(self.path):
            with self.path.open("rb") as file:
                return self._only(loadmat(file))
        with h5py.File(self.path, "r") as archive:
            if self.key:
                return archive[self.key][()]
            # MATLAB's v7.3 files hold their arrays transposed.
            return self._only({name: one[()].T for name, one in archive.items() if isinstance(one, h5py.Dataset)})

    def _only(self, variables: dict) -> NDArray:
        names = [name for name, value in variables.items() if np.squeeze(value).ndim > 1]
        if len(names) != 1:
            raise UserError(f"{self} should hold one matrix, but has {', '.join(names) or 'none'}.")
        return variables[names[0]]


def hdf5_maps(path: Path) -> list[MapFile]:
    import h5py

    keys: list[str] = []
    with _reading(MapFile(path)), h5py.File(path, "r") as file:
        file.visititems(
            lambda key, item: keys.append(key) if isinstance(item, h5py.Dataset) and item.ndim > 1 else None
        )
    return [MapFile(path, key) for key in keys]


@contextmanager
def _reading(file: MapFile) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # Four libraries, each with many kinds of error for a damaged file.
        raise UserError(f"Cannot read the map {file}: {error}.") from error
