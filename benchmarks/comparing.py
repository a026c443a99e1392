"""How fast a comparison is, and whether its tests keep their promises on real gaze: python comparing.py [SPLITS]."""

from __future__ import annotations

import sys
from dataclasses import replace

import numpy as np
from harness import data, seconds, show, show_time

from salengine.comparison.analysis import Analysis
from salengine.comparison.conditions import VIEWERS
from salengine.comparison.design import build_design
from salengine.comparison.statistics import adjusted_p
from salengine.data.dataset import Dataset
from salengine.data.fixations import Fixations
from salengine.data.opening import open_dataset
from salengine.data.sampling import spread_sample
from salengine.evaluation.statistics import SIGNIFICANT
from salengine.models import detectors
from salengine.models.catalogue import load_model
from salengine.models.running import predict_all
from salengine.progress import SILENT
from salengine.semantics.alignment import required_alignment, with_bases
from salengine.study.comparing.conditions import divide
from salengine.study.comparing.groups import compare

IMAGES = 120
random = np.random.default_rng(0)


def grouped(dataset: Dataset, extra: dict[str, np.ndarray] | None = None) -> Dataset:
    """Viewers in groups a and b at random. Those of b get the `extra` (n, 2) points of each image as well."""
    viewers = np.unique(np.concatenate([found.subject for found in dataset.fixations.values()]))
    second = random.permutation(viewers)[: len(viewers) // 2]
    fixations = {}
    for stimulus in dataset.fixated:
        found = dataset.fixations[stimulus.name]
        if extra and stimulus.name in extra:
            x, y = extra[stimulus.name].T
            found = Fixations.join([found, Fixations(x, y, random.choice(second, len(x)), np.full(len(x), np.nan))])
        fixations[stimulus.name] = replace(found, extra={"group": np.where(np.isin(found.subject, second), "b", "a")})
    return replace(dataset, fixations=fixations)


def speed() -> None:
    dataset = open_dataset(data("mit1003"), data("saliency4asd") / "fixations.csv")
    for _ in predict_all(load_model("default"), dataset.fixated):
        pass
    # The viewers of this set cannot be identified. Made-up ones let the time include the tests.
    for found in dataset.fixations.values():
        found.subject[:] = [
            f"{group[0]}{viewer.rpartition('-')[2]}"
            for group, viewer in zip(found.extra["group"], found.subject, strict=True)
        ]
    what = f"Comparing two groups on {len(dataset.fixated)} analysed images, tests included"
    show_time(what, seconds(lambda: compare(divide(dataset, "group"))), 60)


def false_alarms(dataset: Dataset, splits: int) -> None:
    model, _ = with_bases(load_model("default"))
    alignment, design = required_alignment(model), build_design(model, divide(grouped(dataset), "group"), SILENT)
    viewers, alarms = np.unique(design.gaze.viewer), 0
    shared = Analysis(design, "ab", alignment, VIEWERS, SILENT).shared()
    for _ in range(splits):
        second = np.isin(design.gaze.viewer, random.permutation(viewers)[: len(viewers) // 2])
        dealt = replace(design, gaze=replace(design.gaze, condition=second.astype(np.intp)))
        (first, _), (other, _) = Analysis(dealt, "ab", alignment, VIEWERS, SILENT).residuals(shared)
        alarms += int(adjusted_p(first, other, SILENT).min() < SIGNIFICANT)
    what = f"Viewers split at random {splits} times: splits with any significant concept"
    show(what, str(alarms), "", "about 5% or fewer", alarms <= 0.08 * splits)


def noise(dataset: Dataset) -> None:
    extra = {s.name: random.random((35, 2)) * (s.width, s.height) for s in dataset.fixated}
    result = compare(divide(grouped(dataset, extra), "group"))
    (a, b), found = (one.gain for one in result.conditions), sum(one.significant for one in result.differences)
    measured = f"gain {b:.2f}, {found} significant concepts"
    show(
        "One group given half again as many random fixations",
        measured,
        f"gain {a:.2f}",
        "lower; none",
        b < a and not found,
    )


def planted(dataset: Dataset, kind: str, concept: str, count: int) -> None:
    extra = {}
    for stimulus in dataset.fixated:
        if boxes := [one.box for one in detectors.detect(kind, stimulus)]:
            corners = np.array(boxes)[random.integers(len(boxes), size=count)]
            extra[stimulus.name] = random.uniform(corners[:, :2], corners[:, 2:]).clip(
                0, np.subtract(stimulus.shape[::-1], 1)
            )
    result = compare(divide(grouped(dataset, extra), "group"))
    place, own = next((place, one) for place, one in enumerate(result.differences, 1) if one.concept == concept)
    measured = f"{-own.difference:+.2f} bit, p = {own.p_adjusted:.3f}, place {place} of {len(result.differences)}"
    what = f"One group given {count} more fixations on {kind}, in the {len(extra)} images with any"
    show(what, measured, "", "found, positive", own.significant and own.difference < 0)


if __name__ == "__main__":
    speed()
    whole = open_dataset(data("mit1003"))
    chosen = spread_sample(whole.in_split("train"), IMAGES)
    some = replace(whole, stimuli=chosen, fixations={s.name: whole.fixations[s.name] for s in chosen})
    false_alarms(some, int(sys.argv[1]) if sys.argv[1:] else 100)
    noise(some)
    for count in (60, 20):
        planted(some, "faces", "face", count)
        planted(some, "text", "text", count)
