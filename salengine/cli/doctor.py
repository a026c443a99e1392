"""Report the device, the weights and missing system libraries. It exits with 1 if it finds a problem."""

from __future__ import annotations

import argparse
from dataclasses import asdict

import salengine as sal

from ..progress import Progress
from .console import print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument(
        "--benchmark", action="store_true", help="also time the models, and check their maps against the CPU's"
    )


def run(arguments: argparse.Namespace, progress: Progress) -> int:
    findings = sal.doctor(benchmark=arguments.benchmark, progress=progress)
    if arguments.json:
        print_json([asdict(finding) for finding in findings])
    else:
        print(*findings, sep="\n")
    return int(not all(finding.fine for finding in findings))
