"""Images worth a look: the best and worst, those where models differ, and successes and failures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...data.sampling import spread_sample
from ...evaluation import picks
from ...evaluation.gains import Densities
from ...evaluation.metrics import heat_map
from ...figures.colours import DIVERGING
from ...figures.grids import Scale, Strip, Tile
from ...figures.numbers import number
from ...figures.overlay import signed_overlay
from ...models import maps
from ...progress import Progress
from ...study.attention import DENSITY_SIDE
from ..document import Block, Paragraph
from ..findings import DENSITY, POLARITY, Findings
from ..outline import Pictures
from .pictures import grid_figures

_MEANING = "Dots are fixations, and a peak is given as a multiple of chance."


def examples(findings: Findings, pictures: Pictures, progress: Progress) -> Iterator[Block]:
    count = pictures.count

    def strips(names: Sequence[str], models: Sequence[str] = tuple(findings.models)) -> list[Strip]:
        return [
            Strip(s.name, [findings.image_tile(s), *(findings.density_tile(model, s, progress) for model in models)])
            for s in progress.track([findings.stimuli[name] for name in names], "Drawing examples")
        ]

    if not ((evaluation := findings.evaluation) and findings.scored and findings.board):
        stimuli = evaluation.stimuli if evaluation else findings.dataset.stimuli
        names = [stimulus.name for stimulus in spread_sample(stimuli, 2 * count)]
        caption = "Predicted densities" + f" on {len(names)} of the {len(stimuli):,} images" * (
            len(names) < len(stimuli)
        )
        yield from grid_figures("predictions", f"{caption}. A peak is a multiple of chance.", strips(names), [DENSITY])
        return
    model, titles = findings.scored[0], findings.titles
    beside = findings.scored if len(evaluation.shared(findings.scored)) >= 2 * count else ()
    best = picks.best(evaluation, model, count, beside)
    worst = [name for name in picks.worst(evaluation, model, count, beside) if name not in best]
    for key, end, names in (("best", "highest", best), ("worst", "lowest", worst)):
        caption = f"The held-out images on which {titles[model]} has its {end} information gain. {_MEANING}"
        yield from grid_figures(key, caption, strips(names), [DENSITY])
    densities = Densities(evaluation, progress)
    for rival in [row.model for row in findings.board.rows if row.model in findings.scored[1:]][:1]:
        for key, a, b in (("ahead", model, rival), ("behind", rival, model)):
            found = [
                Strip(strip.title, [*strip.tiles, _gain_tile(findings, densities, a, b, strip.title)])
                for strip in strips(picks.most_different(evaluation, a, b, count), (a, b))
            ]
            caption = f"Where {titles[a]} leads {titles[b]} by the most. The last map shows where the bits are won."
            scale = Scale("Which predicts the fixations there better", DIVERGING, (titles[b], titles[a]))
            yield from grid_figures(key, caption, found, [DENSITY, scale])
    if len(evaluation.shared(findings.scored)) > 2 * count:
        names = picks.at_random(evaluation, findings.scored, count)
        yield from grid_figures("random", f"Held-out images drawn at random. {_MEANING}", strips(names), [DENSITY])


def outcomes(findings: Findings, pictures: Pictures, progress: Progress) -> Iterator[Block]:
    count = pictures.count
    if not ((evaluation := findings.evaluation) and findings.scored and len(evaluation.shared(findings.scored)) >= 3):
        return
    found = picks.outcomes(evaluation, findings.scored)
    who = "every model" if len(findings.scored) > 1 else findings.titles[findings.scored[0]]
    yield Paragraph(
        f"A success is in the top third by NSS for {who}, and a failure in the bottom third. {found.conclusion()}"
    )
    for key, listed in (("successes", found.successes), ("failures", found.failures)):
        strips = [_outcome(findings, one, key, progress) for one in progress.track(listed[:count], f"Drawing {key}")]
        polar = any(len(strip.tiles) > 3 for strip in strips)
        caption = f"The clearest {key}: fixations, the viewers' heat map and the prediction."
        caption += (
            " Polarity is red where the bases that draw gaze most are active, and blue where those that repel it are."
            * polar
        )
        yield from grid_figures(key, caption, strips, [DENSITY, *[POLARITY] * polar])


def _outcome(findings: Findings, outcome: picks.Outcome, kind: str, progress: Progress) -> Strip:
    dataset, stimulus = findings.dataset, findings.stimuli[outcome.image]
    explainers = ((name, findings.explainer(name, stimulus, progress)) for name in findings.scored)
    model, explainer = next((pair for pair in explainers if pair[1]), (findings.scored[0], None))
    shape = maps.fit_within(stimulus.shape, DENSITY_SIDE)
    seen = heat_map(dataset.fixations[stimulus.name], stimulus.shape, dataset.blur_px, shape)
    agreement = "" if outcome.agreement is None else f"NSS {number(outcome.agreement, 2)} among viewers"
    tiles = [
        findings.image_tile(stimulus),
        findings.map_tile(stimulus, seen, "Viewers' heat map", agreement),
        findings.density_tile(model, stimulus, progress, "nss"),
        *([findings.polarity_tile(model, explainer)] if explainer else []),
    ]
    return Strip(f"{stimulus.name}: {outcome.cause}" if kind == "failures" else stimulus.name, tiles)


def _gain_tile(findings: Findings, densities: Densities, a: str, b: str, image: str) -> Tile:
    stimulus = findings.stimuli[image]
    gains = densities.gain_map(a, b, stimulus, maps.fit_within(stimulus.shape, DENSITY_SIDE))
    lead = float(
        picks.scores_of(densities.evaluation, a, [image])[0] - picks.scores_of(densities.evaluation, b, [image])[0]
    )
    pixels = signed_overlay(findings.photo(stimulus), gains, float(abs(gains).max()))
    return Tile(pixels, "Difference", f"{number(lead, 2)} bits in all")
