"""MTCNN as areas of interest need it: at the image's full size, and down to the small faces of a crowd.

The published saliency models were calibrated with the settings of `faces`, which therefore stay as they are.
"""

from __future__ import annotations

from . import faces


class Detector(faces.Detector):
    longest_side = 4096
    smallest_face = 14
    thresholds = (0.6, 0.6, 0.8)
