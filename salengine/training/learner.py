"""Phase 1: the optimiser, and one step of learning."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..errors import UserError
from ..models.device import out_of_memory
from ..models.weights import load_weights
from ..progress import Progress
from .checkpoints import Checkpoint
from .runner import Loaded, Network, Runner
from .team import Team

_WARM_UP = 0.1
_WEIGHT_DECAY = 0.05
_PRIOR_RATE = 10


class Learner:
    """Keeps a running average of the weights, which is what is validated and saved."""

    def __init__(self, runner: Runner, sources: int, steps: int, team: Team, progress: Progress):
        self._runner, self._steps, self._team, self._progress = runner, steps, team, progress
        recipe, hardware = runner.recipe, runner.hardware
        torch.manual_seed(recipe.seed)
        self.network = Network(recipe, sources)
        if not recipe.architecture.frozen:
            pretrained = load_weights(recipe.architecture.backbone, progress)
            backbone = self.network.backbone()
            backbone.load_state_dict({name: pretrained[name] for name in backbone.state_dict()})
        self.network.to(hardware.device)
        self.network.encoder.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        self._optimiser = torch.optim.AdamW(self._groups(), fused=hardware.device.type != "mps")
        self._scaler = torch.amp.GradScaler(hardware.device.type, enabled=hardware.dtype == torch.float16)
        self._at_once = recipe.batch

    def step(self, batch: Sequence[Loaded], size: int, index: int, tune_backbone: bool) -> float:
        """Learn from this process's share of a batch of `size` images, and return the whole batch's mean loss."""
        self.network.backbone().requires_grad_(tune_backbone)
        learning = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        loss = self._gradients(batch, size, index)
        gradients = []
        for parameter in learning:
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
            gradients.append(parameter.grad)
        self._team.add_up([loss, *gradients])
        self._scaler.unscale_(self._optimiser)
        norm = nn.utils.clip_grad_norm_(learning, 1.0)
        # With a scaler, overflowing gradients are expected, and it skips their step.
        if not loss.isfinite() or not (self._scaler.is_enabled() or norm.isfinite()):
            raise UserError(
                f"Training stopped at step {index + 1}, because the loss is no longer a number (NaN). "
                "Train again into a new folder, with a lower learning rate or with float32 precision."
            )
        for group in self._optimiser.param_groups:
            group["lr"] = group["peak"] * _schedule((index + 1) / self._steps)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        with torch.no_grad():
            for mean, parameter in zip(self.average.parameters(), self.network.parameters(), strict=True):
                if parameter.requires_grad:
                    mean.lerp_(parameter, min(1, max(8 / self._steps, 4 / (index + 1))))
        return loss.item()

    def state(self) -> dict[str, Tensor]:
        tensors = {f"network.{name}": value for name, value in self.network.state_dict().items()}
        tensors |= {f"average.{name}": value for name, value in self.average.state_dict().items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{index}.{name}": value for name, value in moments.items()}
        return tensors

    def restore(self, checkpoint: Checkpoint) -> None:
        self.network.load_state_dict(checkpoint.part("network."))
        self.average.load_state_dict(checkpoint.part("average."))
        parameters = [parameter for group in self._optimiser.param_groups for parameter in group["params"]]
        state = {}
        for index, parameter in enumerate(parameters):
            if moments := checkpoint.part(f"optimiser.{index}."):
                # The fused optimiser reads a moment in its parameter's memory layout.
                state[index] = {n: torch.empty_like(parameter).copy_(m) if m.ndim else m for n, m in moments.items()}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})

    def _gradients(self, batch: Sequence[Loaded], size: int, index: int) -> Tensor:
        """Accumulates over fewer images at once for as long as memory runs out."""
        while True:
            # Seeding each step lets a resumed run repeat an unbroken one exactly.
            torch.manual_seed(hash((self._runner.recipe.seed, index, self._team.rank)) % 2**63)
            self._optimiser.zero_grad()
            total = torch.zeros((), device=self._runner.hardware.device)
            try:
                for start in range(0, len(batch), self._at_once):
                    self._progress.check()
                    total += self._backward(batch[start : start + self._at_once], size)
                return total
            except RuntimeError as error:
                if not out_of_memory(error):
                    raise
                if self._at_once == 1:
                    raise UserError("The device has too little memory to train at this size.") from error
                self._at_once //= 2

    def _backward(self, batch: Sequence[Loaded], size: int) -> Tensor:
        features = self._runner.features(self.network, batch)
        # The head goes back one image at a time: its activations are far larger than the features.
        leaves = [values.detach().requires_grad_() for values in features]
        losses = []
        for ((example, _), _), leaf in zip(batch, leaves, strict=True):
            losses.append(self._runner.loss(self.network, example, leaf) / size)
            self._scaler.scale(losses[-1]).backward()
        torch.autograd.backward(features, [leaf.grad for leaf in leaves])  # type: ignore[misc]
        return torch.stack(losses).detach().sum()

    def _groups(self) -> list[dict]:
        recipe, network = self._runner.recipe, self.network
        tuned, priors = list(network.backbone().parameters()), list(network.priors.parameters())
        apart = set(map(id, tuned + priors))
        fresh = [parameter for parameter in network.parameters() if id(parameter) not in apart]
        groups = (
            ([p for p in fresh if p.ndim > 1], 1, _WEIGHT_DECAY),
            ([p for p in fresh if p.ndim <= 1], 1, 0),
            (priors, _PRIOR_RATE, 0),
            (tuned, recipe.backbone_rate, 0),
        )
        return [{"params": p, "peak": recipe.learning_rate * rate, "weight_decay": decay} for p, rate, decay in groups]


def _schedule(done: float) -> float:
    """A linear rise, then half a cosine down to a tenth."""
    if done < _WARM_UP:
        return done / _WARM_UP
    return 0.55 + 0.45 * math.cos(math.pi * (done - _WARM_UP) / (1 - _WARM_UP))
