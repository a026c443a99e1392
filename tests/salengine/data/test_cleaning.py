"""Exclusions, offset corrections, and the fingerprint that tells whether data have changed."""

from dataclasses import replace

import pytest
from PIL import Image

from salengine.data.cleaning import apply_exclusions, correct_offsets, exclusion_for
from salengine.data.exclusions import Exclusion, describe_exclusions
from salengine.data.fingerprint import fingerprint
from salengine.data.viewings import viewings_of
from salengine.errors import UserError

TABLE = """image,subject,x,y,duration,condition,trial
a,p1,400,300,100,easy,1
a,p1,500,350,200,easy,2
a,p2,5,500,300,hard,1
b,p2,700,100,400,hard,2"""


def xs(dataset):
    return [x for found in dataset.fixations.values() for x in found.x]


@pytest.mark.parametrize(
    ("exclusion", "left"),
    [
        (Exclusion("p1"), [5, 700]),
        (Exclusion(image="a.png"), [700]),
        (Exclusion("p2", "a.png"), [400, 500, 700]),
        (Exclusion("p1", trial="2"), [400, 5, 700]),
    ],
)
def test_what_an_exclusion_leaves(load, exclusion, left):
    dataset = apply_exclusions(load(TABLE), [exclusion, Exclusion("nobody")])
    assert xs(dataset) == left and dataset.exclusions == (exclusion,)


def test_exclusions_are_counted_by_reason_and_slips_are_refused(load):
    exclusions = [Exclusion(name, reason=why) for name, why in (("a", "asleep."), ("b", "drift"), ("c", "drift"))]
    assert describe_exclusions(exclusions) == ["3 viewers were excluded (drift: 2; asleep: 1)."]
    with pytest.raises(UserError, match="no trial with viewer p1, image b"):
        exclusion_for(load(TABLE), "P1", "B")


def test_an_offset_is_subtracted_and_the_recorded_data_stay(load):
    recorded = load(TABLE)
    corrected = correct_offsets(recorded, {"p2": (10, -20)})
    assert xs(corrected) == [400, 500, 690] and corrected.fixations["b.png"].y.tolist() == [120]
    assert len(viewings_of(corrected, "a.png")) == 3 and sum(corrected.dropped.values()) == 1
    assert xs(recorded) == [400, 500, 5, 700]


def test_the_fingerprint_follows_content_and_not_order(load):
    dataset, (header, *rows) = load(TABLE), TABLE.splitlines()
    before = fingerprint(dataset), fingerprint(dataset, labels=False)

    def changed(other):
        return fingerprint(other) != before[0], fingerprint(other, labels=False) != before[1]

    assert changed(load("\n".join([header, *rows[2:], *rows[:2]]))) == (False, False)
    assert (
        changed(load(TABLE.replace("hard", "easy")))
        == changed(load(TABLE.replace(",400,hard", ",9,hard")))
        == (True, False)
    )
    assert changed(load(TABLE.replace("700", "701"))) == changed(replace(dataset, px_per_degree=30)) == (True, True)
    Image.new("L", dataset.stimuli[0].shape[::-1], 77).save(dataset.stimuli[0].path)
    assert changed(dataset) == (True, True)
