"""A trained model, ready to predict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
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
from ..image_kinds import KINDS, PAGE, PHOTOGRAPH
from ..onnx_graphs import graph_precision
from ..training_images import TrainingImages
from .architecture import CUES
from .folder import read_model
from .graph_inference import GraphInference, has_graph
from .inputs import feature_cache, feature_key, read_inputs
from .parts import Parts, activations, take_apart
from .prior import OFF, Prior

if TYPE_CHECKING:
    from .network import Inference


class FactorizedModel(Model):
    """Its predictions carry the features V, from which `parts_of` works out every part of the map S."""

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
        return (*self._by_kind, *(prior.name for prior in self.trained.priors), OFF)

    @property
    def cues(self) -> tuple[str, ...]:
        """The names of the cues that its maps have beside meaning."""
        return CUES if self.trained.card.architecture.prototypes else ()

    @property
    def bases_are_causes(self) -> bool:
        """False for a `dinov2` model of format 1, whose map would be the same with any bases."""
        return not self.trained.card.architecture.post_hoc

    def prepare(self, stimulus: Stimulus) -> list[NDArray]:
        """The pixels, or the frozen backbone's features where training or teaching has left them in the cache."""
        architecture = self.trained.card.architecture
        takes_features = architecture.frozen and not self._graph_precision
        cached = feature_cache().get(feature_key(stimulus, architecture)) if takes_features else None
        return list(cached.values()) if cached else read_inputs(stimulus.path, architecture)

    def batch_size(self, progress: Progress) -> int:
        return self._network(progress).batch

    def compute(self, prepared: Sequence[list[NDArray]], progress: Progress) -> list[Prediction]:
        return [Prediction(values, features=v) for values, v in self._network(progress).predict(prepared)]

    def activations(self, features: NDArray, bases: NDArray | slice = slice(None)) -> NDArray[np.float32]:
        """(..., N) activations in 0..1, of all bases or the chosen ones, from a prediction's (..., C) features."""
        self._require_bases()
        return activations(features, self.trained, bases)

    def parts_of(self, prediction: Prediction) -> Parts:
        """What the prediction's map is the sum of."""
        self._require_bases()
        assert prediction.features is not None
        return take_apart(prediction.map, prediction.features, self.trained)

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Prior:
        """The named prior; else that of the training set which `dataset` is; else one chosen image by image."""
        if centre_bias is None:
            return self._priors.get(self._training_set(dataset).lower(), self._automatic_prior)
        if centre_bias.lower() == OFF:
            return self.readout(dataset).without_centre_bias()
        if centre_bias.lower() not in self._priors:
            raise UserError(
                f"{self.name} has no centre bias named {centre_bias!r}. Use one of {', '.join(self.centre_biases)}."
            )
        return self._priors[centre_bias.lower()]

    @cached_property
    def _by_kind(self) -> dict[str, Prior]:
        """The prior of the first training set of each kind of image."""
        priors = self.trained.priors
        firsts = {kind: next((prior for prior in priors if prior.kind == kind), None) for kind in KINDS}
        return {kind: prior for kind, prior in firsts.items() if prior}

    @cached_property
    def _priors(self) -> dict[str, Prior]:
        return self._by_kind | {prior.name.lower(): prior for prior in self.trained.priors}

    @cached_property
    def _automatic_prior(self) -> Prior:
        if len(self._by_kind) < len(KINDS):
            return self.trained.priors[0]
        return replace(self._by_kind[PHOTOGRAPH], for_pages=self._by_kind[PAGE])

    def _require_bases(self) -> None:
        if self.trained.bases is None:
            raise UserError(f"{self.name} was trained without the factorized head, so it has no bases.")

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

    @cached_property
    def _graph_precision(self) -> str | None:
        """None if it runs in torch."""
        return graph_precision() if has_graph(self.trained.card.architecture) else None

    def _load_network(self, progress: Progress) -> GraphInference | Inference:
        if self._graph_precision:
            return GraphInference(self.trained, self._graph_precision, progress)
        from .network import Inference

        return Inference(self.trained, progress)
