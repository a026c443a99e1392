"""Visual angle."""

from __future__ import annotations

import math


def px_per_degree(width_px: float, width_cm: float, distance_cm: float) -> float:
    """Screen pixels in one degree, at the middle of the screen."""
    return 2 * distance_cm * math.tan(math.radians(0.5)) * width_px / width_cm
