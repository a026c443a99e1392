"""Write a report as HTML or PDF, or its figures and tables as files of their own."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UserError
from ..files import FIGURE_KINDS, check_outputs, kind_of, read_json
from ..models.catalogue import DEFAULT_MODEL, load_model
from ..progress import Progress
from ..report import outline as choices
from ..report.outline import REPORT_KINDS, SECTIONS, TABLE_KINDS, WIDTHS, Outline
from .compare import add_condition_options
from .console import note, print_json, print_table
from .evaluate import add_scoring_options, chosen_models
from .options import open_data, open_images, positive_int, with_areas

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..data.images import Stimulus
    from ..evaluation.results import Evaluation
    from ..models.base import Model
    from ..report.compared import Compared
    from ..report.document import Document
    from ..report.kept import Kept

_UNSCORED = {"concepts", "comparison", "methods"}
"""The sections that need no scores."""


def width(text: str) -> float:
    if not choices.NARROWEST <= (mm := WIDTHS.get(text) or float(text.removesuffix("mm"))) <= choices.WIDEST:
        raise argparse.ArgumentTypeError(f"{text!r} is not between {choices.NARROWEST:g} and {choices.WIDEST:g} mm")
    return mm


def configure(parser: argparse.ArgumentParser) -> None:
    add_scoring_options(parser)
    add = parser.add_argument_group("the report").add_argument
    add("--out", type=Path, metavar="FILE", help="ending in .html or .pdf")
    add("--sections", nargs="+", choices=SECTIONS, metavar="NAME", help=f"in this order, from {', '.join(SECTIONS)}")
    add("--title", metavar="TEXT")
    add("--examples", type=positive_int, metavar="N", help=f"images in each grid (default: {Outline.examples})")
    add("--paper", choices=choices.PAPERS, type=str.lower, help=f"of a PDF (default: {Outline.paper})")
    add("--outline", type=Path, metavar="FILE", help="JSON with sections, titles and captions (default: a study's own)")
    add("--comparison", type=Path, metavar="FILE", help="from `salengine compare --json` (default: a study's last)")
    add("--image", metavar="NAME", help="one page about this image; DATA that is a single image needs no name")
    add("--areas", type=Path, metavar="FILE", help="a table of areas of interest")
    add = parser.add_argument_group("single figures and tables").add_argument
    add("--list", action="store_true", help="list their keys")
    add("--only", metavar="KEY", help=f"write this one to --out, as {', '.join((*FIGURE_KINDS, *TABLE_KINDS))}")
    add("--parts", type=Path, metavar="DIR", help="write them all into this folder")
    kinds, widths = (*FIGURE_KINDS, *TABLE_KINDS), ", ".join(f"{name} ({mm:g})" for name, mm in WIDTHS.items())
    add("--formats", nargs="+", choices=kinds, default=["svg", "csv"], help="for --parts (default: svg csv)")
    add("--width", type=width, default="double", metavar="MM", help=f"of figures: mm, or {widths}, the default")
    add_condition_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..report.commands import command
    from ..report.composing import Composer
    from ..report.document import Paragraph
    from ..report.findings import Findings
    from ..report.kept import Kept
    from ..study.store import study_folder
    from ..study.study import SavedStudy

    _check(arguments)
    folder = study_folder(arguments.data)
    kept = Kept(SavedStudy.open(folder, progress=progress) if folder else None)
    outline, inherited = _outline(arguments, kept), bool(kept.models()) and not arguments.model
    models = {name: load_model(name) for name in kept.models()} if inherited else chosen_models(arguments)
    centre_biases = dict.fromkeys(models, arguments.centre_bias)
    if inherited and not arguments.centre_bias:
        centre_biases = kept.centre_biases()
    dataset = with_areas(open_data(arguments.data, arguments, progress).dataset, arguments)
    image = _image(arguments, dataset)
    compared = (
        None if image or "comparison" not in outline.sections else _compared(arguments, kept, dataset, models, progress)
    )
    # One page is not worth scoring every image for, but it shows the scores that there are.
    wanted = len(dataset.stimuli) == 1 if image else bool(set(outline.sections) - _UNSCORED)
    evaluation = _scores(arguments, kept, dataset, models, centre_biases, wanted, progress)
    composer = Composer(Findings(dataset, models, evaluation, compared, centre_biases))
    repeating = [Paragraph(command(*arguments.typed), "command")]
    document = composer.page(image, repeating, progress) if image else composer.report(outline, repeating, progress)
    if not image:
        left_out = set(arguments.sections or ()) - {section.key for section in document.sections}
        note(*(f"“{SECTIONS[key]}” is left out: it needs {choices.NEEDS[key]}." for key in sorted(left_out)))
    if arguments.title:
        outline = replace(outline, texts={**outline.texts, document.title_key: arguments.title})
    _write(document.edited(outline), arguments, dataset, progress)


def _check(arguments: argparse.Namespace) -> None:
    """All that can be known to be wrong before the long work."""
    if not (arguments.out or arguments.parts or arguments.list or arguments.json) or (
        arguments.only and not arguments.out
    ):
        raise UserError("Say where the report goes, with --out FILE.")
    if arguments.out:
        kinds, what = (
            ((*FIGURE_KINDS, *TABLE_KINDS), "A figure or table") if arguments.only else (REPORT_KINDS, "A report")
        )
        kind_of(arguments.out, kinds, what)
        if arguments.out.is_dir():
            raise UserError(f"{arguments.out} is a folder. Give --out a file's name.")
    if arguments.by and arguments.comparison:
        raise UserError("Give either --by, to make a comparison, or --comparison, to show one that was made.")
    if (arguments.levels or arguments.windows) and not arguments.by:
        raise UserError("--levels and --windows go with --by.")
    if arguments.image and (arguments.by or arguments.comparison or arguments.sections):
        raise UserError("The page about one image has no sections and no comparison.")


def _outline(arguments: argparse.Namespace, kept: Kept) -> Outline:
    outline = Outline.from_json(read_json(arguments.outline)) if arguments.outline else kept.outline()
    sections = tuple(arguments.sections or outline.sections)
    if (arguments.by or arguments.comparison) and "comparison" not in sections:
        sections = (*sections, "comparison")
    examples, paper = arguments.examples or outline.examples, arguments.paper or outline.paper
    return replace(outline, sections=sections, examples=examples, paper=paper)


def _image(arguments: argparse.Namespace, dataset: Dataset) -> Stimulus | None:
    from ..data.names import ImageIndex

    if not arguments.image:
        alone = len(dataset.stimuli) == 1 and not (arguments.sections or arguments.by or arguments.comparison)
        return dataset.stimuli[0] if alone else None
    found = ImageIndex(dataset.stimuli).match([arguments.image])[arguments.image]
    if len(found) != 1:
        raise UserError(
            f"{'Several images' if found else 'No image'} of {dataset.name} fit{'s' * (not found)} {arguments.image!r}."
        )
    return next(stimulus for stimulus in dataset.stimuli if stimulus.name == found[0])


def _compared(
    arguments: argparse.Namespace, kept: Kept, dataset: Dataset, models: dict[str, Model], progress: Progress
) -> Compared | None:
    from ..report.compared import Compared
    from ..report.provenance import file_hash
    from ..semantics.alignment import alignment_of
    from ..study.comparing.conditions import divide
    from ..study.comparing.groups import compare

    if path := arguments.comparison:
        source = f"It was made beforehand, and read from {path.name} (SHA-256 {file_hash(path)})."
        return Compared.from_json({"comparison": read_json(path), "origin": [source]})
    if not arguments.by:
        return kept.compared()
    origin = []
    if arguments.split:
        names = {stimulus.name for stimulus in dataset.in_split(arguments.split)}
        dataset = replace(
            dataset, fixations={name: found for name, found in dataset.fixations.items() if name in names}
        )
        origin.append(f"It used the split “{arguments.split}”.")
    model = next((name for name, loaded in models.items() if alignment_of(loaded)), DEFAULT_MODEL)
    result = compare(divide(dataset, arguments.by, arguments.levels, arguments.windows), model, progress)
    return Compared(result, tuple(origin))


def _scores(
    arguments: argparse.Namespace,
    kept: Kept,
    dataset: Dataset,
    models: dict[str, Model],
    centre_biases: dict[str, str | None],
    wanted: bool,
    progress: Progress,
) -> Evaluation | None:
    from ..evaluation.scoring import evaluate

    if not (dataset.fixations or arguments.split):
        note(*[f"{dataset.name} has no fixations, so nothing is scored."] * (len(dataset.stimuli) > 1))
        return None
    place = arguments.calibrate_on or (None if arguments.model else kept.calibration_data())
    other = open_images([place], progress).dataset if place and wanted else None
    results, last = {}, None
    for name, model in models.items():
        chosen, usual = centre_biases.get(name), not (arguments.split or (place and model.needs_calibration))
        found = kept.scores(dataset, name, model, chosen) if usual else None
        if wanted and not found:
            found = evaluate(
                dataset, {name: model}, arguments.split, progress, centre_bias=chosen, calibrate_on=other, earlier=last
            )
        if found:
            results[name], last = found.models[name], found
    return last and last.with_models(results)


def _write(document: Document, arguments: argparse.Namespace, dataset: Dataset, progress: Progress) -> None:
    from ..report.exporting import part_files, undrawn, write_part, write_report

    parts = {part.key: part for part in document.parts}
    files = part_files(document, arguments.parts, arguments.formats) if arguments.parts else {}
    if arguments.only:
        if arguments.only not in parts:
            raise UserError(f"This report has nothing named {arguments.only!r}. It has {', '.join(parts) or 'none'}.")
        files[arguments.out] = parts[arguments.only]
    check_outputs(files)
    if arguments.out and not arguments.only:
        write_report(document, arguments.out, progress)
    for path, part in progress.track(files.items(), "Writing figures and tables") if files else ():
        write_part(part, path, arguments.width)
    note(*filter(None, [undrawn(document)]))
    written = list(map(str, dict.fromkeys(filter(None, [arguments.out, *files]))))
    if arguments.json:
        sections = {s.key: {"title": s.title, "parts": {p.key: p.caption for p in s.parts}} for s in document.sections}
        print_json({"title": document.title, "sections": sections, "files": written})
    elif arguments.list:
        print_table(["Key", "In the report"], ([key, part.label] for key, part in parts.items()))
    else:
        print(*written, sep="\n")
