"""Print the measures of areas of interest by trial, viewer or group, with transitions and time courses."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..comparison.question import MEASURE_TABLES
from ..progress import Progress
from .console import print_csv
from .options import add_area_options, add_data_options, open_data, prepare_areas


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a study, a data set, or a folder of images")
    parser.add_argument("--table", choices=MEASURE_TABLES, default="trials", help="which to print (default: trials)")
    parser.add_argument("--by", default="", metavar="COLUMN", help="keep these groups apart; or tag, or time")
    parser.add_argument("--windows", nargs="+", type=float, default=[], metavar="MS", help="of time: their edges")
    parser.add_argument("--area", nargs="+", default=[], metavar="NAME", help="only these areas")
    add_area_options(parser)
    add_data_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    study = open_data(arguments.data, arguments, progress)
    prepare_areas(study, arguments, progress)
    measures = study.measure_trials(arguments.by, areas=arguments.area, windows_ms=arguments.windows, progress=progress)
    print_csv(measures.to_frame(arguments.table))
