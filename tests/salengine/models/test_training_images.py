import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data

from salengine.data.images import Stimulus
from salengine.models.training_images import TrainingImages, fingerprints

PHOTOS = {"astronaut": data.astronaut, "cat": data.chelsea, "coffee": data.coffee, "rocket": data.rocket}


def saved(image, path, **options):
    image.save(path, **options)
    return Stimulus.open(path)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    return [saved(Image.fromarray(photo()), folder / f"{name}.jpg") for name, photo in PHOTOS.items()]


@pytest.mark.parametrize(
    ("name", "size", "options"),
    [
        ("a.png", None, {}),
        ("a.jpg", None, {"quality": 25}),
        ("a.webp", (225, 150), {}),
        ("a.jpg", (1200, 900), {}),
        ("a.bmp", (128, 128), {}),
    ],
)
def test_a_copy_in_another_format_or_size_is_recognised(originals, tmp_path, name, size, options):
    learned = TrainingImages(fingerprints(originals[:3]))
    for index, original in enumerate(originals):
        with Image.open(original.path) as image:
            copy = saved(image.resize(size or image.size), tmp_path / f"{index}{name}", **options)
        assert (copy in learned) == (index < 3)


def test_a_bare_digest_knows_only_the_same_file(originals, tmp_path):
    learned = TrainingImages([originals[0].digest()])
    with Image.open(originals[0].path) as image:
        copy = saved(image, tmp_path / "copy.png")
    gone = Stimulus("gone.png", tmp_path / "gone.png", 9, 9)
    assert learned.among([*originals, copy, gone]) == {"astronaut.jpg"}


def test_displays_of_one_template_are_told_apart(tmp_path):
    def page(place, name):
        image = Image.fromarray(data.coffee())
        ImageDraw.Draw(image).rectangle((40 + 45 * place, 200, 54 + 45 * place, 214), "blue")
        return saved(image, tmp_path / name)

    learned = TrainingImages(fingerprints(page(place, f"{place}.png") for place in range(0, 12, 2)))
    assert not learned.among(page(place, f"{place}.png") for place in range(1, 12, 2))
    assert page(4, "copy.bmp") in learned


def test_sparse_and_blank_displays_are_not_all_one_image(tmp_path):
    def dot(x, name):
        pixels = np.full((600, 800), 128, np.uint8)
        pixels[300:304, x : x + 4] = 255 if x else 128
        return saved(Image.fromarray(pixels), tmp_path / name)

    learned = TrainingImages(fingerprints([dot(200, "left.png"), dot(0, "blank.png")]))
    assert dot(200, "left.bmp") in learned and dot(500, "right.png") not in learned
    assert saved(Image.new("RGB", (800, 600), "red"), tmp_path / "red.png") not in learned
