"""Make resources/lexicon.safetensors: python recipes/lexicon.py DATA, where DATA holds osie/, mit1003/ and fiwi/.

Run it again after changing the shipped vocabulary. No COCO image is used.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from torch.nn import functional as F

from salengine.data.images import Stimulus
from salengine.data.opening import open_dataset
from salengine.data.regions import Region, Vocabulary
from salengine.data.regions.coverage import covered
from salengine.semantics.embedding import embed_image, embed_phrases
from salengine.semantics.labelling import automatic_regions
from salengine.semantics.lexicon import CLASSIFIED, FACE_PARTS, FILE_NAME, PAGE_PARTS, classifier_inputs
from salengine.settings import resource

ROLES = json.loads(Path(__file__).with_name("concept_roles.json").read_text())
PAGES = json.loads(Path(__file__).with_name("page_parts.json").read_text())["pages"]
PHOTOGRAPHS = 100
"""Of each data set."""
COMMON_PREFERENCE = 2.0
CENTRING = 0.5
"""The share of the mean place's vector that is taken from every place's."""
PENALTY = 0.003
PLAIN_PLACES = 0.15
"""The share that is kept of a photograph's places with neither a face nor text."""
WORDED_PARTS = ("headline", "body text", "logo", "button", "menu")


def caption(name: str, category: str) -> str:
    usual = {"action": f"person {name}", "color": f"{name} object"}.get(category, name)
    return ROLES["captions"].get(name, usual)


def preference(name: str, category: str) -> float:
    if name in ROLES["describing"] or category in ("action", "color"):
        return -np.inf
    return COMMON_PREFERENCE * (name in ROLES["common"])


def examples(stimulus: Stimulus, regions: list[Region], page: bool) -> tuple[np.ndarray, np.ndarray]:
    """(places, inputs) and (places, classified) targets in 0..1, which are NaN where they are not known."""
    inputs = classifier_inputs(embed_image(stimulus))
    grid = inputs.shape[:2]
    cover = {name: np.zeros(grid) for name in CLASSIFIED}
    for name in {region.label for region in regions}:
        own = [region for region in regions if region.label == name]
        # A place that is half covered counts in full, since a line of text is thinner than a place.
        cover[name] = (2 * covered(own, stimulus.shape, grid)).clip(max=1)
    unknown = np.full(grid, np.nan)
    if page:
        labelled = np.sum([cover[name] for name in PAGE_PARTS], axis=0)
        kept = labelled > 0.6
        cover |= {name: cover[name] / labelled.clip(1e-6) for name in PAGE_PARTS}
        worded = sum(cover[name] for name in WORDED_PARTS)
        no_face = np.where(cover["picture"] > 0, np.nan, 0)
        cover |= {"text": worded + no_face, "web page": np.ones(grid)} | dict.fromkeys(("face", *FACE_PARTS), no_face)
    else:
        kept = (cover["face"] + cover["text"] > 0) | (np.random.default_rng(0).random(grid) < PLAIN_PLACES)
        cover |= dict.fromkeys(PAGE_PARTS, unknown)
    return inputs[kept], np.stack([cover[name][kept] for name in CLASSIFIED], -1).astype(np.float32)


def fit_classifiers(images: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Logistic regressions, and one softmax over a page's parts, in which the rarer parts count for more."""
    inputs, targets = (torch.from_numpy(np.concatenate(parts)) for parts in zip(*images, strict=True))
    separate, parts = targets.split([len(CLASSIFIED) - len(PAGE_PARTS), len(PAGE_PARTS)], 1)
    known, on_page = separate.isfinite(), parts[:, 0].isfinite()
    balance = parts[on_page].mean(0).rsqrt()
    balance /= parts[on_page].mean(0) @ balance
    weights = torch.zeros(inputs.shape[1], len(CLASSIFIED), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=80, history_size=20, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        separate_logits, part_logits = (inputs @ weights).split([separate.shape[1], len(PAGE_PARTS)], 1)
        value = separate.shape[1] * F.binary_cross_entropy_with_logits(separate_logits[known], separate[known])
        value = value + F.cross_entropy(part_logits[on_page], parts[on_page], balance)
        value = value + PENALTY * weights.square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    return weights.detach().numpy()


def page_examples(folder: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    found = []
    for name, parts in PAGES.items():
        regions = [Region(part, tuple(box)) for part, boxes in parts.items() for box in boxes]
        found.append(examples(Stimulus.open(folder / name), regions, page=True))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    photographs = []
    for name in ("osie", "mit1003"):
        train = sorted(open_dataset(data / name).in_split("train"), key=lambda stimulus: stimulus.name)
        photographs += train[::2][:PHOTOGRAPHS]
    detected = automatic_regions(photographs, ("faces", "text"))
    images = [examples(stimulus, list(regions), page=False) for stimulus, regions in detected]
    vocabulary = Vocabulary([resource("vocabulary.txt")])
    concepts = [(name, vocabulary.category(name)) for name in vocabulary.concepts]
    places = [embed_image(stimulus) for stimulus in photographs]
    arrays = {
        "vectors": embed_phrases([caption(*concept) for concept in concepts]).astype(np.float16),
        "preference": np.array([preference(*concept) for concept in concepts], np.float32),
        "centre": CENTRING * np.mean([one.meaning.mean((0, 1)) for one in places], 0),
        "mean_appearance": np.mean([one.appearance.mean((0, 1)) for one in places], 0),
        "classifiers": fit_classifiers(images + page_examples(data / "fiwi" / "stimuli")),
    }
    save_file(arrays, resource(FILE_NAME), {"concepts": json.dumps(concepts)})


if __name__ == "__main__":
    main()
