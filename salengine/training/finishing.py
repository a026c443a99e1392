"""From a network that has finished learning to a model folder."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..data.sampling import spread_sample
from ..models.factorized.folder import Card, Trained, save_model
from ..models.factorized.network import TrainedNetwork, autocast, on_device
from ..models.factorized.parts import activations
from ..models.library import copy_model
from ..progress import Progress
from .batches import Loader, View
from .examples import Example, Examples
from .networks import Trainable
from .objective import Priors, Targets
from .readout import MAX_IMAGES, ReadoutProblem, all_weights
from .recipe import Recipe

_CPU = torch.device("cpu")
_LEVEL_IMAGES = 200


@contextmanager
def assembling(folder: Path) -> Iterator[Path]:
    """Yield a temporary folder in which to put a model together. Only a whole model arrives in `folder`.

    A job that is stopped half way can then be repeated, which a folder that holds a model would refuse.
    """
    with TemporaryDirectory() as temporary:
        yield Path(temporary)
        copy_model(Path(temporary), folder)


def finish(
    network: Trainable,
    loader: Loader,
    examples: Examples,
    title: str,
    scores: Mapping[str, Any],
    folder: Path,
    progress: Progress,
) -> None:
    """Run a ResNet's phase 2, score the result on the validation images, and save it."""
    recipe, head, priors = network.recipe, network.head(), copy.deepcopy(network.priors).cpu()
    steps = {name: value for name, value in asdict(recipe).items() if name != "architecture"}
    trained = Trained(
        Card(title, recipe.architecture, examples.training_images(), steps),
        {name: value.cpu().numpy() for name, value in network.encoder.state_dict().items()},
        None if head.bases is None else head.bases.cpu().numpy(),
        head.weights.cpu().numpy(),
        (),
        head.term_weights.cpu().numpy(),
    )
    if recipe.architecture.prototypes:
        trained = _with_neutral_zero(trained, loader, spread_sample(examples.training, _LEVEL_IMAGES), progress)
    elif trained.bases is not None:
        trained = _phase_2(trained, priors, recipe, loader, spread_sample(examples.training, MAX_IMAGES), progress)
    validation = _validate(trained, priors, recipe, loader, examples.validation, progress)
    card = replace(trained.card, scores={"validation": validation, **scores})
    save_model(replace(trained, card=card, priors=tuple(map(priors.prior, examples.sources))), folder)


def _with_neutral_zero(trained: Trained, loader: Loader, examples: Sequence[Example], progress: Progress) -> Trained:
    """Shift the weights so that the images' average patch has a meaning of 0, which is what muting sets a basis to.

    The map keeps its shape, since each patch's activations sum to 1.
    """
    outputs = progress.track(_run(trained, loader, examples), "Reading the bases", len(examples))
    level = np.mean([(activations(features.numpy(), trained) @ trained.weights).mean() for _, _, features in outputs])
    return replace(trained, weights=trained.weights - np.float32(level))


def _phase_2(
    trained: Trained, priors: Priors, recipe: Recipe, loader: Loader, examples: Sequence[Example], progress: Progress
) -> Trained:
    """Refit the bases' weights, and `priors` in place."""
    outputs = progress.track(_run(trained, loader, examples), "Reading the bases", len(examples))
    features = ((example, values.numpy()) for example, _, values in outputs)
    # Freely trained bases overlap so much that only the smallest weights that fit mean anything.
    anchor = replace(trained, weights=np.zeros_like(trained.weights))
    with closing(ReadoutProblem(features, anchor, progress)) as problem:
        targets = [
            (index, Targets.of([View(example)], problem.shapes[index], recipe.objective, _CPU))
            for index, example in enumerate(examples)
        ]
        weights = problem.fit(targets, priors, recipe.ridge, all_weights(trained), "Fitting the bases' weights")
        return problem.model_with(weights)


@torch.no_grad()
def _validate(
    trained: Trained, priors: Priors, recipe: Recipe, loader: Loader, examples: Sequence[Example], progress: Progress
) -> dict[str, dict[str, float]]:
    """By data set, the number of images and their mean information gain and NSS."""
    rows: dict[str, list[Tensor]] = {}
    for example, values, _ in progress.track(_run(trained, loader, examples), "Validating", len(examples)):
        targets = Targets.of([View(example)], values.shape, recipe.objective, _CPU)
        rows.setdefault(example.source.name, []).append(targets.scores(priors(values[None, None], targets)))
    validation = {}
    for name, scores in rows.items():
        _, gain, nss = torch.cat(scores).mean(0).tolist()
        validation[name] = {"images": len(scores), "ig": gain, "nss": nss}
    return validation


def _run(trained: Trained, loader: Loader, examples: Sequence[Example]) -> Iterator[tuple[Example, Tensor, Tensor]]:
    """Each example with its S and V, as a prediction would give them."""
    network = on_device(TrainedNetwork(trained), loader.hardware)
    for example, scales in loader.each(examples):
        with torch.no_grad(), autocast(loader.hardware):
            values, features = network(*scales)
        yield example, values[0].cpu(), features[0].cpu()
