from dataclasses import replace

import numpy as np
import pytest

from salengine.data.images import load_image
from salengine.data.regions import Region
from salengine.evaluation import picks
from salengine.evaluation.gains import Densities
from salengine.evaluation.leaderboard import GOLD
from salengine.evaluation.lost_bits import lost_bits
from salengine.evaluation.search import tune, tuning_images
from salengine.models.blend import Blend
from salengine.models.catalogue import load_model
from salengine.models.detectors import Detection, box_maps
from salengine.models.running import predict


def disc(stimulus):
    rows, columns = np.nonzero(load_image(stimulus.path)[..., 0] > 200)
    return columns.min() - 3, rows.min() - 3, columns.max() + 4, rows.max() + 4


def test_picks(evaluation, names):
    good, noise = names["good"], names["noise"]
    order = evaluation.models[good].ranking()
    assert picks.best(evaluation, good, 3) == order[:3] and picks.worst(evaluation, good, 2) == order[:-3:-1]
    assert len(picks.most_different(evaluation, good, noise, 5)) == 5 and not picks.most_different(
        evaluation, noise, good, 5
    )
    assert (
        picks.at_random(evaluation, [good], 4)
        == picks.at_random(evaluation, [good], 4)
        != picks.at_random(evaluation, [good], 4, 1)
    )


def test_a_models_failure_is_told_from_viewers_disagreement(evaluation, names):
    result, images = evaluation.models[names["good"]], evaluation.shared()

    def scoring(values):
        return replace(result, per_image={name: {"nss": value} for name, value in zip(images, values, strict=True)})

    models = {"a": scoring(range(16)), "b": scoring([0, 1, 15, *range(3, 15), 2])}
    gold = replace(evaluation.gold, nss=dict(zip(images, [0, *range(20, 5, -1)], strict=True)))
    found = picks.outcomes(replace(evaluation, models=models, gold=gold), ["a", "b"])
    assert [one.image for one in found.successes] == images[14:10:-1]
    assert [(one.image, one.viewers_agree) for one in found.failures] == [(images[n], n > 0) for n in (0, 1, 3, 4)]


def test_the_gain_map_sums_to_the_difference_and_peaks_on_the_disc(evaluation, dataset, names):
    stimulus = dataset.stimuli[1]
    gains = Densities(evaluation).gain_map(names["good"], names["noise"], stimulus, stimulus.shape)
    a, b = (evaluation.models[names[kind]].per_image[stimulus.name]["ig"] for kind in ("good", "noise"))
    assert gains.sum() == pytest.approx(a - b, abs=1e-4) and gains.min() < 0
    assert load_image(stimulus.path)[np.unravel_index(gains.argmax(), gains.shape)][0] > 200


def test_lost_bits_add_up_and_find_the_concept_that_a_model_misses(evaluation, names):
    def regions(stimulus):
        return [Region("Walls", (0, 0, stimulus.width / 2, stimulus.height)), Region("ball", disc(stimulus))]

    found = lost_bits(Densities(evaluation), names["noise"], GOLD, regions)
    gap = np.mean(list(evaluation.gold.per_image.values())) - evaluation.models[names["noise"]].means()["ig"]
    assert found.total == pytest.approx(gap, abs=1e-4) and sum(one.fixated for one in found.losses) == pytest.approx(1)
    first = found.losses[0]
    assert first.concept == "ball" and first.fixated > 0.6 and first.predicted < 0.1
    assert "falls short on ball," in found.conclusion()
    assert "ball" not in lost_bits(Densities(evaluation), names["good"], names["noise"], regions).conclusion()


@pytest.mark.parametrize("by", ["auc", "ig"])
def test_the_search_finds_the_cue_that_predicts_gaze(dataset, monkeypatch, tmp_path, by):
    def detect(kind, stimulus):
        return [Detection(kind, *(disc(stimulus) if kind == "text" else (0, 0, 30, 30)), 1)]

    monkeypatch.setattr(box_maps, "detect", detect)
    found = tune(Blend("detectors", {"faces": 1, "text": 0}), [(dataset, tuning_images(dataset))], by)
    assert found.images == 12 and found.tuning.scales["text"] >= 3
    found.tuning.save(tmp_path / "mine.json")
    model = load_model(tmp_path / "mine.json")
    assert model.readout() == found.tuning.calibration
    assert predict(model, dataset.stimuli[1]).map[40, 30] <= 1 / 3
