"""Counting gaze once where two files hold it, as when a spreadsheet has saved a copy beside the original."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .fixations import Fixations
from .placing import Placed

_REASON = "another file or sheet has them too"


def without_repeats(sources: Sequence[Placed]) -> list[Placed]:
    """A source is a copy if most of it is in earlier ones. A few fixations may coincide by chance."""
    if len(sources) < 2:
        return list(sources)
    viewers = [{name for found in one.fixations.values() for name in set(found.subject.tolist())} for one in sources]
    if sum(map(len, viewers)) == len(set().union(*viewers)):
        return list(sources)
    keys = list(map(_keys, sources))
    owners = np.repeat(np.arange(len(keys)), list(map(len, keys)))
    _, first, which = np.unique(np.concatenate(keys), return_index=True, return_inverse=True)
    repeated = np.split(owners[first][which] != owners, np.cumsum(list(map(len, keys)))[:-1])
    return [
        _without(one, rows) if 2 * rows.sum() > len(rows) else one for one, rows in zip(sources, repeated, strict=True)
    ]


def _keys(source: Placed) -> NDArray[np.uint64]:
    if not source.fixations:
        return np.zeros(0, np.uint64)
    parts = list(source.fixations.values())
    joined, images = Fixations.join(parts), pd.Categorical(list(source.fixations)).repeat(list(map(len, parts)))
    numbers = {name: getattr(joined, name).round(2) + 0.0 for name in ("x", "y", "duration_ms")}
    table = pd.DataFrame({"image": images, "subject": joined.subject, **numbers})
    return pd.util.hash_pandas_object(table, index=False).to_numpy()


def _without(source: Placed, repeated: NDArray[np.bool_]) -> Placed:
    parts = np.split(~repeated, np.cumsum(list(map(len, source.fixations.values())))[:-1])
    kept = {
        image: found[rows] for (image, found), rows in zip(source.fixations.items(), parts, strict=True) if rows.any()
    }
    count, report = int(repeated.sum()), source.report
    report = replace(report, kept=report.kept - count, dropped={**report.dropped, _REASON: count})
    return replace(source, fixations=kept, report=report)
