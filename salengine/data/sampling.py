"""Bounding the cost of a fit, whatever the size of the data."""

from __future__ import annotations

from typing import TypeVar

import numpy as np

S = TypeVar("S", list, tuple, np.ndarray)


def spread_sample(items: S, limit: int) -> S:
    """At most `limit` of the items, at even steps."""
    return items[:: max(1, -(-len(items) // limit))]
