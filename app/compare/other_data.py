"""Other data that the open ones are compared with."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import salengine as sal
from salengine.comparison.question import Question
from salengine.errors import UserError
from salengine.progress import Progress
from salengine.study.store import study_folder


@dataclass(frozen=True)
class OtherData:
    names: tuple[str, str]
    """Of the open data and of the other."""
    images: Path | None
    """A data set or a study, or None for the open images."""
    fixations: Path | None

    def compare(self, study: sal.Study, question: Question, progress: Progress) -> sal.Comparison:
        if self.images and self.fixations and study_folder(self.images):
            raise UserError("A study brings its own fixations. Leave the fixations empty.")
        images = self.images or [stimulus.path for stimulus in study.images]
        scale = None if self.images else study.dataset.px_per_degree
        other = sal.open_study(images, self.fixations or (), px_per_degree=scale, progress=progress)
        if not self.images:
            other.work = replace(other.work, areas=study.work.areas, area_rule=study.work.area_rule)
        return sal.compare_studies(dict(zip(self.names, (study, other), strict=True)), question, progress=progress)
