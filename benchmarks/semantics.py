"""Alignment against the published loop, and how quickly explanations answer."""

from __future__ import annotations

import numpy as np
from harness import data, seconds, show_speed_up, show_time
from scipy.special import logit

from salengine.data.regions import Vocabulary, concept_masks, open_regions
from salengine.models.catalogue import load_model
from salengine.models.running import predict
from salengine.semantics.alignment import required_alignment, with_bases
from salengine.semantics.alignment_sums import measure
from salengine.semantics.explaining import explain

model, bases = with_bases(load_model("default"))
thresholds = required_alignment(model).thresholds
source = open_regions(data("object_naming") / "annotations", data("object_naming") / "images")
images = []
for index in range(0, len(source), 10):
    stimulus = source.stimulus(index)
    features = predict(model, stimulus).features
    _, masks = concept_masks(source.regions(index), stimulus.shape, features.shape[:2], Vocabulary.load())
    images.append((features, masks))


def loop() -> None:
    """Each basis against each concept, on the model's small grid, which is the kindest size for a loop."""
    for features, masks in images:
        active, regions = np.ascontiguousarray(np.moveaxis(model.activations(features), -1, 0)), masks > 0.5
        overlap = np.zeros((len(masks), len(bases)))
        for j in range(len(bases)):
            present = active[j] > thresholds[j]
            for p, region in enumerate(regions):
                overlap[p, j] = np.logical_and(present, region).sum() / max(np.logical_or(present, region).sum(), 1)


def ours() -> None:
    """This measures the effects as well."""
    for features, masks in images:
        measure(features, masks, bases, logit(thresholds), model.trained.priors[0])


concepts = np.mean([len(masks) for _, masks in images])
what = f"Alignment after the forward pass, per image ({len(bases)} bases, {concepts:.0f} concepts)"
show_speed_up(what, seconds(ours, 7, True) / len(images), seconds(loop) / len(images), "NumPy loop", 30)

explainer = explain(model, source.stimulus(0))
chosen = explainer.bases_named("social")
show_time("An overlay of a category's bases", seconds(lambda: explainer.activation(chosen), 9), 0.05)
show_time("Why here, in a box", seconds(lambda: explainer.why((100, 100, 300, 300)), 9), 0.05)
show_time("Muting a category", seconds(lambda: explainer.log_density(chosen), 9), 0.05)
