"""OSIE's `fixations.mat` layout: `fixations{i}.img` and `fixations{i}.subjects{j}.fix_x`, `fix_y`, `fix_duration`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from .recording import Recording, from_scanpaths

TITLE = "fixations.mat"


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
    return from_scanpaths(path, TITLE, scanpaths)


def load(path: Path) -> dict[str, Any]:
    """A MATLAB file's variables, with structs as dictionaries."""
    from scipy.io import loadmat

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
