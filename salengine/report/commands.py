"""The command lines that repeat what was done in the window. Files go by their names, without their folders."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from ..data.filters import VIEWER, Filter
from ..data.import_settings import AUTOMATIC, ImportSettings
from ..data.inputs import Inputs
from ..data.names import unique_names
from ..models.catalogue import MAPS
from ..study.work import Work

RECORDING, VIEWER_NAME = "RECORDING", "NAME"
_IMPERSONAL = re.compile(
    r"(?:(?:all|data|eye|tracking|exports?|fixations?|gaze|raw|recordings?|report|samples|table)[-_ /]?)+(?:\.\w+)*",
    re.IGNORECASE,
)
"""A name that is made of these words alone cannot be a person's."""


def command(*words: object) -> str:
    """Quoted for this system's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["salengine", *map(str, words)])


def path_word(path: os.PathLike[str] | str) -> str:
    """A path below the working folder stays as it was typed. Any other goes by its name, and so tells of no folder."""
    path = Path(path)
    return path.resolve().name if path.is_absolute() or ".." in path.parts else path.as_posix()


def data_words(inputs: Inputs, work: Work, study: Path | None) -> list[str] | None:
    """DATA with its options, or None if only a saved study could name it.

    Recordings and viewers are often called after participants, so `RECORDING` and `NAME` stand in for them,
    unless a file has a name such as gaze.csv.
    """
    if study:
        # The study's own filter may have changed by the time that the command is run.
        return [study.name, "--no-filter", *_filter_words(work.filter)]
    tables = [path for path in inputs.paths if Inputs.is_table(path)]
    if len(places := [path for path in inputs.paths if path not in tables]) != 1:
        return None
    if work.tags or work.exclusions or work.offsets:
        return None
    return [
        path_word(places[0]),
        *(word for path in (*tables, *inputs.fixations) for word in ("--fixations", _recording_word(path))),
        *_import_words(inputs.settings),
        *(["--px-per-degree", f"{work.px_per_degree:.12g}"] if work.px_per_degree else []),
        *_filter_words(work.filter),
    ]


def model_words(names: Sequence[str]) -> list[str]:
    paths = {name: path for name in names if (path := Path(name.removeprefix(MAPS))).is_absolute()}
    short = dict(zip(paths, unique_names(list(paths.values())), strict=True))
    return ["--model", *(MAPS * name.startswith(MAPS) + short[name] if name in short else name for name in names)]


def _recording_word(path: Path) -> str:
    word = path_word(path)
    return word if _IMPERSONAL.fullmatch(word) else RECORDING


def _import_words(settings: ImportSettings) -> list[str]:
    words = []
    for name in (field.name for field in fields(settings)):
        if (value := getattr(settings, name)) == getattr(AUTOMATIC, name):
            continue
        option = "--on-image" if name == "image" else f"--{name.replace('_', '-')}"
        if name == "columns":
            words += [f"--column={role}={column}" for role, column in value.items()]
        elif name == "joins":
            words += [f"--join={Path(path).name}" for path in value]
        elif isinstance(value, tuple):
            words.append(f"{option}={('x' if name == 'screen' else ',').join(f'{part:.12g}' for part in value)}")
        else:
            words.append(option if value is True else f"{option}={value}")
    return words


def _filter_words(chosen: Filter) -> list[str]:
    words = [
        f"--viewer={VIEWER_NAME}" if column == VIEWER else f"--where={column}={value}"
        for column, values in chosen.columns.items()
        for value in values
    ]
    words += [f"--without-viewer={VIEWER_NAME}"] * len(chosen.without_viewers)
    times = {"--from-ms": chosen.from_ms, "--to-ms": chosen.to_ms}
    return (
        words + [f"--tag={tag}" for tag in chosen.tags] + [f"{o}={t:.12g}" for o, t in times.items() if t is not None]
    )
