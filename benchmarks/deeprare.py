"""DeepRARE's speed against the published method: a float32 VGG16, then an OpenCV loop over every channel."""

from __future__ import annotations

from unittest.mock import patch

import cv2
import numpy as np
import torch
from harness import data, duration, empty_home, seconds, show, show_speed_up
from torchvision.models.vgg import cfgs, make_layers

from salengine.data.images import find_images, load_image
from salengine.models.catalogue import load_model
from salengine.models.preprocessing import normalised
from salengine.models.rarity.deeprare import network_input
from salengine.models.weights import VGG16, load_weights
from salengine.progress import SILENT

IMAGES = 4


class Published:
    """The steps of Mancas, Kong and Gosselin (2020), one channel at a time, with our face feature."""

    def __init__(self, channels: list[int], scale: float):
        self.layers = make_layers(cfgs["D"])[:-1].eval()
        weights = load_weights(VGG16, prefix="features.")
        self.layers.load_state_dict({name.removeprefix("features."): value for name, value in weights.items()})
        self.channels, self.scale = channels, scale

    @torch.inference_mode()
    def network(self, image: np.ndarray) -> list[np.ndarray]:
        values, outputs = normalised([cv2.resize(image, (224, 224))], torch.device("cpu")).contiguous(), []
        for layer in self.layers:
            values = layer(values)
            if isinstance(layer, torch.nn.ReLU):
                outputs.append(values[0].numpy())
        return outputs

    def __call__(self, image: np.ndarray) -> np.ndarray:
        outputs = self.network(image)
        m = [enlarged(sum(map(channel_rarity, layer))) for layer in outputs]
        blocks = [fuse(m[i], m[i + 1]) for i in (0, 2)] + [fuse(fuse(m[i + 1], m[i + 2]), m[i]) for i in (4, 7, 10)]
        total = sum(map(scaled, blocks)) + self.scale * enlarged(bordered(outputs[10][self.channels].mean(0), 1))
        return scaled(cv2.resize(total, image.shape[1::-1], interpolation=cv2.INTER_CUBIC))


def channel_rarity(channel: np.ndarray) -> np.ndarray:
    first, second = (3, 3) if len(channel) > 50 else (2, 2) if len(channel) > 14 else (1, 2)
    levels = scaled(bordered(channel, first), 255)
    counts = cv2.calcHist([levels], [0], None, [11], [0, 256])
    rarity = scaled(cv2.calcBackProject([levels], [0], -np.log(counts / levels.size + 1e-4), [0, 256], 1))
    rarity = bordered(rarity * peakedness(rarity), second) ** 2
    return peakedness(rarity) * scaled(rarity)


def bordered(values: np.ndarray, width: int) -> np.ndarray:
    return cv2.copyMakeBorder(values[width:-width, width:-width], *(width,) * 4, cv2.BORDER_CONSTANT, value=0)


def scaled(values: np.ndarray, top: float = 1) -> np.ndarray:
    return cv2.normalize(values, None, 0, top, cv2.NORM_MINMAX)


def peakedness(values: np.ndarray) -> float:
    return (cv2.minMaxLoc(values)[1] - cv2.mean(values)[0]) ** 2


def enlarged(values: np.ndarray) -> np.ndarray:
    return cv2.resize(values, (240, 240), interpolation=cv2.INTER_AREA)


def fuse(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return sum(part * peakedness(part) for part in (scaled(a), scaled(b)))


def main() -> None:
    images = [load_image(path) for path in find_images(data("osie") / "stimuli")[:IMAGES]]
    model = load_model("deeprare")
    [part] = model.parts
    network, published = part.network(SILENT), Published(part.face_channels, model.scales["face-feature"])

    def ours(image: np.ndarray) -> np.ndarray:
        [prediction] = model.compute([part.compute([network_input(image)], SILENT)], SILENT)
        return model.raw_map(prediction.map, image.shape[:2])

    def each(function: object) -> float:
        return seconds(lambda: [function(image) for image in images], repeats=3) / len(images)

    agreement = np.corrcoef(ours(images[0]).ravel(), published(images[0]).ravel())[0, 1]
    show("Correlation of the two maps", f"{agreement:.5f}", target="0.99", met=agreement >= 0.99)
    target = 8 if network.hardware.dtype == torch.bfloat16 else 3.5
    show_speed_up(f"DeepRARE per image ({network.hardware})", each(ours), each(published), "published method", target)
    plain = each(published.network)
    with torch.inference_mode():
        activations = list(network.activations([network_input(images[0])]))
    with patch.object(network, "activations", lambda _: activations):
        rest = each(ours)
    measured = f"{duration(rest)}, {rest / plain:.3f} of a pass"
    show("Everything but the network", measured, f"plain VGG16: {duration(plain)}", "under 0.1", rest < plain / 10)


if __name__ == "__main__":
    with empty_home():
        main()
