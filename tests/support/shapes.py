"""A made-up experiment with a known answer, and a small model that is really trained and aligned on it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from salengine.training.recipe import changed, preset

WIDTH, HEIGHT, SIDE = 200, 150, 42
SHAPES = {"disc": "#d03020", "square": "#2040d0", "triangle": "#20a040", "cross": "#e0c020"}


@dataclass
class World:
    """Viewers seek the disc and avoid the square. Those of the group "keen" like the triangle too."""

    data: Path
    masks: Path
    boxes: dict
    model: Path
    aligned: Path
    cache: Path

    @staticmethod
    def recipe(**changes):
        small = {"size": 168, "width": 16, "features": 24, "bases": 100, "epochs": 9, "learning_rate": 3e-3}
        return changed(preset("dinov2", "quick"), **small | changes)

    def dataset(self):
        from salengine.data.opening import open_dataset

        return open_dataset(self.data)


def _draw(pen, shape, box, colour):
    x0, y0, x1, y1 = box
    if shape == "disc":
        pen.ellipse(box, colour)
    elif shape == "square":
        pen.rectangle(box, colour)
    elif shape == "triangle":
        pen.polygon([(x0, y1), (x1, y1), ((x0 + x1) / 2, y0)], colour)
    else:
        pen.rectangle((x0 + 12, y0, x1 - 12, y1), colour)
        pen.rectangle((x0, y0 + 12, x1, y1 - 12), colour)


def _fixation(random, boxes, keen):
    chance = random.random()
    if chance < 0.35 or (keen and chance < 0.5):
        x0, y0, *_ = boxes["disc" if chance < 0.35 else "triangle"]
        return np.array([x0, y0]) + random.normal(SIDE / 2, 6, 2).clip(2, SIDE - 2)
    x0, y0, x1, y1 = boxes["square"]
    while True:
        x, y = random.random(2) * (WIDTH, HEIGHT)
        if not (x0 - 6 < x < x1 + 6 and y0 - 6 < y < y1 + 6):
            return x, y


def _write(data, masks, count=30):
    random, lines, splits, placed = (
        np.random.default_rng(0),
        ["image,subject,group,x,y,duration_ms"],
        ["image,split"],
        {},
    )
    data.mkdir()
    for index in range(count):
        name = f"scene{index:02}.png"
        image = Image.fromarray(random.integers(120, 136, (HEIGHT, WIDTH, 3), np.uint8))
        placed[name] = boxes = {}
        for (shape, colour), cell in zip(SHAPES.items(), random.permutation(6), strict=False):
            x, y = int(cell % 3 * 66 + random.integers(2, 22)), int(cell // 3 * 75 + random.integers(2, 30))
            boxes[shape] = (x, y, x + SIDE, y + SIDE)
            mask = Image.new("L", image.size)
            _draw(ImageDraw.Draw(image), shape, boxes[shape], colour)
            _draw(ImageDraw.Draw(mask), shape, boxes[shape], 255)
            (masks / shape).mkdir(parents=True, exist_ok=True)
            mask.save(masks / shape / name)
            if index < 2 and shape == "cross":
                (masks / "rarity").mkdir(exist_ok=True)
                mask.save(masks / "rarity" / name)
        image.save(data / name)
        splits.append(f"{name},{'test' if index >= count - 4 else 'val' if index >= count - 8 else 'train'}")
        for viewer in range(16):
            for _ in range(6):
                x, y = _fixation(random, boxes, viewer >= 8)
                lines.append(f"{name},v{viewer},{'keen' if viewer >= 8 else 'calm'},{x:.1f},{y:.1f},250")
    (data / "gaze.csv").write_text("\n".join(lines))
    (data / "split.csv").write_text("\n".join(splits))
    return placed


@pytest.fixture(scope="session")
def trained_world(tmp_path_factory):
    from salengine.data.regions import open_regions
    from salengine.models.catalogue import load_model
    from salengine.semantics.aligning import align
    from salengine.training.run import train

    root = tmp_path_factory.mktemp("world")
    data, masks = root / "shapes", root / "masks"
    made = World(data, masks, _write(data, masks), root / "model", root / "aligned", root / "home" / "cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SALSTUDIO_HOME", str(made.cache.parent))
        train([made.dataset()], made.recipe(), made.model)
        align(load_model(made.model), open_regions(masks, data), made.aligned)
    return made


@pytest.fixture
def world(trained_world, home):
    """With the features and maps of its images in the test's cache."""

    shutil.copytree(trained_world.cache, home / "cache", dirs_exist_ok=True)
    return trained_world


@pytest.fixture
def stop_at():
    """Makes a `Progress` that cancels at a step of a stage, and keeps the steps and results that it saw."""
    from salengine.progress import Progress

    class Stopping(Progress):
        def __init__(self, stage=None, step=0):
            super().__init__()
            self.at, self.steps, self.results = (stage, step), [], []

        def show(self, stage, done, total):
            self.steps.append((stage, done))
            if (stage, done) == self.at:
                self.cancel()

        def publish(self, result):
            self.results.append(result)

    return Stopping
