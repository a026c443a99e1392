"""What every comparison of gaze says of its conditions and of its tests."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..words import counted
from .conditions import Conditions
from .random_effects import Values
from .results import Condition, Difference
from .testing import group_means
from .trials import BOTH, IMAGES, VIEWERS, Trials

_TESTS = {
    BOTH: "Tests treated both viewers and images as random (Clark's quasi-F test, reported as t with Satterthwaite's "
    "degrees of freedom), with each condition's mean taken over its viewers' own means.",
    VIEWERS: "A condition had only one image, so the tests were t-tests over viewers.",
    IMAGES: "Viewers could not be treated as random, so the tests were t-tests over images.",
}
_LEAST_LIKELIHOOD = 0.05


def describe_conditions(conditions: Conditions, trials: Trials, likelihood: Values | None = None) -> list[Condition]:
    """With their gains, given how well a model predicts each trial."""
    names = list(conditions.parts)
    means = [] if likelihood is None else group_means(trials, names, "", "", likelihood)
    overall = float(np.mean([one.mean for one in means])) if means else 0
    # Gaze that the model does not predict at all has no gain.
    gains = {one.condition: one for one in means} if overall > _LEAST_LIKELIHOOD and len(names) > 1 else {}
    described = []
    for name, part in conditions.parts.items():
        own = gains.get(name)
        described.append(
            Condition(
                name,
                gain=own.mean / overall if own else None,
                gain_interval=[end / overall for end in own.interval] if own and own.interval else None,
                fixations=part.fixation_count,
                images=len(part.viewed),
                viewers=len(part.viewers) if trials.viewers else None,
            )
        )
    return described


def describe_tests(trials: Trials, differences: Sequence[Difference]) -> str:
    if trials.unit is None:
        return "Nothing was tested. Intervals are 95% intervals over images."
    if len(differences) < 2:
        return f"{_TESTS[trials.unit]} Intervals are 95% intervals."
    return (
        f"{_TESTS[trials.unit]} The p values and the 95% intervals were corrected for "
        f"{counted(len(differences), 'test')} by Bonferroni's method."
    )


def design_notes(trials: Trials) -> list[str]:
    if trials.unit is None and not trials.viewers:
        return [
            "The viewers cannot be identified, so no test over viewers is possible and the result is descriptive. "
            "Its intervals are over images, and say nothing about other people."
        ]
    if trials.unit is None:
        return ["A condition has only one viewer, so nothing is tested and the result is descriptive."]
    if trials.unit == BOTH:
        return []
    fixed = IMAGES if trials.unit == VIEWERS else VIEWERS
    return [f"The tests are over {trials.unit}, so the result holds only for these {fixed}."]
