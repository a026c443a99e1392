"""Running a network on the CPU with ONNX Runtime, which loads in a fiftieth of torch's time and computes in integers.

The graphs in `resources/graphs` hold no weights. `recipes/graphs.py` writes them from the networks' definitions.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..settings import Settings
from . import processor

_ERRORS_ONLY = 3


def graph_precision() -> str | None:
    """Either "int8" or "float32". None if torch must run the network: on a GPU, or in a forced half precision."""
    settings = Settings.load()
    if settings.precision in ("bfloat16", "float16"):
        return None
    if settings.device != "cpu" and (settings.device != "auto" or processor.may_have_gpu()):
        from .device import choose_hardware

        if choose_hardware().device.type != "cpu":
            return None
    return "int8" if settings.precision == "auto" and processor.has_int8() else "float32"


class Graph:
    """Any thread may call it."""

    def __init__(self, file: Path, weights: Mapping[str, NDArray] | None = None):
        runtime = _import_runtime()
        options = runtime.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
        options.intra_op_num_threads = _thread_limit()
        # Threads that spin while they wait would take the cores from the work between two calls.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # The session may read these in place, so they live as long as it does.
        self._weights = {
            name: runtime.OrtValue.ortvalue_from_numpy(np.asarray(array, order="C"))
            for name, array in (weights or {}).items()
        }
        options.add_external_initializers(list(self._weights), list(self._weights.values()))
        self._session = runtime.InferenceSession(file.read_bytes(), options, providers=["CPUExecutionProvider"])
        self._inputs = [one.name for one in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray) -> list[NDArray]:
        return self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))


def _import_runtime() -> Any:
    # It reports to Microsoft unless this is set before it loads. The call does the same for older builds on Windows.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _thread_limit() -> int:
    """The limit that torch and NumPy obey, and that clusters set. 0 stands for one thread on each core."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() else 0
