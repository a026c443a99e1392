"""From a recording to fixations on images, counting all that is left out."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..words import counted
from .dataset import ASSUMED_PX_PER_DEGREE, FileReport
from .geometry import is_on_image, to_image, units_and_origin
from .import_errors import SettingNeeded
from .import_settings import ImportSettings
from .labels import group_column, label_key
from .names import ImageIndex, name_key
from .placed import NO_FIXATION, NUMBERS, OFF_IMAGE, Placed
from .readers.columns import IMAGE
from .readers.recording import Recording, constant, is_lost, viewings
from .readers.tables import key
from .trials import doubled_rows, in_trials

_KEPT = ["image", "subject", "trial", "showing", *NUMBERS]
_MOST_CHECKED = 20_000


class _Sieve:
    """The rows that are still in, and why the others are not."""

    def __init__(self, rows: pd.DataFrame):
        self.rows = rows
        self.dropped: Counter[str] = Counter()

    def drop(self, unwanted: ArrayLike, reason: str) -> None:
        unwanted = np.asarray(unwanted)
        if unwanted.any():
            real = ~self.rows["placeholder"].to_numpy(bool) if "placeholder" in self.rows else True
            self.dropped += Counter({reason: int(np.count_nonzero(unwanted & real))})
            self.rows = self.rows[~unwanted]


def place(recording: Recording, index: ImageIndex, settings: ImportSettings, px_per_degree: float | None) -> Placed:
    remarks = list(recording.remarks)
    has_viewers = "subject" in recording.rows
    file_names_image = "image" not in recording.rows and any(
        map(index.candidates, (recording.file.name, recording.image))
    )
    sieve = _Sieve(_labelled(recording, index, settings, remarks))
    if "shown" in sieve.rows:
        sieve.drop(~sieve.rows["shown"], "no image was shown")
    _keep_one_eye(sieve, settings.eye)
    unmatched = _match_images(sieve, index)
    sieve.drop(doubled_rows(replace(recording, rows=sieve.rows)), "they repeat an earlier row")
    recording = replace(recording, rows=in_trials(replace(recording, rows=sieve.rows)))
    dropped = sieve.dropped
    del sieve  # It holds a copy of all rows.
    images = [index.stimuli[name] for name in recording.rows["image"].cat.categories]
    sizes = np.array([(image.width, image.height) for image in images]).reshape(-1, 2)
    mapped = to_image(recording, images, settings, px_per_degree)
    remarks += [mapped.description] if mapped.converted else []
    reasons = _faults(recording, settings)
    rows = recording.rows.filter(_KEPT).assign(x=mapped.x, y=mapped.y, dropped=reasons)
    unchecked = _rows_to_check(recording, rows, sizes)
    recording = replace(recording, rows=rows)
    scale = px_per_degree or mapped.px_per_degree
    if recording.samples:
        remarks += [f"{counted(count, 'sample')} not used: {reason}." for reason, count in dropped.items()]
        from .sample_trials import fixations_in  # Numba takes a while to import.

        rows, how = fixations_in(recording, settings, scale)
        remarks, dropped = [*remarks, how], Counter()
    rows = _with_reasons(rows, sizes, settings.drop_first or recording.drop_first)
    report = FileReport(
        path=recording.path,
        format=recording.format,
        header=recording.header,
        columns=recording.columns,
        geometry=mapped.description,
        dropped=dict(dropped),
        unmatched=unmatched,
        remarks=tuple(remarks),
        detected_px_per_degree=(scale or ASSUMED_PX_PER_DEGREE) if recording.samples else None,
    )
    extra = recording.extra.drop(columns=["image", "subject", *NUMBERS[:4]], errors="ignore").reindex(rows.index)
    return Placed(
        rows=rows.reindex(columns=[*_KEPT, "dropped"]),
        extra=extra,
        report=report,
        file=recording.file,
        sheet=recording.sheet,
        has_viewers=has_viewers,
        file_names_image=file_names_image,
        px_per_degree=mapped.px_per_degree,
        benchmark_blur_px=recording.benchmark_blur_px,
        unchecked=unchecked,
        on_image=is_on_image(recording, settings),
    )


def _labelled(recording: Recording, index: ImageIndex, settings: ImportSettings, remarks: list[str]) -> pd.DataFrame:
    """The rows with an image and a viewer each, and with the group where viewers' numbers may restart in each."""
    rows = recording.rows.assign(image=_images(recording, index, settings, remarks))
    if "subject" not in rows:
        rows["subject"] = constant(recording.viewer, rows)
    if column := group_column(list(recording.extra), settings):
        rows["group"] = recording.extra[column].astype("category").map(label_key)
    return rows


def _images(
    recording: Recording, index: ImageIndex, settings: ImportSettings, remarks: list[str]
) -> pd.Series | pd.Categorical:
    """A file without a column of images gives other evidence: a variable, its own name, or that there is only one."""
    rows, path = recording.rows, recording.path
    if settings.image:
        return constant(settings.image, rows)
    if (chosen := settings.columns.get("image")) in recording.extra:
        return recording.extra[chosen]
    if "image" in rows:
        return rows["image"]
    columns = {**({"trial": rows["trial"]} if "trial" in rows else {}), **dict(recording.extra.items())}
    if name := _column_naming_images(columns, index, recording):
        remarks.append(f"Images are named by {name!r}.")
        return columns[name]
    if len(named := index.candidates(f"{recording.file.parent}/{recording.image or recording.file.name}")) == 1:
        remarks.append("The image is named by the file's own name.")
        return constant(named[0], rows)
    if len(named := list(index.stimuli)) == 1:
        remarks.append(f"The file names no image, so all its gaze was put on {named[0]}.")
        return constant(named[0], rows)
    raise SettingNeeded(f"{path} names no images.", "Choose their column with {columns:image}, or one with {image}.")


def _column_naming_images(columns: dict[str, pd.Series], index: ImageIndex, recording: Recording) -> str | None:
    def names_images(column: pd.Series) -> bool:
        # A bare number is as likely to be a page, a block or an answer.
        cells = (cell for cell in map(str, column.unique()) if not re.fullmatch(r"[\d.,-]*", cell))
        return any(map(index.candidates, cells))

    naming = [name for name, column in columns.items() if names_images(column)]
    naming = [name for name in naming if re.fullmatch(IMAGE[0], key(name))] or naming
    keys = [columns[name].astype("category").map(name_key).astype(object) for name in naming if len(naming) > 1]
    if any(not one.equals(keys[0]) for one in keys):
        cause = f"{recording.path} names images in {' and '.join(naming)}."
        raise SettingNeeded(cause, "Choose one with {columns:image}.")
    return next(iter(naming), None)


def _keep_one_eye(sieve: _Sieve, wanted: str) -> None:
    """Both eyes' fixations would count each look twice. A trial that lacks the viewer's usual eye keeps the other."""
    rows = sieve.rows
    if "eye" not in rows:
        return
    eyes = rows["eye"].astype("category")
    left, right = (eyes.isin([e for e in eyes.cat.categories if e[:1].lower() == side]) for side in "lr")
    if wanted != "auto":
        sieve.drop(right if wanted == "left" else left, "from the other eye")
        return
    mostly_left = (left.astype(int) - right).groupby(rows["subject"], observed=True).transform("sum") > 0
    usual = left.where(mostly_left, right)
    trial_has_usual = usual.groupby(viewings(rows)).transform("any")
    sieve.drop((left | right) & ~usual & trial_has_usual, "from the other eye")


def _match_images(sieve: _Sieve, index: ImageIndex) -> tuple[str, ...]:
    """Replace the file's image names with ours, and return those that fit no one image."""
    sieve.rows = sieve.rows.assign(image=sieve.rows["image"].astype("category").cat.remove_unused_categories())
    found = index.match(sieve.rows["image"].cat.categories)
    for names, reason in (
        ([""], "no image was shown"),
        ([name for name in found if not found[name]], "their image is missing"),
        ([name for name in found if len(found[name]) > 1], "their image's name fits several files"),
    ):
        sieve.drop(sieve.rows["image"].isin(names), reason)
    ours = pd.Categorical([images[0] if len(images) == 1 and name else None for name, images in found.items()])
    sieve.rows = sieve.rows.assign(image=ours[sieve.rows["image"].cat.codes.to_numpy()])
    return tuple(name[:200] for name, images in found.items() if name and len(images) != 1)


def _faults(recording: Recording, settings: ImportSettings) -> pd.Categorical:
    """Why each row has no gaze, or empty text."""
    rows = recording.rows
    # A published data set has no codes for lost gaze, and from the centre, (0, 0) is a likely place.
    has_codes = bool(recording.header or recording.frame != "image")
    from_corner = "center" not in units_and_origin(recording, settings)[1]
    faults = {
        NO_FIXATION: rows.get("placeholder", False),
        "marked as invalid": ~rows["valid"] if "valid" in rows else False,
        "no position": is_lost(rows["x"], rows["y"], from_corner=False),
        "lost gaze, written as (0, 0) or the like": is_lost(rows["x"], rows["y"], from_corner and has_codes),
    }
    codes = np.zeros(len(rows), np.int8)
    for code, where in reversed(list(enumerate(faults.values(), 1))):
        codes[np.asarray(where, bool)] = code
    return pd.Categorical.from_codes(codes, ["", *faults])


def _rows_to_check(recording: Recording, placed: pd.DataFrame, sizes: np.ndarray) -> pd.DataFrame | None:
    if recording.frame != "either" or recording.units != "auto":
        return None
    usable = placed["dropped"] == ""
    if recording.samples and "onset_ms" in placed:
        # A few samples a second say as much as all of them.
        usable &= (placed["onset_ms"] // 250).diff() != 0
    chosen = np.flatnonzero(usable)
    chosen = chosen[:: len(chosen) // _MOST_CHECKED + 1]
    given, placed = recording.rows.iloc[chosen], placed.iloc[chosen]
    width, height = sizes[placed["image"].cat.codes].T
    return given[["subject", "x", "y"]].assign(width=width, height=height, image_x=placed["x"], image_y=placed["y"])


def _with_reasons(rows: pd.DataFrame, sizes: np.ndarray, drop_first: bool) -> pd.DataFrame:
    reasons = rows["dropped"].to_numpy(object, copy=True)
    if drop_first:
        counting = np.flatnonzero(reasons == "")
        reasons[counting[~rows["showing"].iloc[counting].duplicated()]] = "first of their trial"
    points = rows[["x", "y"]].to_numpy(float)
    on_image = ((points >= 0) & (points < sizes[rows["image"].cat.codes])).all(1)
    reasons[(reasons == "") & ~on_image] = OFF_IMAGE
    return rows.assign(dropped=pd.Categorical(reasons))
