"""Comparing conditions on chosen concepts, or scanning all concepts that are in the images."""

from __future__ import annotations

from dataclasses import replace

from ..errors import UserError
from ..models.base import Model
from ..models.catalogue import lasting_name, load_model, model_title
from ..progress import Progress
from ..words import counted, some
from .comparison import CONCEPTS, SCAN, Comparison
from .concept_regions import CATEGORY, ConceptRegions, find_concepts
from .concept_tests import FAVOURED, MIN_IMAGES, compare_concepts, is_testable
from .conditions import Conditions
from .corrections import NO_CORRECTION, on_images, plan_correction, thinned, viewed_images
from .describing import describe_conditions, describe_tests, design_notes
from .image_maps import ImageMaps, image_maps, unreadable_notes
from .noise import measure_shares
from .prediction import cross_prediction
from .question import KEEP, Question
from .trials import list_trials

MAX_IMAGES = 1500
_PREDICTING_CONCEPTS = 12


def compare_on_concepts(conditions: Conditions, question: Question, progress: Progress) -> Comparison:
    model = load_model(question.model)
    sample, notes = thinned(conditions, MAX_IMAGES), []
    stimuli = viewed_images(sample)
    if sample is not conditions:
        notes.append(f"A sample of {len(stimuli):,} of the {len(viewed_images(conditions)):,} images was used.")
    maps = image_maps(model, stimuli, progress)
    sample = on_images(sample, maps)
    regions = find_concepts(model, viewed_images(sample), question.concepts, progress)
    result = compare_in_regions(sample, question, maps, regions, progress)
    notes = [*result.notes, *unreadable_notes(stimuli, maps), *notes]
    name, digest = lasting_name(question.model), getattr(model, "digest", "")
    described = [replace(one, model=name, model_digest=digest) for one in result.conditions]
    result = replace(result, conditions=described, notes=notes)
    return result if conditions.continuous else _with_prediction(result, sample, model, maps, regions, progress)


def compare_in_regions(
    conditions: Conditions, question: Question, maps: ImageMaps, regions: ConceptRegions, progress: Progress
) -> Comparison:
    """The part of the work that depends on the gaze, given what depends on the images alone."""
    correction = NO_CORRECTION if question.offsets == KEEP else plan_correction(conditions, maps, progress)
    conditions = correction.apply(conditions)
    trials = list_trials(conditions.parts.values(), conditions.continuous_column)
    shares = measure_shares(trials, regions.with_categories, maps, progress)
    tested = [name for name in shares.names if is_testable(trials, shares, name)]
    concepts = {name: regions.categories[name] for name in tested if name in regions.categories}
    is_scan, notes = not question.concepts, [*correction.notes, *design_notes(trials)]
    by_concept = compare_concepts(conditions, trials, shares, concepts, scan=is_scan)
    if not by_concept.differences:
        raise UserError(
            f"No concept is in at least {MIN_IMAGES} images of every condition and gets enough looks to compare. "
            "Draw areas of interest, and compare those."
        )
    if not is_scan and (rare := [name for name in regions.categories if name not in concepts]):
        notes.append(f"Not compared, being in too few images or getting too few looks: {some(rare, 5)}.")
    categories = {name: name.removeprefix(CATEGORY) for name in tested if is_scan and name not in concepts}
    by_category = compare_concepts(conditions, trials, shares, categories, scan=False)
    described = [
        replace(condition, effects=effects, category_effects={categories[key]: value for key, value in others.items()})
        for condition, effects, others in zip(
            describe_conditions(conditions, trials, shares.likelihood),
            by_concept.effects,
            by_category.effects,
            strict=True,
        )
    ]
    method = [
        _describe_measure(question, list(concepts)),
        correction.method,
        describe_tests(trials, by_concept.differences),
    ]
    if is_scan and trials.unit and (favoured := [name for name in FAVOURED if name in concepts]):
        method.append(f"The correction was weighted in favour of {', '.join(favoured)}, as was fixed beforehand.")
    return Comparison(
        conditions.by,
        " ".join(filter(None, method)),
        trials.unit,
        described,
        by_concept.differences,
        [replace(one, concept=one.category) for one in by_category.differences],
        notes=notes,
        measured=SCAN if is_scan else CONCEPTS,
        means=by_concept.means,
    )


def _describe_measure(question: Question, concepts: list[str]) -> str:
    what = some(concepts, 12) if question.concepts else f"the {counted(len(concepts), 'concept')} found in the images"
    return (
        f"Gaze was compared on {what}{'' if question.concepts else ', as an exploration'}. Their regions were "
        "model-labelled. A concept's effect is the base-2 logarithm of its share of fixations over its share of the "
        "image. A difference had to hold both as recorded and with the viewers' stray fixations and scatter made "
        f"equal, which were estimated against the saliency model “{model_title(question.model)}”."
    )


def _with_prediction(
    result: Comparison,
    conditions: Conditions,
    model: Model,
    maps: ImageMaps,
    regions: ConceptRegions,
    progress: Progress,
) -> Comparison:
    learned = {stimulus.path for stimulus in viewed_images(conditions) if stimulus in model.trained_on}
    images = {one.concept: one.images or 0 for one in result.differences}
    looks = {mean.concept: mean.mean * images.get(mean.concept, 0) for mean in result.means}
    concepts = sorted(looks, key=lambda name: -looks[name])[:_PREDICTING_CONCEPTS]
    trials = list_trials(conditions.parts.values())
    prediction = cross_prediction(trials, list(conditions.parts), regions, concepts, maps, learned, progress)
    note = ""
    if learned and prediction:
        note = f"It leaves out the {counted(len(learned), 'image')} that {model.name} learned from."
    elif learned:
        note = f"The conditions are not predicted from each other, since {model.name} learned from these images."
    return replace(result, prediction=prediction, prediction_note=note)
