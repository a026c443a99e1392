import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

import numpy as np
import pytest
import torch
from PIL import Image
from skimage import data

from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.models import built_in, catalogue
from salengine.models.catalogue import available_models, load_model
from salengine.models.running import predict


class StandIn(torch.nn.Module):
    """Takes and gives what `deepgaze_pytorch`'s networks do, fetches its weights as they do, and likes red."""

    url = ""

    def __init__(self, pretrained):
        super().__init__()
        assert pretrained
        self.gain = torch.hub.load_state_dict_from_url(self.url)["gain"]

    def forward(self, image, centerbias):
        assert image.shape == (1, 3, 684, 1024) and image.max() > 200 and centerbias.shape == (1, 684, 1024)
        assert centerbias.logsumexp((1, 2)).item() == pytest.approx(0, abs=1e-3)
        logits = (image[:, 0] - image[:, 2]) * self.gain + centerbias
        return (logits - logits.logsumexp((1, 2)))[:, None]


@pytest.fixture
def weights(tmp_path, monkeypatch):
    """Installs the stand-in, and gives the file that it downloads."""
    package, path = ModuleType("deepgaze_pytorch"), tmp_path / "deepgaze.pth"
    package.DeepGazeI = package.DeepGazeIIE = StandIn
    torch.save({"gain": torch.tensor(0.05)}, path)
    monkeypatch.setattr(StandIn, "url", path.as_uri())
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setitem(sys.modules, "deepgaze_pytorch", package)
    monkeypatch.setattr(built_in, "find_spec", lambda name: ModuleSpec(name, None))
    yield path
    catalogue._built_in.cache_clear()


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(data.astronaut()[::3, ::2]).save(tmp_path / "photo.png")
    return Stimulus.open(tmp_path / "photo.png")


def test_it_is_not_offered_where_it_is_not_installed(monkeypatch):
    monkeypatch.setattr(built_in, "find_spec", lambda name: None)
    assert "deepgaze-iie" not in [entry.name for entry in available_models()]
    with pytest.raises(UserError, match="deepgaze_pytorch"):
        load_model("deepgaze-iie")


@pytest.mark.parametrize("name", ["deepgaze-i", "deepgaze-iie"])
def test_it_downloads_and_runs_without_standard_streams(name, weights, photo, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    model = load_model(name)
    density = model.readout().log_density(predict(model, photo).map, photo.shape)
    red, _, blue = np.asarray(Image.open(photo.path))[np.unravel_index(density.argmax(), photo.shape)].tolist()
    assert red > blue + 100 and name in [entry.name for entry in available_models()]


def test_code_in_its_download_never_runs(weights, photo, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"gain": MakesAFolder()}, weights)
    with pytest.raises(UserError, match="more than tensors"):
        predict(load_model("deepgaze-i"), photo)
    assert not (tmp_path / "ran").exists()


def test_it_knows_mit1003_under_any_name(weights, shared, photo, tmp_path):
    original = sorted((shared / "mit1003" / "stimuli").iterdir())[0]
    with Image.open(original) as image:
        image.reduce(2).save(tmp_path / "renamed.png")
    named_so = Stimulus.open(photo.path.replace(tmp_path / "i1234567890.jpeg"))
    other = Stimulus.open(shared / "osie" / "stimuli" / "1001.jpg")
    stimuli = [Stimulus.open(tmp_path / "renamed.png"), named_so, other]
    assert load_model("deepgaze-iie").trained_on.among(stimuli) == {"renamed.png", "i1234567890.jpeg"}
