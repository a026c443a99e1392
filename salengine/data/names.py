"""Naming images, and finding the image that a name in a user's file means."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from .images import SUFFIXES, Stimulus

_ENDING = re.compile("(" + "|".join(map(re.escape, SUFFIXES)) + ")$")


def unique_names(paths: Sequence[Path]) -> list[str]:
    """Each path's file name, with as many of its folders as tell it from the others. Case tells nothing apart."""
    depths = [1] * len(paths)
    while True:
        names = ["/".join(path.parts[-depth:]) for path, depth in zip(paths, depths, strict=True)]
        owners = defaultdict(set)
        for path, name in zip(paths, names, strict=True):
            owners[name.casefold()].add(path.parts[:-1])
        shared = [i for i, name in enumerate(names) if len(owners[name.casefold()]) > 1]
        if not (shared := [i for i in shared if depths[i] < len(paths[i].parts)]):
            return names
        for index in shared:
            depths[index] += 1


def natural(name: str) -> tuple[str, str]:
    """A key that sorts p2 before p10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def split_tags(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, re.split(r"[,;|]", text)))))


class Fit(NamedTuple):
    """How well a name in a user's file fits an image with the same `name_key`. Of two fits, the larger is better."""

    folders: int
    """How many of the folders agree, counted from the file upwards."""
    same_ending: bool
    same_digits: bool
    """False for 7 and 007."""
    same_case: bool


def name_key(name: str) -> str:
    """What all names for one image share. Names come from other computers, so folder, case and ending may differ."""
    stem = _ENDING.sub("", name_parts(name)[-1])
    # Spreadsheets turn the name 007 into 7, and some programs write that as 7.0.
    return re.sub(r"^0*(\d+)(\.0)?$", r"\1", stem)


def name_parts(name: str) -> list[str]:
    """The folders and the file's name, in lower case, whichever slashes part them."""
    # macOS decomposes accents in file names.
    *folders, file = re.split(r"[\\/]+", unicodedata.normalize("NFC", name).strip().casefold())
    return [*(folder for folder in folders if folder not in (".", "..")), file]


def name_fit(name: str, image_path: str) -> Fit:
    *folders, file = name_parts(name)
    *own_folders, own_file = name_parts(image_path)
    agreeing = sum(takewhile(bool, map(eq, reversed(folders), reversed(own_folders))))
    same_digits = _ENDING.sub("", file) == _ENDING.sub("", own_file)
    same_case = PureWindowsPath(name).name == PureWindowsPath(image_path).name
    return Fit(agreeing, file == own_file, same_digits, same_case)


class ImageIndex:
    """Finds a data set's images by the names that a user's file has for them."""

    def __init__(self, stimuli: Iterable[Stimulus]):
        self.stimuli = {stimulus.name: stimulus for stimulus in stimuli}
        self._by_key: dict[str, list[Stimulus]] = defaultdict(list)
        for stimulus in self.stimuli.values():
            self._by_key[name_key(stimulus.path.name)].append(stimulus)

    def candidates(self, name: str) -> list[str]:
        """The images that fit the name best: none, one, or several where it is ambiguous."""
        return list(self._best_fits(name))

    def match(self, names: Iterable[str]) -> dict[str, list[str]]:
        """`candidates` for the names of one file.

        Where it has both a/1.jpg and b/1.jpg, or 1.jpg and 1.png, and only one is here, the other gets nothing.
        """
        fits = {name: self._best_fits(name) for name in names}
        sole = {name: next(iter(found.items())) for name, found in fits.items() if len(found) == 1}
        best: dict[str, Fit] = {}
        for image, fit in sole.values():
            best[image] = max(best.get(image, fit), fit)
        namesakes = {name for name, (image, fit) in sole.items() if _is_namesake(name, fit, best[image])}
        return {name: [] if name in namesakes else list(found) for name, found in fits.items()}

    def _best_fits(self, name: str) -> dict[str, Fit]:
        alike = self._by_key.get(name_key(name), ())
        fits = {image.name: name_fit(name, str(image.path.absolute())) for image in alike}
        best = max(fits.values(), default=None)
        return {image: fit for image, fit in fits.items() if fit == best}


def _is_namesake(name: str, fit: Fit, best: Fit) -> bool:
    """Whether the name states another folder or ending than a name that fits the same image better."""
    *folders, file = name_parts(name)
    other_folder = fit.folders < min(best.folders, len(folders))
    other_ending = best.same_ending and not fit.same_ending and has_image_ending(file)
    return other_folder or other_ending


def has_image_ending(name: str) -> bool:
    return bool(_ENDING.search(name.lower()))
