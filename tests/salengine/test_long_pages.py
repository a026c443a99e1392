import numpy as np
import pandas as pd
import pytest
from fpdf import FPDF
from pages import HEIGHT, WIDTH, brightness, page, screen
from PIL import Image

import salengine as sal
from salengine.data.images import Stimulus
from salengine.data.screens import screens_of

BUTTON = (500, 300, 200, 60)
ON_THIRD = (500, 300 + 2 * HEIGHT, 200, 60)


@pytest.fixture
def pages(tmp_path):
    """One screen alone, and as the third of a page that ends half-way down its fifth."""
    others = [screen((100, 100, 400, 200), seed=n) for n in range(1, 5)]
    long = page(tmp_path / "long.png", *others[:2], screen(), others[2], others[3][: HEIGHT // 2])
    return page(tmp_path / "alone.png", screen()), long


@pytest.mark.parametrize(
    ("size", "flat", "viewport", "count"),
    [
        ((1360, 12 * 768), False, "auto", 12),
        ((1360, 2 * 768), True, "auto", 2),
        ((1903, 3000), True, "auto", 3),  # 1920 less a scroll bar.
        ((1170, 3 * 2532), True, "auto", 3),
        ((1170, 2532), True, "auto", 1),  # One phone screen.
        ((1440, 3200), True, "auto", 1),  # So is this, although desktops are as wide.
        ((1360, 2100), False, "auto", 1),  # A cropped photograph.
        ((1280, 1920), True, "auto", 1),  # Posters.
        ((1240, 1754), True, "auto", 1),
        ((160, 600), True, "auto", 1),  # Banners.
        ((970, 90), True, "auto", 1),
        ((3200, 600), False, "auto", 3),
        ((1360, 12 * 768), True, "off", 1),
        ((1280, 1920), True, "desktop", 3),
        ((1280, 1920), True, "1000x500", 3),
        ((1280, 1920), True, "phone", 1),
    ],
)
def test_only_long_pages_and_panoramas_are_cut(tmp_path, size, flat, viewport, count):
    noise = np.random.default_rng(0).integers(0, 1 if flat else 256, (500, 340), np.uint8)
    Image.fromarray(noise).resize(size).save(tmp_path / "a.bmp")
    assert len(screens_of(Stimulus("a", tmp_path / "a.bmp", *size, viewport))) == count


def test_a_screen_gets_the_map_that_it_gets_alone(pages):
    alone, long = (sal.predict(path, brightness) for path in pages)
    third = long.density[2 * HEIGHT : 3 * HEIGHT]
    assert long.density.sum() == pytest.approx(1, abs=1e-3)
    assert third.sum() == pytest.approx(long.density[:HEIGHT].sum(), rel=0.01)
    assert np.corrcoef(third.ravel(), alone.density.ravel())[0, 1] > 0.98
    assert len(long.screens) == 5 and np.allclose(long.screens[2].log_density, alone.log_density)
    shares = long.shares({"left half": (0, 0, WIDTH / 2, 5 * HEIGHT), "button": ON_THIRD})
    assert shares.groupby("name").screen.agg(list).to_dict() == {"left half": [1, 2, 3, 4, 5], "button": [3]}
    assert shares.share[shares.name == "button"].item() == pytest.approx(alone.density[300:360, 500:700].sum(), 1e-3)
    assert "5 screens" in long.summary()
    fold = np.asarray(long.overlay())[HEIGHT + 1, :, 0]
    assert set(fold.tolist()) == {0, 255}
    assert len(sal.predict(pages[1], brightness, viewport="off").screens) == 1
    with pytest.raises(sal.UserError, match="desktop, phone, off"):
        sal.predict(pages[1], brightness, viewport="tablet")


def test_an_area_has_the_same_figures_alone_and_on_its_page(pages, tmp_path):
    rows = [("alone.png", "button", *BUTTON), ("long.png", "button", *ON_THIRD)]
    table = tmp_path / ".areas.csv"
    pd.DataFrame(rows, columns=["image", "name", "left", "top", "width", "height"]).to_csv(table, index=False)
    study = sal.open_study(pages)
    study.import_areas(table)
    (alone,), (on_page,) = study.measure_areas(brightness).measures.values()
    assert (alone.screen, on_page.screen) == (None, 3)
    assert on_page.image_share == pytest.approx(200 * 60 / (WIDTH * HEIGHT), rel=0.02)
    assert on_page.predicted_share == pytest.approx(alone.predicted_share, rel=0.03)
    assert on_page.predicted_seen == pytest.approx(alone.predicted_seen, abs=0.01)


def test_viewers_stay_on_their_screen(pages):
    static = sal.predict(pages[1], brightness)
    assert sal.simulate(static, viewers=5).to_frame().y.max() < HEIGHT
    following = np.exp(sal.next_fixation(static, [(100, 100), (300, 2 * HEIGHT + 50)]).log_density)
    assert following[2 * HEIGHT : 3 * HEIGHT].sum() == pytest.approx(1, abs=1e-3)


def test_scoring_takes_each_screen_by_itself_and_a_study_keeps_its_viewport(pages, tmp_path):
    gaze = pd.DataFrame({"image": "long.png", "subject": list("abc"), "x": [510, 520, 690], "y": ON_THIRD[1] + 10})
    studies = [sal.open_study(pages[1], gaze, viewport=viewport) for viewport in ("auto", "off")]
    cut, whole = (study.evaluate(brightness).to_frame().nss[0] for study in studies)
    assert cut > 1.5 * whole
    studies[1].save(tmp_path / "study")
    studies[1].close()
    assert sal.open_study(tmp_path / "study").dataset.stimuli[0].viewport == "off"


def test_a_place_has_the_same_reasons_alone_and_on_its_page(tmp_path):
    first, second = screen((100, 100, 400, 200)), screen(seed=1)
    alone = sal.explain(page(tmp_path / "alone.png", second))
    on_page = sal.explain(page(tmp_path / "long.png", first, second), viewport="desktop")
    why = on_page.why((600, HEIGHT + 330))
    assert why.box[1] == HEIGHT + 330 and why.parts() == alone.why((600, 330)).parts()
    assert np.exp(on_page.log_density(["centre bias"])).sum() == pytest.approx(1, abs=1e-3)


def write_pdf(path, pages, creator="A drawing program"):
    pdf = FPDF(format=(100, 200))
    pdf.set_creator(creator)
    for number in range(pages):
        pdf.add_page()
        pdf.set_fill_color(255 * (number == 0), 0, 255 * (number > 0))
        pdf.rect(0, 0, 50, 50, "F")
    pdf.output(str(path))
    return path


def test_pdf_pages_open_as_images(tmp_path):
    write_pdf(tmp_path / "flyer.pdf", 2)
    write_pdf(tmp_path / "report.pdf", 1, "Saliency Studio")
    first, second = sal.open_study(tmp_path).dataset.stimuli
    assert (first.name, second.name) == ("flyer page 01.png", "flyer page 02.png")
    assert [one.pixels()[10, 10].tolist() for one in (first, second)] == [[255, 0, 0], [0, 0, 255]]
    with pytest.raises(sal.UserError, match="2 pages"):
        sal.predict(tmp_path / "flyer.pdf", brightness)
    page(tmp_path / "photo.png", screen())
    assert [one.name for one in sal.open_study(tmp_path).dataset.stimuli] == ["photo.png"]


def test_long_and_damaged_pdfs_are_refused(tmp_path):
    with pytest.raises(sal.UserError, match="51 pages, and the limit is 50"):
        sal.open_study(write_pdf(tmp_path / "book.pdf", 51))
    (tmp_path / "cut.pdf").write_bytes((tmp_path / "book.pdf").read_bytes()[:300])
    with pytest.raises(sal.UserError, match="damaged"):
        sal.open_study(tmp_path / "cut.pdf")
