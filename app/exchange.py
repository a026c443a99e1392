"""Getting things into and out of the window: file dialogs, drops and the clipboard."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter
from PySide6.QtWidgets import QFileDialog, QWidget

from salengine.data.sources import canonical
from salengine.errors import UserError
from salengine.files import replacing
from salengine.settings import data_folder

from .jobs import Lane

if TYPE_CHECKING:
    from .window import Window


def add_files(window: Window) -> None:
    names, _ = QFileDialog.getOpenFileNames(window, "Add images or fixations")
    window.session.add([Path(name) for name in names])


def open_folder(window: Window) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Open a study, a data set or a folder of images"):
        window.session.add([Path(folder)], alone=True)


def remove_image(window: Window) -> None:
    session = window.session
    if not (stimulus := session.selected):
        return
    if any(path.name == stimulus.path.name and canonical(path) == stimulus.path for path in session.paths):
        session.data.remove(stimulus.path)
    else:
        session.informed.emit(f"{stimulus.name} came with its folder. Filter by tags to leave it out.")


def usable(content: QMimeData | None) -> bool:
    return content is not None and (content.hasImage() or any(url.isLocalFile() for url in content.urls()))


def receive(window: Window, content: QMimeData) -> None:
    """Open dropped or pasted files. A picture that has no file gets a lasting one."""
    if paths := [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]:
        window.session.add(paths)
        return
    picture = QImage(content.imageData())
    path = data_folder() / "Pasted" / f"pasted-{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}.png"
    _write(window, path, lambda: _save_picture(picture, path), lambda _: window.session.add([path]))


def paste(window: Window) -> None:
    if usable(content := QGuiApplication.clipboard().mimeData()):
        receive(window, content)
    else:
        window.session.informed.emit("The clipboard holds no picture and no files.")


def copy_view(window: Window) -> None:
    if viewer := window.viewer:
        window.session.areas.choose(None)
        QGuiApplication.clipboard().setImage(viewer.picture())


def save_view(window: Window) -> None:
    if (viewer := window.viewer) and (scene := window.session.scene):
        window.session.areas.choose(None)
        picture = viewer.picture()
        if path := ask_where(window, "Save the view", f"{scene.stimulus.path.stem}-view.png", "Pictures (*.png *.jpg)"):
            _write(window, path, lambda: _save_picture(picture, path))


def export_table(window: Window) -> None:
    """The rows that Rank lists, in its order."""
    from .rank.workspace import Rank

    cells = window.workspace(Rank).table.cells
    if ranking := cells.ranking:
        rows, name = cells.rows, f"{ranking.evaluation.dataset.name}-{Path(window.session.model).name}.csv"
        if path := ask_where(window, "Export the table", name, "Tables (*.csv)"):
            _write(window, path, lambda: ranking.write_csv(path, rows))


def ask_where(window: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """The dialog adds a missing ending itself, so that it asks before replacing the file that is really written."""
    dialog = QFileDialog(window, title, filter=kinds)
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


def _write(window: Window, path: Path, write: Callable[[], None], done: Callable[[None], None] | None = None) -> None:
    window.session.jobs.submit(lambda _: write(), done, title=f"Saving {path.name}", lane=Lane.FILES)
