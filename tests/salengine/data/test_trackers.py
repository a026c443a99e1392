import numpy as np
import pytest

from salengine.data.import_settings import ImportSettings
from salengine.data.opening import open_dataset
from salengine.errors import UserError

HD = {"screen": (1920, 1080)}
ASC = """** TYPE: EDF_FILE
MSG 1 DISPLAY_COORDS 0 0 1919 1079
MSG 1000 TRIALID 1
START 1000 LEFT RIGHT EVENTS
{before}
EFIX L 1100 1299 200 1 1 900
EFIX R 1100 1299 200 {point} 900
END 1300
{after}
"""


def table(*rows):
    return "\n".join(row.replace("|", "\t") for row in rows)


def asc(point, before="", after=""):
    return ASC.format(point=point, before=before, after=after)


# Each has one fixation of 200 ms at (200, 150) on a.png.
EXPORTS = {
    "asc centre": (asc("760 390", r"MSG 1000 !V IMGLOAD CENTER ..\my images\a.jpg 960 540"), {}),
    "asc corner": (asc("110 95", "MSG 1020 20 !V IMGLOAD TOP_LEFT a.png 10 20 400 300"), {}),
    "asc fill, logged late": (asc("480 270", after="MSG 1400 !V CLEAR 0 0 0\nMSG 1400 !V IMGLOAD FILL a.png"), {}),
    "asc pair": (
        asc("200 150", "MSG 1000 !V IMGLOAD TOP_LEFT a.png 0 0\nMSG 1001 !V IMGLOAD TOP_LEFT b.png 900 0"),
        {},
    ),
    "asc sequence": (
        asc("760 390", "MSG 1000 !V IMGLOAD FILL b.png\nMSG 1090 !V IMGLOAD CENTER a.png 960 540 800 600"),
        {},
    ),
    "asc variable": (asc("760 390", after="MSG 1400 !V TRIAL_VAR scene a.png"), {"placement": "center"}),
    "asc samples": (
        "MSG 1 DISPLAY_COORDS 0 0 799 599\nSTART 10 LEFT RIGHT SAMPLES\nMSG 10 !V IMGLOAD FILL a.png\n"
        + "".join(f"{10 + 4 * n}\t198\t150\t900\t202\t150\t900\t.....\n" for n in range(50))
        + "210\t.\t.\t0\t.\t.\t0\t.....\n",
        {},
    ),
    "data viewer": (
        table("RECORDING_SESSION_LABEL|CURRENT_FIX_X|CURRENT_FIX_Y|CURRENT_FIX_DURATION|scene", "p|760,0|390,0|200|a"),
        HD,
    ),
    "data viewer samples": (
        table(
            "RECORDING_SESSION_LABEL|TIMESTAMP|LEFT_GAZE_X|LEFT_GAZE_Y|RIGHT_GAZE_X|RIGHT_GAZE_Y|image",
            *(f"p|{4 * n}|.|.|760|390|a" for n in range(50)),
        ),
        HD,
    ),
    "pro lab on the media": (
        table(
            "Recording timestamp|Presented Media name|Eye movement type|Gaze event duration|Eye movement type index|"
            "Fixation point X|Fixation point Y|Fixation point X (MCSnorm)|Fixation point Y (MCSnorm)",
            "0|a.png|Fixation|200|1|9|9|0,25|0,25",
            "4000||Fixation|200|1|9|9||",
            "8000|a.png|Fixation|200|1|9|9|0,25|0,25",
            "16000|a.png|Saccade|20|1||||",
        ),
        {},
    ),
    "pro lab samples": (
        table(
            "Recording timestamp|Participant name|Presented Media name|Gaze point X|Gaze point Y",
            *(f"{4000 * n}|p|a.png|760|390" for n in range(50)),
        ),
        HD,
    ),
    "studio": (
        table(
            "MediaName|MediaWidth|MediaHeight|RecordingTimestamp|FixationIndex|GazeEventType|GazeEventDuration|"
            "FixationPointX (MCSpx)|FixationPointY (MCSpx)",
            *(f"a.png|400|300|{time}|1|Fixation|200|100|75" for time in (0, 8)),
        ),
        {},
    ),
    "smi events": (
        table(
            "[BeGaze]",
            "Subject:|p",
            "Event Type|Trial|Number|Start|End|Duration|Location X|Location Y",
            "UserEvent|1|1|5000000|# Message: a.jpg",
            "Saccade L|1|1|5000000|5100000|100000|1|1|2|2|3|4|5",
            "Fixation L|1|1|5100000|5300000|200000|760|390",
        ),
        HD,
    ),
    "smi table": (
        table(
            "Stimulus|Participant|Category|Event Duration [ms]|Fixation Position X [px]|Fixation Position Y [px]",
            "a.png|p|Fixation|200|760|390",
            "a.png|p|Blink|90|-|-",
        ),
        HD,
    ),
    "smi samples": (
        table(
            "RecordingTime [ms]|Stimulus|Point of Regard Right X [px]|Point of Regard Right Y [px]|"
            "Point of Regard Left X [px]|Point of Regard Left Y [px]",
            *(f"{4 * n}|a.png|760|390|0|0" for n in range(50)),
        ),
        HD,
    ),
    "gazepoint": (
        "MEDIA_NAME,FPOGX,FPOGY,FPOGS,FPOGD,FPOGID,FPOGV,\na,0.3,0.3,0.1,0.1,1,1,\na,0.25,0.25,0.1,0.2,1,1,\n"
        "a,0.9,0.9,0.1,0.2,1,0,",
        {"placement": "stretch"},
    ),
    "pupil core": (
        "fixation_id,start_timestamp,duration,norm_pos_x,norm_pos_y,on_surf\n1,9.5,200,0.2,0.75,True\n"
        "1,9.5,200,0.3,0.75,True",
        {},
    ),
    "pupil samples": (
        "gaze_timestamp,x_norm,y_norm,on_surf,confidence\n8.9,0.25,0.75,True,0.1\n"
        + "".join(f"{9 + n / 250},0.25,0.75,True,0.9\n" for n in range(50)),
        {},
    ),
    "pupil cloud": (
        "start timestamp [ns],duration [ms],fixation detected on surface,fixation x [normalized],"
        "fixation y [normalized]\n1700000000000000000,200,true,0.25,0.25",
        {},
    ),
}
NAME = "fixations_on_surface_a.csv"


@pytest.mark.parametrize("kind", EXPORTS)
def test_each_format(load, listed, kind):
    content, settings = EXPORTS[kind]
    assert [(row[0], *row[2:]) for row in listed(load(content, NAME, **settings))] == [("a.png", 200, 150, 200)]


@pytest.mark.parametrize("kind", [*EXPORTS, "plain"])
def test_damage_never_gives_a_traceback(load, kind):
    content, settings = EXPORTS.get(kind, ("image,subject,x,y,time,duration\na,p,1.5,2,0,90\nb,p,3,4,100,90", {}))
    random = np.random.default_rng(0)
    for _ in range(25):
        data = bytearray(content.encode())
        for _ in range(random.integers(1, 4)):
            at = random.integers(len(data))
            junk = [b"", b"\n", b"\t", b",", b'"', b"\0", b"\xff", b"-", b"e999", b"x"][random.integers(10)]
            data[at : at + random.choice([0, 1, 8, 400])] = junk
            data += b" "
        try:
            dataset = load(bytes(data), NAME, **settings)
        except UserError as error:
            assert NAME in str(error)
        else:
            assert all(((f.x >= 0) & (f.x < 800) & (f.y >= 0) & (f.y < 600)).all() for f in dataset.fixations.values())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (asc("760 390", after="MSG 1400 !V TRIAL_VAR scene a.png"), r"does not say how a\.png \(800x600\) lay"),
        (asc("760 x"), "line 7 is damaged"),
        (asc("1 1", "EVENTS HREF LEFT"), "HREF"),
        (EXPORTS["gazepoint"][0], "--screen"),
        ("world_index,norm_pos_x,norm_pos_y\n1,0.5,0.5", "scene video"),
    ],
)
def test_refusals(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_gaze_before_the_image_is_not_on_it(load):
    dataset = load(asc("1 1", "EFIX R 1000 1040 41 5 5 900\nMSG 1050 !V IMGLOAD FILL a.png"), eye="right")
    assert dataset.dropped == {"from the other eye": 1, "no image was shown": 1}
    assert list(dataset.fixations["a.png"].extra["onset_ms"]) == [50]


def test_a_recording_that_was_exported_twice_counts_once(tmp_path, put, listed):
    put("a.png")
    for name in ("User 1_all_gaze.csv", "User 1_fixations.csv"):
        put(name, EXPORTS["gazepoint"][0])
    dataset = open_dataset(tmp_path, settings=ImportSettings(placement="stretch"))
    assert listed(dataset) == [("a.png", "User 1", 200, 150, 200)]


@pytest.mark.parametrize(
    ("name", "size", "total", "first"),
    [
        ("data_viewer_report.csv", (1920, 1080), 112, (59.8, 125.4, 22)),
        ("eyelink_binocular.asc", (1920, 1080), 4, (945.6, 539.6, 129)),
        ("eyelink_mono.asc", (1024, 768), 12, (515.1, 396.3, 400)),
        ("gazepoint_fixations.csv", (1000, 1000), 474, (201.8, 992.9, 114)),
        ("pupil_fixations_on_surface.csv", (1920, 1080), 371, (514.8, 230.8, 95)),
        ("smi_begaze_events.txt", (1920, 1080), 380, (951.8, 791.4, 242)),
        ("tobii_studio.tsv", (1280, 1024), 1482, (550, 453, 550)),
    ],
)
def test_real_exports(shared, put, listed, name, size, total, first):
    settings = ImportSettings(screen=size, image="a")
    dataset = open_dataset(put("a.png", size=size), shared / "trackers/real" / name, settings=settings)
    assert listed(dataset)[0][2:] == first
    assert len(listed(dataset)) + sum(dataset.dropped.values()) == total


def test_detection_agrees_with_the_trackers_own(shared, put):
    paths = put("a.png", size=(1024, 768)), shared / "trackers/real/eyelink_mono.asc"
    theirs, ours = (
        open_dataset(*paths, px_per_degree=35, settings=ImportSettings(rows=rows)).fixations["a.png"]
        for rows in ("fixations", "samples")
    )
    for trial, x, y in zip(
        *(c[theirs.duration_ms > 100] for c in (theirs.extra["trial"], theirs.x, theirs.y)), strict=True
    ):
        assert np.hypot(ours.x - x, ours.y - y)[ours.extra["trial"] == trial].min() < 10
    assert ours.duration_ms.sum() == pytest.approx(theirs.duration_ms.sum(), 0.1)


@pytest.mark.parametrize("header", ["FPOGX,FPOGY", "CURRENT_FIX_X,CURRENT_FIX_Y", "norm_pos_x,norm_pos_y,on_surf"])
def test_a_wide_export_of_a_recording_without_rows_is_named(load, header):
    with pytest.raises(UserError, match=r"gaze\.csv"):
        load("".join(f"left_pupil_{n}," for n in range(9)) + f"{header}\n", screen=(800, 600))


def test_an_export_without_fixation_events_says_what_it_has(load):
    with pytest.raises(UserError, match="only 'Fixierung'"):
        load("Eye movement type\tFixation point X\tFixation point Y\nFixierung\t1\t2", screen=(800, 600))
