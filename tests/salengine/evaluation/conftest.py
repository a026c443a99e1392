import numpy as np
import pytest
from PIL import Image

from salengine.data.opening import open_dataset


@pytest.fixture(scope="session")
def make_spots(tmp_path_factory):
    """Grey images with a red disc. Four viewers give it 70% of their fixations, and the middle the rest.

    Beside them, `good` has plain maps of the discs, `noise` maps of nothing, and `truth` the true log densities.
    """

    def make(name="spots", count=16, seed=0):
        root, random = tmp_path_factory.mktemp(name), np.random.default_rng(seed)
        for folder in (name, "good", "noise", "truth"):
            (root / folder).mkdir()
        rows, splits = ["image,subject,x,y"], ["image,split"]
        for index in range(count):
            height, width = (90, 120) if index % 3 else (120, 100)
            y, x = np.mgrid[:height, :width] + 0.5
            spot = np.hypot(x - random.uniform(15, width - 15), y - random.uniform(15, height - 15))
            parts = np.exp(-0.5 * (spot / 5) ** 2), np.exp(-0.5 * (np.hypot(x - width / 2, y - height / 2) / 25) ** 2)
            density = 0.7 * parts[0] / parts[0].sum() + 0.3 * parts[1] / parts[1].sum()
            pixels = np.where(spot[..., None] < 7, (220, 30, 30), random.integers(120, 136, (height, width, 1)))
            stem = f"{name}{index:02}"
            Image.fromarray(pixels.astype(np.uint8)).save(root / name / f"{stem}.png")
            Image.fromarray((255 * parts[0]).astype(np.uint8)).save(root / "good" / f"{stem}.png")
            np.save(root / "noise" / f"{stem}.npy", random.random((12, 12)))
            np.save(root / "truth" / f"{stem}.npy", np.log(density))
            for n, place in enumerate(random.choice(density.size, 48, p=density.ravel())):
                rows.append(f"{stem}.png,s{n % 4},{place % width + 0.25},{place // width + 0.75}")
            splits.append(f"{stem}.png,{'test' if index % 4 == 0 else 'train'}")
        (root / name / "gaze.csv").write_text("\n".join(rows))
        (root / name / "split.csv").write_text("\n".join(splits))
        return root / name

    return make


@pytest.fixture(scope="session")
def spots(make_spots):
    return make_spots()


@pytest.fixture(scope="session")
def dataset(spots):
    return open_dataset(spots, px_per_degree=4)


@pytest.fixture(scope="session")
def names(spots):
    """Of the three folders of maps, as models."""
    return {kind: f"maps:{spots.parent / kind}" for kind in ("good", "noise", "truth")}


@pytest.fixture(scope="session")
def evaluation(dataset, names):
    from salengine.evaluation.scoring import evaluate

    return evaluate(dataset, list(names.values()))
