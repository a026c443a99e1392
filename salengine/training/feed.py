"""What the trained part of a network reads for each image: pixels, or a frozen backbone's cached features."""

from __future__ import annotations

from collections.abc import Sequence

from numpy.typing import NDArray

from ..models.device import Hardware
from ..models.factorized.architecture import Architecture
from ..models.factorized.features import Features
from ..models.factorized.inputs import read_inputs
from ..progress import Progress
from .examples import Example

View = tuple[Example, bool]
"""An example, and whether it is mirrored."""


class Feed:
    def __init__(self, architecture: Architecture, hardware: Hardware, progress: Progress):
        self._architecture, self._progress = architecture, progress
        self._features = Features(architecture, hardware) if architecture.frozen else None

    def fill(self, views: Sequence[View]) -> None:
        if self._features:
            self._features.fill([(example.stimulus, mirrored) for example, mirrored in views], self._progress)

    def read(self, view: View) -> list[NDArray]:
        """One array for each scale. Any thread may call this."""
        if self._features:
            return self._features.read((view[0].stimulus, view[1]), self._progress)
        return read_inputs(view[0].stimulus.path, self._architecture, view[1])
