"""Visual Genome's objects.json and attributes.json (Krishna et al. 2017)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...progress import Progress
from .disk_index import DiskIndex
from .reading import Entry, json_items, reading, stated_shape
from .region import Region

_KIND = "Visual Genome JSON"
# As the name of an object, each of these words means something else.
_ATTRIBUTES = {
    **{word: f"{word} color" for word in ("orange", "cream", "peach", "olive", "lime", "rose", "salmon", "light")},
    "glass": "made of glass",
}


def read_visual_genome(paths: Sequence[Path], progress: Progress) -> Iterator[Entry]:
    images = DiskIndex()
    if (table := paths[0].with_name("image_data.json")).is_file():
        with reading(table, _KIND):
            for image in json_items(table, "item", progress):
                images.add(_id(image), (image.get("url"), stated_shape(image.get("height"), image.get("width"))))
    for path in paths:
        with reading(path, _KIND):
            for image in json_items(path, "item", progress):
                url, shape = next(iter(images.get(_id(image))), (None, None))
                name = f"{_id(image)}.jpg"
                # The address tells in which of the two archives' folders the image lies.
                names = (url,) if url and url.endswith(f"/{name}") else (name,)
                things = image["objects" if "objects" in image else "attributes"] or ()
                yield Entry(names, shape, [region for thing in things for region in _regions(thing)])


def _id(image: dict[str, Any]) -> Any:
    return image["id" if "id" in image and "image_id" not in image else "image_id"]


def _regions(thing: dict[str, Any]) -> Iterator[Region]:
    attributes = (_ATTRIBUTES.get(word.strip().lower(), word) for word in _words(thing.get("attributes")))
    for label in (*_words(thing.get("names") or thing.get("name")), *attributes):
        yield Region.from_corner(label.strip(), thing["x"], thing["y"], thing["w"], thing["h"])


def _words(value: str | list[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []
