"""Tables that would give wrong gaze without any error, each with the right value or the refusal."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from salengine.data.export import fixation_table
from salengine.data.import_errors import SettingNeeded
from salengine.data.import_settings import ImportSettings
from salengine.data.opening import open_dataset, preview
from salengine.errors import UserError

HD = (1920, 1080)


@pytest.fixture
def gaze():
    """Four viewers' 30 fixations on each of two 800x600 images, denser in the middle."""
    random = np.random.default_rng(0)
    index = pd.MultiIndex.from_product(
        [["p1", "p2", "p3", "p4"], ["a", "b"], range(30)], names=["subject", "image", "n"]
    )
    table = index.to_frame(index=False)
    table[["x", "y"]] = (random.beta(2.5, 2.5, (len(table), 2)) * (800, 600)).round(1)
    table["duration"] = random.integers(120, 380, len(table))
    table["onset_ms"] = table.pop("n") * 400
    return table


@pytest.fixture
def read(load):
    return lambda table, **settings: load(table.to_csv(index=False), **settings)


@pytest.fixture
def folder(put, tmp_path):
    """Imports several tables, by their file names."""

    def folder(tables, **settings):
        for name, table in tables.items():
            put(f"gaze/{name}", table.to_csv(index=False))
        images = [put("a.png"), put("b.png")]
        return open_dataset(images, tmp_path / "gaze", settings=ImportSettings(**settings))

    return folder


def assert_same(dataset, gaze, columns=("x", "y", "duration", "onset_ms")):
    found = fixation_table(dataset, times=True).rename(columns={"duration_ms": "duration"})
    found, gaze = (one.sort_values(["onset_ms", "x"])[list(columns)].to_numpy(float) for one in (found, gaze))
    np.testing.assert_allclose(found, gaze, atol=1e-4)


COORDINATES = {
    "percent": (lambda x, y: (x / 8, y / 6), "percent", {"units": "percent"}),
    "screen": (lambda x, y: (x + 560, y + 240), "pixels of a screen", {"screen": HD}),
    "small screen": (lambda x, y: (x + 112, y + 84), "pixels of a screen", {"screen": (1024, 768)}),
    "centre": (lambda x, y: (x - 400, 300 - y), "from the centre", {"origin": "center"}),
    "centre, y down": (lambda x, y: (x - 400, y - 300), "from the centre", {"origin": "center-down"}),
    "smaller copy": (lambda x, y: (x / 2, y / 2), "smaller copy", {"image_scale": 0.5}),
    "larger copy": (lambda x, y: (x * 2, y * 2), "larger copy", {"image_scale": 2}),
    "height": (lambda x, y: ((x - 400) / 1080, (300 - y) / 1080), "-1 and 1", {"units": "height", "screen": HD}),
    "norm": (lambda x, y: ((x - 400) / 960, (300 - y) / 540), "-1 and 1", {"units": "norm", "screen": HD}),
    # At 57.2943 cm a degree is 1 cm, which is 40 pixels.
    "degrees": (
        lambda x, y: ((x - 400) / 40, (300 - y) / 40),
        "from the centre",
        {"units": "degrees", "screen": HD, "screen_width_cm": 48, "distance_cm": 57.294325},
    ),
}


@pytest.mark.parametrize("kind", COORDINATES)
def test_other_coordinates_are_refused_by_what_they_look_like(read, gaze, kind):
    convert, looks_like, remedy = COORDINATES[kind]
    other = gaze.assign(**dict(zip("xy", convert(gaze.x, gaze.y), strict=True)))
    with pytest.raises(SettingNeeded, match=looks_like) as refusal:
        read(other)
    assert next(iter(remedy)) in refusal.value.settings
    assert_same(read(other, **remedy), gaze)


def test_gaze_that_really_keeps_to_a_corner_can_be_vouched_for(read, gaze):
    corner = gaze.assign(x=gaze.x / 2, y=gaze.y / 2)
    assert_same(read(corner, measured_on="image"), corner)


def test_one_file_in_other_coordinates_is_named(folder, read, gaze):
    files = {f"{name}.csv": own for name, own in gaze.groupby("subject")}
    files["p3.csv"] = files["p3.csv"].assign(x=gaze.x / 8, y=gaze.y / 6)
    with pytest.raises(SettingNeeded, match=r"p3\.csv lie between about 0 and 100"):
        folder(files)
    with pytest.raises(SettingNeeded, match="for the viewer p3"):
        read(pd.concat(files.values()))


def test_a_screen_that_was_given_for_its_degrees_does_not_move_image_pixels(put, gaze):
    place = put("study/gaze.csv", gaze.to_csv(index=False)).parent
    put("study/a.png"), put("study/b.png")
    size = {"screen_width_cm": 48, "distance_cm": 57.29}
    assert preview(place, settings=ImportSettings(**size))[1].settings == ("screen", "measured_on")
    assert preview(place, settings=ImportSettings(HD, **size))[1].settings[0] == "measured_on"
    dataset = open_dataset(place, settings=ImportSettings(HD, measured_on="image", **size))
    assert_same(dataset, gaze)
    assert dataset.px_per_degree == pytest.approx(40, 1e-3)


@pytest.mark.parametrize("name", ["fiwi", "scene", "saliency4asd"])
def test_real_gaze_is_not_refused(shared, name):
    images = shared / name if (shared / name / "stimuli").exists() else shared / "mit1003"
    dataset = open_dataset(images, shared / name / "fixations.csv")
    assert dataset.dropped.keys() <= {"off the image"} and dataset.fixation_count > 22_000


def test_numbers_that_restart_in_each_group_are_different_viewers(read, gaze, put):
    gaze = gaze.assign(Group=np.where(gaze.subject < "p3", "old", "young"), subject=gaze.subject.str[1].astype(int) % 2)
    ages = put("ages.csv", "subject,group,age\n0,old,70\n1,old,71\n0,young,20\n1,young,21")
    dataset = read(gaze, joins=(str(ages),))
    found = fixation_table(dataset)
    assert dict(zip(found.subject, found.age, strict=True)) == {
        "old-0": "70",
        "old-1": "71",
        "young-0": "20",
        "young-1": "21",
    }
    assert_same(dataset, gaze)
    assert read(gaze, viewers_within="none").viewers == {"0", "1"}
    assert read(gaze.rename(columns={"Group": "condition"})).viewers == {"0", "1"}
    assert len(read(gaze.rename(columns={"Group": "site"}), viewers_within="site").viewers) == 4


def test_groups_of_images_are_no_groups_of_viewers(read, gaze):
    assert read(gaze.assign(group=gaze.image)).viewers == {"p1", "p2", "p3", "p4"}


def test_two_files_with_the_same_viewers_are_two_groups_or_two_sessions(folder, gaze):
    first, second = gaze[gaze.subject < "p3"], gaze[gaze.subject >= "p3"].replace({"p3": "p1", "p4": "p2"})
    files = {"controls.csv": first, "patients.csv": second}
    with pytest.raises(SettingNeeded, match="both controls and patients"):
        folder(files)
    assert folder(files, viewers_within="file").viewers == {"controls-p1", "controls-p2", "patients-p1", "patients-p2"}


def test_a_second_session_is_a_second_trial(folder, gaze):
    first, second = gaze[gaze.subject < "p3"], gaze[gaze.subject >= "p3"].replace({"p3": "p1", "p4": "p2"})
    dataset = folder({"day1.csv": first, "day2.csv": second})
    assert_same(dataset, gaze)
    assert [trial[:3] for trial in dataset.trials["b.png"]] == [(v, t, 30) for t in "24" for v in ("p1", "p2")]


@pytest.mark.parametrize(
    ("ids", "viewers"),
    [
        (lambda gaze: gaze.subject, 4),
        (lambda gaze: gaze.subject.str[1], 4),
        (lambda gaze: gaze.index, 0),
        (lambda gaze: gaze.onset_ms // 400, 0),
        (lambda gaze: gaze.image.map({"a": 7, "b": 9}), 0),
    ],
)
def test_a_column_named_id_names_viewers_unless_it_counts_something_else(read, gaze, ids, viewers):
    assert len(read(gaze.assign(ID=ids(gaze)).drop(columns="subject")).viewers) == viewers


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["1", "1.0", "2,0", "NA"], ["1", "1", "2", ""]),
        (["31,5", "31.5", "31.50", "#N/A"], ["31.5", "31.5", "31.5", ""]),
        (["Control", "Control", "control", "None"], ["Control", "Control", "Control", "None"]),
    ],
)
def test_spellings_of_one_label_are_one(read, gaze, put, written, meant):
    labels = pd.DataFrame({"subject": ["p1", "p2", "p3", "p4"], "arm": written})
    joined = read(gaze, joins=(str(put("arms.csv", labels.to_csv(index=False))),))
    for dataset in (read(gaze.merge(labels)), joined):
        assert fixation_table(dataset).groupby("subject")["arm"].first().tolist() == meant


def test_spellings_of_one_viewer_are_one(load):
    assert load("image,subject,x,y\na,007,1,2\nb,007,1,2\nb,7.0,3,4\na,NA,5,6").viewers == {"007", "NA"}


def test_lost_gaze_is_no_fixation_and_no_half_of_one(load, listed):
    dataset = load("image,x,y\na,0,0\na,0,40\na,-1,-1\nb,0.0,0.0")
    assert listed(dataset) == [("a.png", "", 0, 40, None)] and sum(dataset.dropped.values()) == 3
    assert [trial.recorded for trial in dataset.trials["b.png"]] == [0] and list(dataset.empty_viewings) == ["b.png"]
    assert listed(load("image,left_x,left_y,right_x,right_y\na,0,0,300,200"))[0][2:4] == (300, 200)
    assert listed(load("image,x,y\na,0,0", origin="center"))[0][2:4] == (400, 300)


def test_a_cumulative_export_counts_once(folder, gaze):
    # Monday's export broke off in the middle of a trial, and is less than half of Tuesday's.
    assert_same(folder({"monday.csv": gaze[:70], "tuesday.csv": gaze}), gaze)


def test_a_downloaded_copy_is_no_other_viewer(folder, gaze):
    files = {f"{name}.csv": own.drop(columns="subject") for name, own in gaze.groupby("subject")}
    files |= {"p1 (1).csv": files["p1.csv"], "p1.csv": files["p1.csv"][:30], "p2 - Copy.csv": files["p2.csv"]}
    dataset = folder(files)
    assert dataset.viewers == {"p1", "p2", "p3", "p4"}
    assert_same(dataset, gaze)


def test_files_that_are_only_numbered_alike_are_different_viewers(folder, gaze):
    files = {f"p ({name[1]}).csv": own.drop(columns="subject") for name, own in gaze.groupby("subject")}
    assert len(folder(files).viewers) == 4


def test_doubled_rows_count_once(read, gaze):
    for doubled in (gaze.loc[gaze.index.repeat(2)], pd.concat([gaze, gaze]), pd.concat([gaze, gaze[5:8]])):
        assert_same(read(doubled), gaze)
    assert read(pd.concat([gaze, gaze]).drop(columns="onset_ms")).fixation_count == len(gaze)


def test_some_viewers_seconds_become_milliseconds(read, folder, gaze):
    for viewers in (["p2"], ["p1", "p2", "p4"]):
        factor = np.where(gaze.subject.isin(viewers), 0.001, 1)
        mixed = gaze.assign(duration=gaze.duration * factor, onset=gaze.onset_ms * factor).drop(columns="onset_ms")
        assert_same(read(mixed), gaze)
    assert_same(read(gaze.assign(duration_ms=gaze.duration * factor).drop(columns="duration")), gaze)


def test_blank_durations_stop_the_import_unless_they_can_be_known(read, folder, gaze):
    blanks = gaze.assign(duration=gaze.duration.mask(gaze.index % 3 == 0))
    with pytest.raises(SettingNeeded, match="80 of 240 fixations have no duration"):
        read(blanks)
    with pytest.raises(SettingNeeded, match=r"the first in .*late\.csv"):
        folder({"early.csv": gaze[:60], "late.csv": gaze[60:].drop(columns="duration")})
    assert_same(read(blanks.assign(end_ms=gaze.onset_ms + gaze.duration)), gaze)
    assert fixation_table(read(blanks, blank_durations="keep"))["duration_ms"].isna().sum() == 80
    # With saccades of 30 ms, the next onset tells each blank duration.
    onsets = (gaze.duration + 30).groupby([gaze.subject, gaze.image]).cumsum() - gaze.duration - 30
    assert_same(read(blanks.assign(onset_ms=onsets), blank_durations="estimate"), gaze.assign(onset_ms=onsets))


def test_a_clock_that_runs_on_starts_again_with_each_image(read, gaze):
    assert_same(read(gaze.assign(onset_ms=gaze.onset_ms + (gaze.image == "b") * 15_000)), gaze)
    late = gaze.assign(onset_ms=gaze.onset_ms + 2500)
    assert_same(read(late), late)


def test_sample_numbers_are_timed_by_the_durations(read, gaze):
    start = gaze.onset_ms // 4
    counted = gaze.assign(start=start, end=start + gaze.duration // 4 - 1, duration=gaze.duration // 4 * 4)
    assert_same(read(counted.drop(columns="onset_ms")), gaze, ["x", "onset_ms"])


@pytest.mark.parametrize("column", ["subject", "note", "image", "trial", "x"])
def test_one_huge_cell_takes_no_memory_in_other_rows(load, column):
    table = pd.DataFrame({"image": "a", "subject": "p", "trial": "1", "note": "", "x": "400", "y": range(3000)})
    table.loc[5, column] = "w" * 30_000
    content = table.assign(y=table.y / 5).to_csv(index=False)
    tracemalloc.start()
    try:
        assert load(content).fixation_count >= 2999
    except UserError as error:
        assert column in ("subject", "x") and len(str(error)) < 500
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # A column as wide as that cell would take 360 MB.
