import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image

VIEWERS = ("anna_berg", "carl_dahl", "eva_falk")
HEADER = "image,subject,x,y,duration_ms"


def gaze_rows(viewers=VIEWERS, images="ab"):
    """Two fixations of each viewer on each image, all at different places."""
    return [
        f"{image}.png,{viewer},{10 + 10 * n + len(viewer) / 10},{ord(viewer[0]) - 90 + i},200"
        for viewer in viewers
        for i, image in enumerate(images)
        for n in (0, 1)
    ]


@dataclass
class Lab:
    """A folder with two 80 x 60 images, 12 fixations of three viewers, and a table of those viewers."""

    root: Path
    cli: object

    def __truediv__(self, name):
        return self.root / name

    def table(self, name, rows, header=HEADER):
        (self.root / name).write_text("\n".join([header, *rows]) + "\n")
        return self.root / name

    def study(self, *options):
        """Runs `salengine study`, which must succeed, and returns its description."""
        code, out, notes = self.cli("study", self.root / "study", *options, "--json")
        assert code == 0, notes
        return json.loads(out) | {"notes": notes}

    def refusal(self, *options):
        """Runs `salengine study`, which must refuse and change nothing, and returns its message."""
        before = (self.root / "study/study.json").read_bytes()
        code, _, message = self.cli("study", self.root / "study", *options)
        assert code == 2 and (self.root / "study/study.json").read_bytes() == before
        return message

    def create(self, *options):
        return self.study("--from", self.root / "images", "--fixations", self.root / "gaze.csv", *options)


@pytest.fixture
def lab(tmp_path, cli):
    lab = Lab(tmp_path / "secret-lab", cli)
    (lab / "images").mkdir(parents=True)
    for shade, name in enumerate("ab"):
        Image.new("L", (80, 60), 50 + 90 * shade).save(lab / f"images/{name}.png")
    lab.table("gaze.csv", gaze_rows())
    people = [f"{v},{'AB'[n % 2]},{'yn'[n // 2]},{v}@example.org,199{n}-04-17" for n, v in enumerate(VIEWERS)]
    lab.table("people.csv", people, "subject,group,glasses,email,born")
    lab.rows = gaze_rows
    return lab
