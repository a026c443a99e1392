"""Roughly how long a recipe takes on this machine, from its arithmetic and a short trial of the device."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import cache

import torch
from torch.nn import functional as F

from ..data.dataset import Dataset
from ..models.device import choose_hardware
from ..models.factorized.architecture import BLOCKS, DINOV2_SMALL
from ..settings import Settings
from .readout import MAX_IMAGES
from .recipe import Recipe

_GFLOP = {"dinov2": 65, "dinet": 125, "salicon": 155, "transalnet": 45}
"""A backbone's forward pass at a size of 448, with allowance for its layers that run below a convolution's speed."""
_HEAD_GFLOP = 6
"""A step on one image at that size, for meaning or for one free network."""
_PATCHES = 768
"""Of a 4:3 image at that size."""
_OVERHEAD_S = 0.008
"""What each image of each pass costs on any device."""
_FINISHING_S = 0.035
"""Finding prototypes, or a ResNet's phase 2, for each image."""


def count_images(datasets: Sequence[Dataset], splits: Sequence[str] = ("train",)) -> int:
    return sum(d.splits.get(s.name) in splits or not d.splits for d in datasets for s in d.fixated)


def estimate_seconds(recipe: Recipe, images: int) -> float:
    """With no features cached, and without downloads."""
    network = recipe.architecture
    area = (network.size / 448) ** 2
    forward = _GFLOP[network.name] * area
    if network.frozen:
        views = 1 + recipe.mirror
        needed_mb = images * views * area * _PATCHES * len(BLOCKS) * network.block_width * 2 / 2**20
        cached = min(1, Settings.load().feature_cache_mb / max(needed_mb, 1))
        passes = cached * views + (1 - cached) * recipe.epochs
        backbone = forward * passes * (1 if network.backbone == DINOV2_SMALL else 3.5)
    else:
        frozen = min(recipe.frozen_epochs, recipe.epochs)
        backbone = forward * (frozen + 3.5 * (recipe.epochs - frozen) + 1 + 2 * recipe.keep_stages)
    hardware = choose_hardware()
    head = _HEAD_GFLOP * area * recipe.epochs * (1 + network.members)
    arithmetic = (backbone + head) / _gflops(hardware.device, hardware.dtype)
    return images * (arithmetic + _OVERHEAD_S * recipe.epochs) + min(images, MAX_IMAGES) * _FINISHING_S


def in_words(seconds: float) -> str:
    if seconds < 90:
        return "about a minute"
    return f"about {seconds / 60:.0f} minutes" if seconds < 5400 else f"about {seconds / 3600:.0f} hours"


@cache
def _gflops(device: torch.device, dtype: torch.dtype) -> float:
    batch = 1 if device.type == "cpu" else 16
    values, weight = (
        torch.ones(shape, device=device, dtype=dtype).contiguous(memory_format=torch.channels_last)
        for shape in ((batch, 256, 56, 56), (256, 256, 3, 3))
    )
    times = []
    for _ in range(8):
        start = time.perf_counter()
        F.conv2d(values, weight, padding=1)[0, 0, 0, 0].item()
        times.append(time.perf_counter() - start)
    return 2 * values.numel() * weight[0].numel() / min(times) / 1e9
