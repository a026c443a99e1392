"""What Rank shows of images. This imports the engine's heavy libraries, so import it inside a job."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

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

from ..state.layers import Appearance, Layer, MapLayer, PointLayer, density_layer
from ..state.scene import Scene
from .sheet import Sheet, Tile

_PHOTO_SIDE, _MAP_SIDE, _TILE_SIDE = 1600, 384, 480
_ROWS = 12
_DOT, _DOT_EDGE = (53, 224, 240), (16, 20, 28)
_MAP_OPACITY = 0.72
_ALL_TRAINED_ON = "A model was trained on all of these images, so it cannot be judged on them. Choose other models."


def side_by_side(
    evaluation: Evaluation, pair: Sequence[str], stimulus: Stimulus, view: str, progress: Progress
) -> list[Scene]:
    """A scene for each of two canvases, with one colour scale. `view` is "density", "gain" or "difference"."""
    densities, photo = Densities(evaluation, progress), stimulus.pixels(_PHOTO_SIDE)
    fixations = evaluation.dataset.fixations.get(stimulus.name)
    dots: list[Layer] = []
    if view == "density" or not fixations:
        layers = _density_layers(densities, pair, stimulus)
        if fixations:
            dots.append(PointLayer("Fixations", "", Appearance(True, 0.9), fixations.x, fixations.y))
    else:
        # These maps get no dots, which would cover just the places that have a colour.
        references = (FLOOR, FLOOR) if view == "gain" else pair[::-1]
        layers = _gain_layers(densities, dict(zip(pair, references, strict=True)), stimulus)
    return [
        Scene(stimulus, photo, (layers[model], *dots), True) if model in layers else Scene(stimulus, photo, (*dots,))
        for model in pair
    ]


def _density_layers(densities: Densities, models: Sequence[str], stimulus: Stimulus) -> dict[str, MapLayer]:
    """By model, for those that have a map of this image."""
    shape, found = maps.fit_within(stimulus.shape, _MAP_SIDE), {}
    for model in models:
        with suppress(UserError):
            found[model] = maps.times_chance(densities.logits(model, stimulus), shape)
    peak = max((float(values.max()) for values in found.values()), default=1)
    return {model: density_layer("Density", "", Appearance(True), values, peak) for model, values in found.items()}


def _gain_layers(densities: Densities, references: Mapping[str, str], stimulus: Stimulus) -> dict[str, MapLayer]:
    """By model, where it gains bits over its reference."""
    shape, found = maps.fit_within(stimulus.shape, _MAP_SIDE), {}
    image_deg2 = stimulus.width * stimulus.height / densities.evaluation.dataset.degree_px**2
    cell_deg2 = image_deg2 / (shape[0] * shape[1])
    for model, reference in references.items():
        with suppress(UserError):
            found[model] = densities.gain_map(model, reference, stimulus, shape) * (1000 / cell_deg2)
    peak = max((float(np.abs(values).max()) for values in found.values()), default=0) or 1
    colours, unit = lookup_table(DIVERGING), "millibits per deg²"
    return {
        model: MapLayer("Gain", "", Appearance(True), values, (-peak, peak), colours, unit)
        for model, values in found.items()
    }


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
    if not names:
        return Sheet(text="No image fits this choice." if evaluation.shared(pair) else _ALL_TRAINED_ON)
    tiles = _Tiles(evaluation, names, list(titles), progress)
    rows = [
        (stimulus, [tiles.photo(stimulus), *(tiles.density(stimulus, model, "ig") for model in titles)])
        for stimulus in tiles.stimuli
    ]
    return Sheet(["Fixations", *titles.values()], rows, [tiles.scale])


def outcomes(evaluation: Evaluation, titles: Mapping[str, str], kind: str, progress: Progress) -> Sheet:
    """The common "successes" or "failures", or the failures where viewers "agree" or "disagree"."""
    found = picks.outcomes(evaluation, list(titles))
    candidates = found.successes if kind == "successes" else found.failures
    agreements = {"agree": (True,), "disagree": (False,)}.get(kind, (True, False, None))
    listed = [one for one in candidates if one.viewers_agree in agreements][:_ROWS]
    if not listed:
        return Sheet(text=found.conclusion() if found.images else _ALL_TRAINED_ON)
    tiles = _Tiles(evaluation, [one.image for one in listed], list(titles), progress, viewers=True)
    with_bases = next((model for model in titles if tiles.polarity(tiles.stimuli[0], model)), None)
    rows = []
    for stimulus, outcome in zip(tiles.stimuli, listed, strict=True):
        verdict = {True: "Agree", False: "Disagree", None: "One viewer"}[outcome.viewers_agree]
        row = [tiles.photo(stimulus), tiles.viewers(stimulus, f"{verdict}  ·  NSS {number(outcome.agreement, 2)}")]
        row += [tiles.density(stimulus, model, "nss") for model in titles]
        if with_bases and (polarity := tiles.polarity(stimulus, with_bases)):
            row.append(polarity)
        rows.append((stimulus, row))
    headers = ["Fixations", "Viewers", *titles.values()]
    if not with_bases:
        hint = "Add a model with bases, such as Saliency Studio, to see its polarity map."
        return Sheet(headers, rows, [tiles.scale], f"{found.conclusion()} {hint}")
    return Sheet([*headers, f"Polarity of {titles[with_bases]}"], rows, [tiles.scale, _POLARITY], found.conclusion())


def _scale(name: str, levels: tuple[float, float], colours: str, unit: str) -> MapLayer:
    """A layer without a map, for a colour bar."""
    return MapLayer(name, "", Appearance(), np.zeros((1, 1), np.float32), levels, lookup_table(colours), unit)


_POLARITY = _scale("Polarity", (-1, 1), DIVERGING, "repels to draws")


class _Tiles:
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
        self._densities = Densities(evaluation, progress)
        self._photos: dict[Stimulus, Rgb] = {}
        self._maps: dict[tuple[Stimulus, str | None], Map] = {}
        """In multiples of chance, by image and model. The viewers' heat map has None for a model."""
        dataset = evaluation.dataset
        for stimulus in self.stimuli:
            progress.check()
            self._photos[stimulus] = stimulus.pixels(_TILE_SIDE)
            shape = maps.fit_within(stimulus.shape, _TILE_SIDE // 2)
            for model in models:
                if stimulus.name in evaluation.result(model).per_image:
                    self._maps[stimulus, model] = maps.times_chance(self._densities.logits(model, stimulus), shape)
            if viewers:
                seen = heat_map(dataset.fixations[stimulus.name], stimulus.shape, dataset.blur_px, shape)
                self._maps[stimulus, None] = seen * seen.size
        peak = max([2, *(float(values.max()) for values in self._maps.values())])
        self.scale = _scale("Density", (-1, float(np.log2(peak))), SEQUENTIAL, "bits over chance")

    def photo(self, stimulus: Stimulus) -> Tile:
        """The image with its fixations."""
        pixels = self._photos[stimulus].copy()
        height, width = pixels.shape[:2]
        points = self._evaluation.dataset.fixations[stimulus.name].relative(stimulus.shape) * (width, height)
        for radius, colour in ((5, _DOT_EDGE), (3, _DOT)):
            for x, y in points.astype(int).tolist():
                cv2.circle(pixels, (x, y), radius if len(points) < 400 else radius // 2, colour, -1, cv2.LINE_AA)
        return Tile(pixels, stimulus.name)

    def viewers(self, stimulus: Stimulus, caption: str) -> Tile:
        return self._density(stimulus, None, caption)

    def density(self, stimulus: Stimulus, model: str, metric: str) -> Tile:
        result = self._evaluation.result(model)
        caption = f"{metric.upper()} {number(result.per_image.get(stimulus.name, {}).get(metric), 2)}"
        if stimulus.name in result.trained_on:
            caption += "  ·  trained on"
        return self._density(stimulus, model, caption)

    def polarity(self, stimulus: Stimulus, name: str) -> Tile | None:
        """None for a model without bases."""
        model = self._densities.model(name)
        prediction = predict(model, stimulus, self._progress)
        explainer = explainer_for(model, prediction, self._densities.readout(name, stimulus), stimulus)
        return Tile(self._coloured(stimulus, explainer.polarity(), _POLARITY), "") if explainer else None

    def _density(self, stimulus: Stimulus, model: str | None, caption: str) -> Tile:
        if (times_chance := self._maps.get((stimulus, model))) is None:
            return Tile(None, "No map")
        bits = np.log2(times_chance.clip(min=1e-3))
        return Tile(self._coloured(stimulus, bits, self.scale), caption)

    def _coloured(self, stimulus: Stimulus, values: Map, scale: MapLayer) -> Rgb:
        photo, (low, high) = self._photos[stimulus], scale.levels
        along_scale = (maps.resize(values, photo.shape[:2]) - low) / (high - low)
        colours = scale.colours[(255 * along_scale).clip(0, 255).astype(np.uint8)]
        return np.asarray(cv2.addWeighted(colours, _MAP_OPACITY, photo, 1 - _MAP_OPACITY, 0))
