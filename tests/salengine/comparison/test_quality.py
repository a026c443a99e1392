import json

import numpy as np
import pytest

import salengine as sal


def quality(spots, gaze):
    return spots.study(gaze).quality(spots.model, progress=False)


def shifted(gaze, rows, x, y):
    return gaze.assign(x=gaze["x"] + x * rows, y=gaze["y"] + y * rows)


def test_a_planted_offset_is_found_flagged_and_corrected(spots):
    true = spots.gaze()
    study = spots.study(shifted(true, true["subject"] == "v3", 23, -31))
    checked = study.quality(spots.model, progress=False)
    viewers = checked.as_json()["viewers"]
    assert viewers["v3"]["offset_px"] == pytest.approx([23, -31], abs=2)
    assert {name: one["flags"] for name, one in viewers.items() if one["flags"]} == {"v3": ["offset"]}
    assert viewers["v3"]["agreement"] + 1 < viewers["v3"]["agreement_corrected"]
    recorded = study.to_frame()

    after = study.correct_offsets("v3", checked=checked).as_json()["viewers"]["v3"]
    assert (after["flags"], after["corrected"], after["offset_px"]) == ([], True, viewers["v3"]["offset_px"])
    assert study.to_frame()["x"].to_numpy() == pytest.approx(spots.study(true).to_frame()["x"].to_numpy(), abs=2)
    study.undo_corrections()
    assert study.to_frame().equals(recorded)


def test_a_preference_for_mouths_is_no_offset(spots):
    gaze = spots.gaze(spots=2)
    checked = quality(spots, shifted(gaze, (gaze["subject"] == "v0") & (gaze["spot"] == 0), 0, 25))
    assert checked.offsets()["v0"] == pytest.approx((0, 0), abs=3)


def test_each_kind_of_poor_gaze_gets_its_own_flag(spots):
    gaze, random = spots.gaze(), np.random.default_rng(0)
    lost = gaze["subject"] == "v0"
    gaze.loc[lost, ["x", "y"]] = random.uniform(1, (479, 359), (lost.sum(), 2))
    gaze.loc[gaze["subject"] == "v1", "duration_ms"] *= 2
    gaze = shifted(gaze, (gaze["subject"] == "v2") & (gaze.index % 4 == 0), 600, 0)
    gaze = shifted(gaze, (gaze["subject"] == "v4") & (gaze["image"] == "7.png"), -40, 25)
    checked = quality(spots, gaze[(gaze["subject"] != "v3") | (gaze.index % 8 < 3)])
    viewers = checked.viewers.set_index("viewer")
    flagged = {viewer: flags for viewer, flags in viewers["flags"].items() if flags}
    assert flagged == {"v0": ["low_agreement"], "v1": ["long_fixations"], "v2": ["off_image"], "v3": ["few_fixations"]}
    assert (viewers.loc["v2", "off_image"], viewers.loc["v2", "fixations_per_trial"]) == (0.25, 6)
    assert viewers.loc["v1", "duration_ms"] == pytest.approx(gaze.query("subject == 'v1'")["duration_ms"].mean())
    assert "v0" not in checked.offsets()
    [slipped] = checked.trials[checked.trials["flags"].map(lambda flags: "offset" in flags)].itertuples()
    assert (slipped.viewer, slipped.image) == ("v4", "7.png")
    assert (slipped.offset_x_px, slipped.offset_y_px) == pytest.approx((-40, 25), abs=8)


def test_what_is_excluded_stays_listed_with_its_reason(spots):
    study = spots.study(spots.gaze(viewers=3))
    study.exclude("v1", reason="asleep")
    study.exclude("v0", image="2.png", reason="sneezed")
    checked = study.quality(spots.model, progress=False)
    assert checked.viewers["excluded"].tolist() == ["", "asleep", ""]
    assert checked.trials["excluded"].value_counts().to_dict() == {"": 39, "asleep": 20, "sneezed": 1}
    assert "excluded: asleep" in checked.summary()


def test_the_command_saves_corrections_in_a_study_and_not_its_own_filter(spots, cli, tmp_path):
    gaze = spots.gaze(viewers=4)
    folder = spots.study(shifted(gaze, gaze["subject"] == "v1", 30, 0)).save(tmp_path / "study", progress=False)
    code, out, _ = cli("quality", folder, "--model", spots.model, "--viewer", "v0", "v1", "--correct-offsets", "--json")
    work = sal.open_study(folder, progress=False).work
    assert (code, list(work.offsets), bool(work.filter)) == (0, ["v0", "v1"], False)
    assert work.offsets["v1"] == pytest.approx(json.loads(out)["viewers"]["v1"]["offset_px"])
    assert work.offsets["v1"] == pytest.approx((30, 0), abs=2)
    cli("quality", folder, "--model", spots.model, "--undo-corrections", "v0")
    assert list(sal.open_study(folder, progress=False).work.offsets) == ["v1"]
