"""What the figures of several variants say, in plain words."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...words import joined

if TYPE_CHECKING:
    from ...scanpaths.seen import Seen
    from ...semantics.reasons import Why

TRUST = (
    "These are a computer model's estimates of a first look with no task in mind, not measurements of people, so trust "
    "large differences and test close calls with real users."
)
_LEAST_FACTOR = 1.15
_MOST_REASONS = 3
_CUE_WORDS = {
    "rarity": "how unlike the rest it looks",
    "object size": "being one solid shape",
    "object centre": "being the middle of its group",
}


@dataclass(frozen=True)
class Verdict:
    """On one name among the areas. Variants go by their letters."""

    name: str
    best: str
    worst: str
    clear: bool
    """Whether those two differ by more than the model's error. They show the area on the same screen."""
    text: str
    reasons: tuple[tuple[str, float], ...] = ()
    """What gives the area more attention in `best` than in `worst`, each with its bits. One bit doubles it."""

    @property
    def explanation(self) -> str:
        helping = [(what, bits) for what, bits in self.reasons if bits >= math.log2(_LEAST_FACTOR)][:_MOST_REASONS]
        if not helping:
            return ""
        causes = joined([f"{what} (×{2**bits:.{int(2**bits < 10)}f})" for what, bits in helping])
        opening = f"It gets more attention in {self.best} than in {self.worst}"
        return f"{opening if self.clear else f'The model leans towards {self.best}'} because of {causes}."

    def __str__(self) -> str:
        return f"{self.text} {self.explanation}".strip()


def in_ten(share: float) -> str:
    """A prediction is never certain, so it is neither nobody nor everybody."""
    tenths = round(10 * share)
    return "under 1 in 10" if tenths == 0 else "over 9 in 10" if tenths == 10 else f"{tenths} in 10"


def range_in_ten(seen: Seen) -> str:
    low, high = round(10 * seen.seen_low), round(10 * seen.seen_high)
    return in_ten(seen.seen) if low == high else f"{low} to {high} in 10"


def differ(more: Seen, less: Seen) -> bool:
    """Whether each lies outside the other's range, and they are at least one viewer in ten apart."""
    return more.seen > less.seen_high and less.seen < more.seen_low and more.seen - less.seen >= 0.1


def verdict(name: str, seen: Mapping[str, Seen], screens: Mapping[str, int], letters: Sequence[str]) -> Verdict:
    """`seen` and `screens` have those of the `letters` whose variants show the area."""
    ranked = sorted(seen, key=lambda letter: -seen[letter].seen)
    # Figures on different screens are of different people, so only those of the most shared screen are ranked.
    screen = statistics.mode(sorted(screens.values()))
    rivals = [letter for letter in ranked if screens[letter] == screen]
    best, worst = rivals[0], rivals[-1]
    by_figure: dict[str, list[str]] = {}
    for letter in ranked:
        by_figure.setdefault(in_ten(seen[letter].seen), []).append(letter)
    *others, last = (f"{figure} in {joined(sorted(alike))}" for figure, alike in by_figure.items())
    sentences = [f"{_subject(name)} is seen by {', '.join([*others, f'and {last}']) if others else last}."]

    clear = differ(seen[best], seen[worst])
    if clear and (close := [one for one in rivals[1:] if not differ(seen[best], seen[one])]):
        sentences.append(f"{best} is ahead of {worst}, but within the model's error of {joined(sorted(close))}.")
    elif not clear and len(rivals) > 1:
        between = f" between {joined(sorted(rivals))}" if len(rivals) < len(ranked) else ""
        subject = f"differences{between} are" if len(rivals) > 2 else f"difference{between} is"
        sentences.append(f"The {subject} within the model's error.")
    if below := [f"on screen {number} in {letter}" for letter, number in screens.items() if number > 1]:
        sentences.append(f"It lies {joined(below)}, where the figure counts only people who have scrolled that far.")
    if lacking := [letter for letter in letters if letter not in seen]:
        sentences.append(f"It was not found in {joined(lacking)}.")
    return Verdict(name, best, worst, clear, " ".join(sentences))


def reasons_between(size_ratio: float, best: Why | None, worst: Why | None) -> tuple[tuple[str, float], ...]:
    """From the most bits down. A model that cannot be explained leaves only the size."""
    bits = {"its size": math.log2(size_ratio)}
    if best and worst:
        concepts = [r for r in best.reasons if r.kind == "concept" and r.name != "unnamed" and not r.absent]
        leading = max(concepts, key=lambda reason: reason.bits, default=None)
        bits[f"how much it looks like “{leading.name}”" if leading else "what it shows"] = best.meaning - worst.meaning
        cues = {reason.name: reason.bits for reason in worst.reasons if reason.kind == "cue"}
        bits |= {_CUE_WORDS.get(r.name, r.name): r.bits - cues[r.name] for r in best.reasons if r.kind == "cue"}
        bits["its place on the screen"] = best.centre_bias - worst.centre_bias
        bits["less competition from the rest"] = best.competition - worst.competition
        bits["features that the model cannot name"] = best.unexplained - worst.unexplained
    return tuple(sorted(bits.items(), key=lambda reason: -reason[1]))


def _subject(name: str) -> str:
    """Names such as "Area 1" and "Buy now" take no article."""
    return f"The {name.removeprefix('the ')}" if name[0].islower() else f"“{name}”"
