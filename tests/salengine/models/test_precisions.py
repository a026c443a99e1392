"""Every model gives the same map in each precision that some computer would choose."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

from salengine.models import processor
from salengine.models.built_in import CATALOGUE
from salengine.models.catalogue import load_model
from salengine.models.running import predict

MODELS = [*(entry.name for entry in CATALOGUE if not entry.needs), "rarity:resnet18.a1_in1k"]


@pytest.fixture(scope="module")
def densities(tmp_path_factory):
    """Gives every model's density of one photo in a precision. The models share their networks' passes."""
    folder = tmp_path_factory.mktemp("precisions")
    Image.fromarray(data.astronaut()[:256]).save(photo := folder / "photo.png")

    def compute(precision):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SALSTUDIO_HOME", str(folder))
            patch.setenv("SALSTUDIO_PRECISION", precision)
            # Models are kept by their settings, so this one gets networks that no other test has loaded.
            patch.setenv("SALSTUDIO_WEIGHTS_FOLDER", str(folder))
            # So "auto" is integers for DeepRARE, and float32 for the rest.
            patch.setattr(processor, "has_int8", lambda: True)
            patch.setattr(processor, "has_bfloat16", lambda: False)
            models = {name: load_model(name) for name in MODELS}
            return {name: m.readout().log_density(predict(m, photo).map, (256, 512)) for name, m in models.items()}

    return compute


@pytest.mark.parametrize("precision", ["auto", "bfloat16", "float16"])
def test_every_model_agrees_with_float32(densities, precision, any_precision):
    exact, rounded = densities("float32"), densities(precision)
    assert not np.array_equal(exact["deeprare"], rounded["deeprare"])
    for name in MODELS:
        p, q = np.exp(exact[name]), np.exp(rounded[name])
        assert np.corrcoef(p.ravel(), q.ravel())[0, 1] > 0.995, name
        # What viewers who follow the exact density would cost the other, in bits.
        assert (p * (exact[name] - rounded[name])).sum() / np.log(2) < 0.005, name
