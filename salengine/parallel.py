"""Running a function over many items on a few threads, in order and in bounded memory."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

WORKERS = min(8, os.cpu_count() or 1)


def ordered_map(
    function: Callable[[T], R], items: Iterable[T], workers: int = WORKERS, ahead: Callable[[], int] = lambda: 0
) -> Iterator[R]:
    """Like `map`, computing as many results ahead as there are workers, or as `ahead` asks for if that is more.

    `Executor.map` would hold them all.
    """
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > max(workers, ahead()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def numpy_on_one_thread() -> Iterator[None]:
    """NumPy's threads spin after each of our small products, on the cores that torch or the next image needs."""
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController().select(user_api="blas")
    # On Arm, torch has a BLAS of its own.
    paths = [
        pool["filepath"]
        for pool in pools.info()
        if {"torch", "torch.libs"}.isdisjoint(Path(pool["filepath"]).parts[-3:])
    ]
    with pools.select(filepath=paths).limit(limits=1):
        yield
