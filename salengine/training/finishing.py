"""From a network after phase 1 to a model folder."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..data.sampling import spread_sample
from ..models.factorized.dinov2 import Neck
from ..models.factorized.folder import Card, Trained, save_model
from ..models.factorized.head import activations
from ..progress import Progress
from .examples import Examples
from .objective import Target
from .prototypes import find_prototypes
from .readout import MAX_IMAGES, ReadoutProblem
from .runner import Network, Runner

_CPU = torch.device("cpu")


def finish(
    network: Network,
    runner: Runner,
    examples: Examples,
    title: str,
    scores: Mapping[str, Any],
    folder: Path,
    progress: Progress,
) -> None:
    """Run phase 2, score the result on the validation images, and save it."""
    recipe = runner.recipe
    priors = copy.deepcopy(network.priors).cpu()
    if isinstance(network.encoder, Neck):
        find_prototypes(network.encoder, runner.feed, examples.training, progress)
    bases, weights = network.readout()
    if bases is not None:
        chosen = spread_sample(examples.training, MAX_IMAGES)
        features = progress.track(runner.each(network.encoder, chosen), "Reading the bases", len(chosen))
        # Freely trained bases overlap so much that only the smallest weights that fit mean anything.
        anchor = weights if recipe.architecture.frozen else torch.zeros_like(weights)
        with closing(ReadoutProblem(features, bases, anchor, progress)) as problem:
            shaped = enumerate(zip(chosen, problem.shapes, strict=True))
            targets = [(index, Target.of(example, shape, recipe.objective, _CPU)) for index, (example, shape) in shaped]
            weights = problem.fit(targets, priors, recipe.ridge, weights, "Fitting the bases' weights")

    rows: dict[str, list] = {}
    validation = progress.track(
        runner.each(network.encoder, examples.validation), "Validating", len(examples.validation)
    )
    for example, values in validation:
        values = values.float().cpu()
        values = (values if bases is None else activations(values, bases)) @ weights
        target = Target.of(example, (values.shape[0], values.shape[1]), recipe.objective, _CPU)
        rows.setdefault(example.source.name, []).append(target.scores(priors(values, target))[1:])
    held_out = {
        name: {"images": len(row), **dict(zip(("ig", "nss"), np.mean(row, 0).tolist(), strict=True))}
        for name, row in rows.items()
    }

    steps = {name: value for name, value in asdict(recipe).items() if name != "architecture"}
    card = Card(title, recipe.architecture, examples.training_images(), steps, {"validation": held_out, **scores})
    encoder = {name: value.cpu().numpy() for name, value in network.encoder.state_dict().items()}
    fitted = tuple(priors.prior(s.index, s.name, s.centre_bias.logits()) for s in examples.sources)
    save_model(Trained(card, encoder, None if bases is None else bases.numpy(), weights.numpy(), fitted), folder)
