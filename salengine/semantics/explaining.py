"""The explainer that suits an image. Each screen of a long page is explained by itself, as it was predicted."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..data.images import Stimulus
from ..data.regions.region import Box
from ..data.screens import fit_screens, screen_at, screen_images, screens_of
from ..models.base import Model, Prediction, Readout
from ..models.factorized.model import FactorizedModel
from ..models.factorized.prior import OFF, Prior
from ..models.maps import Map
from ..models.running import predict
from ..models.stitching import StitchedMap, stitch
from ..progress import SILENT, Progress
from .alignment import with_bases
from .explainer import DENSITY_SIDE, Explainer
from .names import Causes, NamedBases, Names
from .reasons import Why


class _PageNames(Names):
    """Prepares the names of all screens."""

    def __init__(self, stimulus: Stimulus, explainers: list[Explainer]):
        first = explainers[0]
        super().__init__(stimulus, first.alignment, len(first.model.trained.weights), first.names.terms)
        self._each = [explainer.names for explainer in explainers]

    def prepare(self, progress: Progress = SILENT, names: Iterable[str] = ()) -> None:
        wanted = list(names)
        for one in self._each:
            one.prepare(progress, wanted)

    def is_prepared(self, names: Iterable[str] = ()) -> bool:
        wanted = list(names)
        return all(one.is_prepared(wanted) for one in self._each)


class PageExplainer(Explainer):
    """Places are in the whole image's pixels. Bits are above chance within the place's screen."""

    def __init__(self, model: Model, prediction: Prediction, readout: Prior, stimulus: Stimulus):
        self._screens, self._readout, self._map = screens_of(stimulus), readout, prediction.map
        pairs = zip(prediction.screens, screen_images(stimulus), strict=True)
        self._each = [Explainer(model, one, readout, image) for one, image in pairs]
        first = self._each[0]
        self.model, self.prior, self.alignment = first.model, first.prior, first.alignment
        self.stimulus, self.shape = stimulus, fit_screens(stimulus, DENSITY_SIDE)
        self.names = _PageNames(stimulus, self._each)

    def bases_named(self, name: str, progress: Progress = SILENT) -> NamedBases:
        showing = next((one for one in self._each if one.finds(name, progress)), self._each[0])
        return showing.bases_named(name, progress)

    def finds(self, name: str, progress: Progress = SILENT) -> bool:
        return any(one.finds(name, progress) for one in self._each)

    def activation(self, bases: Causes) -> Map:
        return stitch(self._screens, [one.activation(bases) for one in self._each])

    def polarity(self) -> Map:
        return stitch(self._screens, [one.polarity() for one in self._each])

    def without(self, muted: Causes) -> tuple[Map, Prior]:
        screen_maps, priors = zip(*(one.without(muted) for one in self._each), strict=True)
        readout = self._readout.without_centre_bias() if priors[0].name == OFF else self._readout
        return StitchedMap.of(self._screens, screen_maps), readout

    def why(self, box: Box | tuple[float, float] | None = None, count: int = 6, muted: Causes = ()) -> Why:
        """A box that crosses a fold is explained on the screen that holds its middle."""
        left, top, right, bottom = box = self._checked(self.peak() if box is None else box)
        screen = screen_at(self._screens, (left + right) / 2, (top + bottom) / 2)
        x0, x1 = (min(max(x - screen.left, 0), screen.width) for x in (left, right))
        y0, y1 = (min(max(y - screen.top, 0), screen.height) for y in (top, bottom))
        return replace(self._each[screen.number - 1].why((x0, y0, x1, y1), count, muted), box=box)

    @cached_property
    def _log_density(self) -> Map:
        return self._readout.log_density(self._map, self.shape)


def explainer_of(model: Model, prediction: Prediction, readout: Readout, stimulus: Stimulus) -> Explainer:
    """Raises a `UserError` for a model that has no bases."""
    with_bases(model)
    assert isinstance(readout, Prior)
    return (PageExplainer if prediction.screens else Explainer)(model, prediction, readout, stimulus)


def explainer_for(model: Model, prediction: Prediction, readout: Readout, stimulus: Stimulus) -> Explainer | None:
    """None for a model that has no bases."""
    if isinstance(model, FactorizedModel) and model.trained.bases is not None and isinstance(readout, Prior):
        return explainer_of(model, prediction, readout, stimulus)
    return None


def explain(
    model: Model, image: Stimulus | Path | str, centre_bias: str | None = None, progress: Progress = SILENT
) -> Explainer:
    (model, _), stimulus = with_bases(model), image if isinstance(image, Stimulus) else Stimulus.open(image)
    explainer = explainer_of(model, predict(model, stimulus, progress), model.readout(None, centre_bias), stimulus)
    explainer.names.prepare(progress)
    return explainer
