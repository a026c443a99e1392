"""Where on an image one prediction gains bits over another."""

from __future__ import annotations

import math

from numpy.typing import NDArray

from ..data.images import Stimulus
from ..errors import UserError
from ..models import catalogue, maps
from ..models.base import Model, Readout
from ..models.catalogue import FLOOR
from ..models.maps import Map, Shape
from ..models.running import predict
from ..progress import SILENT, Progress
from .centre_bias import BaselineReadout
from .leaderboard import GOLD
from .metrics import heat_map
from .results import Evaluation


class Densities:
    """The densities that an evaluation scored, made again from the cache of maps."""

    def __init__(self, evaluation: Evaluation, progress: Progress = SILENT):
        self.evaluation, self._progress = evaluation, progress

    def model(self, name: str) -> Model:
        return self.evaluation.result(name).model or catalogue.load_model(name)

    def readout(self, name: str, stimulus: Stimulus) -> Readout:
        """An image that was not scored gets the model's own."""
        scored = self.evaluation.result(name).readouts.get(stimulus.name)
        return scored or self.model(name).readout(self.evaluation.dataset)

    def logits(self, name: str, stimulus: Stimulus) -> Map:
        """For `maps.log_density`, at any size."""
        readout = self.readout(name, stimulus)
        if isinstance(readout, BaselineReadout):
            return readout.baseline.logits(stimulus)
        return readout.logits(predict(self.model(name), stimulus, self._progress).map, stimulus.shape)

    def bits(self, name: str, stimulus: Stimulus) -> NDArray:
        """The log2 density at each of the image's fixations. `name` may be `GOLD`."""
        fixations, gold = self.evaluation.dataset.fixations[stimulus.name], self.evaluation.gold
        if name != GOLD:
            return maps.log_density(self.logits(name, stimulus), stimulus.shape)[fixations.pixels()] / math.log(2)
        if not gold or stimulus.name not in gold.per_image:
            raise UserError(f"{stimulus.name} has no gold standard, which takes two viewers.")
        floor = self.bits(FLOOR, stimulus)
        return floor + gold.gains(fixations, stimulus.shape, floor * math.log(2))

    def gain_map(self, a: str, b: str, stimulus: Stimulus, shape: Shape) -> Map:
        """What a gains over b at each fixation, blurred by one degree. It sums to their difference in IG."""
        dataset = self.evaluation.dataset
        gains = self.bits(a, stimulus) - self.bits(b, stimulus)
        return heat_map(dataset.fixations[stimulus.name], stimulus.shape, dataset.blur_px, shape, gains)
