"""What a detector finds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

_SAME_THING = 0.7


@dataclass(frozen=True)
class Detection:
    """A box in image pixels, where pixel i spans i to i + 1, with a confidence in 0..1."""

    label: str
    x0: float
    y0: float
    x1: float
    y1: float
    confidence: float
    landmarks: tuple[tuple[float, float], ...] = ()
    """A face's (x, y) points: two eyes, the nose and two corners of the mouth, each pair from the image's left."""

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def surface(self) -> float:
        return (self.x1 - self.x0) * (self.y1 - self.y0)

    def is_same_thing(self, other: Detection) -> bool:
        """Whether the two boxes share most of the smaller one's surface."""
        width, height = min(self.x1, other.x1) - max(self.x0, other.x0), min(self.y1, other.y1) - max(self.y0, other.y0)
        return max(width, 0) * max(height, 0) > _SAME_THING * min(self.surface, other.surface)

    def resized(self, old: tuple[int, ...], new: tuple[int, ...]) -> Detection:
        """Moved from an image of shape `old` to the same picture at shape `new`, and cut to it."""
        across, down = new[1] / old[1], new[0] / old[0]
        return replace(
            self,
            x0=max(self.x0 * across, 0.0),
            y0=max(self.y0 * down, 0.0),
            x1=min(self.x1 * across, float(new[1])),
            y1=min(self.y1 * down, float(new[0])),
            landmarks=tuple((x * across, y * down) for x, y in self.landmarks),
        )


def distinct(detections: Iterable[Detection]) -> list[Detection]:
    """The most confident of each set of boxes around the same thing."""
    kept: list[Detection] = []
    for one in sorted(detections, key=lambda one: -one.confidence):
        if not any(one.is_same_thing(other) for other in kept):
            kept.append(one)
    return kept
