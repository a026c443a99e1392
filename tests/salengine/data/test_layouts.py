import json

import h5py
import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from scipy.ndimage import gaussian_filter

from salengine.data.opening import open_dataset
from salengine.errors import UserError


def marked():
    values = np.zeros((600, 800), np.uint8)
    values[150, 200] = 1
    return values


def test_mit1003_as_distributed(tmp_path, put):
    put("ALLSTIMULI/i1.jpeg")
    put("ALLFIXATIONMAPS/i1_fixMap.jpg")
    put("DATA/ya/i2.mat", "broken")
    times = np.cumsum([0, 100, 8, 100, 8, 100])
    places = np.repeat([(400, 300), (200, 150), (600, 450)], 2, 0)
    samples = np.stack([np.interp(np.arange(times[-1]), times, axis) for axis in places.T], 1)
    samples += np.random.default_rng(0).normal(0, 0.5, samples.shape)
    samples[140:145] = np.nan
    savemat(put("DATA/ya/i1.mat", b""), {"i1": {"DATA": {"eyeData": samples}}})
    dataset = open_dataset(tmp_path)
    found = dataset.fixations["i1.jpeg"]
    assert len(dataset.stimuli) == 1 and list(found.subject) == ["ya", "ya"]
    np.testing.assert_allclose([found.x, found.y], [[200, 600], [150, 450]], atol=0.5)
    np.testing.assert_allclose(found.duration_ms, 100 / 0.24, atol=35)
    assert dataset.dropped == {"first of their trial": 1} and "i2.mat" in " ".join(dataset.notes())


@pytest.mark.parametrize("release", ["json", "mat"])
def test_salicon(tmp_path, put, listed, release):
    name = "COCO_val2014_000000000042"
    put(f"images/val/{name}.jpg"), put(f"maps/val/{name}.png")
    if release == "json":
        annotations = [{"image_id": 42, "worker_id": "42-1", "fixations": [[151, 201]]}]
        content = {"images": [{"id": 42, "file_name": f"{name}.jpg"}], "annotations": annotations}
        put("annotations/fixations_val2014.json", json.dumps(content))
    else:
        gaze = np.array([([[201, 151]],), (np.empty((0, 2)),)], [("fixations", object)])
        savemat(put(f"fixations/val/{name}.mat", b""), {"gaze": gaze})
    dataset = open_dataset(tmp_path)
    assert listed(dataset) == [(f"{name}.jpg", "42-1", 200, 150, None)]
    assert dataset.splits == {f"{name}.jpg": "val"}


def test_real_salicon(shared):
    dataset = open_dataset(shared / "salicon_sample")
    first = dataset.fixations["COCO_train2014_000000123855.jpg"]
    assert (len(dataset.fixations), first.x[0], first.y[0]) == (10, 313, 241)


def test_real_mouse_tracks(shared):
    dataset = open_dataset(shared / "osie", shared / "osie/mouse_lab/1604.mat")
    (found,) = dataset.fixations.values()
    assert (len(found), found.x[0], found.y[0], found.subject[-1]) == (1268, 399, 299, "16")


def test_cat2000(tmp_path, put, listed):
    for category, values in (("Action", marked()), ("Art", marked()[::-1])):
        put(f"trainSet/Stimuli/{category}/001.jpg"), put(f"trainSet/Stimuli/{category}/Output/001_SaliencyMap.jpg")
        savemat(put(f"trainSet/FIXATIONLOCS/{category}/001.mat", b""), {"fixLocs": values})
    dataset = open_dataset(tmp_path)
    assert listed(dataset) == [("Action/001.jpg", "", 200.5, 150.5, None), ("Art/001.jpg", "", 200.5, 449.5, None)]
    assert len(dataset.stimuli) == 2 and dataset.fixations["Art/001.jpg"].extra["category"][0] == "Art"


def test_saliency4asd(tmp_path, put, listed):
    put("TrainingData/Images/7.png")
    put("TrainingData/ASD/ASD_scanpath_7.txt", "Idx, x, y, duration\n0,1,2,30\n1,3,4,50\n0,5,6,70\n")
    put("TrainingData/TD/TD_scanpath_7.txt", "Idx, x, y, duration\n0,7,8,90\n")
    dataset = open_dataset(tmp_path)
    assert [row[1:3] for row in listed(dataset)] == [("ASD-7-1", 1), ("ASD-7-1", 3), ("ASD-7-2", 5), ("TD-7-1", 7)]
    assert list(dataset.fixations["7.png"].extra["group"]) == ["ASD", "ASD", "ASD", "TD"]


@pytest.mark.parametrize("name", ["a.png", "a_fixPts.jpg", "a.npy"])
def test_fixation_maps(tmp_path, put, listed, name):
    put("images/a.jpg")
    path = put(f"fixation_maps/{name}", b"")
    np.save(path, marked()) if name.endswith("npy") else Image.fromarray(marked() * 255).save(path)
    for dataset in (open_dataset(tmp_path), open_dataset(tmp_path / "images", path.parent)):
        assert listed(dataset) == [("a.jpg", "", 200.5, 150.5, None)]


def test_a_heat_map_is_not_fixations(tmp_path, put):
    put("images/a.jpg")
    blurred = gaussian_filter(marked().astype(float), 10)
    Image.fromarray((blurred / blurred.max() * 255).astype(np.uint8)).save(put("maps/a.png", b""))
    dataset = open_dataset(tmp_path)
    assert not dataset.fixations and "blurred heat map" in dataset.problems[0]


def test_a_pickle_is_not_loaded(tmp_path, put):
    np.save(put("maps/a.npy", b""), np.array([{}], object))
    with pytest.raises(UserError, match="as an array of numbers"):
        open_dataset(put("a.png"), tmp_path / "maps")


PADDED = {"xs": [[1, 3], [5, np.nan]], "ys": [[2, 4], [6, np.nan]]}
SECONDS = [[0.1, 0.2], [0.3, np.nan]]
HDF5 = {
    "Fixations": {"x": [1, 3, 5], "y": [2, 4, 6], "n": [0, 0, 1], "subjects": [0, 0, 4], "duration": [0.1, 0.2, 0.3]},
    "FixationTrains": {f"train_{name}": value for name, value in (PADDED | {"ns": [0, 1], "subjects": [0, 4]}).items()}
    | {"scanpath_fixation_attributes/durations": SECONDS},
    "ScanpathFixations": {f"scanpaths/{name}": value for name, value in (PADDED | {"n": [0, 1]}).items()}
    | {"scanpaths/scanpath_attributes/subject": [0, 4], "scanpaths/fixation_attributes/durations": SECONDS},
}


@pytest.mark.parametrize("kind", HDF5)
@pytest.mark.parametrize("embedded", [False, True])
def test_pysaliency(tmp_path, put, listed, kind, embedded):
    put("stimuli/0.png"), put("stimuli/1.png")
    with h5py.File(tmp_path / "stimuli.hdf5", "w") as file:
        file.attrs.update(type=np.bytes_("Stimuli" if embedded else "FileStimuli"), size=2)
        pixels = dict.fromkeys("01", np.zeros((9, 9, 3), np.uint8))
        file.update(pixels if embedded else {"filenames": ["stimuli/0.png", "stimuli/1.png"]})
    with h5py.File(tmp_path / "fixations.hdf5", "w") as file:
        file.attrs["type"] = np.bytes_(kind)
        file.update(HDF5[kind])
    assert listed(open_dataset(tmp_path)) == [
        ("0.png", "0", 1, 2, 100),
        ("0.png", "0", 3, 4, 200),
        ("1.png", "4", 5, 6, 300),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("f.mat", "junk"),
        ("f.hdf5", "junk"),
        ("f.json", '{"annotations": 1, "fixations": 2}'),
        ("f.json", ""),
        ("f.edf", ""),
    ],
)
def test_broken_files_are_named(load, name, content):
    with pytest.raises(UserError, match=name):
        load(content, name)
