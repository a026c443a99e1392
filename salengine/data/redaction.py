"""Taking out of sentences what must not leave this computer: its folders, and the names of recordings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .dataset import Dataset


def without_folders(sentences: Sequence[str], paths: Iterable[Path]) -> list[str]:
    """Errors and notes name files by their paths. This takes out the folders above any of `paths`."""
    if not sentences:
        return []
    parents = {path.parent for path in paths} | {Path.home(), Path.cwd()}
    places = {place for parent in parents for place in (parent.absolute(), parent.resolve())}
    folders = {f"{folder}{os.sep}" for place in places for folder in (place, *place.parents) if folder.name}
    if not folders:
        return list(sentences)
    start = re.compile(rf"(?<![\w.\\/])(?:{_any_of(folders)})")
    return [start.sub("", sentence) for sentence in sentences]


def redacted(sentences: Sequence[str], dataset: Dataset, other_paths: Iterable[Path] = ()) -> list[str]:
    """Without folders, and without the names of files of gaze, which labs name after their participants."""
    sentences = without_folders(sentences, [*dataset.paths, *other_paths])
    files = {report.path.name for report in dataset.files if report.path.suffix}
    return _replacing_words(sentences, files, "a data file")


def without_viewers(sentences: Sequence[str], viewers: Iterable[str]) -> list[str]:
    """Viewers may be called by their names. Those called by a number or a letter or two cannot be told from text."""
    return _replacing_words(sentences, (name for name in viewers if len(name) > 2 and not name.isdecimal()), "a viewer")


def _replacing_words(sentences: Sequence[str], words: Iterable[str], replacement: str) -> list[str]:
    """Wherever one of them stands as a whole, in any case."""
    if not (words := set(words) - {""}):
        return list(sentences)
    pattern = re.compile(rf"(?<!\w)(?:{_any_of(words)})(?!\w)", re.IGNORECASE)
    return [pattern.sub(replacement, sentence) for sentence in sentences]


def _any_of(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
