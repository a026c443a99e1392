import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from salengine.data.images import Stimulus, find_images, load_image
from salengine.errors import UserError

UPRIGHT = np.kron(
    [[[255, 0, 0], [0, 255, 0], [0, 0, 255]], [[0, 0, 0], [255] * 3, [255, 255, 0]]], np.ones((16, 16, 1))
)
UPRIGHT = UPRIGHT.astype(np.uint8)
# How a camera stores the upright picture under each EXIF orientation.
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.transpose(1, 0, 2),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].transpose(1, 0, 2),
    8: np.rot90(UPRIGHT, -1),
}
FORMATS = [
    ("jpg", {}),
    ("png", {}),
    ("webp", {"lossless": True}),
    ("avif", {"quality": 100}),
    ("tif", {}),
    ("tif", {"compression": "tiff_lzw"}),
]


def assert_upright(pixels):
    assert pixels.shape == UPRIGHT.shape and pixels.dtype == np.uint8
    np.testing.assert_allclose(pixels[8::16, 8::16], UPRIGHT[8::16, 8::16], atol=12)


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize(("ending", "options"), FORMATS)
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
def test_exif_orientation(tmp_path, orientation, ending, options, mode):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / f"a.{ending}"
    image = Image.fromarray(STORED[orientation]).convert("RGB" if (mode, ending) == ("RGBA", "jpg") else mode)
    image.save(path, exif=exif, **options)
    assert Stimulus.open(path).shape == (32, 48)
    expected = np.array(Image.fromarray(UPRIGHT).convert(mode).convert("RGB"))
    pixels = load_image(path)
    assert pixels.shape == expected.shape
    np.testing.assert_allclose(pixels[8::16, 8::16], expected[8::16, 8::16], atol=12)
    assert load_image(path, 24).shape == (16, 24, 3)


@pytest.mark.parametrize(
    "kind", ["P.png", "P.bmp", "P.tif", "RGB.bmp", "RGBA.png", "RGBA.webp", "RGBA.tif", "CMYK.jpg", "CMYK.tif"]
)
def test_colour_modes(tmp_path, kind):
    Image.fromarray(UPRIGHT).convert(kind.split(".")[0]).save(tmp_path / kind, lossless=True)
    assert_upright(load_image(tmp_path / kind))


@pytest.mark.parametrize(
    ("name", "value"),
    [("a.png", np.uint16(32896)), ("a.tif", np.uint16(32896)), ("a.tif", np.float32(0.502)), ("a.jpg", np.uint8(128))],
)
def test_grey_of_any_depth(tmp_path, name, value):
    Image.fromarray(np.full((4, 6), value)).save(tmp_path / name)
    np.testing.assert_array_equal(load_image(tmp_path / name), np.full((4, 6, 3), 128))


@pytest.mark.parametrize("ending", ["png", "tif"])
def test_16_bit_colour(tmp_path, ending):
    cv2.imwrite(str(tmp_path / f"a.{ending}"), UPRIGHT[..., ::-1].astype(np.uint16) * 257)
    assert_upright(load_image(tmp_path / f"a.{ending}"))


@pytest.mark.parametrize(("mode", "options"), [("RGBA", {}), ("LA", {}), ("P", {"transparency": 0})])
def test_transparency_shows_white(tmp_path, mode, options):
    Image.new(mode, (3, 2)).save(tmp_path / "a.png", **options)
    assert (load_image(tmp_path / "a.png") == 255).all()


@pytest.mark.parametrize(("size", "shrunk"), [((1, 1), (1, 1)), ((2, 5000), (100, 1)), ((600, 30000), (100, 2))])
def test_tiny_and_long(tmp_path, size, shrunk):
    Image.new("1", size).save(tmp_path / "a.png")
    assert Stimulus.open(tmp_path / "a.png").shape == size[::-1]
    assert load_image(tmp_path / "a.png", 100).shape == (*shrunk, 3)


@pytest.mark.filterwarnings("ignore:.*174240000 pixels")
@pytest.mark.filterwarnings("error:.*100000000 pixels")
@pytest.mark.parametrize(("side", "allowed"), [(10_000, True), (13_200, False), (60_000, False)])
def test_the_limit_is_checked_from_the_header(tmp_path, side, allowed):
    Image.new("1", (1, 1)).save(tmp_path / "a.png")
    data = (tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    (tmp_path / "a.png").write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    if allowed:
        assert Stimulus.open(tmp_path / "a.png").width == side
    else:
        with pytest.raises(UserError, match="170 megapixels"):
            Stimulus.open(tmp_path / "a.png")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp", "bmp", "gif"])
def test_damage_gives_an_error_that_names_the_file(tmp_path, ending):
    path, random, refused = tmp_path / f"a.{ending}", np.random.default_rng(0), 0
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(UPRIGHT).save(path, exif=exif)
    whole = np.fromfile(path, np.uint8)
    for _ in range(150):
        data = whole.copy()
        data[random.integers(min(len(data), 200), size=2)] = random.integers(256, size=2)
        data[: random.choice([len(data), random.integers(len(data))])].tofile(path)
        try:
            stimulus = Stimulus.open(path)
            assert stimulus.width * stimulus.height > 1e6 or load_image(path).shape == (*stimulus.shape, 3)
        except UserError as error:
            assert path.name in str(error)
            refused += 1
    assert refused > 20


def test_hidden_files_are_not_images(tmp_path):
    for name in ("b/A.JPG", "._a.jpg", ".git/a.png", "notes.txt", "c.png/d.webp"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_images(tmp_path) == [tmp_path / "b/A.JPG", tmp_path / "c.png/d.webp"]


@pytest.mark.parametrize(("size", "shape"), [((3000, 2), (1, 64, 3)), ((2, 3000), (64, 1, 3))])
def test_a_thin_image_keeps_a_row(tmp_path, size, shape):
    Image.new("RGB", size).save(tmp_path / "thin.png")
    assert load_image(tmp_path / "thin.png", 64).shape == shape


RAMP = np.arange(256.0).reshape(8, 32) / 255


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("ending", ["png", "tif"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_fewer_bits_in_a_16_bit_file(tmp_path, bits, ending, channels):
    values = (RAMP * (2**bits - 1)).round().astype(np.uint16)
    cv2.imwrite(str(tmp_path / f"a.{ending}"), np.dstack([values] * channels))
    np.testing.assert_allclose(load_image(tmp_path / f"a.{ending}")[..., 1], RAMP * 255, atol=0.51)


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (RAMP, {}),
        (RAMP * 255, {}),
        (RAMP.astype(np.float16), {}),
        ((2 * RAMP - 1).astype(np.float32), {}),
        (np.where(RAMP < 1, RAMP, 1.02).astype(np.float32), {}),
        (np.where(RAMP < 1, RAMP * 255, 258).astype(np.float32), {}),
        (np.dstack([RAMP] * 3), {"photometric": "rgb"}),
        (np.stack([RAMP * 65535] * 3).astype(np.uint16), {"photometric": "rgb", "planarconfig": "separate"}),
        (((1 - RAMP) * 65535).astype(np.uint16), {"photometric": "miniswhite"}),
        (((1 - RAMP) * 4095).astype(">u2"), {"photometric": "miniswhite"}),
    ],
)
def test_deep_tiffs_run_from_black_to_white(tmp_path, values, options):
    tifffile.imwrite(tmp_path / "a.tif", values, **options)
    assert Stimulus.open(tmp_path / "a.tif").shape == RAMP.shape
    np.testing.assert_allclose(load_image(tmp_path / "a.tif")[..., 1], RAMP * 255, atol=0.6)


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("dtype", [np.float64, np.float16])
def test_deep_tiffs_are_upright(tmp_path, orientation, dtype):
    tags = [(0x0112, "H", 1, orientation)]
    tifffile.imwrite(tmp_path / "a.tif", (STORED[orientation] / 255).astype(dtype), photometric="rgb", extratags=tags)
    assert Stimulus.open(tmp_path / "a.tif").shape == (32, 48)
    assert_upright(load_image(tmp_path / "a.tif"))


def test_a_dark_16_bit_picture_stays_dark(tmp_path):
    Image.fromarray(np.array([[0, 12 * 257]], np.uint16)).save(tmp_path / "widened.png")
    Image.fromarray(np.array([[0, 10_001]], np.uint16)).save(tmp_path / "night.png")
    assert [load_image(tmp_path / name).max() for name in ("widened.png", "night.png")] == [12, 39]


@pytest.mark.parametrize("ending", ["gif", "avif"])
def test_gif_and_avif_are_found_in_folders(tmp_path, ending):
    Image.fromarray(UPRIGHT).save(tmp_path / f"a.{ending}", quality=100)
    [path] = find_images(tmp_path)
    assert_upright(load_image(path))
