"""MTCNN (Zhang et al. 2016) in torch, on the weights of the `mtcnn` package.

A first network proposes boxes over an image pyramid; two larger ones each judge and refine those that remain.
"""

from __future__ import annotations

import joblib
import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torchvision.ops import nms

from ...data.images import Rgb
from ...progress import Progress
from ..device import Hardware, choose_hardware
from .detection import Detection, distinct
from .packaged import packaged_file
from .pixels import resized, scaled

_WINDOW = 12
_PYRAMID_STEP = 0.709
_CROPS_AT_ONCE = 128


class _Network:
    """Convolutions, each with a PReLU and perhaps a pooling, then a dense layer in the later stages, then heads."""

    def __init__(self, name: str, pools: tuple[int, ...], hardware: Hardware):
        # This pickle is part of an installed package, and as trusted as its code.
        arrays = joblib.load(packaged_file("mtcnn", f"assets/weights/{name}.lz4"))
        weights = [torch.from_numpy(array).to(hardware.device, hardware.dtype) for array in arrays]
        self._hardware = hardware
        self._convolutions = []
        for pool in pools:
            kernel, bias, slope, *weights = weights
            kernel = kernel.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)
            self._convolutions.append((kernel, bias, slope.flatten(), pool))
        self._dense = weights[:3] if weights[0].ndim == 2 else []
        heads = weights[len(self._dense) :]
        self._head = torch.cat([kernel.squeeze() for kernel in heads[::2]], 1).float(), torch.cat(heads[1::2]).float()

    def __call__(self, images: Rgb) -> tuple[Tensor, Tensor]:
        """For (n, height, width, 3) pixels: the chance of a face, and four box offsets followed by any landmarks."""
        x = torch.from_numpy(images).to(self._hardware.device).permute(0, 3, 1, 2)
        x = ((x - 127.5) / 128).to(self._hardware.dtype)
        for kernel, bias, slope, pool in self._convolutions:
            x = functional.prelu(functional.conv2d(x, kernel, bias), slope)
            if pool:
                x = functional.max_pool2d(x, pool, 2, ceil_mode=True)
        if self._dense:
            matrix, bias, slope = self._dense
            # The weights were trained on transposed images.
            x = functional.prelu(x.permute(0, 3, 2, 1).flatten(1) @ matrix + bias, slope)
        else:
            x = x.permute(0, 2, 3, 1)
        outputs = (x.float() @ self._head[0] + self._head[1]).cpu()
        return torch.sigmoid(outputs[..., -1] - outputs[..., -2]), outputs[..., :-2]


class Detector:
    longest_side = 1024
    smallest_face = 20
    """In pixels, once the image is shrunk to `longest_side`."""
    thresholds = (0.6, 0.7, 0.8)
    """Of the three networks."""

    def __init__(self, _progress: Progress):
        hardware = choose_hardware()
        self._proposer = _Network("pnet", (2, 0, 0), hardware)
        self._refiner = _Network("rnet", (3, 3, 0), hardware)
        self._judge = _Network("onet", (3, 3, 2, 0), hardware)

    @torch.inference_mode()
    def __call__(self, original: Rgb) -> list[Detection]:
        image = scaled(original, min(1, self.longest_side / max(original.shape)))
        boxes, scores, outputs = _examine(self._refiner, image, self._propose(image), 24, self.thresholds[1])
        boxes = _moved(boxes, outputs)[nms(boxes, scores, 0.7)]
        boxes, scores, outputs = _examine(self._judge, image, boxes, 48, self.thresholds[2])
        if not len(boxes):
            return []
        points = boxes[:, None, :2] + outputs[:, 4:].reshape(-1, 2, 5).mT * (boxes[:, 2:] - boxes[:, :2])[:, None]
        boxes = _moved(boxes, outputs)
        found = []
        for index in range(len(boxes)):
            x0, y0, x1, y1 = boxes[index].tolist()
            face = Detection("face", x0, y0, x1, y1, float(scores[index]), tuple(map(tuple, points[index].tolist())))
            found.append(face.resized(image.shape, original.shape))
        return distinct(found)

    def chance_of_face(self, image: Rgb, boxes: Tensor) -> Tensor:
        """The last network's judgement of each of (n, 4) boxes."""
        return _examine(self._judge, image, boxes, 48, -1)[1]

    def _propose(self, image: Rgb) -> Tensor:
        rows = [torch.empty(0, 9)]
        level = scaled(image, _WINDOW / self.smallest_face)
        while min(level.shape[:2]) >= _WINDOW:
            (scores,), (offsets,) = self._proposer(level[None])
            likely = scores > self.thresholds[0]
            corners = 2.0 * likely.nonzero().flip(1)
            stretch = torch.tensor([image.shape[1] / level.shape[1], image.shape[0] / level.shape[0]] * 2)
            boxes = torch.cat([corners, corners + _WINDOW], 1) * stretch
            rows.append(torch.column_stack([boxes, offsets[likely], scores[likely]])[nms(boxes, scores[likely], 0.5)])
            level = scaled(level, _PYRAMID_STEP)
        boxes, offsets, scores = torch.cat(rows).split(4, 1)
        return _moved(boxes, offsets)[nms(boxes, scores[:, 0], 0.7)]


def _examine(network: _Network, image: Rgb, boxes: Tensor, side: int, threshold: float) -> tuple[Tensor, ...]:
    """The squares around the boxes that the network takes for faces, with its scores and outputs."""
    if not len(boxes):
        return boxes, torch.empty(0), torch.empty(0, 4)
    sides = (boxes[:, 2:] - boxes[:, :2]).amax(1, keepdim=True).round().clamp(min=1)
    corners = ((boxes[:, :2] + boxes[:, 2:] - sides) / 2).round()
    squares = torch.cat([corners, corners + sides], 1)
    picture = Image.fromarray(image)  # Its crops may pass the edge.
    results = [
        network(np.stack([resized(np.asarray(picture.crop(square)), side, side) for square in part.int().tolist()]))
        for part in squares.split(_CROPS_AT_ONCE)
    ]
    scores, outputs = map(torch.cat, zip(*results, strict=True))
    kept = scores > threshold
    return squares[kept], scores[kept], outputs[kept]


def _moved(boxes: Tensor, offsets: Tensor) -> Tensor:
    return boxes + offsets[:, :4] * (boxes[:, 2:] - boxes[:, :2]).repeat(1, 2)
