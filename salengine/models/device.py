"""The one choice of device and precision that all models share."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

from ..errors import SettingsProblem
from ..settings import Settings
from . import processor

T = TypeVar("T")
R = TypeVar("R")

_BATCHES = {"cuda": 32, "mps": 8, "cpu": 1}
"""From the fastest device to the slowest. A CPU gains nothing from a batch, which only overflows its caches."""


@dataclass
class Hardware:
    device: torch.device
    dtype: torch.dtype
    batch: int
    """Images in one pass. It shrinks when memory runs out."""

    def __str__(self) -> str:
        return f"{self.device.type}, {str(self.dtype).removeprefix('torch.')}"

    def in_batches(self, function: Callable[[Sequence[T]], list[R]], items: Sequence[T]) -> list[R]:
        """`function` over the items, a batch at a time, halving the batch for as long as it does not fit."""
        results: list[R] = []
        while len(results) < len(items):
            batch = items[len(results) : len(results) + self.batch]
            try:
                results += function(batch)
            except (RuntimeError, MemoryError) as error:
                if not out_of_memory(error):
                    raise
                if len(batch) == 1:
                    other = "" if self.device.type == "cpu" else ", or set the device to cpu"
                    raise SettingsProblem(
                        f"The {self.device.type} device has too little free memory for one image. "
                        f"Close other programs{other}."
                    ) from error
                self.batch = len(batch) // 2
        return results


def to_host(tensors: Sequence[torch.Tensor]) -> list[NDArray[np.float32]]:
    """The tensors as float32 arrays, in one copy, since each copy makes the host wait for the device."""
    joined = torch.cat([tensor.flatten().float() for tensor in tensors]).cpu()
    parts = joined.split([tensor.numel() for tensor in tensors])
    return [part.view(tensor.shape).numpy() for part, tensor in zip(parts, tensors, strict=True)]


def out_of_memory(error: Exception) -> bool:
    # Only CUDA's has a type of its own. MPS and the CPU's allocator raise a plain RuntimeError.
    signs = ("out of memory", "DefaultCPUAllocator", "bad_alloc", "bad allocation")
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(sign in str(error) for sign in signs)


def choose_hardware() -> Hardware:
    """The fastest device that works, in half precision where it is fast at that, unless the settings say otherwise."""
    settings = Settings.load()
    if settings.device == "auto":
        name = next(name for name in _BATCHES if not obstacle(name))
    elif reason := obstacle(settings.device):
        raise SettingsProblem(f"The device is set to {settings.device}, but {reason}. Set it to auto or cpu.")
    else:
        name = settings.device
    dtype = _half_type(name) if settings.precision == "auto" else getattr(torch, settings.precision)
    return Hardware(torch.device(name), dtype, _BATCHES[name])


def obstacle(device: str) -> str:
    """Why models cannot run on "cuda", "mps" or "cpu", as a clause. Empty if they can."""
    if device == "cpu":
        return ""
    if not (torch.cuda.is_available() if device == "cuda" else torch.backends.mps.is_available()):
        return "torch finds none here"
    if device == "cuda" and not _has_kernels(capability := torch.cuda.get_device_capability()):
        return (
            f"this build of torch (CUDA {torch.version.cuda}) has no kernels for a GPU of compute capability "
            f"{capability[0]}.{capability[1]}; pytorch.org has builds for other versions of CUDA"
        )
    return ""


def _has_kernels(capability: tuple[int, int]) -> bool:
    """Machine code (sm_86) runs on later GPUs of its own generation, and PTX (compute_86) on all later ones."""
    targets = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    if not targets:  # AMD's builds name theirs otherwise.
        return True
    return any(
        (int(major), int(minor)) <= capability and (kind == "compute" or int(major) == capability[0])
        for kind, major, minor in targets
    )


def _half_type(device: str) -> torch.dtype:
    if device == "cuda":
        major = torch.cuda.get_device_capability()[0]
        return torch.bfloat16 if major >= 8 else torch.float16 if major == 7 else torch.float32
    if device == "mps":
        return torch.float16
    return torch.bfloat16 if processor.has_bfloat16() else torch.float32
