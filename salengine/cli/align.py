"""Align a model's bases with concepts. Repeating the command resumes a run that was stopped."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..progress import Progress
from .console import note
from .options import open_images

LABELS = ("faces", "text", "objects", "colours")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="M", help="a factorized model, such as default")
    parser.add_argument("--images", type=Path, required=True, metavar="DIR", help="the probe set's images")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the aligned model's folder")
    parser.add_argument("--title", help="the name that the window shows (default: the folder's)")
    regions = parser.add_argument_group("regions (default: all automatic labels)")
    regions.add_argument(
        "--regions",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="Visual Genome, COCO or LabelMe annotations, a folder of masks, or a study with areas; may be repeated",
    )
    regions.add_argument("--label", nargs="+", choices=LABELS, default=[], help="label these automatically")
    regions.add_argument("--taught", type=Path, metavar="FILE", help="concepts taught by clicks")
    regions.add_argument("--vocabulary", type=Path, metavar="FILE", help="further synonyms and categories")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..data.regions import Vocabulary
    from ..models.catalogue import load_model
    from ..semantics.aligning import align
    from ..semantics.alignment import with_bases
    from ..semantics.concept_examples import read_examples
    from ..semantics.probe_set import open_probe_set
    from ..semantics.weights import semantic_weights
    from ..study.store import study_folder

    model, _ = with_bases(load_model(arguments.model))
    vocabulary = Vocabulary.load(arguments.vocabulary)
    taught = read_examples(arguments.taught, arguments.images) if arguments.taught else {}
    labels = arguments.label or (() if arguments.regions or taught else LABELS)
    regions = [open_images([path], progress).dataset if study_folder(path) else path for path in arguments.regions]
    source = open_probe_set(arguments.images, regions, labels, taught, progress)
    if source.skipped.total:
        note(str(source.skipped))
    alignment = align(model, source, arguments.out, vocabulary=vocabulary, title=arguments.title, progress=progress)
    note(*semantic_weights(load_model(arguments.out.resolve())).notes())
    print(f"Aligned {len(alignment.concepts)} concepts, and saved the model in {arguments.out}.")
