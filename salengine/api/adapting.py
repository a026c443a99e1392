"""Adapting a trained model to a study."""

from __future__ import annotations

from pathlib import Path

from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..progress_bars import reporting
from ..training.results import Adaptation
from .arguments import ModelArgument, PathArgument, load_model
from .study_data import StudyData


def adapt(
    study: StudyData,
    out: PathArgument,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    title: str | None = None,
    progress: Progress | bool = True,
) -> Adaptation:
    """Save a copy of a trained model whose weights and centre bias suit this study, and say whether that helped.

    A few dozen images suffice. The model keeps its bases, and so its concepts.

    Args:
        out: The new model's folder.
        model: A trained model.
        title: The name that the window shows. By default it is the folder's.
        progress: See `Study`.
    """
    from ..training import adapting

    with reporting(progress) as progress:
        return adapting.adapt(load_model(model), study.dataset, Path(out), title=title, progress=progress)
