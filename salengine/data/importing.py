"""Reading all of a study's fixation files onto its images."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import median

from ..errors import UserError
from ..progress import Progress
from .dataset import Dataset, FileReport
from .fixations import Fixations
from .import_settings import ImportSettings
from .joins import add_tables, read_splits
from .names import ImageIndex
from .placing import place
from .readers.catalogue import UnknownFormat, read_file, read_texts
from .readers.frames import as_text
from .readers.recording import Recording
from .repeats import without_repeats
from .sources import Source, Sources

_TABLES = (".csv", ".tsv", ".xlsx", ".xls")


def add_gaze(dataset: Dataset, sources: Sources, settings: ImportSettings, progress: Progress) -> Dataset:
    """The data set with its fixations and splits. A file that cannot be read has an `error` in its report."""
    index = ImageIndex(dataset.stimuli)
    parts: dict[str, list[Fixations]] = defaultdict(list)
    reports: list[FileReport] = []
    read, blurs, problems = [], set(), list(dataset.problems)
    for source, recording in _named(_recordings(sources.gaze, settings, reports, progress), sources.gaze, index):
        # Two data sets may use the same file names.
        own = index if source.images is None else ImageIndex(s for s in dataset.stimuli if s.path in source.images)
        try:
            read.append(place(recording, own, settings, dataset.px_per_degree))
            blurs.add(recording.benchmark_blur_px)
        except UserError as error:
            reports.append(
                FileReport(source.path, recording.format, recording.header, recording.columns, error=str(error))
            )
    scales = [placed.px_per_degree for placed in read if placed.px_per_degree]
    for placed in without_repeats(read):
        reports.append(placed.report)
        for image, found in placed.fixations.items():
            parts[image].append(found)
    fixations = _same_columns({s.name: Fixations.join(parts[s.name]) for s in dataset.stimuli if s.name in parts})
    splits = dict(dataset.splits)
    for path in sources.split_tables:
        own = ImageIndex(s for s in dataset.stimuli if s.path.is_relative_to(path.parent))
        splits |= read_splits(path, own if own.stimuli else index)
    dataset = replace(
        dataset,
        fixations=fixations,
        splits=splits,
        px_per_degree=dataset.px_per_degree or (median(scales) if scales else None),
        benchmark_blur_px=blurs.pop() if len(blurs) == 1 and not dataset.px_per_degree else None,
        dropped=dict(sum((Counter(report.dropped) for report in reports), Counter())),
        problems=(*problems, *(report.error for report in reports if report.error)),
        files=tuple(reports),
        other_files=tuple(sources.split_tables),
    )
    return add_tables(dataset, [Path(table) for table in settings.joins])


def _recordings(
    sources: Sequence[Source], settings: ImportSettings, failures: list[FileReport], progress: Progress
) -> Iterator[tuple[Source, Recording]]:
    for source in progress.track(sources, "Reading fixations") if sources else ():
        try:
            for recording in _read(source, settings, progress):
                yield source, recording
        except UnknownFormat as error:
            # Folders hold all kinds of notes and data. Only a table may have been meant as fixations.
            if source.named or (source.path.suffix.lower() in _TABLES and str(source.path) not in settings.joins):
                failures.append(FileReport(source.path, header=error.header, error=str(error)))
        except UserError as error:
            failures.append(FileReport(source.path, error=str(error)))
        except OSError as error:
            failures.append(FileReport(source.path, error=f"Cannot read {source.path}: {error.strerror}."))


def _read(source: Source, settings: ImportSettings, progress: Progress) -> list[Recording]:
    if source.read:
        return [source.read(progress)]
    if source.table is not None:
        return read_texts(source.path, [as_text(source.table, source.path)], settings)
    return read_file(source.path, settings)


def _named(
    recordings: Iterator[tuple[Source, Recording]], sources: Sequence[Source], index: ImageIndex
) -> Iterator[tuple[Source, Recording]]:
    """Where there are several files or sheets, each is a viewer, for the rows that name none."""
    ahead = list(islice(recordings, 2))
    several = len({source.path for source, _ in ahead}) > 1 or (len(ahead) > 1 and len(sources) > 1)
    stems = Counter(source.path.stem for source in sources)
    common = set.intersection(*(set(source.path.parent.parts) for source in sources)) if sources else set()
    for source, recording in chain(ahead, recordings):
        stem, folders = source.path.stem, [part for part in source.path.parent.parts if part not in common]
        if not several or source.read:
            parts = []
        elif "image" not in recording.rows and any(map(index.candidates, (stem, recording.image))):
            parts = folders
        else:
            parts = [stem] if stems[stem] == 1 else [*folders, stem]
        name = "/".join(filter(None, (*parts, recording.sheet)))
        yield source, replace(recording, viewer=name or recording.viewer)


def _same_columns(fixations: dict[str, Fixations]) -> dict[str, Fixations]:
    """Give every image the extra columns that any has."""
    if len({tuple(found.extra) for found in fixations.values()}) < 2:
        return fixations
    none = Fixations.join([found[:0] for found in fixations.values()])
    return {image: Fixations.join([none, found]) for image, found in fixations.items()}
