"""DeepGaze I and IIE, through their authors' `deepgaze_pytorch` package, which fetches its own weights."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..data.images import Rgb, Stimulus, load_image
from ..errors import UserError
from ..progress import Progress
from . import maps
from .base import Lazy, Model, Prediction, Readout
from .centerbias import AsItIs, shipped_centre_bias

_SIDE = 1024
"""MIT1003's longer side, which the networks were trained at."""


class _Trained(AsItIs):
    def __str__(self) -> str:
        return f"{super().__str__()}; it was trained on all of MIT1003, so scores on those images flatter it"


class DeepGaze(Model):
    def __init__(self, name: str, network: str):
        self.name, self.version, self._class = name, f"{name}/1", network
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
        return _Trained()

    def _load_network(self, progress: Progress) -> Any:
        from .device import choose_hardware

        hardware = choose_hardware()
        hardware.batch = 1
        progress.update(f"Loading {self._class}")
        try:
            network = getattr(import_module("deepgaze_pytorch"), self._class)(pretrained=True)
        except (ImportError, OSError) as error:
            raise UserError(
                f"deepgaze_pytorch cannot load {self._class}: {error}. Its weights come from GitHub."
            ) from error
        return hardware, network.to(hardware.device).eval()
