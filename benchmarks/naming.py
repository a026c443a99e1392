"""How often "Why here?" names people's annotated objects right, and how well overlays lie on them.

It uses every second image of COCO's sample and of the object-naming set. Nothing was fitted or chosen on those.
"""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from harness import data, show
from scipy.ndimage import distance_transform_edt

import salengine as sal
from salengine.data.regions import RegionSource, Vocabulary, open_regions
from salengine.data.regions.coverage import covered
from salengine.models import maps
from salengine.semantics.recognition import UNNAMED, recognise

SMALLEST = 0.005
"""Of the image's area."""
TARGETS = {"named right": 0.75, "overlay precision": 0.70}
vocabulary = Vocabulary.load()


def innermost(mask: np.ndarray) -> tuple[float, float]:
    depth = distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    return column + 0.5, row + 0.5


def precision(overlay: np.ndarray, mask: np.ndarray) -> float:
    """Of the overlay's most active pixels, as many as the mask has, the share that lie on the mask."""
    count = int(mask.sum())
    return mask.ravel()[np.argpartition(maps.resize(overlay, mask.shape).ravel(), -count)[-count:]].mean()


def score(title: str, source: RegionSource, kinds: set[str]) -> None:
    results = defaultdict(list)
    for index in range(1, len(source), 2):
        stimulus, objects = source.stimulus(index), defaultdict(list)
        for region in source.regions(index):
            if (name := vocabulary.concept(region.label)) in kinds:
                objects[name].append(covered([region], stimulus.shape, stimulus.shape) > 0.5)
        scored = {
            name: large for name, masks in objects.items() if (large := [m for m in masks if m.mean() > SMALLEST])
        }
        if not scored:
            continue
        explainer, alone = sal.explain(stimulus, progress=False), recognise(stimulus, detector=False)
        names, labels = alone.naming
        for name, masks in scored.items():
            whole = np.any(objects[name], 0)
            results["overlay precision"].append(precision(explainer.activation(explainer.bases_named(name)), whole))
            results["overlay precision without DETR"].append(precision(alone.presence(name), whole))
            for x, y in map(innermost, masks):
                first = explainer.why((x, y)).reasons[0].name
                results["named right"].append(first == name)
                results["left unnamed"].append(first == UNNAMED)
                cell = maps.cells(np.array([[x / stimulus.width, y / stimulus.height]]), labels.shape)
                results["named right without DETR"].append(names[labels[cell][0]] == name)
    for what, values in results.items():
        mean, target = np.mean(values), TARGETS.get(what)
        show(f"{title}: {what}", f"{mean:.3f} of {len(values)}", "", str(target or ""), target and mean >= target)


coco = open_regions(data("coco") / "instances_train2017.json", data("coco") / "images")
coco_kinds = {vocabulary.concept(region.label) for _, regions in coco for region in regions} - {"person"}
score("COCO", coco, coco_kinds)
scenes = open_regions(data("object_naming") / "annotations", data("object_naming") / "images")
score("Object naming, COCO's kinds", scenes, coco_kinds)
