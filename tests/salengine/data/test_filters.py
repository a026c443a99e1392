import numpy as np
import pytest

from salengine.data.filters import VIEWER, Filter, apply_filter, image_tags, levels, onsets_ms
from salengine.data.import_settings import ImportSettings
from salengine.data.opening import open_dataset
from salengine.data.viewings import viewings_of
from salengine.errors import UserError

TABLE = """image,subject,x,y,duration,group,trial
a,p10,1,1,100,old,1
a,p2,2,1,300,young,1
a,p10,3,1,200,old,1
a,p10,4,1,400,old,2
a,p10,5,1,50,old,1
b,p2,6,1,250,young,2"""


def xs(dataset):
    return [x for found in dataset.fixations.values() for x in found.x]


def test_onsets_are_summed_within_each_viewing_unless_recorded(load):
    assert onsets_ms(load(TABLE).fixations["a.png"]).tolist() == [0, 0, 100, 0, 300]
    assert onsets_ms(load("image,x,y,duration,onset\na,1,1,100,40\na,2,2,100,190").fixations["a.png"]).tolist() == [
        40,
        190,
    ]
    assert np.isnan(onsets_ms(load("image,x,y\na,1,1\na,2,2").fixations["a.png"])).all()


@pytest.mark.parametrize(
    ("chosen", "kept"),
    [
        (Filter({VIEWER: ("p2",)}), [2, 6]),
        (Filter({"group": ("old",)}), [1, 3, 4, 5]),
        (Filter({"group": ("old", "young"), "trial": ("2",)}), [4, 6]),
        (Filter(from_ms=100), [3, 5]),
        (Filter(from_ms=100, to_ms=300), [3]),
        (Filter({VIEWER: ("p10",)}, to_ms=101), [1, 3, 4]),
    ],
)
def test_what_passes(load, chosen, kept):
    narrowed = apply_filter(load(TABLE), chosen)
    assert xs(narrowed) == kept and len(narrowed.stimuli) == 2
    assert f"keeps {len(kept)} of 6 fixations" in narrowed.notes()[0]
    assert Filter.from_json(chosen.to_json()) == chosen


def test_onsets_survive_a_filter(load):
    assert onsets_ms(apply_filter(load(TABLE), Filter(from_ms=100)).fixations["a.png"]).tolist() == [100, 300]


def test_levels_are_in_natural_order(load):
    assert levels(load(TABLE)) == {VIEWER: ["p2", "p10"], "group": ["old", "young"], "trial": ["1", "2"]}


def test_tags_come_from_tables_folders_and_splits(put, tmp_path):
    put("data/in/a.png"), put("data/out/b.png"), put("data/out/c.png"), put("data/split.csv", "image,split\na,test")
    tags = put("tags.csv", 'image,tags,light\nA,"faces; text",day\nc,text,')
    dataset = open_dataset([tmp_path / "data", put("g.csv", TABLE)], settings=ImportSettings(joins=(str(tags),)))
    assert image_tags(dataset) == {
        "a.png": {"in", "test", "faces", "text", "light: day"},
        "b.png": {"out"},
        "c.png": {"out", "text"},
    }
    narrowed = apply_filter(dataset, Filter(tags=("text",)))
    assert [s.name for s in narrowed.stimuli] == ["a.png", "c.png"] and list(narrowed.fixations) == ["a.png"]


@pytest.mark.parametrize(
    ("table", "chosen", "message"),
    [
        (TABLE, Filter({"group": ("old",), VIEWER: ("p2",)}), "No fixation passes"),
        (TABLE, Filter({"gone": ("x",)}), "No fixation passes"),
        (TABLE, Filter(tags=("none",)), "No image is tagged"),
        ("image,x,y\na,1,1", Filter(to_ms=500), "neither onsets nor durations"),
    ],
)
def test_nothing_left_is_an_error(load, table, chosen, message):
    with pytest.raises(UserError, match=message):
        apply_filter(load(table), chosen)


@pytest.mark.parametrize("window", [(500, 500), (-1, None), (float("nan"), None)])
def test_empty_windows_are_refused(window):
    with pytest.raises(UserError, match="time window"):
        Filter({}, (), *window)


def test_a_time_window_keeps_everyone_who_saw_the_image_and_a_group_does_not(load):
    # Only p10's first trial on a.png has a fixation that begins after 250 ms, and nobody's on b.png has.
    late = apply_filter(load(TABLE), Filter(from_ms=250))
    assert [len(viewings_of(late, stimulus.name)) for stimulus in late.viewed] == [3, 1] and xs(late) == [5]
    old = apply_filter(late, Filter({"group": ("old",)}))
    assert [len(viewings_of(old, stimulus.name)) for stimulus in old.viewed] == [2]
