"""One made-up session with planted fixations, written in the layouts of eye trackers and experiment builders.

The seed chooses the screen, the images, the names, the rate and the gaze. Each writer returns the path to import and
the import options that a user would have to give.
"""

import csv
import gzip
import io
import json
from dataclasses import dataclass

import h5py
import numpy as np
import pandas as pd
from PIL import Image

CROSS_MS, BLINK_MS = 400, 200


@dataclass
class Trial:
    image: str
    start: float
    fixations: list
    """Onset, duration, and x and y on the image."""

    @property
    def end(self):
        return self.start + sum(self.fixations[-1][:2])


class Session:
    def __init__(self, folder, seed):
        random = self.random = np.random.default_rng(seed)
        self.folder = folder
        self.screen = [(1920, 1080), (1680, 1050), (2560, 1440)][seed % 3]
        self.size = [(800, 600), (900, 700), (1200, 750)][seed % 3]
        self.corner = (np.array(self.screen) - self.size) / 2
        self.step = [10, 4, 20][seed % 3]
        self.viewer = f"vp{random.integers(10, 99)}"
        self.images = [f"{name}{random.integers(100)}.jpg" for name in ("wald_", "Hafen-")]
        (folder / "images").mkdir(parents=True)
        for name in self.images:
            Image.new("L", self.size).save(folder / "images" / name)
        self.noise, self.tolerance_px, self.tolerance_ms = 1.0, 1.5, 0.5
        self.timed = True
        self.plant([0, 1, 0], 200)

    def plant(self, order, typical_ms):
        """The last fixation of each trial follows a blink."""
        self.trials, start = [], int(self.random.integers(10_000, 90_000)) * 20
        for image in order:
            fixations, onset = [], 0
            for number, cell in enumerate(self.random.permutation(9)[:4]):
                place = (np.array(divmod(cell, 3)) + self.random.uniform(0.4, 0.6, 2)) / 3 * self.size
                duration = typical_ms + 20 * int(self.random.integers(8))
                fixations.append((onset, duration, *place.round().tolist()))
                onset += duration + BLINK_MS * (number == 2)
            self.trials.append(Trial(self.images[image], start, fixations))
            start = self.trials[-1].end + 2000

    def expected(self):
        rows = [(one.image, *fixation) for one in self.trials for fixation in one.fixations]
        return pd.DataFrame(rows, columns=["image", "onset_ms", "duration_ms", "x", "y"])

    def on_screen(self, trial):
        """Start on the clock, duration, and x and y on the screen."""
        return [(trial.start + on, ms, *(self.corner + place).tolist()) for on, ms, *place in trial.fixations]

    def samples(self, trial, lost=np.nan, cross=False):
        """Time, and x and y on the screen. With `cross`, they begin with a look at the centre before the image."""
        fixations = [(trial.start - CROSS_MS, CROSS_MS, self.screen[0] / 2, self.screen[1] / 2), *self.on_screen(trial)]
        for time in np.arange(trial.start - CROSS_MS * cross, trial.end, self.step).tolist():
            place = next(((x, y) for start, ms, x, y in fixations if start <= time < start + ms), None)
            yield time, *(self.random.normal(place, self.noise).round(1).tolist() if place else (lost, lost))

    def write(self, name, rows, separator="\t"):
        out = io.StringIO()
        csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
        return self.put(name, out.getvalue())

    def put(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return path

    def assert_found(self, table):
        """`table` is as `salengine fixations --times` prints it."""
        expected = self.expected()
        assert len(table) == len(expected)
        for row in expected.itertuples():
            near = (table["image"] == row.image) & (
                np.hypot(table["x"] - row.x, table["y"] - row.y) < self.tolerance_px
            )
            near &= (table["duration_ms"] - row.duration_ms).abs() <= self.tolerance_ms
            if self.timed:
                near &= (table["onset_ms"] - row.onset_ms).abs() <= self.tolerance_ms
            assert near.any(), row
        assert len(table.drop_duplicates(["image", *({"trial"} & set(table))])) == len(self.trials)

    def on_one_image(self):
        self.plant([1, 1], 200)
        return self.images[1]


def _asc(session, name, before, at_onset, after):
    lines = ["** CONVERTED FROM made.edf", f"MSG\t5 DISPLAY_COORDS 0 0 {session.screen[0] - 1} {session.screen[1] - 1}"]
    for number, trial in enumerate(session.trials):
        early = trial.start - CROSS_MS

        def said(time, texts, trial=trial, number=number):
            return [f"MSG\t{time} {text.format(image=trial.image, number=number)}" for text in texts]

        lines += [*said(early - 9, before), f"START\t{early} \tLEFT\tEVENTS"]
        lines += [f"EFIX L   {early}\t{trial.start - 30}\t370\t 900.0\t 500.0\t 999", *said(trial.start, at_onset)]
        for start, ms, x, y in session.on_screen(trial):
            lines.append(f"EFIX L   {start}\t{start + ms - 1}\t{ms}\t {x}\t {y}\t 999")
        blink = trial.start + trial.fixations[-1][0]
        lines.insert(-1, f"EBLINK L {blink - BLINK_MS}\t{blink}\t{BLINK_MS}")
        lines += [f"END\t{trial.end} \tEVENTS\tRES\t 30.0\t 30.0", *said(trial.end + 9, after)]
    return session.put(name, "\n".join(lines) + "\n")


def asc_gzipped(session):
    centre = f"{session.screen[0] // 2} {session.screen[1] // 2}"
    return _asc(session, "s.asc.gz", ["TRIALID {number}"], [f"!V IMGLOAD CENTER pics/{{image}} {centre}"], []), {}


def asc_trial_variable(session):
    path = _asc(session, "s.asc", ["TRIALID {number}"], ["SYNCTIME"], ["!V TRIAL_VAR scene {image}"])
    return path, {"placement": "center"}


def asc_opensesame(session):
    after = ["stop_trial", "var picture {image}", "var picture_path pool/{image}", "var count_trial {number}"]
    return _asc(session, "s.asc", [], ["start_trial"], after), {"placement": "center"}


def asc_variables_logged_first(session):
    return _asc(session, "s.asc", ["var picture {image}"], ["start_trial"], []), {"placement": "center"}


def asc_own_messages(session):
    return _asc(session, "s.asc", [], ["stim_onset {image}"], []), {"placement": "center"}


def data_viewer_without_trials(session):
    session.plant([0, 0, 1, 0], 200)
    rows = [["RECORDING_SESSION_LABEL", *(f"CURRENT_FIX_{n}" for n in ("START", "DURATION", "X", "Y")), "bild"]]
    for trial in session.trials:
        rows += [[session.viewer, at - trial.start, *rest, trial.image] for at, *rest in session.on_screen(trial)]
    return session.write("report.xls", rows), {"screen": session.screen}


def i2mc(session):
    rows = [["cutoff", "start", "end", "startT", "endT", "dur", "xpos", "ypos", "participant", "trial"]]
    for trial in session.trials:
        for start, ms, x, y in session.on_screen(trial):
            onset = start - trial.start
            rows.append([1, onset // 4, (onset + ms) // 4, onset, onset + ms, ms, x, y, session.viewer, trial.image])
    return session.write("allfixations.txt", rows), {"screen": session.screen}


def _plain_samples(session, lost):
    rows = [["participant", "stimulus", "timestamp", "gaze_x", "gaze_y"]]
    for trial in session.trials:
        rows += [[session.viewer, trial.image, *sample] for sample in session.samples(trial, lost)]
    return session.write("samples.csv", rows, ","), {"screen": session.screen}


def lost_samples_at_zero(session):
    return _plain_samples(session, 0)


def samples_holding_still(session):
    session.noise = 0
    return _plain_samples(session, "")


def webcam_samples(session):
    session.step, session.noise = [33, 66, 50][session.step % 3], 25
    session.tolerance_px, session.tolerance_ms = 25, 1.5 * session.step
    session.plant([0, 1, 0], 900)
    return _plain_samples(session, "")


def samples_that_repeat_their_fixation(session):
    rows = [["subject", "image", "timestamp", "fixation_x", "fixation_y", "fixation_duration"]]
    for trial in session.trials:
        for start, ms, x, y in session.on_screen(trial):
            rows += [[session.viewer, trial.image, at, x, y, ms] for at in range(start, start + ms, session.step)]
    return session.write("samples.csv", rows, ";"), {"screen": session.screen}


def headerless(session):
    rows = [[trial.image, *fixation] for trial in session.trials for fixation in trial.fixations]
    return session.write("gaze.csv", rows, ","), {
        "columns": {"image": "1", "time": "2", "duration": "3", "x": "4", "y": "5"}
    }


def pygaze_tobii(session):
    image = session.on_one_image()
    eyes = [f"{name}{eye}" for eye in ("Left", "Right") for name in ("GazePointX", "GazePointY", "Validity")]
    rows = [["display resolution: {}x{}".format(*session.screen)], ["TimeStamp", "Event", *eyes]]
    for trial in session.trials:
        rows += [["pygaze calibration report start"], ["accuracy (degrees): LX=0.4"], ["pygaze calibration report end"]]
        rows.append([trial.start, "start_trial"])
        for time, x, y in session.samples(trial, -1, cross=True):
            rows.append([time, "", x, y, int(x > 0), -1, -1, 0])
        rows.append([trial.end, "stop_trial"])
    return session.write("s_TOBII_output.tsv", rows), {"placement": "center", "image": image}


def pygaze_eyetribe(session):
    def said(time, text):
        return ["MSG", "2021-03-04 10:11:12.130", time, text]

    rows = [["timestamp", "time", "fix", "state", "rawx", "rawy", "avgx", "avgy", "psize"]]
    rows.append(said(1, "display resolution: {}x{}".format(*session.screen)))
    for trial in session.trials:
        rows.append(said(trial.start, "start_trial"))
        for time, x, y in session.samples(trial, 0, cross=True):
            rows.append(["2021-03-04 10:11:12.130", time, bool(x), 7 if x else 8, x, y, x, y, 20.5])
        rows += [said(trial.end, "stop_trial"), said(trial.end + 5, f"var stim {trial.image}")]
    return session.write("subject-3.tsv", rows), {"placement": "center"}


def opengaze(session):
    image, (width, height) = session.on_one_image(), session.screen
    rows, count = [["CNT", "TIME", "FPOGX", "FPOGY", "FPOGS", "FPOGD", "FPOGID", "FPOGV", "USER"]], 0
    for trial in session.trials:
        for start, ms, x, y in [(trial.start - CROSS_MS, 300, 900, 500), *session.on_screen(trial)]:
            count += 1
            for time in range(start, start + ms + 1, 20):
                user = {trial.start: "start_trial", trial.end: "stop_trial"}.get(time, 0)
                rows.append(
                    [0, time / 1000, x / width, y / height, start / 1000, (time - start) / 1000, count, 1, user]
                )
    return session.write("subject-3.tsv", rows), {"screen": session.screen, "image": image}


def smi_idf_samples(session):
    rows = [["## [iView]"], ["## Subject:", session.viewer], ["## Calibration Area:", *session.screen], ["## "]]
    rows.append(["Time", "Type", "Trial", "L Dia X [px]", "L POR X [px]", "L POR Y [px]", "Timing"])
    for trial in session.trials:
        rows.append([trial.start * 1000, "MSG", 1, f"# Message: {trial.image}"])
        rows += [[time * 1000, "SMP", 1, 14.2, x, y, 0] for time, x, y in session.samples(trial, 0)]
    return session.write("s Samples.txt", rows), {"placement": "center"}


def tobii_sdk(session):
    session.plant([0, 1], 200)
    names = [f"{eye}_gaze_point_{what}" for eye in ("left", "right") for what in ("on_display_area", "validity")]
    rows = [["system_time_stamp", *names, "stimulus"]]
    for trial in session.trials:
        for time, *place in session.samples(trial):
            point = tuple((np.array(place) / session.screen).round(6).tolist())
            rows.append([time * 1000, point, int(point[0] > 0), (0.9, 0.9), 0, trial.image])
    return session.write("s.csv", rows, ","), {"screen": session.screen}


def tobii_snapshots(session):
    session.plant([0, 1], 200)
    kinds = ("eye movement type", "eye movement type index", "fixation X", "fixation Y")
    mapped = [f"Mapped {kind} [{image[:-4]}]" for image in session.images for kind in kinds]
    rows = [["Recording timestamp", "Sensor", "Participant name", *mapped, "Gaze event duration", "Fixation point X"]]
    for trial in session.trials:
        for number, (onset, ms, x, y) in enumerate(trial.fixations):
            cells = [
                cell if image == trial.image else "" for image in session.images for cell in ("Fixation", number, x, y)
            ]
            for time in range(trial.start + onset, trial.start + onset + ms, 20):
                rows.append([time * 1000, "Eye Tracker", session.viewer, *cells, 999, 5])
                rows.append([time * 1000 + 700, "Gyroscope", session.viewer, *cells, 999, 5])
    return session.write("Data Export.tsv", rows), {}


def pupil_reference_image(session):
    session.plant([0, 0], 200)
    (session.folder / "images" / session.images[0]).rename(session.folder / "images/reference_image.jpg")
    rows = [["section id", "recording id", "start timestamp [ns]", "duration [ms]"]]
    rows[0] += ["fixation detected in reference image", "fixation x [px]", "fixation y [px]"]
    for number, trial in enumerate(session.trials):
        trial.image = "reference_image.jpg"
        for onset, ms, x, y in [*trial.fixations, (9000, 100, "", "")]:
            stamp = 1_700_000_000_000_000_000 + (trial.start + onset) * 1_000_000
            rows.append([f"section-{number}", session.viewer, stamp, ms, str(bool(x)).lower(), x, y])
    return session.write("export/fixations.csv", rows, ","), {}


def coco_search(session):
    """The images are the originals, which were scaled to fit 1680x1050."""
    session.timed, scale = False, min(1680 / session.size[0], 1050 / session.size[1])
    entries = []
    for number, trial in enumerate(session.trials):
        _, ms, *place = np.transpose(trial.fixations)
        x, y = (
            (one - own / 2) * scale + side / 2 for one, own, side in zip(place, session.size, (1680, 1050), strict=True)
        )
        labels = {"name": trial.image, "subject": 4, "task": ["fork", "tv", "bowl"][number]}
        entries.append(labels | {"X": x.tolist(), "Y": y.tolist(), "T": [*ms.tolist(), 321]})
    return session.put("coco_search18.json", json.dumps(entries, indent=1)), {}


def _jspsych_trials(session, stimulus):
    """The browser showed the images at three quarters of their size."""
    left, top = 123.0, 45.5
    box = {"left": left, "top": top, "right": left + 0.75 * session.size[0], "bottom": top + 0.75 * session.size[1]}
    yield {"trial_index": 0, "stimulus": '<p>Press "f",\nthen look.</p>', "subject_id": session.viewer}
    for number, trial in enumerate(session.trials, 1):
        samples = [(time - trial.start, *(place - session.corner) * 0.75) for time, *place in session.samples(trial)]
        gaze = [{"x": round(x + left, 1), "y": round(y + top, 1), "t": t} for t, x, y in samples if not np.isnan(x)]
        labels = {"trial_index": number, "stimulus": stimulus.format(trial.image), "subject_id": session.viewer}
        yield labels | {"webgazer_data": gaze, "webgazer_targets": {"#scene": box}}


def jspsych_json(session):
    return session.put("data.json", json.dumps(list(_jspsych_trials(session, "img/{}")))), {}


def jspsych_csv(session):
    table = pd.DataFrame(_jspsych_trials(session, '<img id="scene" src="https://example.org/{}?v=2">'))
    table = table.map(lambda cell: json.dumps(cell) if isinstance(cell, list | dict) else cell)
    return session.put("data.csv", table.to_csv(index=False, quoting=csv.QUOTE_ALL)), {}


def bids(session):
    """Two eyes, a recording that pauses between trials, and a sidecar that is inherited from the root."""
    stem, first = f"bids/sub-{session.viewer}/beh/sub-{session.viewer}_task-look", session.trials[0].start
    display = {"ScreenResolution": list(session.screen), "ScreenOrigin": ["bottom", "left"], "ScreenSize": "n/a"}
    session.put("bids/dataset_description.json", "{}")
    session.put("bids/task-look_events.json", json.dumps({"StimulusPresentation": display}))
    events = [[(one.start - first) / 1000 + 3, (one.end - one.start) / 1000, one.image] for one in session.trials]
    session.write(f"{stem}_events.tsv", [["onset", "duration", "stim_file"], *events, [3.1, 0, "n/a"]])
    for number, (eye, shift) in enumerate((("left", -9), ("right", 9)), 1):
        sidecar = {"Columns": ["timestamp", "x_coordinate", "y_coordinate"], "RecordedEye": eye}
        sidecar |= {"SamplingFrequency": 1000 / session.step, "StartTime": 3 - CROSS_MS / 1000}
        session.put(f"{stem}_recording-eye{number}_physio.json", json.dumps(sidecar))
        samples = (sample for trial in session.trials for sample in session.samples(trial, cross=True))
        rows = [[t / 1000, *((x + shift, session.screen[1] - y) if x > 0 else ("n/a", "n/a"))] for t, x, y in samples]
        session.write(f"{stem}_recording-eye{number}_physio.tsv.gz", rows)
    return session.folder / "bids", {"placement": "center"}


def iohub(session):
    """Two eyes in Builder's height units, with the trials in messages."""
    (width, height), samples, messages = session.screen, [], []
    for trial in session.trials:
        for time, x, y in session.samples(trial, 0, cross=True):
            point = ((x - width / 2) / height, (height / 2 - y) / height) if x else (0, 0)
            samples.append((1, time / 1000, *point, 0, 0, 2 if x else 22))
        texts = {trial.start - 0.01: f"image_onset {trial.image}", trial.end: f"image_offset {trial.image}"}
        messages += [(1, time / 1000, text.encode()) for time, text in texts.items()]
    shared = [("session_id", "u1"), ("time", "f8")]
    eyes = [(f"{eye}_gaze_{axis}", "f4") for eye in ("left", "right") for axis in "xy"]
    with h5py.File(session.folder / "s.hdf5", "w") as file:
        events = file.create_group("data_collection/events")
        events["eyetracker/BinocularEyeSampleEvent"] = np.array(samples, [*shared, *eyes, ("status", "u1")])
        events["eyetracker/FixationEndEvent"] = np.zeros(0, shared)
        events["experiment/MessageEvent"] = np.array(messages, [*shared, ("text", "S128")])
    return session.folder / "s.hdf5", {"screen": session.screen, "units": "height"}


WRITERS = {
    writer.__name__: writer
    for writer in (
        asc_gzipped,
        asc_trial_variable,
        asc_opensesame,
        asc_variables_logged_first,
        asc_own_messages,
        data_viewer_without_trials,
        i2mc,
        lost_samples_at_zero,
        samples_holding_still,
        samples_that_repeat_their_fixation,
        webcam_samples,
        headerless,
        pygaze_tobii,
        pygaze_eyetribe,
        opengaze,
        smi_idf_samples,
        tobii_sdk,
        tobii_snapshots,
        pupil_reference_image,
        coco_search,
        jspsych_json,
        jspsych_csv,
        bids,
        iohub,
    )
}
