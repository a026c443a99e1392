"""Each layout gives back the fixations that were planted in it, and no damage to it gives a traceback."""

import gzip
import io
import os
import zipfile

import numpy as np
import pandas as pd
import pytest
from trackers import BLINK_MS, WRITERS, Session

import salengine as sal
from salengine.errors import UserError

ROUNDS = int(os.environ.get("SALSTUDIO_TEST_ROUNDS", "1"))
"""More rounds try more sessions and more damage."""
JUNK = [b"", b"\n", b"\t", b",", b'"', b"\0", b"\xff", b"-", b"e999", b"x", b"[", b"nan", b"9" * 30, b" ", b"0"]


def opened(session, path, options):
    return sal.open_study(session.folder / "images", path, progress=False, **options)


@pytest.mark.parametrize("round", range(ROUNDS))
@pytest.mark.parametrize("kind", WRITERS)
def test_the_planted_fixations_are_found(tmp_path, kind, round):
    session = Session(tmp_path, seed=round + list(WRITERS).index(kind))
    session.assert_found(opened(session, *WRITERS[kind](session)).to_frame())


@pytest.mark.parametrize("kind", ["headerless", "iohub", "pygaze_tobii"])
def test_the_command_takes_the_same_options(tmp_path, cli, kind):
    session = Session(tmp_path, seed=101)
    path, options = WRITERS[kind](session)
    flags = [f"--column={role}={name}" for role, name in options.pop("columns", {}).items()]
    for name, value in options.items():
        flags += [
            "--on-image" if name == "image" else f"--{name}",
            "{}x{}".format(*value) if name == "screen" else value,
        ]
    _, printed, _ = cli("fixations", path, "--images", tmp_path / "images", "--times", *flags)
    session.assert_found(pd.read_csv(io.StringIO(printed)))


@pytest.mark.parametrize("kind", ["asc_trial_variable", "pygaze_eyetribe", "jspsych_json", "lost_samples_at_zero"])
def test_each_trial_has_its_length_and_data_loss(tmp_path, kind):
    session = Session(tmp_path, seed=0)
    trials = opened(session, *WRITERS[kind](session)).dataset.trials[session.images[0]]
    lengths = [trial.end - trial.start for trial in session.trials[::2]]
    assert [(trial.recorded, trial.off_image) for trial in trials] == [(4, 0), (4, 0)]
    assert [trial.duration_ms for trial in trials] == pytest.approx(lengths)
    assert [trial.data_loss for trial in trials] == pytest.approx([BLINK_MS / ms for ms in lengths], abs=0.005)


@pytest.mark.parametrize("kind", ["asc_opensesame", "jspsych_json", "tobii_snapshots"])
def test_text_formats_open_from_archives(tmp_path, kind):
    session = Session(tmp_path, seed=7)
    path, options = WRITERS[kind](session)
    (packed := tmp_path / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, f"data/{path.name}")
        archive.writestr("data/notes.txt", "Nothing to see")
        archive.writestr(f"__MACOSX/data/._{path.name}", b"\0\5\26")
    for source in (packed, tmp_path / "all.zip"):
        session.assert_found(opened(session, source, options).to_frame())


@pytest.mark.parametrize("kind", WRITERS)
def test_damage_gives_fixations_on_the_image_or_a_message(tmp_path, kind):
    session = Session(tmp_path, seed=2)
    path, options = WRITERS[kind](session)
    files = sorted(one for one in path.rglob("*") if one.is_file()) or [path]
    random = np.random.default_rng(ROUNDS)
    for _ in range(3 * ROUNDS):
        file = files[random.integers(len(files))]
        intact = file.read_bytes()
        packed = file.suffix == ".gz" and random.random() < 0.8
        data = bytearray(gzip.decompress(intact) if packed else intact)
        for _ in range(random.integers(1, 4)):
            # The head of a file says how to read the rest.
            at = random.integers(min(len(data), random.choice([300, 10**9])) + 1)
            data[at : at + random.choice([0, 1, 1, 8, 400, 10**6])] = JUNK[random.integers(len(JUNK))]
        file.write_bytes(gzip.compress(data) if packed else data)
        try:
            found = opened(session, path, options).to_frame()
        except UserError as error:
            assert str(tmp_path) in str(error) or "None of the files" in str(error)
        else:
            assert found["x"].between(0, session.size[0]).all() and found["y"].between(0, session.size[1]).all()
        file.write_bytes(intact)
