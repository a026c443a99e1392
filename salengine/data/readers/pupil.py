"""Pupil Labs' exports of gaze on a reference image, or on a surface, which is the image unless a screen is given."""

from __future__ import annotations

from ...errors import UserError
from ..import_settings import ImportSettings
from .columns import Columns, one_per_fixation
from .recording import Recording, since_start
from .tables import Table
from .text import Text

TITLE = "Pupil surface export"

_LEAST_CONFIDENCE = 0.6
_CORE = {
    "x": ("normposx", "xnorm"),
    "y": ("normposy", "ynorm"),
    "index": ("(fixation)?id",),
    "time": ("starttimestamp", "gazetimestamp"),
    "duration": ("duration",),
    "confidence": ("confidence",),
}
_CLOUD = {
    "x": ("(fixation|gazepositiononsurface)xnormalized",),
    "y": ("(fixation|gazepositiononsurface)ynormalized",),
    "subject": ("recordingid",),
    "trial": ("sectionid",),
    "time": ("(start)?timestampns",),
    "duration": ("durationms",),
}
_REFERENCE = _CLOUD | {
    "x": ("(fixation|gazepositioninreferenceimage)xpx",),
    "y": ("(fixation|gazepositioninreferenceimage)ypx",),
    "valid": ("(fixation|gaze)detectedinreferenceimage",),
}
_ON_SURFACE = "ons(u)?rf|(fixation|gaze)detectedonsurface"


def read(text: Text, settings: ImportSettings) -> Recording | None:
    def in_scene(table: Table) -> object:
        core = table.column("normposx") and table.column("worldindex|startframeindex")
        return core or (table.column("(fixation|gaze)xpx") and table.column("(start)?timestampns"))

    if table := Table.find(text, lambda table: table.column(*_REFERENCE["valid"])):
        return _on_reference_image(Columns.read(table, _REFERENCE, settings))
    if not (table := Table.find(text, lambda table: table.column(_ON_SURFACE) or in_scene(table))):
        return None
    if not table.column(_ON_SURFACE):
        raise UserError(
            f"{text} gives gaze in Pupil's scene video, not on an image. Export it for a surface, or from Pupil "
            "Cloud's Marker Mapper or Reference Image Mapper."
        )
    core = table.column(*_CORE["x"]) is not None
    columns = Columns.read(table, _CORE if core else _CLOUD, settings)
    rows = columns.rows.assign(onset_ms=since_start(columns.rows, columns.ms("time", "s")))
    samples = "duration" not in rows
    if not samples:
        rows["duration_ms"] = columns.ms("duration", "ms")
    elif "confidence" in rows:
        rows["valid"] = rows["confidence"] >= _LEAST_CONFIDENCE
    if "index" in rows and not samples:
        # Each frame of the scene video maps the fixation to the surface anew.
        rows[["x", "y"]] = rows.groupby("index", observed=True)[["x", "y"]].transform("mean")
        rows = one_per_fixation(rows)
    surface = text.stem.partition("_on_surface_")[2]
    origin = "bottom-left" if core else "top-left"
    return columns.recording(TITLE, rows, units="fractions", origin=origin, samples=samples, image=surface)


def _on_reference_image(columns: Columns) -> Recording:
    rows = columns.rows.assign(onset_ms=since_start(columns.rows, columns.ms("time", "ns")))
    samples = "duration" not in rows
    if not samples:
        rows["duration_ms"] = columns.ms("duration", "ms")
    title = "Pupil Cloud reference image export"
    return columns.recording(title, rows, frame="image", samples=samples, image="reference_image")
