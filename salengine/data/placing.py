"""From a recording to fixations on images, counting all that is left out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import UserError
from .dataset import ASSUMED_PX_PER_DEGREE, FileReport
from .fixations import Fixations
from .geometry import to_image
from .import_settings import ImportSettings
from .names import ImageIndex, near_twins
from .readers.recording import Recording, viewings

_FIELDS = ("image", "subject", "x", "y", "duration_ms", "onset_ms")
_MOST_NAMES = 200


@dataclass(frozen=True, eq=False)
class Placed:
    fixations: Mapping[str, Fixations]
    report: FileReport
    px_per_degree: float | None


class _Sieve:
    """The rows that are still in, and why the others are not."""

    def __init__(self, rows: pd.DataFrame):
        self.rows = rows
        self.dropped: Counter[str] = Counter()

    def drop(self, unwanted: ArrayLike, reason: str) -> None:
        if count := np.count_nonzero(unwanted):
            self.dropped[reason] += int(count)
            self.rows = self.rows[~np.asarray(unwanted)]


def place(recording: Recording, index: ImageIndex, settings: ImportSettings, px_per_degree: float | None) -> Placed:
    remarks = list(recording.remarks)
    sieve = _Sieve(_with_images(recording, index, settings, remarks))
    if "subject" not in sieve.rows:
        sieve.rows = sieve.rows.assign(subject=_constant(recording.viewer, sieve.rows))
    _keep_one_eye(sieve, settings.eye)
    unmatched = _match(sieve, index)
    shown = [index.stimuli[name] for name in sieve.rows["image"].cat.categories]
    mapped = to_image(replace(recording, rows=sieve.rows), shown, sieve.rows["image"].cat.codes.to_numpy(), settings)
    sieve.rows = sieve.rows.assign(x=mapped.points[:, 0], y=mapped.points[:, 1])
    if mapped.converted:
        remarks.append(mapped.description)
    if "valid" in sieve.rows:
        sieve.drop(~sieve.rows["valid"], "marked as invalid")
    sieve.drop(~np.isfinite(sieve.rows[["x", "y"]]).all(axis=1), "no position")
    sieve.rows = _in_order_of_time(sieve.rows)
    scale = px_per_degree or mapped.px_per_degree
    if recording.samples:
        sieve = _detect(sieve, recording, settings, scale, remarks)
    if settings.drop_first or recording.drop_first:
        sieve.drop(~viewings(sieve.rows).duplicated(), "first of their trial")
    sizes = np.array([(image.width, image.height) for image in shown]).reshape(-1, 2)[sieve.rows["image"].cat.codes]
    points = sieve.rows[["x", "y"]].to_numpy()
    sieve.drop(((points < 0) | (points >= sizes)).any(1), "off the image")
    for name, column in (("subject", sieve.rows["subject"]), *recording.extra.items()):
        if len(values := column.dropna().unique()) <= _MOST_NAMES:
            remarks += near_twins(name, map(str, values))
    report = FileReport(
        path=recording.path,
        format=recording.format,
        header=recording.header,
        columns=recording.columns,
        geometry=mapped.description,
        kept=len(sieve.rows),
        dropped=dict(sieve.dropped),
        unmatched=unmatched,
        remarks=tuple(remarks),
        detected_px_per_degree=(scale or ASSUMED_PX_PER_DEGREE) if recording.samples else None,
    )
    return Placed(_by_image(sieve.rows, recording.extra), report, mapped.px_per_degree)


def _constant(text: str, rows: pd.DataFrame) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(len(rows), int), [text])


def _with_images(recording: Recording, index: ImageIndex, settings: ImportSettings, remarks: list[str]) -> pd.DataFrame:
    """The rows with a column of images, which in a file without one come from other evidence."""
    rows, path = recording.rows, recording.path
    if settings.image:
        return rows.assign(image=_constant(settings.image, rows))
    if (chosen := settings.columns.get("image")) in recording.extra:
        return rows.assign(image=recording.extra[chosen])
    if "image" in rows:
        return rows

    def names_images(cells: Iterable[str]) -> bool:
        # A bare number is as likely to be a page, a block or an answer.
        return any(index.candidates(cell) for cell in cells if not re.fullmatch(r"[\d.,-]*", cell))

    naming = [name for name, column in recording.extra.items() if names_images(column.unique())]
    if len(naming) > 1:
        raise UserError(f"{path} names images in {' and '.join(naming)}. Choose one with --column image=NAME.")
    if naming:
        remarks.append(f"Images are named by {naming[0]!r}.")
        return rows.assign(image=recording.extra[naming[0]])
    named = index.candidates(f"{path.parent}/{recording.image or path.stem}")
    if len(named) == 1:
        remarks.append("The image is named by the file's own name.")
        return rows.assign(image=_constant(named[0], rows))
    if len(named := list(index.stimuli)) == 1:
        remarks.append(f"The file names no image, so all its gaze was put on {named[0]}.")
        return rows.assign(image=_constant(named[0], rows))
    raise UserError(
        f"{path} names no images. Choose their column with --column image=NAME, or one with --on-image NAME."
    )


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
    use_left = (left.astype(int) - right).groupby(rows["subject"], observed=True).transform("sum") > 0
    usual = left.where(use_left, right)
    sieve.drop((left | right) & ~usual & usual.groupby(viewings(rows)).transform("any"), "from the other eye")


def _match(sieve: _Sieve, index: ImageIndex) -> tuple[str, ...]:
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
    return tuple(name for name, images in found.items() if name and len(images) != 1)


def _in_order_of_time(rows: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet may have sorted them otherwise. Onsets that repeat are of several looks, whose order is left."""
    if "onset_ms" not in rows:
        return rows
    groups, onsets = viewings(rows), rows["onset_ms"]
    if not (onsets.groupby(groups).diff() < 0).any():
        return rows
    unclear = (pd.DataFrame({"group": groups, "onset": onsets}).duplicated() | onsets.isna()).groupby(groups)
    order = np.empty(len(rows), np.intp)
    order[np.argsort(groups.to_numpy(), kind="stable")] = np.lexsort((onsets.mask(unclear.transform("any"), 0), groups))
    return rows.iloc[order]


def _detect(
    samples: _Sieve, recording: Recording, settings: ImportSettings, px_per_degree: float | None, remarks: list[str]
) -> _Sieve:
    from .detection import detect

    if "onset_ms" not in samples.rows:
        raise UserError(f"The gaze samples in {recording.path} have no times. Name them with --column time=NAME.")
    side = settings.dispersion_deg * (px_per_degree or ASSUMED_PX_PER_DEGREE)
    fixations = detect(samples.rows, side, settings.shortest_ms)
    assumed = "" if px_per_degree else f", assuming {ASSUMED_PX_PER_DEGREE:g} px per degree"
    remarks.append(
        f"{len(fixations):,} fixations were detected in {len(samples.rows):,} gaze samples (within "
        f"{settings.dispersion_deg:g}° for {settings.shortest_ms:g} ms{assumed})."
    )
    remarks += [f"{count:,} samples were not used: {reason}." for reason, count in samples.dropped.items()]
    return _Sieve(fixations)


def _by_image(rows: pd.DataFrame, extra: pd.DataFrame) -> dict[str, Fixations]:
    if not len(rows):
        return {}
    rows = rows.iloc[np.argsort(rows["image"].cat.codes.to_numpy(), kind="stable")]
    numbers = rows.reindex(columns=["x", "y", "duration_ms", "onset_ms"])
    x, y, duration, onset = (numbers[name].to_numpy(float) for name in numbers)
    more = {name: _texts(column.loc[rows.index]) for name, column in extra.items() if name not in _FIELDS}
    if "trial" in rows:
        more["trial"] = _texts(rows["trial"])
    if np.isfinite(onset).any():
        more["onset_ms"] = onset
    everything = Fixations(x, y, _texts(rows["subject"], str), np.where(duration >= 0, duration, np.nan), more)
    counts = rows["image"].value_counts(sort=False)
    return {
        name: everything[end - n : end] for name, n, end in zip(counts.index, counts, counts.cumsum(), strict=True) if n
    }


def _texts(column: pd.Series, kind: type = object) -> np.ndarray:
    codes, cells = pd.factorize(column)
    return np.array([*map(str, cells.tolist()), ""], kind)[codes]
