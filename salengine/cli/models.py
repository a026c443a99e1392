"""List the models, or import, export, rename or remove one of your own."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..progress import Progress


def configure(parser: argparse.ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--import", dest="source", type=Path, metavar="DIR", help="copy a model into your library")
    action.add_argument("--export", nargs=2, metavar=("NAME", "DIR"), help="copy a model out of your library")
    action.add_argument("--rename", nargs=2, metavar=("NAME", "TITLE"), help="change the title that the window shows")
    action.add_argument("--remove", metavar="NAME", help="delete a model from your library")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..models import library
    from ..models.catalogue import available_models

    if arguments.source:
        print(library.import_model(arguments.source).name)
    elif arguments.export:
        library.export_model(arguments.export[0], Path(arguments.export[1]))
    elif arguments.rename:
        library.rename_model(*arguments.rename)
    elif arguments.remove:
        library.remove_model(arguments.remove)
    else:
        entries = available_models()
        width = max(len(entry.name) for entry in entries)
        for entry in entries:
            print(f"{entry.name:{width}}  {entry.title}: {entry.summary}")
