"""The three encoders that Chen et al. study, on ResNet-50. Each maps (B, 3, H, W) images to (B, C, H/8, W/8)."""

from __future__ import annotations

import timm
import torch
from timm.layers.norm_act import freeze_batch_norm_2d
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import Architecture


def _resnet(output_stride: int, stages: tuple[int, ...]) -> nn.Module:
    """Batches of ten are too small to estimate statistics from, so batch norm keeps ImageNet's."""
    network = timm.create_model("resnet50", features_only=True, out_indices=stages, output_stride=output_stride)
    return freeze_batch_norm_2d(network)


def _convolution(inputs: int, outputs: int, size: int, dilation: int = 1) -> nn.Module:
    """Without the normalisation, the first steps on a ResNet's all-positive features silence most channels."""
    layer = nn.Conv2d(inputs, outputs, size, padding=dilation * (size // 2), dilation=dilation)
    return nn.Sequential(layer, nn.GroupNorm(1, outputs), nn.ReLU())


def _like(values: Tensor, other: Tensor) -> Tensor:
    return F.interpolate(values, other.shape[2:], mode="bilinear")


class DiNet(nn.Module):
    """A dilated backbone and a dilated inception module (Yang et al. 2020)."""

    def __init__(self, architecture: Architecture):
        super().__init__()
        width = architecture.width
        self.backbone = _resnet(8, (4,))
        self.reduce = _convolution(2048, width, 1)
        self.branches = nn.ModuleList(_convolution(width, width, 3, dilation) for dilation in (4, 8, 16))
        self.out = nn.Conv2d(4 * width, architecture.features, 3, padding=1)

    def forward(self, images: Tensor) -> Tensor:
        reduced = self.reduce(self.backbone(images)[0])
        near, middle, far = (branch(reduced) for branch in self.branches)
        return self.out(torch.cat([near, middle, far, near + middle + far], 1))


class Salicon(nn.Module):
    """One dilated backbone at full and at half size (Huang et al. 2015)."""

    def __init__(self, architecture: Architecture):
        super().__init__()
        self.backbone = _resnet(8, (4,))
        self.fine = _convolution(2048, architecture.width, 1)
        self.coarse = _convolution(2048, architecture.width, 1)
        self.out = nn.Conv2d(2 * architecture.width, architecture.features, 3, padding=1)

    def forward(self, images: Tensor) -> Tensor:
        fine = self.fine(self.backbone(images)[0])
        coarse = self.coarse(self.backbone(F.avg_pool2d(images, 2))[0])
        return self.out(torch.cat([fine, _like(coarse, fine)], 1))


class TranSalNet(nn.Module):
    """Transformer encoders on three stages, multiplied into an upsampling decoder (Lou et al. 2022)."""

    def __init__(self, architecture: Architecture):
        super().__init__()
        width = architecture.width
        self.backbone = _resnet(32, (2, 3, 4))
        self.context = nn.ModuleList(
            _Context(channels, width, -(-architecture.size // stride))
            for channels, stride in ((512, 8), (1024, 16), (2048, 32))
        )
        self.decode = nn.ModuleList(_convolution(width, width, 3) for _ in range(3))
        self.out = nn.Conv2d(width, architecture.features, 3, padding=1)

    def forward(self, images: Tensor) -> Tensor:
        *skips, deepest = (encode(stage) for encode, stage in zip(self.context, self.backbone(images), strict=True))
        values = self.decode[0](deepest)
        for decode, skip in zip(self.decode[1:], reversed(skips), strict=True):
            # Around 1, so that the deep path gets through before the skips have learned anything.
            values = decode(F.relu(_like(values, skip) * (1 + skip)))
        return self.out(values)


class _Context(nn.Module):
    """A 1x1 reduction, learned positions and two transformer layers."""

    def __init__(self, channels: int, width: int, side: int):
        super().__init__()
        self.reduce = nn.Conv2d(channels, width, 1)
        self.position = nn.Parameter(torch.zeros(width, side, side))
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(width, 4, 4 * width, 0.0, "gelu", batch_first=True, norm_first=True)
                for _ in range(2)
            )
        )

    def forward(self, values: Tensor) -> Tensor:
        values = self.reduce(values) + self.position[:, : values.shape[2], : values.shape[3]]
        return self.layers(values.flatten(2).mT).mT.reshape(values.shape)


ENCODERS = {"dinet": DiNet, "salicon": Salicon, "transalnet": TranSalNet}
