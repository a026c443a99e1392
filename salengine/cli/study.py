"""Create a study, or describe one, after making the changes that the options ask for."""

from __future__ import annotations

import argparse
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..api.study import Study
from ..errors import UserError
from ..progress import Progress
from .console import note, print_json, print_table
from .options import (
    add_data_options,
    amended,
    filtered,
    filters_anew,
    imported_with,
    imports_anew,
    with_areas,
    with_scale,
)

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..study.study import SavedStudy


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="STUDY", help="the study's folder")
    parser.add_argument(
        "--from", dest="paths", type=Path, nargs="+", metavar="PATH", help="create it from these folders and files"
    )
    parser.add_argument("--import-again", action="store_true", help="read its sources again")
    parser.add_argument("--relink", type=Path, metavar="DIR", help="look for missing images in and below this folder")
    parser.add_argument("--areas", type=Path, metavar="FILE", help="a table of areas, for the images that it names")
    parser.add_argument("--model", nargs="+", action="extend", metavar="M", help="score these, and keep the results")
    parser.add_argument("--json", action="store_true", help="print the description as JSON")
    add_data_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..study.store import study_folder
    from ..study.study import SavedStudy

    folder = study_folder(arguments.folder) or arguments.folder
    named = (arguments.paths, arguments.import_again, arguments.relink, arguments.areas, arguments.model)
    changing = any((*named, arguments.px_per_degree, imports_anew(arguments), filters_anew(arguments)))
    opened = SavedStudy.new(folder) if arguments.paths else SavedStudy.open(folder, writing=changing, progress=progress)
    with closing(opened) as study:
        if arguments.relink and not arguments.paths:
            study.relink(arguments.relink, progress)
        if changing:
            dataset = _change(study, arguments, progress)
            for name in arguments.model or ():
                _score(study, dataset, name, progress)
        _describe(study, arguments.json)


def _change(study: SavedStudy, arguments: argparse.Namespace, progress: Progress) -> Dataset:
    """Save what the options give, once all of it has proved usable, and return the filtered data set."""
    from ..data.inputs import Inputs

    work, data = with_scale(study.work, arguments), None
    if arguments.paths or arguments.import_again or imports_anew(arguments):
        inputs = amended(Inputs(tuple(arguments.paths)) if arguments.paths else study.imported.inputs, arguments)
        data = inputs, imported_with(inputs, None if arguments.paths else study, work, arguments, progress)
        work = work if arguments.paths else work.renamed(study.imported.complete, data[1])
    whole = with_areas(work.annotate(data[1] if data else study.recorded()), arguments)
    work = replace(work, areas=whole.areas, filter=filtered(Study(whole, work), arguments).work.filter)
    dataset = work.select(whole)
    study.save(work, data, progress)
    return dataset


def _score(study: SavedStudy, dataset: Dataset, name: str, progress: Progress) -> None:
    from ..evaluation.scoring import evaluate
    from ..models.catalogue import lasting_name, load_model
    from ..study.study import result_key

    name = lasting_name(name)
    model = load_model(name)
    if not (key := result_key(dataset, name, model, None, study)):
        raise UserError(f"A study cannot keep the scores of {name}, since it could not tell when they are outdated.")
    if not study.evaluation(key, dataset):
        study.keep(key, evaluate(dataset, {name: model}, progress=progress), str(model.version), progress)
    study.save(replace(study.work, view={**study.work.view, "model": name}))


def _describe(study: SavedStudy, as_json: bool) -> None:
    from ..study.links import State

    dataset = study.work.annotate(study.imported.usable)
    note(*dataset.notes())
    facts = {
        "folder": str(study.folder),
        "sources": list(map(str, study.imported.inputs.files)),
        "images": len(dataset.stimuli),
        "fixations": dataset.fixation_count,
        "px_per_degree": dataset.px_per_degree,
        "areas": sum(map(len, dataset.areas.values())),
        "filter": str(study.work.filter),
    }
    if as_json:
        states = {"missing": study.missing, "changed": study.imported.named(State.CHANGED)}
        print_json(facts | states | {"results": list(map(asdict, study.results))})
        return
    facts["sources"] = ", ".join(map(str, study.imported.inputs.files))
    facts["px_per_degree"] = f"{dataset.degree_px:.4g}" + " (assumed)" * (not dataset.px_per_degree)
    for name, value in facts.items():
        print(f"{name.replace('_', ' ').capitalize() + ':':<15}{'none' if value == '' else value}")
    if study.results:
        print()
        rows = ([r.model, r.means["ig"], r.means["auc"], r.filter or "All the data."] for r in study.results)
        print_table(["Scores kept", "IG", "AUC", "On"], rows)
