"""A map laid over its image."""

from __future__ import annotations

import cv2
import numpy as np

from ..data.images import Rgb
from ..models import maps
from ..models.maps import Map
from .colours import SEQUENTIAL, lookup_table


def overlay(image: Rgb, values: Map, opacity: float = 0.6) -> Rgb:
    """The image under a non-negative map of any size, coloured from 0 to the map's peak."""
    levels = cv2.convertScaleAbs(maps.resize(values, image.shape[:2]), alpha=255 / (float(values.max()) or 1))
    colours = cv2.applyColorMap(levels, np.ascontiguousarray(lookup_table(SEQUENTIAL)[:, None]))
    return np.asarray(cv2.addWeighted(colours, opacity, image, 1 - opacity, 0))
