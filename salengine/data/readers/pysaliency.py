"""pysaliency's HDF5 files. `fixations.hdf5` numbers the images that `stimuli.hdf5` beside it lists."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from ...errors import UserError
from ...files import replacing
from ...settings import cache_folder
from .hdf5 import as_text, opened
from .recording import Recording

TITLE = "pysaliency HDF5"


def read(path: Path) -> Recording | None:
    """Times are left out, because pysaliency's are seconds in some data sets and ranks in others."""
    with opened(path) as file:
        kind = _kind(file)
        if kind == "Fixations":
            rows = pd.DataFrame({name: file[name][()] for name in ("x", "y", "n")})
            rows["subject"] = _first(file, "subjects", "subject", default=np.full(len(rows), ""))
            rows["seconds"] = _first(file, "duration", "durations", default=np.nan)
        elif kind == "FixationTrains":
            seconds = _first(file, "scanpath_fixation_attributes/durations", default=np.nan)
            xs, ys, numbers, viewers = (file[f"train_{name}"][()] for name in ("xs", "ys", "ns", "subjects"))
            rows = _padded(xs, ys, numbers, viewers, seconds)
        elif kind in ("ScanpathFixations", "Scanpaths"):
            group = file.get("scanpaths", file)
            xs, ys, numbers = (group[name][()] for name in ("xs", "ys", "n"))
            viewers = _first(group, "scanpath_attributes/subject", default=np.full(len(xs), ""))
            rows = _padded(xs, ys, numbers, viewers, _first(group, "fixation_attributes/durations", default=np.nan))
        else:
            return None
        listed = path.with_name(path.name.replace("fixations", "stimuli"))
        if listed == path or not listed.is_file():
            raise UserError(f"{path} numbers its images. Name it fixations.hdf5, and put stimuli.hdf5 beside it.")
        names = pd.Categorical([str(image) for image in stimuli(listed)])
        if not rows["n"].between(0, len(names) - 1).all():
            raise UserError(f"{path} has fixations on images beyond the {len(names)} of {listed.name}.")
        viewers = rows["subject"].astype("category").map(as_text)
        rows = rows.assign(image=names[rows["n"].to_numpy(int)], subject=viewers, duration_ms=rows["seconds"] * 1000)
    return Recording(path, TITLE, rows.drop(columns=["n", "seconds"]), frame="image")


def stimuli(path: Path) -> list[Path]:
    """The image files that a stimuli file lists. Pixels that it holds itself are written to the cache."""
    with opened(path) as file:
        kind = _kind(file)
        if kind == "FileStimuli":
            return [(path.parent / as_text(name).replace("\\", "/")).resolve() for name in file["filenames"][()]]
        if kind != "Stimuli":
            raise UserError(f"{path} holds no pysaliency stimuli.")
        version = f"{path.resolve()}|{path.stat().st_mtime_ns}|{path.stat().st_size}"
        folder = cache_folder().resolve() / "stimuli" / hashlib.sha256(version.encode()).hexdigest()[:16]
        images = [folder / f"{number}.png" for number in range(min(int(file.attrs["size"]), len(file)))]
        for image in images:
            if not image.exists():
                pixels = file[image.stem][()]
                pixels = pixels * 255 if pixels.dtype.kind == "f" and pixels.max() <= 1 else pixels
                with replacing(image, durable=False) as temporary:
                    Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8)).save(temporary, "PNG")
        return images


def _kind(file: Any) -> str:
    return as_text(file.attrs.get("type", ""))


def _first(group: Any, *names: str, default: Any) -> Any:
    return next((group[name][()] for name in names if name in group), default)


def _padded(xs: NDArray, ys: NDArray, numbers: NDArray, viewers: NDArray, seconds: NDArray) -> pd.DataFrame:
    """From arrays with a row for each scanpath, filled up with NaN."""
    real = ~np.isnan(xs)
    trial = np.nonzero(real)[0]
    columns = {"x": xs[real], "y": ys[real], "seconds": np.broadcast_to(seconds, xs.shape)[real]}
    return pd.DataFrame(columns | {"n": numbers[trial], "subject": viewers[trial], "trial": trial})
