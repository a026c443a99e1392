"""Building the encoder of an architecture, and running a trained one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ...data.images import Rgb
from ...errors import UserError
from ...progress import Progress
from ..device import Hardware, choose_hardware
from ..maps import Map
from ..preprocessing import normalised
from ..weights import load_weights
from .architecture import BLOCKS, Architecture
from .dinov2 import Neck
from .folder import Trained
from .head import activations
from .vit import FrozenVit

T = TypeVar("T")
R = TypeVar("R")


def build_encoder(architecture: Architecture) -> nn.Module:
    """The trained part before the head, with random weights. It takes one argument for each scale."""
    if architecture.frozen:
        return Neck(architecture)
    from .resnets import ENCODERS

    return ENCODERS[architecture.name](architecture)


def build_frontend(architecture: Architecture, hardware: Hardware, progress: Progress) -> FrozenVit:
    return FrozenVit(load_weights(architecture.backbone, progress), BLOCKS, hardware.device, hardware.dtype)


@torch.inference_mode()
def run_frontend(frontend: FrozenVit, images: Sequence[Sequence[Rgb]], hardware: Hardware) -> list[Tensor]:
    """A batch for each scale, from images of one shape, rounded as the cache of features rounds them."""
    return [frontend(normalised(scale, hardware.device)).half() for scale in zip(*images, strict=True)]


def stack(read: Sequence[Sequence[NDArray]], hardware: Hardware) -> list[Tensor]:
    """An encoder's arguments, from the pixels or the cached features of images of one shape."""
    if read[0][0].dtype == np.uint8:
        return [normalised(scale, hardware.device) for scale in zip(*read, strict=True)]
    scales = zip(*read, strict=True)
    return [torch.from_numpy(np.stack(scale)).to(hardware.device, hardware.dtype) for scale in scales]


def autocast(hardware: Hardware) -> torch.autocast:
    return torch.autocast(hardware.device.type, hardware.dtype, enabled=hardware.dtype != torch.float32)


def by_shape(function: Callable[[list[T]], Sequence[R]], items: Sequence[T], shape: Callable[[T], object]) -> list[R]:
    """`function` over each group of items that can be stacked, with the results in the items' order."""
    groups: dict[object, list[int]] = {}
    for index, item in enumerate(items):
        groups.setdefault(shape(item), []).append(index)
    results: dict[int, R] = {}
    for indices in groups.values():
        results.update(zip(indices, function([items[index] for index in indices]), strict=True))
    return [results[index] for index in range(len(items))]


def shapes_of(scales: Sequence[NDArray]) -> tuple:
    return tuple(scale.shape for scale in scales)


def load_state(module: nn.Module, state: Mapping[str, NDArray]) -> None:
    try:
        module.load_state_dict({name: torch.tensor(value) for name, value in state.items()})
    except RuntimeError as error:
        raise UserError("The model's weights do not fit the architecture that its model.json states.") from error


class Inference:
    """From images, or a frozen backbone's features of them, to each one's S and its (rows, columns, C) V."""

    def __init__(self, trained: Trained, progress: Progress):
        self.hardware = choose_hardware()
        architecture, device = trained.card.architecture, self.hardware.device
        self._frontend = build_frontend(architecture, self.hardware, progress) if architecture.frozen else None
        self._encoder = build_encoder(architecture).eval()
        load_state(self._encoder, trained.encoder)
        self._encoder.to(device).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._bases = None if trained.bases is None else torch.tensor(trained.bases, device=device)
        self._weights = torch.tensor(trained.weights, device=device)

    def __call__(self, images: Sequence[Sequence[NDArray]]) -> list[tuple[Map, NDArray[np.float16]]]:
        return by_shape(self._stacked, images, shapes_of)

    @torch.inference_mode()
    def _stacked(self, images: Sequence[Sequence[NDArray]]) -> list[tuple[Map, NDArray[np.float16]]]:
        if self._frontend and images[0][0].dtype == np.uint8:
            scales = run_frontend(self._frontend, images, self.hardware)
        else:
            scales = stack(images, self.hardware)
        with autocast(self.hardware):
            features = self._encoder(*(scale.to(self.hardware.dtype) for scale in scales))
        # S comes from the features as they are stored, so that explanations add up to it.
        features = features.permute(0, 2, 3, 1).half().contiguous()
        read = features.float() if self._bases is None else activations(features.float(), self._bases)
        return list(zip((read @ self._weights).cpu().numpy(), features.cpu().numpy(), strict=True))
