"""Tuning a model with a plain map to your data."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..files import check_outputs, kind_of
from ..progress import Progress
from ..progress_bars import reporting
from .arguments import ModelArgument, PathArgument, load_model
from .filtering import Names, listed
from .opening import open_studies
from .study import Study

if TYPE_CHECKING:
    from ..evaluation.search import Search


def tune(
    data: Study | PathArgument | Sequence[Study | PathArgument],
    model: ModelArgument,
    out: PathArgument,
    *,
    by: str | None = "auc",
    splits: Names = (),
    progress: Progress | bool = True,
) -> Search:
    """Search the scales of a model's cues, fit its calibration, and save both as a file that is a model.

    Args:
        data: One or several studies or data sets. Their test splits are left out.
        model: A model with a plain map, such as "deeprare-face".
        out: A .json file.
        by: "auc" for raw AUC, as in the paper; "ig" for calibrated information gain; None to keep the scales.
        splits: Use only these splits.
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
    """
    from ..evaluation import search

    kind_of(Path(out), ["json"], "A tuning")
    with reporting(progress) as progress:
        datasets = [study.dataset for study in open_studies(data, progress)]
        check_outputs([Path(out)])
        images = [(dataset, search.tuning_images(dataset, listed(splits))) for dataset in datasets]
        result = search.tune(load_model(model), images, by, progress)
    result.tuning.save(Path(out))
    return result
