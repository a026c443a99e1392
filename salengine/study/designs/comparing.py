"""Matching the areas of several variants, and predicting who will see them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from ...data.area_carrying import carry_area
from ...data.area_measures import measure_areas
from ...data.areas import Area, Areas, name_key
from ...data.dataset import Dataset
from ...data.images import Stimulus
from ...data.screens import first_screen_of, fit_screens, screen_images
from ...errors import UserError
from ...models import maps
from ...models.base import Model, Readout
from ...models.running import predict
from ...progress import SILENT, Progress
from ...scanpaths.by_screen import ScreenPredictors
from ...scanpaths.simulation import check_time
from ...semantics.explaining import explainer_for
from ...semantics.reasons import Why
from ..attention import DENSITY_SIDE
from ..found_areas import find_areas
from .result import DesignComparison, ShownScreen, Variant
from .verdicts import Verdict, in_ten, reasons_between, verdict

MOST_VARIANTS = 8
WITHIN_MS = 5000.0
"""All variants get the same time, whether the model takes them for pages or for photographs."""


def compare_designs(
    dataset: Dataset,
    model: Model,
    *,
    find: Sequence[str] = (),
    titles: Mapping[str, str] | None = None,
    carry: bool = True,
    reasons: bool = True,
    within_ms: float | None = None,
    centre_bias: str | None = None,
    progress: Progress = SILENT,
) -> DesignComparison:
    """The data set's images are the variants, from A on. `titles` go by their names."""
    if len(dataset.stimuli) > MOST_VARIANTS:
        raise UserError(f"There are {len(dataset.stimuli):,} designs, and up to {MOST_VARIANTS} can be compared.")
    check_time(within_ms := WITHIN_MS if within_ms is None else within_ms)
    given = {stimulus.name: dataset.areas.get(stimulus.name, ()) for stimulus in dataset.stimuli}
    if not (find or any(given.values())):
        raise UserError("Name what people should see, such as “button”, or mark it as an area on one of the designs.")
    areas, notes = dict(given), []
    sought: tuple[str, ...] = ()
    if find:
        found = find_areas(replace(dataset, areas=given), find, progress)
        areas = {image: (*own, *found.new.get(image, ())) for image, own in given.items()}
        sought = found.names
        if found.new:
            notes.append("The areas that were found by name are model-labelled, so check them in the pictures.")
    if carry:
        areas, doubts = _carried(dataset.stimuli, areas, progress)
        notes += doubts
    dataset = replace(dataset, areas=areas, fixations={}, empty_viewings={})

    variants, readout = [], None
    for letter, stimulus in zip(ascii_uppercase, progress.track(dataset.stimuli, "Predicting designs"), strict=False):
        values = predict(model, stimulus, progress).map
        # A user's function has to run before it is known whether its maps need calibrating.
        readout = readout or model.readout(dataset, centre_bias)
        title = (titles or {}).get(stimulus.name) or Path(stimulus.name).with_suffix("").as_posix()
        predictors = ScreenPredictors(model, readout, values, stimulus)
        variants.append(_variant(letter, title, predictors, dataset, within_ms, progress))
    assert readout is not None

    present = dict.fromkeys(name for one in variants for name in one.seen)
    verdicts = [_verdict(name, variants) for name in present]
    if reasons:
        verdicts = [_explained(one, variants, model, readout, progress) for one in verdicts]
    verdicts.sort(key=lambda one: not one.clear)
    added = {image: new for image in given if (new := areas[image][len(given[image]) :])}
    names = tuple(dict.fromkeys([*present, *sought]))
    return DesignComparison(tuple(variants), tuple(verdicts), names, within_ms, added, tuple(notes))


def _carried(stimuli: Sequence[Stimulus], areas: Areas, progress: Progress) -> tuple[dict, list[str]]:
    """Each variant's areas, with those that were marked only on others, and a note on each doubtful one."""
    completed, doubts = dict(areas), []
    for target in progress.track(stimuli, "Carrying areas over"):
        for source in stimuli:
            present = {name_key(area.name) for area in completed[target.name]}
            for area in areas[source.name]:
                if area.model_labelled or name_key(area.name) in present:
                    continue
                carried, recognised = carry_area(area, source, target)
                if carried.box[1] >= target.height:
                    continue
                completed[target.name] = (*completed[target.name], carried)
                if not recognised:
                    doubts.append(
                        f"“{area.name}” was not recognised in {target.name}, so it has the place that it has in "
                        f"{source.name}. Check it."
                    )
    return completed, list(dict.fromkeys(doubts))


def _variant(
    letter: str, title: str, predictors: ScreenPredictors, dataset: Dataset, within_ms: float, progress: Progress
) -> Variant:
    stimulus, screens, readout = predictors.stimulus, predictors.screens, predictors.readout
    areas = dataset.areas[stimulus.name]
    seen = predictors.seen(areas, within_ms, dataset, progress).areas if areas else {}
    logits = readout.logits(predictors.values, stimulus.shape)
    density = maps.times_chance(logits, fit_screens(stimulus, DENSITY_SIDE))
    measures = {one.name: one for one in measure_areas(dataset, stimulus, density)}
    wanted = {screens[0], *(first_screen_of(screens, areas, name) for name in seen)}
    images = screen_images(stimulus) if len(screens) > 1 else (stimulus,)
    shown = tuple(
        ShownScreen(screen, image, density[screen.cells(stimulus.shape, density.shape)])
        for screen, image in zip(screens, images, strict=True)
        if screen in wanted
    )
    return Variant(letter, title, stimulus, areas, seen, measures, shown, len(screens))


def _verdict(name: str, variants: Sequence[Variant]) -> Verdict:
    showing = [one for one in variants if name in one.seen]
    seen = {one.letter: one.seen[name] for one in showing}
    screens = {one.letter: one.screen_of(name) for one in showing}
    return verdict(name, seen, screens, [one.letter for one in variants])


def _explained(
    found: Verdict, variants: Sequence[Variant], model: Model, readout: Readout, progress: Progress
) -> Verdict:
    by_letter, name = {one.letter: one for one in variants}, found.name
    best, worst = by_letter[found.best], by_letter[found.worst]
    sizes = [one.measures[name].image_share for one in (best, worst)]
    if in_ten(best.seen[name].seen) == in_ten(worst.seen[name].seen) or not all(sizes):
        return found

    def why(variant: Variant) -> Why | None:
        """At the largest of the name's areas on its screen."""
        shown = next(one for one in variant.screens if one.screen.number == variant.screen_of(name))
        explainer = explainer_for(model, predict(model, shown.image, progress), readout, shown.image)
        if explainer is None:
            return None
        explainer.names.prepare(progress)
        boxes = [_box_within(shown.screen.to_screen(area), shown.image) for area in variant.areas if area.name == name]
        return explainer.why(max(boxes, key=lambda box: (box[2] - box[0]) * (box[3] - box[1])))

    return replace(found, reasons=reasons_between(sizes[0] / sizes[1], why(best), why(worst)))


def _box_within(area: Area, image: Stimulus) -> tuple[float, float, float, float]:
    left, top, right, bottom = np.clip(area.box, 0, image.shape[::-1] * 2).tolist()
    return left, top, right, bottom
