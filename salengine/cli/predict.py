"""Predict where people look, and save each image's map."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UserError
from ..files import check_outputs, replacing
from ..progress import Progress
from .console import note
from .model_option import add_mapping_options, open_model
from .options import open_images

if TYPE_CHECKING:
    from ..data.images import Stimulus


def configure(parser: argparse.ArgumentParser) -> None:
    add_mapping_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets <stem>.npy, a natural-log density")
    parser.add_argument("--overlay", action="store_true", help="also save <stem>.overlay.jpg, the map over the image")


def run(arguments: argparse.Namespace, progress: Progress) -> int:
    import numpy as np
    from PIL import Image

    from ..data.images import OVERLAY, load_image
    from ..figures.overlay import overlay
    from ..models.running import predict_all

    model = open_model(arguments.model)
    dataset = open_images(arguments.paths, progress)
    stimuli = dataset.in_split(arguments.split) if arguments.split else dataset.stimuli
    problems = list(dataset.problems)
    readout = model.readout(dataset, arguments.centre_bias)
    files = {stimulus: arguments.out / f"{stem}.npy" for stimulus, stem in _stems(stimuli).items()}
    check_outputs(files.values())
    arguments.out.mkdir(parents=True, exist_ok=True)
    predictions = predict_all(model, stimuli, progress)
    for stimulus, prediction in progress.track(predictions, f"Running {model.name}", len(stimuli)):
        if isinstance(prediction, UserError):
            problems.append(str(prediction))
            continue
        values = (model.raw_map if arguments.raw else readout.log_density)(prediction.map, stimulus.shape)
        path = files[stimulus]
        with replacing(path, durable=False) as temporary, temporary.open("wb") as file:
            np.save(file, values)
        print(path)
        if arguments.overlay:
            picture = overlay(load_image(stimulus.path), values - values.min() if arguments.raw else np.exp(values))
            with replacing(path.with_suffix(OVERLAY), durable=False) as temporary:
                Image.fromarray(picture).save(temporary, "JPEG", quality=92)
    note(*problems)
    return 2 if problems else 0


def _stems(stimuli: Sequence[Stimulus]) -> dict[Stimulus, str]:
    """Output names that never collide, even where the file system ignores case.

    Images that share a stem keep their ending, and the folders that tell them apart.
    """
    counts = Counter(stimulus.path.stem.lower() for stimulus in stimuli)
    stems: dict[Stimulus, str] = {}
    taken = set(counts)
    for stimulus in stimuli:
        stem = stimulus.path.stem
        if counts[stem.lower()] > 1:
            stem = "_".join(Path(stimulus.name).parts)
            while stem.lower() in taken:
                stem += "_"
            taken.add(stem.lower())
        stems[stimulus] = stem
    return stems
