"""Resizing for the detectors."""

from __future__ import annotations

import cv2

from ...data.images import Rgb


def scaled(image: Rgb, scale: float, multiple: int = 1) -> Rgb:
    """The image at about `scale` times its size, with sides that `multiple` divides."""
    height, width = (max(1, round(side * scale / multiple)) * multiple for side in image.shape[:2])
    return resized(image, width, height)


def resized(image: Rgb, width: int, height: int) -> Rgb:
    rule = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(image, (width, height), interpolation=rule).astype(image.dtype, copy=False)
