"""Refitting only a trained model's read-out and centre bias to a user's data."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from torch import Tensor

from ..data.dataset import Dataset
from ..data.sampling import spread_sample
from ..errors import UserError
from ..evaluation.centre_bias import Baseline, CentreBias
from ..evaluation.metrics import information_gain
from ..models.base import Model
from ..models.factorized.folder import ALIGNMENT, is_model, save_model
from ..models.factorized.model import FactorizedModel
from ..models.factorized.prior import Prior
from ..models.running import predict_all
from ..models.training_images import fingerprints
from ..parallel import numpy_on_one_thread
from ..progress import SILENT, Progress
from .batches import View
from .examples import Example, Source, source_name
from .finishing import assembling
from .objective import Priors, Targets
from .readout import MAX_IMAGES, ReadoutProblem
from .results import Adaptation
from .scanpath_part import adapt_scanpath_part

MIN_IMAGES = 8
_FOLDS = 4
_RIDGES = (2000.0, 20.0, 0.2, 0.002)
"""Each is divided by the number of images. The first suits free viewing, and the others gaze that is unlike it."""
_CLEAR_GAIN = 0.1
"""The held-out bits that a weaker ridge must bring on the first fold."""


@numpy_on_one_thread()
def adapt(
    model: Model, dataset: Dataset, folder: Path | str, *, title: str | None = None, progress: Progress = SILENT
) -> Adaptation:
    """Save a copy of `model` that suits the data set, whose `test` split, if it has one, is left alone."""
    folder = Path(folder)
    if not isinstance(model, FactorizedModel):
        raise UserError(f"{model.name} has no trained read-out to adapt. Choose a trained model, such as default.")
    if is_model(folder):
        raise UserError(f"{folder} already holds a model. Choose another folder, or remove that one first.")
    stimuli = spread_sample([s for s in dataset.fixated if dataset.splits.get(s.name) != "test"], MAX_IMAGES)
    digests = sorted({stimulus.digest() for stimulus in stimuli})
    if len(digests) < MIN_IMAGES:
        raise UserError(
            f"Adapting needs fixations on at least {MIN_IMAGES} images outside the test split; "
            f"{dataset.name} has {len(digests)}."
        )
    source = Source(0, source_name(dataset.name), dataset.blur_px, CentreBias.fit(dataset, stimuli))
    examples = [Example(s, s.digest(), dataset.fixations[s.name], source) for s in stimuli]
    fold_of = {digest: index % _FOLDS for index, digest in enumerate(digests)}
    trained, automatic = model.trained, model.readout(dataset)
    chosen_priors: list[Prior] = []

    def features() -> Iterator[tuple[Example, NDArray]]:
        predictions = progress.track(predict_all(model, stimuli, progress), f"Running {model.name}", len(stimuli))
        for (_, prediction), example in zip(predictions, examples, strict=True):
            if isinstance(prediction, UserError):
                raise prediction
            assert prediction.features is not None
            chosen_priors.append(automatic.for_map(prediction.map))
            yield example, prediction.features

    with closing(ReadoutProblem(features(), trained, progress)) as problem:
        anchor = problem.anchor
        # The fit starts from the prior that the model gives most of the images.
        old = max(chosen_priors, key=lambda prior: sum(other.name == prior.name for other in chosen_priors))

        def fit(chosen: Sequence[int], ridge: float, stage: str) -> tuple[Tensor, Prior]:
            own = replace(source, centre_bias=CentreBias.fit(dataset, [stimuli[index] for index in chosen]))
            views = {index: View(replace(examples[index], source=own)) for index in chosen}
            targets = [
                (index, Targets.of([view], problem.shapes[index], "likelihood", anchor.device, old.centre_bias))
                for index, view in views.items()
            ]
            priors = Priors(1, old.blur, old.gain, (0.0, 1.0))
            weights = problem.fit(targets, priors, ridge / len(chosen), anchor, stage)
            return weights, priors.prior(own, old.centre_bias)

        def gain(index: int, weights: Tensor, prior: Prior) -> float:
            stimulus, pixels = stimuli[index], examples[index].fixations.pixels()
            log_density = prior.log_density(problem.map(index, weights), stimulus.shape)
            return information_gain(log_density[pixels], baseline.at_fixations(stimulus))

        @cache
        def held_out(fold: int, ridge: float) -> list[tuple[float, float]]:
            """The gain before and after on each of the fold's images."""
            inside = np.array([fold_of[example.digest] == fold for example in examples])
            stage = f"Checking on held-out images ({fold + 1} of {_FOLDS})"
            refitted = fit(np.flatnonzero(~inside).tolist(), ridge, stage)
            return [(gain(i, anchor, chosen_priors[i]), gain(i, *refitted)) for i in np.flatnonzero(inside).tolist()]

        baseline, ridge = Baseline(dataset), _RIDGES[0]
        for weaker in _RIDGES[1:]:
            if np.subtract(held_out(0, weaker), held_out(0, ridge))[:, 1].mean() < _CLEAR_GAIN:
                break
            ridge = weaker
        gains = np.concatenate([held_out(fold, ridge) for fold in range(_FOLDS)])
        weights, prior = fit(range(len(examples)), ridge, "Adapting")

    change = gains[:, 1] - gains[:, 0]
    margin = stats.t.ppf(0.975, len(change) - 1) * stats.sem(change)
    low, high = (float(change.mean() + sign * margin) for sign in (-1, 1))
    seen = len(model.trained_on.among(example.stimulus for example in examples))
    before, after = gains.mean(0).tolist()
    result = Adaptation(len(examples), before, after, low, high, seen)
    images = dict(trained.card.training_images)
    images[source.name] = tuple(sorted({*images.get(source.name, ()), *fingerprints(e.stimulus for e in examples)}))
    card = replace(
        trained.card,
        title=title or folder.resolve().name,
        training_images=images,
        recipe={**trained.card.recipe, "adapted_from": trained.card.title},
        scores={"adaptation": asdict(result)},
    )
    with assembling(folder) as draft:
        if (alignment := model.folder / ALIGNMENT).is_file():
            # The bases stay, and with them their concepts.
            shutil.copyfile(alignment, draft / ALIGNMENT)
        # The other data sets' priors went with the old weights.
        save_model(replace(problem.model_with(weights), card=card, priors=(prior,)), draft)
        adapt_scanpath_part(draft, model, dataset, progress)
    return result
