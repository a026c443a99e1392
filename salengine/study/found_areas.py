"""Finding areas on all of a data set's images, and the contact sheet on which they are reviewed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from itertools import cycle
from pathlib import Path

import pandas as pd
import pypdfium2
from matplotlib.figure import Figure

from ..data.area_tables import area_table
from ..data.areas import Areas, count_by_name, name_key
from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..errors import UserError
from ..figures.colours import MARKS
from ..figures.drawing import Drawing
from ..figures.grids import Outlined, Strip, Tile, grid
from ..files import FIGURE_KINDS, check_outputs, kind_of, write_bytes
from ..progress import SILENT, Progress
from ..results import Result
from ..semantics.finding_areas import AreaFinder
from ..words import counted

_PER_PAGE, _MOST_IN_ONE_PICTURE = 20, 120
_TILE_PX, _WIDTH_MM, _ROW_MM = 512, 183.0, 55.0


@dataclass(frozen=True, eq=False, repr=False)
class FoundAreas(Result):
    """The areas that have the names asked for. `Study.find_areas` returns one."""

    names: tuple[str, ...]
    stimuli: tuple[Stimulus, ...]
    """All the images that were searched."""
    areas: Areas
    """With those of these names that the images had already."""
    new: Areas
    """Only those that were found now."""
    problems: tuple[str, ...]
    """A sentence for each image that could not be searched."""

    def summary(self) -> str:
        lines = []
        for name in self.names:
            counts = [sum(area.name == name for area in on_image) for on_image in self.areas.values()]
            where = f"{sum(map(bool, counts)):,} of {counted(len(self.stimuli), 'image')}"
            lines.append(f"{name}: {counted(sum(counts), 'area')} on {where}.")
        return "\n".join([*lines, *self.problems])

    def to_frame(self) -> pd.DataFrame:
        """A row for each image and name, which `Study.import_areas` reads back."""
        return area_table(self.areas)

    def draw(self, width_mm: float) -> Figure:
        """The first page of the contact sheet."""
        return self._draw(self.stimuli[:_PER_PAGE], width_mm)

    def save_sheet(self, path: Path | str, progress: Progress = SILENT) -> None:
        """Save every image with its areas outlined: as a PDF of as many pages as it takes, or as one PNG or SVG."""
        path, stimuli = Path(path), self.stimuli
        if check_sheet(path, len(stimuli)) != "pdf":
            Drawing(partial(self._draw, stimuli)).save(path, _WIDTH_MM)
            return
        with pypdfium2.PdfDocument.new() as document, BytesIO() as file:
            for start in progress.track(range(0, len(stimuli), _PER_PAGE), "Drawing the contact sheet"):
                page = Drawing(partial(self._draw, stimuli[start : start + _PER_PAGE])).file("pdf", _WIDTH_MM)
                document.import_pages(pypdfium2.PdfDocument(page))
            document.save(file)
            write_bytes(path, file.getvalue())

    def _draw(self, stimuli: Sequence[Stimulus], width_mm: float) -> Figure:
        colours = dict(zip(self.names, cycle(MARKS[1:])))
        strips = [Strip("", [self._tile(stimulus, colours)]) for stimulus in stimuli]
        return grid(strips, (), width_mm, tallest=_ROW_MM * len(strips), legend=list(colours.items()))

    def _tile(self, stimulus: Stimulus, colours: dict[str, str]) -> Tile:
        areas = self.areas.get(stimulus.name, ())
        outlines = [Outlined("", colours[area.name], area.outline() / stimulus.shape[::-1]) for area in areas]
        return Tile(stimulus.pixels(_TILE_PX), stimulus.name, count_by_name(areas) or "nothing found", areas=outlines)


def check_sheet(path: Path, images: int) -> str:
    """The kind of file that a contact sheet of so many images is to be."""
    check_outputs([path])
    kind = kind_of(path, FIGURE_KINDS, "A contact sheet")
    if kind != "pdf" and images > _MOST_IN_ONE_PICTURE:
        raise UserError(f"One picture holds at most {_MOST_IN_ONE_PICTURE} images. Save the contact sheet as .pdf.")
    return kind


def find_areas(dataset: Dataset, names: Sequence[str], progress: Progress = SILENT) -> FoundAreas:
    """An image that has an area of a name already is not searched for it, so no drawing or edit is replaced."""
    spellings = {name_key(name): " ".join(name.split()) for name in reversed(names)}
    spellings |= {name_key(area.name): area.name for on_image in dataset.areas.values() for area in on_image}
    wanted = tuple(dict.fromkeys(spellings[name_key(name)] for name in names))
    if not wanted:
        raise UserError("Name what to find, such as face, text or red car.")
    finder = AreaFinder(wanted, progress)
    searched, areas, new, problems = [], {}, {}, []
    for stimulus in progress.track(dataset.stimuli, "Finding areas"):
        present = tuple(area for area in dataset.areas.get(stimulus.name, ()) if area.name in wanted)
        try:
            stimulus.pixels(longest=64)
        except UserError as error:
            problems.append(str(error))
            continue
        searched.append(stimulus)
        if found := finder.find(stimulus, [name for name in wanted if all(one.name != name for one in present)]):
            new[stimulus.name] = found
        if present or found:
            areas[stimulus.name] = (*present, *found)
    if not searched:
        raise UserError(problems[0])
    return FoundAreas(wanted, tuple(searched), areas, new, tuple(problems))
