"""How to train, as plain data, and the presets."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace

from ..errors import UserError
from ..models.factorized.architecture import ARCHITECTURES, DINOV2_SMALL, RESNET, Architecture

OBJECTIVES = {
    "likelihood": "Likelihood of the fixations, which is what information gain measures",
    "nss-cc-kld": "10 KLD - 2 CC - NSS, as in Chen et al.",
}
PRESETS = {
    "quick": "A first model, soon",
    "standard": "Nearly the best, in a few times as long",
    "thorough": "The shipped model's recipe, or the paper's full size",
}
STAGES = ("frozen", "one-epoch")
"""Earlier stages of a model that can be kept beside the fully tuned one, in `stages/`."""
FIRST_STAGE_SHARE = 2 / 3
"""Of a `dinov2` run's steps, those that fit meaning and the cues. The rest fit the unexplained part."""


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    objective: str
    epochs: int
    batch: int
    learning_rate: float
    frozen_epochs: int = 0
    """How many of the first epochs leave a ResNet as it is."""
    backbone_rate: float = 0.1
    """A ResNet's learning rate, as a share of the rest's."""
    mirror: bool = True
    ridge: float = 0.1
    """The penalty on a ResNet's W_sal in phase 2; see `readout.py` for its scale."""
    seed: int = 0
    keep_stages: bool = False

    def __post_init__(self) -> None:
        if self.objective not in OBJECTIVES:
            raise UserError(f"There is no objective named {self.objective!r}. Use {' or '.join(OBJECTIVES)}.")
        for name in ("epochs", "batch", "learning_rate", "ridge"):
            if not 0 < getattr(self, name) < math.inf:
                raise UserError(f"The {name.replace('_', ' ')} is {getattr(self, name)}; use a number above 0.")
        if not 0 <= self.seed < 2**32:
            raise UserError(f"The seed is {self.seed}; use a whole number from 0 to {2**32 - 1}.")
        if self.keep_stages and self.architecture.frozen:
            raise UserError(f"{self.architecture.name} never tunes its backbone, so it has no stages to keep.")
        if self.keep_stages and not 0 < self.frozen_epochs < self.epochs:
            raise UserError(f"Keeping stages needs more than the {self.frozen_epochs} epochs with a frozen backbone.")

    def stage_steps(self, per_epoch: int) -> tuple[range, range]:
        """The steps of the network's two stages; see `networks.py`."""
        steps = per_epoch * self.epochs
        if self.architecture.frozen:
            first = math.floor(steps * FIRST_STAGE_SHARE)
        else:
            first = min(steps, per_epoch * self.frozen_epochs)
        return range(first), range(first, steps)


def preset(architecture: str = "dinov2", name: str = "standard") -> Recipe:
    """A recipe to use as it is, or to change with `dataclasses.replace`."""
    if name not in PRESETS:
        raise UserError(f"There is no preset named {name!r}. Use one of {', '.join(PRESETS)}.")
    if architecture not in ARCHITECTURES:
        raise UserError(f"There is no architecture named {architecture!r}. Use one of {', '.join(ARCHITECTURES)}.")
    level = list(PRESETS).index(name)
    if architecture == "dinov2":
        network = Architecture(architecture, DINOV2_SMALL, 364, 128, 128, (1000, 1000, 2000)[level], (1, 1, 3)[level])
        return Recipe(network, "likelihood", (6, 12, 15)[level], 4, 1e-3, mirror=level > 0)
    network = Architecture(architecture, RESNET, (192, 320, 640)[level], (64, 128, 256)[level], 64)
    return Recipe(network, "nss-cc-kld", (3, 6, 12)[level], (4, 10, 10)[level], 5e-4, frozen_epochs=(1, 2, 2)[level])


def changed(recipe: Recipe, **changes: object) -> Recipe:
    """The recipe with other values for any of its own or its architecture's fields. None changes nothing."""
    given: dict = {name: value for name, value in changes.items() if value is not None}
    known = {field.name for field in (*fields(Recipe), *fields(Architecture))} - {"architecture", "post_hoc"}
    if unknown := sorted(given.keys() - known):
        raise UserError(f"A recipe has nothing named {unknown[0]!r}. Use any of {', '.join(sorted(known))}.")
    network = {name: given.pop(name) for name in list(given) if hasattr(recipe.architecture, name)}
    return replace(recipe, architecture=replace(recipe.architecture, **network), **given)
