"""Reading all of a study's fixation files onto its images."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import pandas as pd

from ..errors import UserError
from ..progress import Progress
from .coordinate_checks import check_coordinates
from .dataset import Dataset, FileReport
from .durations import mend_durations
from .gaze_table import GazeTable
from .import_errors import SettingNeeded, UnknownFormat
from .import_settings import ImportSettings
from .joins import add_tables, read_splits
from .names import ImageIndex
from .placed import Placed
from .placing import place
from .readers import in_memory
from .readers.catalogue import read_file
from .readers.file_names import TABLE_SUFFIXES, unpacked_name
from .readers.recording import Recording
from .repeats import REPEATED, repeated_rows
from .sources import Source, Sources
from .viewers import separate_viewers


def add_gaze(dataset: Dataset, sources: Sources, settings: ImportSettings, progress: Progress) -> Dataset:
    """The data set with its fixations and splits. A file that cannot be read has an `error` in its report."""
    index = ImageIndex(dataset.stimuli)
    placed, failures = _placed(dataset, sources.gaze, index, settings, progress)
    if placed:
        try:
            placed, refused = _plausible(placed, settings)
            failures += refused
            dataset = _with_gaze(dataset, placed, settings)
        except UserError as error:
            # What is wrong with them together is wrong with each.
            failures += [_failed(one.report, error) for one in placed]
    problems = dict.fromkeys(str(report.failure) for report in failures)
    dataset = replace(
        dataset,
        splits={**dataset.splits, **_splits(dataset, sources.split_tables, index)},
        files=(*failures, *dataset.files),
        problems=(*dataset.problems, *problems),
        other_files=(*sources.split_tables, *sources.pdfs),
    )
    return add_tables(dataset, map(Path, settings.joins))


def _placed(
    dataset: Dataset, sources: Sequence[Source], index: ImageIndex, settings: ImportSettings, progress: Progress
) -> tuple[list[Placed], list[FileReport]]:
    """Each recording's fixations, and a report for each that could not be read or placed."""
    placed, failures = [], []
    for source in progress.track(sources, "Reading fixations") if sources else ():
        # Two data sets may use the same file names.
        own = index if source.images is None else ImageIndex(s for s in dataset.stimuli if s.path in source.images)
        report = FileReport(source.path)
        try:
            # The file's text is let go before placing, and each recording during it: they may be gigabytes.
            recordings = deque(_read(source, settings, progress))
            while recordings:
                report = FileReport(source.path, recordings[0].format, recordings[0].header, recordings[0].columns)
                placed.append(place(recordings.popleft(), own, settings, dataset.px_per_degree))
                progress.check()
        except UnknownFormat as error:
            # Folders hold all kinds of notes and data. Only a table may have been meant as fixations.
            is_table = unpacked_name(source.path.name).lower().endswith(TABLE_SUFFIXES)
            if source.named or (is_table and str(source.path) not in settings.joins):
                failures.append(_failed(replace(report, header=error.header), error))
        except UserError as error:
            failures.append(_failed(report, error))
        except OSError as error:
            failures.append(replace(report, error=f"Cannot read {source.path}: {error.strerror}."))
    return _with_viewer_names(placed, sources), failures


def _read(source: Source, settings: ImportSettings, progress: Progress) -> Iterable[Recording]:
    if source.read:
        return [source.read(progress)]
    if source.table is not None:
        return in_memory.read(source.table, source.path, settings)
    return read_file(source.path, settings)


def _failed(report: FileReport, error: UserError) -> FileReport:
    cause, remedy = (error.cause, error.remedy) if isinstance(error, SettingNeeded) else (str(error), "")
    return FileReport(report.path, report.format, report.header, report.columns, error=cause, remedy=remedy)


def _with_viewer_names(placed: list[Placed], sources: Sequence[Source]) -> list[Placed]:
    """Where there are several files or sheets, each is a viewer, for the rows that name none."""
    data_sets = {source.path for source in sources if source.read}
    files = {one.file for one in placed}
    stems = Counter(file.name for file in files)
    common = set.intersection(*(set(file.parent.parts) for file in files)) if files else set()
    named = []
    for one in placed:
        folders = [part for part in one.file.parent.parts if part not in common]
        if len(files) == 1 or one.report.path in data_sets:
            parts = []
        elif one.file_names_image:
            parts = folders
        else:
            parts = [one.file.name] if stems[one.file.name] == 1 else [*folders, one.file.name]
        name = "/".join(filter(None, (*parts, one.sheet)))
        named.append(replace(one, rows=one.rows.assign(subject=name)) if name and not one.has_viewers else one)
    return named


def _plausible(placed: list[Placed], settings: ImportSettings) -> tuple[list[Placed], list[FileReport]]:
    """Those whose coordinates can be what they were taken for, and reports on a minority whose cannot."""
    sound, errors = [], []
    for one in placed:
        try:
            check_coordinates([one], settings, only_gross=len(placed) > 1)
            sound.append(one)
        except SettingNeeded as error:
            errors.append((one, error))
    if len(errors) > len(sound):
        raise errors[0][1]
    if len(placed) > 1:
        check_coordinates(sound, settings, only_gross=False)
    return sound, [_failed(one.report, error) for one, error in errors]


def _with_gaze(dataset: Dataset, placed: Sequence[Placed], settings: ImportSettings) -> Dataset:
    table = GazeTable.of(placed)
    repeated = repeated_rows(table)
    repeats = table.rows["source"][repeated & table.counting].value_counts()
    table.remove(repeated)
    separate_viewers(table, settings)
    table.number_trials()
    mend_durations(table, settings)
    reports = list(_reports(table, repeats))
    fixations = table.fixations()
    scales = [one.px_per_degree for one in placed if one.px_per_degree]
    blurs = {one.benchmark_blur_px for one in placed}
    return replace(
        dataset,
        fixations={image.name: fixations[image.name] for image in dataset.stimuli if image.name in fixations},
        empty_viewings=table.empty_viewings(),
        trials=table.trials(),
        px_per_degree=dataset.px_per_degree or (median(scales) if scales else None),
        benchmark_blur_px=blurs.pop() if len(blurs) == 1 and not dataset.px_per_degree else None,
        dropped=dict(sum((Counter(report.dropped) for report in reports), Counter())),
        files=tuple(reports),
    )


def _reports(table: GazeTable, repeats: pd.Series) -> Iterator[FileReport]:
    counts = [Counter(one.report.dropped) for one in table.sources]
    for source, reason, count in table.counts():
        counts[source][reason] += int(count)
    for source, count in repeats.items():
        counts[source][REPEATED] += int(count)
    for one, dropped in zip(table.sources, counts, strict=True):
        kept = dropped.pop("", 0)
        yield replace(one.report, kept=kept, dropped=dict(dropped), remarks=(*one.report.remarks, *table.remarks))


def _splits(dataset: Dataset, tables: Sequence[Path], index: ImageIndex) -> dict[str, str]:
    splits: dict[str, str] = {}
    for path in tables:
        beside = ImageIndex(s for s in dataset.stimuli if s.path.is_relative_to(path.parent))
        splits |= read_splits(path, beside if beside.stimuli else index)
    return splits
