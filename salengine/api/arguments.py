"""From the images and models that users have at hand to those that the engine takes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping
from os import PathLike, fspath
from typing import Any, TypeAlias

from numpy.typing import ArrayLike
from PIL import Image

from ..data.images import Stimulus
from ..data.memory_images import temporary_stimulus
from ..errors import UserError
from ..models import catalogue
from ..models.base import Model
from ..models.from_function import FromFunction
from ..models.from_pysaliency import FromPysaliency
from ..words import unused

PathArgument: TypeAlias = str | PathLike[str]
ImageArgument: TypeAlias = PathArgument | Stimulus | Image.Image | ArrayLike
ModelArgument: TypeAlias = PathArgument | Model | Callable[..., Any] | object
"""A name or a folder, a loaded model, a function, a torch module or a pysaliency model."""
ModelsArgument: TypeAlias = ModelArgument | Iterable[ModelArgument] | Mapping[str, ModelArgument]


def as_stimulus(image: ImageArgument) -> Stimulus:
    if isinstance(image, Stimulus):
        return image
    if isinstance(image, str | PathLike):
        return Stimulus.open(fspath(image))
    return temporary_stimulus(image)


def load_model(model: ModelArgument = catalogue.DEFAULT_MODEL) -> Model:
    """A model, ready to use. Its network loads when the first map is made.

    `model` is a name from `available_models()`, a model's folder, a tuning file, `maps:DIR`, a pysaliency model,
    a function or a torch module. A function gets an image as a (height, width, 3) array of 0..255, and a module gets a
    (1, 3, height, width) tensor of 0..1. Either returns a map of any size.
    """
    if isinstance(model, Model):
        return model
    if isinstance(model, str | PathLike):
        return catalogue.load_model(fspath(model))
    pysaliency = sys.modules.get("pysaliency")
    if pysaliency and isinstance(model, pysaliency.Model | pysaliency.SaliencyMapModel):
        return FromPysaliency(model)
    if callable(model):
        return FromFunction(model)
    raise UserError(
        f"A {type(model).__name__} is not a model. Give a name, a folder, a function, a torch module or a "
        "pysaliency model."
    )


def load_models(models: ModelsArgument) -> dict[str, Model]:
    """One or several, by the name that results show: a mapping's key, the name given, or else the model's own."""
    if isinstance(models, Mapping):
        loaded = {str(label): load_model(model) for label, model in models.items()}
    else:
        loaded = {}
        for given in models if isinstance(models, list | tuple | set) else [models]:
            model = load_model(given)
            is_name = isinstance(given, str | PathLike)
            loaded[fspath(given) if is_name else unused(model.name, loaded.__contains__)] = model
    if not loaded:
        raise UserError("Give at least one model.")
    return loaded
