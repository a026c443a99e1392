"""How well `areas --find` outlines COCO's objects, and how many of a crowd's small faces it finds.

python benchmarks/found_areas.py objects    # on the two thirds of the COCO sample that no setting was chosen on
python benchmarks/found_areas.py faces      # on crowds put together from the faces in OSIE's test split
"""

import argparse
import json
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from salengine.data.images import Stimulus
from salengine.data.opening import open_dataset
from salengine.models.detectors.phrases import detect_phrase
from salengine.semantics.finding_areas import AreaFinder

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SMALLEST_OBJECT = 0.005
COLUMNS, ROWS = 10, 5


def filled(polygons, shape):
    mask = np.zeros(shape, np.uint8)
    for polygon in polygons:
        cv2.fillPoly(mask, [(np.reshape(polygon, (-1, 2)) - 0.5).round().astype(np.int32)], 1)
    return mask > 0


def objects():
    """Each image is asked for the names of its objects. All areas of a name are compared with all its masks."""
    content = json.loads((DATA / "coco/instances_train2017.json").read_text())
    names = {category["id"]: category["name"] for category in content["categories"]}
    overlaps = []
    for number, image in enumerate(sorted(content["images"], key=lambda image: image["id"])):
        if number % 3 == 0:
            continue
        stimulus = Stimulus.open(DATA / "coco/images" / image["file_name"])
        own = [one for one in content["annotations"] if one["image_id"] == image["id"] and not one["iscrowd"]]
        large = {names[one["category_id"]] for one in own if one["area"] > SMALLEST_OBJECT * np.prod(stimulus.shape)}
        areas = AreaFinder(sorted(large)).find(stimulus)
        for name in large:
            true = filled(
                [p for one in own if names[one["category_id"]] == name for p in one["segmentation"]], stimulus.shape
            )
            found = filled([area.outline() for area in areas if area.name == name], stimulus.shape)
            overlaps.append((true & found).sum() / (true | found).sum())
    print(f"Mean IoU {np.mean(overlaps):.3f} over {len(overlaps)} pairs of an image and a name.")


def large_faces():
    """Each with as much again around it. OWL-ViT picks them, so they are not just those that MTCNN finds easy."""
    for stimulus in open_dataset(DATA / "osie").in_split("test"):
        for face in detect_phrase("human face", stimulus):
            side, x, y = max(face.x1 - face.x0, face.y1 - face.y0), (face.x0 + face.x1) / 2, (face.y0 + face.y1) / 2
            if face.confidence > 0.2 and side >= 40:
                yield Image.fromarray(stimulus.pixels()).crop((x - side, y - side, x + side, y + side))


def crowd(portraits, side, size, path):
    """Saves fifty faces with a longer side of `side` px as one JPEG, and returns their middles."""
    picture, middles = Image.new("RGB", size, "gray"), []
    for number, portrait in enumerate(portraits):
        x, y = int((number % COLUMNS + 0.5) * size[0] / COLUMNS), int((number // COLUMNS + 0.5) * size[1] / ROWS)
        picture.paste(portrait.resize((2 * side, 2 * side), Image.Resampling.LANCZOS), (x - side, y - side))
        middles.append((x, y))
    picture.save(path, quality=90)
    return np.array(middles)


def faces():
    portraits = list(large_faces())
    print(f"{len(portraits)} faces.")
    finder, count = AreaFinder(["face"]), COLUMNS * ROWS
    with tempfile.TemporaryDirectory() as folder:
        for side, size in ((20, (1024, 768)), (24, (1920, 1080)), (32, (1024, 768)), (48, (1024, 768))):
            hits, others = [], 0
            for start in range(0, len(portraits), count):
                path = Path(folder, f"{side}-{start}.jpg")
                middles = crowd(portraits[start : start + count], side, size, path)
                found = np.array([np.mean(area.points, 0) for area in finder.find(Stimulus.open(path))]).reshape(-1, 2)
                near = np.linalg.norm(middles[:, None] - found, axis=-1) < side / 2
                hits += near.any(1).tolist()
                others += int((~near.any(0)).sum())
            print(f"{side} px on {size[0]} x {size[1]}: {np.mean(hits):.0%} found, and {others} areas elsewhere.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["objects", "faces"])
    {"objects": objects, "faces": faces}[parser.parse_args().what]()
