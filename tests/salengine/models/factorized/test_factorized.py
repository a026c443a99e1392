import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image

from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.models import library
from salengine.models.catalogue import available_models, load_model
from salengine.models.factorized.architecture import BLOCKS, DINOV2_SMALL
from salengine.models.factorized.head import FactorizedHead
from salengine.models.factorized.vit import FrozenVit
from salengine.models.running import predict
from salengine.models.weights import load_weights


def test_the_head_is_equations_1_and_2_as_written():
    torch.manual_seed(0)
    head, features = FactorizedHead(8, 64), torch.randn(5, 8)
    torch.nn.init.normal_(head.readout)
    factorized = torch.sigmoid(features @ head.bases.T) @ head.bases
    torch.testing.assert_close(head(features), factorized @ head.readout)


def test_the_backbone_gives_timms_features():
    import timm

    model = timm.create_model(DINOV2_SMALL.removeprefix("timm/"), dynamic_img_size=True).eval()
    model.load_state_dict(weights := load_weights(DINOV2_SMALL))
    images = torch.randn(1, 3, 56, 84, generator=torch.Generator().manual_seed(0))
    with torch.inference_mode():
        theirs = model.forward_intermediates(images, [block - 1 for block in BLOCKS], intermediates_only=True)
        expected = torch.cat(
            [torch.nn.functional.layer_norm(t.permute(0, 2, 3, 1), (384,), eps=1e-6) for t in theirs], -1
        )
        ours = FrozenVit(weights, BLOCKS, torch.device("cpu"), torch.float32)(images)
    torch.testing.assert_close(ours, expected, atol=2e-3, rtol=0)


def test_cached_features_give_the_same_map_as_pixels(world, home):
    model, stimulus = load_model(world.model), world.dataset().stimuli[0]
    cached = predict(model, stimulus).map
    shutil.rmtree(home / "cache")
    np.testing.assert_allclose(predict(model, stimulus).map, cached, atol=0.03)


@pytest.mark.parametrize("size", [(1, 1), (9, 700), (900, 30), (333, 334)])
def test_any_aspect_ratio_gives_a_density(world, tmp_path, size):
    Image.effect_noise(size, 40).save(tmp_path / "a.png")
    model, stimulus = load_model(world.model), Stimulus.open(tmp_path / "a.png")
    density = np.exp(model.readout().log_density(predict(model, stimulus).map, stimulus.shape))
    assert density.shape == size[::-1]
    assert density.sum() == pytest.approx(1, abs=1e-3)


def test_the_centre_bias_can_be_switched_off_or_named(world):
    model = load_model(world.model)
    assert np.ptp(model.readout(None, "NONE").logits(np.zeros((6, 8), np.float32), (60, 80))) == 0
    with pytest.raises(UserError, match="shapes, none"):
        model.readout(None, "osie")


def edit_card(folder, **changes):
    (folder / "model.json").write_text(json.dumps(json.loads((folder / "model.json").read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"junk"), "damaged"),
        (lambda folder: (folder / "weights.safetensors").unlink(), "Cannot read"),
        (lambda folder: (folder / "model.json").write_text("{"), "not valid JSON"),
        (lambda folder: edit_card(folder, format=99), "Please update"),
        (lambda folder: edit_card(folder, priors=[]), "damaged"),
        (lambda folder: edit_card(folder, architecture={"name": "dinov2"}), "damaged"),
    ],
)
def test_a_damaged_model_is_refused_and_not_imported(world, tmp_path, damage, reason):
    damage(folder := shutil.copytree(world.model, tmp_path / "m"))
    with pytest.raises(UserError, match=reason):
        library.import_model(folder)
    assert library.installed_models() == []


def test_the_library_imports_renames_exports_and_removes(world, cli, tmp_path):
    assert [cli("models", "--import", world.aligned)[1] for _ in range(2)] == ["aligned\n", "aligned-2\n"]
    assert cli("models", "--rename", "aligned", "<b>Mine</b>")[0] == 0
    assert ("aligned", "<b>Mine</b>") in [(entry.name, entry.title) for entry in available_models()]
    assert cli("models", "--export", "aligned", tmp_path / "out")[0] == 0
    assert cli("models", "--export", "aligned", tmp_path / "out")[0] == 2
    assert cli("models", "--remove", "aligned")[0] == 0
    assert cli("models", "--remove", "../..")[0] == 2
    assert [model.name for model in library.installed_models()] == ["aligned-2"]
    assert "disc" in json.loads(cli("weights", tmp_path / "out", "--json")[1])["concepts"]
