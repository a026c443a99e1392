"""List how much each concept and category draws or repels gaze under an aligned model."""

from __future__ import annotations

import argparse

from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..words import interval_text
from .console import note, print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", default=DEFAULT_MODEL, metavar="M", help="default: %(default)s")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..models.catalogue import load_model
    from ..semantics.weights import semantic_weights

    weights = semantic_weights(load_model(arguments.model))
    note(*weights.notes())
    if arguments.json:
        print_json(weights.as_json())
        return
    for title, rows in (("Concept", weights.concepts), ("Category", weights.categories)):
        print_table(
            [title, "Effect (bits)", "95% interval", "Weight", "95% interval", "Images", "Category"],
            (
                [
                    name,
                    r.effect,
                    interval_text(r.effect_interval),
                    r.weight,
                    interval_text(r.weight_interval),
                    r.images,
                    r.category,
                ]
                for name, r in rows.items()
            ),
        )
        print()
