"""Sentences that identify data and models, with no folder of this machine in them."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..errors import UserError
from ..files import sha256
from ..models.base import Model
from ..models.built_in import CATALOGUE
from ..models.catalogue import MAPS
from ..models.factorized.model import FactorizedModel
from ..words import counted, some

_DIGITS = 16
_MOST_FILES, _MOST_NOTES = 6, 12


def describe_data(dataset: Dataset) -> list[str]:
    """What it holds, its hashes and what was left out."""
    viewers = dataset.viewers
    held = counted(len(dataset.stimuli), "image")
    if count := dataset.fixation_count:
        held += f", with {counted(count, 'fixation')} on {len(dataset.fixations):,} of them"
        held += f", from {counted(len(viewers), 'viewer ID')}" * bool(viewers)
    hashes = [f"images {_images_hash(dataset.stimuli)}"]
    if dataset.fixations:
        hashes.append(f"fixations as used {_fixations_hash(dataset)}")
    sources = [one for one in dataset.files if one.kept]
    hashes += [f"{one.path.name} {digest}" for one in sources[:_MOST_FILES] if (digest := file_hash(one.path))]
    sentences = [f"The data set “{dataset.name}” has {held}."]
    geometries = list(dict.fromkeys(filter(None, (one.geometry for one in sources))))[:3]
    if sources:
        formats = ", ".join(dict.fromkeys(one.format for one in sources if one.format not in ("", one.path.name)))
        names = some([one.path.name for one in sources], 3)
        sentences.append(f"Fixations were read from {names}{f' ({formats})' * bool(formats)}.")
        sentences += [f"Their coordinates: {one[0].lower()}{one[1:]}" for one in geometries]
    notes = [note for note in dataset.notes() if not note.endswith(tuple(geometries))]
    sentences += notes[:_MOST_NOTES] or ["Nothing was left out."]
    sentences += [f"There are {len(notes) - _MOST_NOTES:,} more such notes."] * (len(notes) > _MOST_NOTES)
    sentences.append(f"SHA-256 (first {_DIGITS} digits): {'; '.join(hashes)}.")
    return unlocated(sentences, dataset.paths)


def describe_model(name: str, model: Model) -> str:
    """One or two sentences, to follow the model's title."""
    parts = [entry.summary for entry in CATALOGUE if entry.name == name]
    if isinstance(model, FactorizedModel):
        parts = [f"A factorized model: {model.trained.card.summary()}", f"Weights: SHA-256 {model.digest[:_DIGITS]}."]
    elif name.startswith(MAPS):
        parts.append("Maps made elsewhere, one for each image.")
    elif model.version:
        parts.append(f"Version {hashlib.sha256(model.version.encode()).hexdigest()[:_DIGITS]}.")
    return " ".join(parts)


def unlocated(sentences: Sequence[str], paths: Iterable[Path]) -> list[str]:
    """Errors and notes name files by their paths. This takes out the folders above any of `paths`."""
    parents = {path.parent for path in paths} | {Path.home(), Path.cwd()}
    places = {place for parent in parents for place in (parent.absolute(), parent.resolve())}
    folders = {f"{folder}{os.sep}" for place in places for folder in (place, *place.parents) if folder.name}
    if not folders:
        return list(sentences)
    start = re.compile(rf"(?<![\w.\\/])(?:{'|'.join(map(re.escape, sorted(folders, key=len, reverse=True)))})")
    return [start.sub("", sentence) for sentence in sentences]


def file_hash(path: Path) -> str:
    """Empty for a folder, or for a file that has gone since it was read."""
    with suppress(OSError):
        return sha256(path)[:_DIGITS]
    return ""


def _images_hash(stimuli: Sequence[Stimulus]) -> str:
    """A lone file's own, and for several that of their sorted hashes."""
    digests = []
    for stimulus in stimuli:
        with suppress(UserError):
            digests.append(stimulus.digest())
    return (digests[0] if len(digests) == 1 else hashlib.sha256("".join(sorted(digests)).encode()).hexdigest())[
        :_DIGITS
    ]


def _fixations_hash(dataset: Dataset) -> str:
    """Whatever the order of the images and the rows."""
    digest = hashlib.sha256()
    for name, found in sorted(dataset.fixations.items()):
        digest.update(json.dumps([name, found.sorted_rows()]).encode())
    return digest.hexdigest()[:_DIGITS]
