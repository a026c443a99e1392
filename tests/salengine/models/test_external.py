import cv2
import h5py
import numpy as np
import pytest
import tifffile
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
        ("Café.v2.png", lambda path: cv2.imencode(".png", np.dstack([VALUES] * 3).astype("u2"))[1].tofile(path)),
        ("Café.v2.tif", lambda path: tifffile.imwrite(path, np.dstack([VALUES] * 3).astype(np.uint16))),
        ("Café.v2.tif", lambda path: tifffile.imwrite(path, VALUES / 999)),
        ("Café.v2.tif", lambda path: tifffile.imwrite(path, 60000 - VALUES.astype("u2"), photometric="miniswhite")),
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


@pytest.mark.parametrize(
    "values", [LOG, LOG.astype(np.float16), LOG - np.log(4), LOG / np.log(2), LOG / np.log(10), np.exp(LOG)]
)
def test_densities_and_their_logs_at_any_size_and_base(stimulus, folder, values):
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


@pytest.mark.parametrize("rival", ["Café.v2.png", "Café.v2_saliency.png", "Café.v2.jpg.png", "other/Café.v2.png"])
def test_of_two_different_maps_for_an_image_neither_is_taken(stimulus, folder, rival):
    np.save(folder / "Café.v2.npy", VALUES[::-1])
    (folder / rival).parent.mkdir(exist_ok=True)
    picture(folder / rival)
    with pytest.raises(UserError, match=r"Both .*v2\.npy and .*\.png could be the map"):
        predict(load_model(f"maps:{folder}"), stimulus)


def test_a_picture_of_the_same_map_is_no_rival(stimulus, folder):
    np.save(folder / "Café.v2.npy", LOG)
    picture(folder / "Café.v2.png")
    np.testing.assert_allclose(predict(load_model(f"maps:{folder}"), stimulus).map, LOG, atol=1e-5)


def test_a_map_belongs_to_one_image(folder, tmp_path):
    for name in ("city.jpg", "city_map.jpg", "a.jpg", "a.png", "b.jpg", "b.png"):
        Image.new("RGB", (80, 60)).save(tmp_path / name)
    for offset, name in enumerate(("city_map", "a", "b.jpg", "b.png")):
        np.save(folder / f"{name}.npy", VALUES + offset)
    model = load_model(f"maps:{folder}")
    assert [predict(model, tmp_path / name).map[0, 0] for name in ("city_map.jpg", "b.jpg", "b.png")] == [0, 2, 3]
    with pytest.raises(UserError, match="no map for city"):
        predict(model, tmp_path / "city.jpg")
    with pytest.raises(UserError, match=r"map of a\.jpg or a\.png"):
        predict(model, tmp_path / "a.jpg")


PADDINGS = {
    "letterbox": ((5, 5), (0, 0)),
    "bottom": ((0, 10), (0, 0)),
    "pillars": ((0, 0), (6, 7)),
    "screen": ((15, 15), (20, 20)),
    "corner": ((0, 2), (0, 24)),
}


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize(
    ("values", "fill"), [(VALUES + 5, 0), (VALUES, 99), (LOG, LOG.min()), (LOG, 0), (LOG, -np.inf), (np.exp(LOG), 0)]
)
def test_padding_is_cut_off(tmp_path, folder, padding, values, fill):
    Image.new("RGB", (160, 120)).save(tmp_path / "a.png")
    np.save(folder / "a.npy", np.pad(values, PADDINGS[padding], constant_values=fill))
    model = load_model(f"maps:{folder}")
    assert model.needs_calibration == (values.max() > 1)
    np.testing.assert_allclose(predict(model, tmp_path / "a.png").map, values if values.max() > 1 else LOG, atol=1e-5)


def blob_maps(tmp_path, folder, rows, squared, ending="png"):
    """For images of 120 x 60, maps that are blank but for a blob at x = 30 and each of the rows."""
    y, x = np.mgrid[:60, :120] + 0.5
    for row in rows:
        Image.new("RGB", (120, 60)).save(tmp_path / f"{row}.bmp")
        blob = (255 * np.exp(-0.5 * (np.hypot(x - 30, y - row) / 4) ** 2)).astype(np.uint8)
        Image.fromarray(squared(blob)).save(folder / f"{row}.{ending}")
    return load_model(f"maps:{folder}")


@pytest.mark.parametrize("ending", ["png", "jpg"])
@pytest.mark.parametrize(
    "squared",
    [
        lambda blob: np.pad(blob, ((30, 30), (0, 0))),
        lambda blob: np.pad(blob, ((0, 60), (0, 0))),
        lambda blob: blob.repeat(2, 0),
    ],
    ids=["letterboxed", "padded below", "stretched"],
)
def test_where_a_sparse_map_leaves_doubt_the_others_decide(tmp_path, folder, squared, ending):
    model = blob_maps(tmp_path, folder, (16, 30, 36, 56), squared, ending)
    for row in (16, 30, 36):
        found = model.raw_map(predict(model, tmp_path / f"{row}.bmp").map, (60, 120))
        assert np.unravel_index(found.argmax(), found.shape) == pytest.approx((row, 30), abs=1.5)


def test_maps_that_may_be_padded_or_stretched_are_refused(tmp_path, folder):
    model = blob_maps(tmp_path, folder, (28, 30), lambda blob: np.pad(blob, ((30, 30), (0, 0))))
    with pytest.raises(UserError, match=r"either padded or stretched.*120 x 60"):
        predict(model, tmp_path / "30.bmp")
