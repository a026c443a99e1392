"""Predicting one image, or all of a study's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import UserError
from ..files import check_outputs
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..progress_bars import reporting
from .arguments import ImageArgument, ModelArgument, PathArgument, as_stimulus, load_model
from .saliency_map import SaliencyMap, saliency_maps
from .saving_maps import SavedMaps, map_files, save_maps
from .study_data import StudyData


def predict(
    image: ImageArgument,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    centre_bias: str | None = None,
    mute: str | Sequence[str] = (),
    viewport: str = "auto",
    progress: Progress | bool = True,
) -> SaliencyMap:
    """Predict where people will look in one image. For a folder of images, use `open_study(folder).predict()`.

    Args:
        image: A path, a PIL image, or an array of (height, width) or (height, width, 3) in 0..255 or 0..1.
        model: Anything that `load_model` takes.
        centre_bias: "photograph" or "page" to overrule what the model takes the image for, the name of one of its
            training sets, or "none".
        mute: Leave out concepts, phrases, categories or cues, or "unexplained", "meaning" or "centre bias".
        viewport: A long page or a panorama is predicted screen by screen. "desktop", "phone" or a size such as
            "1440x900" sets the screens' shape and cuts any taller image, and "off" takes the image as one view.
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
    """
    stimulus = as_stimulus(image, viewport)
    with reporting(progress) as progress:
        [result] = saliency_maps(load_model(model), [stimulus], None, centre_bias, progress, mute)
    if isinstance(result, UserError):
        raise result
    return result


def predict_each(
    study: StudyData,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    split: str | None = None,
    centre_bias: str | None = None,
    mute: str | Sequence[str] = (),
    progress: Progress | bool = True,
) -> Iterator[SaliencyMap]:
    """Yield each image's map in turn, so that any number of images fits into memory."""
    with reporting(progress) as progress:
        for result in _maps(study, model, split, centre_bias, progress, mute):
            if isinstance(result, UserError):
                raise result
            yield result


def save_each(
    study: StudyData,
    folder: PathArgument,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    split: str | None = None,
    centre_bias: str | None = None,
    mute: str | Sequence[str] = (),
    raw: bool = False,
    overlay: bool = False,
    progress: Progress | bool = True,
) -> SavedMaps:
    """Save each image's log density, or its `raw` map, as `<stem>.npy`. `overlay` adds a picture of each.

    An image that cannot be read does not stop the others. The result lists the files and the problems.
    """
    loaded, files = load_model(model), map_files(study.stimuli_of(split), Path(folder))
    check_outputs(files.values())
    with reporting(progress) as progress:
        saved = save_maps(_maps(study, loaded, split, centre_bias, progress, mute), files, raw=raw, overlay=overlay)
    return replace(saved, problems=(*study.dataset.problems, *saved.problems))


def export_maps(
    study: StudyData,
    path: PathArgument,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    split: str | None = None,
    centre_bias: str | None = None,
    raw: bool = False,
    progress: Progress | bool = True,
) -> None:
    """Write all log densities into one .hdf5 or .zip file, for pysaliency or the MIT/Tuebingen benchmark."""
    from ..evaluation.submission import export_maps

    with reporting(progress) as progress:
        export_maps(load_model(model), study.dataset, study.stimuli_of(split), Path(path), centre_bias, raw, progress)


def _maps(
    study: StudyData,
    model: ModelArgument,
    split: str | None,
    centre_bias: str | None,
    progress: Progress,
    mute: str | Sequence[str],
) -> Iterator[SaliencyMap | UserError]:
    loaded, stimuli = load_model(model), study.stimuli_of(split)
    results = saliency_maps(loaded, stimuli, study.dataset, centre_bias, progress, mute)
    return progress.track(results, f"Running {loaded.name}", len(stimuli))
