"""Scanpaths on a long page or a panorama. Viewers stay on one screen, since we have no data on scrolling."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
from numpy.typing import ArrayLike

from ..data.areas import Area
from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.screens import Screen, first_screen_of, screen_at
from ..models import maps
from ..models.base import Model, Readout
from ..models.maps import Map
from ..models.stitching import by_screens, stitch_densities
from ..progress import SILENT, Progress
from .next_fixation import STATIC, NextFixation, checked_places, predict_next
from .predictor import ScanpathPredictor, predictor_from_map
from .seen import Seen
from .seen_areas import SeenAreas, predict_seen
from .time_maps import TimeMaps, predict_time_maps

_OFF_SCREEN = -40.0
"""The log density on the screens that are not in view."""


@dataclass(frozen=True, eq=False)
class ScreenPredictors:
    """For `model`'s map `values` of an image. An ordinary image is its own only screen."""

    model: Model
    readout: Readout
    values: Map
    stimulus: Stimulus

    @property
    def screen_maps(self) -> dict[Screen, Map]:
        return by_screens(self.values) or {Screen(1, 0, 0, self.stimulus.width, self.stimulus.height): self.values}

    @property
    def screens(self) -> list[Screen]:
        return list(self.screen_maps)

    def on(self, screen: Screen) -> tuple[ScanpathPredictor, Stimulus]:
        """The predictor, and the image with the screen's size, which is not for reading pixels."""
        predictor = predictor_from_map(self.model, self.readout, self.screen_maps[screen], screen.shape)
        return predictor, replace(self.stimulus, width=screen.width, height=screen.height)

    def seen(
        self, areas: Sequence[Area], within_ms: float | None, dataset: Dataset | None, progress: Progress = SILENT
    ) -> SeenAreas:
        """Each name on the first screen that shows it, among the viewers who have that screen before them."""
        homes = {area.name: first_screen_of(self.screens, areas, area.name) for area in areas}
        found: dict[str, Seen] = {}
        for screen in sorted(set(homes.values()), key=lambda one: one.number):
            on_screen = [screen.to_screen(area) for area in areas]
            result = predict_seen(*self.on(screen), on_screen, within_ms, dataset, progress)
            within_ms = result.within_ms
            found |= {name: one for name, one in result.areas.items() if homes[name] == screen}
        numbers = {name: home.number for name, home in homes.items()} if len(self.screens) > 1 else {}
        return replace(result, image=self.stimulus, areas={name: found[name] for name in homes}, screens=numbers)

    def time_maps(self, spans_ms: Sequence[float], progress: Progress) -> TimeMaps:
        """Time counts from when each screen appears."""
        each = [predict_time_maps(*self.on(screen), spans_ms, progress) for screen in self.screens]
        if len(each) == 1:
            return replace(each[0], image=self.stimulus)
        logits = {span: stitch_densities(self.screens, [one.logits[span] for one in each]) for span in spans_ms}
        return TimeMaps(self.stimulus, logits)

    def next_fixation(self, fixations: ArrayLike) -> NextFixation:
        """On the screen of the last fixation, after the fixations that were last made there."""
        screens, points = self.screens, checked_places(fixations, self.stimulus)
        screen = screen_at(screens, *points[-1]) if len(points) else screens[0]
        recent = list(takewhile(lambda point: screen_at(screens, *point) == screen, points[::-1]))[::-1]
        found = predict_next(*self.on(screen), np.reshape(recent, (-1, 2)) - (screen.left, screen.top))
        if len(screens) == 1:
            return replace(found, image=self.stimulus)
        parts = {name: self._padded(bits, screen, _OFF_SCREEN * (name == STATIC)) for name, bits in found.parts.items()}
        log_density = self._padded(found.log_density, screen, _OFF_SCREEN)
        return NextFixation(self.stimulus, points, log_density, parts, found.duration_ms)

    def _padded(self, values: Map, screen: Screen, elsewhere: float) -> Map:
        """One screen's map within the whole image, at the same resolution."""
        grid = np.multiply(self.stimulus.shape, np.divide(values.shape, screen.shape)).round().astype(int).tolist()
        whole = np.full(grid, elsewhere, np.float32)
        part = whole[screen.cells(self.stimulus.shape, grid)]
        part[:] = maps.resize(values, part.shape)
        return whole
