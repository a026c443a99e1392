"""Predicting one image."""

from __future__ import annotations

from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..progress_bars import reporting
from .arguments import ImageArgument, ModelArgument, as_stimulus, load_model
from .saliency_map import SaliencyMap, saliency_maps


def predict(
    image: ImageArgument,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    centre_bias: str | None = None,
    progress: Progress | bool = True,
) -> SaliencyMap:
    """Predict where people will look in one image. For a folder of images, use `open_study(folder).predict()`.

    Args:
        image: A path, a PIL image, or an array of (height, width) or (height, width, 3) in 0..255 or 0..1.
        model: Anything that `load_model` takes.
        centre_bias: One of a trained model's centre biases, or "none".
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
    """
    with reporting(progress) as progress:
        [result] = saliency_maps(load_model(model), [as_stimulus(image)], None, centre_bias, progress)
    if isinstance(result, UserError):
        raise result
    return result
