"""The rarity of whole feature vectors in a backbone's later layers.

DeepRARE judges each channel alone. A modern backbone spreads what a place shows over all its channels, so here a
place is rare if its vector has few near it: minus the log of a kernel density over the image's other places.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from ...errors import UserError
from ...progress import Progress
from ..device import choose_hardware, to_host
from ..factorized.architecture import BLOCKS, Architecture
from ..factorized.network import build_frontend, by_shape, run_frontend
from ..maps import Map, fit_within
from ..preprocessing import normalised
from ..weights import weights_file

_TEMPERATURE = 0.15
"""The kernel's width, in cosine distance or as a share of the mean squared distance."""
_NEIGHBOURHOOD = 0.08
"""Places nearer than this share of the longer side overlap in what they see, so they do not count."""
_DEPTHS = (1 / 2, 5 / 6, 1)
"""Which of a transformer's blocks are read. Of other networks, the last three stages are."""
_MOST_CELLS = 48
"""On a side, since every pair of cells is compared."""


def vector_rarity(features: Tensor, by_direction: bool) -> Tensor:
    """(B, rows, columns) nats from (B, rows, columns, channels).

    A transformer's vectors are compared by their direction. A convolutional network's are nearly 0 on plain ground,
    where their direction is noise, so they are compared by their distance.
    """
    _, rows, columns, _ = features.shape
    flat = features.flatten(1, 2).float()
    if by_direction:
        unit = F.normalize(flat - flat.mean(2, keepdim=True), dim=2)
        apart = 1 - unit @ unit.mT
    else:
        centred = flat - flat.mean(1, keepdim=True)
        apart = torch.cdist(centred, centred).square_()
        apart /= apart.mean((1, 2), keepdim=True).clamp_min(1e-12)
    places = torch.cartesian_prod(*(torch.arange(side, device=flat.device) for side in (rows, columns))).float()
    far = torch.cdist(places, places) > _NEIGHBOURHOOD * max(rows, columns)
    near = apart.div_(-_TEMPERATURE).masked_fill_(~far, -1e4).logsumexp(2)
    return (far.sum(1).clamp_min(1).log() - near).view(-1, rows, columns)


class Backbone(ABC):
    def __init__(self) -> None:
        self.hardware = choose_hardware()

    @abstractmethod
    def layers(self, images: list[NDArray]) -> list[Tensor]:
        """(B, rows, columns, channels) each, for images of one shape."""

    @torch.inference_mode()
    def rarity(self, images: Sequence[NDArray]) -> list[tuple[Map, ...]]:
        """For each image, a map for each layer."""

        def stacked(group: list[NDArray]) -> list[tuple[Map, ...]]:
            layers = self.layers(group)
            transformer = layers[0].shape == layers[-1].shape
            return list(zip(*to_host([vector_rarity(layer, transformer) for layer in layers]), strict=True))

        return by_shape(stacked, images, np.shape)


class Dinov2(Backbone):
    def __init__(self, architecture: Architecture, progress: Progress):
        super().__init__()
        self._frontend = build_frontend(architecture, self.hardware, progress)

    def layers(self, images: list[NDArray]) -> list[Tensor]:
        if images[0].dtype == np.uint8:
            [features] = run_frontend(self._frontend, [[image] for image in images], self.hardware)
        else:
            features = torch.from_numpy(np.stack(images)).to(self.hardware.device)
        blocks = features.chunk(len(BLOCKS), 3)
        return [_bounded(blocks[BLOCKS.index(round(depth * BLOCKS[-1]))]) for depth in _DEPTHS]


class Timm(Backbone):
    def __init__(self, name: str, progress: Progress):
        import timm

        super().__init__()
        settings = timm_settings(name)
        file = weights_file(settings.hf_hub_id, progress)
        overlay = {"file": str(file), "custom_load": False}
        network = timm.create_model(name, pretrained=True, pretrained_cfg_overlay=overlay).eval()
        if not hasattr(network, "forward_intermediates"):
            network = timm.create_model(
                name, pretrained=True, pretrained_cfg_overlay=overlay, features_only=True
            ).eval()
        for layer in network.modules():
            if isinstance(layer, torch.nn.Conv2d):
                # Padded with zeros, an image's edges and corners look like nothing else in it.
                layer.padding_mode = "replicate"
        # Half precision upsets some backbones: in bfloat16, ResNet-18 overlooks the odd one out of a search display.
        self._network: Any = network.to(self.hardware.device, torch.float32)
        self._mean, self._std = settings.mean, settings.std
        self._size = settings.input_size[1:] if settings.fixed_input_size else None

    def layers(self, images: list[NDArray]) -> list[Tensor]:
        pixels = normalised(images, self.hardware.device, self._mean, self._std)
        if self._size:
            pixels = F.interpolate(pixels, self._size, mode="bilinear", antialias=True)
        if hasattr(self._network, "forward_intermediates"):
            outputs = self._network.forward_intermediates(pixels, intermediates_only=True)
        else:
            outputs = self._network(pixels)
        if outputs[0].shape == outputs[-1].shape:
            outputs = [outputs[max(0, round(depth * len(outputs)) - 1)] for depth in _DEPTHS]
        return [_bounded(output.permute(0, 2, 3, 1)) for output in outputs[-len(_DEPTHS) :]]


def timm_settings(name: str) -> Any:
    """timm's record of a pretrained backbone: its repository, and the input that it expects."""
    import timm

    if not timm.is_model(name):
        raise UserError(f"timm has no backbone named {name!r}. An example is resnet50.a1_in1k.")
    try:
        settings = timm.get_pretrained_cfg(name)
    except RuntimeError as error:
        raise UserError(f"timm has no weights named {name!r}: {error}") from error
    if not (settings and settings.hf_hub_id):
        raise UserError(f"timm has no pretrained weights for {name!r}.")
    return settings


def _bounded(features: Tensor) -> Tensor:
    size = fit_within((features.shape[1], features.shape[2]), _MOST_CELLS)
    if size == features.shape[1:3]:
        return features
    return F.interpolate(features.permute(0, 3, 1, 2).float(), size, mode="bilinear", antialias=True).permute(
        0, 2, 3, 1
    )
