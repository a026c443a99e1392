import argparse
from dataclasses import replace
from pathlib import Path

from salengine import Study
from salengine.cli import report
from salengine.cli.options import filtered, import_settings
from salengine.data.filters import Filter
from salengine.data.import_settings import ImportSettings
from salengine.data.inputs import Inputs
from salengine.report.commands import data_words, model_words
from salengine.study.work import Work

HOME = Path("/home/someone")


def test_the_command_line_reads_back_what_the_window_chose(composer):
    settings = ImportSettings(
        (1920, 1080), "fit", (-10.5, 0, 1234.5678, 600), "pixels", "center", "s", "comma", "samples", "left",
        {"x": "gaze x", "subject": ""}, "a.png", True, (), 52.5, 60, 1.5, 100,
    )  # fmt: skip
    work = Work(px_per_degree=35, filter=Filter(from_ms=0, to_ms=500))
    words = data_words(Inputs((HOME / "images", HOME / "gaze.csv"), (), settings), work, None)
    report.configure(parser := argparse.ArgumentParser())
    arguments = parser.parse_args(words)
    assert (arguments.data, arguments.fixations, arguments.px_per_degree) == (Path("images"), [Path("gaze.csv")], 35)
    assert import_settings(arguments) == settings
    assert filtered(Study(composer.findings.dataset), arguments).work.filter == work.filter
    joined = data_words(Inputs((HOME / "a",), (), replace(settings, joins=(str(HOME / "who.csv"),))), work, None)
    assert "--join=who.csv" in joined


def test_data_from_several_places_need_a_study():
    inputs = Inputs((HOME / "a", HOME / "b"))
    assert data_words(inputs, Work(), None) is None
    assert data_words(inputs, Work(), HOME / "mine") == ["mine", "--no-filter"]
    only_anna = Work(filter=Filter({"subject": ("anna",)}))
    assert data_words(inputs, only_anna, HOME / "mine") == ["mine", "--no-filter", "--viewer=NAME"]


def test_models_lose_their_folders_but_stay_apart(tmp_path):
    names = ["default", f"maps:{tmp_path / 'x'}", str(tmp_path / "a" / "frozen"), str(tmp_path / "b" / "frozen")]
    assert model_words(names) == ["--model", "default", "maps:x", "a/frozen", "b/frozen"]
