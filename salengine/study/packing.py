"""All of a data set's fixations in one NumPy archive, without pickle."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..data.fixations import Fixations


def pack(fixations: Mapping[str, Fixations], path: Path) -> None:
    import pandas as pd  # Opening a study does without it.

    arrays = {"images": np.array(list(fixations), str), "counts": np.array(list(map(len, fixations.values())), int)}
    if fixations:
        joined = Fixations.join(list(fixations.values()))
        arrays["extra"] = np.array(list(joined.extra), str)
        columns = {"x": joined.x, "y": joined.y, "subject": joined.subject, "duration_ms": joined.duration_ms}
        for name, column in (columns | {f"extra{n}": c for n, c in enumerate(joined.extra.values())}).items():
            if column.dtype.kind != "f":
                codes, levels = pd.factorize(column)
                arrays[f"{name}_levels"], column = levels.astype(str), codes.astype(np.min_scalar_type(len(levels)))
            arrays[name] = column
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def unpack(path: Path) -> dict[str, Fixations]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:

        def column(name: str, text: type = object) -> np.ndarray:
            return (
                archive[f"{name}_levels"].astype(text)[archive[name]] if f"{name}_levels" in archive else archive[name]
            )

        images, counts = archive["images"].tolist(), archive["counts"]
        if not images:
            return {}
        extra = {name: column(f"extra{n}") for n, name in enumerate(archive["extra"].tolist())}
        joined = Fixations(column("x"), column("y"), column("subject", str), column("duration_ms"), extra)
    spans = zip(images, counts.tolist(), counts.cumsum().tolist(), strict=True)
    return {image: joined[end - count : end] for image, count, end in spans}
