"""Alignment against the published loop, and how quickly explanations answer."""

from __future__ import annotations

import numpy as np
from harness import data, seconds, show_speed_up, show_time

from salengine.data.regions import Vocabulary, concept_masks, open_regions
from salengine.models import maps
from salengine.models.catalogue import load_model
from salengine.models.running import predict
from salengine.parallel import numpy_on_one_thread
from salengine.semantics.alignment import required_alignment, with_bases
from salengine.semantics.alignment_sums import measure
from salengine.semantics.explaining import explain
from salengine.semantics.weights import semantic_weights

model, bases = with_bases(load_model("default"))
thresholds = required_alignment(model).thresholds
source = open_regions(data("object_naming") / "annotations", data("object_naming") / "images")
images = []
for index in range(0, len(source), 10):
    stimulus = source.stimulus(index)
    prediction = predict(model, stimulus)
    _, masks = concept_masks(source.regions(index), stimulus.shape, prediction.map.shape, Vocabulary.load())
    images.append((prediction, masks))


def loop() -> None:
    """Each basis against each concept, on the patches' small grid, which is the kindest size for a loop."""
    for prediction, masks in images:
        active = np.ascontiguousarray(np.moveaxis(model.activations(prediction.features), -1, 0))
        regions = [maps.resize(mask, active.shape[1:]) > 0.5 for mask in masks]
        overlap = np.zeros((len(masks), len(bases)))
        for j in range(len(bases)):
            present = active[j] > thresholds[j]
            for p, region in enumerate(regions):
                overlap[p, j] = np.logical_and(present, region).sum() / max(np.logical_or(present, region).sum(), 1)


@numpy_on_one_thread()
def ours() -> None:
    """This measures the responses and the effects as well."""
    for prediction, masks in images:
        measure(model.parts_of(prediction), prediction.map, masks, thresholds, model.trained.priors[0])


concepts = np.mean([len(masks) for _, masks in images])
what = f"Alignment after the forward pass, per image ({len(bases)} bases, {concepts:.0f} concepts)"
show_speed_up(what, seconds(ours, 7, True) / len(images), seconds(loop, 3) / len(images), "NumPy loop", 30)

explainer, weights = explain(model, source.stimulus(0)), semantic_weights(model)
phrases = iter(("a red door", "wet tiles", "person running", "an open book", "a bunch of keys"))


def new_phrase() -> None:
    phrase = next(phrases)
    explainer.activation(explainer.bases_named(phrase))
    weights.of(phrase)


show_time("The first typed phrase, with loading SigLIP's text tower", seconds(new_phrase), 1)
show_time("A newly typed phrase: overlay, effect and weight", seconds(new_phrase, 3), 1)
show_time("An overlay of a category", seconds(lambda: explainer.activation(explainer.bases_named("social")), 9), 0.05)
show_time("Why here, in a box", seconds(lambda: explainer.why((100, 100, 300, 300)), 9), 0.05)
show_time("Muting a category", seconds(lambda: explainer.log_density("social"), 9), 0.05)
