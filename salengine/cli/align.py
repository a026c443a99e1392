"""Align a model's bases with concepts. Repeating the command resumes a run that was stopped."""

from __future__ import annotations

import argparse
from pathlib import Path

import salengine as sal

from ..progress import Progress
from .console import note

LABELS = ("concepts", "faces", "text", "objects", "colours")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="M", help="a factorized model, such as default")
    parser.add_argument("--images", type=Path, required=True, metavar="DIR", help="the probe set's images")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the aligned model's folder")
    parser.add_argument("--title", help="the name that the window shows (default: the folder's)")
    regions = parser.add_argument_group("regions (default: --label concepts, which needs no annotations)")
    regions.add_argument(
        "--regions",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="Visual Genome, COCO or LabelMe annotations, a folder of masks, or a study with areas; may be repeated",
    )
    regions.add_argument(
        "--label",
        nargs="+",
        choices=LABELS,
        default=[],
        help="find these automatically; concepts is all the shipped ones",
    )
    regions.add_argument("--taught", type=Path, metavar="FILE", help="concepts taught by clicks")
    regions.add_argument("--vocabulary", type=Path, metavar="FILE", help="further synonyms and categories")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    weights = sal.align(
        arguments.model,
        arguments.images,
        arguments.out,
        regions=arguments.regions,
        labels=arguments.label or None,
        taught=arguments.taught,
        vocabulary=arguments.vocabulary,
        title=arguments.title,
        progress=progress,
    )
    note(*weights.notes())
    print(f"Aligned {len(weights.concepts)} concepts, and saved the model in {arguments.out}.")
