"""Comparing whole models: other training data, architectures or stages, or one trained for each condition."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from ..data.images import Stimulus
from ..data.regions.source import fingerprint_of
from ..errors import UserError
from ..models.catalogue import lasting_name, load_model
from ..models.factorized.folder import is_model
from ..models.library import slug
from ..progress import SILENT, Progress
from ..semantics.alignment import with_bases
from ..semantics.weights import semantic_weights
from ..training.recipe import Recipe
from .comparison import MODELS, Comparison
from .conditions import MAX_CONDITIONS, Conditions
from .results import Condition, Difference, clearest_first


def compare_models(models: Mapping[str, str]) -> Comparison:
    """Aligned models, by the names to show. It is descriptive, since each model is a single training run."""
    if not 2 <= len(models) <= MAX_CONDITIONS:
        raise UserError(f"Choose 2 to {MAX_CONDITIONS} different models to compare.")
    loaded = [with_bases(load_model(model))[0] for model in models.values()]
    measured = list(map(semantic_weights, loaded))
    shared = {n: one.category for n, one in measured[0].concepts.items() if all(n in m.concepts for m in measured)}
    if len(shared) < 2:
        raise UserError("The models share fewer than two concepts. Align them on the same images and regions.")
    effects = np.array([[one.concepts[name].effect for name in shared] for one in measured])
    # Each model's gain is the size of its effects against the others'.
    sizes = np.linalg.norm(effects, axis=1).clip(1e-9)
    members = {category: [name for name in shared if shared[name] == category] for category in shared.values()}
    conditions = []
    for (name, model), one, weights, row, gain in zip(
        models.items(), loaded, measured, effects, sizes / sizes.mean(), strict=True
    ):
        scaled = dict(zip(shared, (row / gain).tolist(), strict=True))
        conditions.append(
            Condition(
                name,
                lasting_name(model),
                one.digest,
                float(gain),
                scaled,
                {concept: weights.concepts[concept].weight for concept in shared},
                {category: float(np.mean([scaled[n] for n in names])) for category, names in members.items()},
                {
                    category: weights.categories[category].weight
                    for category in members
                    if category in weights.categories
                },
                (one.trained.weights.astype(float) * (one.trained.priors[0].gain / gain)).round(6).tolist(),
            )
        )
    pairs = list(combinations(conditions, 2))
    by_concept = [
        Difference(n, shared[n], a.name, b.name, a.effects[n] - b.effects[n]) for a, b in pairs for n in shared
    ]
    by_category = [
        Difference(n, n, a.name, b.name, a.category_effects[n] - b.category_effects[n])
        for a, b in pairs
        for n in members
    ]
    method = (
        f"Each model was aligned with concepts on its own, and the {len(shared)} that all share were compared. Each "
        "model's effects were divided by its gain: their root mean square over the models' mean."
    )
    notes = ["Each model is one training run, so the result is descriptive."]
    if len({one.alignment.source for one in measured}) > 1:
        notes.append("The models were aligned on different images or regions, which itself changes effects.")
    differences = clearest_first(by_concept), clearest_first(by_category)
    return Comparison("model", method, None, conditions, *differences, notes=notes, measured=MODELS)


def retrain_and_compare(
    conditions: Conditions, recipe: Recipe, folder: Path, regions: Sequence[Path] = (), progress: Progress = SILENT
) -> Comparison:
    """Chen et al.'s way: a model for each condition, in a subfolder. A repeated call resumes a stopped one.

    All are aligned on the conditions' images, with the annotations in `regions` or else with automatic labels.
    """
    from ..semantics.aligning import align
    from ..semantics.labelling import ALL
    from ..semantics.probe_set import open_probe_set
    from ..training.examples import split_examples
    from ..training.run import train

    stimuli = list({s.path: s for part in conditions.parts.values() for s in part.fixated}.values())
    source = open_probe_set(stimuli, regions, () if regions else ALL, None, progress)
    models = {}
    for name, part in conditions.parts.items():
        # The name holds all that the model depends on, so that a finished one is never taken for another.
        key = fingerprint_of([recipe, split_examples([part], progress=progress).fingerprint()])
        own = folder.resolve() / f"{slug(name)}-{key[:8]}"
        if not is_model(own):
            train([part], recipe, own, title=name, progress=progress)
        align(load_model(own), source, own, progress=progress)
        models[name] = str(own)
    result = compare_models(models)
    trained = f"A {recipe.architecture.name} model was trained on each condition for {recipe.epochs} epochs."
    return replace(result, by=conditions.by, method=f"{trained} {result.method}")


def align_alike(
    models: Mapping[str, str], stimuli: Sequence[Stimulus], regions: Sequence[Path], folder: Path, progress: Progress
) -> dict[str, str]:
    """Copies of the models in `folder`, aligned on one set of regions, which makes their effects comparable."""
    from ..semantics.aligning import align
    from ..semantics.labelling import ALL
    from ..semantics.probe_set import open_probe_set

    loaded = {title: with_bases(load_model(name))[0] for title, name in models.items()}
    source = open_probe_set(stimuli, regions, () if regions else ALL, None, progress)
    aligned = {}
    for title, model in loaded.items():
        copy = folder / f"{model.digest[:12]}-{source.fingerprint[:12]}"
        align(model, source, copy, title=title, progress=progress)
        aligned[title] = str(copy)
    return aligned
