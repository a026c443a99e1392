"""Scoring against making the maps, peak memory, and the seven metrics against pysaliency.

python benchmarks/scoring.py [IMAGES]: the targets are for all 753 of MIT1003's, which take some minutes.
"""

from __future__ import annotations

import sys
from dataclasses import replace

from harness import data, duration, empty_home, peak_gb, seconds, show, show_speed_up

from salengine.data.dataset import Dataset
from salengine.data.opening import open_dataset
from salengine.data.sampling import spread_sample
from salengine.evaluation.gains import Densities
from salengine.evaluation.results import Evaluation
from salengine.evaluation.scoring import evaluate
from salengine.evaluation.verifying import PysaliencyScorer
from salengine.models.catalogue import has_pysaliency, load_model
from salengine.models.running import predict, predict_all

PEER_IMAGES = 12


def some(dataset: Dataset, count: int) -> Dataset:
    stimuli = spread_sample(dataset.fixated, count)
    return replace(dataset, stimuli=stimuli, fixations={s.name: dataset.fixations[s.name] for s in stimuli})


def against_the_maps(dataset: Dataset) -> None:
    model, count = load_model("deeprare"), len(dataset.stimuli)
    predict(model, dataset.stimuli[0])
    making = seconds(lambda: sum(1 for _ in predict_all(model, dataset.stimuli)))
    evaluate(some(dataset, 10), ["deeprare"])
    scoring = seconds(lambda: evaluate(dataset, ["deeprare"]))
    what = f"Calibrating and scoring {count} images, raw scores, floor and gold standard included"
    show(what, duration(scoring), f"making their maps: {duration(making)}", "less", scoring < making)
    peak = peak_gb()
    show(f"Peak memory, {count} images", f"{peak:.2f} GB", target="under 2.5 GB", met=peak < 2.5)


def against_pysaliency(evaluation: Evaluation, name: str) -> None:
    """Both start from the same files of log densities."""
    stimuli = evaluation.dataset.stimuli
    scorer = PysaliencyScorer(Densities(evaluation), name, stimuli)
    scorer.density(0)
    theirs = seconds(lambda: [scorer.density(index) for index in range(len(stimuli))])
    ours = seconds(lambda: evaluate(evaluation.dataset, [name], earlier=evaluation), repeats=3)
    show_speed_up(f"Seven metrics on {len(stimuli)} images", ours, theirs, "pysaliency", 5)


def main(count: str = "100") -> None:
    dataset, folder = open_dataset(data("mit1003")), data("mit1003") / "deepgaze_iie"
    against_the_maps(some(dataset, int(count)))
    if has_pysaliency():
        covered = tuple(s for s in dataset.stimuli if (folder / f"{s.path.stem}.npy").exists())
        name = f"maps:{folder}"
        against_pysaliency(evaluate(some(replace(dataset, stimuli=covered), PEER_IMAGES), [name]), name)


if __name__ == "__main__":
    with empty_home():
        main(*sys.argv[1:])
