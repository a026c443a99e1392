"""What the banner says when something has been opened."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from salengine.data.dataset import Dataset
from salengine.words import some

from ..state.messages import Remedy
from ..widgets.context import Context
from .dialog import AS_GROUPS, open_import, tables_of_viewers, viewers_remark
from .form import in_our_words

_WORRYING_LOSS = 0.2


def announce_import(context: Context, relink: Callable[[], object]) -> None:
    """`relink` asks where a study's missing images are now."""
    session, messages = context.session, context.session.messages
    dataset, study = session.data.imported, session.autosave.study
    already_reviewed = dataset is not None and dataset.files == session.data.reviewed_files
    session.data.reviewed_files = dataset.files if dataset else ()
    messages.dismiss()
    if not dataset:
        return
    from_study = study is not None and study.imported.usable is dataset
    check = Remedy("Check the import…", lambda: open_import(context))
    if session.data.source and (resized := list(session.data.source.resized)):
        text = f"Left out, since they have another size now: {some(resized, 3)}. What about their gaze and areas?"
        scale, keep = (partial(session.opener.accept_new_sizes, how) for how in ("scale", "keep"))
        messages.warn(text, Remedy("Scale them with the picture", scale), Remedy("Keep their coordinates", keep))
    elif len(dataset.problems) == 1 and (listing := next(iter(tables_of_viewers(dataset)), None)):
        join = Remedy(f"{AS_GROUPS}…", lambda: open_import(context).join([listing.path]))
        messages.inform(viewers_remark(listing), join)
    elif dataset.problems:
        more = len(dataset.problems) - 1
        worded = {str(report.failure): in_our_words(report.failure) for report in dataset.files if report.error}
        text = worded.get(dataset.problems[0], dataset.problems[0]) + (
            f" The notes list {more:,} more." if more else ""
        )
        if from_study and session.autosave.missing_images:
            messages.warn(text, Remedy("Relink…", relink))
        elif any(report.error for report in dataset.files):
            messages.warn(text, check)
        else:
            messages.warn(text)
    elif not from_study and not already_reviewed and (text := _conversions(dataset)):
        messages.warn(text, check)


def _conversions(dataset: Dataset) -> str:
    """A wrong offset gives plausible pictures, so any conversion is stated where it cannot be missed."""
    converted = (f"{r.path.name} ({r.format}): {r.geometry}" for r in dataset.files if r.geometry in r.remarks)
    lost, kept = dataset.dropped.get("off the image", 0), sum(report.kept for report in dataset.files)
    loss = [f"{lost:,} fixations lie off their images."] * (lost > _WORRYING_LOSS * (lost + kept))
    return " ".join([next(converted, ""), *loss]).strip()
