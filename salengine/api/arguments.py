"""From the images and models that users have at hand to those that the engine takes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import ArrayLike
from PIL import Image

from ..data.areas import Area
from ..data.images import Stimulus
from ..data.memory_images import temporary_stimulus
from ..data.pdf_files import page_images
from ..data.screens import checked_viewport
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
AreasArgument: TypeAlias = Mapping[str, Sequence[float]] | Sequence[Area]
"""Boxes by name, each as left, top, width and height, or a study's areas."""


def as_stimulus(image: ImageArgument, viewport: str = "auto") -> Stimulus:
    checked_viewport(viewport)
    if isinstance(image, Stimulus):
        return image if viewport == "auto" else replace(image, viewport=viewport)
    if not isinstance(image, str | PathLike):
        return temporary_stimulus(image, viewport)
    path = Path(image)
    if path.suffix.lower() == ".pdf":
        path, *others = page_images(path)
        if others:
            raise UserError(f"{image} has {1 + len(others)} pages. Open it with open_study, to have an image for each.")
    return replace(Stimulus.open(path), viewport=viewport)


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
            label = fspath(given) if isinstance(given, str | PathLike) else unused(model.name, loaded.__contains__)
            loaded[label] = model
    if not loaded:
        raise UserError("Give at least one model.")
    return loaded


def as_areas(areas: AreasArgument) -> list[Area]:
    shapes = [_box(name, box) for name, box in areas.items()] if isinstance(areas, Mapping) else list(areas)
    if not shapes or not all(isinstance(shape, Area) for shape in shapes):
        raise UserError('Give the areas by name, such as {"button": (left, top, width, height)}.')
    return shapes


def _box(name: str, box: Sequence[float]) -> Area:
    try:
        left, top, width, height = map(float, box)
    except (TypeError, ValueError) as error:
        raise UserError(f"The area {name!r} needs four numbers: left, top, width and height.") from error
    if not (width > 0 and height > 0):
        raise UserError(f"The area {name!r} needs a width and a height above 0.")
    return Area(str(name), "rectangle", ((left, top), (left + width, top + height)))
