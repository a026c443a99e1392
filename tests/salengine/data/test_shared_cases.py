"""Small files in twenty real layouts, each with the rows that were planted in it."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from salengine.cli import main

CASES = """
asc-gz asc-opensesame-vars asc-trial-variable bids-physio coco-search-json dataviewer-no-trial-column headerless
i2mc-sample-numbers iohub-hdf5 jspsych-webgazer lost-samples-at-zero opengaze-clock pupil-cloud-reference
pygaze-eyetribe pygaze-tobii samples-holding-still smi-idf-samples tobii-mapped-snapshot tobii-sdk-tuples webcam-samples
"""


@pytest.mark.parametrize("kind", CASES.split())
def test_the_command_prints_the_planted_rows(shared, kind, capsysbinary, monkeypatch):
    if not (folder := shared.parent / "cases/trackers" / kind).is_dir():
        pytest.skip("the tracker cases are not here")
    case = json.loads((folder / "case.json").read_text())
    monkeypatch.chdir(folder)
    status = main(["fixations", case["input"], "--images", "images", "--times", *case["flags"]])
    out, errors = capsysbinary.readouterr()
    if kind == "headerless":
        assert status == 2 and b"no header" in errors
        return
    assert status == 0, errors
    expected = pd.read_csv(folder / "expected.csv", dtype={"subject": str})
    found = pd.read_csv(io.BytesIO(out), dtype={"subject": str}).reindex(columns=expected.columns)
    assert len(found) == len(expected)
    for row in expected.itertuples():
        near = (found["image"] == row.image) & (
            np.hypot(found["x"] - row.x, found["y"] - row.y) <= case["tolerance_px"]
        )
        near &= (found["subject"] == row.subject) | pd.isna(row.subject)
        for name in ("duration_ms", "onset_ms"):
            near &= ((found[name] - getattr(row, name)).abs() <= case["tolerance_ms"]) | pd.isna(getattr(row, name))
        assert near.any(), row
