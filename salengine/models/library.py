"""The user's own models, kept in the data folder so that they can be chosen by name."""

from __future__ import annotations

import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import UserError
from ..files import replacing
from ..settings import data_folder
from ..words import unused
from .built_in import CATALOGUE
from .factorized.folder import ALIGNMENT, CARD, SCANPATH, WEIGHTS, Card, is_model, read_card, read_model, retitle

_USED_NAMES = ".used-names"
"""A folder with a file for every name ever given out, which holds the digest of that model's weights if it is known.

Studies and scripts refer to a model by name, so a name never passes to another model.
"""


@dataclass(frozen=True, eq=False)
class Installed:
    name: str
    """The folder's name. Renaming changes only the title, so that scripts and studies keep working."""
    folder: Path
    card: Card | None
    problem: str = ""
    """Why there is no card."""


def library_folder() -> Path:
    return data_folder() / "models"


def installed_models() -> list[Installed]:
    """Every folder in the library: models, damaged ones, and runs that have not finished."""
    found = []
    for folder in sorted(library_folder().glob("[!.]*/")):
        try:
            found.append(Installed(folder.name, folder, read_card(folder)))
        except UserError as error:
            problem = str(error) if is_model(folder) else "Training has not finished."
            found.append(Installed(folder.name, folder, None, problem))
    return found


def find_installed(name: str) -> Installed:
    models = installed_models()
    for model in models:
        if model.name == name:
            return model
    known = f"It has {', '.join(model.name for model in models)}" if models else "It is empty"
    raise UserError(f"Your library has no model named {name!r}. {known}.")


def slug(title: str) -> str:
    """A folder's name that is safe on any system."""
    return "-".join(re.findall(r"\w+", title.lower()))[:40] or "model"


def new_folder(title: str, digest: str = "") -> Path:
    """A folder of the library, named after the title, whose name no other model has or had.

    A model that was removed gets its name back when it returns, if `digest` is that of its weights.
    """
    taken = {entry.name for entry in CATALOGUE} | {path.name.lower() for path in library_folder().glob("*")}
    used = {path.name: path.read_text() for path in sorted((library_folder() / _USED_NAMES).glob("*"))}
    earlier = (name for name, its_digest in used.items() if digest and its_digest == digest and name not in taken)
    name = next(earlier, None) or unused(slug(title), {*taken, *used}.__contains__, "{}-{}")
    _reserve(name, digest)
    return library_folder() / name


def free_title(title: str) -> str:
    """The title, with a number if another model has it."""
    if not (title := title.strip()):
        raise UserError("Give the model a name.")
    return unused(title, set(_titles().values()).__contains__)


def import_model(source: Path | str) -> Installed:
    """Check a model folder and copy it into the library, without its checkpoints and stages."""
    source = Path(source)
    trained, digest = read_model(source)
    folder, title = new_folder(trained.card.title, digest), free_title(trained.card.title)
    copy_model(source, folder)
    retitle(folder, title)
    return Installed(folder.name, folder, read_card(folder))


def copy_model(source: Path, folder: Path, aligned: bool = True) -> None:
    """The card goes last, so a folder with one is whole."""
    optional = [SCANPATH, ALIGNMENT] if aligned else [SCANPATH]
    for name in (WEIGHTS, *(name for name in optional if (source / name).is_file()), CARD):
        with replacing(folder / name, own=True) as temporary:
            shutil.copyfile(source / name, temporary)


def export_model(name: str, folder: Path | str) -> None:
    """Copy a model of the library into a new folder, for sharing."""
    source, folder = find_installed(name).folder, Path(folder)
    read_card(source)
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty. Choose another place.")
    copy_model(source, folder)


def rename_model(name: str, title: str) -> None:
    """Change the title that the window shows. The model keeps the name by which scripts and studies know it."""
    if not title.strip():
        raise UserError("A model's title cannot be empty.")
    if any(taken == title.strip() and other != name for other, taken in _titles().items()):
        raise UserError(f"Another model is called {title.strip()}. Choose another name.")
    retitle(find_installed(name).folder, title.strip())


def remove_model(name: str) -> None:
    """Delete a model of the library. One that is linked into it loses only the link."""
    folder = find_installed(name).folder
    digest = ""
    with suppress(UserError):
        _, digest = read_model(folder)
    _reserve(name, digest)
    if folder.is_symlink():
        folder.unlink()
    else:
        shutil.rmtree(folder)


def _reserve(name: str, digest: str) -> None:
    with replacing(library_folder() / _USED_NAMES / name.lower()) as temporary:
        temporary.write_text(digest)


def _titles() -> dict[str, str]:
    """Of the built-in models and the library's, by name."""
    own = {model.name: model.card.title for model in installed_models() if model.card}
    return {entry.name: entry.title for entry in CATALOGUE} | own
