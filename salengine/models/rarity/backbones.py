"""Rarity over any backbone of the timm library, which Bertram (2025) leaves as future work."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...data.images import Stimulus, load_image
from ...errors import UserError
from ...progress import Progress
from ..base import Lazy, Prediction
from ..factorized.architecture import DINOV2_SMALL, Architecture
from ..factorized.inputs import feature_cache, feature_key, read_inputs
from ..maps import resize, unit_range
from ..tuning import PlainModel
from ..weights import weights_digest
from .deeprare import OUTPUT

if TYPE_CHECKING:
    from .patches import Backbone

SIDE = 448
DINOV2 = Architecture("dinov2", DINOV2_SMALL, SIDE, 128, 64)
"""The default model's backbone, whose cached features and faster forward pass serve here too."""


class TimmRarity(PlainModel):
    """Its map, in 0..1, is high where few other places of the image have features like that place's."""

    def __init__(self, backbone: str):
        if not re.fullmatch(r"\w+(\.[\w-]+)?", backbone, re.ASCII):
            raise UserError(f"{backbone!r} is not the name of a timm backbone. An example is resnet50.a1_in1k.")
        self.name = backbone
        self._digest: str | None = None
        self._dinov2 = f"timm/{backbone}" == DINOV2.backbone
        self._network = Lazy(self._load_network)

    @property
    def version(self) -> str | None:  # type: ignore[override]
        """Most backbones have no pin, so their maps are kept by their weights' hash, once those are here."""
        self._digest = self._digest or weights_digest(self._repository())
        return self._digest and f"rarity/2/{self.name}/{self._digest}"

    def prepare(self, stimulus: Stimulus) -> NDArray:
        """Pixels, or features that training has left in the cache."""
        if self._dinov2:
            cached = feature_cache().get(feature_key(stimulus, DINOV2))
            return next(iter(cached.values())) if cached else read_inputs(stimulus.path, DINOV2)[0]
        image = Image.fromarray(load_image(stimulus.path, 2 * SIDE))
        width, height = (32 * max(2, round(side * SIDE / max(image.size) / 32)) for side in image.size)
        return np.asarray(image.resize((width, height), Image.Resampling.BICUBIC))

    def batch_size(self, progress: Progress) -> int:
        return self._network(progress).hardware.batch

    def compute(self, prepared: Sequence[NDArray], progress: Progress) -> list[Prediction]:
        network = self._network(progress)
        # Squaring keeps the rarest places and lets the merely uncommon ones go, as DeepRARE's squares do.
        return [
            Prediction(unit_range(np.sum([resize(layer, OUTPUT) for layer in layers], 0)) ** 2)
            for layers in network.hardware.in_batches(network.rarity, prepared)
        ]

    def _load_network(self, progress: Progress) -> Backbone:
        from .patches import Dinov2, Timm

        if self._digest and self._digest != weights_digest(self._repository()):
            raise UserError(f"The weights of {self.name} have changed since they were opened. Start the program again.")
        return Dinov2(DINOV2, progress) if self._dinov2 else Timm(self.name, progress)

    def _repository(self) -> str:
        if "." in self.name:
            return f"timm/{self.name}"
        from .patches import timm_settings

        return timm_settings(self.name).hf_hub_id
