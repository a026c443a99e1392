"""What a model's bases have to do with concepts, and its file in the model's folder."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import UserError
from ..files import refuse_newer, write_bytes
from ..models.base import Model
from ..models.factorized.folder import ALIGNMENT
from ..models.factorized.model import FactorizedModel
from .probe_places import ProbePlaces

FORMAT = 2
MIN_IMAGES = 3
TOP = 5
"""How many concepts each basis is matched with."""
_FEWEST_BASES = 5
_DOUBT = 10
"""A response counts as if this many further images had shown none, so that a rare concept names few bases."""
_FACTS = ("held_back", "images", "weights_digest", "bases_digest", "source")
_ARRAYS = ("thresholds", "overlap", "response", "other_effect")
_INTERVALS, _PLACES = "intervals.", "places."

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Concept:
    name: str
    category: str
    images: int
    model_labelled: int
    """In how many of those images a model drew its regions."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """For P concepts and N bases. It does not depend on the bases' weights, so it outlasts a new read-out."""

    concepts: tuple[Concept, ...]
    held_back: Mapping[str, int]
    """The concepts in too few images, with how many."""
    images: int
    thresholds: Floats
    """(N,) activations above which each basis counts as present."""
    overlap: Floats
    """(P, N) IoU of Eq. 4, averaged over the images that hold the concept. A file keeps each basis's top five."""
    response: Floats
    """(P, N) mean blurred activation inside the concept minus the image's mean, averaged likewise."""
    other_effect: Floats
    """(P,) the bits of each concept's effect that do not come from the bases, but from cues and `unexplained`."""
    intervals: Mapping[str, Floats]
    """By measure, (P + categories, 2): each concept's and category's 95% bootstrap interval."""
    places: ProbePlaces | None
    """None if the concepts came from regions alone, without recognising the shipped ones."""
    weights_digest: str
    """Of the model whose weights the intervals and the places hold for."""
    bases_digest: str
    source: str
    """The fingerprint of the regions."""

    @cached_property
    def index(self) -> Mapping[str, int]:
        return {concept.name: place for place, concept in enumerate(self.concepts)}

    @cached_property
    def affinity(self) -> Floats:
        """(P, N) responses, shrunk where few images stand behind them."""
        images = np.array([concept.images for concept in self.concepts], np.float32)
        return self.response * (images / (images + _DOUBT))[:, None]

    @cached_property
    def favourites(self) -> NDArray[np.intp]:
        """(N, up to 5) concepts that each basis responds to most. Unlike IoU, that is fair to small ones."""
        return np.argsort(-self.affinity.T)[:, :TOP]

    def basis_name(self, basis: int) -> str:
        return ", ".join(self.concepts[place].name for place in self.favourites[basis, :2])

    def bases_of(self, concept: str) -> NDArray[np.intp]:
        """The bases that are mainly about a concept, the most responsive first."""
        if concept not in self.index:
            raise UserError(f"The model is not aligned with a concept named {concept!r}.")
        own = self.affinity[self.index[concept]]
        mainly = (self.favourites == self.index[concept]).any(1) & (own >= 0.7 * self.affinity.max(0)) & (own > 0)
        order = np.argsort(-own)
        mainly[order[:_FEWEST_BASES]] = True
        return order[mainly[order]]

    def bases_of_category(self, category: str) -> NDArray[np.intp]:
        parts = [self.bases_of(concept.name) for concept in self.concepts if concept.category == category]
        return np.unique(np.concatenate([np.zeros(0, np.intp), *parts]))


def with_bases(model: Model) -> tuple[FactorizedModel, Floats]:
    """The model and its (N, C) bases, or an error that says why it has none."""
    if not isinstance(model, FactorizedModel) or model.trained.bases is None:
        raise UserError(f"{model.name} has no bases to explain it by. Choose a factorized model, such as default.")
    return model, model.trained.bases


def bases_digest(bases: Floats) -> str:
    return hashlib.sha256(bases.tobytes()).hexdigest()


def alignment_of(model: Model) -> Alignment | None:
    if not isinstance(model, FactorizedModel) or model.trained.bases is None:
        return None
    path = model.folder / ALIGNMENT
    return _read(path, path.stat().st_mtime_ns, bases_digest(model.trained.bases)) if path.is_file() else None


def required_alignment(model: Model) -> Alignment:
    with_bases(model)
    if (alignment := alignment_of(model)) is None:
        raise UserError(f"{model.name} is not aligned with concepts yet. Align it first (salengine align).")
    return alignment


def save_alignment(alignment: Alignment, folder: Path) -> None:
    facts = {name: getattr(alignment, name) for name in _FACTS}
    facts |= {"format": FORMAT, "concepts": [asdict(concept) for concept in alignment.concepts]}
    arrays = {name: getattr(alignment, name).astype(np.float32) for name in _ARRAYS}
    # The two large tables are made small: one by half precision, and one by leaving out what Eq. 5 does not use.
    facts["response_scale"] = scale = float(abs(alignment.response).max()) or 1.0
    arrays["response"] = (alignment.response / scale).astype(np.float16)
    arrays["overlap_rows"] = np.argsort(-alignment.overlap, 0)[:TOP].astype(np.int32)
    arrays["overlap"] = np.take_along_axis(arrays["overlap"], arrays["overlap_rows"], 0)
    arrays |= {_INTERVALS + measure: values for measure, values in alignment.intervals.items()}
    if alignment.places:
        arrays |= {_PLACES + field.name: getattr(alignment.places, field.name) for field in fields(ProbePlaces)}
    content = save({name: np.ascontiguousarray(array) for name, array in arrays.items()}, {"facts": json.dumps(facts)})
    write_bytes(folder / ALIGNMENT, content, own=True)


@lru_cache(maxsize=4)
def _read(path: Path, _saved: int, bases: str) -> Alignment:
    try:
        with safe_open(path, "np") as file:
            facts = json.loads(file.metadata()["facts"])
            refuse_newer(path, facts["format"], FORMAT)
            arrays = {name: file.get_tensor(name) for name in list(file.keys())}
        alignment = _assemble(facts, _from_format_1(arrays) if facts["format"] == 1 else _expanded(facts, arrays))
    except (SafetensorError, OSError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise UserError(f"{path} is damaged. Copy the model again, or align it again.") from error
    if alignment.bases_digest != bases:
        raise UserError(f"{path} belongs to another model. Align this one again.")
    return alignment


def _from_format_1(arrays: dict[str, NDArray]) -> dict[str, NDArray]:
    """Its intervals were of the paper's weight and the effect, and all of an effect came from the bases."""
    paper_weight, effect = arrays["intervals"]
    added = {_INTERVALS + "paper_weight": paper_weight, _INTERVALS + "effect": effect}
    return arrays | added | {"other_effect": np.zeros(len(arrays["response"]), np.float32)}


def _expanded(facts: dict[str, Any], arrays: dict[str, NDArray]) -> dict[str, NDArray]:
    response = arrays["response"].astype(np.float32) * facts["response_scale"]
    overlap = np.zeros_like(response)
    np.put_along_axis(overlap, arrays["overlap_rows"], arrays["overlap"], 0)
    return arrays | {"response": response, "overlap": overlap}


def _assemble(facts: dict[str, Any], arrays: dict[str, NDArray]) -> Alignment:
    def under(prefix: str) -> dict[str, NDArray]:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    concepts = tuple(Concept(**concept) for concept in facts["concepts"])
    tables: dict[str, Any] = {name: arrays[name] for name in _ARRAYS}
    if {tables["overlap"].shape, tables["response"].shape} != {
        (len(tables["other_effect"]), len(tables["thresholds"]))
    }:
        raise ValueError("its tables differ in size")
    if len(concepts) != len(tables["other_effect"]):
        raise ValueError("its tables do not fit its concepts")
    places = ProbePlaces(**under(_PLACES)) if under(_PLACES) else None
    stated = {name: facts[name] for name in _FACTS}
    return Alignment(concepts, intervals=under(_INTERVALS), places=places, **tables, **stated)
