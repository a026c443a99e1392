"""All that is needed to import a data set again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import UserError
from ..progress import SILENT, Progress
from .dataset import Dataset
from .import_settings import AUTOMATIC, ImportSettings
from .opening import open_dataset, preview
from .readers.file_names import FIXATION_SUFFIXES


@dataclass(frozen=True)
class Inputs:
    paths: tuple[Path, ...] = ()
    fixations: tuple[Path, ...] = ()
    """These take the place of the gaze that the folders in `paths` hold."""
    settings: ImportSettings = AUTOMATIC

    @staticmethod
    def is_table(path: Path) -> bool:
        """Whether it is named as files of fixations are."""
        return path.name.lower().endswith(FIXATION_SUFFIXES) and not path.is_dir()

    @property
    def files(self) -> tuple[Path, ...]:
        return *self.paths, *self.fixations, *map(Path, self.settings.joins)

    def moved(self, move: Callable[[Path], Path]) -> Inputs:
        joins = tuple(str(move(Path(table))) for table in self.settings.joins)
        return Inputs(
            tuple(map(move, self.paths)), tuple(map(move, self.fixations)), replace(self.settings, joins=joins)
        )

    def open(self, px_per_degree: float | None = None, progress: Progress = SILENT) -> Dataset:
        return open_dataset(
            self.paths, self.fixations, px_per_degree=px_per_degree, settings=self.settings, progress=progress
        )

    def preview(
        self, px_per_degree: float | None = None, progress: Progress = SILENT
    ) -> tuple[Dataset, UserError | None]:
        return preview(
            self.paths, self.fixations, px_per_degree=px_per_degree, settings=self.settings, progress=progress
        )
