"""What this computer offers the product, and what it lacks."""

from __future__ import annotations

import platform
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from . import system_libraries
from .errors import Cancelled, UserError
from .models.catalogue import DEFAULT_MODEL, MISSING_PYSALIENCY, has_pysaliency, load_model
from .models.device_benchmark import benchmark as run_benchmark
from .models.factorized.architecture import DINOV2_SMALL, RESNET
from .models.weights import DETR, VGG16, local_weights, weights_file
from .progress import SILENT, Progress
from .settings import cache_folder, data_folder

_WEIGHTS = {DINOV2_SMALL: "default", VGG16: "DeepRARE", RESNET: "the ResNet architectures", DETR: "object labels"}
_BENCHMARKED = {"default": 10, "deeprare": 10, "deeprare-plus": 1}
"""Between them they use every network that predicts. The numbers are how many batches are timed."""


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    fine: bool = True

    def __str__(self) -> str:
        return f"{'ok' if self.fine else 'PROBLEM':8}{self.subject}: {self.text}"


def examine(benchmark: bool = False, progress: Progress = SILENT) -> list[Finding]:
    """Only the benchmark downloads anything. A check that fails is a finding, and the others go on."""
    checks: dict[str, Callable[[], str]] = {
        "Saliency Studio": lambda: (
            f"{version('saliency-studio')}, Python {platform.python_version()}, {platform.platform()}"
        ),
        "Device": _device,
        "Shipped model": _shipped_model,
        **{f"Weights for {use}": partial(_weights, repository) for repository, use in _WEIGHTS.items()},
        "Face and text detectors": _detectors,
        "pysaliency": lambda: "installed" if has_pysaliency() else f"not installed, and optional. {MISSING_PYSALIENCY}",
        **({"System libraries": _libraries} if sys.platform == "linux" else {}),
        "Data folder": lambda: _folder(data_folder()),
        "Cache folder": lambda: _folder(cache_folder()),
    }
    if benchmark:
        checks |= {f"Benchmark of {model}": partial(_benchmark, model, progress) for model in _BENCHMARKED}
    findings = []
    for subject, check in checks.items():
        try:
            progress.check()
            findings.append(Finding(subject, check()))
        except Cancelled:
            raise
        except Exception as error:  # A broken installation can raise anything.
            findings.append(Finding(subject, str(error), fine=False))
    return findings


def _device() -> str:
    import torch
    import torchvision

    from .models.device import choose_hardware, obstacle

    hardware = choose_hardware()
    torch.ones(2, 2, device=hardware.device).sum().item()
    text = f"{hardware}; torch {torch.__version__}, torchvision {torchvision.__version__}"
    if hardware.device.type == "cuda":
        return f"{text}; {torch.cuda.get_device_name()}"
    if (shutil.which("nvidia-smi") or torch.cuda.is_available()) and (reason := obstacle("cuda")):
        return f"{text}. There is an NVIDIA driver, but no GPU is used: {reason}."
    return f"{text}; {torch.get_num_threads()} threads"


def _shipped_model() -> str:
    from .semantics.alignment import required_alignment, with_bases

    model, bases = with_bases(load_model(DEFAULT_MODEL))
    return f"{len(bases):,} bases, {len(required_alignment(model).concepts)} concepts"


def _weights(repository: str) -> str:
    if not local_weights(repository):
        return f"{repository} will be downloaded when it is first needed"
    return f"{weights_file(repository)}, with the published hash"


def _benchmark(model: str, progress: Progress) -> str:
    from .models.device import choose_hardware

    images = max(5, min(_BENCHMARKED[model] * choose_hardware().batch, 128))
    result = run_benchmark(model, images, progress)
    if not result.agrees:
        raise UserError(f"{result} Set the precision to float32, or the device to cpu.")
    return str(result)


def _detectors() -> str:
    import numpy as np

    from .models.detectors import detect_pixels

    for kind in ("faces", "text"):
        detect_pixels(kind, np.zeros((64, 64, 3), np.uint8))
    return "working"


def _libraries() -> str:
    if missing := system_libraries.missing(x11=True):
        raise UserError(f"only the window is affected. {system_libraries.advice(missing)}")
    return "all that the window needs"


def _folder(folder: Path) -> str:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UserError(f"cannot write in {folder}: {error.strerror}. SALSTUDIO_HOME can name another.") from error
    return f"{folder}, {shutil.disk_usage(folder).free / 1e9:.1f} GB free"
