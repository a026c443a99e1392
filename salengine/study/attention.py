"""The measures of all of a data set's areas of interest, with a model's predictions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.area_hits import area_cover, area_hits
from ..data.area_measures import Measures, measure_areas, with_observed
from ..data.areas import Areas
from ..data.dataset import Dataset
from ..data.filters import levels, spelled_as
from ..data.names import natural
from ..data.screens import fit_screens
from ..data.trial_measures import trial_gaze
from ..figures.bars import Bar, Row
from ..figures.colours import AHEAD, NEUTRAL
from ..figures.numbers import number, share
from ..models import maps
from ..models.base import Model, Prediction, Readout
from ..models.running import predict_all
from ..progress import SILENT, Progress
from ..results import Result
from ..scanpaths.by_screen import ScreenPredictors
from ..scanpaths.simulation import check_time
from ..words import text_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

DENSITY_SIDE = 512
_MOST_SHOWN = 40


@dataclass(frozen=True, eq=False, repr=False)
class MeasuredAreas(Result):
    """What was predicted and observed in each area of interest. `Study.measure_areas` returns one."""

    areas: Areas
    measures: Mapping[str, Sequence[Measures]]
    """By image name."""
    problems: tuple[str, ...]
    """A sentence for each image that got no map."""

    def rows(self) -> list[dict[str, Any]]:
        """One for each image and name, with its `shapes`."""
        rows = []
        for image, found in self.measures.items():
            for one in found:
                shapes = [area for area in self.areas[image] if area.name == one.name]
                labelled = any(area.model_labelled for area in shapes)
                outlines = [{"shape": area.shape, "points": area.points} for area in shapes]
                rows.append({"image": image, **asdict(one), "model_labelled": labelled, "shapes": outlines})
        return rows

    def summary(self) -> str:
        header = ["Image", "Area", "Predicted share", "Observed share", "Will look", "Looked", "Will look after (ms)"]
        lines = [
            [
                image,
                one.name,
                *map(share, (one.predicted_share, one.observed_share, one.predicted_seen)),
                f"{one.viewings_that_looked} of {one.viewings}" if one.viewings else None,
                number(one.predicted_first_ms, 0),
            ]
            for image, found in self.measures.items()
            for one in found
        ]
        more = f"\n... and {len(lines) - _MOST_SHOWN:,} more." if len(lines) > _MOST_SHOWN else ""
        return text_table(header, lines[:_MOST_SHOWN]) + more

    def to_frame(self) -> pd.DataFrame:
        """The areas with their measures, as a table that reads back. The measures stand in each name's first row."""
        from ..data.area_tables import area_table

        return area_table(self.areas, self.measures)

    def draw(self, width_mm: float) -> Figure:
        """The share of viewers who look, for the first few areas."""
        from ..figures.charts import Panel, bars

        rows = []
        for image, found in self.measures.items():
            for one in found:
                pair = []
                if one.predicted_seen is not None:
                    ends = (one.predicted_seen_low or 0), (one.predicted_seen_high or 0)
                    pair.append(Bar(one.predicted_seen, AHEAD, ends))
                if one.viewings:
                    pair.append(Bar((one.viewings_that_looked or 0) / one.viewings, NEUTRAL))
                rows.append(Row(one.name if len(self.measures) == 1 else f"{image}: {one.name}", pair))
        legend = [("Predicted", AHEAD), ("Observed", NEUTRAL)]
        return bars([Panel("Share of viewers who look", rows[:_MOST_SHOWN])], legend, width_mm)


def measure_by(dataset: Dataset, column: str, progress: Progress = SILENT) -> list[dict[str, object]]:
    """What was observed in each area, with a row for each value of a column, such as each viewer or group.

    A row also has the other columns that have one value for it, so that a viewer's group stands beside their name.
    """
    column, rows = spelled_as(column, levels(dataset), "column"), []
    for stimulus in progress.track([s for s in dataset.viewed if dataset.areas.get(s.name)], "Measuring areas"):
        gaze = trial_gaze(dataset, stimulus.name)
        hits, covers = area_hits(dataset, stimulus.name, gaze.x, gaze.y), area_cover(dataset, stimulus, (1, 1))
        values = gaze.columns.get(column, np.full(len(gaze), ""))
        for value in sorted(set(values.tolist()), key=natural):
            own = values == value
            labels = {name: str(c[own][0]) for name, c in gaze.columns.items() if len(set(c[own].tolist())) == 1}
            for name, cover in covers.items():
                measures = asdict(with_observed(Measures(name, float(cover.mean())), gaze, hits[name], own))
                measures = {key: one for key, one in measures.items() if not key.startswith(("predicted_", "screen"))}
                labels = {label: text for label, text in labels.items() if label not in measures}
                rows.append({"image": stimulus.name, column: value, **labels, **measures})
    common = [name for name in rows[0] if all(name in row for row in rows)] if rows else []
    return [{name: row[name] for name in common} for row in rows]


def measure_dataset(
    dataset: Dataset,
    model: Model | None,
    readouts: Mapping[str, Readout] | None = None,
    centre_bias: str | None = None,
    within_ms: float | None = None,
    progress: Progress = SILENT,
) -> MeasuredAreas:
    """For each image that has areas. `readouts` from an evaluation give the very densities that were scored.

    Without a model, or where it has no map, nothing is predicted.
    """
    if within_ms is not None:
        check_time(within_ms)
    stimuli = [stimulus for stimulus in dataset.stimuli if dataset.areas.get(stimulus.name)]
    predictions = predict_all(model, stimuli, progress) if model else ((stimulus, None) for stimulus in stimuli)
    measured, problems, own = {}, [], None
    for stimulus, prediction in progress.track(predictions, "Measuring areas", len(stimuli)):
        if model and isinstance(prediction, Prediction):
            own = own or model.readout(dataset, centre_bias)
            readout = (readouts or {}).get(stimulus.name, own)
            predictors = ScreenPredictors(model, readout, prediction.map, stimulus)
            measured[stimulus.name] = _with_predictions(dataset, predictors, within_ms)
        else:
            measured[stimulus.name] = measure_areas(dataset, stimulus)
            if model:
                problems.append(f"{stimulus.name} has no map. {prediction}")
    return MeasuredAreas(dataset.areas, measured, tuple(problems))


def _with_predictions(dataset: Dataset, predictors: ScreenPredictors, within_ms: float | None) -> list[Measures]:
    stimulus = predictors.stimulus
    logits = predictors.readout.logits(predictors.values, stimulus.shape)
    density = np.exp(maps.log_density(logits, fit_screens(stimulus, DENSITY_SIDE)))
    seen = predictors.seen(dataset.areas[stimulus.name], within_ms, dataset).areas
    return [replace(one, **seen[one.name].columns()) for one in measure_areas(dataset, stimulus, density)]
