import io
import re
from functools import partial
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from reporting import AWKWARD, Page, pdf_pages

from salengine.errors import UserError
from salengine.figures.bars import Bar, Row
from salengine.figures.charts import Panel, Spread, bars, histograms
from salengine.figures.drawing import MM, TALLEST, Drawing
from salengine.figures.grids import Strip, Tile, grid
from salengine.figures.overlay import overlay, signed_limit, signed_overlay
from salengine.report.document import Figure
from salengine.report.exporting import write_part


def chart(*names):
    rows = [Row(name, [Bar(place - 1.5, "#0072b2", (place - 2, place))]) for place, name in enumerate(names)]
    return Figure("chart", "", Drawing(partial(bars, [Panel("Bits", rows)], [(name, "#000000") for name in names])))


def faults(drawing, width):
    """Text that leaves the figure, or lies on other text."""
    with drawing.drawn(width) as figure:
        figure.set_dpi(200)
        renderer = FigureCanvasAgg(figure).get_renderer()
        texts = [*figure.texts]
        for axes in figure.axes:
            texts += axes.texts
            for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
                axis.get_tightbbox(renderer)
                low, high = sorted(axis.get_view_interval())
                texts += [
                    axis.label,
                    *(tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high),
                ]
        boxes = [(t.get_text(), t.get_window_extent(renderer).padded(-1.5)) for t in texts if t.get_text()]
        outside = [text for text, box in boxes if figure.bbox.count_contains(box.corners()) != 4]
        return outside + [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]


@pytest.mark.parametrize("width", [89, 183])
def test_no_text_is_clipped_or_overlaps(document, width):
    figures = [part for part in document.parts if isinstance(part, Figure)]
    assert len(figures) > 12
    assert {figure.key: found for figure in figures if (found := faults(figure.drawing, width))} == {}


@pytest.mark.parametrize("values", [[0.0], [5.0] * 9, [-300.0, 0.1, 2.0], [1e-9, -1e-9]])
def test_a_histogram_counts_every_image_and_never_mixes_gains_with_losses(values):
    with Drawing(partial(histograms, [Spread("a", "b", np.array(values))])).drawn(89) as figure:
        drawn = figure.axes[0].patches
    assert sum(bar.get_height() for bar in drawn) == len(values)
    assert not any(bar.get_x() < 0 < bar.get_x() + bar.get_width() for bar in drawn)


@pytest.mark.parametrize("width", [89, 183])
def test_each_format_has_the_columns_width_and_real_text(tmp_path, width):
    for kind in ("svg", "pdf", "png"):
        write_part(chart(*AWKWARD), tmp_path / f"figure.{kind}", width)
    svg, pdf = Page(tmp_path / "figure.svg"), (tmp_path / "figure.pdf").read_bytes()
    assert float(ElementTree.fromstring(svg.source.encode()).get("width")[:-2]) == pytest.approx(width * MM * 72)
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(width * MM * 72)
    with Image.open(tmp_path / "figure.png") as picture:
        assert picture.width / picture.info["dpi"][0] == pytest.approx(width * MM, abs=0.01)
    assert all(svg.texts.count(name) == 2 and name in pdf_pages(pdf)[0] for name in AWKWARD)
    assert re.findall(r'@font-face \{ font-family: "(.*?)"', svg.source) == ["Liberation Sans", "WenQuanYi Micro Hei"]
    assert pdf.count(b"/FontFile2") >= 2
    assert b"/Type3" not in pdf


@pytest.mark.parametrize("pair", ["顔猫", "한글", "かな"])
def test_cjk_is_drawn_and_not_replaced_by_one_box(pair):
    one, other = (np.asarray(Image.open(io.BytesIO(chart(name).drawing.file("png", 89)))) for name in pair)
    assert (one != other).any(2).sum() > 300


def test_a_photo_lies_under_its_fixations_in_an_svg():
    tile = Tile(np.zeros((50, 100, 3), np.uint8), "", points=np.array([[0.25, 0.8]]))
    svg = ElementTree.fromstring(Drawing(partial(grid, [Strip("a", [tile, tile])], [])).svg(120))
    photo, dot = svg.findall("{*}image")[1], svg.findall(".//{*}use")[1]
    x, y, width, height = (float(photo.get(name)) for name in ("x", "y", "width", "height"))
    assert ((float(dot.get("x")) - x) / width, (float(dot.get("y")) - y) / height) == pytest.approx(
        (0.25, 0.8), abs=1e-3
    )


def test_many_models_and_upright_images_still_fit_a_page():
    strips = [Strip("name", [Tile(np.zeros((400, 30, 3), np.uint8), "model", "IG 1")] * 10)] * 2
    assert Drawing(partial(grid, strips, [])).layers("svg", 174).height <= TALLEST


def test_a_users_matplotlib_settings_change_nothing_and_stay():
    usual = chart("a_b").drawing.file("svg", 89)
    with matplotlib.rc_context({"text.usetex": True, "savefig.bbox": "tight", "font.size": 30}):
        assert chart("a_b").drawing.file("svg", 89).count(b"<text") == usual.count(b"<text") > 3
        assert matplotlib.rcParams["font.size"] == 30


def test_a_figure_is_no_table(tmp_path):
    with pytest.raises(UserError, match=r"\.svg or \.pdf or \.png"):
        write_part(chart("a"), tmp_path / "figure.csv")
    assert list(tmp_path.iterdir()) == []


def test_differences_are_red_above_zero_and_trifles_stay_pale():
    green, values = np.full((1, 3, 3), (0, 200, 0), np.uint8), np.array([[-2, 0, 2]], np.float32)
    low, none, high = signed_overlay(green, values, signed_limit([values]))[0].astype(int)
    assert (low.argmax(), high.argmax()) == (2, 0)
    assert np.ptp(none) < 3
    assert signed_limit([values / 1000]) == 0.5


def test_a_white_page_stays_light_where_a_map_is_empty():
    white, values = np.full((1, 2, 3), 255, np.uint8), np.array([[0, 1]], np.float32)
    empty, peak = overlay(white, values)[0].astype(int)
    assert empty.min() > 190 and np.ptp(empty) < 3
    assert np.ptp(peak) > 50
