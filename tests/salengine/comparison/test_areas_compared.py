import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import salengine as sal
from salengine.data.area_tables import area_table
from salengine.tables import write_table


def compare(spots, gaze, by="group", areas=True, **options):
    return spots.study(gaze).compare(by, areas=areas, model=spots.model, progress=False, **options)


def found(comparison):
    return {one.concept: np.sign(one.difference) for one in comparison.differences if one.significant}


def mouths_over_eyes(gaze):
    gaze.loc[(gaze["group"] == "b") & (gaze["spot"] == 0), "y"] += 25
    return gaze


def test_means_and_the_test_over_viewers_equal_a_calculation_from_the_table(spots):
    gaze = spots.gaze()
    centres = np.array([spots.places[image][1] for image in gaze["image"]])
    gaze["inside"] = (abs(gaze[["x", "y"]] - centres) < np.array([18, 12])).all(axis=1)
    dwell = (gaze["duration_ms"] * gaze.pop("inside")).groupby([gaze["group"], gaze["subject"]]).sum() / 20
    result = compare(spots, gaze, areas="spot", measures="dwell_ms")
    [row] = result.to_frame().to_dict("records")
    welch = stats.ttest_ind(dwell["a"], dwell["b"], equal_var=False)
    assert [row[key] for key in ("n_a", "mean_a", "sd_a")] == pytest.approx([6, dwell["a"].mean(), dwell["a"].std()])
    assert (row["t_over_viewers"], row["p_over_viewers"]) == pytest.approx((welch.statistic, welch.pvalue))
    assert sorted(result.means[1].points) == pytest.approx(sorted(dwell["b"]))
    assert row["p_adjusted"] == row["p"]


def test_an_interval_and_its_p_never_disagree(spots):
    gaze, differences = spots.gaze(), []
    for share in (0.15, 0.2, 0.25, 0.3):
        moved = (gaze["group"] == "b") & (gaze["spot"] == 1) & (np.random.default_rng(0).random(len(gaze)) < share)
        changed = gaze.assign(x=gaze["x"] + 45 * moved)
        measures = ["dwell_share", "dwell_ms", "fixations", "looked", "latency_ms", "revisits"]
        differences += compare(spots, changed, areas=["spot", "eyes"], measures=measures, offsets="keep").differences
    assert sum(0.005 < one.p_adjusted < 0.5 for one in differences) > 5
    for one in differences:
        assert one.significant == (one.interval[0] * one.interval[1] > 0) == (np.prod(one.effect_size_interval) > 0)


def test_an_offset_in_one_group_is_corrected_by_default_and_is_no_preference(spots):
    gaze = spots.gaze()
    gaze.loc[gaze["group"] == "b", "y"] += 20
    areas = ["eyes", "mouth"]
    assert found(compare(spots, gaze, areas=areas, offsets="keep")) == {"eyes": 1, "mouth": -1}
    result = compare(spots, gaze, areas=areas)
    assert not found(result)
    assert "differ by about 1.0°" in result.notes[0]


@pytest.mark.parametrize("offsets", ["auto", "correct"])
def test_correcting_does_not_hide_mouths_over_eyes(spots, offsets):
    assert found(compare(spots, mouths_over_eyes(spots.gaze()), offsets=offsets)) == {"eyes": 1, "mouth": -1}


def test_on_portraits_nothing_is_corrected_and_the_shift_is_pointed_out(spots):
    result = compare(spots, mouths_over_eyes(spots.gaze(spots=1)), areas=["eyes", "mouth"], offsets="correct")
    assert found(result) == {"eyes": 1, "mouth": -1}
    assert "cannot be told from a preference" in result.notes[0]


def test_a_difference_that_noise_explains_carries_a_caution_and_a_real_one_does_not(spots):
    gaze, random = spots.gaze(), np.random.default_rng(0)
    noisy = gaze.assign(**{a: gaze[a] + (gaze["group"] == "b") * random.normal(0, 14, len(gaze)) for a in "xy"})
    doubtful = compare(spots, noisy, areas="spot")
    assert found(doubtful) == {"spot": 1} and "noisy gaze may explain it" in doubtful.verdict()
    avoiding = gaze[(gaze["group"] == "a") | (gaze["spot"] != 1) | (random.random(len(gaze)) < 0.3)]
    [real] = compare(spots, avoiding, areas="spot").differences
    assert real.significant and not real.caution


def test_age_is_a_slope(spots):
    gaze = spots.gaze()
    gaze = gaze[(gaze["spot"] != 1) | (np.random.default_rng(0).uniform(20, 55, len(gaze)) > gaze["age"])]
    result = compare(spots, gaze, "age", "spot")
    [slope], [means] = result.differences, result.means
    line = stats.linregress(means.predictors, means.points)
    assert sorted(means.predictors) == list(range(20, 56, 3))
    assert (slope.difference, slope.effect_size) == pytest.approx((line.slope, line.rvalue))
    assert slope.significant and "changes with age" in result.verdict()


def test_group_by_condition_finds_an_interaction_where_there_is_one(spots):
    gaze = spots.gaze()
    gaze["mood"] = np.where(gaze["image"].str[:-4].astype(int) % 2, "sad", "glad")
    gaze = gaze[(gaze["spot"] != 1) | ((gaze["group"] == "b") == (gaze["mood"] == "sad"))]
    result = compare(spots, gaze, areas="spot", crossed_with="mood")
    assert [one.name for one in result.conditions] == ["a, glad", "a, sad", "b, glad", "b, sad"]
    [interaction] = [one for one in result.differences if one.significant]
    assert (interaction.kind, interaction.a, interaction.b) == ("interaction", "a (glad − sad)", "b (glad − sad)")
    assert interaction.difference == pytest.approx(np.array([one.mean for one in result.means]) @ [1, -1, -1, 1])


def test_the_command_gives_the_same_comparison(spots, cli, tmp_path):
    gaze = mouths_over_eyes(spots.gaze())
    study = spots.study(gaze)
    gaze.drop(columns="spot").to_csv(tmp_path / "gaze.csv", index=False)
    write_table(area_table(study.work.areas, dict.fromkeys(study.work.areas, ())), tmp_path / "areas.csv")
    data = spots.folder, "--fixations", tmp_path / "gaze.csv", "--px-per-degree", 20, "--areas", tmp_path / "areas.csv"
    _, out, _ = cli("compare", *data, "--by", "group", "--model", spots.model, "--json")
    printed, ours = sal.Comparison.from_json(json.loads(out)), compare(spots, gaze)
    assert [one.p_adjusted for one in printed.differences] == pytest.approx([d.p_adjusted for d in ours.differences])
    assert (printed.question, len(printed.time_courses)) == (ours.question, 6)


def test_other_gaze_groups_areas_or_images_outdate_a_comparison(spots, tmp_path):
    gaze = spots.gaze(viewers=4)
    dataset, result = spots.study(gaze).dataset, compare(spots, gaze, areas="spot", offsets="keep")

    def moved(name):
        areas = tuple(area.transformed(shift=(int(area.name == name), 0)) for area in dataset.areas["0.png"])
        return replace(dataset, areas={**dataset.areas, "0.png": areas})

    first, *others = dataset.stimuli
    Image.new("L", (first.width, first.height), 255).save(tmp_path / first.name)
    replaced = replace(dataset, stimuli=(replace(first, path=tmp_path / first.name), *others))
    regrouped = spots.study(gaze.assign(group=gaze["group"].where(gaze["subject"] != "v0", "b"))).dataset
    assert [result.outdated(one) for one in (dataset, moved("eyes"))] == [False, False]
    assert all(map(result.outdated, (moved("spot"), replaced, regrouped, spots.study(gaze[1:]).dataset)))
