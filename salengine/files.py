"""Writing files so that a crash or a full disk never leaves half of one, and no result replaces an input."""

from __future__ import annotations

import hashlib
import json
import os
import threading
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol
from weakref import WeakKeyDictionary

from .errors import CannotWrite, UserError

if TYPE_CHECKING:
    from numpy.typing import NDArray

FIGURE_KINDS = ("svg", "pdf", "png")
STUDY_MANIFEST, STUDY_PARTS, MODEL_CARD = "study.json", "parts", "model.json"
_RENAME_PAUSES_S = (0.01, 0.03, 0.1, 0.3, 0.5, 1, 1, 2)
_GAZE_IN_FOLDERS = (".mat", ".txt", ".png", ".jpg")
"""How the files end that a data set's folder of gaze holds, where the folder as a whole is the source."""

FileId = tuple[int, int]


class HasInputs(Protocol):
    @property
    def paths(self) -> Iterable[Path]:
        """The files and folders that it was read from."""


class WouldOverwrite(UserError):
    """A result was to be written over an input, a study or a model."""


_owners: WeakKeyDictionary[HasInputs, dict[FileId, Path] | None] = WeakKeyDictionary()
_owners_lock = threading.Lock()


def protect_inputs(owner: HasInputs) -> None:
    """Refuse to overwrite a data set's or a model's `paths`, for as long as that object is in use."""
    with _owners_lock:
        _owners[owner] = None


def check_outputs(paths: Iterable[Path]) -> None:
    """Refuse paths that hold an input, a study or a model. `replacing` does so too; call this before long work."""
    for path in filter(os.path.isfile, paths):
        if what := _holder(path):
            raise WouldOverwrite(f"{path} is part of {what}. Choose another name.")


@contextmanager
def replacing(path: Path, *, durable: bool = True, own: bool = False) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` once the block has written it.

    A `durable` file is flushed to the disk first, so that it also survives a power cut. Only a study or a model that
    saves its `own` files may replace them.
    """
    if not own:
        check_outputs([path])
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        if durable:
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
        rename(temporary, path)
    except OSError as error:
        # An error about another file, which the block was reading, is its own.
        if isinstance(error, UserError) or not temporary.is_relative_to(str(error.filename or temporary)):
            raise
        raise CannotWrite(path, error) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def rename(source: Path, target: Path) -> None:
    """Windows refuses a rename while a virus scanner, an indexer or a sync client has either file open, so wait."""
    for pause in _RENAME_PAUSES_S:
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    source.replace(target)


def write_bytes(path: Path, content: bytes, *, own: bool = False) -> None:
    with replacing(path, own=own) as temporary:
        temporary.write_bytes(content)


def write_array(path: Path, values: NDArray) -> None:
    """As a .npy file. Such results can be computed again, so they are not flushed to the disk."""
    import numpy as np

    with replacing(path, durable=False) as temporary, temporary.open("wb") as file:
        np.save(file, values)


def write_json(path: Path, value: Any, *, own: bool = False) -> None:
    with replacing(path, own=own) as temporary:
        temporary.write_text(json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n", "utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}.") from error


def kind_of(path: Path, kinds: Sequence[str], what: str) -> str:
    """The file's ending without its dot, which must be one of `kinds`."""
    kind = path.suffix[1:].lower()
    if (kind := {"htm": "html"}.get(kind, kind)) not in kinds:
        raise UserError(f"{what} cannot be saved as {path.name}. Use the ending {' or '.join('.' + k for k in kinds)}.")
    return kind


def refuse_newer(what: object, version: int, newest: int) -> None:
    """Every saved format has a version, which is checked before anything else is read."""
    if version > newest:
        raise UserError(
            f"{what} has format {version}, from a later version of Saliency Studio; this one reads up to {newest}. "
            "Please update."
        )


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _holder(path: Path) -> str:
    """What an existing file belongs to, or empty text if it may be replaced."""
    path = path.resolve()
    folder, name = path.parent, path.name.lower()
    if name == STUDY_MANIFEST and (folder / STUDY_PARTS).is_dir():
        return "a study"
    if folder.name.lower() == STUDY_PARTS and (folder.parent / STUDY_MANIFEST).is_file():
        return "a study"
    if name.endswith((MODEL_CARD, ".safetensors")) and _is_model(folder):
        return "a model"
    return "the data" if _is_input(path) else ""


def _is_model(folder: Path) -> bool:
    return (folder / MODEL_CARD).is_file() and any(folder.glob("*.safetensors"))


def _is_input(path: Path) -> bool:
    """Files are compared by identity, which sees through links and through case where the disk ignores it."""
    places = (path, *path.parents) if path.suffix.lower() in _GAZE_IN_FOLDERS else (path,)
    wanted = set(_identify(places))
    with _owners_lock:
        for owner, inputs in list(_owners.items()):
            if inputs is None:
                inputs = _owners[owner] = _identify(owner.paths)
            # The system reuses the number of a deleted file, so a match is looked at again.
            matches = [inputs[one] for one in wanted & inputs.keys()]
            if wanted & _identify(matches).keys() or path in inputs.values():
                return True
    return False


def _identify(paths: Iterable[Path]) -> dict[FileId, Path]:
    found = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            # Some network drives give every file the number 0.
            found[status.st_dev, status.st_ino or hash(path.resolve())] = path
    return found
