"""The one choice of device and precision that all models share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch

from ..errors import UserError
from ..settings import Settings

T = TypeVar("T")
R = TypeVar("R")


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
            except RuntimeError as error:
                if not out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise UserError(
                        f"The {self.device.type} device has too little free memory for one image. "
                        "Close other programs, or set the device to cpu."
                    ) from error
                self.batch = len(batch) // 2
        return results


def out_of_memory(error: RuntimeError) -> bool:
    # MPS raises a plain RuntimeError.
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


def choose_hardware() -> Hardware:
    """The fastest device present, in half precision where it is fast at that, unless the settings say otherwise."""
    settings = Settings.load()
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    name = next(name for name in present if present[name]) if settings.device == "auto" else settings.device
    if not present[name]:
        raise UserError(f"The device is set to {name}, but torch finds none here. Set it to auto or cpu.")
    dtype = _half_type(name) if settings.precision == "auto" else torch.float32
    # A CPU gains nothing from a batch, whose activations only overflow its caches.
    return Hardware(torch.device(name), dtype, {"cuda": 32, "mps": 8, "cpu": 1}[name])


def _half_type(device: str) -> torch.dtype:
    if device == "cuda":
        major = torch.cuda.get_device_capability()[0]
        return torch.bfloat16 if major >= 8 else torch.float16 if major == 7 else torch.float32
    if device == "mps":
        return torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
