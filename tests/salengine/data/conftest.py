import numpy as np
import pytest
from PIL import Image

from salengine.data.import_settings import ImportSettings
from salengine.data.opening import open_dataset


@pytest.fixture
def put(tmp_path):
    """Writes text, bytes or a blank 800x600 image to a path in the test's folder."""

    def put(name, content=None, size=(800, 600)):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("L", size).save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return put


@pytest.fixture
def load(put):
    """Imports a file's content onto the 800x600 images a.png and b.png."""
    images = [put("images/a.png"), put("images/b.png")]

    def load(content, name="gaze.csv", **settings):
        return open_dataset(images, put(name, content), settings=ImportSettings(**settings))

    return load


@pytest.fixture
def listed():
    """A data set's fixations as (image, subject, x, y, duration or None), rounded."""

    def listed(dataset):
        return [
            (image, str(subject), round(float(x), 1), round(float(y), 1), None if np.isnan(ms) else round(ms))
            for image, f in dataset.fixations.items()
            for subject, x, y, ms in zip(f.subject, f.x, f.y, f.duration_ms, strict=True)
        ]

    return listed
