"""Which fixations count for which area. One degree is 10 px here."""

import numpy as np
import pytest

from salengine.data.area_hits import area_cover, area_hits
from salengine.data.area_tables import area_table, read_areas
from salengine.data.areas import Area, AreaRule
from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.study.work import Work
from salengine.tables import write_table

FACE = Area("face", "rectangle", ((20, 20), (80, 80)))
EYES = Area("eyes", "rectangle", ((30, 30), (70, 40)))
MOUTH = Area("mouth", "polygon", ((40, 52), (60, 52), (60, 62), (40, 62)))


@pytest.fixture
def image(tmp_path):
    return Stimulus("a.png", tmp_path / "a.png", 100, 100)


def dataset(image, *areas, **rule):
    return Work({"a.png": areas}, px_per_degree=10, area_rule=AreaRule(**rule)).annotate(Dataset("d", (image,)))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({}, ["", "", "face eyes", "face", "face", "face mouth"]),
        ({"overlap": "smallest"}, ["", "", "eyes", "face", "face", "mouth"]),
        ({"margin_deg": 1}, ["", "face", "face eyes", "face eyes", "face mouth", "face mouth"]),
        ({"margin_deg": 1, "overlap": "smallest"}, ["", "face", "eyes", "eyes", "mouth", "mouth"]),
    ],
)
def test_margins_and_overlaps_by_hand(image, rule, expected):
    # 45 and 47 are within a degree of both the eyes, which end at 40, and the mouth, which begins at 52.
    y = [9, 11, 35, 45, 47, 55]
    hits = area_hits(dataset(image, FACE, EYES, MOUTH, **rule), "a.png", [50] * len(y), y)
    assert [" ".join(name for name in hits if hits[name][n]) for n in range(len(y))] == expected


def test_a_margin_has_round_corners_and_counts_in_the_areas_size(image):
    [cover] = area_cover(dataset(image, FACE, margin_deg=1), image, (1, 1)).values()
    assert cover.item() == pytest.approx((60 * 60 + 4 * 60 * 10 + np.pi * 10**2) / 100**2, abs=0.003)


def test_names_that_differ_in_case_are_one_area(image, tmp_path):
    (tmp_path / "areas.csv").write_text("image,name,x,y,w,h\na,Face,0,0,10,10\na,face ,50,50,10,10\n")
    areas, _ = read_areas(tmp_path / "areas.csv", [image])
    drawn = dataset(image, *areas["a.png"], Area("FACE", "rectangle", ((90, 90), (100, 100))))
    assert {name: hit.tolist() for name, hit in area_hits(drawn, "a.png", [5, 55, 95], [5, 55, 95]).items()} == {
        "Face": [True, True, True]
    }


def test_found_shapes_share_a_row_and_read_back(image, tmp_path):
    found = [Area("face", one.shape, one.points, model_labelled=True) for one in (FACE, MOUTH)]
    table = area_table(areas := {"a.png": (*found, EYES)})
    assert table[["name", "left", "width", "model_labelled"]].to_numpy().tolist() == [
        ["face", 20, 60, True],
        ["eyes", 30, 40, False],
    ]
    write_table(table, tmp_path / "areas.csv")
    assert read_areas(tmp_path / "areas.csv", [image]) == (areas, [])
