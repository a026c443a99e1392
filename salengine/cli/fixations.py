"""Convert an eye tracker's export, or any table of gaze, to CSV in image pixels."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..errors import UserError
from ..progress import Progress
from ..study.store import study_folder
from ..words import counted
from .console import note, print_csv
from .options import add_filter_options, add_import_options, import_settings, open_data


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", type=Path, nargs="+", metavar="PATH", help="fixation files, folders of them, or a study"
    )
    parser.add_argument("--images", type=Path, metavar="DIR", help="the images (default: those in the folder PATH)")
    parser.add_argument("--times", action="store_true", help="add the columns trial and onset_ms, where they are known")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save all columns as .csv or .xlsx, and print nothing")
    parser.add_argument("--save-settings", metavar="NAME|FILE", help="keep these options for --import-settings")
    add_import_options(parser)
    add_filter_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..data.export import fixation_table  # `salengine --help` answers without pandas.

    arguments.fixations = [] if any(map(study_folder, arguments.paths)) else arguments.paths
    study = open_data((arguments.fixations and arguments.images) or arguments.paths, arguments, progress)
    dataset = study.dataset
    if not dataset.fixations:
        raise UserError(f"{dataset.name} has no fixations.")
    read = [report for report in dataset.files if report.format and not report.error]
    note(*dict.fromkeys(f"Format: {report.format}." for report in read))
    note(*dict.fromkeys(f"Columns: {', '.join(map('='.join, r.columns.items()))}." for r in read if r.columns))
    note(*dict.fromkeys(report.geometry for report in read if report.geometry not in report.remarks))
    note(f"{dataset.fixation_count:,} fixations on {counted(len(dataset.fixations), 'image')}.")
    if dataset.px_per_degree:
        note(f"{dataset.px_per_degree:.1f} image pixels per degree.")
    if arguments.save_settings:
        import_settings(arguments).save(arguments.save_settings)
    if arguments.out:
        study.export_fixations(arguments.out)
    else:
        print_csv(fixation_table(dataset, times=arguments.times))
