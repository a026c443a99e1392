"""The jobs that open and save studies."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from salengine.data.dataset import Dataset
from salengine.data.filters import EVERYTHING
from salengine.data.inputs import Inputs
from salengine.errors import UserError
from salengine.progress import Progress
from salengine.study.store import NotWritable
from salengine.study.study import SavedStudy
from salengine.study.work import Work

from .tasks import Scores, narrow


@dataclass(frozen=True)
class Snapshot:
    """The window's state at one moment. It equals another while nothing has changed."""

    inputs: Inputs
    imported: Dataset
    work: Work
    scores: Scores | None

    def save(self, study: SavedStudy, progress: Progress) -> None:
        study.save(self.work, (self.inputs, self.imported), progress)
        if (scores := self.scores) and scores.key and scores.kept_in is not study:
            study.keep(scores.key, scores.ranking.evaluation, scores.model_version, progress)
            scores.kept_in = study

    def save_as(self, folder: Path, old: SavedStudy | None, progress: Progress) -> SavedStudy:
        study = SavedStudy.new(folder)
        try:
            if old:
                study.copy_from(old, progress)
            self.save(study, progress)
        except BaseException:
            study.close()
            raise
        return study


@dataclass(frozen=True, eq=False)
class Opened:
    study: SavedStudy
    work: Work
    shown: Dataset | None
    """None if no image can be found."""
    remark: str


def open_study(folder: Path, progress: Progress) -> Opened:
    remarks = []
    try:
        study = SavedStudy.open(folder, writing=True, progress=progress)
    except NotWritable as error:
        study = SavedStudy.open(folder, progress=progress)
        remarks.append(f"{error} It is open for reading only; areas and tags that you change go to a copy.")
    work, usable = study.work, study.imported.usable
    if not usable.stimuli:
        return Opened(study, work, None, " ".join(remarks))
    try:
        shown = narrow(usable, work, progress)
    except UserError as error:
        work = replace(work, filter=EVERYTHING)
        shown = narrow(usable, work, progress)
        remarks.append(f"{error} The filter was cleared.")
    return Opened(study, work, shown, " ".join(remarks))
