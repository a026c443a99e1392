"""Making a `Scene`. This imports the engine's heavy libraries, so import it inside a job."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import cycle

import contourpy
import numpy as np

from salengine.api.saliency_map import SaliencyMap
from salengine.data.dataset import Dataset
from salengine.data.images import Rgb, Stimulus
from salengine.data.names import natural
from salengine.data.scanpaths import has_recorded_onsets, onsets_ms, scanpaths
from salengine.data.screens import fit_screens
from salengine.evaluation.metrics import heat_map
from salengine.evaluation.results import Evaluation
from salengine.figures.colours import MARKS, MASSES, SEQUENTIAL, lookup_table, mass_thresholds
from salengine.models import catalogue, maps
from salengine.models.base import Model, Prediction
from salengine.models.running import predict
from salengine.models.stitching import by_screens
from salengine.progress import Progress
from salengine.semantics.explaining import explainer_for
from salengine.study.attention import DENSITY_SIDE

from .layers import Appearance, Layer, Line, LineLayer, MapLayer, PathLayer, PointLayer, Scanpath, density_layer
from .scene import Scene

PHOTO_SIDE = 2560
_LONGEST_PHOTO = 16_000
"""Of a long page, each of whose screens may have `PHOTO_SIDE`."""
_CONTOUR_SIDE = 256
_USUAL_MS = 250.0
_BOX_COLOURS = {"face": "#7ee081", "text": "#ffd23f"}


@dataclass(frozen=True, eq=False)
class LayerInputs:
    """All that layers are made from."""

    dataset: Dataset
    stimulus: Stimulus
    model: Model | None = None
    prediction: Prediction | None = None
    logits: maps.Map | None = None

    @property
    def shape(self) -> maps.Shape:
        """The size of maps for display."""
        return fit_screens(self.stimulus, DENSITY_SIDE)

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
    photo = _photo(stimulus, stimulus.digest(), min(max(fit_screens(stimulus, PHOTO_SIDE)), _LONGEST_PHOTO))
    model = prediction = logits = explainer = static_map = None
    if model_name:
        model = catalogue.load_model(model_name)
        prediction = predict(model, stimulus, progress)
        scored = evaluation.models.get(model_name) if evaluation else None
        readout = (scored and scored.readouts.get(stimulus.name)) or model.readout(dataset, centre_bias)
        logits = readout.logits(prediction.map, stimulus.shape)
        explainer = explainer_for(model, prediction, readout, stimulus)
        static_map = SaliencyMap(stimulus, model, prediction, readout)
    progress.check()
    inputs = LayerInputs(dataset, stimulus, model, prediction, logits)
    layers = tuple(layer for source in SOURCES for layer in source(inputs))
    return Scene(stimulus, photo, layers, model is not None, explainer, static_map)


@lru_cache(maxsize=2)
def _photo(stimulus: Stimulus, _digest: str, longest: int) -> Rgb:
    return stimulus.pixels(longest)


def _times_chance(name: str, explanation: str, appearance: Appearance, density: maps.Map) -> MapLayer:
    values = density * density.size
    return density_layer(name, explanation, appearance, values, float(values.max()))


def _density(inputs: LayerInputs) -> Iterator[Layer]:
    if inputs.density is None:
        return
    meaning = "How likely a fixation is at each place, as a multiple of looking anywhere at random."
    yield _times_chance("Density", meaning, Appearance(True), inputs.density)


def _contours(inputs: LayerInputs) -> Iterator[Layer]:
    if inputs.density is None:
        return
    coarse = maps.resize(inputs.density, fit_screens(inputs.stimulus, _CONTOUR_SIDE))
    # The centres of the coarse map's cells, in image pixels.
    rows, columns = (
        (np.arange(cells) + 0.5) * pixels / cells
        for cells, pixels in zip(coarse.shape, inputs.stimulus.shape, strict=True)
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
    yield LineLayer("Contours", meaning, Appearance(False, 0.9), tuple(lines))


def _folds(inputs: LayerInputs) -> Iterator[Layer]:
    screens, lines = list(by_screens(inputs.prediction.map)) if inputs.prediction else [], []
    for screen in screens[1:]:
        x, y = screen.fold
        end = (inputs.stimulus.width, y) if y else (x, inputs.stimulus.height)
        lines.append(Line(np.array([(x, y), end], float), width=2))
    if lines:
        meaning = "Where each screen begins. Screens are predicted one by one, with nothing assumed about scrolling."
        yield LineLayer("Folds", meaning, Appearance(True, 1), tuple(lines))


def _gaze(inputs: LayerInputs) -> Iterator[Layer]:
    if fixations := inputs.dataset.fixations.get(inputs.stimulus.name):
        yield PointLayer("Fixations", "Where the viewers looked.", Appearance(True, 0.9), fixations.x, fixations.y)
        seen = heat_map(fixations, inputs.stimulus.shape, inputs.dataset.blur_px, inputs.shape)
        yield _times_chance("Viewers' heat map", "The fixations, blurred by one degree.", Appearance(), seen)


def _scanpaths(inputs: LayerInputs) -> Iterator[Layer]:
    if not (fixations := inputs.dataset.fixations.get(inputs.stimulus.name)):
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
    yield PathLayer("Scanpaths", meaning, Appearance(False, 1), tuple(paths), timing)


def _boxes(inputs: LayerInputs) -> Iterator[Layer]:
    if inputs.prediction is None or inputs.prediction.boxes is None:
        return
    lines = []
    for kind, colour in _BOX_COLOURS.items():
        if found := [one.box for one in inputs.prediction.boxes if one.label == kind]:
            outlines = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0), (np.nan,) * 2] for x0, y0, x1, y1 in found]
            lines.append(Line(np.concatenate(outlines), colour=colour))
    meaning = "What the model's detectors found: faces in green and text in yellow."
    yield LineLayer("Boxes", meaning, Appearance(True, 0.9), tuple(lines))


def _intermediate(inputs: LayerInputs) -> Iterator[Layer]:
    for name, values in inputs.prediction.layers.items() if inputs.prediction else ():
        yield MapLayer(
            name, "One of the maps that the model combines.", Appearance(), values, (0, 1), lookup_table(SEQUENTIAL)
        )


SOURCES = (_density, _contours, _folds, _gaze, _scanpaths, _boxes, _intermediate)
"""Each yields layers for a `LayerInputs`, in the order in which they are listed."""
