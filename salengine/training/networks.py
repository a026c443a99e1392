"""The networks as they are trained. Each learns in two stages, and says which parameters learn in which."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..models.factorized.architecture import CUES
from ..models.factorized.dinov2 import Dinov2Encoder, turned
from ..models.factorized.free_network import FreeNetworks
from ..models.factorized.head import FactorizedHead, PlainHead, enlarged, prototype_activations
from ..models.factorized.network import build_encoder
from ..models.weights import load_weights
from ..progress import Progress
from .objective import Priors
from .recipe import Recipe

FIRST, SECOND, BOTH = (0,), (1,), (0, 1)
_WEIGHT_DECAY = 0.05
_PRIOR_RATE = 10
_SHARPNESS = 9.0
"""The length of a basis. With less, a patch spreads over unlike prototypes; with more, the map is ragged."""
_TREND_SCALE = 3.0


@dataclass(frozen=True, eq=False)
class Group:
    """Parameters that learn together."""

    parameters: Sequence[Tensor]
    stages: tuple[int, ...]
    rate: float = 1.0
    """As a multiple of the recipe's learning rate."""
    weight_decay: float = 0.0


@dataclass(frozen=True, eq=False)
class Head:
    """The fields of `Trained` that follow the encoder."""

    bases: Tensor | None
    weights: Tensor
    term_weights: Tensor


class Trainable(nn.Module, ABC):
    encoder: nn.Module

    def __init__(self, recipe: Recipe, sources: int):
        super().__init__()
        self.recipe = recipe
        self.priors = Priors(sources)

    @abstractmethod
    def forward(self, images: Tensor, stage: int) -> Tensor:
        """(B, M, rows, columns) maps S in float32, each with a loss of its own. Out of training M is 1."""

    @abstractmethod
    def groups(self) -> list[Group]: ...

    @abstractmethod
    def head(self) -> Head: ...

    def teacher_map(self, images: Tensor, stage: int) -> Tensor | None:
        """A (B, 1, rows, columns) map S to imitate in this stage, beside the gaze."""
        return None

    def enter_second_stage(self, at_its_start: bool) -> None:
        """Called before the first step that this process takes in it, which in a resumed run may be a later one."""


class ResNetTrainable(Trainable):
    """Phase 1 of Chen et al. The backbone is frozen in the first stage, and tuned in the second."""

    def __init__(self, recipe: Recipe, sources: int, progress: Progress):
        super().__init__(recipe, sources)
        architecture = recipe.architecture
        self.encoder = build_encoder(architecture)
        channels, bases = architecture.features, architecture.bases
        self.last = FactorizedHead(channels, bases) if bases else PlainHead(channels)
        backbone, pretrained = self.encoder.get_submodule("backbone"), load_weights(architecture.backbone, progress)
        backbone.load_state_dict({name: pretrained[name] for name in backbone.state_dict()})

    def forward(self, images: Tensor, stage: int) -> Tensor:
        features = self.encoder(images).permute(0, 2, 3, 1)
        with torch.autocast(images.device.type, enabled=False):
            return self.last(features.float())[:, None]

    def groups(self) -> list[Group]:
        fresh = [value for name, value in self.encoder.named_parameters() if not name.startswith("backbone.")]
        return [
            *_with_decay([*fresh, *self.last.parameters()], BOTH),
            Group([self.priors.table], BOTH, _PRIOR_RATE),
            Group(list(self.encoder.get_submodule("backbone").parameters()), SECOND, self.recipe.backbone_rate),
        ]

    def head(self) -> Head:
        if isinstance(self.last, FactorizedHead):
            return Head(self.last.bases, self.last.basis_weights(), torch.zeros(0))
        return Head(None, self.last.readout, torch.zeros(0))


class Dinov2Trainable(Trainable):
    """Meaning and the cues learn first, as if they were the whole model. Only then is the unexplained part added.

    What they miss on the training images is mostly noise, so the unexplained part does not learn that. It learns
    what they lack of the map of the teachers: free networks that have learned from the same gaze beside them.
    """

    encoder: Dinov2Encoder
    prototypes: Tensor
    """(N, C) unit vectors: the centres of clusters of the training images' patches."""

    def __init__(self, recipe: Recipe, sources: int):
        super().__init__(recipe, sources)
        architecture = recipe.architecture
        self.encoder = Dinov2Encoder(architecture)
        self.teachers = FreeNetworks(architecture, architecture.members)
        self.register_buffer("prototypes", torch.zeros(architecture.bases, architecture.features))
        self.moves = nn.Parameter(torch.zeros_like(self.prototypes))
        # A basis's weight is a trend over the prototypes plus a part of its own, so a rare one borrows from its like.
        self.trend = nn.Parameter(torch.zeros(architecture.features))
        self.own_weights = nn.Parameter(torch.zeros(architecture.bases))
        self.cue_weights = nn.Parameter(torch.zeros(len(CUES)))

    def forward(self, images: Tensor, stage: int) -> Tensor:
        centred = self.encoder.centred(images)
        explained = [self._explained(centred)] if len(self.prototypes) else []
        if stage == 1:
            values = sum(explained, self.encoder.unexplained(centred))
        elif self.training:
            values = torch.cat([*explained, self.teachers(centred)], 1)
        else:
            values = explained[0] if explained else self._teachers_mean(centred)
        return self._enlarged(values)

    def teacher_map(self, images: Tensor, stage: int) -> Tensor | None:
        return self._enlarged(self._teachers_mean(self.encoder.centred(images))) if stage == 1 else None

    def enter_second_stage(self, at_its_start: bool) -> None:
        if at_its_start:
            # The unexplained part starts with the first teacher's layers, but for the last, so that it starts at 0.
            for name, layer in self.encoder.unexplained.named_parameters():
                if name != "out.weight":
                    layer.copy_(self.teachers.get_parameter(name)[: len(layer)])
        # What has finished learning goes without dropout.
        self.teachers.eval()
        self.encoder.eval()
        self.encoder.unexplained.train()

    def groups(self) -> list[Group]:
        return [
            Group([self.encoder.turn.weight], FIRST, 0.3, 1.0),
            Group([self.moves], FIRST, 0.5, 3.0),
            Group([self.trend, self.cue_weights], FIRST, 20),
            Group([self.priors.table], FIRST, _PRIOR_RATE),
            *_with_decay([self.own_weights, *self.teachers.parameters()], FIRST),
            *_with_decay(self.encoder.unexplained.parameters(), SECOND),
        ]

    def head(self) -> Head:
        one = self.cue_weights.new_ones(1)
        if not len(self.prototypes):
            return Head(None, one, torch.zeros(0))
        return Head(self._bases(), self._weights(), torch.cat([self.cue_weights, one]))

    def _bases(self) -> Tensor:
        return _SHARPNESS * turned(self.prototypes, self.moves)

    def _weights(self) -> Tensor:
        return torch.add(self.own_weights, (self.prototypes * self.trend).sum(1), alpha=_TREND_SCALE)

    def _explained(self, centred: Tensor) -> Tensor:
        content, cues = self.encoder.content_and_cues(centred)
        meaning = prototype_activations(content, self._bases()) @ self._weights()
        return (meaning + (cues * self.cue_weights).sum(-1))[:, None]

    def _teachers_mean(self, centred: Tensor) -> Tensor:
        return self.teachers(centred).mean(1, keepdim=True)

    def _enlarged(self, values: Tensor) -> Tensor:
        return enlarged(values, self.recipe.architecture.zoom)


def _with_decay(parameters: Iterable[nn.Parameter], stages: tuple[int, ...]) -> list[Group]:
    """Matrices decay; biases and scales do not."""
    listed = list(parameters)
    matrices = [parameter for parameter in listed if parameter.ndim > 1]
    vectors = [parameter for parameter in listed if parameter.ndim <= 1]
    return [Group(matrices, stages, weight_decay=_WEIGHT_DECAY), Group(vectors, stages)]
