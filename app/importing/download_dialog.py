"""Offering the public data sets."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtCore import QStandardPaths, Qt

import salengine as sal
from salengine.data.downloads import DOWNLOADS
from salengine.errors import UserError
from salengine.progress import Progress

from ..state.jobs import Lane
from ..state.messages import Remedy
from ..widgets.context import Context
from ..widgets.forms import FormDialog, PathField, choice
from ..widgets.parts import label


class DownloadDialog(FormDialog):
    def __init__(self, context: Context):
        super().__init__(
            context.window, "Download a data set", "Images with fixations, from their publishers.", "Download"
        )
        self._context = context
        self.which = choice("Data set", {name: wanted.title for name, wanted in DOWNLOADS.items()})
        self.folder = PathField("A folder")
        self.folder.text.setText(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DownloadLocation))
        self._about = label(role="muted", wrap=True)
        self._about.setMinimumHeight(self.fontMetrics().lineSpacing() * 4)
        self._about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.which.currentIndexChanged.connect(self._describe)
        for title, field in (("Data set", self.which), ("", self._about), ("Save in", self.folder)):
            self.form.addRow(label(title), field)
        self._describe()

    def start(self) -> None:
        wanted, context = DOWNLOADS[self.which.currentData()], self._context
        if self.folder.path is None:
            raise UserError("Choose a folder to save it in.")

        def arrived(folder: Path) -> None:
            open_it = partial(context.session.opener.add, [folder], alone=True)
            if context.session.dataset:
                context.session.messages.inform(f"{wanted.title} is in {folder}.", Remedy("Open it", open_it))
            else:
                open_it()

        name, target = self.which.currentData(), self.folder.path / wanted.title

        def work(progress: Progress) -> Path:
            return sal.download(name, target, progress=progress)

        context.session.jobs.submit(work, arrived, title=f"Downloading {wanted.title}", lane=Lane.NETWORK)

    def _describe(self) -> None:
        wanted = DOWNLOADS[self.which.currentData()]
        host = urlsplit(wanted.parts[0].url).hostname
        self._about.setText(f"{wanted.credit}\nIt comes from {host}, into a new folder named {wanted.title}.")
