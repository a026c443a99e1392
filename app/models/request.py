"""What the training dialog asks for. It is kept beside the checkpoints, so that a stopped run can be resumed."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

from salengine.data.dataset import Dataset
from salengine.errors import UserError
from salengine.files import read_json, write_json
from salengine.progress import Progress
from salengine.training.recipe import PRESETS, Recipe, changed, preset

_FILE = Path("checkpoints", "request.json")


@dataclass(frozen=True)
class Request:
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
    def load(cls, folder: Path) -> Request | None:
        try:
            fields = read_json(folder / _FILE)
            return cls(**fields | {"folders": tuple(fields["folders"])})
        except (UserError, KeyError, TypeError):
            return None

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, asdict(self))

    def recipe(self, name: str | None = None) -> Recipe:
        return changed(
            preset(self.architecture, name or self.preset),
            objective=self.objective,
            seed=self.seed,
            bases=None if self.factorized else 0,
            keep_stages=self.keep_stages,
        )

    def estimates(self, shown: Dataset | None, progress: Progress) -> dict[str, str]:
        """How long each preset would take here, in words."""
        from salengine.training.estimate import count_images, estimate_seconds, in_words

        images = count_images(self._datasets(shown, progress))
        return {name: in_words(estimate_seconds(self.recipe(name), images)) for name in PRESETS} if images else {}

    def train(self, shown: Dataset | None, folder: Path, progress: Progress) -> None:
        from salengine.training.run import train

        datasets = self._datasets(shown, progress)
        if not (folder / _FILE).exists():
            self.save(folder)
        train(datasets, self.recipe(), folder, title=self.title, progress=progress)

    def _datasets(self, shown: Dataset | None, progress: Progress) -> list[Dataset]:
        from salengine.data.opening import open_dataset

        opened = [open_dataset(folder, progress=progress) for folder in self.folders]
        return [shown, *opened] if shown and self.open_data else opened
