"""Sentences that identify data and models, fit to be published."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..data.dataset import Dataset
from ..data.fingerprint import fingerprint
from ..data.images import Stimulus
from ..data.redaction import redacted, without_viewers
from ..errors import UserError
from ..files import sha256
from ..models.base import Model
from ..models.built_in import CATALOGUE
from ..models.catalogue import MAPS
from ..models.factorized.model import FactorizedModel
from ..words import counted

_DIGITS = 16
_MOST_NOTES = 12


def describe_data(dataset: Dataset) -> list[str]:
    """What it holds, what was left out, and its hashes. No folder, recording or viewer is named."""
    held = counted(len(dataset.stimuli), "image")
    if count := dataset.fixation_count:
        held += f", with {counted(count, 'fixation')} on {len(dataset.fixations):,} of them"
        if viewers := dataset.viewers:
            held += f", from {counted(len(viewers), 'viewer ID')}"
    sentences = [f"The data set “{dataset.name}” has {held}."]
    if sources := [report for report in dataset.files if report.kept]:
        formats = ", ".join(dict.fromkeys(one.format for one in sources if one.format not in ("", one.path.name)))
        sentences.append(
            f"Fixations were read from {counted(len(sources), 'source')}{f' ({formats})' if formats else ''}."
        )
        geometries = list(dict.fromkeys(one.geometry for one in sources if one.geometry))
        sentences += [f"Their coordinates: {one[0].lower()}{one[1:]}" for one in geometries[:3]]
    notes = _notes(dataset)
    sentences += notes[:_MOST_NOTES] or ["Nothing was left out."]
    if len(notes) > _MOST_NOTES:
        sentences.append(f"There are {len(notes) - _MOST_NOTES:,} more such notes.")
    hashes = [f"images {_images_hash(dataset.stimuli)}"]
    if dataset.fixations:
        hashes.append(f"images and fixations as used {fingerprint(dataset, labels=False)[:_DIGITS]}")
    sentences.append(f"SHA-256 (first {_DIGITS} digits): {'; '.join(hashes)}.")
    return redacted(sentences, dataset)


def describe_model(name: str, model: Model) -> str:
    """One or two sentences, to follow the model's title."""
    if isinstance(model, FactorizedModel):
        return f"A factorized model: {model.trained.card.summary()}"
    if name.startswith(MAPS):
        return "Maps made elsewhere, one for each image."
    return next((entry.summary for entry in CATALOGUE if entry.name == name), "")


def model_hash(model: Model) -> str:
    """Of a trained model's weights, or of another's version. Empty where its maps may change unnoticed."""
    if isinstance(model, FactorizedModel):
        return model.digest[:_DIGITS]
    return hashlib.sha256(model.version.encode()).hexdigest()[:_DIGITS] if model.version else ""


def identify_model(name: str, model: Model) -> str:
    """Its description with its hash."""
    digest = model_hash(model)
    return f"{describe_model(name, model)} SHA-256 {digest}." if digest else describe_model(name, model)


def file_hash(path: Path) -> str:
    """Empty for a folder, or for a file that has gone since it was read."""
    with suppress(OSError):
        return sha256(path)[:_DIGITS]
    return ""


def _notes(dataset: Dataset) -> list[str]:
    """The data set's notes, less viewers' names and what errors quote from the files."""
    errors = {str(report.failure) for report in dataset.files if report.error}
    unread = [f"{counted(len(errors), 'file')} could not be read."] if errors else []
    tables = [report.path.name for report in dataset.files if report.joined]
    problems = [one for one in dataset.problems if one not in errors and not any(name in one for name in tables)]
    remarks = dict.fromkeys(remark for one in dataset.files for remark in one.remarks if remark != one.geometry)
    everyone = {*dataset.viewers, *(one.viewer or "" for one in dataset.exclusions)}
    everyone.update(trial.subject for trials in dataset.trials.values() for trial in trials)
    counts = replace(dataset, files=(), problems=()).notes()
    return without_viewers([*counts, *remarks, *problems, *unread], everyone)


def _images_hash(stimuli: Sequence[Stimulus]) -> str:
    """A lone file's own, and for several that of their sorted hashes."""
    digests = []
    for stimulus in stimuli:
        with suppress(UserError):
            digests.append(stimulus.digest())
    joined = digests[0] if len(digests) == 1 else hashlib.sha256("".join(sorted(digests)).encode()).hexdigest()
    return joined[:_DIGITS]
