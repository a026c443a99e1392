"""From paths that a user gives to a `Dataset`."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..progress import SILENT, Progress
from .dataset import Dataset
from .images import Stimulus
from .import_errors import SettingNeeded
from .import_settings import AUTOMATIC, ImportSettings
from .names import unique_names
from .sources import Sources, gather

Paths = Path | str | Sequence[Path | str]
Gaze = Any
"""A file, a folder, a pandas DataFrame, or pymovements' Gaze or Events, or a list of them."""
Sizes = Mapping[Path, tuple[int, int]]
"""Width and height at which gaze was recorded, for images whose files may have another size now."""


def open_dataset(
    paths: Paths,
    fixations: Gaze = (),
    *,
    px_per_degree: float | None = None,
    settings: ImportSettings = AUTOMATIC,
    sizes: Sizes | None = None,
    progress: Progress = SILENT,
) -> Dataset:
    """Open any mix of data set folders, folders of images, images and fixation files.

    Files and folders in `fixations` take the place of the gaze that the folders in `paths` hold. A broken image, or a
    broken file that merely lay in a folder, is listed in `problems`; a broken file that was named is an error.
    """
    gaze = _listed(fixations)
    dataset, sources = _open(paths, gaze, px_per_degree, settings, sizes or {}, progress)
    if obstacle := _obstacle(dataset, sources, bool(gaze), settings):
        raise obstacle
    return dataset


def preview(
    paths: Paths,
    fixations: Gaze = (),
    *,
    px_per_degree: float | None = None,
    settings: ImportSettings = AUTOMATIC,
    sizes: Sizes | None = None,
    progress: Progress = SILENT,
) -> tuple[Dataset, UserError | None]:
    """Like `open_dataset`, but where a fixation file needs other settings, its error is returned with the rest.

    `files` has each file's format, columns, geometry, losses and error, and `fixations` what to draw.
    """
    gaze = _listed(fixations)
    dataset, sources = _open(paths, gaze, px_per_degree, settings, sizes or {}, progress)
    return dataset, _obstacle(dataset, sources, bool(gaze), settings)


def _obstacle(dataset: Dataset, sources: Sources, replaced: bool, settings: ImportSettings) -> UserError | None:
    """Gaze that merely lay in a folder stops nothing, until the user shows an interest in it by giving settings."""
    named = {source.path for source in sources.gaze if source.named}
    wanted = replaced or settings != AUTOMATIC
    for report in dataset.files:
        needs_setting = wanted and report.format and report.remedy
        if report.error and (report.path in named or needs_setting or (replaced and not dataset.fixations)):
            return report.failure
    expects_gaze = named or replaced or (wanted and any(report.format for report in dataset.files))
    return _why_none(dataset) if expects_gaze and not dataset.fixations else None


def _open(
    paths: Paths,
    fixations: Gaze,
    px_per_degree: float | None,
    settings: ImportSettings,
    sizes: Sizes,
    progress: Progress,
) -> tuple[Dataset, Sources]:
    if px_per_degree is not None and not 0 < px_per_degree < math.inf:
        raise UserError(f"The pixels per degree are {px_per_degree}; use a number above 0.")
    given = _listed(paths)
    try:
        sources = gather(given, fixations)
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from error
    stimuli, problems = [], []
    names = unique_names(sources.images)
    for path, name in progress.track(zip(sources.images, names, strict=True), "Opening images", len(names)):
        try:
            stimuli.append(Stimulus.open(path, name))
        except UserError as error:
            problems.append(str(error))
    if not stimuli:
        where = ", ".join(map(str, given[:3])) or "an empty list"
        cure = " Fixations need the images that they lie on." * bool(sources.gaze)
        raise UserError(problems[0] if problems else f"There are no images in {where}.{cure}")
    stimuli = [replace(s, width=sizes[s.path][0], height=sizes[s.path][1]) if s.path in sizes else s for s in stimuli]
    splits = {s.name: sources.splits[s.path] for s in stimuli if s.path in sources.splits}
    title = next(
        (path for path in given if path.is_dir()), stimuli[0].path if len(stimuli) == 1 else stimuli[0].path.parent
    )
    dataset = Dataset(title.resolve().name, tuple(stimuli), {}, splits, px_per_degree, {}, tuple(problems))
    dataset = replace(dataset, other_files=tuple(sources.pdfs))
    if sources.gaze or sources.split_tables or settings.joins:
        # Pandas takes a while to import, and a dropped image should not wait for it.
        from .importing import add_gaze

        dataset = add_gaze(dataset, sources, settings, progress)
    return dataset, sources


def _listed(given: Gaze) -> list[Any]:
    """As a list, with each path as a `Path`."""
    entries = given if isinstance(given, Sequence | Iterator | Set) and not isinstance(given, str) else [given]
    return [Path(entry) if isinstance(entry, str | os.PathLike) else entry for entry in entries if entry is not None]


def _why_none(dataset: Dataset) -> UserError:
    if not dataset.files:
        return UserError("None of the files holds fixations.")
    first = dataset.files[0]
    where = f"{first.path}" + (" and the other files" if len(dataset.files) > 1 else "")
    if "off the image" in dataset.dropped:
        return SettingNeeded(
            " ".join([f"No fixation in {where} lies on its image.", *dataset.notes()]),
            "If x and y are places on a screen, check {screen} and {placement}. If they are places on the image, use "
            "{measured_on:image}.",
        )
    if first.unmatched:
        ours = ", ".join(stimulus.name for stimulus in dataset.stimuli[:3])
        theirs = ", ".join(name[:80] for name in first.unmatched[:3])
        return SettingNeeded(
            f"No image name in {where} matches one of the images. It has {theirs}; the images include {ours}.",
            "Add the right images, or choose another column with {columns:image}.",
        )
    return UserError(" ".join([f"There are no usable fixations in {where}.", *dataset.notes()]))
