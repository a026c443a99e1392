import numpy as np
import pytest
import torch
from PIL import Image
from skimage import data

from salengine.data.images import Stimulus, load_image
from salengine.data.samples import odd_one_out
from salengine.errors import UserError
from salengine.models import maps
from salengine.models.catalogue import load_model
from salengine.models.detectors import Detection
from salengine.models.detectors.box_maps import box_map
from salengine.models.device import Hardware
from salengine.models.onnx_graphs import Graph
from salengine.models.preprocessing import normalised
from salengine.models.rarity import vgg_torch
from salengine.models.rarity.deeprare import VggRarity, level_maps, network_input
from salengine.models.rarity.layers import bin_layer, rarity_maps
from salengine.models.rarity.patches import vector_rarity
from salengine.models.rarity.vgg import FloatVgg, IntegerVgg, read_layers
from salengine.models.rarity.winograd import Winograd
from salengine.models.running import predict
from salengine.progress import SILENT
from salengine.settings import resource


def saved(pixels, folder):
    Image.fromarray(pixels).save(folder / "image.png")
    return Stimulus.open(folder / "image.png")


def peak(values, shape):
    """(x, y) on an image of that shape."""
    row, column = np.unravel_index(values.argmax(), values.shape)
    return (column + 0.5) * shape[1] / values.shape[1], (row + 0.5) * shape[0] / values.shape[0]


@pytest.mark.parametrize("network", [IntegerVgg, FloatVgg])
def test_level_maps_match_the_published_program(shared, network):
    paths = sorted((shared / "deeprare_expected").glob("*.npy"))
    images = [network_input(load_image(shared / "osie" / "stimuli" / f"{path.stem}.jpg")) for path in paths]
    assert len(paths) == 10
    for path, rarity in zip(paths, network(read_layers(SILENT)).rarity(images), strict=True):
        for level, expected in zip(level_maps(rarity.maps), np.load(path), strict=True):
            assert np.corrcoef(maps.resize(level, expected.shape).ravel(), expected.ravel())[0, 1] >= 0.99


@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_the_gpus_rarity_equals_the_cpus(dtype):
    random = np.random.default_rng(0)
    shapes = (112, 112, 5), (28, 28, 24), (14, 14, 40)
    values = [(12 * random.normal(size=(2, *shape)).clip(0, 4) ** 2).astype(dtype) for shape in shapes]
    values[1][..., 3] = 0
    batched = vgg_torch.rarity_maps([vgg_torch.bin_layer(torch.from_numpy(layer)) for layer in values])
    for image in range(2):
        compiled = rarity_maps([bin_layer(layer[image]) for layer in values])
        for ours, theirs in zip(compiled, batched, strict=True):
            assert theirs.max() > 0
            np.testing.assert_allclose(ours, theirs[image], rtol=1e-3, atol=1e-5)


def test_a_gpu_never_waits_for_the_host_within_a_batch():
    """Tensors on the meta device have no values, so any copy to the host or mixing of devices raises."""
    hardware = Hardware(torch.device("meta"), torch.bfloat16, 32)
    pixels = normalised([np.zeros((224, 224, 3), np.uint8)] * 32, hardware.device)
    outputs = vgg_torch.TorchVgg(read_layers(SILENT), hardware).on_device(pixels)
    assert [len(output) for output in outputs] == [32] * 14 and all(output.is_meta for output in outputs)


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
    ("model", "feature", "precision"),
    [
        ("rare", "colour", "auto"),
        ("rare", "orientation", "auto"),
        ("deeprare", "size", "auto"),
        ("deeprare", "size", "float32"),
        ("rarity:resnet18.a1_in1k+dinov2", "colour", "float32"),
        ("rarity:resnet18.a1_in1k+dinov2", "colour", "bfloat16"),
    ],
)
def test_the_odd_one_pops_out(tmp_path, model, feature, precision, monkeypatch, any_precision):
    monkeypatch.setenv("SALSTUDIO_PRECISION", precision)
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
    values, weight, bias = torch.randn(5, *shape), torch.randn(7, 5, 3, 3), torch.randn(7)
    expected = torch.nn.functional.conv2d(values, weight, bias, padding=1).relu().permute(1, 2, 0)
    convolution = Winograd(weight.numpy(), bias.numpy(), Graph(resource("graphs") / "matmul.onnx"))
    np.testing.assert_allclose(convolution(values.permute(1, 2, 0).contiguous().numpy()), expected, atol=1e-3)


def test_a_box_is_a_gaussian_cut_to_it():
    values = box_map([Detection("face", 20, 10, 62, 32, 0.8)], (100, 200), (50, 100))
    assert values[10, 20] == pytest.approx(0.8) and 0 < values[5, 10] < 0.1
    assert np.count_nonzero(values) == np.count_nonzero(values[5:16, 10:31]) == 11 * 21
