"""What a trained model knows of a data set apart from its images: a blur, a gain and a centre bias."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import maps
from ..base import Readout
from ..image_kinds import KINDS
from ..maps import Map, Shape
from ..stitching import screen_by_screen

OFF = "none"


def _blur_matrix(length: int, sigma: float) -> Map:
    """Row i averages a Gaussian around cell i."""
    cells = np.arange(length, dtype=np.float32)
    # The floor keeps the far tails from becoming slow subnormal numbers.
    weights = np.exp((-0.5 * ((cells[:, None] - cells) / sigma) ** 2).clip(min=-30))
    return weights / weights.sum(1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Prior(Readout):
    """log density = gain x blur(S) + centre bias + constant. Being linear in S, it keeps the parts of S apart."""

    name: str
    blur: float
    """Sigma in cells of S."""
    gain: float
    centre_bias: Map
    """A log map over the image."""
    kind: str = ""
    """One of `KINDS`, for a model that has learned from both."""
    for_pages: Prior | None = None
    """Takes this one's place on an image that the model takes for a web page. See `for_map`."""

    def __str__(self) -> str:
        centre_bias = "no centre bias" if self.name == OFF else f"the centre bias of {self.name}"
        if self.for_pages:
            centre_bias += "" if self.name == OFF else f" (of {self.for_pages.name} on web pages)"
        elif self.kind:
            return f"{super().__str__()} for {KINDS[self.kind]}, with {centre_bias}"
        return f"{super().__str__()}, with {centre_bias}"

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "blur": float(self.blur),
            "gain": float(self.gain),
            "centre_bias": self.centre_bias.tolist(),
            "image_kind": self.kind,
            "for_pages": self.for_pages and self.for_pages.as_json(),
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Prior:
        """Older files say nothing of kinds of image."""
        centre_bias = np.array(fields["centre_bias"], np.float32)
        kind = fields["image_kind"] if fields.get("image_kind") in KINDS else ""
        for_pages = cls.from_json(fields["for_pages"]) if fields.get("for_pages") else None
        return cls(str(fields["name"]), float(fields["blur"]), float(fields["gain"]), centre_bias, kind, for_pages)

    def for_map(self, values: Map) -> Prior:
        """The prior for the image whose map S is `values`. Call it before changing S, as muting does.

        A density does not depend on the level of S, so the network uses that for its verdict: above 0 for a page.
        """
        if self.for_pages is None:
            return self
        return self.for_pages if values.mean() > 0 else replace(self, for_pages=None)

    def without_centre_bias(self) -> Prior:
        for_pages = self.for_pages and self.for_pages.without_centre_bias()
        return replace(self, name=OFF, centre_bias=np.zeros((1, 1), np.float32), for_pages=for_pages)

    def content(self, values: Map) -> Map:
        """The part of the log density that a map of the image's content gives."""
        return np.float32(self.gain) * self.blurred(values)

    def blurred(self, values: Map) -> Map:
        """Of (..., rows, columns) maps."""
        rows, columns = self._blurs(values)
        return rows @ values @ columns.T

    def spread(self, weights: Map) -> Map:
        """From (..., rows, columns) weights on a blurred map to the weights on the sharp one that give the same sum."""
        rows, columns = self._blurs(weights)
        return rows.T @ weights @ columns

    def centre(self, shape: Shape) -> Map:
        return maps.resize(self.centre_bias, shape)

    @screen_by_screen
    def logits(self, values: Map, shape: Shape) -> Map:
        prior = self.for_map(values)
        return prior.content(values) + prior.centre(values.shape)

    def _blurs(self, values: Map) -> list[Map]:
        return [_blur_matrix(length, self.blur) for length in values.shape[-2:]]
