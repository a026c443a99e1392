"""Going back to an earlier state of a study, and making a copy of it to share."""

from __future__ import annotations

from pathlib import Path

import salengine as sal
from salengine.errors import UserError
from salengine.progress import Progress
from salengine.study.joined_columns import shareable_columns
from salengine.words import counted

from ..state.jobs import Lane
from ..widgets.context import Context
from ..widgets.forms import FormDialog, PathField, choice, tick
from ..widgets.parts import column, frame, label, scrolling

_MOST_TICKS_IN_VIEW = 6


class RestoreDialog(FormDialog):
    def __init__(self, context: Context):
        introduction = (
            "The study goes back to how it was before an import, with the areas, exclusions and filter of that time. "
            "The state that you leave can be restored in turn."
        )
        super().__init__(context.window, "Restore an earlier state", introduction, "Restore")
        self._opener, study = context.session.opener, context.session.autosave.study
        self._states = study.earlier if study else ()
        titles = {
            index: f"Until {one.until_local}: {counted(one.images, 'image')}, {counted(one.fixations, 'fixation')}, "
            f"{counted(one.areas, 'area')}"
            for index, one in enumerate(self._states)
        }
        self.state = choice("Earlier state", titles)
        self.form.addRow(label("Earlier state"), self.state)

    def start(self) -> None:
        if not self._states:
            raise UserError("This study has no earlier state.")
        self._opener.restore(self._states[self.state.currentData()])


class ShareDialog(FormDialog):
    def __init__(self, context: Context):
        introduction = (
            "The copy has the images, the fixations and the areas. Viewers get numbers in a random order. Excluded "
            "data and the names of your recordings and folders stay behind."
        )
        super().__init__(context.window, "Export for sharing", introduction, "Export")
        self._session, data = context.session, context.session.data
        self.folder = PathField("A new or empty folder")
        self.form.addRow(label("Folder"), self.folder)
        offered = shareable_columns(data.imported, data.work) if data.imported else {}
        self.columns = {name: tick(name.replace("&", "&&"), chosen) for name, chosen in offered.items()}
        if self.columns:
            ticks = frame("", column(*self.columns.values(), spacing=4))
            if len(self.columns) > _MOST_TICKS_IN_VIEW:
                ticks = scrolling(ticks)
            self.form.addRow(label("Columns to include"), ticks)
        self.key = tick("Save a table of the old and new names beside the folder", False)
        self.form.addRow(label("Key"), self.key)

    def start(self) -> None:
        session, folder = self._session, self.folder.path
        if not (folder and session.data.source):
            raise UserError("Name a new or empty folder for the copy.")
        study = sal.Study(session.data.source, session.data.work)
        columns = [name for name, box in self.columns.items() if box.isChecked()]
        key = Path(f"{folder} key.csv") if self.key.isChecked() else None
        if key and key.exists():
            raise UserError(f"{key} exists already, and may be the only key to another copy. Choose another name.")

        def share(progress: Progress) -> str:
            return study.share(folder, columns=columns, key=key, progress=progress).summary()

        session.jobs.submit(share, session.messages.inform, title=f"Exporting {folder.name}", lane=Lane.FILES)
