"""The variants of a design, compared."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...data.area_measures import Measures
from ...data.areas import Area, colours_by_name, name_key
from ...data.images import Stimulus
from ...data.screens import Screen
from ...errors import UserError
from ...figures.colours import MARKS, SEQUENTIAL
from ...figures.overlay import overlay
from ...models.maps import Map
from ...results import Result
from ...scanpaths.seen import Seen
from ...words import joined, text_table
from .verdicts import TRUST, Verdict, in_ten

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from ...figures.grids import Scale, Tile

_PICTURE_SIDE = 1600
_OPACITY = 0.55
_LONGEST_LABEL = 24


@dataclass(frozen=True, eq=False)
class ShownScreen:
    screen: Screen
    image: Stimulus
    times_chance: Map


@dataclass(frozen=True, eq=False)
class Variant:
    letter: str
    title: str
    image: Stimulus
    areas: tuple[Area, ...]
    seen: Mapping[str, Seen]
    measures: Mapping[str, Measures]
    """Both by the areas' names."""
    screens: tuple[ShownScreen, ...]
    """The first, and those on which an area is measured."""
    screen_count: int

    @property
    def heading(self) -> str:
        return self.letter if self.title.upper() == self.letter else f"{self.letter}: {self.title}"

    def screen_of(self, name: str) -> int:
        return self.measures[name].screen or 1

    def cell(self, name: str) -> str:
        """For a table in plain words."""
        if name not in self.seen:
            return "not found"
        return in_ten(self.seen[name].seen) + (f" (screen {n})" if (n := self.screen_of(name)) > 1 else "")


@dataclass(frozen=True, eq=False, repr=False)
class DesignComparison(Result):
    """`compare_designs` returns one. `save_page` writes it as a page for a client."""

    variants: tuple[Variant, ...]
    verdicts: tuple[Verdict, ...]
    """One for each name, the clear ones first."""
    names: tuple[str, ...]
    """Of the areas, with those that were sought and found nowhere."""
    within_ms: float
    added: Mapping[str, tuple[Area, ...]]
    """By image name, the areas that were found or carried over."""
    notes: tuple[str, ...]
    """What to check about those."""

    def conclusion(self) -> str:
        """A paragraph for each name."""
        nowhere = [name for name in self.names if all(name not in one.seen for one in self.variants)]
        return "\n\n".join([*map(str, self.verdicts), *(f"“{name}” was not found in any design." for name in nowhere)])

    def summary(self) -> str:
        header = [f"Seen within {self.within_ms / 1000:g} s by", *(one.letter for one in self.variants)]
        rows = [
            [name, *(one.seen[name].share_text() if name in one.seen else None for one in self.variants)]
            for name in self.names
        ]
        key = "\n".join(f"{one.letter}: {one.title}" for one in self.variants)
        return "\n\n".join([self.conclusion(), text_table(header, rows), key, *self.notes, TRUST])

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"variant": one.letter, "title": one.title, "image": one.image.name, "name": name}
            | {"screen": one.screen_of(name), "predicted_share": one.measures[name].predicted_share, **seen.columns()}
            for one in self.variants
            for name, seen in one.seen.items()
        ]

    def to_frame(self) -> pd.DataFrame:
        """A row for each variant and name."""
        import pandas as pd

        return pd.DataFrame(self.rows())

    def as_json(self) -> dict[str, Any]:
        verdicts = [asdict(one) | {"reasons": dict(one.reasons)} for one in self.verdicts]
        return {"verdicts": verdicts, "areas": self.rows(), "notes": list(self.notes)}

    def shortfalls(self, least: float | Mapping[str, float] = 0, *, above_fold: bool = False) -> list[str]:
        """A sentence for each area that is missing, or seen by less than a share of viewers (0 to 1).

        `least` is one share for all areas, or a share by name. With `above_fold`, they must be on the first screen.
        """
        shares = least if isinstance(least, Mapping) else dict.fromkeys(self.names, least)
        spellings, found = {name_key(name): name for name in self.names}, []
        for asked, share in shares.items():
            if (name := spellings.get(name_key(asked))) is None:
                raise UserError(f"There is no area named {asked!r}; the areas are {joined(self.names)}.")
            if not 0 <= share <= 1:
                raise UserError(f"The least share for {name!r} is {share:g}; use a number from 0 to 1, such as 0.5.")
            for one in self.variants:
                if name not in one.seen:
                    found.append(f"{one.image.name}: “{name}” was not found.")
                elif one.seen[name].seen < share:
                    found.append(f"{one.image.name}: “{name}” is seen by {one.seen[name].rounded}, under {share:.0%}.")
                elif above_fold and one.screen_of(name) > 1:
                    found.append(f"{one.image.name}: “{name}” is below the fold, on screen {one.screen_of(name)}.")
        return found

    @property
    def scale(self) -> Scale:
        from ...figures.grids import Scale

        return Scale("Where people are expected to look", SEQUENTIAL, ("rarely", "most"))

    def tile(self, variant: Variant, shown: ShownScreen, *, heat: bool = True) -> Tile:
        """One screen with its labelled areas. A colour means the same in all variants."""
        from ...figures.grids import Outlined, Tile

        peak = max(float(each.times_chance.max()) for one in self.variants for each in one.screens)
        colours = colours_by_name({one.letter: one.areas for one in self.variants}, MARKS)
        screen, outlines, labelled = shown.screen, [], set()
        for area in variant.areas:
            corners = screen.to_screen(area).outline() / screen.shape[::-1]
            if variant.screen_of(area.name) != screen.number or (corners.min(0) >= 1).any():
                continue
            name = area.name if len(area.name) <= _LONGEST_LABEL else f"{area.name[: _LONGEST_LABEL - 1]}…"
            tag = "" if area.name in labelled else f"{name}: {in_ten(variant.seen[area.name].seen)}"
            labelled.add(area.name)
            outlines.append(Outlined(tag, colours[area.name], np.asarray(corners)))
        pixels = shown.image.pixels(_PICTURE_SIDE)
        label = f"Screen {screen.number} of {variant.screen_count}" if variant.screen_count > 1 else ""
        return Tile(overlay(pixels, shown.times_chance, _OPACITY, peak) if heat else pixels, label, areas=outlines)

    def draw(self, width_mm: float) -> Figure:
        from ...figures.grids import Strip, grid

        strips = [Strip(one.heading, [self.tile(one, shown)]) for one in self.variants for shown in one.screens]
        is_upright = all(strip.tiles[0].pixels.shape[0] > strip.tiles[0].pixels.shape[1] for strip in strips)
        return grid(strips, [self.scale], width_mm, across=4 if is_upright else 2, tallest=np.inf, steepest=2.4)
