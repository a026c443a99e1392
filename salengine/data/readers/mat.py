"""OSIE's `fixations.mat` layout: `fixations{i}.img` and `fixations{i}.subjects{j}.fix_x`, `fix_y`, `fix_duration`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from ...errors import UserError
from ..fixations import Fixations


def read(path: Path) -> dict[str, Fixations]:
    """Fixations by image name. A viewer is named by their place in the list, from 1."""
    try:
        with path.open("rb") as file:
            content = loadmat(file, simplify_cells=True, variable_names=["fixations"])
    except NotImplementedError as error:
        raise UserError(f"{path} is in MATLAB's v7.3 format. Save it again with save(..., '-v7').") from error
    except Exception as error:  # SciPy raises many kinds for a damaged file.
        raise UserError(f"Cannot read {path} as a MATLAB file: {error}") from error
    if "fixations" not in content:
        raise UserError(f"{path} has no variable named 'fixations'.")
    parts: dict[str, list[Fixations]] = {}
    for index, entry in enumerate(_cells(content["fixations"]), 1):
        try:
            for number, viewer in enumerate(_cells(entry["subjects"]), 1):
                if len(viewer):
                    parts.setdefault(str(entry["img"]), []).append(_scanpath(viewer, str(number)))
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise UserError(
                f"{path}: fixations{{{index}}} needs 'img' and 'subjects', each with 'fix_x' and 'fix_y' of one length."
            ) from error
    return {name: Fixations.join(scanpaths) for name, scanpaths in parts.items()}


def _cells(value: Any) -> list[Any]:
    """SciPy unwraps a cell array of one element, and leaves structs as objects beside an empty cell."""
    cells = [value] if isinstance(value, dict) else np.ravel(np.asarray(value, object))
    return [vars(cell) if hasattr(cell, "_fieldnames") else cell for cell in cells]


def _scanpath(viewer: dict[str, Any], subject: str) -> Fixations:
    x, y, duration = (np.ravel(v).astype(float) for v in (viewer["fix_x"], viewer["fix_y"], viewer.get("fix_duration", [])))
    if len(x) != len(y):
        raise ValueError
    return Fixations(x, y, np.full(len(x), subject), duration if len(duration) == len(x) else np.full(len(x), np.nan))
