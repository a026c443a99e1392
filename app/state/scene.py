"""What is shown for one image."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from numpy.typing import NDArray

from salengine.data.images import Rgb, Stimulus

from .layers import Layer, MapLayer

if TYPE_CHECKING:
    from salengine.semantics.explaining import Explainer


@dataclass(frozen=True, eq=False)
class Scene:
    stimulus: Stimulus
    photo: Rgb
    """A reduced copy, if the image is large."""
    layers: tuple[Layer, ...] = ()
    analysed: bool = False
    """Whether a model's layers are among them."""
    explainer: Explainer | None = None
    """For a model that has bases."""
    overlays: tuple[Layer, ...] = ()
    """Those of the layers that were laid on afterwards."""

    @property
    def density(self) -> NDArray | None:
        """The model's, with a mean of 1."""
        return next((one.values for one in self.layers if isinstance(one, MapLayer) and one.name == "Density"), None)
