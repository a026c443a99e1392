"""List how much each concept and category draws or repels gaze under an aligned model."""

from __future__ import annotations

import argparse

import salengine as sal

from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import note, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", default=DEFAULT_MODEL, metavar="M", help="default: %(default)s")
    parser.add_argument("--of", nargs="+", default=[], metavar="PHRASE", help="any words, such as 'price tag'")
    parser.add_argument("--all", action="store_true", help="list every concept, and not only the strongest")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    weights = sal.weights(arguments.model, arguments.of, progress=progress)
    note(*weights.notes())
    if arguments.json:
        print_json(weights.as_json())
    else:
        print(weights.summary(every_concept=arguments.all))
