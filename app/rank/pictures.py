"""What Rank shows of images. This imports the engine's heavy libraries, so import it inside a job."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import cv2
import numpy as np

from salengine.data.images import Rgb, Stimulus
from salengine.errors import UserError
from salengine.evaluation import picks
from salengine.evaluation.gains import Densities
from salengine.evaluation.metrics import heat_map
from salengine.evaluation.results import Evaluation
from salengine.figures.colours import DIVERGING, SEQUENTIAL, lookup_table
from salengine.figures.numbers import number
from salengine.models import maps
from salengine.models.catalogue import FLOOR
from salengine.models.maps import Map
from salengine.models.running import predict
from salengine.progress import Progress
from salengine.semantics.explaining import explainer_for

from ..state.layers import Appearance, Layer, MapLayer, PointLayer
from ..state.scene import Scene
from .sheet import Sheet, Tile

_PHOTO_SIDE, _MAP_SIDE, _TILE_SIDE = 1600, 384, 480
_ROWS = 12
_MARK = (53, 224, 240)


def side_by_side(
    evaluation: Evaluation, pair: Sequence[str], stimulus: Stimulus, view: str, progress: Progress
) -> list[Scene]:
    """A scene for each of two canvases, with one colour scale. `view` is "density", "gain" or "difference"."""
    densities, dataset = Densities(evaluation, progress=progress), evaluation.dataset
    photo, shape = stimulus.pixels(_PHOTO_SIDE), maps.fit_within(stimulus.shape, _MAP_SIDE)
    fixations = dataset.fixations.get(stimulus.name)
    marks: list[Layer] = (
        [PointLayer("Fixations", "", Appearance(True, 0.9), fixations.x, fixations.y)] if fixations else []
    )
    if view == "density" or not fixations:
        found = [_unless_missing(lambda m=m: maps.times_chance(densities.logits(m, stimulus), shape)) for m in pair]  # type: ignore[misc]
        peak = max((float(values.max()) for values in found if values is not None), default=1)
        name, levels, colours, unit = "Density", (0.0, peak), SEQUENTIAL, "× chance"
    else:
        sides = [(model, FLOOR) for model in pair] if view == "gain" else [tuple(pair), tuple(pair[::-1])]
        square_degrees = stimulus.width * stimulus.height / dataset.degree_px**2 / (shape[0] * shape[1])
        found = [
            _unless_missing(lambda a=a, b=b: densities.gain_map(a, b, stimulus, shape) * (1000 / square_degrees))  # type: ignore[misc]
            for a, b in sides
        ]
        peak = max((float(np.abs(values).max()) for values in found if values is not None), default=0) or 1
        name, levels, colours, unit = "Gain", (-peak, peak), DIVERGING, "millibits per deg²"
        marks = []  # They would cover just the places that have a colour.
    layers = [
        [] if v is None else [MapLayer(name, "", Appearance(True), v, levels, lookup_table(colours), unit)]
        for v in found
    ]
    return [Scene(stimulus, photo, (*own, *marks), bool(own)) for own in layers]


def gallery(
    evaluation: Evaluation, titles: Mapping[str, str], pair: Sequence[str], kind: str, seed: int, progress: Progress
) -> Sheet:
    """Images with their fixations, beside the density of every model in `titles`."""
    a, b = pair
    names = {
        "best": lambda: picks.best(evaluation, a, _ROWS),
        "worst": lambda: picks.worst(evaluation, a, _ROWS),
        "ahead": lambda: picks.most_different(evaluation, a, b, _ROWS),
        "behind": lambda: picks.most_different(evaluation, b, a, _ROWS),
        "random": lambda: picks.at_random(evaluation, pair, _ROWS, seed),
    }[kind]()
    painter = _Painter(evaluation, names, list(titles), progress)
    rows = [
        (stimulus, [painter.photo(stimulus), *(painter.density(stimulus, model, "ig") for model in titles)])
        for stimulus in painter.stimuli
    ]
    return Sheet(["Fixations", *titles.values()], rows, [painter.scale], "" if rows else "No held-out image fits.")


def outcomes(evaluation: Evaluation, titles: Mapping[str, str], kind: str, progress: Progress) -> Sheet:
    """The common "successes" or "failures", or the failures where viewers "agree" or "disagree"."""
    found = picks.outcomes(evaluation, list(titles))
    wanted = {"agree": (True,), "disagree": (False,)}.get(kind, (True, False, None))
    listed = [
        one for one in (found.successes if kind == "successes" else found.failures) if one.viewers_agree in wanted
    ]
    listed = listed[:_ROWS]
    painter = _Painter(evaluation, [one.image for one in listed], list(titles), progress, viewers=True)
    explained = next((m for m in titles if painter.stimuli and painter.polarity(painter.stimuli[0], m)), None)
    rows = []
    for stimulus, outcome in zip(painter.stimuli, listed, strict=True):
        verdict = {True: "Agree", False: "Disagree", None: "One viewer"}[outcome.viewers_agree]
        tiles = [
            painter.photo(stimulus),
            painter.viewers(stimulus, f"{verdict}  ·  NSS {number(outcome.agreement, 2)}"),
        ]
        tiles += [painter.density(stimulus, model, "nss") for model in titles]
        if explained and (polarity := painter.polarity(stimulus, explained)):
            tiles.append(polarity)
        rows.append((stimulus, tiles))
    headers, scales, text = ["Fixations", "Viewers", *titles.values()], [painter.scale], found.conclusion()
    if explained:
        headers.append(f"Polarity of {titles[explained]}")
        scales.append(_POLARITY)
    elif rows:
        text += " Add a model with bases, such as Saliency Studio, to see its polarity map."
    return Sheet(headers, rows, scales, text)


def _scale(name: str, levels: tuple[float, float], colours: str, unit: str) -> MapLayer:
    return MapLayer(name, "", Appearance(), np.zeros((1, 1), np.float32), levels, lookup_table(colours), unit)


_POLARITY = _scale("Polarity", (-1, 1), DIVERGING, "repels to draws")


class _Painter:
    """Tiles on one colour scale. It is logarithmic, as IG is; one sharp peak would leave a linear one dark."""

    def __init__(
        self,
        evaluation: Evaluation,
        names: Sequence[str],
        models: Sequence[str],
        progress: Progress,
        viewers: bool = False,
    ):
        by_name = {stimulus.name: stimulus for stimulus in evaluation.stimuli}
        self.stimuli = [by_name[name] for name in names]
        self._evaluation, self._progress = evaluation, progress
        self._densities = Densities(evaluation, progress=progress)
        self._photos: dict[Stimulus, Rgb] = {}
        self._maps: dict[tuple[Stimulus, str | None], Map | None] = {}
        dataset = evaluation.dataset
        for stimulus in self.stimuli:
            progress.check()
            self._photos[stimulus] = stimulus.pixels(_TILE_SIDE)
            shape = maps.fit_within(stimulus.shape, _TILE_SIDE // 2)
            for model in models:
                scored = stimulus.name in evaluation.result(model).per_image
                self._maps[stimulus, model] = (
                    maps.times_chance(self._densities.logits(model, stimulus), shape) if scored else None
                )
            if viewers:
                seen = heat_map(dataset.fixations[stimulus.name], stimulus.shape, dataset.blur_px, shape)
                self._maps[stimulus, None] = seen * seen.size
        peak = max((float(values.max()) for values in self._maps.values() if values is not None), default=2)
        self.scale = _scale("Density", (-1, float(np.log2(max(peak, 2)))), SEQUENTIAL, "bits over chance")

    def photo(self, stimulus: Stimulus) -> Tile:
        pixels = self._photos[stimulus].copy()
        points = self._evaluation.dataset.fixations[stimulus.name].relative(stimulus.shape) * pixels.shape[1::-1]
        for radius, colour in ((5, (16, 20, 28)), (3, _MARK)):
            for x, y in points.astype(int).tolist():
                cv2.circle(pixels, (x, y), radius if len(points) < 400 else radius // 2, colour, -1, cv2.LINE_AA)
        return Tile(pixels, stimulus.name)

    def viewers(self, stimulus: Stimulus, caption: str) -> Tile:
        return self._density(stimulus, None, caption)

    def density(self, stimulus: Stimulus, model: str, metric: str) -> Tile:
        result = self._evaluation.result(model)
        caption = f"{metric.upper()} {number(result.per_image.get(stimulus.name, {}).get(metric), 2)}"
        return self._density(stimulus, model, caption + "  ·  trained on" * (stimulus.name in result.trained_on))

    def polarity(self, stimulus: Stimulus, name: str) -> Tile | None:
        model = self._densities.model(name)
        prediction = predict(model, stimulus, self._progress)
        explainer = explainer_for(model, prediction, self._densities.readout(name, stimulus), stimulus)
        return Tile(self._coloured(stimulus, explainer.polarity(), _POLARITY), "") if explainer else None

    def _density(self, stimulus: Stimulus, model: str | None, caption: str) -> Tile:
        if (values := self._maps[stimulus, model]) is None:
            return Tile(None, "No map")
        return Tile(self._coloured(stimulus, np.log2(values.clip(min=1e-3)), self.scale), caption)

    def _coloured(self, stimulus: Stimulus, values: Map, scale: MapLayer) -> Rgb:
        photo, (low, high) = self._photos[stimulus], scale.levels
        levels = ((maps.resize(values, photo.shape[:2]) - low) * (255 / (high - low))).clip(0, 255).astype(np.uint8)
        return np.asarray(cv2.addWeighted(scale.colours[levels], 0.72, photo, 0.28, 0))


def _unless_missing(make: Callable[[], Map]) -> Map | None:
    try:
        return make()
    except UserError:
        return None
