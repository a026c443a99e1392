"""Comparing conditions on the user's areas of interest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..data.area_hits import area_hits
from ..data.trial_measures import MEASURES, latency_horizon
from ..errors import UserError
from ..evaluation.statistics import SIGNIFICANT
from ..models.catalogue import load_model
from ..progress import Progress
from ..words import some
from .area_values import measure_area_values, time_courses, trial_ends
from .comparison import AREAS, Comparison
from .conditions import Conditions, names_of_areas
from .corrections import NO_CORRECTION, on_images, plan_correction, thinned, viewed_images
from .describing import describe_conditions, describe_tests, design_notes
from .image_maps import ImageMaps, image_maps
from .noise import measure_shares
from .question import CORRECT, KEEP, Question
from .results import Difference
from .testing import Outcome, compare_outcomes, estimate, group_means
from .trials import Showing, Trials, list_trials

_CHECKED_IMAGES = 200
_NOISE = "The difference fades once the conditions' noise is made equal, so noisy gaze may explain it."


def compare_on_areas(conditions: Conditions, question: Question, progress: Progress) -> Comparison:
    """The measures are those of the gaze as it stands. A model is run only to check for offsets and noise."""
    names = names_of_areas(list(conditions.parts.values()), question.areas)
    trials = list_trials(conditions.parts.values(), conditions.continuous_column)
    has_windows = len({part.window_ms for part in conditions.parts.values()}) > 1
    if has_windows and "latency_ms" in question.measures:
        raise UserError("Latencies cannot be compared between time windows. Choose another measure.")
    correction, sample, maps = NO_CORRECTION, thinned(conditions, _CHECKED_IMAGES), None
    if question.offsets == CORRECT or (question.offsets != KEEP and _viewers_differ(trials)):
        maps = image_maps(load_model(question.model), viewed_images(sample), progress)
        sample = on_images(sample, maps)
        correction = plan_correction(sample, maps, progress, areas=names, always=question.offsets == CORRECT)
    if correction.offsets:
        conditions, sample = correction.apply(conditions), correction.apply(sample)
        trials = list_trials(conditions.parts.values(), conditions.continuous_column)

    areas, levels = measure_area_values(trials, names, progress), list(conditions.parts)
    measures = _possible(question.measures, trials)
    outcomes = [Outcome(name, "", key, areas[name].measures[key]) for key in measures for name in names]
    differences = compare_outcomes(trials, outcomes, conditions.contrasts())
    if not differences:
        raise UserError("No area has this measure in every condition. Choose other areas or another measure.")
    if maps is not None and any(one.significant for one in differences):
        explained = _explained_by_noise(sample, names, maps, progress)
        differences = [_cautioned(one, explained) for one in differences]

    notes = [*correction.notes, *design_notes(trials)]
    if untested := [name for name in names if all(one.concept != name for one in differences)]:
        notes.append(f"Not compared, since a condition has no value for them: {some(untested, 5)}.")
    if measures != list(question.measures):
        notes.append("The fixations have no durations, so their shares were compared in place of dwell time.")
    means = []
    for one in outcomes:
        means += group_means(trials, levels, one.name, one.measure, one.values, areas[one.name].chance.get(one.measure))
    method = [_describe_measures(trials, names, measures), correction.method, describe_tests(trials, differences)]
    return Comparison(
        conditions.by,
        " ".join(filter(None, method)),
        trials.unit,
        describe_conditions(conditions, trials),
        differences,
        notes=notes,
        measured=AREAS,
        means=means,
        time_courses=[] if has_windows else time_courses(trials, levels, areas),
    )


def _viewers_differ(trials: Trials) -> bool:
    """Whether the comparison is between viewers at all. Within viewers, each one's tracker is the same throughout."""
    layout = trials.layout
    levels = np.nan_to_num(layout.predictor) + layout.condition
    pairs = np.unique(np.c_[layout.viewer, levels], axis=0)
    return len(trials.viewers) > 1 and len(pairs) < len(trials.viewers) * len(np.unique(levels))


def _possible(measures: Sequence[str], trials: Trials) -> list[str]:
    """The measures that the data can give. Without durations, the default one becomes the share of fixations."""
    if any(not np.isnan(one.gaze.duration_ms).all() for one in trials.showings):
        return list(measures)
    if list(measures) == ["dwell_share"]:
        return ["fixation_share"]
    if timed := [key for key in measures if "dwell" in key or "duration" in key]:
        raise UserError(f"The fixations have no durations, so {timed[0]} cannot be measured. Use fixation_share.")
    return list(measures)


def _explained_by_noise(
    conditions: Conditions, names: Sequence[str], maps: ImageMaps, progress: Progress
) -> set[tuple[str, str, str]]:
    """The areas, each with a contrast's `a` and `b`, whose share differs as recorded but hardly with equal noise."""

    def regions(showing: Showing, places: NDArray) -> dict[str, NDArray]:
        hits = area_hits(showing.dataset, showing.stimulus.name, *places.T)
        return {name: inside for name, inside in hits.items() if name in names}

    trials = list_trials(conditions.parts.values(), conditions.continuous_column)
    shares, explained = measure_shares(trials, regions, maps, progress), set()
    for contrast in conditions.contrasts():
        for name, *versions in zip(shares.names, shares.recorded.T, shares.adjusted.T, strict=True):
            recorded, adjusted = (estimate(trials.layout, values.astype(float), contrast) for values in versions)
            if recorded and recorded.over_viewers and adjusted and adjusted.over_viewers:
                differs = recorded.over_viewers.p(recorded.value) < SIGNIFICANT
                fades = adjusted.over_viewers.p(adjusted.value) >= SIGNIFICANT
                if differs and fades and adjusted.value / recorded.value < 0.6:
                    explained.add((name, contrast.a, contrast.b))
    return explained


def _cautioned(difference: Difference, explained: set[tuple[str, str, str]]) -> Difference:
    if difference.significant and (difference.concept, difference.a, difference.b) in explained:
        return replace(difference, caution=f"{difference.caution} {_NOISE}".strip())
    return difference


def _describe_measures(trials: Trials, names: Sequence[str], measures: Sequence[str]) -> str:
    sentences = [f"The areas of interest were {some(names, 12)}.", trials.showings[0].dataset.area_rule.describe()]
    for key in measures:
        horizon = f" (here {latency_horizon(trial_ends(trials)):,.0f} ms)" if key == "latency_ms" else ""
        sentences.append(f"{MEASURES[key].title} was {MEASURES[key].definition}{horizon}.")
    return " ".join(sentences)
