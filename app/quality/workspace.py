"""How sound each viewer's and each trial's gaze is, with exclusions and offset corrections."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QSplitter, QStackedWidget

import salengine as sal
from salengine.comparison.quality import Quality, flag_text
from salengine.data.dataset import Dataset
from salengine.data.exclusions import KINDS, Exclusion
from salengine.progress import Progress
from salengine.tables import write_table

from ..state.jobs import Job
from ..widgets.context import Context
from ..widgets.file_actions import TABLES, export
from ..widgets.messages import EmptyState
from ..widgets.parts import STRETCH, Caption, button, column, frame, label, row, split, tip
from ..widgets.workspace import Workspace
from .exclude_dialog import ExcludeDialog
from .gaze_view import GazeView, ShownTrial
from .tables import QualityTable

_NO_GAZE = "Drop a file of fixations on the window. You will see here whose gaze is sound, and whose tracker was off."
_WAITING = "Each viewer's gaze is being set against the others' and against the model's maps."
_STOPPED = "The check did not finish."


class QualityView(Workspace):
    def __init__(self, context: Context):
        super().__init__(context)
        self.quality: Quality | None = None
        self._checked: tuple[Dataset | None, object, object] = None, None, None
        """The data, filter and scale that the present check is of."""
        self._job: Job | None = None
        self.viewers, self.trials = QualityTable("Viewers", "Viewer"), QualityTable("Trials", "Image")
        self.gaze = GazeView(self.session.jobs)
        self.viewer = self.gaze.viewer
        self.verdict, self.notes, self._trials_title = (
            Caption("title"),
            label(role="muted", wrap=True),
            Caption("title"),
        )
        self.correct_all = button("", self._correct_all)
        self.correct_one = button("", self._correct_one)
        self.exclude = {kind: button("", partial(self._exclude_or_readmit, kind)) for kind in KINDS}
        self._again = button("Check again", self._check, "primary")
        self.empty_state = EmptyState("Check the quality of the gaze", _NO_GAZE, self._again)
        self._results = self._lay_out()
        self._pages = QStackedWidget()
        for page in (self.empty_state, self._results):
            self._pages.addWidget(page)
        self.setLayout(column(self._pages, margins=12))
        self.entrance = self.viewers
        self.viewers.currentCellChanged.connect(self._show_trials)
        self.trials.currentCellChanged.connect(self._show_gaze)
        self.session.data.changed.connect(self._follow)

    def showEvent(self, event: object) -> None:
        self._follow()

    def _lay_out(self) -> QSplitter:
        exports = [button(f"Export {what}…", partial(self._export, what), "link") for what in ("viewers", "trials")]
        heading = row(self.verdict, exports[0], self.correct_all, grow=self.verdict)
        viewers = frame("card", column(heading, self.viewers, self.notes, margins=12, spacing=6, grow=self.viewers))
        heading = row(self._trials_title, exports[1], grow=self._trials_title)
        trials = frame("card", column(heading, self.trials, margins=12, spacing=6, grow=self.trials))
        tables = column(viewers, trials, spacing=10)
        tables.setStretch(0, 3)
        tables.setStretch(1, 2)
        actions = row(*self.exclude.values(), STRETCH), row(self.correct_one, STRETCH)
        gaze = frame("card", column(self.gaze, *actions, margins=12, grow=self.gaze))
        return split({frame("", tables): 780, gaze: 550})

    def _follow(self) -> None:
        """Exclusions and corrections only mark the present check. Other changes of the data need a new one."""
        if not self.isVisible():
            return
        data = self.session.data
        if self._checked != (data.imported, data.work.filter, data.work.px_per_degree):
            self._check()
        elif self.quality:
            self._show(self.quality)

    def _check(self) -> None:
        data, study = self.session.data, self.session.study
        self.session.jobs.cancel("quality")
        self._checked, self.quality = (data.imported, data.work.filter, data.work.px_per_degree), None
        self._pages.setCurrentWidget(self.empty_state)
        self._again.hide()
        if not (study and study.imported.fixations):
            self.empty_state.text.setText(_NO_GAZE)
            return
        self.empty_state.text.setText(_WAITING)
        work, title = partial(_assess, study), "Checking the quality of the gaze"
        self._job = self.session.jobs.submit(
            work, self._show, title=title, key="quality", disposable=True, ended=self._ended
        )

    def _ended(self, job: Job) -> None:
        if job is self._job and self.quality is None:
            self.empty_state.text.setText(_STOPPED)
            self._again.show()

    def _show(self, quality: Quality) -> None:
        work = self.session.data.work
        self.quality = quality = replace(quality, exclusions=work.exclusions, corrections=work.offsets)
        self._pages.setCurrentWidget(self._results)
        self.verdict.setText(quality.verdict())
        self.notes.setText(" ".join(quality.notes))
        self.notes.setVisible(bool(quality.notes))
        # The order is that of the gaze as recorded, so that no row moves when it is corrected.
        flagged = replace(quality, corrections={}).viewers["flags"].map(bool)
        self.viewers.show_rows(quality.viewers, flagged, quality.degree_px)
        offsets = quality.offsets()
        self.correct_all.setText("Undo all corrections" if self._all_corrected(quality) else "Correct all offsets")
        self.correct_all.setEnabled(bool(offsets or work.offsets))
        self.correct_all.setToolTip(tip("Every analysis then uses the corrected gaze. The recorded data stay."))
        self._show_trials()

    def _show_trials(self) -> None:
        if not (self.quality and (chosen := self.viewers.selected)):
            return
        own = self.quality.trials[self.quality.trials["viewer"] == chosen.viewer]
        self._trials_title.setText(f"Trials of viewer {chosen.viewer or '(none)'}")
        self.trials.show_rows(own, own["flags"].map(bool), self.quality.degree_px)
        self.correct_one.setText(
            "Undo this viewer's correction" if chosen.corrected else "Correct this viewer's offset"
        )
        self.correct_one.setEnabled(bool(chosen.corrected or chosen.offset_reliable))
        self._show_gaze()

    def _show_gaze(self) -> None:
        if not (self.quality and (trial := self.trials.selected) and (recorded := self.session.data.imported)):
            return
        offset = self.quality.corrections.get(trial.viewer) or self.quality.offsets().get(trial.viewer)
        self.gaze.show_trial(recorded, ShownTrial(trial.viewer, trial.image, trial.trial, offset))
        for kind, one in self.exclude.items():
            one.setText(f"Take back {kind}" if self._exclusions_of(kind) else f"Exclude {kind}…")

    def _exclusions_of(self, kind: str) -> list[Exclusion]:
        """Those of this kind that cover the selected trial."""
        trial = self.trials.selected
        return [
            one
            for one in self.session.data.work.exclusions
            if one.kind == kind
            and all(
                part in (None, own)
                for part, own in zip(one.target, (trial.viewer, trial.image, trial.trial), strict=True)
            )
        ]

    def _exclude_or_readmit(self, kind: str) -> None:
        trial = self.trials.selected
        if present := self._exclusions_of(kind):
            self.session.data.readmit(*present)
            return
        exclusions = {
            "viewer": Exclusion(trial.viewer, reason=flag_text(self.viewers.selected.flags)),
            "trial": Exclusion(trial.viewer, trial.image, trial.trial or None, flag_text(trial.flags)),
            "image": Exclusion(image=trial.image),
        }
        ExcludeDialog(self.session.data, exclusions[kind], self).open()

    def _all_corrected(self, quality: Quality) -> bool:
        return bool(quality.corrections) and quality.offsets().keys() <= quality.corrections.keys()

    def _correct_all(self) -> None:
        if self.quality:
            self._change_corrections((), undo=self._all_corrected(self.quality))

    def _correct_one(self) -> None:
        self._change_corrections([self.viewers.selected.viewer], undo=self.viewers.selected.corrected)

    def _change_corrections(self, viewers: Sequence[str], *, undo: bool) -> None:
        if study := self.session.study:
            if undo:
                study.undo_corrections(viewers)
            else:
                study.correct_offsets(viewers, checked=self.quality)
            self.session.data.set_offsets(study.work.offsets)

    def _export(self, what: str) -> None:
        if self.quality:
            table = self.quality.to_frame(trials=what == "trials")
            export(self.context, "Save the table", f"quality-{what}.csv", TABLES, lambda to, _: write_table(table, to))


def _assess(study: sal.Study, progress: Progress) -> Quality:
    return study.quality(progress=progress)
