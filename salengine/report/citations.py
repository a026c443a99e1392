"""The works that a report cites, and which of them stand behind a model or a data set."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from functools import cache

from ..models.base import Model
from ..models.built_in import CATALOGUE
from ..models.catalogue import RARITY
from ..models.factorized.model import FactorizedModel
from ..settings import resource


class Bibliography:
    """It notes each work that a text cites, for the list of references at its end."""

    def __init__(self) -> None:
        self._cited: set[str] = set()

    def cite(self, *keys: str) -> str:
        """Authors and years in brackets, to follow a word. Keys that name no work are passed over."""
        known = {key for key in keys if key in _works()}
        self._cited |= known
        return f" ({'; '.join(sorted(_works()[key]['cited'] for key in known))})" if known else ""

    def references(self) -> list[str]:
        works = (_works()[key] for key in self._cited)
        return sorted(f"{w['reference']} https://doi.org/{w['doi']}" if "doi" in w else w["reference"] for w in works)


@cache
def _works() -> dict[str, dict[str, str]]:
    return tomllib.loads((resource("report") / "references.toml").read_text("utf-8"))


def works_of_model(name: str, model: Model) -> list[str]:
    if isinstance(model, FactorizedModel):
        card = model.trained.card
        head = ["factorized"] if card.architecture.bases else []
        return [*head, card.architecture.name, *works_of_data(card.training_images)]
    if name.startswith(RARITY):
        return ["deeprare"]
    if name not in (entry.name for entry in CATALOGUE):
        return []
    if name.startswith("deeprare"):
        return ["deeprare", "vgg", "detectors"] if name.endswith(("-face", "-text")) else ["deeprare", "vgg"]
    return [name]


def works_of_data(names: Iterable[str]) -> list[str]:
    return [f"data: {name.lower()}" for name in names]
