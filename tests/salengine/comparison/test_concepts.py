import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from salengine.comparison.comparison import Comparison
from salengine.comparison.concept_regions import find_concepts
from salengine.comparison.difference_maps import difference_map
from salengine.comparison.models import compare_models, retrain_and_compare
from salengine.comparison.trials import list_trials
from salengine.data.fixations import Fixations
from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.models.catalogue import load_model
from salengine.progress import SILENT
from salengine.study.comparing.conditions import divide, of_datasets, ways_to_divide
from salengine.study.comparing.groups import compare


def unit_of(conditions):
    return list_trials(conditions.parts.values()).unit


def edited(dataset, edit):
    return replace(dataset, fixations={name: edit(name, found) for name, found in dataset.fixations.items()})


def halved(dataset):
    """Groups that have as many keen viewers each."""

    def edit(_, found):
        return replace(found, extra={"group": np.where([int(v[1:]) % 2 for v in found.subject], "b", "a")})

    return edited(dataset, edit)


def test_a_planted_preference_is_found_with_its_sign(world, cli):
    code, out, _ = cli("compare", world.data, "--by", "Group", "--model", world.aligned, "--json")
    result = Comparison.from_json(json.loads(out))
    first = json.loads(out)["differences"][0]
    assert (code, result.unit) == (0, "viewers and images")
    # Viewers avoid the square, so it gets too few looks for a test.
    assert sorted(one.concept for one in result.differences) == ["cross", "disc", "triangle"]
    assert (first["concept"], first["a"], first["b"]) == ("triangle", "calm", "keen")
    assert first["difference"] < first["interval"][1] < 0
    assert first["p_adjusted"] < 0.01
    assert result.prediction["keen"]["keen"] > result.prediction["calm"]["keen"]
    assert result.prediction["calm"]["calm"] > result.prediction["keen"]["calm"]
    assert "leaves out the 22 images" in result.prediction_note
    stimulus = world.dataset().stimuli[0]
    x0, y0, *_ = world.boxes[stimulus.name]["triangle"]
    assert difference_map(*result.conditions, stimulus)[y0 + 26, x0 + 21] < -0.7


def test_a_saved_comparison_finds_its_model_from_elsewhere_and_notices_another(world, tmp_path, monkeypatch):
    monkeypatch.chdir(world.aligned.parent)
    a, b = compare_models({"a": world.aligned.name, "b": str(world.aligned)}).conditions
    monkeypatch.chdir(tmp_path)
    stimulus = world.dataset().stimuli[0]
    assert not difference_map(a, b, stimulus).any()
    with pytest.raises(UserError, match="has changed since"):
        difference_map(replace(a, model="default"), b, stimulus)


def test_a_noisier_group_has_a_lower_gain_and_no_preferences(world):
    random = np.random.default_rng(0)

    def with_noise(_, found):
        noise = found[found.extra["group"] == "b"]
        return Fixations.join(
            [found, replace(noise, x=random.random(len(noise)) * 200, y=random.random(len(noise)) * 150)]
        )

    result = compare(divide(edited(halved(world.dataset()), with_noise), "group"), str(world.aligned))
    assert result.condition("b").gain_interval[1] < result.condition("a").gain_interval[0]
    assert not any(one.significant for one in result.differences)
    assert result.verdict().startswith("None of")


def test_the_unit_follows_the_design(world):
    dataset = world.dataset()
    tagged = replace(dataset, tags={s.name: ("sad" if i % 2 else "glad",) for i, s in enumerate(dataset.stimuli)})
    assert ways_to_divide(tagged) == ["group", "tag", "time"]
    assert unit_of(divide(tagged, "tag")) == "viewers and images"
    windows = divide(dataset, "time", edges_ms=[0, 500, 1500])
    assert {name: len(part.fixations["scene00.png"]) for name, part in windows.parts.items()} == {
        "0–0.5 s": 32,
        "0.5–1.5 s": 64,
    }
    assert unit_of(divide(dataset.with_images(dataset.stimuli[:1]), "group")) == "viewers"
    assert unit_of(divide(dataset, "subject", ["v0", "v1"])) is None
    both = of_datasets({"eye": dataset, "mouse": dataset})
    assert {part.fixations["scene00.png"].subject[0] for part in both.parts.values()} == {"eye/v0", "mouse/v0"}


def test_image_groups_that_do_not_differ_are_not_told_apart(world):
    dataset = world.dataset()
    tagged = replace(dataset, tags={s.name: ("abc"[i % 3],) for i, s in enumerate(dataset.stimuli)})
    result = compare(divide(tagged, "tag"), str(world.aligned))
    assert (result.unit, len(result.differences)) == ("viewers and images", 3 * 3)
    assert not any(one.significant for one in result.differences)


def test_a_small_group_of_images_is_kept_whole_when_a_large_one_is_thinned(world, monkeypatch):
    monkeypatch.setattr("salengine.comparison.of_concepts.MAX_IMAGES", 12)
    dataset = world.dataset()
    tagged = replace(dataset, tags={s.name: ("rare" if i < 4 else "usual",) for i, s in enumerate(dataset.stimuli)})
    result = compare(divide(tagged, "tag"), str(world.aligned))
    assert {one.name: one.images for one in result.conditions} == {"rare": 4, "usual": 8}
    assert "12 of the 30 images" in result.notes[-1]


def test_without_identified_viewers_the_result_is_descriptive(world):
    scanpaths = edited(world.dataset(), lambda name, found: replace(found, subject=np.char.add(found.subject, name)))
    result = compare(divide(scanpaths, "group"), str(world.aligned))
    assert result.unit is None
    assert {one.p_adjusted for one in result.differences} == {None}
    assert "descriptive" in result.notes[0]


def test_retraining_finds_the_same_preference_and_is_not_repeated(world, tmp_path, stop_at):
    conditions = divide(world.dataset(), "group")
    result = retrain_and_compare(conditions, world.recipe(epochs=2), tmp_path, [world.masks])
    assert {one.concept: one.difference for one in result.differences}["triangle"] < -0.5
    again = retrain_and_compare(conditions, world.recipe(epochs=2), tmp_path, [world.masks], progress := stop_at())
    assert again.differences == result.differences
    assert "Training" not in dict(progress.steps)


def test_a_model_equals_itself_and_must_be_aligned(world):
    same = compare_models({"a": str(world.aligned), "b": str(world.aligned)})
    assert {one.difference for one in same.differences} == {0}
    assert [condition.gain for condition in same.conditions] == [1, 1]
    with pytest.raises(UserError, match="not aligned"):
        compare_models({"a": str(world.aligned), "b": str(world.model)})


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "--by: group"),
        (["--by", "mood"], "no column 'mood'"),
        (["--by", "subject"], "2 to 8 conditions"),
        (["--by", "group", "--levels", "calm", "wild"], "calm, keen"),
        (["--by", "time", "--windows", "0", "500", "100"], "empty"),
        (["--by", "time", "--windows", "0", "5000", "9000"], "No fixation passes"),
    ],
)
def test_mistakes_are_named(world, cli, arguments, reason):
    code, _, error = cli("compare", world.data, "--model", world.aligned, *arguments)
    assert code == 2
    assert reason in error


def test_the_default_finds_the_animals_that_people_labelled_and_no_others(shared):
    labels = json.loads(next((shared / "coco").rglob("*.json")).read_text())
    ids = {category["name"]: category["id"] for category in labels["categories"]}
    files = {image["id"]: Path(image["file_name"]).name for image in labels["images"]}
    stimuli = {}
    for animal in ("zebra", "giraffe"):
        largest = max(
            (one for one in labels["annotations"] if one["category_id"] == ids[animal]), key=lambda one: one["area"]
        )
        stimuli[animal] = Stimulus.open(next((shared / "coco").rglob(files[largest["image_id"]])))
    regions = find_concepts(load_model("default"), list(stimuli.values()), ["zebra", "elephant", "giraffe"], SILENT)
    assert {animal: regions.images[one.path].masked for animal, one in stimuli.items()} == {a: [a] for a in stimuli}


def test_a_comparison_of_format_1_opens_whole_and_says_how_it_was_made():
    saved = json.loads(Path(__file__).with_name("format_1.json").read_text())
    opened, old = Comparison.from_json(saved), saved["comparison"]
    assert "earlier version, with the default model that it had then" in opened.notes[-1]
    again = opened.as_json()
    for key in ("conditions", "differences", "category_differences"):
        assert all(was.items() <= now.items() for was, now in zip(old[key], again[key], strict=True))
    assert (opened.prediction, opened.origin, opened.command) == (old["prediction"], saved["origin"], saved["command"])
    assert Comparison.from_json(json.loads(json.dumps(again))) == opened
