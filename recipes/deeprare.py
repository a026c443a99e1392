"""Choose DeepRARE's face feature: python recipes/deeprare.py MIT1003 OSIE

The channels are those whose mean best matches the faces detected in the `train` splits, so gaze has no say in them.
Run recipes/calibrations.py afterwards, which fits the feature's scale.
"""

from __future__ import annotations

import sys

import numpy as np

from salengine.data.images import Stimulus
from salengine.data.opening import open_dataset
from salengine.data.sampling import spread_sample
from salengine.files import write_json
from salengine.models import maps
from salengine.models.detectors import detect
from salengine.models.rarity.deeprare import VggRarity
from salengine.progress_bars import reporting
from salengine.settings import resource

IMAGES_PER_SET = 300
MAX_CHANNELS = 4


def face_coverage(stimulus: Stimulus) -> np.ndarray:
    mask = np.zeros(stimulus.shape, np.float32)
    for face in detect("faces", stimulus):
        x0, y0, x1, y1 = (max(0, round(edge)) for edge in face.box)
        mask[y0:y1, x0:x1] = 1
    return maps.resize(mask, (14, 14))


def choose_channels(activations: np.ndarray, faces: np.ndarray) -> tuple[list[int], float]:
    """Add channels one by one while their mean's correlation with the faces rises."""
    channels = activations[..., 1:-1, 1:-1].swapaxes(0, 1).reshape(512, -1)
    channels -= channels.mean(1, keepdims=True)
    target = faces[:, 1:-1, 1:-1].ravel()
    target = (target - target.mean()) / np.linalg.norm(target - target.mean())
    chosen: list[int] = []
    best = 0.0
    while len(chosen) < MAX_CHANNELS:
        sums = channels + channels[chosen].sum(0)
        correlations = sums @ target / np.linalg.norm(sums, axis=1).clip(1e-9)
        correlations[chosen] = 0
        if correlations.max() <= best:
            break
        chosen.append(int(correlations.argmax()))
        best = float(correlations.max())
    return chosen, best


def main(folders: list[str]) -> None:
    model = VggRarity()
    activations, faces = [], []
    with reporting() as progress:
        for dataset in map(open_dataset, folders):
            for stimulus in progress.track(spread_sample(dataset.in_split("train"), IMAGES_PER_SET), dataset.name):
                [rarity] = model.network(progress).rarity([model.prepare(stimulus)])
                activations.append(np.moveaxis(rarity.conv5_1, 2, 0))
                faces.append(face_coverage(stimulus))
    channels, correlation = choose_channels(np.array(activations), np.array(faces))
    print(f"{len(faces)} images: channels {channels}, r = {correlation:.3f} with detected faces")
    write_json(resource("calibrations") / "face-feature.json", {"channels": channels})


if __name__ == "__main__":
    main(sys.argv[1:])
