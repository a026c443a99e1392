"""Fit the shipped scanpath model: python recipes/scanpaths.py DATA [MODEL]

DATA holds mit1003, osie, scene and fiwi. Their train and val images are used, with the maps of MODEL or of default.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.data.opening import open_dataset
from salengine.data.sampling import spread_sample
from salengine.data.scanpaths import scanpaths
from salengine.models.catalogue import load_model
from salengine.models.image_kinds import PAGE, PHOTOGRAPH
from salengine.models.running import predict
from salengine.progress_bars import reporting
from salengine.scanpaths.examples import gather_examples
from salengine.scanpaths.fitting import fit_scanpath_model
from salengine.scanpaths.network import ScanpathModel, Style, save_scanpath_model, shipped_path
from salengine.scanpaths.predictor import VIEWING_MS, ScanpathPredictor
from salengine.scanpaths.simulation import simulate
from salengine.scanpaths.static_map import StaticMap

KINDS = {"mit1003": PHOTOGRAPH, "osie": PHOTOGRAPH, "scene": PHOTOGRAPH, "fiwi": PAGE}
StaticMaps = Sequence[tuple[Stimulus, NDArray]]


def fit(datasets: Sequence[Dataset], static_maps: dict[str, StaticMaps]) -> ScanpathModel:
    sets = []
    for dataset in datasets:
        images = ((s, StaticMap(logits, s.shape), KINDS[dataset.name]) for s, logits in static_maps[dataset.name])
        sets.append(gather_examples(dataset, images))
    model = fit_scanpath_model([one for one in sets if one])
    styles = []
    for style in model.styles:
        own = [dataset for dataset in datasets if style.name in (dataset.name, KINDS[dataset.name])]
        gaps = [matching_gap(model, style, dataset, static_maps[dataset.name]) for dataset in own]
        # Fixations that a tracker lost only lengthen the gap, so a kind of image takes its data sets' shortest.
        styles.append(replace(style, timing=replace(style.timing, gap_ms=min(gaps))))
    return replace(model, styles=tuple(styles))


def matching_gap(model: ScanpathModel, style: Style, dataset: Dataset, static_maps: StaticMaps) -> float:
    """The time between fixations at which simulated viewers make as many as the real ones did in their viewing time.

    MIT1003 and OSIE have no onsets to read it from.
    """
    viewing_ms = VIEWING_MS[KINDS[dataset.name]]
    real, simulated = list[float](), list[float]()
    for stimulus, logits in spread_sample(list(static_maps), 60):
        real += map(len, scanpaths(dataset.fixations[stimulus.name]))
        predictor = ScanpathPredictor(StaticMap(logits, stimulus.shape), model, style)
        simulated.append(len(simulate(predictor, 50, viewing_ms, seed=len(simulated))) / 50)
    # The last fixation is, on average, half over when the time is up.
    real_period, simulated_period = (
        (viewing_ms - style.timing.latency_ms) / (np.mean(n) - 0.5) for n in (real, simulated)
    )
    return style.timing.gap_ms + float(real_period - simulated_period)


def main(data: str, name: str = "default") -> None:
    model, datasets = load_model(name), [open_dataset(Path(data) / folder) for folder in KINDS]
    static_maps: dict[str, StaticMaps] = {}
    with reporting() as progress:
        for dataset in datasets:
            readout = model.readout(dataset)
            stimuli = progress.track(dataset.in_split("train", "val"), f"Running the model on {dataset.name}")
            static_maps[dataset.name] = [(s, readout.logits(predict(model, s).map, s.shape)) for s in stimuli]
    save_scanpath_model(fit(datasets, static_maps), shipped_path())


if __name__ == "__main__":
    main(*sys.argv[1:])
