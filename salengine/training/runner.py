"""The network that is trained, and taking images through it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..models.device import Hardware
from ..models.factorized.dinov2 import Neck
from ..models.factorized.head import FactorizedHead, PlainHead
from ..models.factorized.network import autocast, build_encoder, by_shape, shapes_of, stack
from ..parallel import ordered_map
from .examples import Example
from .feed import Feed, View
from .objective import Priors, Target
from .recipe import Recipe

Loaded = tuple[View, list[NDArray]]


class Network(nn.Module):
    def __init__(self, recipe: Recipe, sources: int):
        super().__init__()
        architecture = recipe.architecture
        self.encoder = build_encoder(architecture)
        channels, bases = architecture.features, architecture.bases
        self.head: nn.Module = nn.Flatten(-2)
        if not architecture.frozen:
            self.head = FactorizedHead(channels, bases) if bases else PlainHead(channels)
        self.priors = Priors(sources)

    def forward(self, *scales: Tensor) -> Tensor:
        """What the head reads in phase 1. A neck's bases add up to its draw, so they need not be worked out yet."""
        return self.encoder.draw(*scales) if isinstance(self.encoder, Neck) else self.encoder(*scales)

    def readout(self) -> tuple[Tensor | None, Tensor]:
        """The bases, if there are any, and the weights that phase 1 has given them, for the encoder's features."""
        if isinstance(neck := self.encoder, Neck):
            return neck.bases().cpu() if len(neck.odds) else None, neck.weights().cpu()
        if isinstance(self.head, FactorizedHead):
            return self.head.bases.cpu(), self.head.basis_weights().cpu()
        return None, self.head.get_parameter("readout").cpu()

    def backbone(self) -> nn.Module:
        """The pretrained part that is tuned, if any."""
        return getattr(self.encoder, "backbone", nn.Identity())


@dataclass(eq=False)
class Runner:
    """Takes loaded images through a network."""

    recipe: Recipe
    feed: Feed
    hardware: Hardware

    def load(self, view: View) -> Loaded:
        return view, self.feed.read(view)

    def features(self, network: nn.Module, batch: Sequence[Loaded]) -> list[Tensor]:
        """Each image's output, as (rows, columns, C), mirrored back."""

        def stacked(read: list[list[NDArray]]) -> Sequence[Tensor]:
            with autocast(self.hardware):
                return network(*stack(read, self.hardware)).permute(0, 2, 3, 1).unbind()

        features = by_shape(stacked, [read for _, read in batch], shapes_of)
        return [values.flip(1) if view[1] else values for values, (view, _) in zip(features, batch, strict=True)]

    def logits(self, network: Network, example: Example, features: Tensor) -> tuple[Tensor, Target]:
        values = network.head(features.float())
        target = Target.of(example, values.shape, self.recipe.objective, self.hardware.device)
        return network.priors(values, target), target

    def loss(self, network: Network, example: Example, features: Tensor) -> Tensor:
        """For a neck, the mean of its members' losses."""
        parts = features.split(1, -1) if self.recipe.architecture.frozen else [features]
        first, target = self.logits(network, example, parts[0])
        others = (network.priors(network.head(part.float()), target) for part in parts[1:])
        return torch.stack([target.loss(logits) for logits in (first, *others)]).mean()

    def each(self, network: nn.Module, examples: Iterable[Example]) -> Iterator[tuple[Example, Tensor]]:
        """The examples with their features, without gradients."""
        for loaded in ordered_map(self.load, ((example, False) for example in examples)):
            with torch.no_grad():
                [features] = self.features(network, [loaded])
            yield loaded[0][0], features
