"""Training a model."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..progress import Progress
from ..progress_bars import reporting
from ..training import recipe as recipes
from ..training.results import Training
from .arguments import PathArgument
from .filtering import Names, listed
from .opening import open_studies
from .study import Study

Data = Study | PathArgument | Sequence[Study | PathArgument]


def train(
    data: Data,
    out: PathArgument,
    *,
    architecture: str = "dinov2",
    preset: str = "quick",
    splits: Names = "train",
    pages: Names = (),
    title: str | None = None,
    progress: Progress | bool = True,
    **changes: Any,
) -> Training:
    """Train a model on your fixations and save it. Repeating the call resumes a run that was stopped.

    Args:
        data: One or several studies or data sets. The first gives the centre bias for unknown images.
        out: The new model's folder.
        architecture: "dinov2", or one of Chen et al.'s: "dinet", "salicon" or "transalnet".
        preset: "quick", "standard" or "thorough". `training_times` says how long each takes.
        splits: Learn from these splits of split.csv.
        pages: The names of those data sets that are web pages. The model then tells pages from the other images.
        title: The name that the window shows. By default it is the folder's.
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
        **changes: Other values for the preset's `objective`, `epochs`, `batch`, `learning_rate`, `size`, `bases`,
            `members`, `backbone`, `ridge`, `seed` or `keep_stages`.
    """
    from ..training import run

    recipe = recipes.changed(recipes.preset(architecture, preset), **changes)
    with reporting(progress) as progress:
        datasets = [study.dataset for study in open_studies(data, progress)]
        card = run.train(
            datasets, recipe, Path(out), splits=listed(splits), pages=listed(pages), title=title, progress=progress
        )
    return Training(Path(out), card)


def training_times(
    data: Data,
    *,
    architecture: str = "dinov2",
    splits: Names = "train",
    progress: Progress | bool = True,
    **changes: Any,
) -> dict[str, str]:
    """Roughly how long `train` takes on this computer with each preset, in words. The arguments are as for `train`."""
    from ..training.estimate import count_images, estimate_seconds, in_words

    presets = {name: recipes.changed(recipes.preset(architecture, name), **changes) for name in recipes.PRESETS}
    with reporting(progress) as progress:
        images = count_images([study.dataset for study in open_studies(data, progress)], listed(splits))
    return {name: in_words(estimate_seconds(recipe, images)) for name, recipe in presets.items()}
