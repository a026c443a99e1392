"""A copy of a study that can be given to others: complete in itself, and with nothing that names a participant."""

from __future__ import annotations

import random
import shutil
import tempfile
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.cleaning import apply_exclusions
from ..data.dataset import Dataset, FileReport
from ..data.exclusions import describe_exclusions
from ..data.export import fixation_table
from ..data.filters import Filter, levels, spelled_as
from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..data.inputs import Inputs
from ..data.names import natural
from ..data.viewings import VIEWER
from ..errors import UserError
from ..files import check_outputs, rename
from ..progress import SILENT, Progress
from ..tables import write_table
from ..words import counted
from .imported import Imported
from .joined_columns import TIMING, shareable_columns
from .store import Store
from .study import SavedStudy
from .work import Work

_IMAGES, _FIXATIONS = "images", "fixations.csv"


@dataclass(frozen=True)
class SharedCopy:
    folder: Path
    viewers: Mapping[str, str]
    """Each viewer's new name. The copy itself does not hold these."""
    columns: tuple[str, ...]
    columns_left_out: tuple[str, ...]

    def summary(self) -> str:
        sentences = [f"The copy in {self.folder} has {counted(len(self.viewers), 'viewer')} under new names."]
        if self.columns:
            sentences.append(f"Columns in it: {', '.join(self.columns)}.")
        if self.columns_left_out:
            sentences.append(f"Columns left out: {', '.join(self.columns_left_out)}.")
        return " ".join(sentences)


def export_for_sharing(
    recorded: Dataset,
    work: Work,
    folder: Path,
    *,
    columns: Collection[str] | None = None,
    key: Path | None = None,
    progress: Progress = SILENT,
) -> SharedCopy:
    """Write a study with its images and a plain table of its fixations into a new or empty folder.

    Viewers get numbers in a random order. Excluded data, the names of files and folders, stored results and all
    columns but the chosen ones stay behind. `key` names a table of the old and new names, to be kept apart.
    """
    folder = folder.resolve()
    if key and key.resolve().is_relative_to(folder):
        raise UserError(f"The key {key} would be shared with the copy. Keep it in another folder.")
    check_outputs([key] if key else [])
    Store(folder).check_unused()
    offered = shareable_columns(recorded, work)
    chosen = [name for name in offered if offered[name]] if columns is None else columns
    kept = tuple(dict.fromkeys(spelled_as(name, offered, "column") for name in chosen))
    dataset = apply_exclusions(work.annotate(recorded), work.exclusions)
    viewers = _random_names(_present(dataset))
    shared = _anonymous(dataset, viewers, kept, tuple(describe_exclusions(dataset.exclusions)))
    shared_work = Work(
        areas={
            stimulus.name: dataset.areas[stimulus.name]
            for stimulus in dataset.stimuli
            if stimulus.name in dataset.areas
        },
        px_per_degree=work.px_per_degree,
        filter=_anonymous_filter(work.filter, viewers, kept),
        offsets={
            viewers[name]: offset
            for name, offset in sorted(work.offsets.items(), key=lambda one: one[1])
            if name in viewers
        },
        area_rule=work.area_rule,
    )
    if key:
        write_table(pd.DataFrame(sorted(viewers.items()), columns=["subject", "shared_as"]), key)
    _write(shared, shared_work, folder, progress)
    return SharedCopy(folder, viewers, kept, tuple(name for name in offered if name not in kept))


def _present(dataset: Dataset) -> set[str]:
    return dataset.viewers | {
        name for rows in dataset.empty_viewings.values() for name in rows.subject.tolist() if name
    }


def _random_names(viewers: Collection[str]) -> dict[str, str]:
    """Numbers in the order of the alphabet or of recording would tell who is who."""
    shuffled = random.SystemRandom().sample(sorted(viewers), len(viewers))
    digits = max(2, len(str(len(viewers))))
    return {name: f"viewer{number:0{digits}}" for number, name in enumerate(shuffled, 1)}


def _anonymous(
    dataset: Dataset, viewers: Mapping[str, str], columns: Collection[str], notes: tuple[str, ...]
) -> Dataset:
    """Built up from what may be shared, so that nothing else comes along."""
    labels = {trial.trial for trials in dataset.trials.values() for trial in trials}
    labels.update(levels(replace(dataset, fixations=dataset.empty_viewings)).get("trial", ()))
    labels.update(levels(dataset).get("trial", ()))
    # A trial's label may be a recording's name.
    numbered = all(label.isdecimal() for label in labels - {""})
    trial_names = {} if numbered else _trial_numbers(labels - {""})

    def renamed(rows: Fixations) -> Fixations:
        extra = {name: column for name, column in rows.extra.items() if name in (*columns, *TIMING)}
        if "trial" in extra:
            extra["trial"] = np.array([trial_names.get(label, label) for label in extra["trial"]], object)
        subject = np.array([viewers.get(name, "") for name in rows.subject.tolist()], str)
        return replace(rows, subject=subject, extra=extra)[np.argsort(subject, kind="stable")]

    names = [stimulus.name for stimulus in dataset.stimuli]
    trials = {
        image: [
            trial._replace(subject=viewers.get(trial.subject, ""), trial=trial_names.get(trial.trial, trial.trial))
            for trial in dataset.trials[image]
            if trial.subject in viewers or not trial.subject
        ]
        for image in names
        if image in dataset.trials
    }
    return Dataset(
        name="shared",
        stimuli=dataset.stimuli,
        fixations={image: renamed(rows) for image, rows in dataset.fixations.items()},
        empty_viewings={image: renamed(rows) for image, rows in dataset.empty_viewings.items()},
        trials={image: tuple(sorted(listed, key=lambda trial: trial[:2])) for image, listed in trials.items()},
        splits=dataset.splits,
        tags={image: dataset.tags[image] for image in names if image in dataset.tags},
        px_per_degree=dataset.px_per_degree,
        benchmark_blur_px=dataset.benchmark_blur_px,
        dropped=dataset.dropped,
        files=(FileReport(Path(_FIXATIONS), "Table", kept=dataset.fixation_count, remarks=notes),),
    )


def _trial_numbers(labels: Collection[str]) -> dict[str, str]:
    return {label: str(number) for number, label in enumerate(sorted(labels, key=natural), 1)}


def _anonymous_filter(chosen: Filter, viewers: Mapping[str, str], columns: Collection[str]) -> Filter:
    kept = {name: values for name, values in chosen.columns.items() if name in columns}
    if VIEWER in chosen.columns:
        kept[VIEWER] = tuple(sorted(viewers[name] for name in chosen.columns[VIEWER] if name in viewers))
    left_out = tuple(sorted(viewers[name] for name in chosen.without_viewers if name in viewers))
    return replace(chosen, columns=kept, without_viewers=left_out)


def _write(dataset: Dataset, work: Work, folder: Path, progress: Progress) -> None:
    """The copy is made beside its place and moved there when it is whole."""
    store = Store(folder)
    with store.writing():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".sharing-", dir=folder.parent) as temporary:
            draft = Path(temporary, folder.name)
            with closing(SavedStudy.new(draft)) as study:
                stimuli = tuple(
                    _copy(one, draft / _IMAGES) for one in progress.track(dataset.stimuli, "Copying images")
                )
                tables = (draft / _FIXATIONS,) if dataset.fixations else ()
                reports = tuple(replace(dataset.files[0], path=table) for table in tables)
                dataset = replace(dataset, name=folder.name, stimuli=stimuli, files=reports)
                for table in tables:
                    write_table(fixation_table(dataset, times=True), table)
                study.save(work, Imported.of(Inputs((draft / _IMAGES,), tables), dataset), progress)
            if folder.exists():
                shutil.rmtree(folder)
            rename(draft, folder)


def _copy(stimulus: Stimulus, folder: Path) -> Stimulus:
    # A name has folders in it where two images share a file name.
    target = folder.joinpath(
        *(part for part in Path(stimulus.name).parts if part not in ("..", Path(stimulus.name).anchor))
    )
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(stimulus.path, target)
    return replace(stimulus, path=target)
