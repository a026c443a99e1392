"""From starting the program to the first map, with the weights downloaded and nothing cached.

python benchmarks/cold_start.py [--earlier CHECKOUT]
"""

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from harness import ROOT, data, environment_of, seconds, show_speed_up, show_time

REPEATS = 3
WINDOW = """
import os, sys
from PySide6.QtCore import QTimer
from salstudio import launch, window

def show_and_watch(self, show=window.Window.show):
    def stop_at_the_map():
        if self.session.scene and self.session.scene.analysed:
            self.repaint()
            os._exit(0)

    QTimer(self, timeout=stop_at_the_map, interval=10).start()
    QTimer.singleShot(60_000, lambda: os._exit(1))
    show(self)

window.Window.show = show_and_watch
launch.main(sys.argv[1:])
"""


def cold(environment: dict[str, str], arguments: list[str]) -> float:
    with tempfile.TemporaryDirectory() as home:
        variables = {"QT_QPA_PLATFORM": "offscreen"} | environment | {"SALSTUDIO_HOME": home}
        command = [sys.executable, *arguments]
        return seconds(lambda: subprocess.run(command, env=variables, cwd=home, check=True, capture_output=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", type=Path, metavar="CHECKOUT", help="a checkout of an earlier release")
    earlier = parser.parse_args().earlier
    image = str((data("osie") / "stimuli" / "1001.jpg").resolve())
    starts = {
        "`salengine predict` on one image": ["-m", "salengine", "predict", image, "--out", "maps"],
        "From launching the window to the first map": ["-c", WINDOW, image],
    }
    with ExitStack() as stack:
        environments = [stack.enter_context(environment_of(checkout)) for checkout in (ROOT, earlier) if checkout]
        for what, arguments in starts.items():
            # The first round compiles Python's bytecode and reads the libraries from the disk.
            _, *rounds = ([cold(one, arguments) for one in environments] for _ in range(1 + REPEATS))
            medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
            if earlier:
                show_speed_up(what, *medians, "earlier release", 2)
            else:
                show_time(what, *medians)


if __name__ == "__main__":
    main()
