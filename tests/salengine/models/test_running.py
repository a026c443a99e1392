import os
import shutil
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from salengine.data.images import Stimulus, load_image
from salengine.errors import Cancelled
from salengine.models.base import Prediction
from salengine.models.cache import ArrayCache
from salengine.models.running import predict, predict_all
from salengine.models.tuning import PlainModel
from salengine.progress import Progress


class Counting(PlainModel):
    name, version = "counting", "1"

    def __init__(self):
        self.batches = []

    def prepare(self, stimulus):
        return load_image(stimulus.path).mean(2, dtype=np.float32)

    def batch_size(self, progress):
        return 3

    def compute(self, prepared, progress):
        self.batches.append(len(prepared))
        return [Prediction(grey) for grey in prepared]


def grey(path, level):
    Image.new("L", (8, 6), level).save(path)
    return Stimulus.open(path)


def test_maps_are_cached_by_content_and_model(tmp_path, home):
    model, first = Counting(), grey(tmp_path / "a.png", 1)
    predict(model, first)
    predict(model, shutil.copy(first.path, tmp_path / "copy.png"))
    assert model.batches == [1]
    assert predict(model, grey(tmp_path / "a.png", 200)).map[0, 0] == 200
    model.version = "2"
    predict(model, first)
    for entry in (home / "cache" / "maps").iterdir():
        entry.write_bytes(entry.read_bytes()[:50])
    assert predict(model, first).map[0, 0] == 200 and model.batches == [1, 1, 1, 1]


def test_batches_keep_the_order_and_can_be_cancelled(tmp_path):
    model, stimuli = Counting(), [grey(tmp_path / f"{level}.png", level) for level in range(8)]
    predict(model, stimuli[4])
    assert [result.map[0, 0] for _, result in predict_all(model, stimuli)] == list(range(8))
    assert model.batches == [1, 3, 2, 2]
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        list(predict_all(model, stimuli, progress))


def test_the_cache_drops_what_was_used_longest_ago(tmp_path):
    cache = ArrayCache(tmp_path, 1)
    for age, key in enumerate("abc"):
        cache.put(key, {"x": np.zeros(280_000, np.uint8)})
        os.utime(cache._path(key), (age, age))
    cache.get("a")
    cache.put("d", {"x": np.zeros(280_000, np.uint8)})
    assert [key for key in "abcd" if cache.touch(key)] == ["a", "c", "d"]


def test_a_data_set_larger_than_the_cache_keeps_the_part_that_fits(tmp_path, monkeypatch):
    monkeypatch.setenv("SALSTUDIO_MAP_CACHE_MB", "1")
    for level in range(10):
        Image.new("L", (200, 200), level).save(tmp_path / f"{level}.png")
    stimuli = [Stimulus.open(tmp_path / f"{level}.png") for level in range(10)]
    for computed in (10, 4, 4):
        model = Counting()
        assert [result.map[0, 0] for _, result in predict_all(model, stimuli)] == list(range(10))
        assert sum(model.batches) == computed


def test_the_cache_leaves_some_of_the_disk_free(tmp_path, monkeypatch):
    def usage(folder):
        return SimpleNamespace(free=2**30 + 700_000 - sum(path.stat().st_size for path in folder.iterdir()))

    monkeypatch.setattr(shutil, "disk_usage", usage)
    cache = ArrayCache(tmp_path, 100)
    for age, key in enumerate("abcd"):
        cache.put(key, {"x": np.zeros(280_000, np.uint8)})
        os.utime(cache._path(key), (age, age))
    assert [key for key in "abcd" if cache.touch(key)] == ["c", "d"]


def test_the_next_batch_is_read_while_one_runs(tmp_path):
    class Waiting(Counting):
        def prepare(self, stimulus):
            read.release()
            return super().prepare(stimulus)

        def batch_size(self, progress):
            return 20

        def compute(self, prepared, progress):
            if not self.batches:
                assert all(read.acquire(timeout=30) for _ in range(40))
            return super().compute(prepared, progress)

    read, model = threading.Semaphore(0), Waiting()
    list(predict_all(model, [grey(tmp_path / f"{level}.png", level) for level in range(45)]))
    assert model.batches == [20, 20, 5]
