"""What a study has kept for its report: the window's choices, the last comparison, and scores."""

from __future__ import annotations

from collections.abc import Mapping

from ..data.dataset import Dataset
from ..errors import UserError
from ..evaluation.results import Evaluation
from ..models.base import Model
from ..study.study import Study, result_key
from .compared import Compared
from .outline import Outline


class Kept:
    def __init__(self, study: Study | None):
        """Without a study, nothing is kept."""
        self.study = study
        self._view = study.work.view if study else {}

    def models(self) -> list[str]:
        """The window's model, then the others on its leaderboard."""
        return list(dict.fromkeys(filter(None, [self._view.get("model"), *self._of("Rank").get("models", ())])))

    def centre_bias(self) -> str | None:
        return self._view.get("centre_bias")

    def outline(self) -> Outline:
        return Outline.from_json(self._of("Report").get("outline", {}))

    def compared(self) -> Compared | None:
        return Compared.from_json(saved) if (saved := self._of("Compare").get("result")) else None

    def scores(self, dataset: Dataset, models: Mapping[str, Model], centre_bias: str | None) -> Evaluation | None:
        """Of those of the models whose kept scores are for these very data."""
        if not (study := self.study):
            return None
        keys = (result_key(dataset, name, model, centre_bias, study) for name, model in models.items())
        found = [one for key in keys if key and (one := study.evaluation(key, dataset))]
        return found[0].with_models({n: r for one in found for n, r in one.models.items()}) if found else None

    def _of(self, workspace: str) -> Mapping:
        try:
            return dict(self._view.get("workspaces", {}).get(workspace, {}))
        except (AttributeError, TypeError, ValueError) as error:
            raise UserError(f"The study's state of {workspace} is damaged. Open it in the window once.") from error
