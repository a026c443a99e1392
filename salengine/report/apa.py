"""A comparison's question and results as sentences in APA style. None of them claims more than its test."""

from __future__ import annotations

from ..comparison.comparison import AREAS, CONCEPTS, MODELS, Comparison
from ..comparison.conditions import INTERACTION
from ..comparison.results import EFFECT, Difference, GroupMean, display_scale, measure_of
from ..figures.numbers import number
from ..words import joined

_MOST_NAMED = 4


def question(comparison: Comparison) -> str:
    """What was asked, as a report's title."""
    names = list(dict.fromkeys(one.concept for one in comparison.means))
    chosen = comparison.measured in (AREAS, CONCEPTS) and 0 < len(names) <= _MOST_NAMED
    conditions = [condition.name for condition in comparison.conditions]
    if comparison.measured == MODELS:
        return f"Do {joined(conditions)} differ in what draws their attention?"
    looking = f"looking at {joined(names)}" if chosen else "what draws the gaze"
    if comparison.differences[0].is_slope:
        return f"Does {looking} change with {comparison.by}?"
    if len(conditions) > _MOST_NAMED or any(one.kind == INTERACTION for one in comparison.differences):
        return f"Does {looking} differ by {comparison.by}?"
    return f"Does {looking} differ between {joined(conditions)}?"


def result_sentence(comparison: Comparison, difference: Difference) -> str:
    """One test: the claim that it allows, the groups' means, the interval, the statistic and the effect size."""
    means = {mean.condition: mean for mean in comparison.means_of(difference)}
    a, b = (f"{name}{_described(means.get(name))}" for name in (difference.a, difference.b))
    if difference.measure == EFFECT:
        subject = f"The preference for {difference.concept}"
    else:
        subject = f"{measure_of(difference.measure).title} for {difference.concept}"
    sentence = f"{subject} {_claim(difference, a, b)}, {', '.join(_statistics(comparison, difference))}."
    return f"{sentence} {difference.caution}".strip()


def p_text(p: float) -> str:
    """With its sign, and without a leading zero. It is never rounded up to .05 or across it."""
    if p < 0.001:
        return "< .001"
    if p > 0.999:
        return "> .999"
    shown = min(p, 0.049) if p < 0.05 else p
    return f"= {shown:.3f}".replace("0.", ".")


def _claim(difference: Difference, a: str, b: str) -> str:
    rises = difference.difference > 0
    if difference.is_slope:
        if difference.significant:
            return f"{'rose' if rises else 'fell'} with {a}"
        return f"was not tested against {a}" if difference.test is None else f"did not change significantly with {a}"
    if difference.test is None:
        return f"was compared without a test between {a} and {b}"
    if difference.kind == INTERACTION:
        shown = "a" if difference.significant else "no"
        return f"showed {shown} significant interaction, {a} against {b}"
    if difference.significant:
        return f"was {'higher' if rises else 'lower'} for {a} than for {b}"
    return f"did not differ significantly between {a} and {b}"


def _described(mean: GroupMean | None) -> str:
    if mean is None:
        return ""
    factor, unit, decimals = display_scale(mean.measure)
    parts = [f"M = {_with_unit(number(factor * mean.mean, decimals), unit)}"]
    if mean.sd is not None:
        parts.append(f"SD = {number(factor * mean.sd, decimals)}")
    return f" ({', '.join(parts)}, n = {mean.n})"


def _statistics(comparison: Comparison, difference: Difference) -> list[str]:
    factor, unit, decimals = display_scale(difference.measure)
    unit = "percentage points" if unit == "%" else unit
    decimals += 2 if difference.is_slope else 0
    value = _with_unit(number(factor * difference.difference, decimals), unit)
    parts = [f"b = {value} per unit" if difference.is_slope else f"difference = {value}"]
    adjusted = "adjusted " if difference.test and len(comparison.differences) > 1 else ""
    if difference.interval:
        low, high = (number(factor * end, decimals) for end in difference.interval)
        parts.append(f"{adjusted}95% CI [{low}, {high}]")
    if difference.test and difference.p_adjusted is not None:
        parts.append(f"t({number(difference.test.df, 1)}) = {number(difference.test.t, 2)}")
        parts.append(f"{adjusted}p {p_text(difference.p_adjusted)}")
    if difference.effect_size is not None:
        size = number(difference.effect_size, 2)
        # APA style drops the leading zero of what cannot exceed 1.
        parts.append(f"{difference.effect_size_name} = {size.replace('0.', '.') if difference.is_slope else size}")
    return parts


def _with_unit(value: str, unit: str) -> str:
    return f"{value}{unit}" if unit in ("", "%") else f"{value} {unit}"
