"""Whether `compare` and `quality` keep their promises on real gaze: python comparing.py [DEALS] [DATA] [CASE...].

The viewers are dealt into two groups at random, and an effect is planted in the second with the detectors' boxes.
What depends on the images alone is computed once.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
from harness import data, seconds, show, show_time
from numpy.typing import NDArray
from scipy import stats

from salengine.comparison.comparison import Comparison
from salengine.comparison.concept_regions import find_concepts
from salengine.comparison.image_maps import image_maps
from salengine.comparison.of_concepts import compare_in_regions
from salengine.comparison.offsets import estimate_offsets
from salengine.comparison.question import Question
from salengine.data.cleaning import on_their_images
from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.data.opening import open_dataset
from salengine.data.scanpaths import with_onsets
from salengine.models.catalogue import load_model
from salengine.models.detectors import Detection, detect
from salengine.progress import SILENT
from salengine.study.comparing.conditions import divide
from salengine.study.comparing.groups import compare

IMAGES = 100
Plant = Callable[[Stimulus, NDArray], NDArray]
"""Takes the second group's (n, 2) fixations on an image, and gives them changed."""
random = np.random.default_rng(0)


@cache
def detections(kind: str, stimulus: Stimulus) -> tuple[Detection, ...]:
    return detect(kind, stimulus)


def inside(kind: str, stimulus: Stimulus, places: NDArray) -> NDArray:
    boxes = np.reshape([one.box for one in detections(kind, stimulus)], (-1, 4))
    return ((places[:, None] >= boxes[:, :2]) & (places[:, None] < boxes[:, 2:])).all(2).any(1)


def anywhere(stimulus: Stimulus, count: int) -> NDArray:
    return random.random((count, 2)) * (stimulus.width, stimulus.height)


def move_half(kind: str, stimulus: Stimulus, places: NDArray) -> NDArray:
    moved = inside(kind, stimulus, places) & (random.random(len(places)) < 0.5)
    elsewhere = anywhere(stimulus, 500)
    places[moved] = random.choice(elsewhere[~inside(kind, stimulus, elsewhere)], moved.sum())
    return places


def eyes_to_mouth(stimulus: Stimulus, places: NDArray) -> NDArray:
    """Looks at a face above its nose move down by the distance from its eyes to its mouth."""
    before = places.copy()
    for face in detections("faces", stimulus):
        points = np.array(face.landmarks)
        upper = ((before >= (face.x0, face.y0)) & (before < (face.x1, points[2, 1]))).all(1)
        places[upper] = before[upper] + points[3:].mean(0) - points[:2].mean(0)
    return places


def stray(stimulus: Stimulus, places: NDArray) -> NDArray:
    return np.where(random.random((len(places), 1)) < 0.3, anywhere(stimulus, len(places)), places)


def shift(distance_px: float) -> Plant:
    angle = random.uniform(0, 2 * np.pi)
    return lambda _, places: places + distance_px * np.array([np.cos(angle), np.sin(angle)])


def dealt(dataset: Dataset, plant: Plant) -> Dataset:
    viewers = sorted(dataset.viewers)
    second, fixations = random.permutation(viewers)[: len(viewers) // 2], {}
    for stimulus in dataset.fixated:
        found = dataset.fixations[stimulus.name]
        own, places = np.isin(found.subject, second), np.c_[found.x, found.y]
        places[own] = plant(stimulus, places[own])
        group = np.where(own, "b", "a").astype(object)
        fixations[stimulus.name] = replace(found, x=places[:, 0], y=places[:, 1], extra={**found.extra, "group": group})
    return on_their_images(replace(dataset, fixations=fixations), "off the image")


def t_test_finds(kind: str, dataset: Dataset) -> bool:
    """Welch's test over viewers, of their shares of fixations on the very boxes that were used to plant."""
    shares: dict[str, dict[str, list[float]]] = {"a": {}, "b": {}}
    for stimulus in (one for one in dataset.fixated if detections(kind, one)):
        found = dataset.fixations[stimulus.name]
        hits = inside(kind, stimulus, np.c_[found.x, found.y])
        for group, viewer in set(zip(found.extra["group"], found.subject, strict=True)):
            shares[group].setdefault(viewer, []).append(hits[found.subject == viewer].mean() - hits.mean())
    return (
        stats.ttest_ind(*(list(map(np.mean, own.values())) for own in shares.values()), equal_var=False).pvalue < 0.005
    )


def finds(result: Comparison, concept: str, sign: int) -> bool:
    return any(one.concept == concept and one.significant and one.difference * sign > 0 for one in result.differences)


def main(deals: int, name: str, cases: list[str]) -> None:
    whole = open_dataset(data(name))
    train = whole.in_split("train")
    dataset = whole.with_images([train[number * len(train) // IMAGES] for number in range(IMAGES)])
    dataset = replace(dataset, fixations={image: with_onsets(found) for image, found in dataset.fixations.items()})
    model, degree = load_model("default"), dataset.degree_px
    maps, regions = image_maps(model, dataset.stimuli, SILENT), find_concepts(model, dataset.stimuli, (), SILENT)

    def scan(planted: Dataset) -> Comparison:
        return compare_in_regions(divide(planted, "group"), Question(), maps, regions, SILENT)

    effects = {
        "faces": ("Half of the looks at faces moved elsewhere", partial(move_half, "faces"), "face", 1),
        "text": ("Half of the looks at text moved elsewhere", partial(move_half, "text"), "text", 1),
        "mouths": ("Looks at the eyes moved to the mouth", eyes_to_mouth, "mouth", -1),
    }
    for case, (what, plant, concept, sign) in effects.items():
        if case in (cases or effects):
            planted = [dealt(dataset, plant) for _ in range(deals)]
            count = sum(finds(scan(one), concept, sign) for one in planted)
            peer = f"t-test: {sum(t_test_finds(case, one) for one in planted)}" if case != "mouths" else ""
            show(f"{name}: {what}", f"found in {count} of {deals}", peer, "90%", count >= 0.9 * deals)

    nothing: dict[str, tuple[str, Callable[[], Plant]]] = {
        "none": ("No difference", lambda: shift(0)),
        "offset": ("One group offset by a degree", lambda: shift(degree)),
        "scatter": ("One group scattered by a degree", lambda: lambda _, places: random.normal(places, degree)),
        "strays": ("30% of one group's fixations anywhere", lambda: stray),
    }
    for case, (what, new_plant) in nothing.items():
        if case in (cases or nothing):
            results = (scan(dealt(dataset, new_plant())) for _ in range(deals))
            count = sum(any(one.significant for one in result.differences) for result in results)
            show(f"{name}: {what}", f"a finding in {count} of {deals}", "", "about 5% or fewer", count <= 0.07 * deals)

    if "quality" in (cases or ["quality"]):
        before, errors = estimate_offsets([dataset], maps, SILENT).viewers, []
        for _ in range(deals):
            planted = dealt(dataset, plant := shift(random.uniform(0.5, 2) * degree))
            after, found = estimate_offsets([planted], maps, SILENT).viewers, planted.fixations.values()
            for viewer in {viewer for one in found for viewer in one.subject[one.extra["group"] == "b"]}:
                gained = np.subtract(after[viewer].px, before[viewer].px)
                errors.append(np.linalg.norm(gained - plant(dataset.stimuli[0], np.zeros(2))) / degree)
        measured = f"median {np.median(errors):.3f}°, largest {max(errors):.3f}° of {len(errors)}"
        show(f"{name}: Error of a planted offset of 0.5 to 2°", measured, "", "0.15°", max(errors) <= 0.15)

    if "speed" in (cases or ["speed"]):
        conditions = divide(dealt(dataset, shift(0)), "group")
        show_time(f"{name}: Scanning {IMAGES} analysed images", seconds(lambda: compare(conditions)), 60)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100, sys.argv[2] if sys.argv[2:] else "osie", sys.argv[3:])
