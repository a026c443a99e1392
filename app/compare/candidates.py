"""The models that can be compared."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from salengine.models.catalogue import DEFAULT_MODEL, model_title
from salengine.models.factorized.folder import ALIGNMENT, is_model, read_card
from salengine.models.library import installed_models
from salengine.settings import resource
from salengine.training.recipe import STAGES
from salengine.words import unused


@dataclass(frozen=True)
class Candidate:
    name: str
    """What `load_model` takes."""
    title: str
    aligned: bool


def candidates(folders: Iterable[Path]) -> dict[str, Candidate]:
    """The models with bases: the shipped one, the library's and those in the folders, each after its kept stages."""
    places = {DEFAULT_MODEL: resource("models") / DEFAULT_MODEL}
    places |= {model.name: model.folder for model in installed_models() if model.card}
    places |= {str(folder): folder for folder in folders if folder not in places.values()}
    found: dict[str, Candidate] = {}
    for name, folder in places.items():
        for one, place in _with_stages(name, folder):
            if (card := read_card(place)).architecture.bases:
                usual = model_title(one) if one == DEFAULT_MODEL else card.title
                title = unused(usual, lambda title: any(other.title == title for other in found.values()))
                found[one] = Candidate(one, title, (place / ALIGNMENT).is_file())
    return found


def _with_stages(name: str, folder: Path) -> Iterator[tuple[str, Path]]:
    stages = [folder / "stages" / stage for stage in STAGES]
    yield from ((one, place) for one, place in (*((str(s), s) for s in stages), (name, folder)) if is_model(place))
