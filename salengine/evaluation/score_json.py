"""An evaluation as the JSON that `salengine evaluate --json` prints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .leaderboard import Difference, Estimates, Leaderboard, PairedTest, Standing
from .results import Evaluation


def scores_as_json(evaluation: Evaluation, board: Leaderboard, tests: Sequence[PairedTest]) -> dict[str, Any]:
    dataset, gold = evaluation.dataset, evaluation.gold
    rows = {row.model: row for row in board.rows}
    return {
        "dataset": dataset.name,
        "split": evaluation.split,
        "baseline": evaluation.baseline,
        "blur_px": dataset.blur_px,
        "dropped": dict(dataset.dropped),
        "without_fixations": [s.name for s in evaluation.stimuli if s.name not in dataset.fixations],
        "shared_images": len(board.images),
        "floor": board.floor and _row(board.floor),
        "gold": gold
        and {
            **(_row(board.ceiling) if board.ceiling else {"ig": None}),
            "bandwidth_px": gold.bandwidth_px,
            "centre_bias_share": gold.centre_bias_share,
            "per_image": {name: gold.scores(name) for name in gold.per_image},
        },
        "models": {model: _model(evaluation, rows[model], set(board.images)) for model in evaluation.models},
        "comparisons": [_test(test) for test in tests],
    }


def _model(evaluation: Evaluation, row: Standing, shared: set[str]) -> dict[str, Any]:
    result = evaluation.models[row.model]
    return {
        **_row(row),
        "explained": row.explained,
        "raw": row.raw and _means(row.raw),
        "held_out": {**result.means(), "images": len(result.held_out)},
        "calibration": result.calibration,
        "trained_on": len(result.trained_on),
        "failed": dict(result.failed),
        "per_image": {
            name: {
                **result.per_image[name],
                "fixations": len(evaluation.dataset.fixations[name]),
                "trained_on": name in result.trained_on,
                "shared": name in shared,
                **({"raw": result.raw[name]} if result.raw else {}),
            }
            for name in result.ranking()
        },
    }


def _row(row: Standing) -> dict[str, Any]:
    return {**_means(row.scores), "images": row.images}


def _means(scores: Estimates) -> dict[str, Any]:
    intervals = {key: one and one.interval for key, one in scores.items()}
    return {**{key: one and one.mean for key, one in scores.items()}, "intervals": intervals}


def _test(test: PairedTest) -> dict[str, Any]:
    differences = {key: one and _difference(one) for key, one in test.differences.items()}
    return {"a": test.a, "b": test.b, "images": test.images, "wins": test.wins, **differences}


def _difference(difference: Difference) -> dict[str, Any]:
    found = difference.estimate
    return {
        "difference": found.mean,
        "interval": found.interval,
        "p": difference.p,
        "p_adjusted": difference.p_adjusted,
    }
