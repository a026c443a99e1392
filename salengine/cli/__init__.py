"""The `salengine` command. Each subcommand is a module with `configure(parser)` and `run(arguments, progress)`.

Each turns its options into one call of the public API, and prints the result.
"""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..errors import Cancelled, UserError
from ..progress_bars import reporting
from ..settings import DEVICES, PRECISIONS, variable

COMMANDS = (
    "predict",
    "next",
    "simulate",
    "timemaps",
    "evaluate",
    "errors",
    "verify",
    "tune",
    "export",
    "train",
    "adapt",
    "models",
    "align",
    "weights",
    "explain",
    "quality",
    "measures",
    "compare",
    "report",
    "fixations",
    "areas",
    "designs",
    "study",
    "download",
    "doctor",
)


def main(argv: Sequence[str] | None = None) -> int:
    _write_any_character()
    arguments = _parser().parse_args(argv)
    for name in ("device", "precision", "weights_folder"):
        if getattr(arguments, name):
            os.environ[variable(name)] = getattr(arguments, name)
    try:
        with reporting() as progress:
            return arguments.run(arguments, progress) or 0
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants; Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (UserError, OSError) as error:
        print(f"salengine: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("salengine: this computer has too little free memory. Close other programs.", file=sys.stderr)
        return 2
    except (KeyboardInterrupt, Cancelled):
        print("salengine: stopped.", file=sys.stderr)
        return 130


def _write_any_character() -> None:
    """Windows gives redirected output a code page, in which most names cannot be written, so it becomes UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="salengine", description="Predict, score and explain where people look.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f".{name}", __name__)
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
        machine = command.add_argument_group("this machine")
        machine.add_argument("--device", choices=DEVICES, help="where models run (default: the fastest present)")
        machine.add_argument("--precision", choices=PRECISIONS, help="auto takes the fastest for this computer")
        machine.add_argument("--weights-folder", metavar="DIR", help="look here for weights before downloading them")
    return parser
