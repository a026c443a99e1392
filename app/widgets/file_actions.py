"""Getting things into and out of the window: file dialogs, drops and the clipboard."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter
from PySide6.QtWidgets import QFileDialog, QWidget

from salengine.data.sources import canonical
from salengine.errors import UserError
from salengine.files import replacing
from salengine.progress import Progress
from salengine.settings import data_folder

from ..state.jobs import Lane
from .context import Context

TABLES = "Tables (*.csv *.xlsx)"


def add_files(context: Context) -> None:
    names, _ = QFileDialog.getOpenFileNames(context.window, "Add images or fixations")
    context.session.opener.add([Path(name) for name in names])


def open_folder(context: Context) -> None:
    if folder := QFileDialog.getExistingDirectory(context.window, "Open a study, a data set or a folder of images"):
        context.session.opener.add([Path(folder)], alone=True)


def remove_image(context: Context) -> None:
    session = context.session
    if not (stimulus := session.selected):
        return
    if any(path.name == stimulus.path.name and canonical(path) == stimulus.path for path in session.data.inputs.paths):
        session.opener.remove_image(stimulus.path)
    else:
        session.messages.inform(f"{stimulus.name} came with its folder. Filter by tags to leave it out.")


def can_open(content: QMimeData | None) -> bool:
    return content is not None and (content.hasImage() or any(url.isLocalFile() for url in content.urls()))


def open_content(context: Context, content: QMimeData) -> None:
    """Open dropped or pasted files. A picture that has no file gets a lasting one."""
    if paths := [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]:
        context.session.opener.add(paths)
        return
    picture = QImage(content.imageData())
    path = data_folder() / "Pasted" / f"pasted-{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}.png"
    context.session.jobs.submit(
        lambda _: _save_picture(picture, path),
        lambda _: context.session.opener.add([path]),
        title=f"Saving {path.name}",
        lane=Lane.FILES,
    )


def paste(context: Context) -> None:
    if can_open(content := QGuiApplication.clipboard().mimeData()):
        open_content(context, content)
    else:
        context.session.messages.inform("The clipboard holds no picture and no files.")


def copy_view(context: Context) -> None:
    if viewer := context.viewer():
        context.session.areas.choose(None)
        QGuiApplication.clipboard().setImage(viewer.picture())


def save_view(context: Context) -> None:
    if (viewer := context.viewer()) and (scene := context.session.scene):
        context.session.areas.choose(None)
        picture = viewer.picture()
        name = f"{scene.stimulus.path.stem}-view.png"
        export(context, "Save the view", name, "Pictures (*.png *.jpg)", lambda path, _: _save_picture(picture, path))


def export(
    context: Context,
    title: str,
    name: str,
    kinds: str,
    write: Callable[[Path, Progress], object],
    lane: Lane = Lane.FILES,
) -> None:
    """Ask where to save, starting from `name`, and write the file in a job."""
    if path := ask_save_path(context.window, title, name, kinds):
        context.session.jobs.submit(partial(write, path), title=f"Saving {path.name}", lane=lane)


def ask_save_path(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """The dialog adds a missing ending itself, so that it asks before replacing the file that is really written."""
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def _save_picture(picture: QImage, path: Path) -> None:
    with replacing(path) as temporary:
        writer = QImageWriter(str(temporary), path.suffix[1:].lower().encode())
        if path.suffix.lower() != ".png":
            writer.setQuality(95)
        written, reason = writer.write(picture), writer.errorString()
        writer.device().close()
        if not written:
            raise UserError(f"Cannot write {path}: {reason}.")
