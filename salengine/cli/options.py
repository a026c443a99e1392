"""Arguments that several commands share."""

from __future__ import annotations

import argparse
import math
import re
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.import_settings import AUTOMATIC, CHOICES, ROLES, ImportSettings
from ..progress import Progress
from .console import note

if TYPE_CHECKING:
    from ..data.dataset import Dataset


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
    add_import_options(parser)


def add_import_options(parser: argparse.ArgumentParser) -> None:
    """An option for each field of `ImportSettings`."""
    group = parser.add_argument_group("reading fixations")

    def add(option: str, help: str, field: str = "", **details: Any) -> None:
        field = field or option[2:].replace("-", "_")
        group.add_argument(option, dest=f"import_{field}", choices=CHOICES.get(field), help=help, **details)

    add("--screen", "the screen's size in pixels; x and y are then places on it", type=screen_size, metavar="WxH")
    add("--placement", "how images lay on the screen (auto: as the file states, or centred at their own size)")
    add("--rectangle", "where images lay on the screen, in pixels", type=rectangle, metavar="LEFT,TOP,W,H")
    add("--units", "of x and y")
    add("--origin", "of x and y; with bottom-left and center, y points up")
    add("--time-unit", "of columns that state none")
    add("--decimal", "the decimal mark")
    add("--rows", "what a row is; fixations are detected in samples")
    add("--eye", "whose gaze to use where both were recorded")
    add(
        "--column",
        f"a table's column for one of {', '.join(ROLES)}",
        "columns",
        type=role_and_column,
        action="append",
        metavar="ROLE=NAME",
    )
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
    group.add_argument("--import-settings", type=Path, metavar="FILE", help="saved settings, which these options amend")


def import_settings(arguments: argparse.Namespace) -> ImportSettings:
    saved = ImportSettings.load(arguments.import_settings) if arguments.import_settings else AUTOMATIC
    given = {field.name: getattr(arguments, f"import_{field.name}") for field in fields(saved)}
    given["columns"] = {**saved.columns, **dict(given["columns"] or ())}
    given["joins"] = (*saved.joins, *(str(path.resolve()) for path in given["joins"] or ()))
    return replace(saved, **{name: value for name, value in given.items() if value is not None})


def open_data(path: Path, arguments: argparse.Namespace, progress: Progress) -> Dataset:
    """Open a DATA argument, and say what was left out."""
    from ..data.opening import open_dataset

    dataset = open_dataset(
        path,
        arguments.fixations,
        px_per_degree=arguments.px_per_degree,
        settings=import_settings(arguments),
        progress=progress,
    )
    note(*dataset.notes())
    return dataset
