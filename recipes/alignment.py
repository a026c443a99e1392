"""Align a model as the shipped one is aligned: python recipes/alignment.py DATA MODEL [OUT].

DATA holds coco/, object_naming/, mit1003/, osie/, fiwi/ and scene/. No annotation is read. Without OUT, the model is
aligned in its own folder.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from salengine.data.images import Stimulus, find_images
from salengine.data.opening import open_dataset
from salengine.models.catalogue import load_model
from salengine.progress_bars import reporting
from salengine.semantics.aligning import align
from salengine.semantics.alignment import with_bases
from salengine.semantics.probe_set import CONCEPTS, open_probe_set


def probe_images(data: Path) -> list[Stimulus]:
    """Some of each set's `train` images, and the halves of the annotated sets that benchmarks/naming.py leaves."""

    def train(name: str) -> list[Stimulus]:
        return sorted(open_dataset(data / name).in_split("train"), key=lambda stimulus: stimulus.name)

    annotated = [sorted(find_images(data / name / "images"))[::2] for name in ("coco", "object_naming")]
    pages, osie = train("fiwi"), train("osie")
    photographs = [*train("mit1003")[::2], *osie[::2], *osie[1::2][:118], *train("scene")[::5]]
    return [*(Stimulus.open(path) for paths in annotated for path in paths), *photographs, *pages[::5], *pages[2::5]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model")
    parser.add_argument("out", type=Path, nargs="?")
    arguments = parser.parse_args()
    model, _ = with_bases(load_model(arguments.model))
    with reporting() as progress:
        source = open_probe_set(probe_images(arguments.data), labels=[CONCEPTS], progress=progress)
        alignment = align(model, source, arguments.out or model.folder, recognised=True, progress=progress)
    print(f"{len(alignment.concepts)} concepts from {alignment.images} images")


if __name__ == "__main__":
    main()
