"""Opening a study of format 1. It is written as the present format when it is next saved."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..data.dataset import Dataset
from .paths import bookmark


def upgraded_manifest(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Viewers whom the filter left out become exclusions."""
    left_out = manifest["filter"].get("without_viewers", ())
    return {
        **manifest,
        "empty_viewings": "",
        "earlier": [],
        "results": [result | {"key_format": 1} for result in manifest["results"]],
        "filter": manifest["filter"] | {"without_viewers": []},
        "exclusions": [{"viewer": viewer} for viewer in left_out],
        "offsets": {},
        "columns": [],
        "area_rule": {},
    }


def upgraded_sources(sources: Mapping[str, Any], px_per_degree: float | None) -> dict[str, Any]:
    """`px_per_degree` is the user's own. Format 1 did not detect fixations again when that was changed."""
    reports, problems = [], list(sources["problems"])
    imported_scale = sources["px_per_degree"]
    for report in sources["reports"]:
        # Only its remarks tell that a file held gaze samples.
        from_samples = any("fixations were detected in" in remark for remark in report["remarks"])
        reports.append(
            report | {"detected_px_per_degree": (px_per_degree or imported_scale or 24.0) * from_samples or None}
        )
    if px_per_degree not in (None, imported_scale) and any(report["detected_px_per_degree"] for report in reports):
        problems.append("The fixations were detected before the pixels per degree were changed. Import them again.")
    added: dict[str, Any] = {"recorded_sizes": {}, "other_files": [], "trials": {}, "benchmark_blur_px": None}
    return {
        **sources,
        **added,
        "bookmark": bookmark(Path(sources["saved_in"])),
        "reports": reports,
        "problems": problems,
    }


def result_key(dataset: Dataset, settings: Sequence[object], images: Sequence[object]) -> str:
    """The key under which format 1 kept scores."""
    key = hashlib.sha256(json.dumps([*settings, float(dataset.blur_px), images]).encode())
    for image, found in dataset.fixations.items():
        key.update(json.dumps([image, found.subject.tolist()]).encode() + found.x.tobytes() + found.y.tobytes())
    return key.hexdigest()
