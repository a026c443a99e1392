"""Made-up gaze on spots, with a model that knows where they are, for tests of offsets, noise and areas."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import salengine as sal
from salengine.data.areas import Area
from salengine.models.detectors import Detection

WIDTH, HEIGHT, DEGREE, SPREAD = 480, 360, 20, 7
FACE_SIDE = 70


@dataclass
class Spots:
    """Images with four spots that draw gaze, a model that knows them, and a face that is 3.5 degrees high.

    The face has its eyes on spot 0 and its mouth 25 pixels below.
    """

    folder: Path
    model: str
    places: dict

    def gaze(self, viewers=12, seed=0, spots=4):
        """A row for each fixation. Viewers with odd numbers are in group b."""
        random, tables = np.random.default_rng(seed), []
        for viewer in range(viewers):
            liking = random.dirichlet(np.full(spots, 30))
            for image, places in self.places.items():
                spot = random.choice(spots, 8, p=liking)
                x, y = (places[spot] + random.normal(0, SPREAD, (8, 2))).T
                labels = {"image": image, "subject": f"v{viewer}", "group": "ab"[viewer % 2], "age": 20 + 3 * viewer}
                tables.append(pd.DataFrame({**labels, "x": x, "y": y, "duration_ms": random.integers(150, 350, 8)}))
                tables[-1].index = spot
        return pd.concat(tables).rename_axis("spot").reset_index()

    def study(self, gaze):
        study = sal.open_study(self.folder, gaze.drop(columns="spot"), px_per_degree=DEGREE, progress=False)
        boxes = {"eyes": (0, 0), "mouth": (0, 25), "spot": (1, 0)}
        areas = {
            image: tuple(
                Area(name, "rectangle", ((x - 18, y + down - 12), (x + 18, y + down + 12)))
                for name, (spot, down) in boxes.items()
                for x, y in [places[spot].tolist()]
            )
            for image, places in self.places.items()
        }
        study.work = study.work.with_areas(areas)
        return study


@pytest.fixture(scope="session")
def spot_files(tmp_path_factory):
    root, random, places = tmp_path_factory.mktemp("spots"), np.random.default_rng(0), {}
    for name in ("images", "maps"):
        (root / name).mkdir()
    down, across = np.mgrid[:HEIGHT:4, :WIDTH:4] + 2
    for number in range(20):
        corners = np.array([(70, 70), (280, 70), (70, 220), (280, 220)])
        places[f"{number}.png"] = own = random.permutation(corners + random.uniform(0, (120, 60), (4, 2)))
        density = 1e-3 + sum(np.exp(-((across - x) ** 2 + (down - y) ** 2) / (2 * SPREAD**2)) for x, y in own)
        Image.new("L", (WIDTH, HEIGHT), number).save(root / "images" / f"{number}.png")
        np.save(root / "maps" / f"{number}.npy", np.log(density / density.sum()))
    return Spots(root / "images", f"maps:{root / 'maps'}", places)


@pytest.fixture
def spots(spot_files, monkeypatch):
    def detect(kind, stimulus, progress):
        x, y = spot_files.places[stimulus.name][0]
        return [Detection("face", x - FACE_SIDE / 2, y - 25, x + FACE_SIDE / 2, y + FACE_SIDE - 25, 1)]

    monkeypatch.setattr("salengine.comparison.image_maps.detect", detect)
    return spot_files
