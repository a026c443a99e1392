"""Align a model as the shipped one is aligned: python recipes/alignment.py DATA MODEL [OUT].

DATA holds coco/, object_naming/, mit1003/ and osie/. Without OUT, the model is aligned in its own folder.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from salengine.data.opening import open_dataset
from salengine.data.regions import RegionSource, open_regions
from salengine.data.sampling import spread_sample
from salengine.models.catalogue import load_model
from salengine.progress import Progress
from salengine.progress_bars import reporting
from salengine.semantics.aligning import align
from salengine.semantics.alignment import with_bases
from salengine.semantics.concept_examples import read_examples
from salengine.semantics.labelling import automatic_regions, merge_sources
from salengine.semantics.teaching import taught_regions

OBJECT_IMAGES = 200
"""Objects take the longest to detect, and the annotated sets have many already."""


def probe_set(data: Path, progress: Progress) -> RegionSource:
    coco = open_regions(data / "coco" / "instances_train2017.json", data / "coco" / "images", progress)
    scenes = open_regions(data / "object_naming" / "annotations", data / "object_naming" / "images", progress)
    mit1003, osie = (open_dataset(data / name, progress=progress).in_split("train") for name in ("mit1003", "osie"))
    taught = read_examples(Path(__file__).with_name("taught.json"), data / "osie" / "stimuli")
    return merge_sources(
        coco,
        scenes,
        automatic_regions(mit1003, ("faces", "text"), progress),
        automatic_regions(spread_sample(osie, OBJECT_IMAGES), ("objects", "faces", "colours"), progress),
        taught_regions((*mit1003, *osie, *coco.stimuli), taught, progress),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model")
    parser.add_argument("out", type=Path, nargs="?")
    arguments = parser.parse_args()
    model, _ = with_bases(load_model(arguments.model))
    with reporting() as progress:
        alignment = align(model, probe_set(arguments.data, progress), arguments.out or model.folder, progress=progress)
    print(f"{len(alignment.concepts)} concepts from {alignment.images} images")


if __name__ == "__main__":
    main()
