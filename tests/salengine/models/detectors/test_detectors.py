import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from skimage import data
from torchvision.ops import box_iou

from salengine.data.images import Stimulus, load_image
from salengine.errors import UserError
from salengine.models import detectors
from salengine.models.detectors import detect, detect_pixels


def overlap(one, other):
    return float(box_iou(torch.tensor([one], dtype=torch.float), torch.tensor([other], dtype=torch.float)))


def test_a_face_and_its_points():
    face = detect_pixels("faces", data.astronaut()[:300])[0]
    assert overlap(face.box, (180, 65, 268, 175)) > 0.7
    np.testing.assert_allclose(face.landmarks, [(203, 101), (247, 103), (224, 126), (202, 141), (244, 143)], atol=6)


def test_results_are_in_the_files_pixels_and_cached_by_content(tmp_path, monkeypatch):
    Image.fromarray(data.astronaut()[:256]).resize((2560, 1280)).save(tmp_path / "a.jpg")
    found = detect("faces", Stimulus.open(tmp_path / "a.jpg"))
    assert overlap(found[0].box, (900, 325, 1340, 875)) > 0.7
    monkeypatch.setattr(detectors, "detect_pixels", lambda *_: ())
    assert detect("faces", Stimulus.open((tmp_path / "a.jpg").rename(tmp_path / "b.jpg"))) == found
    Image.new("RGB", (30, 30)).save(tmp_path / "b.jpg")
    assert [detect("faces", Stimulus.open(tmp_path / "b.jpg")) for _ in range(2)] == [(), ()]


@pytest.mark.parametrize("turns", [0, 1])
def test_text_is_found_and_a_fence_is_not(turns):
    image = Image.new("RGB", (640, 480), "white")
    draw = ImageDraw.Draw(image)
    draw.text((100, 80), "OPEN DAILY", "black", font_size=48)
    box = draw.textbbox((100, 80), "OPEN DAILY", font_size=48)
    for x in range(50, 600, 25):
        draw.rectangle((x, 300, x + 8, 460), "brown")
    (text,) = detect_pixels("text", np.rot90(np.array(image), turns))
    assert overlap(text.box, (box[1], 640 - box[2], box[3], 640 - box[0]) if turns else box) > 0.55


def test_objects_agree_with_coco(shared):
    content = json.loads((shared / "coco/instances_train2017.json").read_text())
    names = {category["id"]: category["name"] for category in content["categories"]}
    hits = []
    for image in content["images"][:4]:
        found = detect_pixels("objects", load_image(shared / "coco/images" / image["file_name"]))
        for truth in content["annotations"]:
            x, y, width, height = truth["bbox"]
            if truth["image_id"] == image["id"] and width * height > 64**2:
                alike = [each for each in found if each.label == names[truth["category_id"]]]
                hits.append(any(overlap(each.box, (x, y, x + width, y + height)) > 0.7 for each in alike))
    assert len(hits) >= 4
    assert np.mean(hits) >= 0.75


@pytest.mark.parametrize("kind", ["faces", "text"])
def test_blank_and_odd_images_on_threads(kind):
    images = [np.full((*shape, 3), 128, np.uint8) for shape in ((1, 1), (3, 3000), (200, 20))]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda image: detect_pixels(kind, image), images)) == [(), (), ()]


def test_unknown_kind():
    with pytest.raises(UserError, match="text, objects"):
        detect_pixels("cats", np.zeros((9, 9, 3), np.uint8))
