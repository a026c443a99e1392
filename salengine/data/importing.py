"""Reading all of a study's fixation files onto its images."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from ..errors import UserError
from ..progress import Progress
from .dataset import Dataset, FileReport
from .fixations import Fixations
from .import_settings import ImportSettings
from .joins import join, read_splits
from .names import ImageIndex
from .placing import Placed, place
from .readers.catalogue import UnknownFormat, read_file
from .sources import Source, Sources

_TABLES = (".csv", ".tsv", ".xlsx", ".xls")


def add_gaze(dataset: Dataset, sources: Sources, settings: ImportSettings, progress: Progress) -> Dataset:
    """The data set with its fixations and splits. A file that cannot be read has an `error` in its report."""
    index = ImageIndex(dataset.stimuli)
    parts: dict[str, list[Fixations]] = defaultdict(list)
    reports, scales, problems = [], [], list(dataset.problems)
    viewers = _viewers([source.path for source in sources.gaze if not source.read], index)
    for source in progress.track(sources.gaze, "Reading fixations") if sources.gaze else ():
        try:
            results = list(
                _place(source, viewers.get(source.path, ""), index, settings, dataset.px_per_degree, progress)
            )
        except UserError as error:
            unknown = isinstance(error, UnknownFormat)
            if (
                source.named
                or not unknown
                or (source.path.suffix.lower() in _TABLES and str(source.path) not in settings.joins)
            ):
                reports.append(FileReport(source.path, header=getattr(error, "header", ()), error=str(error)))
            continue
        for result in results:
            reports.append(result.report)
            scales += [result.px_per_degree] if result.px_per_degree else []
            for image, found in result.fixations.items():
                parts[image].append(found)
    fixations = _same_columns({s.name: Fixations.join(parts[s.name]) for s in dataset.stimuli if s.name in parts})
    for table in settings.joins:
        fixations, lacking = join(Path(table), fixations, index)
        problems += lacking
    splits = dict(dataset.splits)
    for path in sources.split_tables:
        own = ImageIndex(s for s in dataset.stimuli if s.path.is_relative_to(path.parent))
        splits |= read_splits(path, own if own.stimuli else index)
    return replace(
        dataset,
        fixations=fixations,
        splits=splits,
        px_per_degree=dataset.px_per_degree or (median(scales) if scales else None),
        dropped=dict(sum((Counter(report.dropped) for report in reports), Counter())),
        problems=(*problems, *(report.error for report in reports if report.error)),
        files=tuple(reports),
    )


def _place(
    source: Source, viewer: str, index: ImageIndex, settings: ImportSettings, ppd: float | None, progress: Progress
) -> Iterator[Placed]:
    if source.images is not None:
        # Two data sets may use the same file names.
        index = ImageIndex(stimulus for stimulus in index.stimuli.values() if stimulus.path in source.images)
    for recording in [source.read(progress)] if source.read else read_file(source.path, settings):
        progress.check()
        name = "/".join(filter(None, (viewer, recording.sheet))) or recording.viewer
        try:
            yield place(replace(recording, viewer=name), index, settings, ppd)
        except UserError as error:
            raise UnreadyFile(str(error), recording.header) from error


class UnreadyFile(UserError):
    """A file that was read but needs settings. Its `header` lets a dialog offer the columns."""

    def __init__(self, message: str, header: tuple[str, ...]):
        super().__init__(message)
        self.header = header


def _viewers(paths: Sequence[Path], index: ImageIndex) -> dict[Path, str]:
    """Names for the viewers of several files that name none: the parts of their paths that differ, but for images."""
    if len(paths) < 2:
        return {}
    parts = {path: path.with_suffix("").parts for path in paths}
    stems = [path.stem for path in paths]
    by_image = all(index.candidates(stem) for stem in stems) and not all(map(str.isdigit, stems))
    if len(set(stems)) == len(stems) and not by_image:
        return dict(zip(paths, stems, strict=True))
    common = set.intersection(*map(set, parts.values()))
    per_image = by_image or all(index.candidates(stem) for stem in stems)
    return {
        path: "/".join(p for p in own[: -1 if per_image else None] if p not in common) for path, own in parts.items()
    }


def _same_columns(fixations: dict[str, Fixations]) -> dict[str, Fixations]:
    """Give every image the extra columns that any has."""
    if len({tuple(found.extra) for found in fixations.values()}) < 2:
        return fixations
    none = Fixations.join([found[:0] for found in fixations.values()])
    return {image: Fixations.join([none, found]) for image, found in fixations.items()}
