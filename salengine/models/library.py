"""The user's own models, kept in the data folder so that they can be chosen by name."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..errors import UserError
from ..files import replacing
from ..settings import data_folder
from ..words import unused
from .catalogue import CATALOGUE, available_models
from .factorized.folder import ALIGNMENT, CARD, WEIGHTS, Card, is_model, read_card, read_model, retitle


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


def new_folder(title: str) -> Path:
    """An unused folder of the library, with a name made from the title."""
    taken = {entry.name for entry in CATALOGUE} | {path.name.lower() for path in library_folder().glob("*")}
    return library_folder() / unused(slug(title), taken.__contains__, "{}-{}")


def free_title(title: str) -> str:
    """The title, with a number if another model has it."""
    if not (title := title.strip()):
        raise UserError("Give the model a name.")
    return unused(title, {entry.title for entry in available_models()}.__contains__)


def import_model(source: Path) -> Installed:
    """Check a model folder and copy it into the library, without its checkpoints and stages."""
    trained, _ = read_model(source)
    folder, title = new_folder(trained.card.title), free_title(trained.card.title)
    copy_model(source, folder)
    retitle(folder, title)
    return Installed(folder.name, folder, read_card(folder))


def copy_model(source: Path, folder: Path, aligned: bool = True) -> None:
    """The card goes last, so a folder with one is whole."""
    for name in (WEIGHTS, *[ALIGNMENT] * (aligned and (source / ALIGNMENT).is_file()), CARD):
        with replacing(folder / name, own=True) as temporary:
            shutil.copyfile(source / name, temporary)


def export_model(name: str, folder: Path) -> None:
    """Copy a model of the library into a new folder, for sharing."""
    source = find_installed(name).folder
    read_card(source)
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty. Choose another place.")
    copy_model(source, folder)


def rename_model(name: str, title: str) -> None:
    if not title.strip():
        raise UserError("A model's title cannot be empty.")
    if any(entry.title == title.strip() and entry.name != name for entry in available_models()):
        raise UserError(f"Another model is called {title.strip()}. Choose another name.")
    retitle(find_installed(name).folder, title.strip())


def remove_model(name: str) -> None:
    """Delete a model of the library. One that is linked into it loses only the link."""
    folder = find_installed(name).folder
    if folder.is_symlink():
        folder.unlink()
    else:
        shutil.rmtree(folder)
