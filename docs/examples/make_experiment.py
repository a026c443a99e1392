"""Make a small experiment to try the other examples on: sample photographs, and the gaze of simulated viewers."""

import shutil
from pathlib import Path

import salengine as sal
from salengine.data.samples import PHOTOS, sample_folder

Path("stimuli").mkdir(exist_ok=True)
for name in PHOTOS:
    shutil.copy(sample_folder() / name, "stimuli")

gaze = sal.open_study("stimuli").simulate(viewers=16, seed=0)
# The groups are dealt at random, so they do not truly differ.
gaze["group"] = gaze["subject"].astype("category").cat.codes.map(lambda number: "AB"[number % 2])
gaze.to_csv("gaze.csv", index=False)
