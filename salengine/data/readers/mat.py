"""OSIE's `fixations.mat` layout: `fixations{i}.img` and `fixations{i}.subjects{j}.fix_x`, `fix_y`, `fix_duration`."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat

from ...errors import UserError
from .recording import Recording, from_scanpaths

TITLE = "fixations.mat"

_MIT1003_IMAGE = re.compile(r"i(\d{5,}|\w*static_.+)\.jpe?g")
_OSIE_IMAGE = re.compile(r"1[0-7]\d\d\.jpg")
_PUBLISHED_VIEWERS = 15


def read(path: Path, content: dict[str, Any]) -> Recording | None:
    """A viewer is named by their place in the list, from 1."""
    if "fixations" not in content:
        return None
    scanpaths = []
    for index, entry in enumerate(cells(content["fixations"]), 1):
        try:
            for number, viewer in enumerate(cells(entry["subjects"]), 1):
                if len(viewer):
                    scanpaths.append(({"image": str(entry["img"]), "subject": str(number)}, _arrays(viewer)))
        except (AttributeError, KeyError, IndexError, TypeError, ValueError) as error:
            raise UserError(
                f"{path}: fixations{{{index}}} needs 'img' and 'subjects', each with 'fix_x' and 'fix_y' of one length."
            ) from error
    return _with_published_scale(from_scanpaths(path, TITLE, scanpaths))


def _with_published_scale(recording: Recording) -> Recording:
    """The file does not state its scale, but the two published data sets are known by their images and viewers."""
    rows = recording.rows
    if "subject" not in rows or rows["subject"].nunique() != _PUBLISHED_VIEWERS:
        return recording
    images = rows["image"].cat.categories
    if 2 * sum(bool(_MIT1003_IMAGE.fullmatch(name)) for name in images) > len(images):
        return as_mit1003(recording)
    if all(map(_OSIE_IMAGE.fullmatch, images)):
        return replace(recording, px_per_degree=24.0)
    return recording


def as_mit1003(recording: Recording) -> Recording:
    """One degree was 35 pixels (Judd et al. 2009), and the MIT/Tuebingen benchmark blurs by 24."""
    return replace(recording, px_per_degree=35.0, benchmark_blur_px=24.0)


def load(path: Path) -> dict[str, Any]:
    """A MATLAB file's variables, with structs as dictionaries."""
    try:
        with path.open("rb") as file:
            content = loadmat(file, simplify_cells=True)
    except NotImplementedError as error:
        raise UserError(f"{path} is in MATLAB's v7.3 format. Save it again with save(..., '-v7').") from error
    except Exception as error:  # SciPy raises many kinds for a damaged file.
        raise UserError(f"Cannot read {path} as a MATLAB file: {error}") from error
    return {name: value for name, value in content.items() if not name.startswith("__")}


def cells(value: Any) -> list[Any]:
    """SciPy unwraps a cell array of one element, and leaves structs as objects beside an empty cell."""
    found = [value] if isinstance(value, dict) else np.ravel(np.asarray(value, object))
    return [vars(cell) if hasattr(cell, "_fieldnames") else cell for cell in found]


def _arrays(viewer: dict[str, Any]) -> dict[str, NDArray]:
    x, y, ms = (np.ravel(v).astype(float) for v in (viewer["fix_x"], viewer["fix_y"], viewer.get("fix_duration", [])))
    if len(x) != len(y):
        raise ValueError
    return {"x": x, "y": y} | ({"duration_ms": ms} if len(ms) == len(x) else {})
