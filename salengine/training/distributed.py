"""Training on several processes: those that `torchrun` starts, or just this one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch import distributed as dist

from ..models.device import Hardware

T = TypeVar("T")


@dataclass(frozen=True)
class Workers:
    """The processes split each batch, so a recipe means the same on any number of them. Rank 0 writes the files."""

    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def share(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.rank :: self.size]

    def all_reduce(self, tensors: Iterable[Tensor]) -> None:
        """Replace each tensor by its sum over the processes."""
        if self.size > 1:
            tensors = list(tensors)
            flat = torch.cat([tensor.flatten() for tensor in tensors])
            dist.all_reduce(flat)
            for tensor, total in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(total.view(tensor.shape))

    def broadcast(self, compute: Callable[[], T]) -> T:
        """A value that only the main process computes. Other machines need not see its disk."""
        box: list[Any] = [compute() if self.is_main else None]
        if self.size > 1:
            dist.broadcast_object_list(box)
        return box[0]


@contextmanager
def process_group(hardware: Hardware) -> Iterator[Workers]:
    """Join the other processes if `torchrun` started this one, each on a GPU of its own."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Workers()
        return
    on_cuda = hardware.device.type == "cuda"
    if on_cuda:
        # By index, since threads that read ahead have a current device of their own.
        hardware.device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(hardware.device)
    # The optimiser would import this later, and its default arguments would then hold the group for ever.
    # Threads of a group that is still held can abort the process as it exits.
    import_module("torch.distributed.nn")
    # The others wait while the main process runs phase 2 of a stage.
    dist.init_process_group("nccl" if on_cuda else "gloo", timeout=timedelta(hours=2))
    try:
        yield Workers(dist.get_rank(), dist.get_world_size())
    finally:
        dist.destroy_process_group()
