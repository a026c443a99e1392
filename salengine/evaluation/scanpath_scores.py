"""Scoring each fixation with what the viewer had looked at before it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..data.images import Stimulus
from ..errors import UserError
from ..figures.bars import Bar, Row
from ..figures.colours import AHEAD, NEUTRAL
from ..figures.numbers import number
from ..models.catalogue import FLOOR, model_titles
from ..models.running import predict
from ..parallel import numpy_on_one_thread, ordered_map
from ..progress import Progress
from ..results import Result
from ..scanpaths.cues import CUES
from ..scanpaths.predictor import predictor_from_map
from ..scanpaths.recorded import check_scanpaths, keeps_starting_fixation, recorded_steps
from ..scanpaths.scoring import history_gains
from ..words import counted, interval_text, text_table
from .gains import Densities
from .statistics import Estimate, estimates

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GAINS = ("ig", "static_ig", "history_ig", *CUES)
"""In bits: the whole over the centre bias, its two parts, and the parts of the history's part."""


@dataclass(frozen=True)
class ScanpathStanding:
    model: str
    images: int
    fixations: int
    gains: Mapping[str, Estimate]
    """By the names in `GAINS`: the mean over images, of each image's mean over its fixations."""

    @property
    def cues(self) -> dict[str, Estimate]:
        return {cue: self.gains[cue] for cue in CUES}


@dataclass(frozen=True, eq=False, repr=False)
class ScanpathScores(Result):
    """The information gain of each fixation, given the fixations before it. `Scoreboard.scanpaths` returns one."""

    table: pd.DataFrame
    keeps_start: bool
    """Whether the data hold the fixation on the central cross, which is then history and is not scored."""

    @cached_property
    def standings(self) -> list[ScanpathStanding]:
        """From the best model down, over the images that all can be scored on, or failing any, over each one's own."""
        held_out = self.table[~self.table["trained_on"]]
        everywhere = held_out.groupby("image")["model"].transform("nunique") == held_out["model"].nunique()
        found = []
        for model, rows in (held_out[everywhere] if everywhere.any() else held_out).groupby("model", sort=False):
            by_image = rows.groupby("image")[list(GAINS)].mean()
            gains = {name: one for name, one in zip(GAINS, estimates(by_image.to_numpy(float)), strict=True) if one}
            found.append(ScanpathStanding(str(model), len(by_image), len(rows), gains))
        return sorted(found, key=lambda standing: -standing.gains["ig"].mean)

    def notes(self, title: Callable[[str], str] = str) -> list[str]:
        notes = [
            "Scanpaths begin with the fixation at the centre, which is history and is not scored."
            if self.keeps_start
            else "Viewers are taken to start at the image's centre, and every recorded fixation is scored."
        ]
        for model, rows in self.table[self.table["trained_on"]].groupby("model", sort=False):
            images = counted(rows["image"].nunique(), "image")
            notes.append(f"Left out of the scanpath means of {title(str(model))}: {images} that it has learned from.")
        return notes

    def summary(self) -> str:
        header = ["Scanpaths", "Images", "Fixations", "IG", "Static", "History", "95% interval", *CUES]
        rows = []
        for one in self.standings:
            whole, static, history, *cues = (one.gains[name].mean for name in GAINS)
            interval = interval_text(one.gains["history_ig"].interval, 3)
            rows.append([one.model, one.images, one.fixations, whole, static, history, interval, *cues])
        return text_table(header, rows)

    def to_frame(self) -> pd.DataFrame:
        """A row for each model and fixation. Leave out the rows with `trained_on` before you take a mean."""
        return self.table.copy()

    def as_json(self) -> dict[str, Any]:
        """By model: the means, their intervals, and each image's means."""
        found: dict[str, Any] = {}
        for model, rows in self.table.groupby("model", sort=False):
            found[str(model)] = dict.fromkeys(GAINS) | {
                "per_image": rows.groupby("image")[list(GAINS)].mean().astype(float).to_dict("index")
            }
        for one in self.standings:
            found[one.model] |= {name: gain.mean for name, gain in one.gains.items()}
            intervals = {name: asdict(gain) for name, gain in one.gains.items()}
            found[one.model] |= {"images": one.images, "fixations": one.fixations, "estimates": intervals}
        return found

    def _bars(self) -> list[Row]:
        """Each model's gain without the history and with it."""
        titles, rows = model_titles([one.model for one in self.standings]), []
        for one in self.standings:
            static, whole = one.gains["static_ig"], one.gains["ig"]
            pair = [Bar(static.mean, NEUTRAL, static.interval), Bar(whole.mean, AHEAD, whole.interval)]
            rows.append(Row(titles[one.model], pair, number(whole.mean)))
        return rows

    def draw(self, width_mm: float) -> Figure:
        from ..figures.charts import Panel, bars

        if not self.standings:
            raise UserError("There is nothing to plot, since every model has learned from all of these images.")
        whole = Panel("Information gain (bits per fixation)", self._bars())
        best = self.standings[0].cues.items()
        rows = [Row(cue, [Bar(gain.mean, AHEAD, gain.interval)], number(gain.mean)) for cue, gain in best]
        cues = Panel("Each cue's part for the best model (bits)", rows)
        return bars([whole, cues], [("Static map", NEUTRAL), ("With the history", AHEAD)], width_mm)

    def _repr_html_(self) -> str:
        return self._summary_html()


def score_scanpaths(densities: Densities, progress: Progress) -> ScanpathScores:
    """Put each model's scanpath part on the very static densities that an evaluation scored."""
    evaluation = densities.evaluation
    check_scanpaths(evaluation.dataset)
    keeps_start = keeps_starting_fixation(evaluation.dataset)
    jobs = [
        (name, stimulus)
        for name, result in evaluation.models.items()
        for stimulus in evaluation.stimuli
        if stimulus.name in result.per_image
    ]
    with numpy_on_one_thread():
        scored = ordered_map(lambda job: _score_image(densities, *job, keeps_start), jobs)
        tables = [table for table in progress.track(scored, "Scoring scanpaths", len(jobs)) if table is not None]
    if not tables:
        raise UserError("None of these images has a scanpath that goes beyond the starting fixation.")
    return ScanpathScores(pd.concat(tables, ignore_index=True), keeps_start)


def _score_image(densities: Densities, name: str, stimulus: Stimulus, keeps_start: bool) -> pd.DataFrame | None:
    model, fixations = densities.model(name), densities.evaluation.dataset.fixations[stimulus.name]
    readout = densities.readout(name, stimulus)
    predictor = predictor_from_map(model, readout, predict(model, stimulus).map, stimulus.shape)
    if not (steps := recorded_steps(fixations, predictor.static, keeps_start)):
        return None
    cues, scored = history_gains(predictor, steps), fixations[steps.rows]
    static = (densities.bits(name, stimulus) - densities.bits(FLOOR, stimulus))[steps.rows]
    history = cues.sum(1)
    is_learned = stimulus.name in densities.evaluation.models[name].trained_on
    return pd.DataFrame(
        {
            "model": name,
            "image": stimulus.name,
            "subject": scored.subject,
            "number": steps.histories.count + 1,
            "x": scored.x,
            "y": scored.y,
            **dict(zip(GAINS, [static + history, static, history, *cues.T], strict=True)),
            "trained_on": is_learned or stimulus.digest() in predictor.model.trained_on,
        }
    )
