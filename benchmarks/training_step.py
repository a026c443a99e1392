"""What one four-image step of the shipped recipe asks of the host. That, and not arithmetic, is what starves a GPU."""

from __future__ import annotations

from dataclasses import replace

import torch
from harness import data, empty_home, show
from torch.utils._python_dispatch import TorchDispatchMode

from salengine.data.opening import open_dataset
from salengine.models.device import choose_hardware
from salengine.progress import SILENT
from salengine.training.batches import Loader, View
from salengine.training.distributed import Workers
from salengine.training.examples import split_examples
from salengine.training.learner import Learner
from salengine.training.networks import Dinov2Trainable
from salengine.training.prototypes import initialise
from salengine.training.recipe import preset

MOST_OPERATIONS, MOST_TENSORS = 490, 4


class Counter(TorchDispatchMode):
    """Counts every operation that torch dispatches, views included, and the tensors made from the host's data."""

    operations = tensors = 0

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        self.operations += 1
        self.tensors += function is torch.ops.aten.lift_fresh.default
        return function(*arguments, **options or {})


with empty_home():
    osie, recipe = open_dataset(data("osie")), preset("dinov2", "thorough")
    examples = split_examples([replace(osie, stimuli=osie.in_split("train")[:5])]).training
    loader, network = Loader(recipe.architecture, choose_hardware(), SILENT), Dinov2Trainable(recipe, 1)
    initialise(network, loader, examples, SILENT)
    learner = Learner(network, (range(2), range(2, 4)), loader, Workers(), SILENT)
    batch = [loader.load(View(example)) for example in examples]
    for first_step, stage in ((0, "meaning, cues and teachers"), (2, "the unexplained part")):
        learner.step(batch, len(batch), first_step)
        with Counter() as count:
            learner.step(batch, len(batch), first_step + 1)
        show(
            f"A step on {len(batch)} images, for {stage}",
            f"{count.operations} operations, {count.tensors} tensors from the host",
            target=f"{MOST_OPERATIONS} and {MOST_TENSORS}",
            met=count.operations <= MOST_OPERATIONS and count.tensors <= MOST_TENSORS,
        )
