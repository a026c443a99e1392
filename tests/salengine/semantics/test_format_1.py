"""`format_1/` was written by release 0.1 from the shapes of `tests/support`, with the results that it gave."""

import json
from pathlib import Path

import pytest

import salengine as sal
from salengine.semantics.concept_examples import read_examples
from salengine.semantics.teaching import learn

SAMPLES = Path(__file__).with_name("format_1")
RESULTS = json.loads((SAMPLES / "results.json").read_text())


@pytest.mark.parametrize("table", ["concepts", "categories"])
def test_an_alignment_gives_the_figures_that_it_gave(table):
    now = sal.weights(SAMPLES / "model").as_json()
    assert now["held_back"] == RESULTS["weights"]["held_back"]
    assert now[table].keys() == RESULTS["weights"][table].keys()
    for name, then in RESULTS["weights"][table].items():
        one = now[table][name]
        assert (one["category"], one["images"]) == (then["category"], then["images"])
        assert [one["effect"], *one["effect_interval"]] == pytest.approx([then["effect"], *then["effect_interval"]])
        paper_weight = [one["paper_weight"], *one["paper_weight_interval"]]
        assert paper_weight == pytest.approx([then["weight"], *then["weight_interval"]], abs=1e-5)


def test_muting_gives_the_map_that_it_gave_but_all_is_unexplained(world):
    explainer = sal.explain(world.data / "scene29.png", SAMPLES / "model")
    assert explainer.moved_share(explainer.bases_named("disc")) == pytest.approx(
        RESULTS["moved_share_without_disc"], abs=0.02
    )
    why = explainer.why()
    assert (why.reasons[0].name, why.meaning) == ("disc", 0)
    assert why.unexplained > 1


def test_taught_concepts_still_find_their_shape(world):
    stimulus = world.dataset().stimuli[0]
    likeness = learn("block", read_examples(SAMPLES / "taught.json", world.data)["block"]).likeness(stimulus)
    row, column = divmod(int(likeness.argmax()), likeness.shape[1])
    x0, y0, x1, y1 = world.boxes[stimulus.name]["square"]
    assert x0 < (column + 0.5) * stimulus.width / likeness.shape[1] < x1
    assert y0 < (row + 0.5) * stimulus.height / likeness.shape[0] < y1
