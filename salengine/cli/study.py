"""Create a study, or describe one, after making the changes that the options ask for."""

from __future__ import annotations

import argparse
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..api.opening import open_study
from ..api.study import Study
from ..errors import UserError
from ..models.catalogue import lasting_name
from ..progress import Progress
from ..study.description import describe
from ..study.resizing import CHOICES
from ..study.store import Store, study_folder
from .console import note, print_json
from .options import (
    add_area_options,
    add_data_options,
    changes_areas,
    filtered,
    filters_anew,
    import_options,
    imports_anew,
    positive_int,
    prepare_areas,
)

_CHANGES = (
    *("add", "remove", "import_again", "resized", "keep_column", "px_per_degree", "model"),
    *(f"{verb}_{kind}" for verb in ("exclude", "readmit") for kind in ("viewer", "image", "trial")),
)


def configure(parser: argparse.ArgumentParser) -> None:
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    add = parser.add_argument
    add("folder", type=Path, metavar="STUDY", help="the study's folder")
    add("--from", dest="paths", type=Path, nargs="+", metavar="PATH", help="create it from these folders and files")
    add("--add", type=Path, metavar="PATH", help="add images; --fixations adds recordings", **several)
    add("--remove", type=Path, metavar="PATH", help="take these out of its sources", **several)
    add("--import-again", action="store_true", help="read its sources again")
    add("--yes", action="store_true", help="confirm a change that takes fixations out of the study")
    add("--relink", type=Path, metavar="DIR", help="look for missing images in and below this folder")
    add("--resized", choices=CHOICES, help="what to do with fixations and areas on images that have another size now")
    add("--keep-column", metavar="NAME", help="keep a copy of these joined columns", **several)
    add("--model", metavar="M", help="score these, and keep the results", **several)
    add("--json", action="store_true", help="print the description as JSON")

    add = parser.add_argument_group("exclusions, which no filter undoes").add_argument
    for verb, does in (("exclude", "leave out"), ("readmit", "take back")):
        add(f"--{verb}-viewer", metavar="NAME", help=f"{does} these viewers", **several)
        add(f"--{verb}-image", metavar="NAME", help=f"{does} these images", **several)
        trial: dict[str, Any] = {"nargs": 2, "action": "append", "default": [], "metavar": ("VIEWER", "IMAGE")}
        add(f"--{verb}-trial", help=f"{does} this viewer's gaze on this image", **trial)
    add("--reason", default="", metavar="TEXT", help="for the exclusions; it goes into a report's methods")

    add = parser.add_argument_group("earlier states and sharing").add_argument
    add(
        "--restore", type=positive_int, nargs="?", const=1, metavar="N", help="go back to an earlier state (default: 1)"
    )
    add("--forget-earlier", action="store_true", help="delete the earlier states; needs --yes")
    add("--share", type=Path, metavar="DIR", help="write a copy for others, with the viewers renamed")
    add("--share-key", type=Path, metavar="FILE", help="save the old and new names as a table")
    add_area_options(parser)
    add_data_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    if arguments.forget_earlier and not arguments.yes:
        raise UserError("Earlier states that are deleted cannot be restored. Confirm it with --yes.")
    if arguments.share_key and not arguments.share:
        raise UserError("--share-key needs --share, the folder for the copy.")
    changes = any(getattr(arguments, name) for name in _CHANGES)
    changes = changes or imports_anew(arguments) or filters_anew(arguments) or changes_areas(arguments)
    writing = bool(changes or arguments.relink or arguments.restore or arguments.forget_earlier)
    with closing(_open(arguments, writing, progress)) as study:
        if arguments.restore:
            study.restore(arguments.restore, progress=progress)
        if arguments.relink:
            study.relink(arguments.relink, progress=progress)
        if changes or arguments.paths:
            _change(study, arguments, progress)
            study.save(arguments.folder, confirmed=arguments.yes, progress=progress)
        if arguments.model:
            _score(study, arguments.model, progress)
        assert study.saved
        if arguments.forget_earlier:
            with study.saved.writing() as saved:
                saved.forget_earlier(progress)
        if arguments.share:
            note(study.share(arguments.share, key=arguments.share_key, progress=progress).summary())
        description = describe(study.saved)
    note(*description.notes)
    if arguments.json:
        print_json(description.as_json())
    else:
        print(description.summary())


def _open(arguments: argparse.Namespace, writing: bool, progress: Progress) -> Study:
    if not arguments.paths:
        folder = study_folder(arguments.folder) or arguments.folder
        Store(folder).manifest()  # Any other folder is refused, which `open_study` would open as images.
        return open_study(folder, writing=writing, progress=progress)
    Store(arguments.folder).check_unused()
    return open_study(
        arguments.paths,
        arguments.fixations,
        px_per_degree=arguments.px_per_degree,
        settings=arguments.import_settings,
        progress=progress,
        **import_options(arguments),
    )


def _change(study: Study, arguments: argparse.Namespace, progress: Progress) -> None:
    """All in memory, so that a mistake in any option leaves the saved study as it was."""
    if arguments.resized:
        study.accept_new_sizes(arguments.resized)
    if arguments.add or (imports_anew(arguments) and not arguments.paths):
        fixations, confirmed = () if arguments.paths else arguments.fixations, arguments.yes or bool(arguments.remove)
        options = import_options(arguments) | {"settings": arguments.import_settings}
        study.add(arguments.add, fixations, confirmed=confirmed, progress=progress, **options)
    if arguments.import_again or arguments.remove:
        study.import_again(without=arguments.remove, progress=progress)
    if arguments.px_per_degree:
        study.set_px_per_degree(arguments.px_per_degree, progress=progress)
    study.keep_columns(arguments.keep_column)
    for viewer, image in _named(arguments.readmit_viewer, arguments.readmit_image, arguments.readmit_trial):
        study.readmit(viewer, image=image)
    viewers = [*arguments.exclude_viewer, *arguments.without_viewer]
    for viewer, image in _named(viewers, arguments.exclude_image, arguments.exclude_trial):
        study.exclude(viewer, image=image, reason=arguments.reason)
    study.work = filtered(study, arguments).work
    prepare_areas(study, arguments, progress)


def _named(viewers: list[str], images: list[str], trials: list[list[str]]) -> list[tuple[str | None, str | None]]:
    return [*((one, None) for one in viewers), *((None, one) for one in images), *((v, i) for v, i in trials)]


def _score(study: Study, models: list[str], progress: Progress) -> None:
    names = [lasting_name(name) for name in models]
    results = study.evaluate(names, progress=progress).evaluation.models
    if unstorable := [name for name in names if not results[name].key]:
        raise UserError(f"A study cannot keep scores of {unstorable[0]}: it could not tell when they are outdated.")
    study.work = replace(study.work, view={**study.work.view, "model": names[-1]})
    study.save(progress=progress)
