"""Compare up to eight variants of a design by who will see what, and check them against a threshold."""

from __future__ import annotations

import argparse
from pathlib import Path

import salengine as sal

from ..errors import UserError
from ..files import check_outputs, kind_of
from ..progress import Progress
from ..report.outline import REPORT_KINDS
from ..words import some
from .console import note, print_json
from .model_option import add_model_options, open_model
from .options import add_viewport_option, open_images

_BELOW_THRESHOLD = 1


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", type=Path, nargs="+", metavar="PATH", help="screenshots, a folder of them, a PDF or a study")
    add("--find", nargs="+", action="extend", default=[], metavar="NAME", help="what to find, such as headline")
    add("--areas", type=Path, metavar="FILE", help="a table of image, name, left, top, width and height")
    add("--no-carry", action="store_true", help="do not look for one design's areas in the others")
    add("--no-reasons", action="store_true", help="do not explain the differences, which is faster")
    add("--titles", nargs="+", default=[], metavar="TITLE", help="one for each design, in the order of their names")
    add("--within-ms", type=float, metavar="MS", help="the time that viewers have (default: 5000)")
    add("--json", action="store_true", help="print JSON")
    add_model_options(parser)
    add_viewport_option(parser)
    add = parser.add_argument_group("checks, which exit with 1 if they fail").add_argument
    add(
        "--min-seen",
        nargs="+",
        action="extend",
        default=[],
        type=threshold,
        metavar="[NAME=]SHARE",
        help="the least share of viewers, from 0 to 1, who must see every area or the named one",
    )
    add("--above-fold", action="store_true", help="the checked areas must lie on the first screen")
    add = parser.add_argument_group("a page for a client").add_argument
    add("--out", type=Path, metavar="FILE", help="write it as .pdf, .html or .docx")
    add("--title", default="", help="its heading")
    add("--summary", metavar="TEXT", help="your own words, in place of the verdicts")
    add("--logo", type=Path, metavar="IMAGE", help="for the top of the first page")


def threshold(text: str) -> tuple[str, float]:
    name, _, share = text.rpartition("=")
    return name, float(share)


def run(arguments: argparse.Namespace, progress: Progress) -> int:
    if arguments.out:
        kind_of(arguments.out, REPORT_KINDS, "A page")
    study = open_images(arguments.paths, progress, arguments.viewport)
    if study.dataset.problems:
        raise UserError(study.dataset.problems[0])
    check_outputs(filter(None, [arguments.out]))
    if arguments.areas and (unmatched := study.import_areas(arguments.areas)):
        note(f"{arguments.areas.name}: no one image fits {some(unmatched, 3)}.")
    compared = sal.compare_designs(
        study,
        model=open_model(arguments.model),
        find=arguments.find,
        titles=arguments.titles,
        carry=not arguments.no_carry,
        reasons=not arguments.no_reasons,
        within_ms=arguments.within_ms,
        centre_bias=arguments.centre_bias,
        progress=progress,
    )
    shortfalls = []
    for name, share in arguments.min_seen or [("", 0.0)] * arguments.above_fold:
        shortfalls += compared.shortfalls({name: share} if name else share, above_fold=arguments.above_fold)
    shortfalls = list(dict.fromkeys(shortfalls))
    if arguments.out:
        compared.save_page(
            arguments.out, title=arguments.title, summary=arguments.summary, logo=arguments.logo, progress=progress
        )
    if arguments.json:
        print_json(compared.as_json() | {"shortfalls": shortfalls})
    else:
        print(compared)
    note(*shortfalls)
    return _BELOW_THRESHOLD if shortfalls else 0
