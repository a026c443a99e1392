"""Check each viewer's and trial's gaze: data loss, fixations, agreement with the others, and tracker offsets."""

from __future__ import annotations

import argparse
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import salengine as sal

from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import note, print_csv, print_json
from .options import add_data_options, imports_anew, open_data


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a study, a data set, or a folder of images")
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="M", help="to estimate offsets against")
    parser.add_argument("--split", metavar="NAME", help="check only this split of the data set's split.csv")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the viewers and the trials as JSON")
    output.add_argument("--csv", choices=("viewers", "trials"), nargs="?", const="viewers", help="print one as CSV")
    change = parser.add_argument_group("changing a saved study").add_mutually_exclusive_group()
    change.add_argument(
        "--correct-offsets", nargs="*", metavar="VIEWER", help="of these viewers; without names, of all"
    )
    change.add_argument("--undo-corrections", nargs="*", metavar="VIEWER", help="likewise")
    add_data_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    study = open_data(arguments.data, arguments, progress)
    changes = arguments.correct_offsets is not None or arguments.undo_corrections is not None
    if changes and (not study.saved or imports_anew(arguments)):
        raise UserError("Corrections are kept in a saved study. Make one with: salengine study FOLDER --from DATA")
    if arguments.split:
        study = study.filter(tags=arguments.split)
    result = study.quality(arguments.model, progress=progress)
    if changes:
        result = _change(arguments, result, progress)
    if arguments.json:
        note(*result.notes)
        print_json(result.as_json())
    elif arguments.csv:
        note(*result.notes)
        print_csv(result.to_frame(trials=arguments.csv == "trials"))
    else:
        print(result)


def _change(arguments: argparse.Namespace, checked: sal.Quality, progress: Progress) -> sal.Quality:
    """The study is opened again, so that this command's filter is not saved with the corrections."""
    with closing(sal.open_study(arguments.data, writing=True, progress=progress)) as study:
        if arguments.correct_offsets is None:
            study.undo_corrections(arguments.undo_corrections)
        else:
            study.correct_offsets(arguments.correct_offsets, checked=checked)
        study.save(progress=progress)
        return replace(checked, corrections=study.work.offsets)
