"""One state of a study: what its manifest says, and the parts that it names."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from ..progress import Progress
from . import format_1
from .imported import Imported
from .joined_columns import extra_columns
from .packing import unpack
from .paths import StudyPaths, bookmarked
from .sources_file import read_sources
from .store import MANIFEST, VERSION, Store
from .work import Work


@dataclass(frozen=True)
class StoredScores:
    """One model's scores on one selection of the data."""

    key: str
    """From `result_key`."""
    part: str
    model: str
    model_version: str
    filter: str
    means: dict[str, float | None]
    key_format: int = VERSION
    """The format of the study that the key was made for."""


@dataclass(frozen=True)
class EarlierState:
    """A state that a new import or a table of areas replaced, and that can be restored."""

    until: str
    """When it was replaced, in ISO format and UTC."""
    images: int
    fixations: int
    areas: int
    manifest: str
    """The part that holds its manifest."""
    parts: list[str]

    @property
    def until_local(self) -> str:
        return f"{datetime.fromisoformat(self.until).astimezone():%Y-%m-%d %H:%M:%S}"


@dataclass(frozen=True)
class StudyState:
    imported: Imported | None = None
    """None until the first save."""
    work: Work = field(default_factory=Work)
    results: tuple[StoredScores, ...] = ()
    earlier: tuple[EarlierState, ...] = ()
    """The latest first."""
    sources: str = ""
    fixations: str = ""
    empty_viewings: str = ""
    """The names of three parts."""
    saved_columns: frozenset[str] = frozenset()
    """The extra columns that the fixations' part holds."""

    @property
    def own_parts(self) -> list[str]:
        return [name for name in (self.sources, self.fixations, self.empty_viewings) if name] + [
            result.part for result in self.results
        ]

    @property
    def parts(self) -> set[str]:
        """With those of the earlier states."""
        return {*self.own_parts, *(part for one in self.earlier for part in (one.manifest, *one.parts))}

    def to_json(self, paths: StudyPaths) -> dict[str, Any]:
        return {
            "sources": self.sources,
            "fixations": self.fixations,
            "empty_viewings": self.empty_viewings,
            "results": paths.encode([asdict(result) for result in self.results]),
            "earlier": [asdict(one) for one in self.earlier],
            **replace(self.work, view=paths.encode(dict(self.work.view))).to_json(),
        }


def read_state(store: Store, manifest: Mapping[str, Any], progress: Progress) -> StudyState:
    old_format = manifest["version"] == 1
    with store.reading(MANIFEST):
        manifest = format_1.upgraded_manifest(manifest) if old_format else manifest
        work = Work.from_json(manifest)
        earlier = tuple(EarlierState(**one) for one in manifest["earlier"])
        sources, fixations, empty_viewings = (str(manifest[key]) for key in ("sources", "fixations", "empty_viewings"))
        files = {name: store.path(name) for name in (sources, fixations, empty_viewings) if name}
    with store.reading(fixations):
        gaze = unpack(files[fixations])
    with store.reading(empty_viewings):
        empty = unpack(files[empty_viewings]) if empty_viewings else {}
    with store.reading(sources):
        saved = json.loads(files[sources].read_bytes())
        saved = format_1.upgraded_sources(saved, work.px_per_degree) if old_format else saved
        paths = StudyPaths(store.folder, bookmarked(saved["bookmark"]))
        imported = read_sources(saved, paths, gaze, empty, progress)
        imported.outdated |= old_format
    with store.reading(MANIFEST):
        results = tuple(StoredScores(**result) for result in paths.decode(manifest["results"]))
        work = replace(work, view=paths.decode(work.view))
    columns = frozenset(extra_columns(gaze))
    return StudyState(imported, work, results, earlier, sources, fixations, empty_viewings, columns)
