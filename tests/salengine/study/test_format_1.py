"""Studies that the first release wrote."""

import json
import shutil
from pathlib import Path

import pytest

import salengine as sal
from salengine.data.areas import Area
from salengine.study.study import result_key


@pytest.fixture
def samples(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "samples")


def test_it_opens_whole_before_and_after_it_is_saved_anew(samples):
    for version in (1, 2):
        assert json.loads((samples / "study/study.json").read_text())["version"] == version
        study = sal.open_study(samples / "study")
        dataset, [stored] = study.dataset, study.saved.results
        assert dataset.problems == () and dataset.px_per_degree == 5 and study.inputs.settings.drop_first
        assert dataset.fixations["a.png"].x.tolist() == [12.5, 14]
        assert set(dataset.fixations["b.png"].extra["group"]) == {"old"}
        assert dataset.areas == {"a.png": (Area("Square", "rectangle", ((10, 5), (20, 15))),)}
        model = type("Rare", (), {"version": "rare/1"})
        assert result_key(dataset, "rare", model, None, study.saved) == stored.key
        scores = study.saved.evaluation(stored.key, dataset).models["rare"]
        assert scores.means()["auc"] == pytest.approx(0.8989583) and set(scores.readouts) == {"a.png", "b.png"}
        study.save()
    assert "/studies/sample" not in next((samples / "study/parts").glob("sources*")).read_text()


def test_a_left_out_viewer_becomes_an_exclusion_and_joined_columns_stay(samples):
    for _ in range(2):
        study = sal.open_study(samples / "joined").filter(clear=True)
        table = study.to_frame()
        assert set(table.subject) == {"p1"} and set(table.hand) == {"left"}
        assert [one.viewer for one in study.work.exclusions] == ["p2"]
        study.save()
        (samples / "hands.csv").unlink(missing_ok=True)


def test_scores_of_an_earlier_version_of_a_model_say_so(samples, cli):
    manifest = samples / "study/study.json"
    manifest.write_text(manifest.read_text().replace('"model": "rare"', '"model": "default"'))
    assert "default (an earlier version)" in cli("study", samples / "study")[1]
