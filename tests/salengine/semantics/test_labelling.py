import numpy as np
import pytest
from PIL import Image
from skimage import data

from salengine.data.images import Stimulus
from salengine.data.regions import Vocabulary, concept_masks, open_regions
from salengine.errors import UserError
from salengine.semantics.labelling import automatic_regions, merge_sources


def plain(folder, *colours):
    for colour in colours:
        Image.new("RGB", (80, 60), colour).save(folder / f"{colour}.png")
    return [Stimulus.open(folder / f"{colour}.png") for colour in colours]


def labels(source):
    return [(stimulus.name, [region.label for region in regions]) for stimulus, regions in source]


def test_face_parts_lie_in_the_face_from_top_to_bottom(tmp_path):
    Image.fromarray(data.astronaut()[:256]).save(tmp_path / "a.png")
    regions = automatic_regions([Stimulus.open(tmp_path / "a.png")], ["faces"]).regions(0)
    assert [region.label for region in regions] == ["face", "eye", "eye", "nose", "mouth"]
    assert all(region.model_labelled for region in regions)
    face, *parts = (np.array(region.box) for region in regions)
    assert all((part[:2] > face[:2]).all() and (part[2:] < face[2:]).all() for part in parts)
    assert parts[0][1] < parts[2][1] < parts[3][1]


def test_every_basic_colour_gets_its_name(tmp_path):
    colours = ("black", "white", "gray", "red", "orange", "yellow", "green", "blue", "purple", "pink", "saddlebrown")
    found = [names for _, names in labels(automatic_regions(plain(tmp_path, *colours), ["colours"]))]
    assert found == [[{"orange": "orange color", "saddlebrown": "brown"}.get(name, name)] for name in colours]
    assert {Vocabulary.load().category(name) for (name,) in found} == {"color"}


def test_colours_need_a_real_area(tmp_path):
    image = np.full((600, 800, 3), (0, 0, 255), np.uint8)
    image[:300, :400] = (255, 0, 0)
    image[500:520, 500:520] = (0, 255, 0)
    Image.fromarray(image).save(tmp_path / "a.png")
    ((stimulus, regions),) = automatic_regions([Stimulus.open(tmp_path / "a.png")], ["colours"])
    names, coverage = concept_masks(regions, stimulus.shape, (2, 2), Vocabulary.load())
    assert names == ("blue", "red")
    np.testing.assert_allclose(coverage[1], [[1, 0], [0, 0]], atol=0.03)


def test_unusable_images_are_counted(tmp_path):
    stimuli = plain(tmp_path, "red", "green", "blue")
    before = automatic_regions(stimuli, ["colours"])
    assert before.fingerprint == automatic_regions(iter(stimuli), ["colours"]).fingerprint
    assert before.fingerprint != automatic_regions(stimuli).fingerprint
    stimuli[0].path.unlink()
    stimuli[1].path.write_text("no image")
    source = automatic_regions(stimuli, ["colours"])
    assert labels(source) == [("blue.png", ["blue"])]
    assert (source.skipped.missing, source.skipped.broken) == (1, 1)
    assert source.fingerprint != before.fingerprint


def test_merging(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "sky").mkdir()
    red, blue = plain(tmp_path / "images", "red", "blue")
    Image.new("1", (80, 60), 1).save(tmp_path / "sky/blue.png")
    drawn = open_regions(tmp_path / "sky", tmp_path / "images")
    automatic = automatic_regions([red, blue], ["colours"])
    merged = merge_sources(drawn, automatic)
    assert labels(merged) == [("blue.png", ["sky", "blue"]), ("red.png", ["red"])]
    assert [region.model_labelled for region in merged.regions(0)] == [False, True]
    assert list(merged.read(1)) == list(automatic)[:1]
    assert merged.fingerprint != merge_sources(drawn).fingerprint


def test_unknown_kind():
    with pytest.raises(UserError, match="Cannot label 'cats'"):
        automatic_regions([], ["faces", "cats"])
