"""Measure areas of interest: the predicted and observed share of attention, dwell time and time to first fixation."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path

from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import note, print_csv, print_json
from .model_option import add_centre_bias_option
from .options import add_data_options, import_areas, open_data


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a study, a data set, or a folder of images")
    parser.add_argument(
        "--areas",
        type=Path,
        metavar="FILE",
        help="a table of image, name, left, top, width and height (default: DATA's)",
    )
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="M", help="or none (default: %(default)s)")
    add_centre_bias_option(parser)
    parser.add_argument("--by", metavar="COLUMN", help="what was observed for each subject, or each group of a column")
    parser.add_argument("--json", action="store_true", help="print JSON in place of CSV")
    add_data_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    import pandas as pd

    from ..data.area_tables import area_table
    from ..evaluation.scoring import evaluate
    from ..models.catalogue import load_model
    from ..models.centerbias import CenterBias
    from ..study.attention import measure_by, measure_dataset

    model = None if arguments.model == "none" else load_model(arguments.model)
    study = open_data(arguments.data, arguments, progress)
    import_areas(study, arguments)
    dataset = study.dataset
    if not any(dataset.areas.get(stimulus.name) for stimulus in dataset.stimuli):
        raise UserError(f"{dataset.name} has no areas of interest. Draw some in the window, or give --areas FILE.")
    if arguments.by:
        rows = measure_by(dataset, arguments.by, progress)
        if arguments.json:
            print_json({"areas": rows})
        else:
            print_csv(pd.DataFrame(rows))
        return
    readouts = None
    if model and dataset.fixations and (model.needs_calibration or isinstance(model, CenterBias)):
        # These densities are fitted to the data, as they are in the window and in `evaluate`.
        readouts = evaluate(dataset, {"": model}, progress=progress).models[""].readouts
    measured = measure_dataset(dataset, model, readouts, arguments.centre_bias, progress)
    if model:
        note(*(f"{name} has no map." for name, entries in measured.items() if entries[0].predicted_share is None))
    rows = [{"image": name} | asdict(one) for name, entries in measured.items() for one in entries]
    if arguments.json:
        print_json({"areas": rows})
    else:
        print_csv(area_table(dataset.areas, measured))
