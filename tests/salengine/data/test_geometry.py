import pytest

from salengine.errors import UserError

HD = (1920, 1080)


@pytest.mark.parametrize(
    ("point", "settings"),
    [
        ("200,150", {}),
        ("200,450", {"origin": "bottom-left"}),
        ("-200,150", {"origin": "center"}),
        ("0.25,0.25", {"units": "fractions"}),
        ("0.25,0.75", {"units": "fractions", "origin": "bottom-left"}),
        ("0.25,0.25", {"units": "fractions", "placement": "stretch"}),
        ("760,390", {"screen": HD}),
        ("760,690", {"screen": HD, "origin": "bottom-left"}),
        ("-200,150", {"screen": HD, "origin": "center"}),
        ("600,270", {"screen": HD, "placement": "fit"}),
        ("0.3125,0.25", {"screen": HD, "placement": "fit", "units": "fractions"}),
        ("480,270", {"screen": HD, "placement": "stretch"}),
        ("110,95", {"rectangle": (10, 20, 400, 300)}),
    ],
)
def test_each_way_of_giving_one_point(load, listed, point, settings):
    assert listed(load(f"image,x,y\na,{point}", **settings)) == [("a.png", "", 200, 150, None)]


@pytest.mark.parametrize(
    ("point", "settings", "message"),
    [
        ("0.25,0.25", {}, "--units fractions"),
        ("5,5", {"placement": "fit"}, "--screen"),
        ("5,5", {"screen": (640, 480)}, "--placement"),
    ],
)
def test_nothing_is_guessed(load, point, settings, message):
    with pytest.raises(UserError, match=message):
        load(f"image,x,y\na,{point}", **settings)


def test_pixels_per_degree_are_the_images_own(load):
    # At 57.29 cm a degree is 1 cm, which is 40 screen pixels, and the image is shown at 1.8 times its size.
    dataset = load("image,x,y\na,600,270", screen=HD, placement="fit", screen_width_cm=48, distance_cm=57.29)
    assert dataset.px_per_degree == pytest.approx(40 / 1.8, 1e-3)
