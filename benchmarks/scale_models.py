"""Time and peak memory of training, aligning, adapting and comparing: python benchmarks/scale_models.py [COUNT...]

A `dinov2` model at 112 pixels learns for one epoch, since the network's fixed time for each image would hide what
grows. The command line goes first and fills the caches. A count of 1 is a 50-megapixel photo among nine small ones.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from growth import LARGE, SMALL, alone, command, counts, measure, write
from harness import empty_home, seconds

from salengine.data.opening import open_dataset
from salengine.models.catalogue import load_model
from salengine.training.recipe import changed, preset

SMALL_RUN = {"size": 112, "epochs": 1}
RECIPE = changed(preset("dinov2", "quick"), **SMALL_RUN)
COMMANDS = {
    "Training": ("train", "data", "--out", "trained", "--size", "112", "--epochs", "1"),
    "Aligning": ("align", "trained", "--images", "data", "--label", "colours", "--out", "aligned"),
    "Adapting": ("adapt", "data", "--model", "aligned", "--out", "adapted"),
    "Comparing": ("compare", "data", "--by", "group", "--model", "aligned"),
}


def on_the_command_line(job: str, home: Path) -> None:
    folders = ("data", "trained", "aligned", "adapted")
    command(*(home / word if word in folders else word for word in COMMANDS[job]))


def through_the_api(job: str, home: Path) -> None:
    def engine(name: str, *arguments: object) -> Any:
        return resolve_name(f"salengine.{name}")(*arguments)

    dataset, out = open_dataset(home / "data"), home / job
    if job == "Training":
        engine("training.run:train", dataset, RECIPE, out)
    elif job == "Aligning":
        regions = engine("semantics.labelling:automatic_regions", dataset.stimuli, "colours")
        engine("semantics.aligning:align", load_model(home / "trained"), regions, out)
    elif job == "Adapting":
        engine("training.adapting:adapt", load_model(home / "aligned"), dataset, out)
    else:
        conditions = engine("study.comparing.conditions:divide", dataset, "group")
        engine("study.comparing.groups:compare", conditions, str(home / "aligned"))


def in_the_window(job: str, home: Path) -> float:
    """The scoring that the window starts by itself is cancelled, since `scale.py` times that."""
    import torch  # noqa: F401 (stalls count once it is loaded)
    from screen import open_window, wait_until

    from salstudio.models.request import TrainingRequest

    TrainingRequest._options = lambda _: SMALL_RUN
    with open_window() as window:
        session = window.session
        session.ranking_changed.connect(partial(session.jobs.cancel, "score"))
        session.set_model(str(home / ("trained" if job == "Aligning" else "aligned")))
        steps = partial(session.opener.add, [home / "data"]), *_clicks(job, window)
        stall = max(max(seconds(step), wait_until(lambda: session.jobs.idle)) for step in steps)
        assert not any(row.job.error for row in window.jobs_panel._rows), window.banner.text.text()
        return stall


def _clicks(job: str, window: Any) -> tuple[Callable[[], object], ...]:
    from salstudio.compare.workspace import Compare
    from salstudio.models import actions
    from salstudio.widgets.forms import FormDialog

    def accept() -> None:
        dialog = window.findChild(FormDialog)
        for kind, box in getattr(dialog, "labels", {}).items():
            box.setChecked(kind == "colours")
        dialog.start()
        dialog.close()

    if job == "Comparing":
        return partial(window.show_workspace, "Compare"), window.workspace(Compare).start_button.click
    opener = {"Training": actions.train, "Aligning": actions.align, "Adapting": actions.adapt}[job]
    return partial(opener, window.context), accept


if __name__ == "__main__":
    for count in counts():
        with empty_home() as home:
            alone(write, home / "data", [LARGE, *[SMALL] * 9] if count == 1 else [SMALL] * count)
            for job in COMMANDS:
                for way in (on_the_command_line, through_the_api, in_the_window):
                    measure(f"{job} {way.__name__.replace('_', ' ').replace('api', 'API')}", count, way, job, home)
