"""What a new import would take out of a study, which may hold the only copy of its fixations."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.fixations import Fixations
from ..errors import UserError
from ..words import counted, some
from .imported import Imported
from .joined_columns import joined_columns
from .links import State

_THINNING_SETTINGS = ("drop_first", "eye", "dispersion_deg", "shortest_ms", "screen_width_cm", "distance_cm")
"""To change one of these is to ask for other fixations from the same recordings."""


class WouldShrink(UserError):
    """The change needs the user's confirmation."""

    def __init__(self, loss: str):
        super().__init__(
            f"{loss} Nothing was changed. If you mean it, run salengine study with --yes, "
            "or in Python save with confirmed=True."
        )
        self.loss = loss


class TrialsDoubled(UserError):
    """Only the user knows whether the new trials replace the earlier ones."""

    def __init__(self, cause: str):
        super().__init__(
            f"{cause} If the new file replaces an earlier one, take that out with --remove FILE. If it holds further "
            "trials, confirm it with --yes (in Python, confirmed=True)."
        )
        self.cause = cause


def check_nothing_removed(before: Imported, after: Imported) -> None:
    """Raise `WouldShrink` if `after` lacks fixations or joined columns that `before` has, unless that is confirmed."""
    if after.removal_confirmed:
        return
    lost, losses = lost_fixations(before.complete, after.complete), []
    if lost and not _thinned_on_request(before, after):
        losses.append(f"{lost:,} of the study's {counted(before.complete.fixation_count, 'fixation')}")
    if after.complete.fixations and (columns := joined_columns(before.complete) - joined_columns(after.complete)):
        losses.append(f"the {'column' if len(columns) == 1 else 'columns'} {some(sorted(columns), 5)}")
    if losses:
        raise WouldShrink(" ".join([f"This would remove {' and '.join(losses)}.", *_causes(before, after)]))


def check_no_trial_doubled(before: Dataset, after: Dataset) -> None:
    """An added recording of trials that the study has may be a second session, or a corrected export of the first."""
    names, viewers = matching_names(before, after), set()
    for image, old in before.fixations.items():
        if new := after.fixations.get(names.get(image, "")):
            more = Counter(new.subject.tolist()) - Counter(old.subject.tolist())
            viewers.update(more.keys() & set(old.subject.tolist()))
    if viewers:
        who = some(sorted(name or "unnamed viewers" for name in viewers), 3)
        raise TrialsDoubled(f"There is gaze of {who} on these images already.")


def lost_fixations(before: Dataset, after: Dataset) -> int:
    """Fixations that were only moved, or whose viewer was only renamed, are not lost."""
    names, lost = matching_names(before, after), 0
    for image, old in before.fixations.items():
        new = after.fixations.get(names.get(image, ""), old[:0])
        gone = Counter(old.subject[~is_among(old, new)].tolist())
        fewer = Counter(old.subject.tolist()) - Counter(new.subject.tolist()) if gone else Counter()
        lost += max((gone & fewer).total(), len(old) - len(new))
    return lost


def matching_names(before: Dataset, after: Dataset) -> dict[str, str]:
    """The present name of each earlier image that is still there: the same file, or else a new one of that name."""
    by_path, known = {s.path: s.name for s in after.stimuli}, {s.path for s in before.stimuli}
    newcomers = {s.name for s in after.stimuli if s.path not in known}
    return {s.name: by_path.get(s.path, s.name) for s in before.stimuli if s.path in by_path or s.name in newcomers}


def is_among(rows: Fixations, others: Fixations) -> NDArray[np.bool_]:
    """Which of `rows` lie at the very place of one of the `others`."""
    return np.isin(rows.x + 1j * rows.y, others.x + 1j * others.y)


def _thinned_on_request(before: Imported, after: Imported) -> bool:
    """The recordings are whole and every viewer is left, and the user only changed what counts as a fixation."""
    old, new = before.inputs.settings, after.inputs.settings
    scales = [[report.detected_px_per_degree for report in one.complete.files] for one in (before, after)]
    otherwise_alike = replace(new, **{name: getattr(old, name) for name in _THINNING_SETTINGS}) == old
    same_files = before.inputs.files == after.inputs.files and not before.checked().altered_tables
    all_left = before.complete.viewers <= after.complete.viewers and bool(after.complete.fixations)
    same_images = before.complete.stimuli == after.complete.stimuli
    return (new != old or scales[0] != scales[1]) and otherwise_alike and same_files and same_images and all_left


def _causes(before: Imported, after: Imported) -> list[str]:
    now, causes = before.checked(), []
    for state, what in ((State.CHANGED, "Changed since the import"), (State.MISSING, "Gone")):
        if names := [path.name for path, (found, _) in now.tables.items() if found is state]:
            causes.append(f"{what}: {some(names, 3)}.")
    if now.missing:
        causes.append(f"Missing images: {some(now.missing, 3)}.")
    newly_dropped = Counter(after.complete.dropped) - Counter(before.complete.dropped)
    return causes + [f"{counted(n, 'more fixation')} dropped: {reason}." for reason, n in newly_dropped.items()]
