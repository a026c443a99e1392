"""Showing the progress of a long call on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from .progress import SILENT, Progress

_DELAY_S = 0.3
"""A stage that ends sooner shows no bar."""


class ProgressBars(Progress):
    """A bar for each stage in a terminal or a notebook, and one line for each in a log."""

    def __init__(self) -> None:
        super().__init__()
        self._stage = ""
        self._bar: tqdm | None = None

    def show(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            self.close()
            self._stage = stage
            if sys.stderr.isatty() or "ipykernel" in sys.modules:
                self._bar = tqdm(desc=stage, initial=done, leave=False, unit="", delay=_DELAY_S if total else 0)
            else:
                tqdm.write(f"{stage}...", file=sys.stderr)
        if self._bar is not None:
            self._bar.total = total or None
            self._bar.update(done - self._bar.n)
            if total and done == total:
                self.close()

    def publish(self, result: object) -> None:
        if line := getattr(result, "log_line", ""):
            tqdm.write(line, file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


@contextmanager
def reporting(progress: Progress | bool = True) -> Iterator[Progress]:
    """What a verb's `progress` argument stands for: True shows bars, and False shows nothing."""
    if isinstance(progress, Progress):
        yield progress
    elif not progress or sys.stderr is None:
        yield SILENT
    else:
        bars = ProgressBars()
        try:
            yield bars
        finally:
            # After Ctrl-C, this stops the threads that were reading ahead.
            bars.cancel()
            bars.close()
