import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from skimage import data

from salengine.models import processor
from salengine.models.catalogue import load_model
from salengine.models.factorized.graph_inference import GraphInference
from salengine.models.factorized.network import Inference
from salengine.progress import SILENT


def test_the_graphs_are_those_of_the_torch_network(monkeypatch):
    """If this fails after a change to the network or to the shipped architecture, run recipes/graphs.py."""
    monkeypatch.setenv("SALSTUDIO_PRECISION", "float32")
    trained = load_model("default").trained
    images = [[data.astronaut()[:height, :width]] for height, width in ((252, 308), (448, 42), (14, 14))]
    expected = Inference(trained, SILENT).predict(images)
    for found, wanted in zip(GraphInference(trained, "float32", SILENT).predict(images), expected, strict=True):
        np.testing.assert_allclose(found[0], wanted[0], atol=0.02)
        np.testing.assert_allclose(found[1], wanted[1], atol=0.01)
    [(rounded, _)] = GraphInference(trained, "int8", SILENT).predict(images[:1])
    assert np.corrcoef(rounded.ravel(), expected[0][0].ravel())[0, 1] > 0.99


@pytest.mark.skipif(processor.may_have_gpu(), reason="torch is asked whether there is a GPU")
def test_the_first_map_waits_for_no_slow_library(tmp_path):
    Image.fromarray(data.chelsea()).save(tmp_path / "cat.jpg")
    script = "import sys, salengine.cli; assert not salengine.cli.main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, "predict", tmp_path / "cat.jpg", "--out", tmp_path / "maps"]
    imported = set(subprocess.check_output(command, text=True).split())
    assert "onnxruntime" in imported and imported.isdisjoint({"torch", "scipy", "pandas", "matplotlib", "numba"})
