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
from ..device import Hardware, choose_hardware, to_host
from ..maps import Map
from ..preprocessing import normalised
from ..weights import load_weights
from .architecture import BLOCKS, Architecture
from .dinov2 import Dinov2Encoder
from .folder import Trained
from .head import activations, enlarged, prototype_activations
from .post_hoc import PostHocEncoder
from .vit import FrozenVit

T = TypeVar("T")
R = TypeVar("R")
M = TypeVar("M", bound=nn.Module)


def build_encoder(architecture: Architecture) -> nn.Module:
    """The trained part before the head, with random weights. It takes one argument for each scale."""
    if architecture.post_hoc:
        return PostHocEncoder(architecture)
    if architecture.frozen:
        return Dinov2Encoder(architecture)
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


def on_device(network: M, hardware: Hardware) -> M:
    """With its convolutions' weights in the layout of the images and features."""
    return network.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]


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


class TrainedNetwork(nn.Module):
    """All of a trained model but a frozen backbone. It takes what `stack` gives."""

    bases: Tensor | None
    weights: Tensor
    term_weights: Tensor

    def __init__(self, trained: Trained):
        super().__init__()
        self._architecture = trained.card.architecture
        self.encoder = build_encoder(self._architecture)
        load_state(self.encoder, trained.encoder)
        self.register_buffer("bases", None if trained.bases is None else torch.tensor(trained.bases))
        self.register_buffer("weights", torch.tensor(trained.weights))
        self.register_buffer("term_weights", torch.tensor(trained.term_weights))
        self.eval()

    def forward(self, *scales: Tensor) -> tuple[Tensor, Tensor]:
        """S as (B, rows, columns), and V as (B, rows, columns, channels) in half precision."""
        features = self.encoder(*scales).permute(0, 2, 3, 1).half().contiguous()
        with torch.autocast(features.device.type, enabled=False):
            # S comes from the features as they are stored, so that explanations add up to it.
            values = enlarged(self._read_out(features.float())[:, None], self._architecture.zoom)[:, 0]
            if isinstance(self.encoder, Dinov2Encoder):
                # The level of S is free, so it carries the kind of image to `Prior.for_map`.
                level = self.encoder.page_score(scales[0]) - values.mean((1, 2))
                values = values + level[:, None, None]
        return values, features

    def _read_out(self, features: Tensor) -> Tensor:
        if self.bases is None:
            return features @ self.weights
        if not self._architecture.prototypes:
            return activations(features, self.bases) @ self.weights
        channels = self._architecture.features
        meaning = prototype_activations(features[..., :channels], self.bases) @ self.weights
        return meaning + features[..., channels:] @ self.term_weights


class Inference:
    """From images, or a frozen backbone's features of them, to each one's S and its (rows, columns, C) V."""

    def __init__(self, trained: Trained, progress: Progress):
        self.hardware = choose_hardware()
        architecture = trained.card.architecture
        self._frontend = build_frontend(architecture, self.hardware, progress) if architecture.frozen else None
        self._network = on_device(TrainedNetwork(trained), self.hardware)

    @property
    def batch(self) -> int:
        return self.hardware.batch

    def predict(self, images: Sequence[Sequence[NDArray]]) -> list[tuple[Map, NDArray[np.float16]]]:
        return self.hardware.in_batches(lambda batch: by_shape(self._stacked, batch, shapes_of), images)

    @torch.inference_mode()
    def _stacked(self, images: Sequence[Sequence[NDArray]]) -> list[tuple[Map, NDArray[np.float16]]]:
        if self._frontend and images[0][0].dtype == np.uint8:
            scales = run_frontend(self._frontend, images, self.hardware)
        else:
            scales = stack(images, self.hardware)
        with autocast(self.hardware):
            values, features = self._network(*(scale.to(self.hardware.dtype) for scale in scales))
        maps, stored = to_host([values, features])
        return list(zip(maps, stored.astype(np.float16), strict=True))
