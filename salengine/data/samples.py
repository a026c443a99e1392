"""Images to try the product on: photos that scikit-image ships, and generated odd-one-out displays."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ..files import replacing
from ..settings import cache_folder
from .images import Rgb

FEATURES = ("colour", "size", "orientation")
PHOTOS = ("astronaut.png", "chelsea.png", "coffee.png", "motorcycle_left.png", "rocket.jpg")
_CELL, _COLUMNS, _ROWS = 100, 8, 6
_COLOURS = ((40, 150, 70), (220, 50, 47), (38, 110, 220), (235, 190, 30))


@dataclass(frozen=True, eq=False)
class Display:
    image: Rgb
    target: tuple[int, int, int, int]
    """The odd bar's cell, as x0, y0, x1, y1."""


def odd_one_out(feature: str, seed: int = 0) -> Display:
    """An 800 x 600 array of bars, of which one differs in a feature out of `FEATURES`."""
    if feature not in FEATURES:
        raise ValueError(f"feature is {feature!r}; use one of {', '.join(FEATURES)}")
    random = np.random.default_rng(seed)
    common, rare = (_COLOURS[index] for index in random.permutation(len(_COLOURS))[:2])
    column, row = int(random.integers(1, _COLUMNS - 1)), int(random.integers(1, _ROWS - 1))
    angle = random.integers(4) * np.pi / 4
    oversampling = 3
    canvas = Image.new("RGB", (_COLUMNS * _CELL * oversampling, _ROWS * _CELL * oversampling), (128, 128, 128))
    for cell in np.ndindex(_COLUMNS, _ROWS):
        odd = feature if cell == (column, row) else None
        corners = np.array([-22 - 6j, 22 - 6j, 22 + 6j, -22 + 6j]) * (1.9 if odd == "size" else 1)
        corners *= np.exp(1j * (angle + (np.pi / 2 if odd == "orientation" else 0)))
        corners += complex(*(np.add(cell, 0.5) * _CELL + random.uniform(-7, 7, 2)))
        points = [(corner.real, corner.imag) for corner in corners * oversampling]
        ImageDraw.Draw(canvas).polygon(points, rare if odd == "colour" else common)
    box = (column * _CELL, row * _CELL, (column + 1) * _CELL, (row + 1) * _CELL)
    return Display(np.array(canvas.reduce(oversampling)), box)


def sample_folder() -> Path:
    """A folder of the samples, written on first use."""
    folder = cache_folder() / "Samples"
    for name in PHOTOS:
        if not (folder / name).exists():
            with replacing(folder / name) as temporary:
                shutil.copyfile(str(distribution("scikit-image").locate_file(f"skimage/data/{name}")), temporary)
    for seed, feature in enumerate(FEATURES):
        if not (path := folder / f"odd-{feature}.png").exists():
            with replacing(path) as temporary:
                Image.fromarray(odd_one_out(feature, seed).image).save(temporary, "PNG")
    return folder
