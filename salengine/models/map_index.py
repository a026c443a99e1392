"""Finding each image's map among the files that another program wrote."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from ..data.images import SUFFIXES, Stimulus, find_files
from ..data.names import ImageIndex, has_image_ending, name_fit, name_key, name_parts
from ..errors import UserError
from . import maps
from .map_files import HDF5, KINDS, MapFile, hdf5_maps
from .map_values import as_log_density, as_plain_map

_DECORATION = re.compile(r"[ _.-](sal(iency)?_?(map)?|map|pred(iction)?|(log_?)?density)$", re.IGNORECASE)
_COMPARED_AT = (32, 32)
_SAME_MAP = 0.995
"""The correlation from which two files count as one map in two formats."""


class MapIndex:
    """The maps in a folder, or in one of pysaliency's HDF5 files, by the names of their images."""

    def __init__(self, path: Path):
        self._path = path
        self._names = dict(_listed(path))
        self.files = list(self._names)
        if not self.files:
            raise UserError(f"{path} holds no maps. They can be images, .npy, .mat or pysaliency's HDF5 files.")
        self._by_key: dict[str, list[MapFile]] = defaultdict(list)
        for file, name in self._names.items():
            for key in {name_key(name), name_key(_DECORATION.sub("", name))}:
                self._by_key[key].append(file)
        self._images_in = cache(_images_in)

    def find(self, stimulus: Stimulus) -> MapFile:
        """Raises `UserError` if there is none, or if it is unclear which it is."""
        named = self._best_named(stimulus)
        files = [file for file in named if not file.path.samefile(stimulus.path)]
        if named and not files:
            raise UserError(f"{named[0]} is the image itself. Keep the maps in a folder of their own.")
        if not files:
            raise UserError(f"{self._path} has no map for {stimulus.name}.")
        first, *others = sorted(files, key=lambda file: KINDS.index(file.path.suffix.lower()))
        if rival := next((other for other in others if not _same_map(first, other)), None):
            raise UserError(
                f"Both {first} and {rival} could be the map of {stimulus.name}, and they differ. "
                "Keep one kind of map in the folder."
            )
        owners = self._owners(first, stimulus)
        if len(owners) > 1:
            raise UserError(
                f"{first} could be the map of {' or '.join(owners)}. Put the image's ending in its name, "
                f"as in {stimulus.path.name}{first.path.suffix}."
            )
        return first

    def images_with_maps(self, folder: Path) -> list[Stimulus]:
        """Those of a folder that some map is named after. Their sizes are not read."""
        return [image for name, image in self._images_in(folder).stimuli.items() if name_key(name) in self._by_key]

    def _best_named(self, stimulus: Stimulus) -> list[MapFile]:
        """The files whose names fit the image, of those that agree with the most of its folders."""
        path = str(stimulus.path.absolute())
        names = {file: self._image_name(file, stimulus) for file in self._by_key.get(name_key(path), ())}
        # An image's name has folders only where other images share its file name, so a map must have them too.
        needed = len(name_parts(stimulus.name)) - 1
        if needed:
            joined = "_".join(name_parts(stimulus.name))
            names |= dict.fromkeys(self._by_key.get(name_key(joined), ()), stimulus.name)
        fits = {file: name_fit(name, path) for file, name in names.items() if name}
        folders = max((fit.folders for fit in fits.values()), default=0)
        files = [file for file, fit in fits.items() if fit.folders == folders >= needed]
        if any(fits[file].same_ending for file in files):
            return [file for file in files if fits[file].same_ending or not has_image_ending(names[file])]
        return files

    def _image_name(self, file: MapFile, stimulus: Stimulus) -> str:
        """The map's name without a suffix such as _saliency, or "" if it fits another image of the folder better."""
        owners = self._owners(file, stimulus)
        if owners and stimulus.path.name not in owners:
            return ""
        name = self._names[file]
        return name if name_key(name) == name_key(stimulus.path.name) else _DECORATION.sub("", name)

    def _owners(self, file: MapFile, stimulus: Stimulus) -> list[str]:
        """The images in the stimulus's folder that the map's name fits best."""
        images, name = self._images_in(stimulus.path.parent), self._names[file]
        for spelling in (name, _DECORATION.sub("", name)):
            found = (images.stimuli[owner].path for owner in images.candidates(spelling))
            if owners := [path.name for path in found if not path.samefile(file.path)]:
                return owners
        return []


def _listed(path: Path) -> Iterator[tuple[MapFile, str]]:
    for file in find_files(path, KINDS) if path.is_dir() else [path]:
        if file.suffix.lower() in HDF5:
            yield from ((one, one.key) for one in hdf5_maps(file))
        elif file.suffix.lower() in KINDS:
            name = file.relative_to(path) if path.is_dir() else Path(file.name)
            yield MapFile(file), name.with_suffix("").as_posix()


def _images_in(folder: Path) -> ImageIndex:
    """By name alone: their sizes are not read."""
    paths = (path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in SUFFIXES and path.is_file())
    return ImageIndex(Stimulus(path.name, path, 0, 0) for path in paths)


def _same_map(exact: MapFile, other: MapFile) -> bool:
    """Programs often save a picture of a map, or of its density, beside its numbers."""
    values, copy = exact.read(), maps.resize(as_plain_map(other.read()), _COMPARED_AT)
    logs = as_log_density(values)
    readings = [as_plain_map(values)] if logs is None else [logs, np.exp(logs)]
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = [np.corrcoef(maps.resize(one, _COMPARED_AT).ravel(), copy.ravel())[0, 1] for one in readings]
    return any(correlation >= _SAME_MAP for correlation in correlations)
