import numpy as np
import pytest
import torch
from PIL import Image
from skimage import data

from salengine.data.images import Stimulus
from salengine.data.samples import odd_one_out
from salengine.errors import UserError
from salengine.models import maps
from salengine.models.catalogue import load_model
from salengine.models.detectors import Detection
from salengine.models.detectors.box_maps import box_map
from salengine.models.rarity.deeprare import LEVELS, VggRarity
from salengine.models.rarity.layers import bin_layer, rarity_maps
from salengine.models.rarity.patches import vector_rarity
from salengine.models.rarity.winograd import Winograd
from salengine.models.running import predict


def saved(pixels, folder):
    Image.fromarray(pixels).save(folder / "image.png")
    return Stimulus.open(folder / "image.png")


def peak(values, shape):
    """(x, y) on an image of that shape."""
    row, column = np.unravel_index(values.argmax(), values.shape)
    return (column + 0.5) * shape[1] / values.shape[1], (row + 0.5) * shape[0] / values.shape[0]


def test_level_maps_match_the_published_program(shared):
    for path in sorted((shared / "deeprare_expected").glob("*.npy")):
        layers = predict(load_model("deeprare"), shared / "osie" / "stimuli" / f"{path.stem}.jpg").layers
        for name, expected in zip(LEVELS, np.load(path), strict=True):
            assert np.corrcoef(maps.resize(layers[name], expected.shape).ravel(), expected.ravel())[0, 1] >= 0.99


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_gpus_path_gives_what_the_compiled_one_does(dtype):
    torch.manual_seed(0)
    layers = [
        (torch.randn(2, channels, side, side).relu() ** 2).to(dtype)
        for channels, side in ((5, 112), (24, 28), (40, 14))
    ]
    layers[1][:, 3] = 0
    compiled, plain = (rarity_maps([bin_layer(layer, how) for layer in layers], how) for how in (True, False))
    for ours, theirs in zip(compiled, plain, strict=True):
        assert theirs.max() > 0
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-5)


def test_variants_share_one_pass_and_find_the_face(tmp_path, monkeypatch):
    stimulus = saved(data.astronaut(), tmp_path)
    x, y = peak(predict(load_model("deeprare"), stimulus).layers["Face feature"], stimulus.shape)
    assert 170 < x < 280 and 60 < y < 190
    monkeypatch.setattr(VggRarity, "compute", None)
    found = predict(load_model("deeprare-face"), stimulus)
    x, y = peak(found.map, stimulus.shape)
    assert 170 < x < 280 and 60 < y < 190 and found.boxes[0].label == "face"
    assert "Face feature" not in found.layers and predict(load_model("deeprare-noface"), stimulus).boxes is None


@pytest.mark.parametrize(
    ("model", "feature"),
    [("rare", "colour"), ("rare", "orientation"), ("deeprare", "size"), ("rarity:resnet18.a1_in1k+dinov2", "colour")],
)
def test_the_odd_one_pops_out(tmp_path, model, feature):
    display = odd_one_out(feature, 1)
    x, y = peak(predict(load_model(model), saved(display.image, tmp_path)).map, display.image.shape)
    assert display.target[0] < x < display.target[2] and display.target[1] < y < display.target[3]


@pytest.mark.parametrize("name", ["no_such_net", "resnet18.no_such_weights"])
def test_an_unknown_backbone(tmp_path, name):
    with pytest.raises(UserError, match="timm has no"):
        predict(load_model(f"rarity:{name}"), saved(data.chelsea(), tmp_path))


def test_a_vector_is_as_rare_as_its_share():
    features = torch.eye(8)[0].repeat(1, 20, 20, 1)
    features[0, ::10, ::10] = torch.eye(8)[1]
    rarity = vector_rarity(features, by_direction=True)[0]
    assert rarity[5, 5] == pytest.approx(0, abs=0.02) and rarity[10, 10] == pytest.approx(-np.log(3 / 391), abs=0.1)
    assert vector_rarity(features, by_direction=False)[0] == pytest.approx(rarity, abs=0.25)


@pytest.mark.parametrize("shape", [(14, 14), (61, 57), (1, 3)])
def test_winograd_equals_the_plain_convolution(shape):
    values, weight, bias = torch.randn(2, 5, *shape), torch.randn(7, 5, 3, 3), torch.randn(7)
    expected = torch.nn.functional.conv2d(values, weight, bias, padding=1)
    torch.testing.assert_close(Winograd(weight, bias)(values), expected, atol=1e-3, rtol=0)


def test_a_box_is_a_gaussian_cut_to_it():
    values = box_map([Detection("face", 20, 10, 62, 32, 0.8)], (100, 200), (50, 100))
    assert values[10, 20] == pytest.approx(0.8) and 0 < values[5, 10] < 0.1
    assert np.count_nonzero(values) == np.count_nonzero(values[5:16, 10:31]) == 11 * 21
