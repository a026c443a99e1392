"""A model of the pysaliency library, as one of ours."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from pkgutil import resolve_name
from typing import Any
from warnings import catch_warnings

import numpy as np

from ..data.dataset import Dataset
from ..data.images import Rgb, Stimulus, load_image
from ..errors import UserError
from ..progress import Progress
from .base import IdentityReadout, Prediction, Readout
from .catalogue import MISSING_PYSALIENCY, has_pysaliency
from .map_values import LOG_FLOOR
from .tuning import PlainModel


def import_pysaliency() -> Any:
    if not has_pysaliency():
        raise UserError(MISSING_PYSALIENCY)
    try:
        with catch_warnings(action="ignore"):  # It imports pkg_resources, which says that it is deprecated.
            return import_module("pysaliency")
    except ImportError as error:
        raise UserError(f"pysaliency is installed but cannot be imported ({error}). It needs setuptools<81.") from error


class FromPysaliency(PlainModel):
    """A `pysaliency.Model` is scored as it is, and a `SaliencyMapModel` is calibrated. It caches its own maps."""

    version = None
    in_memory = True
    whole_images = True

    def __init__(self, model: Any, name: str = ""):
        library = import_pysaliency()
        self.name, self._model = name or type(model).__name__, model
        if not isinstance(model, (library.Model, library.SaliencyMapModel)):
            raise UserError(f"{self.name} is neither a pysaliency.Model nor a pysaliency.SaliencyMapModel.")
        self.needs_calibration = not isinstance(model, library.Model)

    @classmethod
    def named(cls, name: str) -> FromPysaliency:
        """From "module:attribute": a model, or what makes one without arguments."""
        import_pysaliency()
        try:
            found = resolve_name(name)
            return cls(found() if callable(found) else found, name)
        except (AttributeError, ImportError, TypeError, ValueError) as error:
            raise UserError(f"Cannot make a model from {name!r}: {error}. Its module must be on PYTHONPATH.") from error

    def prepare(self, stimulus: Stimulus) -> Rgb:
        return load_image(stimulus.path)

    def compute(self, prepared: Sequence[Rgb], progress: Progress) -> list[Prediction]:
        if self.needs_calibration:
            found = [self._model.saliency_map(image) for image in prepared]
        else:
            found = [np.maximum(self._model.log_density(image), LOG_FLOOR) for image in prepared]
        if not all(np.ndim(values) == 2 and np.isfinite(values).all() for values in found):
            raise UserError(f"{self.name} gave a map that is not a matrix of finite numbers.")
        return [Prediction(np.asarray(values, np.float32)) for values in found]

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Readout:
        return super().readout() if self.needs_calibration else IdentityReadout()
