"""Find and measure areas of interest: their share of attention, and who looks at them and when."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import note, print_csv, print_json
from .model_option import add_centre_bias_option, open_model
from .options import add_area_options, add_data_options, open_data, prepare_areas


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a study, a data set, or a folder of images")
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="M", help="or none (default: %(default)s)")
    add_centre_bias_option(parser)
    parser.add_argument(
        "--within-ms", type=float, metavar="MS", help="the time for predicted_seen (default: 3000, and 5000 on a page)"
    )
    parser.add_argument("--by", metavar="COLUMN", help="what was observed for each subject, or each group of a column")
    parser.add_argument("--json", action="store_true", help="print JSON in place of CSV")
    add_area_options(parser)
    add_data_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    model = None if arguments.model == "none" else open_model(arguments.model)
    study = open_data(arguments.data, arguments, progress)
    found = prepare_areas(study, arguments, progress)
    if found and not arguments.areas:
        study.work = replace(study.work, areas=found.areas)
    if found and not study.work.areas:
        # That nothing was found is an answer, and no mistake.
        table, rows = found.to_frame(), []
    elif arguments.by:
        table = study.measure_areas_by(arguments.by, progress=progress)
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
    else:
        measured = study.measure_areas(
            model, within_ms=arguments.within_ms, centre_bias=arguments.centre_bias, progress=progress
        )
        note(*measured.problems)
        table, rows = measured.to_frame(), measured.rows()
    if arguments.json:
        print_json({"areas": rows})
    else:
        print_csv(table)
