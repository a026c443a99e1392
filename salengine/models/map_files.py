"""Finding and reading saliency maps that another program wrote."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..data.images import SUFFIXES, Stimulus, find_files
from ..errors import UserError

_HDF5 = (".hdf5", ".h5")
_KINDS = (".npy", ".npz", ".mat", *_HDF5, ".tif", ".tiff", ".png", ".bmp", ".webp", ".jpg", ".jpeg")
"""Of several maps for one image, the most exact kind is taken."""
_DECORATION = re.compile(r"[ _.-](sal(iency)?_?(map)?|map|pred(iction)?|(log_?)?density)$")


@dataclass(frozen=True)
class MapFile:
    path: Path
    key: str = ""
    """Within an HDF5 file."""

    def __str__(self) -> str:
        return f"{self.key} in {self.path}" if self.key else str(self.path)

    def read(self) -> NDArray[np.float64]:
        """(rows, columns), which may hold minus infinity but nothing else that is not finite."""
        with _reading(self):
            values = self._array()
            if values.dtype.kind not in "biuf":
                raise UserError(f"{self} holds no numbers.")
        values = values.squeeze() if values.ndim > 2 else values
        if (
            values.ndim == 3
            and values.shape[2] == 4
            and np.ptp(values[..., 3])
            and not np.ptp(values[..., :3], (0, 1)).any()
        ):
            values = values[..., 3]
        if values.ndim == 3 and values.shape[2] in (3, 4):
            # JPEG leaves a little colour in a grey picture.
            if np.ptp(values[..., :3], axis=2).mean() > 0.01 * np.ptp(values[..., :3]):
                raise UserError(f"{self} is in colour, and colours give no values. Save the map in grey, or as .npy.")
            values = values[..., :3].mean(2)
        if values.ndim != 2 or not values.size:
            raise UserError(f"{self} has the shape {values.shape}, but a map has rows and columns.")
        values = values.astype(np.float64)
        if not np.isfinite(values.max()):
            raise UserError(f"{self} holds NaN or infinite values.")
        return values

    def _array(self) -> NDArray:
        kind = self.path.suffix.lower()
        if kind in SUFFIXES:
            with (
                self.path.open("rb") as file,
                Image.open(file, formats=("PNG", "JPEG", "TIFF", "WEBP", "BMP")) as image,
            ):
                return np.asarray(
                    image if image.mode.startswith(("I", "F")) or image.mode == "L" else image.convert("RGBA")
                )
        if kind in (".npy", ".npz"):
            with self.path.open("rb") as file:
                content = np.load(file, allow_pickle=False)
                return content if isinstance(content, np.ndarray) else self._only(dict(content))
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


class MapIndex:
    """The maps in a folder, or in one of pysaliency's HDF5 files, by the names of their images."""

    def __init__(self, path: Path):
        self._path = path
        self._by_stem: dict[str, list[tuple[tuple[str, ...], MapFile]]] = defaultdict(list)
        self.files: list[MapFile] = []
        for name, file in _listed(path):
            *folders, last = _parts(name)
            self._by_stem[_stem(last)].append(((*folders, last), file))
            self.files.append(file)
        for stem, entries in list(self._by_stem.items()):
            self._by_stem.setdefault(_stem(_DECORATION.sub("", stem)), entries)
        if not self.files:
            raise UserError(f"{path} holds no maps. They can be images, .npy, .mat or pysaliency's HDF5 files.")

    def find(self, stimulus: Stimulus) -> MapFile:
        *folders, last = place = _parts(stimulus.path.absolute().as_posix())
        # An image's name has folders only where other images share its file name, so a map must have them too.
        needed = len(_parts(stimulus.name)) - 1
        ranked = defaultdict(list)
        entries = [*self._by_stem.get(_stem(last), ())]
        if needed:
            joined = self._by_stem.get(_stem("_".join(place[-needed - 1 :])), ())
            entries += [(place[-needed - 1 :], file) for _, file in joined]
        for (*own_folders, own_last), file in entries:
            pairs = zip(reversed(own_folders), reversed(folders), strict=False)
            agreeing = next((i for i, (a, b) in enumerate(pairs) if a != b), min(len(own_folders), len(folders)))
            if agreeing >= needed:
                kind = _KINDS.index(file.path.suffix.lower())
                exact = own_last == last, _bare(own_last) == _bare(last)
                ranked[agreeing, exact[1], -kind, exact[0], -len(own_folders)].append(file)
        if not ranked:
            raise UserError(f"{self._path} has no map for {stimulus.name}.")
        first, *others = ranked[max(ranked)]
        if others:
            raise UserError(f"Both {first} and {others[0]} could be the map of {stimulus.name}.")
        return first


def _listed(path: Path) -> Iterator[tuple[str, MapFile]]:
    for file in find_files(path, _KINDS) if path.is_dir() else [path]:
        if file.suffix.lower() in _HDF5:
            yield from ((key, MapFile(file, key)) for key in _keys(file))
        elif file.suffix.lower() in _KINDS:
            name = file.relative_to(path) if path.is_dir() else Path(file.name)
            yield name.with_suffix("").as_posix(), MapFile(file)


def _keys(path: Path) -> list[str]:
    import h5py

    keys: list[str] = []
    with _reading(MapFile(path)), h5py.File(path, "r") as file:
        file.visititems(
            lambda key, item: keys.append(key) if isinstance(item, h5py.Dataset) and item.ndim > 1 else None
        )
    return keys


@contextmanager
def _reading(file: MapFile) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # Four libraries, each with many kinds of error for a damaged file.
        reason = "it is no plain array of numbers" if "pickle" in str(error) else error
        raise UserError(f"Cannot read the map {file}: {reason}.") from error


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(unicodedata.normalize("NFC", name).casefold().replace("\\", "/")).parts


def _bare(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(SUFFIXES) else name


def _stem(name: str) -> str:
    return _bare(name).strip()
