"""The published programs that ours are timed against, on the same device and in float32."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from harness import seconds
from torchvision.models.vgg import cfgs, make_layers

from salengine.data.images import load_image
from salengine.models.catalogue import load_model
from salengine.models.device import choose_hardware
from salengine.models.preprocessing import normalised
from salengine.models.weights import VGG16, load_weights

DEEPGAZE = ("resnet50", "efficientnet_b5", "densenet201", "resnext50_32x4d")


class PublishedDeepRare:
    """The steps of Mancas, Kong and Gosselin (2020): VGG16, then OpenCV on each channel. The face feature is ours."""

    def __init__(self, channels: list[int], scale: float):
        self.layers = make_layers(cfgs["D"])[:-1].eval()
        weights = load_weights(VGG16, prefix="features.")
        self.layers.load_state_dict({name.removeprefix("features."): value for name, value in weights.items()})
        self.channels, self.scale, self.device = channels, scale, choose_hardware().device
        self.layers.to(self.device)

    @torch.inference_mode()
    def network(self, image: np.ndarray) -> list[np.ndarray]:
        values, outputs = normalised([cv2.resize(image, (224, 224))], self.device).contiguous(), []
        for layer in self.layers:
            values = layer(values)
            if isinstance(layer, torch.nn.ReLU):
                outputs.append(values[0].cpu().numpy())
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


def time_deeprare(paths: Sequence[Path]) -> tuple[float, np.ndarray]:
    """Seconds for an image from its file, and the first image's map."""
    model = load_model("deeprare")
    published = PublishedDeepRare(model.parts[0].face_channels, model.scales["face-feature"])
    first = published(load_image(paths[0]))
    return seconds(lambda: [published(load_image(path)) for path in paths], repeats=3) / len(paths), first


@torch.inference_mode()
def time_deepgaze_backbones() -> float:
    """Seconds for an image. That does not depend on the weights. Each gets the memory layout that suits it best."""
    device, total = choose_hardware().device, 0.0
    for name in DEEPGAZE:
        network, times = timm.create_model(name).eval(), []
        for layout in (torch.contiguous_format, torch.channels_last):
            network.to(device, memory_format=layout)
            image = torch.randn(1, 3, 384, 512, device=device).contiguous(memory_format=layout)
            times.append(seconds(lambda n=network, i=image: n.forward_features(i).sum().item(), 3, True))
        total += min(times)
    return total
