"""What is shown for one image."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from numpy.typing import NDArray

from salengine.data.images import Rgb, Stimulus

from .layers import Layer, MapLayer

if TYPE_CHECKING:
    from salengine.api.saliency_map import SaliencyMap
    from salengine.semantics.explainer import Explainer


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
    static_map: SaliencyMap | None = None
    """What scanpaths are predicted from."""
    overlays: Mapping[str, tuple[Layer, ...]] = field(default_factory=dict)
    """Those of the layers that were laid on afterwards, by who laid them."""
    bare: Scene | None = None
    """The scene before any were."""

    def with_overlays(self, layers: Sequence[Layer], owner: str) -> Scene:
        """With these in place of the overlays that the same owner laid before."""
        bare, overlays = self.bare or self, {**self.overlays, owner: tuple(layers)}
        laid = [layer for layers in overlays.values() for layer in layers]
        substitutes = {layer.instead_of: layer for layer in laid}
        own = (substitutes.get(layer.name, layer) for layer in bare.layers)
        added = (layer for layer in laid if not layer.instead_of)
        return replace(bare, layers=(*own, *added), overlays=overlays, bare=bare)

    @property
    def density(self) -> NDArray | None:
        """The model's, with a mean of 1."""
        maps = (layer for layer in (self.bare or self).layers if isinstance(layer, MapLayer))
        return next((layer.values for layer in maps if layer.name == "Density"), None)
