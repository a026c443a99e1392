"""Write a report as PDF, HTML or a Word file, or its figures and tables as files of their own."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..errors import UserError
from ..files import FIGURE_KINDS, kind_of
from ..progress import Progress
from ..report import outline as choices
from ..report.outline import SECTIONS, TABLE_KINDS, WIDTHS, Outline
from .compare import add_condition_options, question_of
from .console import note, print_json, print_table
from .evaluate import add_scoring_options, chosen_models
from .options import add_area_options, open_data, positive_int, prepare_areas


def width(text: str) -> float:
    if not choices.NARROWEST <= (mm := WIDTHS.get(text) or float(text.removesuffix("mm"))) <= choices.WIDEST:
        raise argparse.ArgumentTypeError(f"{text!r} is not between {choices.NARROWEST:g} and {choices.WIDEST:g} mm")
    return mm


def configure(parser: argparse.ArgumentParser) -> None:
    add_scoring_options(parser)
    add = parser.add_argument_group("the report").add_argument
    add("--out", type=Path, metavar="FILE", help="ending in .pdf, .html or .docx")
    add("--sections", nargs="+", choices=SECTIONS, metavar="NAME", help=f"in this order, from {', '.join(SECTIONS)}")
    add("--title", "--question", metavar="TEXT", help="what the report opens with (default: what was compared)")
    add("--pictures", nargs="+", default=[], metavar="NAME", help="the images for each group's heat map")
    add("--examples", type=positive_int, metavar="N", help=f"images in each grid (default: {Outline.examples})")
    add("--paper", choices=choices.PAPERS, type=str.lower, help=f"of a PDF (default: {Outline.paper})")
    add("--outline", type=Path, metavar="FILE", help="JSON with sections, titles and captions (default: a study's own)")
    add("--comparison", type=Path, metavar="FILE", help="from `salengine compare --json` (default: a study's last)")
    add("--image", metavar="NAME", help="one page about this image; DATA that is a single image needs no name")
    add_area_options(parser)
    add = parser.add_argument_group("single figures and tables").add_argument
    add("--list", action="store_true", help="list their keys")
    add("--only", metavar="KEY", help=f"write this one to --out, as {', '.join((*FIGURE_KINDS, *TABLE_KINDS))}")
    add("--parts", type=Path, metavar="DIR", help="write them all into this folder")
    kinds, widths = (*FIGURE_KINDS, *TABLE_KINDS), ", ".join(f"{name} ({mm:g})" for name, mm in WIDTHS.items())
    add("--formats", nargs="+", choices=kinds, default=["svg", "csv"], help="for --parts (default: svg csv)")
    add("--width", type=width, default="double", metavar="MM", help=f"of figures: mm, or {widths}, the default")
    add_condition_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    _check(arguments)
    models = chosen_models(arguments) if arguments.model else None
    study = open_data(arguments.data, arguments, progress)
    prepare_areas(study, arguments, progress)
    report = study.report(
        None if arguments.only else arguments.out,
        models,
        comparison=arguments.comparison or (question_of(arguments, study) if arguments.by else None),
        image=arguments.image,
        sections=arguments.sections,
        title=arguments.title,
        pictures=arguments.pictures,
        examples=arguments.examples,
        paper=arguments.paper,
        outline=arguments.outline,
        split=arguments.split,
        centre_bias=arguments.centre_bias,
        calibrate_on=arguments.calibrate_on,
        progress=progress,
    )
    written = [arguments.out] if arguments.out else []
    if arguments.only:
        report.save_part(arguments.only, arguments.out, arguments.width)
    if arguments.parts:
        written += report.save_parts(arguments.parts, arguments.formats, arguments.width, progress)
    note(*report.notes())
    document = report.document
    if arguments.json:
        sections = {s.key: {"title": s.title, "parts": {p.key: p.caption for p in s.parts}} for s in document.sections}
        print_json({"title": document.title, "sections": sections, "files": list(map(str, written))})
    elif arguments.list:
        print_table(["Key", "In the report"], ([part.key, part.label] for part in document.parts))
    else:
        print(*written, sep="\n")


def _check(arguments: argparse.Namespace) -> None:
    """All that can be known to be wrong before the long work."""
    shows_something = arguments.out or arguments.parts or arguments.list or arguments.json
    if not shows_something or (arguments.only and not arguments.out):
        raise UserError("Say where the report goes, with --out FILE.")
    if arguments.only:
        kind_of(arguments.out, (*FIGURE_KINDS, *TABLE_KINDS), "A figure or table")
    if arguments.by and arguments.comparison:
        raise UserError("Give either --by, to make a comparison, or --comparison, to show one that was made.")
    if (arguments.levels or arguments.windows) and not arguments.by:
        raise UserError("--levels and --windows go with --by.")
