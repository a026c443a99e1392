"""The part of a study that says what was imported, from where and how."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..data.dataset import Dataset, FileReport, Trial
from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..data.import_settings import ImportSettings
from ..data.inputs import Inputs
from ..data.redaction import without_folders
from ..progress import Progress
from .imported import Imported
from .joined_columns import with_private_columns
from .links import Link, State, follow
from .paths import StudyPaths, bookmark

_PLAIN_FIELDS = ("name", "splits", "px_per_degree", "benchmark_blur_px", "dropped")


def write_sources(path: Path, imported: Imported, dataset: Dataset, folder: Path) -> None:
    """For a study in `folder`. `dataset` is as much of the imported one as may be saved."""
    paths, inputs = StudyPaths(folder), imported.inputs
    mentioned = [*dataset.paths, *inputs.files]

    def row(link: Link) -> list[object]:
        return [paths.text(link.path), link.size, link.modified_ns, link.digest]

    def report_fields(report: FileReport) -> dict[str, Any]:
        error, *remarks = without_folders([report.error, *report.remarks], [report.path])
        return asdict(report) | {"path": paths.text(report.path), "error": error, "remarks": remarks}

    saved = {
        "bookmark": bookmark(folder),
        "paths": [paths.text(one) for one in inputs.paths],
        "fixation_paths": [paths.text(one) for one in inputs.fixations],
        "settings": inputs.settings.to_json() | {"joins": [paths.text(Path(one)) for one in inputs.settings.joins]},
        "images": [[s.name, s.width, s.height, *row(imported.images[s.name][1])] for s in dataset.stimuli],
        "recorded_sizes": imported.recorded_sizes,
        "tables": [row(link) for _, link in imported.tables.values()],
        "other_files": [paths.text(one) for one in dataset.other_files],
        "reports": [report_fields(report) for report in dataset.files],
        "problems": without_folders(dataset.problems, mentioned),
        "trials": dataset.trials,
        "tags": dataset.tags,
        **{name: getattr(dataset, name) for name in _PLAIN_FIELDS},
    }
    path.write_text(json.dumps(saved))


def read_sources(
    saved: Mapping[str, Any],
    paths: StudyPaths,
    fixations: Mapping[str, Fixations],
    empty_viewings: Mapping[str, Fixations],
    progress: Progress,
) -> Imported:
    """From the part's JSON value and the gaze that goes with it. Each file is looked for and checked."""
    rows = saved["images"]
    images = {row[0]: follow(paths.candidates(row[3]), *row[4:]) for row in progress.track(rows, "Checking the images")}
    tables = [follow(paths.candidates(row[0]), *row[1:]) for row in saved["tables"]]
    found = {row[0]: link.path for row, (_, link) in zip(saved["tables"], tables, strict=True)}

    def place(text: str) -> Path:
        return found.get(text) or paths.path(text)

    dataset = Dataset(
        stimuli=tuple(Stimulus(name, images[name][1].path, width, height) for name, width, height, *_ in rows),
        fixations=fixations,
        empty_viewings=empty_viewings,
        files=tuple(replace(FileReport(**_with_tuples(one)), path=place(one["path"])) for one in saved["reports"]),
        other_files=tuple(map(place, saved["other_files"])),
        problems=tuple(saved["problems"]),
        trials={image: tuple(Trial(*one) for one in trials) for image, trials in saved["trials"].items()},
        tags=_with_tuples(saved["tags"]),
        **{name: saved[name] for name in _PLAIN_FIELDS},
    )
    joins = [str(place(table)) for table in saved["settings"]["joins"]]
    settings = ImportSettings.from_json(saved["settings"] | {"joins": joins})
    touched = any(images[row[0]][1].modified_ns != row[5] for row in rows)
    # Missing files may yet follow a study that has moved, so its old paths stay until they have.
    whole = all(state is not State.MISSING for state, _ in images.values())
    return Imported(
        Inputs(tuple(map(place, saved["paths"])), tuple(map(place, saved["fixation_paths"])), settings),
        with_private_columns(dataset),
        images,
        {link.path: (state, link) for state, link in tables},
        {image: (width, height) for image, (width, height) in saved["recorded_sizes"].items()},
        outdated=touched or (whole and paths.moved),
    )


def _with_tuples(saved: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in saved.items()}
