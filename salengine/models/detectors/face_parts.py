"""The eyes, nose and mouth of a detected face, as bands that tilt with the head and do not overlap."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .detection import Detection

_BANDS = {"eye": (0.42, -0.3, 0.27), "nose": (0.3, 0.27, 0.73), "mouth": (0.17, 0.73, 1.3)}
"""How far each reaches beyond its landmarks to either side, and its top and bottom below the line of the eyes.

The unit is the distance from the eyes to the mouth, which changes little when the head turns.
"""
FACE_PARTS = tuple(_BANDS)


def face_part(face: Detection, part: str) -> NDArray[np.float64]:
    """(4, 2) corners of one of `FACE_PARTS`, in image pixels. Both eyes make one band."""
    points = np.array(face.landmarks)
    landmarks = {"eye": points[:2], "nose": points[2:3], "mouth": points[3:]}
    origin = landmarks["eye"].mean(0)
    to_mouth = landmarks["mouth"].mean(0) - origin
    # The eyes give the tilt of a face that is seen from the front, and the way to the mouth that of a profile.
    across = 2 * (points[1] - points[0]) + (to_mouth[1], -to_mouth[0])
    across /= np.hypot(*across) or 1
    down = np.array([-across[1], across[0]])
    unit = max(to_mouth @ down, (face.y1 - face.y0) / 4)
    reach, top, bottom = np.multiply(_BANDS[part], unit)
    places = (landmarks[part] - origin) @ across
    left, right = places.min() - reach, places.max() + reach
    corners = origin + np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) @ np.array([across, down])
    return corners.clip(face.box[:2], face.box[2:])
