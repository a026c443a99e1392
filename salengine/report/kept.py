"""What a study has kept for its report: the window's choices, the last comparison, and scores."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from ..data.dataset import Dataset
from ..errors import UserError
from ..evaluation.results import Evaluation
from ..models.base import Model
from ..study.study import SavedStudy, result_key
from .compared import Compared
from .outline import Outline


class Kept:
    def __init__(self, study: SavedStudy | None):
        """Without a study, nothing is kept."""
        self.study = study
        self._view = study.work.view if study else {}

    def models(self) -> list[str]:
        """The window's model, then the others on its leaderboard."""
        return list(dict.fromkeys(filter(None, [self._view.get("model"), *self._of("Rank").get("models", ())])))

    def centre_biases(self) -> dict[str, str | None]:
        """The window's choice is for its own model alone."""
        return {name: self._view.get("centre_bias") for name in self.models()[:1]}

    def calibration_data(self) -> Path | None:
        return Path(path) if (path := self._of("Rank").get("calibrate_on")) else None

    def outline(self) -> Outline:
        return Outline.from_json(self._of("Report").get("outline", {}))

    def compared(self) -> Compared | None:
        return Compared.from_json(saved) if (saved := self._of("Compare").get("result")) else None

    def scores(self, dataset: Dataset, name: str, model: Model, centre_bias: str | None) -> Evaluation | None:
        """If they are for these very data."""
        key = self.study and result_key(dataset, name, model, centre_bias, self.study)
        return self.study.evaluation(key, dataset) if self.study and key else None

    def _of(self, workspace: str) -> Mapping:
        try:
            return dict(self._view.get("workspaces", {}).get(workspace, {}))
        except (AttributeError, TypeError, ValueError) as error:
            raise UserError(f"The study's state of {workspace} is damaged. Open it in the window once.") from error
