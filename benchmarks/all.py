"""Run every benchmark, or the named ones, and print each figure beside its baseline and target as a Markdown table."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

BENCHMARKS = {
    "prediction": [],
    "cold_start": [],
    "training": ["--train"],
    "training_step": [],
    "scoring": ["753"],
    "semantics": [],
    "naming": [],
    "comparing": [],
    "report": [],
    "importing": [],
    "gaze_samples": [],
    "study": [],
    "window": [],
    "rank": [],
    "stalls": [],
    "scale": [],
    "scale_models": [],
    "odd_one_out": [],
    "long_pages": [],
    "scanpaths": [],
}

if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"There is no benchmark named {', '.join(unknown)}. Use any of {', '.join(BENCHMARKS)}.")
print("| What | Measured | Baseline | Target | |\n|---|---|---|---|---|", flush=True)
failed = [
    name
    for name in sys.argv[1:] or BENCHMARKS
    if subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py"), *BENCHMARKS[name]])
]
sys.exit(f"These did not run to their end: {', '.join(failed)}." if failed else 0)
