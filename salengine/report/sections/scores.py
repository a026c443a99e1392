"""The leaderboard, the differences between models, and every image's scores."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...evaluation.leaderboard import Leaderboard, Standing
from ...evaluation.metrics import METRICS
from ...evaluation.picks import scores_of
from ...figures.charts import Spread, histograms
from ...figures.drawing import Drawing
from ...figures.numbers import number, share, span
from ...models.catalogue import FLOOR
from ...progress import Progress
from ...words import counted
from ..document import INTERVAL, SHARE, TEXT, Block, Column, Figure, P, Paragraph, Table
from ..findings import Findings
from ..outline import Pictures

_MOST_HISTOGRAMS = 9
_BOUNDS = {
    "Centre bias": "Where people look on the other images, whatever this one shows.",
    "Gold standard": "Each viewer, predicted from the others.",
}


def leaderboard(findings: Findings, _pictures: Pictures, _progress: Progress) -> Iterator[Block]:
    if not (scoreboard := findings.scoreboard):
        return
    board = scoreboard.leaderboard
    standings = board.listed()
    yield from _summary(findings, board)
    gains = scoreboard.bars("ig")
    if gains:
        lined = any(bar.interval for row in gains for bar in row.bars)
        caption = "Information gain over the centre bias, and AUC, as means over held-out images."
        caption += " Lines are 95% bootstrap intervals." * lined
        yield Figure("leaderboard-bars", caption, Drawing(scoreboard.draw))
    columns = [Column("Model", TEXT), Column("Images", decimals=0), Column("IG"), Column("95% interval", INTERVAL, 3)]
    columns += [Column("Explained", SHARE, 0), *(Column(metric.title) for metric in METRICS[1:]), Column("Raw AUC")]
    caption = "Mean scores. Higher is better, except for KLD."
    caption += " “Explained” is IG as a share of the gold standard's." * bool(board.ceiling)
    caption += " Raw AUC is that of the uncalibrated map." * any(row.raw for row in standings)
    rows = [[findings.titles[row.model], *_cells(row)] for row in standings]
    yield Table("leaderboard-table", caption, columns, rows).without_empty_columns()
    terms = {metric.title: metric.explanation for metric in METRICS} | _BOUNDS
    yield Paragraph(" ".join(f"{term}: {meaning}" for term, meaning in terms.items()), "note")


def differences(findings: Findings, _pictures: Pictures, _progress: Progress) -> Iterator[Block]:
    if not (scoreboard := findings.scoreboard):
        return
    evaluation, titles = scoreboard.evaluation, findings.titles
    ranked = [row.model for row in scoreboard.leaderboard.rows]
    tests = scoreboard.tests() or [scoreboard.test(m, FLOOR) for m in ranked if m != FLOOR and evaluation.floor]
    tested = [(one, gain) for one in tests if (gain := one.differences["ig"])]
    if not tested:
        return
    spreads = []
    # With more than three models, the leader against each of the others.
    for one, _ in tested[: min(max(3, len(ranked) - 1), _MOST_HISTOGRAMS)]:
        a, b = (scores_of(evaluation, model, evaluation.shared([one.a, one.b])) for model in (one.a, one.b))
        spreads.append(Spread(f"{titles[one.a]} minus {titles[one.b]}", "Difference in IG (bits per fixation)", a - b))
    caption = "Each image's difference in information gain, blue where the first model wins. A dashed line is the mean."
    yield Figure("difference-histograms", caption, Drawing(partial(histograms, spreads)))
    columns = [Column("A", TEXT), Column("B", TEXT), Column("Images", decimals=0), Column("A wins", decimals=0)]
    columns += [Column("IG, A − B"), Column("95% interval", INTERVAL, 3), Column("Adjusted p", P)]
    rows = [
        [
            titles[one.a],
            titles[one.b],
            one.images,
            one.wins,
            gain.estimate.mean,
            gain.estimate.interval,
            gain.p_adjusted,
        ]
        for one, gain in tested
    ]
    caption = "Paired differences in information gain. The p-values are from sign-flip tests, with Holm's correction."
    yield Table("paired-differences", caption, columns, rows).without_empty_columns()


def every_image(findings: Findings, _pictures: Pictures, _progress: Progress) -> Iterator[Block]:
    results = findings.evaluation.models if findings.evaluation else {}
    columns = [Column("Image", TEXT), *(Column(metric.title) for metric in METRICS), Column("Note", TEXT)]
    for place, (model, result) in enumerate(results.items(), 1):
        rows = [
            [
                name,
                *(result.per_image[name][m.key] for m in METRICS),
                "trained on" if name in result.trained_on else None,
            ]
            for name in result.ranking()
        ]
        caption = f"The scores of {findings.titles[model]}, from the highest information gain down."
        yield Table(f"image-scores-{place}", caption, columns, rows).without_empty_columns()


def _summary(findings: Findings, board: Leaderboard) -> Iterator[Block]:
    if board.images and (gain := (first := board.rows[0]).scores["ig"]):
        text = f"On {counted(first.images, 'held-out image')}, {findings.titles[first.model]} has "
        text += "the highest information gain: " if len(board.rows) > 1 else "an information gain of "
        text += f"{number(gain.mean)} bits per fixation"
        text += f" (95% interval {span(gain.interval, 3)})" * (gain.low is not None)
        text += f", which is {share(first.explained)} of the gold standard's" * (first.explained is not None)
        yield Paragraph(f"{text}.")
    if board.note:
        yield Paragraph(board.note, "note" if board.images else "caution")
    for row in board.rows:
        if not row.images:
            yield Paragraph(
                f"{findings.titles[row.model]} was trained on all of these images, so it has no score.", "caution"
            )


def _cells(row: Standing) -> list[object]:
    gain, *others = (one and one.mean for one in (row.scores[metric.key] for metric in METRICS))
    raw = row.raw and row.raw["auc"]
    return [
        row.images,
        gain,
        ig.interval if (ig := row.scores["ig"]) else None,
        row.explained,
        *others,
        raw.mean if raw else None,
    ]
