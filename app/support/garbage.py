"""Collecting garbage on the GUI thread, since a collection that starts on a worker would destroy Qt objects there."""

from __future__ import annotations

import gc
import sys

from pyqtgraph.util.garbage_collector import GarbageCollector


class Collector(GarbageCollector):
    """Sets aside what imports leave behind. With torch's objects in it, a full collection takes 0.3 s."""

    def __init__(self) -> None:
        self._modules = 0
        super().__init__(interval=0.1)

    def check(self) -> None:
        if len(sys.modules) == self._modules:
            super().check()
        else:
            self._modules = len(sys.modules)
            gc.freeze()
