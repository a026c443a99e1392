import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from salengine.data.import_settings import ImportSettings
from salengine.data.opening import open_dataset, preview
from salengine.errors import Cancelled, UserError
from salengine.progress import Progress


def test_images_alone_need_no_heavy_library(put):
    code = (
        "import sys; from salengine.data.opening import open_dataset; open_dataset(sys.argv[1]);"
        "assert not {'pandas', 'scipy', 'torch', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, put("a.png").parent], check=True)


@pytest.mark.parametrize(("name", "images", "count"), [("mit1003", 753, 78_187), ("osie", 600, 84_192)])
def test_real_data_sets(shared, name, images, count):
    dataset = open_dataset(shared / name)
    assert len(dataset.stimuli) == len(dataset.splits) == images
    assert sum(map(len, dataset.fixations.values())) == count


def test_two_data_sets_with_the_same_file_names(tmp_path, put, listed):
    for name, x, split in (("one", 5, "Train"), ("two", 7, "validation")):
        put(f"{name}/stimuli/1.jpg")
        put(f"{name}/split.csv", f"\ufeffSplits;\r\nImage;Split\r\n1.JPG; {split}\r\n;\r\n")
        viewers = np.array([np.empty(0), {"fix_x": x, "fix_y": 6, "fix_duration": 90}], object)
        savemat(put(f"{name}/eye/fixations.mat", b""), {"fixations": np.array([{"img": "1.jpg", "subjects": viewers}])})
    for paths in ([tmp_path / "one", tmp_path / "two", tmp_path / "one/stimuli/../stimuli/1.jpg"], tmp_path):
        dataset = open_dataset(paths)
        assert listed(dataset) == [("one/stimuli/1.jpg", "2", 5, 6, 90), ("two/stimuli/1.jpg", "2", 7, 6, 90)]
        assert list(dataset.splits.values()) == ["train", "val"]


def test_a_folder_with_a_table_and_broken_files(tmp_path, put, listed):
    for name in ("cats/1.png", "dogs/1.png", "dogs/2.png"):
        put(name)
    put("broken.jpg", "no image")
    put("README.txt", "Notes, nothing more")
    put("areas.csv", "image,name,x,y,width,height\n2.png,face,1,2,30,40\n")
    table = put("gaze.csv", "image,x,y\nC:\\study\\Cats\\1.BMP,1,2\n2,3,4\n1.png,5,6\n")
    dataset = open_dataset([tmp_path, table, tmp_path])
    assert listed(dataset) == [("cats/1.png", "", 1, 2, None), ("2.png", "", 3, 4, None)]
    assert dataset.dropped == {"their image's name fits several files": 1}
    assert ["broken.jpg" in dataset.problems[0], "areas.csv" in dataset.problems[1]] == [True, True]


def test_a_namesake_from_another_folder_is_not_the_image(put, listed):
    table = put("g.csv", "image,x,y\nold/1.png,1,2\nnew/1.png,3,4\nnew/1.jpg,5,6\n")
    assert listed(open_dataset(put("new/1.png"), table)) == [("1.png", "", 3, 4, None)]


def test_what_is_dropped_is_counted(load, listed):
    rows = ["a,0,0.5", "a,799.9,599.9", "a,800,1", "a,-0.5,1", "a,1,600", "a,NaN,1", "a,,", "a,inf,1", "c,1,1", ",1,1"]
    dataset = load("\n".join(["image,x,y", *rows]))
    assert [row[2] for row in listed(dataset)] == [0, 799.9]
    assert dataset.dropped == {
        "off the image": 3,
        "no position": 3,
        "their image is missing": 1,
        "no image was shown": 1,
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("image,x,y\nc.png,1,2", r"No image name .* It has c\.png; the images include a\.png"),
        ("image,x,y\na,1000,2", "--screen"),
        ("image,x,y\n", "no usable fixations"),
        ("x,y\n1,2", "names no images"),
        ("", "neither a table"),
    ],
)
def test_nothing_usable_is_an_error(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_fixations_need_images(put):
    with pytest.raises(UserError, match="no images"):
        open_dataset(put("g.csv", "image,x,y\na,1,2"))


@pytest.mark.parametrize(
    ("files", "header", "row"),
    [(("p1.csv", "p2.csv"), "image,x,y", "a,1,2"), (("p1/a.csv", "p2/a.csv"), "x,y", "1,2")],
)
def test_one_file_for_each_viewer(tmp_path, put, listed, files, header, row):
    put("a.png"), put("b.png")
    for name in files:
        put(name, f"{header}\n{row}")
    assert listed(open_dataset(tmp_path)) == [("a.png", "p1", 1, 2, None), ("a.png", "p2", 1, 2, None)]


def test_every_image_has_every_extra_column(tmp_path, put):
    put("a.png"), put("b.png")
    put("1.csv", "image,x,y,onset_ms,group\na,1,2,30,old")
    put("2.csv", "image,x,y\nb,1,2")
    extra = open_dataset(tmp_path).fixations["b.png"].extra
    assert extra["group"][0] == "" and np.isnan(extra["onset_ms"][0])


def test_the_first_fixation_of_each_trial_goes_even_if_it_is_off_the_image(load, listed):
    dataset = load("image,subject,trial,x,y\na,p,1,-1,1\na,p,1,2,1\na,p,2,3,1\na,p,2,4,1\na,q,1,5,1", drop_first=True)
    assert [row[2] for row in listed(dataset)] == [2, 4]
    assert dataset.dropped == {"first of their trial": 3}


def test_joins(load, put):
    viewers = put("viewers.csv", "Participant;Group\n7;old\nP2;young\n")
    images = put("tags.csv", "file,tag\nA.jpg,face\n")
    dataset = load("image,subject,x,y\na,007,1,1\na,p2,1,1\nb,p3,1,1", joins=(str(viewers), str(images)))
    assert {name: list(column) for name, column in dataset.fixations["a.png"].extra.items()} == {
        "Group": ["old", "young"],
        "tag": ["face", "face"],
    }
    assert "viewers.csv has no row for the subject of 1" in dataset.problems[0]
    with pytest.raises(UserError, match="line 3 contradicts"):
        load("image,subject,x,y\na,p,1,1", joins=(str(put("v.csv", "subject,group\np,a\np,b")),))


def test_preview_reports_what_a_dialog_needs(put, listed):
    paths = put("a.png"), put("g.csv", "pic,h,v\na,660,340\na,5,5")
    (report,) = preview(*paths)[0].files
    assert report.header == ("pic", "h", "v") and report.failure.settings[0] == "columns"
    dataset, obstacle = preview(*paths, settings=ImportSettings(screen=(1920, 1080), columns={"x": "H", "y": "v"}))
    (report,) = dataset.files
    assert (report.format, report.kept, report.dropped) == ("Table", 1, {"off the image": 1})
    assert report.columns == {"image": "pic", "x": "h", "y": "v"} and "1920x1080" in report.geometry
    assert listed(dataset) == [("a.png", "", 100, 100, None)] and not obstacle


def test_settings_are_saved(tmp_path):
    settings = ImportSettings((10, 20), rectangle=(0, 1, 2, 3), columns={"x": "ä"}, joins=("v.csv",), drop_first=True)
    settings.save(tmp_path / "s.json")
    assert ImportSettings.load(tmp_path / "s.json") == settings


@pytest.mark.parametrize(
    "saved",
    [[], {"colour": 1}, {"screen": "big"}, {"screen": [0, 1]}, {"eye": "third"}, {"joins": "a"}, {"columns": 3}],
)
def test_bad_settings(put, saved):
    with pytest.raises(UserError, match=r"s\.json"):
        ImportSettings.load(put("s.json", json.dumps(saved)))


def test_cancelling(put):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        open_dataset(put("a.png"), progress=progress)


@pytest.mark.parametrize(("name", "degree", "blur"), [("mit1003", 35, 24), ("osie", 24, 24)])
def test_published_data_sets_have_their_own_scale(shared, name, degree, blur):
    dataset = open_dataset(next((shared / name / "stimuli").iterdir()), shared / name / "eye/fixations.mat")
    assert (dataset.px_per_degree, dataset.blur_px) == (degree, blur)


def test_a_data_frame_passes_the_checks_of_a_file(put, listed):
    table = pd.DataFrame({"Participant": ["p1", "p2"], "image": "a", "x": [12.5, 900], "y": 30})
    table["duration"] = pd.to_timedelta([0.2, 0.3], "s")
    dataset = open_dataset(put("a.png"), table.set_index("Participant"))
    assert (listed(dataset), dataset.dropped) == ([("a.png", "p1", 12.5, 30, 200)], {"off the image": 1})
    with pytest.raises(UserError, match="DataFrame has no columns for x and y"):
        open_dataset(put("a.png"), table.drop(columns="x"))
