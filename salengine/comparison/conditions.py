"""The conditions that are compared, and the unit that a test may shuffle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ..data.dataset import Dataset
from ..errors import UserError

VIEWERS, IMAGES = "viewers", "images"
MAX_CONDITIONS = 8


@dataclass(frozen=True, eq=False)
class Conditions:
    by: str
    parts: Mapping[str, Dataset]

    def __post_init__(self) -> None:
        if not 2 <= len(self.parts) <= MAX_CONDITIONS:
            some = ", ".join(list(self.parts)[:MAX_CONDITIONS]) or "none"
            raise UserError(
                f"A comparison needs 2 to {MAX_CONDITIONS} conditions, and {self.by} has {len(self.parts)} ({some}). "
                "Choose another column, or name the levels to compare."
            )
        for name, part in self.parts.items():
            if not part.fixations:
                raise UserError(f"There are no fixations in the condition {name}.")


def sampling_unit(conditions: Conditions) -> str | None:
    """`IMAGES` where each image is in one condition, else `VIEWERS`, or None where they cannot be told apart."""
    of_image, of_viewer, seen_by = defaultdict(set), defaultdict(set), defaultdict(set)
    for name, part in conditions.parts.items():
        for stimulus in part.fixated:
            of_image[stimulus.path.resolve()].add(name)
            for viewer in set(part.fixations[stimulus.name].subject.tolist()):
                of_viewer[viewer].add(name)
                seen_by[viewer].add(stimulus.name)
    # A name that is never on two images stands for one scanpath, of who knows whom.
    identified = "" not in of_viewer and (len(of_image) == 1 or any(len(images) > 1 for images in seen_by.values()))
    if all(len(names) == 1 for names in of_image.values()):
        # Where the viewers differ as well, the fewer of the two limit what can be concluded.
        nested = identified and all(len(names) == 1 for names in of_viewer.values())
        return VIEWERS if nested and len(of_viewer) < len(of_image) else IMAGES
    return VIEWERS if identified else None
