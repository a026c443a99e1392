"""A trained model, ready to predict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...data.dataset import Dataset
from ...data.images import Stimulus
from ...data.sampling import spread_sample
from ...errors import UserError
from ...progress import Progress
from ...settings import resource
from ..base import Lazy, Model, Prediction
from ..training_images import TrainingImages
from .folder import read_model
from .inputs import feature_cache, feature_key, read_inputs
from .prior import OFF, Prior

if TYPE_CHECKING:
    from .network import Inference


class FactorizedModel(Model):
    """Its map is S of Eq. 3, and its predictions carry the features V from which every basis can be had."""

    def __init__(self, folder: Path, name: str | None = None):
        self.folder = folder
        self.trained, self.digest = read_model(folder)
        self.name = name or self.trained.card.title
        self.version = f"factorized/1/{self.trained.card.architecture}/{self.digest}"
        self.trained_on = TrainingImages(chain(*self.trained.card.training_images.values()))
        self._network = Lazy(self._load_network)

    @classmethod
    def shipped(cls) -> FactorizedModel:
        return cls(resource("models") / "default", "default")

    @property
    def centre_biases(self) -> tuple[str, ...]:
        return (*(prior.name for prior in self.trained.priors), OFF)

    def prepare(self, stimulus: Stimulus) -> list[NDArray]:
        """The pixels, or the frozen backbone's features where training or teaching has left them in the cache."""
        architecture = self.trained.card.architecture
        cached = feature_cache().get(feature_key(stimulus, architecture)) if architecture.frozen else None
        return list(cached.values()) if cached else read_inputs(stimulus.path, architecture)

    def batch_size(self, progress: Progress) -> int:
        return self._network(progress).hardware.batch

    def compute(self, prepared: Sequence[list[NDArray]], progress: Progress) -> list[Prediction]:
        network = self._network(progress)
        return [Prediction(values, features=v) for values, v in network.hardware.in_batches(network, prepared)]

    def activations(self, features: NDArray, bases: NDArray | slice = slice(None)) -> NDArray[np.float32]:
        """Eq. 1 without torch: (..., C) features give (..., N) probabilities, for all bases or the chosen ones."""
        if self.trained.bases is None:
            raise UserError(f"{self.name} was trained without the factorized head, so it has no bases.")
        flat = features.reshape(-1, features.shape[-1]).astype(np.float32)
        # The sigmoid as a tanh, which cannot overflow.
        values = flat @ (0.5 * self.trained.bases[bases].T)
        np.tanh(values, out=values)
        values += 1
        values *= 0.5
        return values.reshape(*features.shape[:-1], -1)

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Prior:
        """The named prior; else that of the training set which `dataset` is; else the first."""
        priors = {prior.name.lower(): prior for prior in self.trained.priors}
        if centre_bias is None:
            return priors.get(self._training_set(dataset).lower(), self.trained.priors[0])
        if centre_bias.lower() == OFF:
            return replace(self.readout(dataset), name=OFF, centre_bias=np.zeros((1, 1), np.float32))
        if centre_bias.lower() not in priors:
            raise UserError(
                f"{self.name} has no centre bias named {centre_bias!r}. Use one of {', '.join(self.centre_biases)}."
            )
        return priors[centre_bias.lower()]

    def _training_set(self, dataset: Dataset | None) -> str:
        """A data set is known by its name or, under another, by its images."""
        if dataset is None:
            return ""
        sets = self.trained.card.training_images
        if dataset.name.lower() in map(str.lower, sets):
            return dataset.name
        sample = [stimulus for stimulus in spread_sample(dataset.stimuli, 64) if stimulus.path.is_file()]
        known = {name: TrainingImages(records).among(sample) for name, records in sets.items()}
        return next((name for name in sets if 2 * len(known[name]) > len(sample)), "")

    def _load_network(self, progress: Progress) -> Inference:
        from .network import Inference

        return Inference(self.trained, progress)
