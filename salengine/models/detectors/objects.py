"""COCO's 80 kinds of object, by DETR (Carion et al. 2020) on its published ResNet-50 weights."""

from __future__ import annotations

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torchvision.models import resnet50
from torchvision.ops import batched_nms, box_convert

from ...data.images import Rgb
from ...files import read_json
from ...progress import Progress
from ..device import choose_hardware
from ..weights import DETR, load_weights, weights_file
from .detection import Detection
from .layers import Layers
from .pixels import scaled

_PIXELS = 800 * 600
_LONGEST = 1333
_THRESHOLD = 0.7
_WIDTH, _HEADS, _LAYERS = 256, 8, 6
_MEAN, _DEVIATION = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]) * 255


class Detector:
    def __init__(self, progress: Progress):
        self._hardware = hardware = choose_hardware()
        weights = {name.removeprefix("model."): value for name, value in load_weights(DETR, progress).items()}
        self._labels = read_json(weights_file(DETR, progress, "config.json"))["id2label"]
        self._backbone = _backbone(weights).to(hardware.device, hardware.dtype).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        transformer = {
            name: value.to(hardware.device, hardware.dtype if name.startswith(("encoder", "input")) else torch.float32)
            for name, value in weights.items()
            if not name.startswith("backbone")
        }
        self._layers = Layers(transformer)

    @torch.inference_mode()
    def __call__(self, image: Rgb) -> list[Detection]:
        height, width = image.shape[:2]
        pixels = torch.from_numpy(
            scaled(image, min(math.sqrt(_PIXELS / (height * width)), _LONGEST / max(image.shape)))
        )
        x = ((pixels - _MEAN) / _DEVIATION).to(self._hardware.device, self._hardware.dtype)
        logits, boxes = self._transform(self._backbone(x[None].permute(0, 3, 1, 2))[0])
        # The last class is "no object".
        scores, classes = logits.softmax(1)[:, :-1].cpu().max(1)
        boxes = box_convert(boxes.cpu(), "cxcywh", "xyxy")
        found = []
        for index in batched_nms(boxes, scores, classes, 0.7).tolist():
            if scores[index] >= _THRESHOLD:
                x0, y0, x1, y1 = boxes[index].tolist()
                each = Detection(self._labels[str(int(classes[index]))], x0, y0, x1, y1, float(scores[index]))
                found.append(each.resized((1, 1), image.shape))
        return found

    def _transform(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Class logits, and boxes as centre and size in 0..1, for the 100 queries."""
        places = _place_codes(*features.shape[1:]).to(features.device)
        memory = self._layers.linear("input_projection", features.flatten(1).T)
        for layer in (f"encoder.layers.{index}" for index in range(_LAYERS)):
            placed = memory + places.to(memory.dtype)
            memory = self._feed_forward(layer, self._attend(f"{layer}.self_attn", memory, placed, placed, memory))
        # The decoder is cheap, and half precision would move its boxes by pixels.
        memory = memory.float()
        queries = self._layers.weights["query_position_embeddings.weight"]
        x = torch.zeros_like(queries)
        for layer in (f"decoder.layers.{index}" for index in range(_LAYERS)):
            x = self._attend(f"{layer}.self_attn", x, x + queries, x + queries, x)
            x = self._feed_forward(
                layer, self._attend(f"{layer}.encoder_attn", x, x + queries, memory + places, memory)
            )
        x = self._layers.norm("decoder.layernorm", x)
        hidden = self._layers.linear(
            "bbox_predictor.layers.1", self._layers.linear("bbox_predictor.layers.0", x).relu()
        ).relu()
        return self._layers.linear("class_labels_classifier", x), self._layers.linear(
            "bbox_predictor.layers.2", hidden
        ).sigmoid()

    def _attend(self, name: str, x: Tensor, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        mixed = self._layers.attention(name, (query[None], key[None], value[None]), _HEADS)[0]
        return self._layers.norm(f"{name}_layer_norm", x + self._layers.linear(f"{name}.out_proj", mixed))

    def _feed_forward(self, layer: str, x: Tensor) -> Tensor:
        hidden = self._layers.linear(f"{layer}.fc1", x).relu()
        return self._layers.norm(f"{layer}.final_layer_norm", x + self._layers.linear(f"{layer}.fc2", hidden))


def _backbone(weights: dict[str, Tensor]) -> nn.Module:
    """ResNet-50 without its classifier, and with each batch norm folded into the convolution before it."""
    with torch.device("meta"):
        network = resnet50().eval()
    del network.avgpool, network.fc
    prefix = "backbone.conv_encoder.model."
    network.load_state_dict(
        {name.removeprefix(prefix): value for name, value in weights.items() if name.startswith(prefix)}, assign=True
    )
    for parent in list(network.modules()):
        for (name, first), (norm_name, second) in pairwise(list(parent.named_children())):
            if isinstance(second, nn.BatchNorm2d):
                setattr(parent, name, nn.utils.fuse_conv_bn_eval(first, second))
                setattr(parent, norm_name, nn.Identity())
    return nn.Sequential(*network.children())


def _place_codes(height: int, width: int) -> Tensor:
    """(height * width, 256): interleaved sines and cosines of each cell's row, then of its column."""
    rates = 10000 ** -(torch.arange(_WIDTH // 4) / (_WIDTH // 4))
    angles = torch.cartesian_prod(*(torch.arange(1, side + 1) * (2 * math.pi / side) for side in (height, width)))
    angles = angles[..., None] * rates
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)
