"""A fitted scanpath model, and its file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import UserError
from ..files import refuse_newer, write_bytes
from ..models.factorized.folder import SCANPATH
from ..settings import resource
from .cues import KNOTS, ArrayT
from .history import FEATURES
from .static_map import Values

FORMAT = 1
HIDDEN = 64
OUTPUTS = KNOTS + 2
"""The tables' knots, then the mean and the log of the deviation of the present fixation's log duration."""
TYPICAL_DURATION_MS = 220.0
"""Durations are modelled as multiples of this."""
LAYERS = {
    "first": (FEATURES, HIDDEN),
    "second": (HIDDEN, HIDDEN),
    "second_bias": (HIDDEN,),
    "last": (HIDDEN, OUTPUTS),
}


@dataclass(frozen=True)
class Timing:
    latency_ms: float = 280.0
    """From the image's appearance to the first fixation after the starting one."""
    gap_ms: float = 60.0
    """The mean time between two fixations: the saccade, and now and then a blink."""


@dataclass(frozen=True, eq=False)
class Style:
    """What is particular to one data set's viewers, screen and way of detecting fixations, or to one kind of image."""

    name: str
    first_bias: Values
    last_bias: Values
    timing: Timing


@dataclass(frozen=True, eq=False)
class ScanpathModel:
    """A network with two hidden layers. From the summary of a history it fills the cues' tables."""

    layers: Mapping[str, Values]
    styles: tuple[Style, ...]
    """The first serves whatever has none of its own."""
    trained_on: frozenset[str]
    """Digests of the images whose scanpaths it has learned from."""

    def style(self, *names: str) -> Style:
        """That of the first of the names that has one."""
        known = {style.name.lower(): style for style in self.styles}
        return next((known[name.lower()] for name in names if name.lower() in known), self.styles[0])


def outputs(context: ArrayT, layers: Mapping[str, ArrayT], first_bias: ArrayT, last_bias: ArrayT) -> ArrayT:
    """(histories, OUTPUTS) from (histories, FEATURES), in arrays or tensors."""
    hidden = (context @ layers["first"] + first_bias).clip(min=0)
    hidden = (hidden @ layers["second"] + layers["second_bias"]).clip(min=0)
    return hidden @ layers["last"] + last_bias


def save_scanpath_model(model: ScanpathModel, path: Path) -> None:
    arrays = dict(model.layers)
    arrays["first_bias"] = np.stack([style.first_bias for style in model.styles])
    arrays["last_bias"] = np.stack([style.last_bias for style in model.styles])
    facts = {
        "format": FORMAT,
        "styles": [{"name": style.name, **asdict(style.timing)} for style in model.styles],
        "trained_on": sorted(model.trained_on),
    }
    content = save({name: np.ascontiguousarray(array) for name, array in arrays.items()}, {"facts": json.dumps(facts)})
    write_bytes(path, content, own=True)


def shipped_path() -> Path:
    return resource("models") / SCANPATH


def open_scanpath_model(folder: Path | None = None) -> ScanpathModel:
    """The one in a trained model's folder. Without a folder, or if it has none, the shipped one."""
    path = folder / SCANPATH if folder and (folder / SCANPATH).is_file() else shipped_path()
    return _read(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read(path: Path, _saved: int) -> ScanpathModel:
    try:
        with safe_open(path, "numpy") as file:
            facts = json.loads(file.metadata()["facts"])
            refuse_newer(path, facts["format"], FORMAT)
            count = len(facts["styles"])
            shapes = LAYERS | {"first_bias": (count, HIDDEN), "last_bias": (count, OUTPUTS)}
            arrays = {name: file.get_tensor(name).astype(np.float32).reshape(shape) for name, shape in shapes.items()}
        timings = [Timing(float(style["latency_ms"]), float(style["gap_ms"])) for style in facts["styles"]]
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("some of its weights are not numbers")
        if not timings or not all(0 < one.latency_ms < np.inf and 0 <= one.gap_ms < np.inf for one in timings):
            raise ValueError("its timing is impossible")
        names = [str(style["name"]) for style in facts["styles"]]
        styles = tuple(map(Style, names, arrays.pop("first_bias"), arrays.pop("last_bias"), timings))
        return ScanpathModel(arrays, styles, frozenset(facts["trained_on"]))
    except (OSError, KeyError, TypeError, ValueError, SafetensorError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Copy the model again, or delete this file to use the shipped scanpath model."
        ) from error
