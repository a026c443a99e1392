"""What a detector finds."""

from __future__ import annotations

from dataclasses import dataclass, replace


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
