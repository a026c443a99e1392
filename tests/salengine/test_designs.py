import json

import docx
import numpy as np
import pypdfium2
import pytest
from pages import brightness, page, screen
from PIL import Image

import salengine as sal
from salengine.figures.labels import place_labels
from salengine.scanpaths.seen import Seen
from salengine.study.designs.verdicts import verdict

SMALL, LARGE = (80, 600, 100, 30), (520, 280, 200, 60)


@pytest.fixture
def folder(tmp_path):
    """In the second design, the button has moved to the middle, doubled its sides and become brighter."""
    (tmp_path / "designs").mkdir()
    page(tmp_path / "designs" / "v1.png", screen(SMALL, shade=150))
    page(tmp_path / "designs" / "v2.png", screen(LARGE))
    return tmp_path / "designs"


def seen(share, low, high):
    return Seen(5000, share, low, high, 1000, 800, 1200)


def test_verdicts_are_plain_and_admit_the_error():
    low, close, high = seen(0.3, 0.15, 0.5), seen(0.42, 0.2, 0.65), seen(0.62, 0.4, 0.8)
    first = {"A": 1, "B": 1}
    clear = verdict("search button", {"A": low, "B": high}, first, "AB")
    assert clear.clear and clear.text == "The search button is seen by 6 in 10 in B, and 3 in 10 in A."
    unclear = verdict("logo", {"A": low, "B": close}, first, "ABC")
    assert not unclear.clear and unclear.text.endswith("within the model's error. It was not found in C.")
    below = verdict("logo", {"A": low, "B": high}, {"A": 1, "B": 3}, "AB")
    assert not below.clear and "on screen 3 in B" in below.text
    mixed = verdict("logo", {"A": low, "B": high, "C": seen(0.9, 0.8, 0.95)}, {"A": 1, "B": 1, "C": 2}, "ABC")
    assert (mixed.clear, mixed.best, mixed.worst) == (True, "B", "A")


def test_an_area_is_carried_to_where_it_has_moved_and_wins_there(folder):
    compared = sal.compare_designs(folder, {"button": SMALL}, brightness)
    assert compared.variants[1].areas[0].box == pytest.approx((520, 280, 720, 340), abs=8)
    [found] = compared.verdicts
    assert found.clear and found.best == "B" and not compared.notes
    assert 2 ** dict(found.reasons)["its size"] == pytest.approx(4, rel=0.1)
    assert compared.summary().startswith("The button is seen by")
    assert compared.to_frame().title.tolist() == ["v1", "v2"]


def test_like_designs_tie_and_a_missing_element_is_pointed_out():
    designs = {"Old": screen(LARGE), "Copy": screen(LARGE), "Bare": screen(None)}
    compared = sal.compare_designs(designs, {"button": LARGE}, brightness)
    old, copy, _ = compared.variants
    assert old.heading == "A: Old" and old.seen["button"].seen == pytest.approx(copy.seen["button"].seen, abs=0.01)
    assert ["not recognised in design 3" in note for note in compared.notes] == [True]
    with pytest.raises(sal.UserError, match="up to 8"):
        sal.compare_designs([np.full((20, 20), n, np.uint8) for n in range(9)], {"button": LARGE}, brightness)


def test_the_command_checks_a_threshold_and_the_fold(folder, cli, monkeypatch, tmp_path):
    monkeypatch.setattr("salengine.cli.designs.open_model", lambda _: sal.load_model(brightness))
    (table := tmp_path / "areas.csv").write_text("image,name,left,top,width,height\nv2.png,button,520,280,200,60\n")
    code, out, err = cli("designs", folder, "--areas", table, "--min-seen", "Button=0.4", "--json")
    assert code == 1 and "v1.png" in err and [line[:6] for line in json.loads(out)["shortfalls"]] == ["v1.png"]
    page(folder / "v1.png", screen(None), screen(LARGE))
    assert cli("designs", folder, "--areas", table, "--min-seen", "0.4")[0] == 0
    code, _, err = cli("designs", folder, "--areas", table, "--above-fold")
    assert code == 1 and "below the fold, on screen 2" in err
    assert cli("designs", folder, "--areas", table, "--min-seen", "40")[0] == 2


def test_the_page_holds_every_variant_and_the_users_words(folder, tmp_path):
    compared = sal.compare_designs(folder, {"button": SMALL}, brightness, titles=["Today", "<b>Bold</b>"])
    Image.new("RGB", (300, 100), "red").save(logo := tmp_path / "logo.png")
    for ending in ("pdf", "html", "docx"):
        compared.save_page(tmp_path / f"page.{ending}", title="Shop", summary="We advise B.", logo=logo)
    pdf = pypdfium2.PdfDocument(tmp_path / "page.pdf")
    text = " ".join(one.get_textpage().get_text_range() for one in pdf)
    assert all(words in text for words in ("Shop", "We advise B.", "A: Today", "B: <b>Bold</b>", "real users"))
    assert "salengine" not in text and "SHA" not in text and "The button is seen" not in text
    assert pdf[0].render(1, rev_byteorder=True).to_numpy()[70, 80, :3].tolist() == [255, 0, 0]
    html = (tmp_path / "page.html").read_text("utf-8")
    assert html.count("<svg") == 2 and 'class="logo"' in html and "<b>Bold" not in html
    assert len(docx.Document(tmp_path / "page.docx").inline_shapes) == 3


def test_labels_keep_off_each_other_off_small_areas_and_within_the_picture():
    boxes = [(0, 0, 20, 10), (24, 0, 44, 10), (380, 190, 400, 200), (30, 14, 50, 24)]
    labels = list(place_labels(boxes, [(120, 17)] * 4, (0, 0, 400, 200)).values())

    def meet(a, b):
        return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]

    for number, one in enumerate(labels):
        assert one[0] >= 0 and one[1] >= 0 and one[2] <= 400 and one[3] <= 200
        assert not any(meet(one, other) for other in [*labels[:number], *boxes])


def test_a_page_neither_replaces_a_pdf_of_designs_nor_counts_as_one(tmp_path):
    first, second = (Image.fromarray(screen(box)).resize((320, 180)) for box in (SMALL, LARGE))
    first.save(tmp_path / "designs.pdf", save_all=True, append_images=[second])
    compared = sal.compare_designs(tmp_path, {"button": (150, 1160, 200, 60)}, brightness, carry=False)
    with pytest.raises(sal.UserError, match="Choose another name"):
        compared.save_page(tmp_path / "designs.pdf")
    compared.save_page(tmp_path / "page.pdf")
    assert len(sal.open_study(tmp_path).dataset.stimuli) == 2
