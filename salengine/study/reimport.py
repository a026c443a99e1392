"""Importing a study's files again, with more of them or with other settings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data.dataset import Dataset
from ..data.fixations import Fixations
from ..data.inputs import Inputs
from ..data.opening import open_dataset, preview
from ..data.scanpaths import viewing_numbers
from ..errors import UserError
from ..progress import SILENT, Progress
from .imported import IN_MEMORY, Imported, lasting_inputs
from .removals import is_among, lost_fixations, matching_names
from .resizing import growth, with_sizes
from .work import Work

_DIFFERENT = "they differ from saved fixations of the same trial, which count until you import again"


def import_again(
    held: Imported, inputs: Inputs, px_per_degree: float | None, progress: Progress = SILENT, *, reread: bool = False
) -> Imported:
    """What `held` becomes with these inputs. Nothing is saved.

    If they only add images, recordings or joined tables, all that is held stays, whatever has become of its files.
    With other settings, or to `reread`, everything comes from the files as they are now.
    """
    held, lasting = held.checked(), lasting_inputs(inputs)
    redetect = Work(px_per_degree=px_per_degree).needs_detection(held.complete)
    adding = _only_adds(held.inputs, lasting) and not (reread or redetect)
    frames = tuple(source for source in inputs.fixations if not isinstance(source, Path))
    inputs = replace(lasting, fixations=(*lasting.fixations, *frames))
    gone = {path for path in (*held.inputs.files, *[IN_MEMORY] * len(frames)) if not path.exists()}
    if adding and (gone or held.altered_tables or held.missing):
        dataset = _add_to_held(held, inputs, gone, px_per_degree, progress)
    else:
        inputs = without_sources(inputs, gone)
        dataset = _open(held, inputs, px_per_degree, progress)
        if adding and lost_fixations(held.complete, dataset):
            dataset = _add_to_held(held, inputs, gone, px_per_degree, progress)
    names = matching_names(held.complete, dataset)
    paths = {stimulus.name: stimulus.path for stimulus in dataset.stimuli}
    # A link that is carried over goes on warning of the change. That of a resized image always must.
    carried = [name for name in (held.images if adding else held.resized) if name in names]
    return Imported(
        lasting_inputs(inputs),
        dataset,
        images={names[name]: held.images[name][1].check(paths[names[name]]) for name in carried},
        tables=held.tables if adding else {},
        recorded_sizes={names[name]: size for name, size in held.recorded_sizes.items() if name in names},
    )


def at_scale(held: Imported, px_per_degree: float | None, progress: Progress = SILENT) -> Imported:
    """The same, unless its fixations have to be detected again for these pixels per degree."""
    if not Work(px_per_degree=px_per_degree).needs_detection(held.complete):
        return held
    if altered := held.checked().altered_tables:
        raise UserError(
            f"Other pixels per degree need the fixations to be detected again, but {altered[0].name} has changed or "
            "is gone since it was imported. Put the file back, or import again first."
        )
    return import_again(held, held.inputs, px_per_degree, progress)


def _only_adds(before: Inputs, after: Inputs) -> bool:
    same_reading = replace(after.settings, joins=()) == replace(before.settings, joins=())
    return same_reading and set(before.files) <= set(after.files)


def without_sources(inputs: Inputs, unwanted: Collection[Path]) -> Inputs:
    joins = tuple(table for table in inputs.settings.joins if Path(table) not in unwanted)
    paths, fixations = (
        tuple(p for p in listed if not isinstance(p, Path) or p not in unwanted)
        for listed in (inputs.paths, inputs.fixations)
    )
    return Inputs(paths, fixations, replace(inputs.settings, joins=joins))


def _open(held: Imported, inputs: Inputs, scale: float | None, progress: Progress, *, strict: bool = True) -> Dataset:
    """Gaze is placed on each held image at the size that it was recorded at, and then scaled as the held gaze was."""
    stimuli = held.complete.stimuli
    sizes = {s.path: held.recorded_sizes.get(s.name, (s.width, s.height)) for s in stimuli}
    scale, paths, gaze = scale and scale / growth(held), inputs.paths, inputs.fixations
    if strict:
        dataset = open_dataset(
            paths, gaze, px_per_degree=scale, settings=inputs.settings, sizes=sizes, progress=progress
        )
    else:
        dataset, _ = preview(paths, gaze, px_per_degree=scale, settings=inputs.settings, sizes=sizes, progress=progress)
    names = matching_names(held.complete, dataset)
    scaled = {names[s.name]: (s.width, s.height) for s in stimuli if s.name in held.recorded_sizes and s.name in names}
    return with_sizes(dataset, scaled) if scaled else dataset


def _add_to_held(
    held: Imported, inputs: Inputs, gone: Collection[Path], scale: float | None, progress: Progress
) -> Dataset:
    """All that is held, and from the files only the images and trials that it lacks."""
    from ..data.joins import add_tables  # Most studies open without pandas.

    present = without_sources(inputs, gone)
    new = _open(held, replace(present, settings=replace(present.settings, joins=())), scale, progress, strict=False)
    if inputs.fixations and not present.fixations:
        # With no file of fixations left to name, the gaze that lies in the folders was read in their place.
        new = Dataset(new.name, new.stimuli, splits=new.splits)
    for report in new.files:
        if report.error and report.path in set(lasting_inputs(inputs).files) - set(held.inputs.files):
            raise report.failure
    merged = _merge(held.complete, new, held.altered_tables)
    tables = [Path(table) for table in inputs.settings.joins if Path(table) not in {*gone, *held.altered_tables}]
    joined = add_tables(merged, tables)
    # A table that was joined before keeps its first report, which lists its columns.
    reports = {report.path: report for report in (*joined.files, *merged.files)}
    tags = {image: tuple(dict.fromkeys(tags)) for image, tags in joined.tags.items()}
    return replace(joined, files=tuple(reports.values()), tags=tags)


def _merge(held: Dataset, new: Dataset, altered: Collection[Path]) -> Dataset:
    names = {stimulus.name: stimulus.name for stimulus in held.stimuli} | matching_names(held, new)
    opened = {stimulus.name for stimulus in new.stimuli}
    absent = [stimulus for stimulus in held.stimuli if names[stimulus.name] not in opened]

    def renamed(by_image: Mapping) -> dict:
        return {names[image]: value for image, value in by_image.items() if image in names}

    fixations, different = renamed(held.fixations), 0
    for image, rows in new.fixations.items():
        old = fixations.get(image, rows[:0])
        both = Fixations.join([old, rows])
        numbers = viewing_numbers(both)
        held_viewings, viewings = numbers[: len(old)], numbers[len(old) :]
        repeated = is_among(rows, old)
        # A trial is held already if its viewer's name says so, or if it is there under another name.
        mostly_repeated = np.bincount(viewings, repeated)[viewings] > np.bincount(viewings)[viewings] / 2
        known = np.isin(viewings, held_viewings) | mostly_repeated
        different += int((known & ~repeated).sum())
        fixations[image] = both[np.concatenate([np.ones(len(old), bool), ~known])]
    trials = renamed(held.trials)
    for image, listed in new.trials.items():
        trials[image] = tuple({trial[:2]: trial for trial in (*listed, *trials.get(image, ()))}.values())
    reports = {report.path: report for report in (*held.files, *new.files)}
    reports |= {report.path: report for report in held.files if report.path in altered}
    dropped = sum((Counter(report.dropped) for report in reports.values()), Counter({_DIFFERENT: different}))
    return replace(
        new,
        stimuli=(*new.stimuli, *absent),
        fixations=fixations,
        empty_viewings={**new.empty_viewings, **renamed(held.empty_viewings)},
        trials=trials,
        splits={**renamed(held.splits), **new.splits},
        tags=renamed(held.tags),
        px_per_degree=new.px_per_degree or held.px_per_degree,
        dropped=dict(dropped),
        problems=tuple(p for p in new.problems if p not in {str(r.failure) for r in new.files if r.path in altered}),
        files=tuple(reports.values()),
    )
