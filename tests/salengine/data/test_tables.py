import csv
import io

import numpy as np
import openpyxl
import pytest

from salengine.errors import UserError


@pytest.mark.parametrize("seed", range(24))
def test_any_way_of_saving_gives_the_same_fixations(load, listed, seed):
    random = np.random.default_rng(seed)
    pick = lambda *options: options[random.integers(len(options))]  # noqa: E731
    wanted = [
        ("a.png", pick("Jürgen", "René", "NA", "007", "a, b"), *(random.integers(6000, size=2) / 10), 1200 + n)
        for n in range(pick(1, 5, 400))
    ]
    mark, order, out = pick(".", ","), random.permutation(5), io.StringIO()
    writer = csv.writer(out, delimiter=pick(*",;\t|"), lineterminator=pick("\n", "\r\n", "\r"), quoting=pick(0, 1))
    writer.writerows(pick([], [["Étude x, y"], []], [[""] * 5]))
    header = pick(("image", "subject", "x", "y", "duration_ms"), ("Stimulus", "Participant ID", " X", "Y [px]", "Dur"))
    for row in [header, *wanted]:
        writer.writerow(str(row[i]).replace(".", mark) if i in (2, 3) else row[i] for i in order)
        writer.writerows([[""] * 5] * (random.random() < 0.1))
    assert listed(load(out.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252")))) == wanted


@pytest.mark.parametrize(
    "content",
    [
        "image x y duration\na  12.5 30 1200",
        "image;x;y;duration\na;12,5;30;1.200",
        'image,x,y,duration\na,12.5,30,"1,200"',
        "image;x;y;duration\na;12,5;30;1 200",
        "image,x,y,duration (s)\na,1.25e1,30,1.2,",
        "image,x,y,duration\na,12.5,30,1.2",
        "image,x,y,duration\na,12.5,30,1200000",
        "image,x,y,start,end\na,12.5,30,5000,6200",
        "image,x,y,duration\nimage,x,y,duration\na,12.5,30,1200",
        "image,x,y,duration,valid\na,12.5,30,1200,TRUE\na,1,1,5,FALSE",
        "image,x,y,duration,event\na,12.5,30,1200,Fixation\na,1,1,5,Saccade",
        "image,x,y,duration,eye\na,14,30,1200,L\na,12.5,30,1200,R",
        "image,left_x,left_y,right_x,right_y,duration\na,10,30,15,30,1200",
        "image,x,y,duration,fixation_id\na,12.5,30,1200,1\na,12.5,30,1200,1",
        "shown,block,x,y,duration\nA.JPG,1,12.5,30,1200",
    ],
)
def test_spellings_of_one_fixation(load, listed, content):
    assert listed(load(content)) == [("a.png", "", 12.5, 30, 1200)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\nimage,x,y\na,1,2\n\na,12px,2", r"gaze\.csv, line 5: '12px' in the column 'x'"),
        ("image,x,y\na,1.5,2\na,1,2\na,oops,2", "line 4: 'oops'"),
        ("image,x,y\na,1,2\na,1,5,2", "line 3 has more cells"),
        ("Title\nimage,x,y\na,1,2\na,1,5,2,5", "line 4"),
        ("image;x;y;duration\na;1;2;950\na;1;2;1.024", "line 3: '1.024' .* thousands or decimals"),
        ("image,x,y,x\na,1,2,3", "two columns named 'x'"),
        ("image,x,y,validity\na,1,2,0\na,1,2,4", "'4' in the column 'validity'"),
    ],
)
def test_faults_are_located(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_a_workbook_with_a_sheet_for_each_viewer(load, listed):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    for viewer, x in (("p1", 1.125), ("p2", "2,5")):
        sheet = book.create_sheet(viewer)
        for row in (["Study"], [], ["Image", "X", "Y", "Block"], ["a", x, 3, 1]):
            sheet.append(row)
    book.save(out)
    dataset = load(out.getvalue(), "gaze.xlsx")
    assert listed(dataset) == [("a.png", "p1", 1.1, 3, None), ("a.png", "p2", 2.5, 3, None)]
    assert list(dataset.fixations["a.png"].extra["Block"]) == ["1", "1"]
    with pytest.raises(UserError, match="as a workbook"):
        load(out.getvalue()[:500], "gaze.xlsx")


def test_merged_cells_hold_for_each_row(load, listed):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (["image", "subject", "x", "y"], ["a", "p", 1, 2], ["b", None, 3, 4]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(out)
    assert listed(load(out.getvalue(), "gaze.xlsx")) == [("a.png", "p", 1, 2, None), ("b.png", "p", 3, 4, None)]


@pytest.mark.parametrize(("column", "per_ms"), [("time_ms", 1), ("timestamp", 0.001), ("t", 1), ("time", 1000)])
def test_fixations_are_detected_in_samples(load, column, per_ms):
    random = np.random.default_rng(0)
    places = np.repeat([(100, 100), (250, 200), (400, 300), (np.nan, np.nan), (400, 300)], [50, 3, 75, 40, 30], 0)
    points = places + random.normal(0, 1.5, places.shape)
    rows = (f"a,{(90_000 + 4 * n) * per_ms:.4f},{x:.2f},{y:.2f}" for n, (x, y) in enumerate(points))
    found = load("\n".join([f"image,{column},x,y", *rows])).fixations["a.png"]
    np.testing.assert_allclose(found.x, [100, 400, 400], atol=1)
    np.testing.assert_allclose(found.duration_ms, [200, 300, 120], atol=0.01)
    np.testing.assert_allclose(found.extra["onset_ms"], [0, 212, 672], atol=0.01)


def test_fixations_with_times_are_not_taken_for_samples(load):
    places = np.random.default_rng(0).integers(600, size=(30, 2))
    rows = (f"a,{0.2 + 0.3 * n:.2f},{x},{y}" for n, (x, y) in enumerate(places))
    found = load("\n".join(["image,time,x,y", *rows])).fixations["a.png"]
    np.testing.assert_allclose(found.extra["onset_ms"], 200 + 300 * np.arange(30))


def test_utf_8_is_never_taken_for_a_code_page(load):
    rows = "".join(f"a,{n},30,−99\n" for n in range(300))
    assert set(load(f"image,x,y,answer\n{rows}").fixations["a.png"].extra["answer"]) == {"−99"}


def test_too_many_rows_are_refused(load, monkeypatch):
    monkeypatch.setattr("salengine.data.readers.text.MAX_ROWS", 2)
    with pytest.raises(UserError, match="more than 2 rows"):
        load("image,x,y\na,1,1\na,2,2\n")
