"""What a name stands for in one image: a term of the model, some of its bases, or something that is recognised."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.images import Stimulus
from ..data.regions import CATEGORIES, Vocabulary
from ..errors import UserError
from ..models.maps import Map
from ..progress import SILENT, Progress
from .alignment import Alignment
from .lexicon import shipped_lexicon
from .recognition import Recognition, recognise


class NamedBases(np.ndarray):
    """Bases' numbers that remember the name they were asked for by.

    One basis can serve several things, so for a recognised concept only its activation on that concept counts.
    """

    name: str = ""


Causes = NamedBases | str | int | Iterable[Any]
"""A name, what `bases_named` gives, a basis's number, or any list of those."""


@dataclass(frozen=True, eq=False)
class Selection:
    bases: NDArray[np.bool_]
    """(N,) those that count wherever they are active."""
    presences: tuple[Map, ...]
    """Of the recognised concepts."""
    terms: frozenset[str]


class Names:
    def __init__(self, stimulus: Stimulus, alignment: Alignment | None, basis_count: int, terms: tuple[str, ...]):
        self.terms = terms
        """The parts of the log density, each of which can be shown or muted."""
        self._stimulus, self._alignment, self._basis_count = stimulus, alignment, basis_count
        self._recognition: Recognition | None = None
        self._presences: dict[str, Map] = {}

    def known(self) -> list[str]:
        """The names that can be offered to a user, although any phrase will do."""
        return sorted({*self.terms, *CATEGORIES, *self._own_concepts, *shipped_lexicon().names})

    def prepare(self, progress: Progress = SILENT, names: Iterable[str] = ()) -> None:
        """Run the networks that name places and read phrases, so that all else answers at once."""
        if not self.own_bases.all():
            self._recognised(progress)
        for name in filter(self.is_recognised, names):
            self.presence(name, progress)

    def is_prepared(self, names: Iterable[str] = ()) -> bool:
        known = (name in self._presences for name in filter(self.is_recognised, names))
        return (self._recognition is not None or bool(self.own_bases.all())) and all(known)

    def select(self, causes: Causes) -> Selection:
        bases, presences, terms = np.zeros(self._basis_count, bool), [], set()
        for cause in _flattened(causes):
            if (whole := self.whole_bases(cause)) is not None:
                bases[whole] = True
            elif term := self.term(str(cause)):
                terms.add(term)
            else:
                presences.append(self.presence(str(cause), SILENT))
        return Selection(bases, tuple(presences), frozenset(terms))

    def is_recognised(self, name: str) -> bool:
        """Whether it has to be found in the image, being no term, basis or concept of the user's own."""
        return not self.term(name) and self.whole_bases(name) is None

    def term(self, name: str) -> str | None:
        spelled = " ".join(name.lower().replace("center", "centre").replace("_", " ").replace("-", " ").split())
        return spelled if spelled in self.terms else None

    def whole_bases(self, name: str | int) -> NDArray[np.intp] | None:
        """The basis of that number, or the bases of a concept or category that the user's own regions gave."""
        number = str(name).removeprefix("basis ")
        if not isinstance(name, str) or number.isdecimal():
            if not 0 <= int(number) < self._basis_count:
                raise UserError(f"The model has no basis {number}; use 0 to {self._basis_count - 1}.")
            return np.array([int(number)])
        if self._alignment is None or not self._own_concepts or self.term(name):
            return None
        for concept in (name, self._vocabulary.concept(name)):
            if concept in self._own_concepts:
                return self._alignment.bases_of(concept)
        members = self._alignment.bases_of_category(name.lower()) if self.own_bases.all() else ()
        return np.asarray(members) if len(members) else None

    def presence(self, name: str, progress: Progress) -> Map:
        if name not in self._presences:
            self._presences[name] = self._recognised(progress).presence(name, progress)
        return self._presences[name]

    def _recognised(self, progress: Progress) -> Recognition:
        if self._recognition is None:
            self._recognition = recognise(self._stimulus, progress)
        return self._recognition

    def labels(self, grid: tuple[int, ...]) -> tuple[tuple[str, ...], NDArray[np.intp]]:
        """`Recognition.naming` on a model's grid."""
        names, labels = self._recognised(SILENT).naming
        rows, columns = (
            ((np.arange(new) + 0.5) * old / new).astype(np.intp) for old, new in zip(labels.shape, grid, strict=True)
        )
        return names, labels[np.ix_(rows, columns)]

    @cached_property
    def _own_concepts(self) -> frozenset[str]:
        """Those that only the alignment knows, and that are found by their bases. The others are recognised."""
        if self._alignment is None:
            return frozenset()
        return frozenset(self._alignment.index) - set(shipped_lexicon().names if self._alignment.places else ())

    @cached_property
    def own_bases(self) -> NDArray[np.bool_]:
        """(N,) those that are named after one of `_own_concepts`."""
        if self._alignment is None or not self._own_concepts:
            return np.zeros(self._basis_count, bool)
        own = np.array([concept.name in self._own_concepts for concept in self._alignment.concepts])
        return own[self._alignment.favourites[:, 0]]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary.load()


def _flattened(causes: Causes) -> Iterator[str | int]:
    if isinstance(causes, NamedBases) and causes.name:
        yield causes.name
    elif isinstance(causes, str) or not isinstance(causes, Iterable):
        yield causes
    else:
        for cause in causes:
            yield from _flattened(cause)
