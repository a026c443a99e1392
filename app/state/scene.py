"""What is shown for one image."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from salengine.data.images import Rgb, Stimulus

from .layers import Layer, MapLayer


@dataclass(frozen=True, eq=False)
class Scene:
    stimulus: Stimulus
    photo: Rgb
    """A reduced copy, if the image is large."""
    layers: tuple[Layer, ...] = ()
    analysed: bool = False
    """Whether a model's layers are among them."""

    def values_at(self, x: float, y: float) -> Mapping[MapLayer, float]:
        """Every map's value at a place in image pixels."""
        place = x / self.stimulus.width, y / self.stimulus.height
        return {layer: layer.value_at(*place) for layer in self.layers if isinstance(layer, MapLayer)}
