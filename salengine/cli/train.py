"""Train a model. Repeating the command resumes a run that was stopped."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from ..api.training import train, training_times
from ..errors import UserError
from ..models.factorized.architecture import ARCHITECTURES, DINOV2_BASE
from ..progress import Progress
from ..training.recipe import OBJECTIVES, PRESETS
from .console import note, print_table
from .options import add_data_options, open_data, positive_float, positive_int

_CHANGES = (
    "objective",
    "epochs",
    "members",
    "batch",
    "learning_rate",
    "size",
    "bases",
    "backbone",
    "ridge",
    "seed",
    "keep_stages",
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="data sets; the first serves unknown images")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new model's folder")
    parser.add_argument("--arch", choices=ARCHITECTURES, default="dinov2", help="default: %(default)s")
    parser.add_argument("--preset", choices=PRESETS, default="quick", help="default: %(default)s")
    parser.add_argument("--title", help="the name that the window shows (default: the folder's)")
    parser.add_argument(
        "--split", action="append", metavar="NAME", help="learn from this split (default: train); may be repeated"
    )
    parser.add_argument(
        "--pages", action="append", metavar="NAME", help="this data set is web pages, to be told from the others"
    )
    parser.add_argument("--estimate", action="store_true", help="only print how long each preset would take here")
    add_data_options(parser)
    changes = parser.add_argument_group("changes to the preset")
    changes.add_argument("--objective", choices=OBJECTIVES)
    changes.add_argument("--epochs", type=positive_int, metavar="N")
    changes.add_argument("--batch", type=positive_int, metavar="N")
    changes.add_argument("--learning-rate", type=positive_float, metavar="RATE")
    changes.add_argument("--size", type=positive_int, metavar="PIXELS", help="the input's longer side")
    changes.add_argument("--members", type=positive_int, metavar="N", help="dinov2: how many teachers to average")
    head = changes.add_mutually_exclusive_group()
    head.add_argument("--bases", type=positive_int, metavar="N", help="default: 1000; 2000 for a thorough dinov2")
    head.add_argument("--plain", dest="bases", action="store_const", const=0, help="train without the factorized head")
    changes.add_argument(
        "--large", dest="backbone", action="store_const", const=DINOV2_BASE, help="dinov2: use the base backbone"
    )
    changes.add_argument("--ridge", type=positive_float, metavar="R", help="a ResNet's penalty on the bases' weights")
    changes.add_argument("--seed", type=int, metavar="N", help="default: 0")
    changes.add_argument("--keep-stages", action="store_true", help="also save the frozen and one-epoch models")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    options = {name: getattr(arguments, name) for name in _CHANGES}
    options |= {"architecture": arguments.arch, "splits": arguments.split or "train"}
    if arguments.fixations and len(arguments.data) > 1:
        raise UserError("--fixations goes with one DATA. For several, put each table in its data set's folder.")
    studies = [open_data(path, arguments, progress) for path in arguments.data]
    times = training_times(studies, progress=progress, **options)
    if arguments.estimate:
        print_table(["Preset", "Time"], times.items())
        return
    # Under torchrun, only the first process speaks.
    speaks = os.environ.get("RANK", "0") == "0"
    if speaks:
        note(f"Training {arguments.arch} from the start takes {times[arguments.preset]} here.")
    options |= {"preset": arguments.preset, "pages": arguments.pages or (), "title": arguments.title}
    result = train(studies, arguments.out, progress=progress if speaks else False, **options)
    if speaks:
        print(result)
        note(f"Saved the model in {arguments.out}.")
