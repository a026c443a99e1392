"""The scores of some models on one data set, with all that can be asked of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..errors import UserError
from ..figures.bars import Bar, Row
from ..figures.colours import AHEAD, NEUTRAL
from ..figures.numbers import number
from ..files import write_json
from ..models.catalogue import FLOOR, model_titles
from ..progress import Progress
from ..progress_bars import reporting
from ..results import Result
from ..tables import write_table
from ..words import interval_text, text_table
from .error_analysis import ErrorAnalysis, analyse_errors
from .gains import Densities
from .leaderboard import GOLD, Leaderboard, PairedTest, Standing, leaderboard, paired_tests
from .metrics import METRICS
from .results import Evaluation, ModelResult
from .scanpath_scores import ScanpathScores, score_scanpaths
from .score_json import scores_as_json
from .verifying import IMAGES, Verification, verify

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_KEYS = [metric.key for metric in METRICS]


@dataclass(frozen=True, eq=False, repr=False)
class Scoreboard(Result):
    """How well each model predicts the fixations, image by image. `Study.evaluate` returns one."""

    evaluation: Evaluation

    @property
    def models(self) -> Mapping[str, ModelResult]:
        """Each model's scores, by its name."""
        return self.evaluation.models

    @cached_property
    def leaderboard(self) -> Leaderboard:
        """Means with intervals, over the images that every model has a map for and none was trained on."""
        return leaderboard(self.evaluation)

    @cached_property
    def titles(self) -> Mapping[str, str]:
        """What figures call each model, the centre bias and the gold standard."""
        return model_titles([*self.models, FLOOR]) | {GOLD: "Gold standard"}

    def test(self, a: str, b: str) -> PairedTest:
        """The paired test of model `a` against model `b`. Either may be "centerbias", which is always scored."""
        if (a, b) not in self._tests:
            raise UserError(f"There is no test of {a!r} against {b!r}. Name two of {', '.join(self.models)}.")
        return self._tests[a, b]

    def tests(self) -> list[PairedTest]:
        """Every pair of the models, with the better one first. Holm's correction is over these pairs."""
        return [self.test(a, b) for a, b in combinations((row.model for row in self.leaderboard.rows), 2)]

    def notes(self) -> list[str]:
        """Sentences on how the figures came about, and on what they leave out."""
        return [*self.evaluation.notes(), *filter(None, [self.leaderboard.note])]

    def errors(
        self,
        model: str | None = None,
        reference: str | None = None,
        *,
        count: int = 8,
        regions: Path | str | None = None,
        objects: bool = False,
        progress: Progress | bool = True,
    ) -> ErrorAnalysis:
        """Find where a model fails: its best and worst images, and the concepts on which it loses bits.

        Args:
            model: By default the first.
            reference: The model that bits are lost against. By default it is the gold standard.
            count: How many images each list holds.
            regions: Annotations to take the concepts from. By default, faces and text are detected.
            objects: Detect objects as well.
            progress: False shows nothing, and a `Progress` of your own can cancel the call.
        """
        model, annotations = model or next(iter(self.models)), Path(regions) if regions else None
        with reporting(progress) as progress:
            return analyse_errors(self.evaluation, model, reference or GOLD, count, annotations, objects, progress)

    def scanpaths(self, progress: Progress | bool = True) -> ScanpathScores:
        """Score each fixation given the viewer's earlier ones, with each model's scanpath model on its static map."""
        with reporting(progress) as progress:
            return score_scanpaths(Densities(self.evaluation, progress), progress)

    def verify(self, model: str | None = None, images: int = IMAGES, progress: Progress | bool = True) -> Verification:
        """Score some of a model's images again with pysaliency, and give the differences."""
        with reporting(progress) as progress:
            return verify(Densities(self.evaluation, progress), model or next(iter(self.models)), images, progress)

    def summary(self) -> str:
        first, *others = (metric.title for metric in METRICS)
        header = ["Model", "Images", first, "95% interval", *others, "Raw AUC", "Explained"]
        tables = [text_table(header, map(_cells, self.leaderboard.listed()))]
        paired = [
            [
                f"{test.a} - {test.b}",
                test.images,
                gain.estimate.mean,
                interval_text(gain.estimate.interval, 3),
                test.wins,
                f"{gain.p_adjusted:.2g}",
            ]
            for test in self.tests()
            if (gain := test.differences["ig"])
        ]
        if paired:
            tables.append(text_table(["Paired", "Images", "IG", "95% interval", "Wins", "p (Holm)"], paired))
        return "\n\n".join(tables)

    def to_frame(self) -> pd.DataFrame:
        """A row for each model and image. Leave out the rows with `trained_on` before you take a mean."""
        fixations = self.evaluation.dataset.fixations
        rows = [
            [model, image, *(scores[key] for key in _KEYS), len(fixations[image]), image in result.trained_on]
            for model, result in self.models.items()
            for image, scores in result.per_image.items()
        ]
        table = pd.DataFrame(rows, columns=["model", "image", *_KEYS, "fixations", "trained_on"])
        return table.astype(dict.fromkeys(_KEYS, float))

    def means(self) -> pd.DataFrame:
        """The leaderboard: a row for each model, with a column for each end of each 95% interval."""
        ends = [f"{prefix}{key}{end}" for prefix in ("", "raw_") for key in _KEYS for end in ("", "_low", "_high")]
        rows = []
        for row in self.leaderboard.listed():
            estimates = (scores.get(key) for scores in (row.scores, row.raw or {}) for key in _KEYS)
            cells = (cell for one in estimates for cell in (astuple(one) if one else (None,) * 3))
            rows.append([row.model, row.images, row.explained, *cells])
        return pd.DataFrame(rows, columns=["model", "images", "explained", *ends])

    def as_json(self) -> dict[str, Any]:
        """Every score and test, as `salengine evaluate --json` prints them."""
        tests = [self.test(a, b) for a, b in combinations(self.models, 2)]
        return scores_as_json(self.evaluation, self.leaderboard, tests)

    def save(self, path: Path | str) -> None:
        """Save everything as .json, or the leaderboard as .csv or .xlsx."""
        if Path(path).suffix.lower() == ".json":
            write_json(Path(path), self.as_json())
        else:
            write_table(self.means(), Path(path))

    def draw(self, width_mm: float) -> Figure:
        from ..figures.charts import Panel, bars

        gain = Panel("Information gain (bits per fixation)", self.bars("ig"))
        if not gain.rows:
            raise UserError("There is nothing to plot, since every model was trained on all of these images.")
        return bars([gain, Panel("AUC", self.bars("auc"), origin=0.5)], (), width_mm)

    def bars(self, metric: str) -> list[Row]:
        """The leaderboard's means of one metric, for a chart."""
        rows = []
        for standing in self.leaderboard.listed():
            if estimate := standing.scores[metric]:
                colour = NEUTRAL if standing.model in (GOLD, FLOOR) else AHEAD
                bar = Bar(estimate.mean, colour, estimate.interval)
                rows.append(Row(self.titles[standing.model], [bar], number(estimate.mean)))
        return rows

    def _repr_html_(self) -> str:
        return self._summary_html()

    @cached_property
    def _tests(self) -> Mapping[tuple[str, str], PairedTest]:
        """In both orders. Tests against a centre bias that nobody asked for are a family of their own."""
        tests = paired_tests(self.evaluation, list(combinations(self.models, 2)))
        if self.evaluation.floor and FLOOR not in self.models:
            tests += paired_tests(self.evaluation, [(model, FLOOR) for model in self.models])
        return {(one.a, one.b): one for test in tests for one in (test, test.reversed())}


def _cells(row: Standing) -> list[object]:
    gain, *others = (row.scores[key] for key in _KEYS)
    raw_auc = row.raw["auc"] if row.raw else None
    means = [estimate and estimate.mean for estimate in (*others, raw_auc)]
    explained = None if row.explained is None else f"{row.explained:z.0%}"
    return [row.model, row.images, gain and gain.mean, gain and interval_text(gain.interval, 3), *means, explained]
