"""What the window left in a study that a report follows: the models, the outline and the last comparison."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..comparison.comparison import Comparison
from ..errors import UserError
from .outline import Outline


class SavedChoices:
    def __init__(self, view: Mapping[str, Any]):
        """`view` is the window's state. It is empty for data that were never saved."""
        self._view = view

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

    def compared(self) -> Comparison | None:
        return Comparison.from_json(saved) if (saved := self._of("Compare").get("result")) else None

    def _of(self, workspace: str) -> Mapping:
        try:
            return dict(self._view.get("workspaces", {}).get(workspace, {}))
        except (AttributeError, TypeError, ValueError) as error:
            raise UserError(f"The study's state of {workspace} is damaged. Open it in the window once.") from error
