"""Lines of text, by the PP-OCRv6 networks of the `rapidocr` package.

One network marks the lines. It also marks fences, windows and foliage, so a second tries to read each line, and those
that it cannot read are dropped. Both run on the CPU.
"""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from ...data.images import Rgb
from ...progress import Progress
from ..onnx_graphs import Graph
from .detection import Detection
from .packaged import packaged_file
from .pixels import resized, scaled

_LONGEST = 800
_MOST_LINES = 300
_CORE_LEVEL = 0.3
_CORE_SCORE = 0.5
_GROWTH = 1.6
_LINE_HEIGHT = 48
_WIDEST_READ = 480
_READABLE = 0.75
_LONE_CHARACTER = 0.98
_LARGEST_LONE_CHARACTER = 0.15


class _Network:
    def __init__(self, name: str):
        self._graph = Graph(packaged_file("rapidocr", f"models/PP-OCRv6_{name}_small.onnx"))

    def __call__(self, image: Rgb) -> NDArray[np.float32]:
        blob = cv2.dnn.blobFromImage(image, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
        return self._graph(blob)[0][0]


class Detector:
    def __init__(self, _progress: Progress):
        self._marker = _Network("det")
        self._reader = _Network("rec")

    def __call__(self, image: Rgb) -> list[Detection]:
        small = scaled(image, _LONGEST / max(image.shape), multiple=32)
        stretch = np.divide(image.shape[1::-1], small.shape[1::-1])
        found = []
        for corners in _lines(self._marker(small)[0]):
            corners = (corners * stretch).astype(np.float32)
            if confidence := self._confidence(_cut_out(image, corners), max(image.shape)):
                (x0, y0), (x1, y1) = corners.min(0).tolist(), corners.max(0).tolist()
                found.append(Detection("text", x0, y0, x1, y1, confidence).resized(image.shape, image.shape))
        return found

    def _confidence(self, line: Rgb, image_side: int) -> float:
        """How sure the reader is of the line's characters, or 0 if it cannot read them."""
        upright = line.shape[0] < 1.5 * line.shape[1]
        # Any ring passes for an O and any post for an I, so a lone character must be small and beyond doubt.
        fewest = 1 if max(line.shape) < _LARGEST_LONE_CHARACTER * image_side else 2
        for turns in (0,) if upright else (1, 3):
            certainty = self._read(np.ascontiguousarray(np.rot90(line, turns)))
            if len(certainty) >= fewest and certainty.mean() >= (_READABLE if len(certainty) > 1 else _LONE_CHARACTER):
                return float(certainty.mean())
        return 0.0

    def _read(self, line: Rgb) -> NDArray[np.float32]:
        """The probability of each character read."""
        width = max(_LINE_HEIGHT // 3, round(line.shape[1] * _LINE_HEIGHT / line.shape[0]))
        line = resized(line, width, _LINE_HEIGHT)[:, :_WIDEST_READ]
        # The reader was trained on lines padded with grey.
        steps = self._reader(np.pad(line, ((0, 0), (0, 32 + -line.shape[1] % 32), (0, 0)), constant_values=127))
        best = steps.argmax(1)
        blank, space = 0, steps.shape[1] - 1
        return steps.max(1)[(best != blank) & (best != space) & (best != np.r_[blank, best[:-1]])]


def _lines(marks: NDArray[np.float32]) -> Iterator[NDArray[np.float32]]:
    """Four corners, clockwise from the top left, of each line. The network marks only a line's shrunken core."""
    cores = cv2.dilate((marks > _CORE_LEVEL).astype(np.uint8), np.ones((2, 2), np.uint8))
    outlines = cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    for outline in sorted(outlines, key=cv2.contourArea, reverse=True)[:_MOST_LINES]:
        centre, (width, height), angle = cv2.minAreaRect(outline)
        x, y, across, down = cv2.boundingRect(outline)
        inside = cv2.fillPoly(np.zeros((down, across), np.uint8), [outline], (1,), offset=(-x, -y)) > 0
        if min(width, height) < 3 or marks[y : y + down, x : x + across][inside].mean() < _CORE_SCORE:
            continue
        quarters = round(angle / 90)
        width, height = (height, width) if quarters % 2 else (width, height)
        margin = _GROWTH * width * height / (width + height)
        yield np.roll(cv2.boxPoints((centre, (width + margin, height + margin), angle - 90 * quarters)), -1, axis=0)


def _cut_out(image: Rgb, corners: NDArray[np.float32]) -> Rgb:
    width, height = (max(1, round(float(np.linalg.norm(corners[index] - corners[0])))) for index in (1, 3))
    matrix = cv2.getAffineTransform(corners[[0, 1, 3]], np.array([(0, 0), (width, 0), (0, height)], np.float32))
    return np.asarray(cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE), np.uint8)
