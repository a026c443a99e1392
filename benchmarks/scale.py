"""Time and peak memory of predicting, scoring and reporting: python benchmarks/scale.py [COUNT...]

Made-up images are given to `rare`, since a network's fixed time for each image would hide what grows. A count of 1 is
one 50-megapixel photo, which is given to `default`.
"""

from __future__ import annotations

from pathlib import Path

from growth import LARGE, SMALL, alone, command, counts, measure, write
from harness import empty_home


def predict(folder: Path, model: str) -> None:
    command("predict", folder, "--model", model, "--out", folder.with_name("maps"))


def evaluate(folder: Path, model: str) -> None:
    command("evaluate", folder, "--model", model, "--json")


def api(folder: Path, model: str) -> None:
    from salengine.data.opening import open_dataset
    from salengine.evaluation import scoring

    scoring.evaluate(open_dataset(folder), [model])


def report(folder: Path, model: str) -> None:
    command("report", folder, "--model", model, "--out", folder.with_name("report.pdf"))


def window(folder: Path, model: str) -> None:
    from screen import open_window, wait_until

    with open_window() as shown:
        shown.session.set_model(model)
        shown.session.add([folder])
        wait_until(lambda: shown.session.jobs.idle)
        assert shown.session.ranking and shown.session.scene.analysed, shown.banner.text.text()


FEATURES = {
    "`predict`, from an empty cache": predict,
    "`evaluate`": evaluate,
    "Scoring through the API": api,
    "Opening and scoring in the window": window,
    "`report`, scoring included": report,
}


if __name__ == "__main__":
    for count in counts():
        with empty_home() as home:
            alone(write, home / "data", [LARGE] if count == 1 else [SMALL] * count)
            for title, feature in FEATURES.items():
                measure(title, count, feature, home / "data", "default" if count == 1 else "rare")
