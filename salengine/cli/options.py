"""Arguments that several commands share."""

from __future__ import annotations

import argparse
import math
import re
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..api.import_options import amended_settings
from ..api.opening import open_study
from ..api.study import Study
from ..data.areas import OVERLAPS
from ..data.import_settings import AUTOMATIC, CHOICES, ROLES, ImportSettings
from ..errors import UserError
from ..progress import Progress
from ..words import some
from .console import note

if TYPE_CHECKING:
    from ..study.found_areas import FoundAreas


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def positive_float(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return float(text)


def screen_size(text: str) -> tuple[int, int]:
    if not (size := re.fullmatch(r"\s*([1-9]\d{0,5})\s*[xX×,]\s*([1-9]\d{0,5})\s*", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1920x1080")
    return int(size[1]), int(size[2])


def rectangle(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split(",")))


def role_and_column(text: str) -> tuple[str, str]:
    role, equals, name = text.partition("=")
    if not equals or role not in ROLES:
        raise argparse.ArgumentTypeError(f"{text!r} is not ROLE=NAME with one of the roles {', '.join(ROLES)}")
    return role, name


def column_and_value(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not COLUMN=VALUE, such as group=control")
    return column, value


def add_data_options(parser: argparse.ArgumentParser) -> None:
    """What goes with a DATA argument."""
    parser.add_argument(
        "--fixations",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="fixations on DATA's images, in a file or a folder",
    )
    add_viewport_option(parser)
    add_import_options(parser)
    add_filter_options(parser)


def add_viewport_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--viewport", metavar="V", help="how long pages are cut into screens: auto, desktop, phone, WxH or off"
    )


def add_import_options(parser: argparse.ArgumentParser) -> None:
    """An option for each field of `ImportSettings`."""
    group = parser.add_argument_group("reading fixations")

    def add(option: str, help: str, field: str = "", **details: Any) -> None:
        field = field or option[2:].replace("-", "_")
        group.add_argument(option, dest=f"import_{field}", choices=CHOICES.get(field), help=help, **details)

    add("--screen", "the screen's size in pixels; x and y are then places on it", type=screen_size, metavar="WxH")
    add("--placement", "how images lay on the screen (auto: as the file states, or centred at their own size)")
    add("--rectangle", "where images lay on the screen, in pixels", type=rectangle, metavar="LEFT,TOP,W,H")
    add("--image-scale", "images were shown at this multiple of their size", type=positive_float, metavar="N")
    add("--measured-on", "what x and y are places on (auto: the image, unless the format or --screen says otherwise)")
    add("--units", "of x and y; height and norm are PsychoPy's")
    add("--origin", "of x and y; with bottom-left and center, y points up")
    add("--time-unit", "of columns that state none")
    add("--decimal", "the decimal mark")
    add("--rows", "what a row is; fixations are detected in samples")
    add("--eye", "whose gaze to use where both were recorded")
    add(
        "--column",
        f"a table's column, by name or by number, for one of {', '.join(ROLES)}",
        "columns",
        type=role_and_column,
        action="append",
        metavar="ROLE=NAME",
    )
    add("--viewers-within", "where viewers' numbers restart: a column, file or none", metavar="COLUMN")
    add("--blank-durations", "what to do where only some fixations have a duration (auto: stop)")
    add("--on-image", "put all fixations on this image", "image", metavar="NAME")
    add("--drop-first", "leave out each trial's first fixation", action=argparse.BooleanOptionalAction)
    add(
        "--join", "add the columns of a table of viewers or images", "joins", type=Path, action="append", metavar="FILE"
    )
    add("--screen-width-cm", "with --distance-cm, gives pixels per degree", type=positive_float, metavar="N")
    add("--distance-cm", "from the eyes to the screen", type=positive_float, metavar="N")
    add("--dispersion-deg", "the widest spread of a fixation's samples (default: 1)", type=positive_float, metavar="N")
    add("--shortest-ms", "the shortest fixation to detect (default: 80)", type=positive_float, metavar="N")
    group.add_argument(
        "--px-per-degree", type=positive_float, metavar="N", help="image pixels in one degree (default: 24 is assumed)"
    )
    group.add_argument("--import-settings", metavar="NAME|FILE", help="saved settings, which these options amend")


def add_filter_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("filtering")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    group.add_argument("--viewer", metavar="NAME", help="keep only these viewers", **several)
    group.add_argument("--without-viewer", metavar="NAME", help="leave out these viewers", **several)
    group.add_argument(
        "--where",
        type=column_and_value,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="keep only this group or condition; repeat it to keep several",
    )
    group.add_argument("--tag", metavar="TAG", help="keep only images with one of these tags", **several)
    group.add_argument("--from-ms", type=float, metavar="N", help="keep fixations that begin at this time or later")
    group.add_argument("--to-ms", type=positive_float, metavar="N", help="keep fixations that begin before this time")
    group.add_argument("--no-filter", action="store_true", help="ignore the filter that a study has saved")


def import_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those that were given, by the fields of `ImportSettings`."""
    options = {field.name: getattr(arguments, f"import_{field.name}") for field in fields(ImportSettings)}
    return {name: value for name, value in options.items() if value is not None}


def import_settings(arguments: argparse.Namespace, saved: ImportSettings = AUTOMATIC) -> ImportSettings:
    return amended_settings(arguments.import_settings or saved, import_options(arguments))


def imports_anew(arguments: argparse.Namespace) -> bool:
    """Whether any option says how to read fixations, so that those that a study holds will not do."""
    return bool(arguments.fixations or arguments.import_settings or import_options(arguments))


def filters_anew(arguments: argparse.Namespace) -> bool:
    named = arguments.viewer or arguments.without_viewer or arguments.where or arguments.tag or arguments.no_filter
    return bool(named or arguments.to_ms) or arguments.from_ms is not None


def filtered(study: Study, arguments: argparse.Namespace) -> Study:
    where: dict[str, list[str]] = {}
    for column, value in arguments.where:
        where.setdefault(column, []).append(value)
    return study.filter(
        viewers=arguments.viewer,
        without_viewers=arguments.without_viewer,
        where=where,
        tags=arguments.tag,
        from_ms=arguments.from_ms,
        to_ms=arguments.to_ms,
        clear=arguments.no_filter,
    )


def open_data(paths: Path | Sequence[Path], arguments: argparse.Namespace, progress: Progress) -> Study:
    """Open a DATA argument with its options, and say what was left out."""
    study = open_study(
        paths,
        arguments.fixations,
        px_per_degree=arguments.px_per_degree,
        settings=arguments.import_settings,
        viewport=getattr(arguments, "viewport", None),
        progress=progress,
        **import_options(arguments),
    )
    study = filtered(study, arguments)
    note(*study.notes())
    return study


def open_images(paths: Sequence[Path], progress: Progress, viewport: str | None = None) -> Study:
    """For a command without the options of DATA: any mix of folders and images, or one study."""
    study = open_study(paths, viewport=viewport, progress=progress)
    note(*study.dataset.filtered)
    return study


def add_area_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("areas of interest").add_argument
    add("--areas", type=Path, metavar="FILE", help="a table of image, name, left, top, width and height")
    add("--find", nargs="+", action="extend", metavar="NAME", help="face, eyes, nose, mouth, text, or any phrase")
    add("--sheet", type=Path, metavar="FILE", help="save a contact sheet of what --find found (.pdf, .png or .svg)")
    add("--margin-deg", type=float, metavar="N", help="count fixations this near an area for it (default: 0)")
    add("--overlap", choices=OVERLAPS, help="which of several overlapping areas a fixation counts for (default: all)")


def changes_areas(arguments: argparse.Namespace) -> bool:
    return any(getattr(arguments, name) is not None for name in ("areas", "find", "sheet", "margin_deg", "overlap"))


def prepare_areas(study: Study, arguments: argparse.Namespace, progress: Progress) -> FoundAreas | None:
    """Do what the options of `add_area_options` ask for, and return what was found."""
    study.set_area_rule(margin_deg=arguments.margin_deg, overlap=arguments.overlap)
    if arguments.areas and (unmatched := study.import_areas(arguments.areas)):
        note(f"{arguments.areas.name}: no one image fits {some(unmatched, 3)}.")
    if not arguments.find:
        if arguments.sheet:
            raise UserError("--sheet needs --find, the names of the areas to show.")
        return None
    if arguments.sheet:
        from ..study.found_areas import check_sheet

        check_sheet(arguments.sheet, len(study.images))
    found = study.find_areas(arguments.find, progress=progress)
    note(found.summary())
    if arguments.sheet:
        found.save_sheet(arguments.sheet, progress)
    return found
