"""Awkward names, made-up results, and ways to read what a report wrote."""

import csv
from html.parser import HTMLParser
from itertools import combinations

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from salengine.comparison.comparison import Comparison
from salengine.comparison.results import Condition, Difference, clearest_first

AWKWARD = ["<b>bold</b> & co", "$x_1$ and $y^2$", "=SUM(A1)", "_hidden", "自閉症 한글 かな", "{nb} **100%** \\n"]
IMAGES = ["=1+1.png", "$a_b$.png", "顔 写真.png", "a&b;.png", "_under.png", "long" * 30 + ".png", "plain.png", "z.png"]


def made_up_comparison(names=("ASD", "TD"), concepts=("face", "text", "sky"), unit="viewers", model="nowhere"):
    random, categories = np.random.default_rng(0), ("social", "text", "sky")

    def values(keys):
        return dict(zip(keys, random.normal(size=len(keys)).round(3).tolist(), strict=True))

    conditions = [
        Condition(
            name,
            model,
            "",
            gain,
            *map(values, [concepts] * 2 + [categories] * 2),
            [0.0],
            [gain - 0.1, gain + 0.1],
            0.4321,
        )
        for name, gain in zip(names, np.linspace(0.8, 1.2, len(names)).tolist(), strict=True)
    ]

    def differences(field):
        return clearest_first([
            Difference(key, "other", a.name, b.name, gap, [gap - 1, gap + 1], unit and (0.01 if abs(gap) > 1 else 0.5))
            for a, b in combinations(conditions, 2)
            for key in getattr(a, field)
            for gap in [getattr(a, field)[key] - getattr(b, field)[key]]
        ])  # fmt: skip

    notes = [] if unit else ["The viewers cannot be identified, so the result is descriptive."]
    prediction = {name: values(names) for name in names}
    found = differences("effects"), differences("category_effects")
    return Comparison("group", "It is made up.", unit, conditions, *found, prediction, notes)


def write_experiment(root):
    """Images of several shapes, with a square that draws gaze, and two folders of maps: "good" and "$poor_<1>$"."""
    random, rows = np.random.default_rng(0), [("image", "subject", "x", "y", "duration_ms")]
    data, good, poor = root / "my data", root / "good", root / "$poor_<1>$"
    for folder in (data, good, poor):
        folder.mkdir()
    for index, name in enumerate(IMAGES):
        height, width = [(90, 120), (120, 80), (60, 160)][index % 3]
        x, y = (random.random(2) * (width - 30, height - 30) + 15).astype(int)
        pixels = random.integers(40, 90, (height, width, 3), np.uint8)
        pixels[y - 10 : y + 10, x - 10 : x + 10] = 240
        Image.fromarray(pixels).save(data / name)
        down, across = np.mgrid[:height, :width]
        for folder, spread in ((good, 8), (poor, 25 if index else 4)):
            density = np.exp(-((across - x) ** 2 + (down - y) ** 2) / (2 * spread**2)) + 0.01
            np.save(folder / f"{name[:-4]}.npy", np.log(density / density.sum()))
        points = random.normal((x, y), 3 + index, (24, 2)).clip(0, (width - 1, height - 1))
        rows += [(name, f"v{n % 4}", *point, 200) for n, point in enumerate(points.round(1).tolist())]
    rows.append((IMAGES[0], "v0", 5000, 5000, 200))
    with (data / "gaze.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    (data / "broken.png").write_bytes(b"not a picture")
    return data, f"maps:{good}", f"maps:{poor}"


def pdf_pages(source):
    """The text of each page."""
    document = pdfium.PdfDocument(source)
    pages = [" ".join(page.get_textpage().get_text_range().split()) for page in document]
    document.close()
    return pages


class Page(HTMLParser):
    """An HTML or SVG file's tags, attributes and visible text."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.source = path.read_text("utf-8")
        self.feed(self.source)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        if text.strip() and self.lasttag != "style":
            self.texts.append(text.strip())
