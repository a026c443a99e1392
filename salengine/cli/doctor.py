"""Report the device, the weights and missing system libraries. It exits with 1 if it finds a problem."""

from __future__ import annotations

import argparse
from dataclasses import asdict

from ..progress import Progress
from .console import print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(arguments: argparse.Namespace, progress: Progress) -> int:
    from ..checkup import examine

    findings = examine()
    if arguments.json:
        print_json([asdict(finding) for finding in findings])
    else:
        print(*findings, sep="\n")
    return int(not all(finding.fine for finding in findings))
