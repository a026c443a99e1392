"""From labels to concepts, and from concepts to the categories of Chen et al. 2023."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from ...errors import UserError
from ...settings import data_folder, resource
from ..encoding import read_lines
from .source import fingerprint_of

CATEGORIES = ("action", "social", "animal", "vehicle", "clothing", "text", "sky", "ground", "scene", "color", "other")
FILE_NAME = "vocabulary.txt"

_ENDINGS = (
    *(("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"), ("people", "person")),
    *(("children", "child"), ("feet", "foot"), ("teeth", "tooth"), ("geese", "goose"), ("mice", "mouse")),
)


class Vocabulary:
    """The words of some files, of which the later overrule the earlier."""

    def __init__(self, paths: Iterable[Path]):
        self._concepts: dict[str, str] = {}
        self._categories: dict[str, str] = {}
        for path in paths:
            words, categories = _parse(path)
            # A concept that has become a synonym takes its own synonyms with it.
            self._concepts = {key: words.get(_key(name), name) for key, name in self._concepts.items()} | words
            self._categories |= categories
        self._look_up = lru_cache(maxsize=1 << 14)(self._resolve)

    @classmethod
    def load(cls, path: Path | str | None = None) -> Vocabulary:
        """The shipped words, extended by the user's file in the data folder and then by `path`."""
        own = data_folder() / FILE_NAME
        return cls([resource(FILE_NAME), *([own] if own.exists() else []), *([Path(path)] if path else [])])

    @property
    def concepts(self) -> tuple[str, ...]:
        return tuple(sorted(set(self._concepts.values())))

    @property
    def fingerprint(self) -> str:
        """Changes when any word's concept or category does."""
        return fingerprint_of((key, name, self._categories[name]) for key, name in sorted(self._concepts.items()))

    def concept(self, label: str) -> str:
        """An unknown label is a concept of its own, in lower case and the singular. A blank one gives ""."""
        return self._look_up(label)

    def category(self, concept: str) -> str:
        return self._categories.get(self.concept(concept), "other")

    def _resolve(self, label: str) -> str:
        text = _tidy(label)
        bare = re.sub(r"^(a|an|the) (?=\D)", "", text)
        # "face 2" is a face, but "aoi 2" is not "aoi 1".
        for word in (text, bare, re.sub(r" ?\d+$", "", bare)):
            for form in _forms(_key(word)):
                if form in self._concepts:
                    return self._concepts[form]
        return _singular(bare)


def _parse(path: Path) -> tuple[dict[str, str], dict[str, str]]:
    """The concept for each word's key, and the category of each concept."""
    words: dict[str, str] = {}
    categories: dict[str, str] = {}
    first_lines: dict[str, int] = {}
    category = None
    for number, line in enumerate(read_lines(path), 1):
        line = unicodedata.normalize("NFKC", line).partition("#")[0].strip()
        where = f"{path}, line {number}"
        if line.startswith("["):
            category = line.strip("[] \t").lower().replace("colour", "color")
            if category not in CATEGORIES:
                raise UserError(f"{where}: {line} is not a category; use one of {', '.join(CATEGORIES)}.")
        elif _key(_tidy(line)):
            if category is None:
                raise UserError(f"{where}: put a category, such as [other], on a line above {line!r}.")
            names, *rest = (_listed(part) for part in re.split("[:=]", line))
            if len(rest) > 1 or (rest and len(names) != 1):
                raise UserError(f"{where}: write one concept, a colon, and then its synonyms, not {line!r}.")
            for name in names:
                for word in (name, *(rest[0] if rest else ())):
                    earlier = first_lines.setdefault(_key(word), number)
                    if words.setdefault(_key(word), name) != name or categories.setdefault(name, category) != category:
                        raise UserError(f"{where}: line {earlier} gives {word!r} another meaning. Remove one of them.")
    return words, categories


def _listed(text: str) -> list[str]:
    return [word for part in re.split("[,;\t]", text) if (word := _tidy(part))]


def _tidy(label: str) -> str:
    text = unicodedata.normalize("NFKC", label).lower().replace("’", "'")
    return " ".join(re.sub(r'[-_‐–—.,;:!?"“”`\u200b\ufeff]', " ", text).split()).strip("' ")


def _key(text: str) -> str:
    return text.replace(" ", "").replace("'", "")


def _forms(key: str) -> Iterator[str]:
    """The word, each singular that it could have, and its plural. The vocabulary picks the first that it knows."""
    yield key
    for plural, singular in _ENDINGS:
        # "cares" is no plural of "car", nor "brass" of "bra".
        doubtful = key.endswith("ss") or (plural == "es" and not re.search("(s|x|z|ch|sh|o)es$", key))
        if key.endswith(plural) and not doubtful:
            yield key.removesuffix(plural) + singular
    yield key + "s"


def _singular(text: str) -> str:
    """Only for the regular English plurals."""
    for pattern, replacement in (
        (r"(?<=[a-z]{2})ies$", "y"),
        (r"(ss|x|ch|sh)es$", r"\1"),
        (r"([a-z]{2}[^\W\dsui])s$", r"\1"),
    ):
        if (singular := re.sub(pattern, replacement, text)) != text:
            return singular
    return text
