"""The way from a name to a model."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from ..errors import UnknownModel
from ..settings import Settings
from ..words import unused
from .built_in import CATALOGUE, Entry

if TYPE_CHECKING:
    from .base import Model

DEFAULT_MODEL = "default"
FLOOR = "centerbias"
"""The model that information gain is measured against."""
OFFLINE_MODEL = "rare"
"""The best model that needs no download."""
STUDIED_MODELS = (
    "rare",
    "deeprare-noface",
    "deeprare",
    "deeprare-face",
    "deeprare-text",
    "deeprare-face-text",
    "detectors",
)
"""Those in Table 1 of Bertram 2025, but for DeepGaze."""
MAPS, RARITY = "maps:", "rarity:"
MISSING_PYSALIENCY = "This needs pysaliency, which takes a C compiler: pip install pysaliency==0.2.22 'setuptools<81'"


def has_pysaliency() -> bool:
    return find_spec("pysaliency") is not None


def available_models() -> tuple[Entry, ...]:
    """The built-in models, then those in the user's library."""
    from .library import installed_models  # It loads NumPy, which `salengine --help` does without.

    own = (Entry(m.name, m.card.title, m.card.summary(), "") for m in installed_models() if m.card)
    return (*(entry for entry in CATALOGUE if entry.usable), *own)


def model_title(name: str) -> str:
    """A short title for any name that `load_model` takes."""
    if name.startswith(MAPS):
        return f"Maps: {Path(name.removeprefix(MAPS)).name}"
    if name.startswith(RARITY):
        return f"Rarity: {name.removeprefix(RARITY)}"
    return next((entry.title for entry in available_models() if entry.name == name), Path(name).name or name)


def model_titles(names: Iterable[str]) -> dict[str, str]:
    """Short, and all different."""
    titles: dict[str, str] = {}
    for name in names:
        titles[name] = unused(model_title(name), lambda title: title in titles.values())
    return titles


def load_model(name: str | Path) -> Model:
    """A built-in model, one in the user's library or in a folder, a tuning file, maps:DIR or rarity:BACKBONE+...

    This is quick, and imports no torch. Studies hold such names, so none may stand for code to run.
    """
    from .library import library_folder

    name = str(name)
    if name in (entry.name for entry in CATALOGUE):
        return _built_in(name, Settings.load())
    if name.startswith(MAPS):
        return _factory("external:ExternalMaps")(name.removeprefix(MAPS))
    if name.startswith(RARITY):
        return _factory("blend:Blend.of_backbones")(name)
    if name.lower().endswith(".json") and Path(name).is_file():
        return _factory("tuned:Tuned")(Path(name))
    for folder in (Path(name), library_folder() / name):
        if (card := folder / "model.json").is_file():
            return _trained(folder.resolve(), card.stat().st_mtime_ns, Settings.load())
    names = ", ".join(entry.name for entry in available_models())
    raise UnknownModel(
        f"There is no model named {name!r}. Use a model's folder, maps:DIR, rarity:BACKBONE or one of {names}."
    )


def lasting_name(name: str) -> str:
    """A trained model's name, such that it stands for the same model from any working folder."""
    built_in = name in (entry.name for entry in CATALOGUE)
    return str(Path(name).resolve()) if not built_in and (Path(name) / "model.json").is_file() else name


@lru_cache(maxsize=4)
def _trained(folder: Path, _saved: int, _settings: Settings) -> Model:
    from .factorized.model import FactorizedModel

    return FactorizedModel(folder)


@lru_cache(maxsize=len(CATALOGUE))
def _built_in(name: str, _settings: Settings) -> Model:
    """One instance holds the loaded network for as long as the settings stay."""
    entry = next(entry for entry in CATALOGUE if entry.name == name)
    if not entry.usable:
        raise UnknownModel(
            f"{entry.title} needs the package {entry.needs}, which is not installed; see docs/models.md."
        )
    return _factory(entry.factory)(**entry.options)


def _factory(name: str) -> Callable[..., Model]:
    return resolve_name(f"{__package__}.{name}")
