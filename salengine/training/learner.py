"""The optimiser, and one step of learning."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from ..errors import UserError
from ..models.device import out_of_memory
from ..models.factorized.network import autocast, on_device
from ..progress import Progress
from .batches import Loaded, Loader, View
from .checkpoints import Checkpoint
from .distributed import Workers
from .networks import Trainable
from .objective import Targets

_WARM_UP = 0.1
_TEACHER_SHARE = 0.8
"""Of the target, in a stage that has a teacher. The rest is the gaze."""


class Learner:
    """Keeps a running average of the weights, which is what is validated and saved.

    `stages` are the ranges of steps of the network's two stages. Each group of parameters has a schedule of its
    own, over the steps in which it learns.
    """

    def __init__(
        self, network: Trainable, stages: tuple[range, range], loader: Loader, workers: Workers, progress: Progress
    ):
        self._loader, self._stages, self._workers, self._progress = loader, stages, workers, progress
        self._recipe, self._hardware = network.recipe, loader.hardware
        self.network = on_device(network, self._hardware)
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        self._groups = self.network.groups()
        self._averaged = [group.parameters for group in self.average.groups()]
        self._optimiser = torch.optim.AdamW(
            [{"params": group.parameters, "weight_decay": group.weight_decay} for group in self._groups],
            fused=self._hardware.device.type != "mps",
        )
        self._scaler = torch.amp.GradScaler("cuda", enabled=self._hardware.dtype == torch.float16)
        self._at_once = self._recipe.batch
        self._stage: int | None = None

    def step(self, batch: Sequence[Loaded], size: int, index: int) -> float:
        """Learn from this process's share of a batch of `size` images, and return the whole batch's mean loss."""
        stage = int(index in self._stages[1])
        if stage != self._stage:
            self._enter(stage, index)
        loss = self._gradients(batch, index, stage)
        learning = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        for parameter in learning:
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
        self._workers.all_reduce([loss, *(parameter.grad for parameter in learning if parameter.grad is not None)])
        self._scaler.unscale_(self._optimiser)
        norm = nn.utils.clip_grad_norm_(learning, 1.0)
        total, length = torch.stack([loss, norm]).tolist()
        # With a scaler, overflowing gradients are expected, and it skips their step.
        if not math.isfinite(total) or not (self._scaler.is_enabled() or math.isfinite(length)):
            raise UserError(
                f"Training stopped at step {index + 1}, because the loss is no longer a number (NaN). "
                "Train again into a new folder, with a lower learning rate or with float32 precision."
            )
        self._update(index, stage)
        return total / size

    def state(self) -> dict[str, Tensor]:
        tensors = {f"network.{name}": value for name, value in self.network.state_dict().items()}
        tensors |= {f"average.{name}": value for name, value in self.average.state_dict().items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{index}.{name}": value for name, value in moments.items()}
        return tensors

    def restore(self, checkpoint: Checkpoint) -> None:
        self.network.load_state_dict(checkpoint.part("network."))
        self.average.load_state_dict(checkpoint.part("average."))
        parameters = [parameter for group in self._groups for parameter in group.parameters]
        state = {}
        for index, parameter in enumerate(parameters):
            if moments := checkpoint.part(f"optimiser.{index}."):
                # The fused optimiser reads a moment in its parameter's memory layout.
                state[index] = {n: torch.empty_like(parameter).copy_(m) if m.ndim else m for n, m in moments.items()}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})

    @torch.no_grad()
    def _enter(self, stage: int, index: int) -> None:
        """At the first step of a stage, or of a resumed run."""
        self._stage = stage
        for group, averaged in zip(self._groups, self._averaged, strict=True):
            for parameter, mean in zip(group.parameters, averaged, strict=True):
                parameter.requires_grad_(stage in group.stages)
                if stage > group.stages[-1]:
                    parameter.copy_(mean)
        if stage == 1:
            self.network.enter_second_stage(index == self._stages[1].start)

    def _gradients(self, batch: Sequence[Loaded], index: int, stage: int) -> Tensor:
        """The sum of the images' losses. It takes fewer images at once for as long as memory runs out."""
        while True:
            # Seeding each step lets a resumed run repeat an unbroken one exactly.
            torch.manual_seed(hash((self._recipe.seed, index, self._workers.rank)) % 2**63)
            self._optimiser.zero_grad()
            total = torch.zeros((), device=self._hardware.device)
            try:
                for views, [images] in self._loader.stacked(batch, self._at_once):
                    self._progress.check()
                    total += self._backward(views, images, stage)
                return total
            except (RuntimeError, MemoryError) as error:
                if not out_of_memory(error):
                    raise
                if self._at_once == 1:
                    raise UserError("The device has too little memory to train at this size.") from error
                self._at_once //= 2

    def _backward(self, views: Sequence[View], images: Tensor, stage: int) -> Tensor:
        with autocast(self._hardware):
            values = self.network(images, stage)
            taught = self.network.teacher_map(images, stage)
        targets = Targets.of(views, values.shape[2:], self._recipe.objective, self._hardware.device)
        logits = self.network.priors(values, targets)
        if taught is None:
            losses = observed = targets.losses(logits)
        else:
            losses = targets.blended(self.network.priors(taught, targets), _TEACHER_SHARE).losses(logits)
            observed = targets.losses(logits.detach())
        # Dividing by the recipe's batch gives every image the same weight, in a smaller batch too.
        self._scaler.scale(losses.sum() / (losses.shape[1] * self._recipe.batch)).backward()
        return observed.detach()[:, 0].sum()

    @torch.no_grad()
    def _update(self, index: int, stage: int) -> None:
        spans = [range(self._stages[g.stages[0]].start, self._stages[g.stages[-1]].stop) for g in self._groups]
        for group, span, options in zip(self._groups, spans, self._optimiser.param_groups, strict=True):
            if stage in group.stages:
                options["lr"] = self._recipe.learning_rate * group.rate * _schedule((span.index(index) + 1) / len(span))
        self._scaler.step(self._optimiser)
        self._scaler.update()
        for group, span, averaged in zip(self._groups, spans, self._averaged, strict=True):
            if stage in group.stages and group.parameters:
                newest = min(1, max(8 / len(span), 4 / (span.index(index) + 1)))
                get_ema_multi_avg_fn(1 - newest)(averaged, group.parameters, None)


def _schedule(done: float) -> float:
    """A linear rise, then half a cosine down to a tenth."""
    if done < _WARM_UP:
        return done / _WARM_UP
    return 0.55 + 0.45 * math.cos(math.pi * (done - _WARM_UP) / (1 - _WARM_UP))
