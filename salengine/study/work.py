"""What a user adds to an imported data set."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ..data.areas import Area, Areas
from ..data.dataset import Dataset
from ..data.filters import EVERYTHING, Filter

T = TypeVar("T")


@dataclass(frozen=True)
class Work:
    areas: Areas = field(default_factory=dict)
    tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By image name, in place of the imported ones."""
    px_per_degree: float | None = None
    """In place of the imported value."""
    filter: Filter = EVERYTHING
    view: Mapping[str, Any] = field(default_factory=dict)
    """The window's state, as JSON values."""

    def onto(self, dataset: Dataset) -> Dataset:
        """The data set with all of this but the filter."""
        scale = self.px_per_degree or dataset.px_per_degree
        return replace(dataset, areas=self.areas, tags={**dataset.tags, **self.tags}, px_per_degree=scale)

    def renamed(self, before: Dataset, after: Dataset) -> Work:
        """For the same files imported again. An image's name grows when a namesake joins it."""
        now = {stimulus.path: stimulus.name for stimulus in after.stimuli}
        names = {s.name: now[s.path] for s in before.stimuli if now.get(s.path, s.name) != s.name}
        if not names:
            return self

        def moved(by_image: Mapping[str, T]) -> dict[str, T]:
            kept = {image: value for image, value in by_image.items() if image not in {*names, *names.values()}}
            return kept | {new: by_image[old] for old, new in names.items() if old in by_image}

        return replace(self, areas=moved(self.areas), tags=moved(self.tags))

    def to_json(self) -> dict[str, Any]:
        return {
            "px_per_degree": self.px_per_degree,
            "filter": self.filter.to_json(),
            "areas": {image: [area.to_json() for area in areas] for image, areas in self.areas.items()},
            "tags": {image: list(tags) for image, tags in self.tags.items()},
            "view": dict(self.view),
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Work:
        return cls(
            {image: tuple(map(Area.from_json, areas)) for image, areas in saved["areas"].items()},
            {image: tuple(tags) for image, tags in saved["tags"].items()},
            saved["px_per_degree"] and float(saved["px_per_degree"]),
            Filter.from_json(saved["filter"]),
            dict(saved["view"]),
        )
