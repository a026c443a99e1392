"""Choose DeepRARE's face feature and its scale: python recipes/deeprare.py MIT1003 OSIE

The channels are those whose mean best matches detected faces, so gaze has no say in them. The scale is the one with
the best raw AUC. Both use the `train` split alone.
"""

from __future__ import annotations

import sys

import numpy as np

from salengine.cli.console import ConsoleProgress
from salengine.data.images import Stimulus
from salengine.data.opening import open_dataset
from salengine.data.sampling import spread_sample
from salengine.evaluation.metrics import auc
from salengine.files import write_json
from salengine.models import maps
from salengine.models.detectors import detect
from salengine.models.rarity.deeprare import DeepRare, face_map, level_maps
from salengine.settings import resource

IMAGES_PER_SET = 300
MAX_CHANNELS = 4
SCALES = (0, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1)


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
    model = DeepRare(faces=False)
    rarity, activations, faces, points = [], [], [], []
    with ConsoleProgress() as progress:
        for dataset in map(open_dataset, folders):
            for stimulus in progress.track(spread_sample(dataset.in_split("train"), IMAGES_PER_SET), dataset.name):
                [(layers, conv5_1)] = model.network(progress).rarity([model.prepare(stimulus)])
                rarity.append(np.sum(level_maps(layers), 0))
                activations.append(conv5_1)
                faces.append(face_coverage(stimulus))
                points.append(dataset.fixations[stimulus.name].relative(stimulus.shape))
    channels, correlation = choose_channels(np.array(activations), np.array(faces))
    print(f"{len(faces)} images: channels {channels}, r = {correlation:.3f} with detected faces")
    scores = {}
    for scale in SCALES:
        totals = (base + scale * face_map(conv5_1, channels) for base, conv5_1 in zip(rarity, activations, strict=True))
        scores[scale] = np.mean([auc(t[maps.cells(p, t.shape)], t) for t, p in zip(totals, points, strict=True)])
        print(f"scale {scale}: raw AUC {scores[scale]:.4f}")
    best = max(scores, key=lambda scale: scores[scale])
    write_json(resource("calibrations") / "face-feature.json", {"channels": channels, "scale": best})


if __name__ == "__main__":
    main(sys.argv[1:])
