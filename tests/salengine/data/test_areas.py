from dataclasses import astuple, replace

import numpy as np
import pytest

from salengine.data.area_measures import Measures, measure_areas
from salengine.data.area_tables import area_table, read_areas
from salengine.data.areas import Area
from salengine.data.regions import DrawnRegions, Vocabulary, concept_masks
from salengine.errors import UserError
from salengine.tables import csv_bytes

BOX = Area("Box", "rectangle", ((400, 300), (0, 0)))
OVAL = Area("=Oval", "ellipse", ((400, 0), (800, 600)))
WEDGE = Area("Wedge, é", "polygon", ((0, 0), (800, 0), (0, 600)))
GAZE = """image,subject,x,y,duration,onset
a,p1,500,500,100,0
a,p1,10,10,200,150
a,p1,20,20,300,400
a,p2,399.9,299.9,400,50
a,p3,400,10,500,0"""


def measured(dataset, areas, density=None, gaze=True):
    dataset = replace(dataset, areas={"a.png": tuple(areas)}, fixations=dataset.fixations if gaze else {})
    return measure_areas(dataset, dataset.stimuli[0], density)


def test_measures_by_hand(load):
    dataset = load(GAZE)
    density = np.array([[3, 1], [0, 0]], np.float32)
    [box] = measured(dataset, [BOX], density)
    assert astuple(box)[:9] == ("Box", 0.25, 0.75, 0.6, 3, 2, 3, 300, 100)
    # The trials end at 700, 450 and 500 ms. The third has no look, and so counts as their median.
    assert box.latency_ms == pytest.approx((150 + 50 + 500) / 3)
    assert (box.first_duration_ms, box.revisits) == (300, 0)
    assert (box.dwell_share, box.dwell_for_size) == pytest.approx(((5 / 6 + 1) / 3, (5 / 6 + 1) / 3 * 4))


def test_what_is_unknown_is_none(load):
    dataset = load("image,x,y\na,1,1")
    assert measured(dataset, [BOX], gaze=False) == [Measures("Box", 0.25)]
    [box] = measured(dataset, [BOX], None)
    assert (box.observed_share, box.dwell_ms, box.first_fixation_ms) == (1, None, None)


@pytest.mark.parametrize(("area", "share"), [(BOX, 0.25), (OVAL, np.pi / 8), (WEDGE, 0.5)])
def test_points_and_cells_agree_on_each_shape(load, area, share):
    x, y = np.meshgrid(np.arange(800) + 0.5, np.arange(600) + 0.5)
    density = np.random.default_rng(0).random((600, 800)) * x
    [measures] = measured(load(GAZE), [area], density)
    assert measures.image_share == pytest.approx(share, abs=1e-3)
    assert measures.predicted_share == pytest.approx(density[area.contains(x, y)].sum() / density.sum(), abs=1e-4)


def test_namesakes_count_once_and_what_is_off_the_image_not_at_all(load):
    parts = BOX, BOX.transformed(shift=(200, 0)), BOX.transformed(shift=(900, 0))
    dataset = load(GAZE)
    [box] = measured(dataset, parts)
    assert (box.image_share, box.fixations) == (0.375, 4)
    assert measured(dataset, parts[2:], np.ones((3, 4)))[0].predicted_share == 0


def test_a_written_table_has_no_formulas_and_reads_back(load, put):
    dataset = load(GAZE)
    areas = {"a.png": (replace(BOX, points=BOX.points[::-1]), OVAL, WEDGE)}
    text = csv_bytes(area_table(areas, {"a.png": measured(dataset, areas["a.png"])})).decode()
    assert ",'=Oval," in text and read_areas(put("areas.csv", text), dataset.stimuli) == (areas, [])


def test_a_spreadsheet_of_boxes(load, put):
    table = put("aois.csv", "My AOIs\n\nStimulus;AOI name;X;Y;W;H\nB.JPG;Tür;1,5;2;10;20\nz;Z;1;1;1;1".encode("cp1252"))
    door = Area("Tür", "rectangle", ((1.5, 2), (11.5, 22)))
    assert read_areas(table, load(GAZE).stimuli) == ({"b.png": (door,)}, ["z"])


@pytest.mark.parametrize(
    "row", ["a,,0,0,1,1,,", "a,A,0,0,-1,1,,", "a,A,,0,1,1,,", "a,A,0,0,1,1,star,", "a,A,,,,,polygon,1 2 3"]
)
def test_faults_are_located(load, put, row):
    with pytest.raises(UserError, match=r"areas\.csv, line 2"):
        read_areas(put("areas.csv", f"image,name,left,top,width,height,shape,points\n{row}"), load(GAZE).stimuli)


def test_areas_serve_as_concept_regions(load):
    dataset = load(GAZE)
    source = DrawnRegions(replace(dataset, areas={"b.png": (replace(BOX, name="Faces"),)}))
    [(stimulus, regions)] = source
    names, masks = concept_masks(regions, stimulus.shape, (2, 2), Vocabulary.load())
    assert (stimulus.name, names, masks.tolist()) == ("b.png", ("face",), [[[1, 0], [0, 0]]])
    assert DrawnRegions(replace(dataset, areas={"b.png": (OVAL,)})).fingerprint != source.fingerprint
    with pytest.raises(UserError, match="Draw some"):
        DrawnRegions(dataset)
