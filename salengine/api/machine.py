"""Checking this computer, and fetching public data sets onto it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..data import downloads
from ..errors import UserError
from ..progress import Progress
from ..progress_bars import reporting
from .arguments import PathArgument

if TYPE_CHECKING:
    from ..diagnostics import Finding


def download(name: str, folder: PathArgument, *, progress: Progress | bool = True) -> Path:
    """Download a public data set from its publisher, and return the folder, which `open_study` can open.

    Args:
        name: "osie" or "mit1003".
        folder: A new or empty folder.
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
    """
    if name.lower() not in downloads.DOWNLOADS:
        raise UserError(f"There is no download named {name!r}; use one of {', '.join(downloads.DOWNLOADS)}.")
    with reporting(progress) as progress:
        return downloads.download(downloads.DOWNLOADS[name.lower()], Path(folder), progress)


def doctor(*, benchmark: bool = False, progress: Progress | bool = True) -> list[Finding]:
    """Check the device, the weights, the folders and the system's libraries. Each finding prints as one line.

    Args:
        benchmark: Also time the models on this computer's device, and check that their maps agree with the CPU's
            in full precision. This takes about a minute, and downloads the weights that are missing.
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
    """
    from ..diagnostics import examine

    with reporting(progress) as progress:
        return examine(benchmark, progress)
