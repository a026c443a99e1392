import h5py
import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.models.catalogue import load_model
from salengine.models.maps import unit_range
from salengine.models.running import predict

VALUES = np.add.outer(np.arange(30.0) * 4, np.arange(40.0) * 3)
LOG = np.log((VALUES + 1) / (VALUES + 1).sum())


@pytest.fixture
def stimulus(tmp_path):
    Image.new("RGB", (80, 60)).save(tmp_path / "Café.v2.jpg")
    return Stimulus.open(tmp_path / "Café.v2.jpg")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "maps").mkdir()
    return tmp_path / "maps"


def hdf5(path, key, values, **options):
    with h5py.File(path, "w", **options) as file:
        file[key] = values


def picture(path, mode="L"):
    Image.fromarray(VALUES.astype(np.uint8)).convert(mode).save(path, quality=100)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("Café.v2.png", picture),
        ("cafe\u0301.V2.JPG", lambda path: picture(path, "RGB")),
        ("Café.v2_SaliencyMap.png", lambda path: picture(path, "RGBA")),
        ("Café.v2.jpg.png", lambda path: picture(path, "LA")),
        ("Café.v2.png", lambda path: Image.fromarray((VALUES * 250).astype(np.uint16)).save(path)),
        ("Café.v2.tif", lambda path: Image.fromarray(VALUES.astype(np.float32) / 999).save(path)),
        ("Café.v2.npy", lambda path: np.save(path, VALUES[None, None] - 50)),
        ("Café.v2.npy", lambda path: np.save(path, VALUES / VALUES.sum())),
        ("Café.v2.npz", lambda path: np.savez(path, map=VALUES, sigma=3)),
        ("Café.v2.mat", lambda path: savemat(path, {"salMap": VALUES, "note": "hello", "size": [30, 40]})),
        ("Café.v2.mat", lambda path: hdf5(path, "salMap", VALUES.T, userblock_size=512)),
        ("all.hdf5", lambda path: hdf5(path, "stimuli/Café.v2.jpg", VALUES)),
    ],
)
def test_plain_maps_as_programs_save_them(stimulus, folder, name, write):
    write(folder / name)
    model = load_model(f"maps:{folder}")
    assert model.needs_calibration
    np.testing.assert_allclose(unit_range(predict(model, stimulus).map), unit_range(VALUES), atol=0.01)


@pytest.mark.parametrize("values", [LOG, LOG.astype(np.float16), LOG - np.log(4), LOG / np.log(2), LOG / np.log(10)])
def test_log_densities_at_any_size_and_base(stimulus, folder, values):
    np.save(folder / "Café.v2.npy", values)
    picture(folder / "Café.v2.overlay.jpg")
    model = load_model(f"maps:{folder}")
    assert not model.needs_calibration
    np.testing.assert_allclose(model.readout().log_density(predict(model, stimulus).map, (30, 40)), LOG, atol=0.01)


def test_a_density_of_zero_gives_finite_scores(stimulus, folder):
    np.save(folder / "Café.v2.npy", np.where(VALUES > 0, LOG, -np.inf))
    assert np.isfinite(predict(load_model(f"maps:{folder}"), stimulus).map).all()


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("other.npy", lambda path: np.save(path, VALUES), "no map for Café.v2.jpg"),
        ("Café.v2.npy", lambda path: np.save(path, np.where(VALUES > 9, VALUES, np.nan)), "NaN"),
        ("Café.v2.npy", lambda path: np.save(path, np.ones((80, 60))), "reverse"),
        ("Café.v2.npy", lambda path: np.save(path, np.ones(9)), "rows and columns"),
        ("Café.v2.npy", lambda path: np.save(path, LOG - 7), "does not sum to 1"),
        ("Café.v2.npy", lambda path: np.save(path, np.array([{}])), "no plain array"),
        ("Café.v2.npy", lambda path: path.write_bytes(b""), "Cannot read"),
        ("Café.v2.mat", lambda path: savemat(path, {"a": VALUES, "b": VALUES}), "has a, b"),
        ("Café.v2.png", lambda path: Image.new("RGB", (8, 6), "red").save(path), "in colour"),
        ("all.h5", lambda path: path.write_text("no"), "Cannot read"),
        ("notes.txt", lambda path: path.write_text("no"), "holds no maps"),
    ],
)
def test_what_cannot_be_a_map(stimulus, folder, name, write, message):
    write(folder / name)
    with pytest.raises(UserError, match=message):
        predict(load_model(f"maps:{folder}"), stimulus)


def test_an_image_never_gets_the_map_of_its_namesake(folder, tmp_path):
    (folder / "cats").mkdir()
    np.save(folder / "cats" / "1.npy", VALUES)
    for kind in ("cats", "dogs"):
        (tmp_path / kind).mkdir()
        Image.new("RGB", (80, 60)).save(tmp_path / kind / "1.jpg")
    model = load_model(f"maps:{folder}")
    assert predict(model, Stimulus.open(tmp_path / "cats" / "1.jpg", "cats/1.jpg")).map.shape == (30, 40)
    with pytest.raises(UserError, match="no map"):
        predict(model, Stimulus.open(tmp_path / "dogs" / "1.jpg", "dogs/1.jpg"))
    with pytest.raises(UserError, match="the image itself"):
        predict(load_model(f"maps:{tmp_path / 'dogs'}"), tmp_path / "dogs" / "1.jpg")


def test_a_small_transposed_map_is_refused(stimulus, folder):
    np.save(folder / "Café.v2.npy", VALUES.T)
    with pytest.raises(UserError, match="the reverse"):
        predict(load_model(f"maps:{folder}"), stimulus)


@pytest.mark.parametrize("kind", ["alpha", "tiny"])
def test_values_in_the_alpha_channel_or_on_a_tiny_scale_are_kept(stimulus, folder, kind):
    if kind == "alpha":
        Image.fromarray(np.dstack([*[VALUES * 0 + 255] * 3, VALUES]).astype(np.uint8)).save(folder / "Café.v2.png")
    else:
        np.save(folder / "Café.v2.npy", VALUES * 1e-50)
    assert unit_range(predict(load_model(f"maps:{folder}"), stimulus).map) == pytest.approx(
        unit_range(VALUES), abs=1e-5
    )
