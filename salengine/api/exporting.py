"""Handing a study's fixations and areas to other programs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..errors import UserError
from ..tables import write_table
from .arguments import PathArgument
from .study_data import StudyData


def export_fixations(study: StudyData, path: PathArgument) -> None:
    """Save the fixations as a table that R, JASP and Excel open as it is, and that imports again.

    Each row is a fixation in image pixels, after exclusions, corrections and the filter.

    Args:
        path: A file that ends in .csv or .xlsx.
    """
    from ..data.export import with_numbers

    write_table(with_numbers(study.to_frame()), Path(path))


def export_areas(study: StudyData, path: PathArgument) -> None:
    """Save the areas' outlines as a table, without any measures. `import_areas` reads it back.

    Args:
        path: A file that ends in .csv or .xlsx.
    """
    from ..data.area_tables import area_table

    areas = {image.name: study.dataset.areas.get(image.name, ()) for image in study.images}
    if not any(areas.values()):
        raise UserError(f"{study.dataset.name} has no areas of interest.")
    write_table(area_table(areas), Path(path))


def to_pymovements(study: StudyData) -> Any:
    """The fixations as a `pymovements.Events`, with locations in image pixels and times in ms.

    It needs the optional extra: `pip install "saliency-studio[pymovements]"`.
    """
    from ..data.export import pymovements_events

    if not study.dataset.fixations:
        raise UserError(f"{study.dataset.name} has no fixations.")
    return pymovements_events(study.dataset)
