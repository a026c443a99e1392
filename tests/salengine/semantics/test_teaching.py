import json

import pytest

from salengine.data.regions import Vocabulary, concept_masks
from salengine.errors import UserError
from salengine.semantics.concept_examples import Click, read_examples, write_examples
from salengine.semantics.teaching import learn, taught_regions


def clicks(world):
    made = []
    for name in ("scene00.png", "scene01.png"):
        for shape, (x0, y0, *_) in world.boxes[name].items():
            made.append(Click(world.data / name, x0 + 21, y0 + 21, shape == "square"))
    return [*made, Click(world.data / "scene00.png", 66, 74, False)]


def test_a_few_clicks_find_the_concept_in_another_image(world):
    [(stimulus, regions)] = taught_regions(world.dataset().stimuli[5:6], {"block": clicks(world)})
    names, [mask] = concept_masks(regions, stimulus.shape, stimulus.shape, Vocabulary.load())
    x0, y0, x1, y1 = world.boxes[stimulus.name]["square"]
    assert names == ("block",)
    assert regions[0].model_labelled
    assert mask[y0:y1, x0:x1].sum() > max(0.9 * mask.sum(), 0.4 * 42**2)


def test_examples_survive_their_file_and_may_name_images_relatively(world, tmp_path):
    write_examples({"块 <b>": clicks(world)}, tmp_path / "a.json")
    assert set(read_examples(tmp_path / "a.json")["块 <b>"]) == set(clicks(world))
    (tmp_path / "b.json").write_text(json.dumps({"concepts": {"a": {"examples": [["x.png", 1, 2]]}}}), "utf-16")
    assert read_examples(tmp_path / "b.json", world.data) == {"a": [Click(world.data / "x.png", 1, 2, True)]}
    (tmp_path / "c.json").write_text('{"concepts": {"a": {"examples": [["x.png", "left"]]}}}')
    with pytest.raises(UserError, match="does not hold taught concepts"):
        read_examples(tmp_path / "c.json")


def test_useless_clicks_are_refused(world):
    with pytest.raises(UserError, match="no example"):
        learn("a", [Click(world.data / "scene00.png", 1, 1, False)])
    with pytest.raises(UserError, match="is not on"):
        learn("a", [Click(world.data / "scene00.png", 500, 1, True)])
