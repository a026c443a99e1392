"""What all benchmarks share: timing, an empty cache, the real data, and one way to print a figure."""

from __future__ import annotations

import os
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("BENCHMARK_DATA", ROOT.parent / "shared" / "data"))


def data(name: str) -> Path:
    if not (DATA / name).exists():
        sys.exit(f"This benchmark needs {DATA / name}. Set BENCHMARK_DATA to the folder that holds {name}.")
    return DATA / name


@contextmanager
def empty_home() -> Iterator[Path]:
    """No settings and nothing cached, except downloaded weights."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SALSTUDIO_HOME"] = folder
        yield Path(folder)


@contextmanager
def environment_of(checkout: Path) -> Iterator[dict[str, str]]:
    """Variables under which Python imports a copy of that checkout's packages, with an empty home."""
    packages = {"salengine": "salengine", "salstudio": "app", "salstudio_resources": "resources"}
    with tempfile.TemporaryDirectory() as copy, tempfile.TemporaryDirectory() as home:
        for package, folder in packages.items():
            shutil.copytree(checkout / folder, Path(copy, package))
        # An installed program has its bytecode.
        yield os.environ | {"PYTHONPATH": copy, "SALSTUDIO_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}


def seconds(function: Callable[[], object], repeats: int = 1, warm_up: bool = False) -> float:
    """The median of the repeats."""
    if warm_up:
        function()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_gb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def own_peak_bytes() -> int:
    """Of this process alone."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":
        # getrusage would report the parent's peak, which a child inherits.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def duration(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 1 else f"{value:.1f} s"


def show(what: str, measured: str, baseline: str = "", target: str = "", met: bool | None = None) -> None:
    """One row of a Markdown table."""
    verdict = "" if met is None else "met" if met else "MISSED"
    print(f"| {what} | {measured} | {baseline} | {target} | {verdict} |", flush=True)


def show_time(what: str, value: float, limit: float | None = None) -> None:
    show(what, duration(value), "", f"under {duration(limit)}" if limit else "", value < limit if limit else None)


def show_speed_up(what: str, ours: float, baseline: float, name: str, target: float) -> None:
    ratio = baseline / ours
    show(what, f"{duration(ours)}, {ratio:.1f}x", f"{name}: {duration(baseline)}", f"{target:g}x", ratio >= target)
