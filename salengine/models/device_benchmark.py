"""Timing a model on this computer's device, and checking its maps against the CPU's in float32."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from ..data.images import Stimulus
from ..data.samples import PHOTOS, sample_folder
from ..errors import UserError
from ..progress import Progress
from ..settings import Settings, variable
from .catalogue import load_model
from .maps import Map
from .running import predict_all

LEAST_CORRELATION = 0.99
MOST_BITS = 0.01
_SIZE = (1024, 768)
_COMPARED_AT = (96, 128)


@dataclass(frozen=True)
class Benchmark:
    seconds: float
    reference_seconds: float
    """For an image, from its file: with the user's settings, and on the CPU in float32."""
    correlation: float
    """The lowest between the two densities of an image."""
    bits: float
    """The most that viewers who follow the reference density would cost the other: their KL divergence."""

    @property
    def agrees(self) -> bool:
        return self.correlation >= LEAST_CORRELATION and self.bits <= MOST_BITS

    def __str__(self) -> str:
        return (
            f"{1000 * self.seconds:.1f} ms an image, against {1000 * self.reference_seconds:.1f} ms on the CPU in "
            f"float32. The maps {'agree' if self.agrees else 'DIFFER'}: r is at least {self.correlation:.4f}, and "
            f"they are at most {self.bits:.4f} bit apart."
        )


def benchmark(model: str, images: int, progress: Progress) -> Benchmark:
    """Time so many photos of 1024 x 768, after as many to warm up. The CPU's reference gets only the first five.

    It changes the process's settings while it runs, so other work should not run beside it.
    """
    settings = Settings.load()
    with tempfile.TemporaryDirectory() as folder:
        stimuli = _photos(Path(folder), 2 * images)
        timed, warm_up = stimuli[:images], stimuli[images:]
        with _in_force(settings, Path(folder, "chosen")):
            seconds, found = _run(model, timed, warm_up, progress)
        with _in_force(replace(settings, device="cpu", precision="float32"), Path(folder, "reference")):
            reference_seconds, exact = _run(model, timed[: len(PHOTOS)], warm_up[:1], progress)
    pairs = list(zip(exact, found, strict=False))
    correlation = np.min([np.corrcoef(np.exp(p).ravel(), np.exp(q).ravel())[0, 1] for p, q in pairs])
    bits = np.max([(np.exp(p) * (p - q)).sum() / np.log(2) for p, q in pairs])
    return Benchmark(seconds, reference_seconds, float(correlation), abs(float(bits)))


def _run(
    name: str, timed: Sequence[Stimulus], warm_up: Sequence[Stimulus], progress: Progress
) -> tuple[float, list[Map]]:
    """Seconds for each image, and the images' log densities."""
    model = load_model(name)

    def maps_of(stimuli: Sequence[Stimulus], stage: str) -> list[Map]:
        found = []
        for _, result in progress.track(predict_all(model, stimuli, progress), stage, len(stimuli)):
            if isinstance(result, UserError):
                raise result
            found.append(result.map)
        return found

    maps_of(warm_up, f"Warming up {name}")
    start = time.perf_counter()
    found = maps_of(timed, f"Timing {name}")
    seconds = (time.perf_counter() - start) / len(timed)
    return seconds, [model.readout().log_density(values, _COMPARED_AT) for values in found]


def _photos(folder: Path, count: int) -> list[Stimulus]:
    """The sample photos in turn, each time cut a little further, so that no map comes from the cache."""
    samples, stimuli = sample_folder(), []
    for index in range(count):
        turn, which = divmod(index, len(PHOTOS))
        with Image.open(samples / PHOTOS[which]) as photo:
            cut = photo.convert("RGB").resize(_SIZE, box=(turn, 0, *photo.size))
        cut.save(folder / f"{index}.jpg", quality=90)
        stimuli.append(Stimulus.open(folder / f"{index}.jpg"))
    return stimuli


@contextmanager
def _in_force(settings: Settings, home: Path) -> Iterator[None]:
    """These settings, with empty caches in `home`."""
    wanted = {variable(name): str(value) for name, value in (asdict(settings) | {"home": home}).items()}
    before = {name: os.environ[name] for name in wanted if name in os.environ}
    os.environ.update(wanted)
    try:
        yield
    finally:
        for name in wanted:
            del os.environ[name]
        os.environ.update(before)
