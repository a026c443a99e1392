"""Naming images, and finding the image that a name in a user's file means."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from .images import SUFFIXES, Stimulus

_ENDING = re.compile("(" + "|".join(map(re.escape, (*SUFFIXES, ".gif"))) + ")$")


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


def near_twins(column: str, values: Iterable[str]) -> list[str]:
    """A sentence if two of a column's distinct values look like one that was typed in two ways."""
    seen: dict[str, str] = {}
    for value in values:
        plain = re.sub(r"(?<=\d)\.0+$", "", value.casefold().replace(",", ".")).rstrip(".")
        if (other := seen.setdefault(plain, value)) != value and other and value:
            return [
                f"{other!r} and {value!r} in the column {column!r} count as different. Respell one if they are not."
            ]
    return []


def split_tags(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, re.split(r"[,;|]", text)))))


class ImageIndex:
    """Finds images by names that may differ in case, folder or ending."""

    def __init__(self, stimuli: Iterable[Stimulus]):
        self.stimuli = {stimulus.name: stimulus for stimulus in stimuli}
        self._by_stem: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        for name, stimulus in self.stimuli.items():
            parts = _parts(str(stimulus.path.absolute()))
            self._by_stem[_stem(parts[-1])].append((name, parts))

    def candidates(self, name: str) -> list[str]:
        """The images that fit the name best: none, one, or several where it is ambiguous."""
        return self._best(name)[1]

    def match(self, names: Iterable[str]) -> dict[str, list[str]]:
        """`candidates` for the names of one file.

        Where it has both a/1.jpg and b/1.jpg, or 1.jpg and 1.png, and only one is here, the other gets nothing.
        """
        found = {name: self._best(name) for name in names}
        top: Counter[str] = Counter()
        for score, images in found.values():
            if len(images) == 1:
                top[images[0]] = max(top[images[0]], score)
        return {
            name: [] if len(images) == 1 and _contradicts(name, score, top[images[0]]) else images
            for name, (score, images) in found.items()
        }

    def _best(self, name: str) -> tuple[int, list[str]]:
        """The score is twice the number of folders that agree, plus one if the ending does."""
        parts = _parts(name)
        scores = {}
        for image, known in self._by_stem.get(_stem(parts[-1]), ()):
            folders = zip(parts[-2::-1], known[-2::-1], strict=False)
            agreeing = next((i for i, (a, b) in enumerate(folders) if a != b), min(len(parts), len(known)) - 1)
            same_stem = _ENDING.sub("", parts[-1]) == _ENDING.sub("", known[-1])
            scores[image] = (2 * agreeing + (parts[-1] == known[-1]), same_stem, image == name)
        best = max(scores.values(), default=(0,))
        return best[0], [image for image, score in scores.items() if score == best]


def _contradicts(name: str, score: int, top: int) -> bool:
    parts = _parts(name)
    other_folder = score // 2 < min(top // 2, len(parts) - 1)
    return other_folder or (score % 2 < top % 2 and bool(_ENDING.search(parts[-1])))


def _parts(name: str) -> list[str]:
    # macOS decomposes accents in file names.
    parts = re.split(r"[\\/]+", unicodedata.normalize("NFC", name).strip().casefold())
    return [part for part in parts[:-1] if part not in (".", "..")] + parts[-1:]


def _stem(file_name: str) -> str:
    # Spreadsheets turn the name 007 into 7, and some programs write that as 7.0.
    return re.sub(r"^0*(\d+)(\.0)?$", r"\1", _ENDING.sub("", file_name))
