"""The results that a report shows, and the tiles that it draws from them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..comparison.comparison import Comparison
from ..comparison.question import Question
from ..data.areas import colours_by_name
from ..data.dataset import Dataset
from ..data.images import Rgb, Stimulus
from ..data.import_settings import AUTOMATIC, ImportSettings
from ..data.redaction import redacted
from ..data.screens import fit_screens
from ..evaluation.centre_bias import BaselineReadout
from ..evaluation.leaderboard import GOLD, Leaderboard
from ..evaluation.results import Evaluation, Scores
from ..evaluation.scoreboard import Scoreboard
from ..figures.colours import DIVERGING, MARKS, SEQUENTIAL
from ..figures.grids import Outlined, Scale, Tile
from ..figures.numbers import number
from ..figures.overlay import in_grey, overlay, signed_overlay, with_folds
from ..models import maps
from ..models.base import Model, Readout
from ..models.catalogue import FLOOR, MAPS, model_title, model_titles
from ..models.running import predict, screens_for
from ..progress import Progress
from ..semantics.explainer import Explainer
from ..semantics.explaining import explainer_for
from ..study.attention import DENSITY_SIDE
from ..study.comparing.groups import conditions_of
from ..words import counted

DENSITY = Scale("Density (square-root scale)", SEQUENTIAL, ("0", "each map's peak"))
POLARITY = Scale("Polarity of the active bases", DIVERGING, ("−1, repel", "draw, 1"))
_PHOTO_SIDE = 1100


@dataclass(frozen=True, eq=False)
class Findings:
    dataset: Dataset
    """With its areas."""
    models: Mapping[str, Model]
    """By the names that `evaluation` has for them. Examples are chosen by the first."""
    evaluation: Evaluation | None = None
    compared: Comparison | None = None
    centre_biases: Mapping[str, str | None] = field(default_factory=dict)
    """The one chosen for each model, for images that were not scored."""
    import_settings: ImportSettings = AUTOMATIC
    _photos: dict[Stimulus, Rgb] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def titles(self) -> Mapping[str, str]:
        return {FLOOR: model_title(FLOOR), GOLD: "Gold standard"} | model_titles(self.models)

    @cached_property
    def scoreboard(self) -> Scoreboard | None:
        return Scoreboard(self.evaluation) if self.evaluation else None

    @property
    def board(self) -> Leaderboard | None:
        return self.scoreboard.leaderboard if self.scoreboard else None

    @cached_property
    def stimuli(self) -> Mapping[str, Stimulus]:
        return {stimulus.name: stimulus for stimulus in self.dataset.stimuli}

    @cached_property
    def comparison_is_outdated(self) -> bool:
        return self.compared is not None and self.compared.outdated(self.dataset)

    @property
    def current_question(self) -> Question | None:
        """The comparison's, if it divides these very data."""
        question = self.compared.question if self.compared else None
        return question if question and question.by and not self.comparison_is_outdated else None

    @cached_property
    def groups(self) -> Mapping[str, Dataset]:
        """The data of each condition that was compared. Empty where there are no such conditions."""
        if not (question := self.current_question):
            return {}
        conditions = conditions_of(self.dataset, question)
        return {} if conditions.continuous else conditions.parts

    @property
    def scored(self) -> list[str]:
        """The models that have held-out scores, without the centre bias unless it is alone."""
        results = self.evaluation.models if self.evaluation else {}
        names = [name for name in self.models if name in results and results[name].held_out]
        return [name for name in names if name != FLOOR] or names

    def scores(self, model: str, stimulus: Stimulus) -> Scores | None:
        result = self.evaluation.models.get(model) if self.evaluation else None
        return result.per_image.get(stimulus.name) if result else None

    def trained_on(self, model: str, stimulus: Stimulus) -> bool:
        return stimulus in self.models[model].trained_on

    def readout(self, model: str, stimulus: Stimulus) -> Readout:
        """The very one that was scored, if the image was."""
        result = self.evaluation.models.get(model) if self.evaluation else None
        scored = result.readouts.get(stimulus.name) if result else None
        return scored or self.models[model].readout(self.dataset, self.centre_biases.get(model))

    def density(self, model: str, stimulus: Stimulus, progress: Progress) -> maps.Map | None:
        """With a mean of 1, or None for an image that the model is known to have no map for."""
        result = self.evaluation.models.get(model) if self.evaluation else None
        if result and stimulus.name in result.failed:
            return None
        if isinstance(readout := self.readout(model, stimulus), BaselineReadout):
            logits = readout.baseline.logits(stimulus)
        else:
            logits = readout.logits(predict(self.models[model], stimulus, progress).map, stimulus.shape)
        return maps.times_chance(logits, fit_screens(stimulus, DENSITY_SIDE))

    def explainer(self, model: str, stimulus: Stimulus, progress: Progress) -> Explainer | None:
        loaded = self.models[model]
        if getattr(loaded, "trained", None) is None:
            return None
        return explainer_for(loaded, predict(loaded, stimulus, progress), self.readout(model, stimulus), stimulus)

    def photo(self, stimulus: Stimulus) -> Rgb:
        if stimulus not in self._photos:
            self._photos[stimulus] = stimulus.pixels(_PHOTO_SIDE)
        return self._photos[stimulus]

    def image_tile(self, stimulus: Stimulus, *, areas: bool = False) -> Tile:
        found = self.dataset.fixations.get(stimulus.name)
        label = counted(len(found), "fixation") if found else "Image"
        points = found.relative(stimulus.shape) if found else None
        return Tile(self.photo(stimulus), label, "", points, self.outlines(stimulus) if areas else ())

    def map_tile(self, stimulus: Stimulus, values: maps.Map, label: str, detail: str = "") -> Tile:
        return Tile(overlay(in_grey(self.photo(stimulus)), values, 0.85), label, detail)

    def density_tile(self, model: str, stimulus: Stimulus, progress: Progress, metric: str = "ig") -> Tile:
        if (density := self.density(model, stimulus, progress)) is None:
            return Tile(self.photo(stimulus) // 4 + 191, self.titles[model], "no map")
        facts = [f"{metric.upper()} {number(scores[metric], 2)}"] if (scores := self.scores(model, stimulus)) else []
        facts.append("trained on" if self.trained_on(model, stimulus) else f"peak {number(float(density.max()), 0)}×")
        tile = self.map_tile(stimulus, density, self.titles[model], ", ".join(facts))
        return replace(tile, pixels=with_folds(tile.pixels, screens_for(self.models[model], stimulus)))

    def polarity_tile(self, model: str, explainer: Explainer) -> Tile:
        return Tile(
            signed_overlay(self.photo(explainer.stimulus), explainer.polarity(), 1), "Polarity", self.titles[model]
        )

    def area_numbers(self, stimulus: Stimulus) -> dict[str, int]:
        names = dict.fromkeys(area.name for area in self.dataset.areas.get(stimulus.name, ()))
        return {name: place for place, name in enumerate(names, 1)}

    def outlines(self, stimulus: Stimulus) -> list[Outlined]:
        numbers, colours = self.area_numbers(stimulus), colours_by_name(self.dataset.areas, MARKS)
        return [
            Outlined(str(numbers[area.name]), colours[area.name], area.outline() / stimulus.shape[::-1])
            for area in self.dataset.areas.get(stimulus.name, ())
        ]

    def redacted(self, sentences: Sequence[str]) -> list[str]:
        """Notes from the engine, without the names of recordings, and of the data's and the models' folders."""
        names: Iterable[str] = [
            *self.models,
            *(c.model for c in (self.compared.conditions if self.compared else ()) if c.model),
        ]
        return redacted(sentences, self.dataset, [Path(name.removeprefix(MAPS)) for name in names])
