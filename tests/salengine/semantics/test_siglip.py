"""The expected numbers are every 96th of the outputs of `SiglipModel` in Hugging Face's transformers 5.27."""

import numpy as np
from skimage import data

from salengine.models.device import choose_hardware
from salengine.progress import SILENT
from salengine.semantics.siglip import TextTower, VisionTower


def test_the_text_tower_agrees_with_the_reference():
    [vector] = TextTower(choose_hardware(), SILENT)(["a photo of a Zebra-crossing, café 顔!."])
    expected = [0.0067, 0.0271, -0.0006, 0.0107, 0.0264, -0.03, -0.0037, -0.0101]
    np.testing.assert_allclose(vector[::96].cpu(), expected, atol=0.002)


def test_the_vision_tower_agrees_with_the_reference():
    patches = VisionTower(choose_hardware(), SILENT).patches(data.astronaut()[:224, 100:324]).float().cpu()
    mean = [0.183, -0.035, 0.279, 0.071, -0.67, 0.198, -1.444, 1.07]
    np.testing.assert_allclose(patches.mean((0, 1))[::96], mean, atol=0.05)
    np.testing.assert_allclose(
        patches[7, 9, ::96], [0.26, -0.206, 1.656, -0.287, -0.354, -1.478, -2.001, 0.598], atol=0.3
    )
