import numpy as np
import pytest
from matplotlib.path import Path

from salengine.data.regions import Region, Vocabulary, concept_masks, model_labelled_concepts


@pytest.fixture
def vocabulary():
    return Vocabulary.load()


def test_matches_painting_every_pixel(vocabulary):
    random = np.random.default_rng(0)
    painted = np.zeros((600, 800), bool)
    blob = np.zeros_like(painted)
    blob[100:300, 50:400] = random.random((200, 350)) < 0.3
    outline = random.uniform(-50, 850, (9, 2))
    regions = [Region.from_mask("dog", blob), Region.from_polygons("puppy", [outline])]
    painted |= blob
    painted |= Path(outline).contains_points(np.indices((600, 800))[::-1].reshape(2, -1).T + 0.5).reshape(600, 800)
    for x, y, width, height in random.integers(1, 300, (5, 4)):
        regions.append(Region.from_corner("Dogs", x, y, width, height))
        painted[y : y + height, x : x + width] = True
    names, coverage = concept_masks(regions, (600, 800), (30, 40), vocabulary)
    assert names == ("dog",)
    assert coverage.dtype == np.float32
    np.testing.assert_allclose(coverage[0], painted.reshape(30, 20, 40, 20).mean((1, 3)), atol=0.003)


@pytest.mark.parametrize(
    "region",
    [
        Region("eye", (101, 101, 102, 102)),
        Region.from_polygons("eye", [[101, 101, 102, 101, 102, 102, 101, 102]]),
        Region.from_mask("eye", np.ones((1, 1), bool), (101, 101, 102, 102)),
    ],
)
def test_one_pixel_of_a_large_image_keeps_its_area(vocabulary, region):
    _, coverage = concept_masks([region], (3000, 4000), (7, 9), vocabulary)
    assert coverage[0, 0, 0] == pytest.approx(63 / 12e6, 1e-3)
    assert np.count_nonzero(coverage) == 1


def test_concepts_without_area_are_left_out(vocabulary):
    regions = [
        Region("dog", (5, 5, 5, 9)),
        Region.from_polygons("cat", [[50, 50, 60, 50, 60, 60]]),
        Region(" ", (0, 0, 5, 5)),
    ]
    for given in (regions, []):
        names, coverage = concept_masks(given, (10, 10), (2, 3), vocabulary)
        assert (names, coverage.shape) == ((), (0, 2, 3))


def test_model_labelled_concepts(vocabulary):
    regions = [Region("cats", (0, 0, 1, 1)), Region("Dogs", (0, 0, 1, 1), model_labelled=True)]
    assert model_labelled_concepts(regions, vocabulary) == {"dog"}
