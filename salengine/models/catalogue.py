"""The built-in models, as plain data, and the way from a name to a model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from ..errors import UserError
from ..settings import Settings

if TYPE_CHECKING:
    from .base import Model


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    summary: str
    factory: str
    """`module:callable` within this package, called with `options`."""
    options: Mapping[str, Any] = field(default_factory=dict)


CATALOGUE = (
    Entry(
        "default",
        "Saliency Studio",
        "A factorized head on DINOv2, trained on MIT1003 and OSIE. The most accurate, and it can explain its maps.",
        "factorized.model:FactorizedModel.shipped",
    ),
    Entry(
        "deeprare",
        "DeepRARE",
        "Rare VGG16 features, and a feature that responds to faces. No weights are learned from gaze.",
        "rarity.deeprare:DeepRare",
    ),
    Entry(
        "deeprare-noface",
        "DeepRARE without faces",
        "Rare VGG16 features alone.",
        "rarity.deeprare:DeepRare",
        {"faces": False},
    ),
    Entry(
        "centerbias",
        "Centre bias",
        "Where people look on average, whatever the image shows. Information gain is measured against it.",
        "centerbias:CenterBias",
    ),
)
DEFAULT_MODEL = "default"


def available_models() -> tuple[Entry, ...]:
    """The built-in models, then those in the user's library."""
    from .library import installed_models

    own = (Entry(m.name, m.card.title, m.card.summary(), "") for m in installed_models() if m.card)
    return (*CATALOGUE, *own)


def load_model(name: str | Path) -> Model:
    """A built-in model, one in the user's library, or the one in a folder. This is quick, and imports no torch."""
    from .library import library_folder

    name = str(name)
    if name in (entry.name for entry in CATALOGUE):
        return _built_in(name, Settings.load())
    for folder in (Path(name), library_folder() / name):
        if (card := folder / "model.json").is_file():
            return _trained(folder.resolve(), card.stat().st_mtime_ns, Settings.load())
    names = ", ".join(entry.name for entry in available_models())
    raise UserError(f"There is no model named {name!r}. Use a model's folder or one of {names}.")


@lru_cache(maxsize=4)
def _trained(folder: Path, _saved: int, _settings: Settings) -> Model:
    from .factorized.model import FactorizedModel

    return FactorizedModel(folder)


@lru_cache(maxsize=len(CATALOGUE))
def _built_in(name: str, _settings: Settings) -> Model:
    """One instance holds the loaded network for as long as the settings stay."""
    entry = next(entry for entry in CATALOGUE if entry.name == name)
    return resolve_name(f"{__package__}.{entry.factory}")(**entry.options)
