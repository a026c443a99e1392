"""Fetching public data sets from their publishers."""

from __future__ import annotations

import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UserError
from ..parallel import ordered_map
from ..progress import SILENT, Progress
from .images import load_image

if TYPE_CHECKING:
    from requests import RequestException

_TIMEOUT_S = 30


@dataclass(frozen=True)
class Part:
    url: str
    path: str
    """In the data set's folder. An archive is unpacked there, and deleted."""
    md5: str = ""
    """Empty for an image without a known checksum, which must decode instead."""


@dataclass(frozen=True)
class Download:
    title: str
    credit: str
    parts: tuple[Part, ...]


# The addresses and checksums are those that pysaliency 0.2.22 records.
_OSIE = "https://github.com/NUS-VIP/predicting-human-gaze-beyond-pixels/raw/master/data"
_MIT = "http://people.csail.mit.edu/tjudd/WherePeopleLook"
DOWNLOADS = {
    "osie": Download(
        "OSIE",
        "Xu, Jiang, Wang, Kankanhalli and Zhao (2014), Predicting human gaze beyond pixels. MIT licence.",
        (
            Part(f"{_OSIE}/eye/fixations.mat", "eye/fixations.mat", "8efdf6fe66f38b6e70f854c7ff45aa70"),
            *(Part(f"{_OSIE}/stimuli/{number}.jpg", f"stimuli/{number}.jpg") for number in range(1001, 1701)),
        ),
    ),
    "mit1003": Download(
        "MIT1003",
        "Judd, Ehinger, Durand and Torralba (2009), Learning to predict where humans look. For research use.",
        (
            Part(f"{_MIT}/ALLSTIMULI.zip", "ALLSTIMULI.zip", "0d7df8b954ecba69b6796e77b9afe4b6"),
            Part(f"{_MIT}/DATA.zip", "DATA.zip", "ea19d74ad0a0144428c53e9d75c2d71c"),
        ),
    ),
}


def download(wanted: Download, folder: Path, progress: Progress = SILENT) -> Path:
    """Fill a new or empty folder, which appears only when it is complete. A second try keeps the finished files."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is in use. Choose a new or empty folder for {wanted.title}.")
    folder = folder.resolve()
    partial = folder.with_name(f"{folder.name}.partial")
    archives = [part for part in wanted.parts if part.path.endswith(".zip")]
    files = [part for part in wanted.parts if part not in archives]
    try:
        for part in archives:
            _fetch(part, partial, progress, f"Downloading {part.path} (MB)")
        fetched = ordered_map(lambda part: _fetch(part, partial, progress), files, workers=4)
        for _ in progress.track(fetched, f"Downloading {wanted.title}", len(files)):
            pass
        for part in archives:
            _unpack(partial / part.path, progress)
        for part in archives:
            (partial / part.path).unlink()
        if folder.exists():
            folder.rmdir()
        shutil.move(partial, folder)
    except (OSError, zipfile.BadZipFile) as error:
        raise UserError(f"Cannot save {wanted.title} in {folder}: {error}.") from error
    return folder


class _Reporter:
    """What pooch takes for a progress bar. Without a stage, it only lets the user cancel."""

    def __init__(self, progress: Progress, stage: str):
        self._progress, self._stage = progress, stage
        self._done = self.total = 0

    def update(self, size: int) -> None:
        self._done += size
        self._progress.check()
        if self._stage:
            self._progress.update(self._stage, min(self._done, self.total or self._done) >> 20, self.total >> 20)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        pass


def _fetch(part: Part, folder: Path, progress: Progress, stage: str = "") -> None:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    target = folder / part.path
    target.parent.mkdir(parents=True, exist_ok=True)
    downloader = pooch.HTTPDownloader(_Reporter(progress, stage), chunk_size=1 << 16, timeout=_TIMEOUT_S)
    try:
        pooch.retrieve(part.url, f"md5:{part.md5}" if part.md5 else None, target.name, target.parent, None, downloader)
    except requests.RequestException as error:
        raise UserError(
            f"Cannot download {part.url}: {_cause(error)}. Finished files are kept for a new try."
        ) from error
    except ValueError as error:
        raise UserError(f"{part.url} does not have its published checksum, so it was not kept.") from error
    if not part.md5:
        try:
            load_image(target, 64)
        except UserError as error:
            target.unlink()
            raise UserError(f"{part.url} did not arrive as a whole image. Try again.") from error


def _cause(error: RequestException) -> str:
    if error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    return "there is no connection, or it broke off"


def _unpack(path: Path, progress: Progress) -> None:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if "__MACOSX" not in name and "/." not in f"/{name}"]
        for name in progress.track(members, f"Unpacking {path.name}"):
            archive.extract(name, path.parent)
