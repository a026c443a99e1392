"""On scikit-image's photographs. The places that are tested were read off the pictures."""

import csv
import io
import json

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont
from skimage import data

import salengine as sal
from salengine.data.areas import Area
from salengine.data.images import Stimulus
from salengine.models.detectors.networks import network
from salengine.models.detectors.phrases import detect_phrase
from salengine.progress import SILENT
from salengine.semantics.finding_areas import AreaFinder

LEFT_EYE, RIGHT_EYE, NOSE, MOUTH, CHEEK, SUIT = (204, 101), (247, 104), (224, 124), (223, 146), (192, 128), (200, 400)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "images").mkdir()
    Image.fromarray(data.astronaut()).save(tmp_path / "images/astronaut.png")
    poster = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(poster).text((60, 100), "Summer sale", "black", ImageFont.load_default(40))
    poster.save(tmp_path / "images/poster.png")
    return tmp_path / "images"


def saved(pixels, path):
    Image.fromarray(pixels).save(path)
    return Stimulus.open(path)


def names_at(areas, place):
    return {area.name for area in areas if area.contains(*place)}


@pytest.mark.parametrize("degrees", [0, 20])
def test_a_face_and_its_parts(tmp_path, degrees):
    picture = Image.fromarray(data.astronaut()).rotate(degrees, center=NOSE).crop((0, 0, 400, 260))
    areas = AreaFinder(["Faces", "eyes", "nose", "lips"]).find(saved(np.array(picture), tmp_path / "a.png"))
    turned = np.exp(-1j * np.radians(degrees))
    places = [complex(*NOSE) + (complex(*one) - complex(*NOSE)) * turned for one in (LEFT_EYE, RIGHT_EYE, NOSE, MOUTH)]
    parts = [names_at(areas, (place.real, place.imag)) - {"Faces"} for place in places]
    assert parts == [{"eyes"}, {"eyes"}, {"nose"}, {"lips"}] and names_at(areas, CHEEK) == {"Faces"}
    assert all(area.model_labelled for area in areas)


def test_fifty_faces_of_twenty_pixels_on_a_wide_image(tmp_path):
    # Her face is 110 px high, so 36 px of this crop hold a face of 20.
    head = Image.fromarray(data.astronaut()).crop((125, 15, 325, 215)).resize((36, 36), Image.Resampling.LANCZOS)
    crowd, corners = Image.new("RGB", (2100, 200), "gray"), [(207 * x, 39 * y) for x in range(10) for y in range(5)]
    for corner in corners:
        crowd.paste(head, corner)
    areas = AreaFinder(["face"]).find(saved(np.array(crowd), tmp_path / "crowd.png"))
    assert sum(bool(names_at(areas, (x + 18, y + 18))) for x, y in corners) >= 48 and len(areas) <= 52


def test_an_object_a_phrase_and_a_colour(tmp_path):
    """A red cup and a metal spoon lie on a red saucer, on a wooden table."""
    names = ["cups", "saucer", "red saucer", "blue saucer", "zebra"]
    areas = AreaFinder(names).find(saved(data.coffee(), tmp_path / "coffee.png"))
    assert "cups" in names_at(areas, (290, 60)) and names_at(areas, (130, 250)) == {"saucer", "red saucer"}
    # This lies within the saucer's box, but not on it.
    assert names_at(areas, (90, 375)) == set() and {area.name for area in areas} == {"cups", "saucer", "red saucer"}


def test_the_networks_agree_with_their_reference(tmp_path):
    """The figures are those of transformers 5.27 in float32, on the same weights and pixels."""
    [spoon] = detect_phrase("spoon", saved(data.coffee(), tmp_path / "coffee.png"))
    assert spoon.box == pytest.approx((248.5, 63.7, 418.5, 328.0), abs=4)
    assert spoon.confidence == pytest.approx(0.436, abs=0.03)
    cup = np.array([[170, 15, 412, 300]]) / (600, 400, 600, 400)
    [mask] = network("sam", "Segmenter", SILENT)(data.coffee(), cup, side=1024) > 0
    assert (mask.mean(), *np.argwhere(mask).mean(0) / len(mask)) == pytest.approx((0.160, 0.368, 0.473), abs=0.01)


def test_the_command_gives_a_row_for_each_image_and_name(cli, folder, tmp_path):
    rows = [f"astronaut,p1,{x},{y},100" for x, y in (LEFT_EYE, RIGHT_EYE, CHEEK, SUIT)]
    (tmp_path / "gaze.csv").write_text("\n".join(["image,subject,x,y,duration_ms", *rows]))
    command = "areas", folder, "--fixations", tmp_path / "gaze.csv", "--model", "none", "--find", "face", "eyes", "text"
    code, out, notes = cli(*command, "--sheet", tmp_path / "sheet.pdf")
    table = {(row["image"], row["name"]): row for row in csv.DictReader(io.StringIO(out))}
    assert code == 0 and len(table) == len(out.splitlines()) - 1 and "eyes: 1 area on 1 of 2 images" in notes
    assert [float(table["astronaut.png", name]["dwell_ms"]) for name in ("face", "eyes")] == [300, 200]
    assert 50 < float(table["poster.png", "text"]["left"]) < 65 and ("poster.png", "face") not in table
    assert "poster.png" in pypdfium2.PdfDocument(tmp_path / "sheet.pdf")[0].get_textpage().get_text_range()
    face = json.loads(cli(*command, "--overlap", "smallest", "--json")[1])["areas"][0]
    assert (face["name"], face["dwell_ms"], face["model_labelled"], len(face["shapes"])) == ("face", 100, True, 1)


def test_finding_nothing_is_an_answer(cli, folder):
    code, out, notes = cli("areas", folder / "poster.png", "--find", "face", "--json")
    assert (code, json.loads(out)) == (0, {"areas": []}) and "0 of 1 image" in notes
    assert cli("areas", folder, "--find", "?")[0] == cli("areas", folder, "--find", "face", "--margin-deg", -1)[0] == 2


def test_finding_replaces_no_drawing_and_is_saved(cli, folder, tmp_path):
    study, drawn = sal.open_study(folder), Area("Face", "ellipse", ((1, 1), (9, 9)))
    study.work = study.work.with_areas({"astronaut.png": (drawn,)})
    study.save(tmp_path / "study")
    assert cli("study", tmp_path / "study", "--find", "face", "mouth", "--margin-deg", 0.5)[0] == 0
    dataset = sal.open_study(tmp_path / "study").dataset
    kept, mouth = dataset.areas["astronaut.png"]
    assert kept == drawn and mouth.model_labelled and mouth.contains(*MOUTH) and dataset.area_rule.margin_deg == 0.5
