"""Scanpaths and "seen, and when" against real viewers: python benchmarks/scanpaths.py [SPLIT [MODEL [FOLDER]]]

The split is test unless another is named. A FOLDER, such as docs/pictures, gets the manual's two figures.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import data, seconds, show, show_time
from scipy import optimize, special, stats

import salengine as sal
from salengine.data.scanpaths import onsets_ms, scanpaths
from salengine.figures.colours import SERIES
from salengine.figures.drawing import INK, MUTED, Drawing, sheet
from salengine.words import interval_text

SETS = {"mit1003": "MIT1003", "osie": "OSIE", "fiwi": "FiWI", "scene": "Scenes"}
BOXES = 24
"""On each image. Half lie anywhere, and half where the static map expects fixations. None is placed by real gaze."""
BOX_SIDES = (0.08, 0.28)
"""As shares of the image's longer side."""
FEWEST_LOOKERS = 3
"""Of a box whose time to the first look is used."""
RETURN_RADIUS = 0.04


def boxes_on(static_map, random):
    """(BOXES, 4): left, top, width and height."""
    size, cells = np.array(static_map.image.shape[::-1]), static_map.to_frame()
    likely = cells.sample(BOXES // 2, weights="probability", replace=True, random_state=random)[["x", "y"]]
    centres = np.vstack([likely, random.random((BOXES // 2, 2)) * size])
    half = random.uniform(*BOX_SIDES, (BOXES, 2)) * size.max() / 2
    low, high = (centres - half).clip(0), np.minimum(centres + half, size)
    return np.hstack([low, high - low]).round().astype(int)


def box_table(study, static_maps):
    """A row for each box: what was predicted, what the static map alone suggests, and what the viewers did."""
    random, rows = np.random.default_rng(0), []
    for static_map in static_maps:
        fixations, density = study.dataset.fixations[static_map.image.name], static_map.density
        gaze = pd.DataFrame({"viewer": fixations.subject, "x": fixations.x, "y": fixations.y})
        gaze["onset"], viewers = onsets_ms(fixations), gaze.viewer.nunique()
        boxes = dict(enumerate(boxes_on(static_map, random)))
        predicted = sal.predict_seen(static_map, boxes, progress=False).areas
        for number, (left, top, width, height) in boxes.items():
            inside = gaze.x.between(left, left + width, "left") & gaze.y.between(top, top + height, "left")
            first_looks = gaze[inside].groupby("viewer").onset.min()
            rows.append(
                {
                    "image": static_map.image.name,
                    **vars(predicted[str(number)]),
                    "static_share": float(density[top : top + height, left : left + width].sum()),
                    "fixations_each": len(gaze) / viewers,
                    "viewers": viewers,
                    "lookers": len(first_looks),
                    "observed_ms": first_looks.mean(),
                    "observed_sem_ms": first_looks.sem(),
                }
            )
    table = pd.DataFrame(rows)
    table["observed"] = table.lookers / table.viewers
    table["static_seen"] = 1 - (1 - table.static_share.clip(0, 1)) ** table.fixations_each.mean()
    return table


def mean_misses(table):
    """In points: of the prediction, of the static map's, and of real viewers if the prediction were the truth."""
    sampled = np.random.default_rng(0).binomial(table.viewers, table.seen) / table.viewers
    pairs = (table.seen, table.observed), (table.static_seen, table.observed), (table.seen, sampled)
    return [100 * (one - other).abs().mean() for one, other in pairs]


def order_correlations(table):
    """Spearman's, for the prediction and for the static share: over all boxes, and as the mean within images."""
    timed = table[table.lookers >= FEWEST_LOOKERS].assign(static_rank=lambda rows: -rows.static_share)

    def correlations(rows):
        return rows[["first_ms", "static_rank"]].corrwith(rows.observed_ms, method="spearman")

    within = [correlations(rows) for _, rows in timed.groupby("image") if len(rows) > 3]
    return correlations(timed).tolist(), pd.DataFrame(within).mean().tolist()


def model_errors(table):
    """The standard errors behind the ranges, with the sampling noise of a few viewers taken out.

    They are in the log odds of being seen, and in the log of the time to the first look.
    """
    deviations, weights = special.roots_hermitenorm(21)
    log_odds = special.logit(table.seen.clip(1e-4, 1 - 1e-4)).to_numpy()[:, None]

    def misfit(error):
        counts = table[["lookers"]].to_numpy(), table[["viewers"]].to_numpy()
        return -np.log(stats.binom.pmf(*counts, special.expit(log_odds + error * deviations)) @ weights).sum()

    timed = table[table.lookers >= FEWEST_LOOKERS]
    # The data sets' clocks differ from ours in their start and in whether they count saccades.
    slope = timed.first_ms.std() / timed.observed_ms.std()
    observed = timed.first_ms.mean() + slope * (timed.observed_ms - timed.observed_ms.mean())
    sampling = ((slope * timed.observed_sem_ms / timed.first_ms) ** 2).mean()
    variance = np.log(observed.clip(100) / timed.first_ms).var() - sampling
    return optimize.minimize_scalar(misfit, bounds=(0.01, 3)).x, max(variance, 0) ** 0.5


def coverage(table):
    """The share of boxes whose count of lookers lies in the middle 80% of what its range and sampling allow."""
    random = np.random.default_rng(0)
    middle, high = (special.logit(table[[name]].to_numpy().clip(1e-9, 1 - 1e-9)) for name in ("seen", "seen_high"))
    shares = special.expit(middle + (high - middle) / special.ndtri(0.9) * random.normal(size=(len(table), 400)))
    counts, observed = random.binomial(table[["viewers"]], shares), table[["lookers"]].to_numpy()
    rank = (counts < observed).mean(1) + random.random(len(table)) * (counts == observed).mean(1)
    return np.mean(abs(rank - 0.5) < 0.4)


def saccade_table(fixations, image):
    """A row for each saccade: its length in longer sides, its direction, and which earlier fixations it lands on."""
    rows = []
    for viewing in scanpaths(fixations):
        path = (fixations.x[viewing] - 1j * fixations.y[viewing]) / max(image.shape)
        for step in range(1, len(path)):
            saccade = path[step] - path[step - 1]
            returns = {
                back: float(abs(path[step] - path[step - back]) < RETURN_RADIUS < abs(saccade))
                for back in range(2, min(step, 6) + 1)
            }
            rows.append({"length": abs(saccade), "direction": np.angle(saccade, deg=True), **returns})
    return pd.DataFrame(rows)


def saccade_tables(study, static_maps):
    people = [saccade_table(study.dataset.fixations[one.image.name], one.image) for one in static_maps]
    simulated = [saccade_table(sal.simulate(one, progress=False).fixations, one.image) for one in static_maps]
    return {"People": pd.concat(people), "Simulated": pd.concat(simulated)}


def draw_calibration(boxes, width):
    figure = sheet(width, 58)
    figure.set_layout_engine("constrained")
    for axes, (title, table) in zip(figure.subplots(1, len(boxes), sharey=True), boxes.items(), strict=True):
        axes.plot([0, 100], [0, 100], color=MUTED, linewidth=0.6, linestyle="--")
        for column, label, colour in (("static_seen", "Static map alone", SERIES[1]), ("seen", "Predicted", SERIES[0])):
            groups = (100 * table[[column, "observed"]]).groupby((table[column] * 10).clip(0, 9).astype(int))
            means, margins = groups.mean(), 1.96 * groups["observed"].sem()
            axes.errorbar(means[column], means.observed, margins, fmt="o-", ms=2.5, lw=0.9, color=colour, label=label)
        axes.set(title=f"{title}, {len(table):,} boxes", xlabel="Predicted to look (%)", xlim=(0, 100), ylim=(0, 100))
    figure.axes[0].set_ylabel("Real viewers who looked (%)")
    figure.axes[0].legend(loc="upper left", handlelength=1)
    return figure


def draw_saccades(saccades, width):
    figure = sheet(width, 36 * len(saccades) + 8)
    figure.set_layout_engine("constrained")
    rows = figure.subplots(len(saccades), 3, sharex="col")
    for (lengths, directions, returns), (title, tables) in zip(rows, saccades.items(), strict=True):
        for (label, table), colour in zip(tables.items(), (INK, SERIES[0]), strict=True):
            style = {"histtype": "step", "color": colour, "weights": np.full(len(table), 100 / len(table))}
            lengths.hist(100 * table.length, np.arange(0, 72, 2), label=label, **style)
            directions.hist((table.direction + 52.5) % 360 - 52.5, np.arange(-52.5, 308, 15), **style)
            returns.plot(100 * table[list(range(2, 7))].mean(), "o-", color=colour, ms=2.5, lw=0.9)
        lengths.set_ylabel(f"{title}\n% of saccades")
        returns.set_ylim(bottom=0)
    lengths.set_xlabel("Length (% of the image's longer side)")
    directions.set(xlabel="Direction", xticks=[0, 90, 180, 270], xticklabels=["right", "up", "left", "down"])
    returns.set(xlabel="Return to the fixation this many back", xticks=range(2, 7))
    rows[0][0].legend()
    return figure


def main(split="test", model="default", folder=""):
    boxes, saccades = {}, {}
    for name, title in SETS.items():
        study = sal.open_study(data(name), progress=False)
        [scores] = study.evaluate(model, split=split, progress=False).scanpaths(False).standings
        gain, is_target = scores.gains["history_ig"], name == "mit1003"
        measured = f"{gain.mean:.3f} bit ({interval_text(gain.interval, 3)}) on {scores.gains['static_ig'].mean:.3f}"
        target = ("0.50 bit", gain.mean >= 0.5) if is_target else ("", None)
        show(f"Next fixation above the static map, {title}", measured, "", *target)
        show("Its cues", ", ".join(f"{cue} {one.mean:z.2f}" for cue, one in scores.cues.items()))

        static_maps = list(study.predict(model, split=split, progress=False))
        boxes[title] = table = box_table(study, static_maps)
        ours, static, noise = mean_misses(table)
        target = ("10", ours <= 10) if name == "osie" else ("", None)
        baseline = f"static map {static:.1f}; viewers' noise {noise:.1f}"
        show(f"Share who look, mean miss, {title}", f"{ours:.1f} points", baseline, *target)
        overall, within = order_correlations(table)
        target = ("0.72", overall[0] >= 0.72) if name == "osie" else ("", None)
        show(f"Order of first looks, {title}", f"{overall[0]:.2f}", f"static map {overall[1]:.2f}", *target)
        show("Within an image", f"{within[0]:.2f}", f"static map {within[1]:.2f}")
        show("The model's errors", "{:.2f} in log odds, {:.2f} in log time".format(*model_errors(table)))
        show("Boxes within their range", f"{coverage(table):.0%}", "", "80%")
        if name == "osie":
            unknown = box_table(study, study.predict(model, split=split, centre_bias="photograph", progress=False))
            both = f"{mean_misses(unknown)[0]:.1f} points; {order_correlations(unknown)[0][0]:.2f}"
            show("Mean miss and order, taking OSIE for unknown photographs", both)
        if folder:
            saccades[title] = saccade_tables(study, static_maps)
    if folder:
        Drawing(lambda width: draw_calibration(boxes, width)).save(Path(folder) / "seen-calibration.svg", 183)
        Drawing(lambda width: draw_saccades(saccades, width)).save(Path(folder) / "saccades.svg", 183)


def time_calls():
    """On a photograph of 1024 × 768 whose static map is in the cache."""
    path = next(one.path for one in sal.open_study(data("mit1003"), progress=False).images if one.shape == (768, 1024))
    history = [(400, 300), (620, 350), (700, 500), (300, 420), (200, 200)]
    show_time("The next map", seconds(lambda: sal.next_fixation(path, history, progress=False), 21, True), 0.03)
    show_time("200 simulated viewers", seconds(lambda: sal.simulate(path, viewers=200, progress=False), 5, True), 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
    time_calls()
