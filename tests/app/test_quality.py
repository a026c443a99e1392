"""The Quality workspace, and Compare on areas of interest."""

import json

import pandas as pd
import pytest
from PySide6.QtCore import Qt

import salengine as sal
from salengine.data.exclusions import Exclusion
from salengine.models import catalogue
from salstudio.compare.workspace import Compare
from salstudio.quality.exclude_dialog import ExcludeDialog
from salstudio.quality.gaze_view import CORRECTED, RECORDED
from salstudio.quality.workspace import QualityView
from salstudio.widgets import file_actions


@pytest.fixture
def model(spots, monkeypatch):
    """Every name loads the model that knows the spots."""
    loaded = catalogue.load_model(spots.model)
    for module in ("models.catalogue", "comparison.of_areas", "study.comparing.groups"):
        monkeypatch.setattr(f"salengine.{module}.load_model", lambda name: loaded)


@pytest.fixture
def saved(spots, tmp_path, settle):
    """Viewer v5's tracker is 30 pixels off, and group b looks at mouths in place of eyes."""
    gaze = spots.gaze()
    gaze.loc[gaze["subject"] == "v5", "x"] += 30
    gaze.loc[(gaze["group"] == "b") & (gaze["spot"] == 0), "y"] += 25
    folder = spots.study(gaze).save(tmp_path / "study", progress=False)
    settle(folder)
    return folder


def test_an_offset_is_listed_first_shown_corrected_and_its_viewer_excluded(saved, window, settle, cli):
    window.show_workspace("Quality")
    session, view = settle(), window.workspace(QualityView)
    name, *_, offset, flags = view.viewers.texts()[0]
    assert (name, float(offset[:-1]), flags) == ("v5", pytest.approx(1.5, abs=0.1), "tracker offset")
    layers = {layer.name: layer for layer in view.viewer.scene.layers}
    assert layers[RECORDED].x - layers[CORRECTED].x == pytest.approx([30] * 8, abs=2)
    assert json.loads(cli("quality", saved, "--json")[1]) == view.quality.as_json()

    view.correct_one.click()
    settle()
    assert list(session.dataset.offsets) == ["v5"]
    assert (view.viewers.selected.viewer, view.viewers.selected.flags) == ("v5", [])
    view.correct_all.click()
    assert len(settle().dataset.offsets) == 12
    view.correct_all.click()
    assert not settle().dataset.offsets

    view.exclude["viewer"].click()
    view.findChild(ExcludeDialog).accept()
    assert settle().dataset.exclusions == (Exclusion("v5", reason="tracker offset"),)
    assert view.viewers.texts()[0][-1] == "excluded: tracker offset"
    view.exclude["viewer"].click()
    assert "v5" in settle().dataset.viewers


def test_compare_starts_from_the_areas_and_agrees_with_its_command(saved, window, settle, cli, tmp_path, monkeypatch):
    window.show_workspace("Compare")
    session, compare = settle(), window.workspace(Compare)
    assert compare.setup.outcome.areas.ticked() == ["eyes", "mouth", "spot"]
    compare.start_button.click()
    settle()
    assert {row[0].partition(",")[0] for row in compare.areas.table.texts()[:2]} == {"eyes", "mouth"}
    assert ([len(one.data) for one in compare.areas.means.points], len(compare.areas.course.lines)) == ([6, 6], 2)
    printed = sal.Comparison.from_json(json.loads(cli("compare", saved, "--by", "group", "--area", "--json")[1]))
    assert printed.differences == session.comparison.differences

    monkeypatch.setattr(file_actions, "ask_save_path", lambda *_: tmp_path / "viewers.csv")
    compare.export_measures("viewers")
    settle()
    assert pd.read_csv(tmp_path / "viewers.csv").groupby("group").size().to_dict() == {"a": 18, "b": 18}

    compare.setup.by.setCurrentIndex(compare.setup.by.findData("age"))
    assert compare.setup.levels.isHidden()
    compare.start_button.click()
    assert {one.kind for one in settle().comparison.differences} == {"slope"}
    assert sorted(compare.areas.means.points[0].data["x"]) == list(range(20, 56, 3))


def test_the_groups_menu_offers_ranges_of_age(saved, window, settle):
    items = [window.filter_bar.groups.list.item(row) for row in range(window.filter_bar.groups.list.count())]
    assert [item.text() for item in items][1:4] == ["group: b", "age: 20 to 26", "age: 29 to 35"]
    for item in items[3:]:
        item.setCheckState(Qt.CheckState.Unchecked)
    window.filter_bar.apply()
    assert settle().dataset.viewers == {"v0", "v1", "v2"}
    assert window.filter_bar.groups.text() == "Groups: 20 to 26"
