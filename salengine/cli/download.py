"""Download a public data set from its publisher."""

from __future__ import annotations

import argparse
from pathlib import Path

import salengine as sal

from ..progress import Progress
from .console import note


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", type=str.lower, metavar="NAME", help="osie or mit1003")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..data.downloads import DOWNLOADS

    if arguments.name in DOWNLOADS:
        note(DOWNLOADS[arguments.name].credit)
    print(sal.download(arguments.name, arguments.out, progress=progress))
