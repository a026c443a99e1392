"""All that is needed to import a data set again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import UserError
from ..progress import SILENT, Progress
from .dataset import Dataset
from .import_settings import AUTOMATIC, ImportSettings
from .opening import FIXATION_SUFFIXES, open_dataset, preview


@dataclass(frozen=True)
class Inputs:
    paths: tuple[Path, ...] = ()
    fixations: tuple[Path, ...] = ()
    """These take the place of the gaze that the folders in `paths` hold."""
    settings: ImportSettings = AUTOMATIC

    @staticmethod
    def is_table(path: Path) -> bool:
        """Whether it is named as files of fixations are."""
        return path.suffix.lower() in FIXATION_SUFFIXES and not path.is_dir()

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

    def open_again(self, held: Dataset, px_per_degree: float | None = None, progress: Progress = SILENT) -> Dataset:
        """For a study, whose data set `held` may be the only copy of a file that is gone or broken since."""
        used = [report.path for report in held.files if report.kept]
        lost = "so importing again would take its fixations out of the study. To do that, name the files to keep"
        cure = f"{lost}, in the import dialog or with --fixations."
        if gone := next((path for path in used if not path.exists()), None):
            raise UserError(f"{gone} is gone, {cure}")
        dataset = self.open(px_per_degree, progress)
        if broken := next((report for report in dataset.files if report.error and report.path in used), None):
            raise UserError(f"{broken.error} The file can no longer be read, {cure}")
        return dataset

    def preview(self, px_per_degree: float | None = None, progress: Progress = SILENT) -> tuple[Dataset, str]:
        return preview(
            self.paths, self.fixations, px_per_degree=px_per_degree, settings=self.settings, progress=progress
        )
