"""DeepGaze I and IIE, through their authors' `deepgaze_pytorch` package, which fetches its own weights."""

from __future__ import annotations

import io
import os
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..data.images import Rgb, Stimulus, load_image
from ..errors import UserError
from ..progress import Progress
from ..settings import resource
from . import maps
from .base import IdentityReadout, Lazy, Model, Prediction, Readout
from .centerbias import shipped_centre_bias
from .training_images import TrainingImages

_SIDE = 1024
"""MIT1003's longer side, which the networks were trained at."""
_MIT1003_NAMES = r"(i\d{7,10}|i\w*(static|seq)_\w+|syntheticData\d+)\.\w+"
"""We have fingerprints of 753 of its 1,003 images, and know the others by these names."""
_SALICON_NAMES = r"COCO_(train|val)2014_\d{12}\.\w+"
_WEIGHTS_ONLY = "TORCH_FORCE_WEIGHTS_ONLY_LOAD"


class DeepGaze(Model):
    def __init__(self, name: str, network: str):
        self.name, self.version, self._class = name, f"{name}/1", network
        mit1003 = (resource("calibrations") / "mit1003-images.txt").read_text().split()
        names = f"{_MIT1003_NAMES}|{_SALICON_NAMES}" if network == "DeepGazeIIE" else _MIT1003_NAMES
        self.trained_on = TrainingImages(mit1003, names)
        self._network = Lazy(self._load_network)

    def prepare(self, stimulus: Stimulus) -> Rgb:
        image = load_image(stimulus.path, 2 * _SIDE)
        height, width = (max(64, round(side * _SIDE / max(stimulus.shape))) for side in stimulus.shape)
        return maps.resize(image, (height, width)).round().astype(np.uint8)

    def compute(self, prepared: Sequence[Rgb], progress: Progress) -> list[Prediction]:
        import torch

        hardware, network = self._network(progress)

        @torch.inference_mode()
        def run(images: Sequence[Rgb]) -> list[Prediction]:
            [image] = images
            shape = image.shape[:2]
            pixels = torch.tensor(image, dtype=torch.float32, device=hardware.device).permute(2, 0, 1)
            centre_bias = torch.tensor(maps.log_density(shipped_centre_bias(), shape), device=hardware.device)
            log_density = network(pixels[None], centre_bias[None]).reshape(shape).cpu().numpy()
            # The networks end in a wide blur, so half the size loses nothing.
            return [Prediction(maps.resize(log_density, maps.fit_within(shape, _SIDE // 2)))]

        return hardware.in_batches(run, prepared)

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Readout:
        return IdentityReadout()

    def _load_network(self, progress: Progress) -> Any:
        from .device import choose_hardware

        hardware = choose_hardware()
        hardware.batch = 1
        progress.update(f"Loading {self._class}")
        try:
            with _tensors_only(), _quiet():
                network = getattr(import_module("deepgaze_pytorch"), self._class)(pretrained=True)
        except pickle.UnpicklingError as error:
            raise UserError(
                f"The downloaded weights of {self._class} hold more than tensors, so they were not opened. "
                "Delete them from torch's folder hub/checkpoints, and try again."
            ) from error
        except (ImportError, OSError) as error:
            raise UserError(
                f"deepgaze_pytorch cannot load {self._class}: {error}. Its weights come from GitHub."
            ) from error
        return hardware, network.to(hardware.device).eval()


@contextmanager
def _tensors_only() -> Iterator[None]:
    """torch.hub unpickles its downloads, which runs any code in them. This variable overrules it."""
    before = os.environ.get(_WEIGHTS_ONLY)
    os.environ[_WEIGHTS_ONLY] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ[_WEIGHTS_ONLY]
        else:
            os.environ[_WEIGHTS_ONLY] = before


@contextmanager
def _quiet() -> Iterator[None]:
    """torch.hub prints, though standard output is for results, and a window on Windows has neither stream."""
    with redirect_stdout(io.StringIO()), redirect_stderr(sys.stderr or io.StringIO()):
        yield
