"""What a user adds to an imported data set."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from ..data.areas import Area, AreaRule, Areas, with_one_spelling
from ..data.cleaning import apply_exclusions, correct_offsets
from ..data.dataset import Dataset, Offsets
from ..data.exclusions import Exclusion
from ..data.filters import EVERYTHING, Filter, apply_filter
from ..data.screens import checked_viewport
from ..errors import UserError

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
    exclusions: tuple[Exclusion, ...] = ()
    offsets: Offsets = field(default_factory=dict)
    """These are subtracted for every analysis. The imported fixations stay as they were recorded."""
    columns: tuple[str, ...] = ()
    """The joined columns that the user has taken up. A study keeps no copy of the others."""
    area_rule: AreaRule = field(default_factory=AreaRule)
    area_tables: tuple[Path, ...] = field(default=(), compare=False)
    """Where areas were read from since it was opened, so that no result overwrites those files."""
    viewport: str = "auto"
    """How long pages are cut into screens."""

    def __post_init__(self) -> None:
        checked_viewport(self.viewport)
        if self.px_per_degree is not None and not 0 < self.px_per_degree < math.inf:
            raise UserError(f"The pixels per degree are {self.px_per_degree}; use a number above 0.")

    def annotate(self, dataset: Dataset) -> Dataset:
        """With the areas, tags, viewport and pixels per degree. The gaze stays as it is."""
        if self.viewport != "auto":
            dataset = replace(dataset, stimuli=tuple(replace(s, viewport=self.viewport) for s in dataset.stimuli))
        return replace(
            dataset,
            areas=with_one_spelling(self.areas),
            area_rule=self.area_rule,
            other_files=(*dataset.other_files, *self.area_tables),
            tags={**dataset.tags, **self.tags},
            px_per_degree=self.px_per_degree or dataset.px_per_degree,
            benchmark_blur_px=None if self.px_per_degree else dataset.benchmark_blur_px,
        )

    def clean(self, imported: Dataset) -> Dataset:
        """Annotated, without what is excluded, and with the offsets corrected."""
        if self.needs_detection(imported):
            raise UserError("The fixations were detected at other pixels per degree. Import the gaze samples again.")
        admitted = apply_exclusions(self.annotate(imported), self.exclusions)
        if (imported.stimuli and not admitted.stimuli) or (imported.fixations and not admitted.fixations):
            raise UserError("The exclusions would leave nothing to analyse.")
        return correct_offsets(admitted, self.offsets)

    def select(self, imported: Dataset) -> Dataset:
        """What every analysis gets: the cleaned data that pass the filter."""
        return apply_filter(self.clean(imported), self.filter)

    def needs_detection(self, imported: Dataset) -> bool:
        """Whether its fixations were detected in gaze samples at another scale, and so with another threshold."""
        scales = [report.detected_px_per_degree for report in imported.files]
        return any(scale and self.px_per_degree and not math.isclose(scale, self.px_per_degree) for scale in scales)

    def exclude(self, *exclusions: Exclusion) -> Work:
        """Excluding something again gives it the new reason."""
        by_target = {one.target: one for one in (*self.exclusions, *exclusions)}
        return replace(self, exclusions=tuple(by_target.values()))

    def readmit(self, *exclusions: Exclusion) -> Work:
        """Undo exclusions, whatever their reasons."""
        present, undone = {one.target for one in self.exclusions}, {one.target for one in exclusions}
        for one in exclusions:
            if one.target not in present:
                raise UserError(f"There is no exclusion of {one}.")
        return replace(self, exclusions=tuple(one for one in self.exclusions if one.target not in undone))

    def with_areas(self, areas: Areas) -> Work:
        """With these in place of the areas on the images that they name."""
        merged = {image: on_image for image, on_image in {**self.areas, **areas}.items() if on_image}
        return replace(self, areas=with_one_spelling(merged))

    def take_up(self, *columns: str) -> Work:
        return replace(self, columns=tuple(dict.fromkeys([*self.columns, *columns])))

    def with_lasting_exclusions(self) -> Work:
        """Viewers whom the filter leaves out become exclusions, so that clearing it does not bring them back."""
        excluded = {one.viewer for one in self.exclusions if one.kind == "viewer"}
        new = [Exclusion(viewer) for viewer in self.filter.without_viewers if viewer not in excluded]
        return replace(self.exclude(*new), filter=replace(self.filter, without_viewers=()))

    def renamed(self, before: Dataset, after: Dataset) -> Work:
        """For the same files imported again. An image's name grows when a namesake joins it."""
        now = {stimulus.path: stimulus.name for stimulus in after.stimuli}
        names = {s.name: now[s.path] for s in before.stimuli if now.get(s.path, s.name) != s.name}
        if not names:
            return self

        def moved(by_image: Mapping[str, T]) -> dict[str, T]:
            kept = {image: value for image, value in by_image.items() if image not in {*names, *names.values()}}
            return kept | {new: by_image[old] for old, new in names.items() if old in by_image}

        exclusions = tuple(replace(one, image=names.get(one.image or "", one.image)) for one in self.exclusions)
        return replace(self, areas=moved(self.areas), tags=moved(self.tags), exclusions=exclusions)

    def to_json(self) -> dict[str, Any]:
        return {
            "px_per_degree": self.px_per_degree,
            "filter": self.filter.to_json(),
            "exclusions": [asdict(one) for one in self.exclusions],
            "offsets": {viewer: list(map(float, offset)) for viewer, offset in self.offsets.items()},
            "columns": list(self.columns),
            "areas": {image: [area.to_json() for area in areas] for image, areas in self.areas.items()},
            "area_rule": asdict(self.area_rule),
            "tags": {image: list(tags) for image, tags in self.tags.items()},
            "viewport": self.viewport,
            "view": dict(self.view),
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Work:
        return cls(
            areas={image: tuple(map(Area.from_json, areas)) for image, areas in saved["areas"].items()},
            tags={image: tuple(tags) for image, tags in saved["tags"].items()},
            px_per_degree=saved["px_per_degree"] and float(saved["px_per_degree"]),
            filter=Filter.from_json(saved["filter"]),
            view=dict(saved["view"]),
            exclusions=tuple(Exclusion(**one) for one in saved["exclusions"]),
            offsets={viewer: (float(x), float(y)) for viewer, (x, y) in saved["offsets"].items()},
            columns=tuple(map(str, saved["columns"])),
            area_rule=AreaRule(**saved["area_rule"]),
            viewport=saved.get("viewport", "auto"),
        )
