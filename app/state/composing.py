"""Making a `Scene`. This imports the engine's heavy libraries, so import it inside a job."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import cycle
from typing import TYPE_CHECKING

import contourpy
import numpy as np

from salengine.data.dataset import Dataset
from salengine.data.images import Rgb, Stimulus
from salengine.data.names import natural
from salengine.data.scanpaths import has_recorded_onsets, onsets_ms, scanpaths
from salengine.evaluation.metrics import heat_map
from salengine.figures.colours import MARKS, MASSES, SEQUENTIAL, lookup_table, mass_thresholds
from salengine.models import catalogue, maps
from salengine.models.base import Model, Prediction
from salengine.models.running import predict
from salengine.progress import Progress
from salengine.semantics.explaining import explainer_for
from salengine.study.attention import DENSITY_SIDE

from .boxes import boxes
from .layers import Layer, Line, LineLayer, Look, MapLayer, PathLayer, PointLayer, Scanpath
from .scene import Scene

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation

PHOTO_SIDE = 2560
_CONTOUR_SIDE = 256
_USUAL_MS = 250.0
_TIMES_CHANCE = "× chance"


@dataclass(frozen=True, eq=False)
class Subject:
    """All that layers are made from."""

    dataset: Dataset
    stimulus: Stimulus
    model: Model | None
    prediction: Prediction | None
    logits: maps.Map | None

    @property
    def shape(self) -> maps.Shape:
        """The size of maps for display."""
        return maps.fit_within(self.stimulus.shape, DENSITY_SIDE)

    @cached_property
    def density(self) -> maps.Map | None:
        return None if self.logits is None else np.exp(maps.log_density(self.logits, self.shape))


def compose(
    dataset: Dataset,
    stimulus: Stimulus,
    model_name: str | None,
    evaluation: Evaluation | None,
    centre_bias: str | None,
    progress: Progress,
) -> Scene:
    """Without a model, the scene has only what the data holds. Once scored, the density is the one that was scored."""
    photo = _photo(stimulus, stimulus.digest())
    model = prediction = logits = explainer = None
    if model_name:
        model = catalogue.load_model(model_name)
        prediction = predict(model, stimulus, progress)
        scored = evaluation.models.get(model_name) if evaluation else None
        readout = (scored and scored.readouts.get(stimulus.name)) or model.readout(dataset, centre_bias)
        logits = readout.logits(prediction.map, stimulus.shape)
        explainer = explainer_for(model, prediction, readout, stimulus)
    progress.check()
    subject = Subject(dataset, stimulus, model, prediction, logits)
    layers = tuple(layer for source in SOURCES for layer in source(subject))
    return Scene(stimulus, photo, layers, model is not None, explainer)


@lru_cache(maxsize=2)
def _photo(stimulus: Stimulus, _digest: str) -> Rgb:
    return stimulus.pixels(PHOTO_SIDE)


def _over_chance(name: str, explanation: str, look: Look, density: maps.Map) -> MapLayer:
    values = density * density.size
    return MapLayer(name, explanation, look, values, (0, float(values.max())), lookup_table(SEQUENTIAL), _TIMES_CHANCE)


def _density(subject: Subject) -> Iterator[Layer]:
    if subject.density is None:
        return
    meaning = "How likely a fixation is at each place, as a multiple of looking anywhere at random."
    yield _over_chance("Density", meaning, Look(True), subject.density)
    coarse = maps.resize(subject.density, maps.fit_within(subject.shape, _CONTOUR_SIDE))
    rows, columns = (
        (np.arange(cells) + 0.5) * pixels / cells
        for cells, pixels in zip(coarse.shape, subject.stimulus.shape, strict=True)
    )
    lines = []
    if min(coarse.shape) > 1:
        tracer = contourpy.contour_generator(columns, rows, coarse, line_type="ChunkCombinedNan")
        for level, mass in zip(mass_thresholds(coarse), MASSES, strict=True):
            # A level that is exactly a flat peak's height would enclose nothing.
            if (points := tracer.lines(level * (1 - 1e-4))[0][0]) is not None:
                lines.append(Line(np.asarray(points), width=3.2 * (1 - mass)))
    shares = ", ".join(f"{mass:.0%}" for mass in MASSES)
    meaning = f"From thick to thin, the smallest areas that hold {shares} of the predicted fixations."
    yield LineLayer("Contours", meaning, Look(False, 0.9), tuple(lines))


def _gaze(subject: Subject) -> Iterator[Layer]:
    if fixations := subject.dataset.fixations.get(subject.stimulus.name):
        yield PointLayer("Fixations", "Where the viewers looked.", Look(True, 0.9), fixations.x, fixations.y)
        seen = heat_map(fixations, subject.stimulus.shape, subject.dataset.blur_px, subject.shape)
        yield _over_chance("Viewers' heat map", "The fixations, blurred by one degree.", Look(), seen)


def _scanpaths(subject: Subject) -> Iterator[Layer]:
    if not (fixations := subject.dataset.fixations.get(subject.stimulus.name)):
        return
    onsets = onsets_ms(fixations)
    timing = "recorded" if has_recorded_onsets(fixations) else "unknown" if np.isnan(onsets).any() else "summed"
    if np.isnan(onsets).all() and (fixations.subject == "").all():
        return  # As from a map of fixations, whose points have no order.
    durations, points = np.nan_to_num(fixations.duration_ms, nan=_USUAL_MS), np.stack([fixations.x, fixations.y], 1)
    viewings = sorted(scanpaths(fixations), key=lambda rows: natural(fixations.subject[rows[0]]))
    paths = []
    for colour, rows in zip(cycle(MARKS), viewings):
        starts = np.cumsum(durations[rows]) - durations[rows] if np.isnan(onsets[rows]).any() else onsets[rows]
        paths.append(Scanpath(str(fixations.subject[rows[0]]), colour, points[rows], starts, durations[rows]))
    meaning = "Each viewer's fixations in their order. A larger disc is a longer one."
    yield PathLayer("Scanpaths", meaning, Look(False, 1), tuple(paths), timing)


def _intermediate(subject: Subject) -> Iterator[Layer]:
    for name, values in subject.prediction.layers.items() if subject.prediction else ():
        yield MapLayer(
            name, "One of the maps that the model combines.", Look(), values, (0, 1), lookup_table(SEQUENTIAL)
        )


SOURCES = (_density, _gaze, _scanpaths, boxes, _intermediate)
"""Each yields layers for a `Subject`, in the order in which they are listed."""
