"""What the training dialog asks for. It is kept beside the checkpoints, so that a stopped run can be resumed."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import salengine as sal
from salengine.errors import UserError
from salengine.files import read_json, write_json
from salengine.progress import Progress

_FILE = Path("checkpoints", "request.json")


@dataclass(frozen=True)
class TrainingRequest:
    title: str = "My model"
    open_data: str = ""
    """The name of the data set that is open in the window, if it is learned from."""
    folders: tuple[str, ...] = ()
    architecture: str = "dinov2"
    preset: str = "quick"
    objective: str | None = None
    seed: int = 0
    factorized: bool = True
    keep_stages: bool = False

    @classmethod
    def load(cls, folder: Path) -> TrainingRequest | None:
        try:
            fields = read_json(folder / _FILE)
            return cls(**fields | {"folders": tuple(fields["folders"])})
        except (UserError, KeyError, TypeError):
            return None

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, asdict(self))

    def estimates(self, shown: sal.Study | None, progress: Progress) -> dict[str, str]:
        """How long each preset would take here, in words."""
        data = self._data(shown)
        return sal.training_times(data, progress=progress, **self._options()) if data else {}

    def train(self, shown: sal.Study | None, folder: Path, progress: Progress) -> None:
        if not (folder / _FILE).exists():
            self.save(folder)
        sal.train(self._data(shown), folder, preset=self.preset, title=self.title, progress=progress, **self._options())

    def _options(self) -> dict[str, Any]:
        return {
            "architecture": self.architecture,
            "objective": self.objective,
            "seed": self.seed,
            "bases": None if self.factorized else 0,
            "keep_stages": self.keep_stages,
        }

    def _data(self, shown: sal.Study | None) -> list[sal.Study | str]:
        return [shown, *self.folders] if shown and self.open_data else [*self.folders]
