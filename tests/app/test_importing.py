import pytest
from PySide6.QtWidgets import QFileDialog, QInputDialog
from trackers import WRITERS, Session

from salengine.data import downloads
from salengine.data.import_settings import ImportSettings
from salstudio.importing import download_dialog, export_actions
from salstudio.importing.dialog import ImportDialog, open_import
from salstudio.importing.source_list import JOIN
from salstudio.widgets import file_actions


@pytest.fixture
def previewed(window, settle, qtbot):
    def wait():
        dialog = window.findChildren(ImportDialog)[-1]
        qtbot.waitUntil(lambda: not dialog._delay.isActive())
        settle()
        return dialog

    return wait


def pick(box, value):
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())


def overlay(dialog):
    [points] = [layer for layer in dialog.viewer.scene.layers if layer.name == "Fixations"]
    return list(zip(points.x, points.y, strict=True))


def test_a_file_that_needs_settings_opens_the_dialog_whose_overlay_follows_them(
    window, settle, previewed, study, tmp_path, monkeypatch
):
    (tmp_path / "odd.csv").write_text("pic,who,h,v\na-half,p1,320,240\na-half,p1,350,210\na-half,p1,5,5")
    session = settle(study / "a-half.png")
    settle(tmp_path / "odd.csv")
    dialog = previewed()
    assert "under Columns" in dialog.problem.text() and not dialog.ok.isEnabled()
    for role, name in (("x", "h"), ("y", "v"), ("subject", "who")):
        pick(dialog.form.columns[role], name)
    for field, value in zip(dialog.form.screen_size, (640, 480), strict=True):
        field.setValue(value)
    assert (
        overlay(previewed()) == [(80, 60), (110, 30)] and dialog.form.columns["image"].currentText() == "Automatic: pic"
    )
    assert "640x480" in dialog.report.text() and "1 fixation dropped: off the image" in dialog.report.text()
    pick(dialog.form.choices["placement"], "fit")
    dialog.form.drop_first.click()
    assert not dialog.ok.isEnabled() and overlay(previewed()) == [(87.5, 52.5), (1.25, 1.25)]
    monkeypatch.setattr(file_actions, "ask_save_path", lambda *_: tmp_path / "settings.json")
    dialog.saved_settings._save_to_file()
    assert not session.dataset.fixations
    dialog.ok.click()
    assert settle().dataset.fixations["a-half.png"].x.tolist() == [87.5, 1.25] and not window.banner.isVisible()
    assert ImportSettings.load(tmp_path / "settings.json") == session.data.inputs.settings


def test_every_setting_passes_through_the_form(window, settle, previewed, study, tmp_path, monkeypatch):
    (tmp_path / "viewers.csv").write_text("subject,group\ns0,old")
    settings = ImportSettings(
        (800, 600), "auto", (-5, 2.5, 400, 300), "pixels", "center", "s", "point", "fixations", "left",
        {"x": "y", "y": "x", "subject": ""}, "b-all.png", True, (str(tmp_path / "viewers.csv"),), 40.5, 60, 1.25, 100,
        "screen", 0.625, "site", "estimate",
    )  # fmt: skip
    settings.save(tmp_path / "settings.json")
    settle(study)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(tmp_path / "settings.json"), ""))
    open_import(window.context).saved_settings._load_from_file()
    dialog = previewed()
    assert dialog.form.settings(dialog.sources.joins) == settings


def test_a_table_of_viewers_is_joined_and_a_source_removed(window, settle, previewed, study, tmp_path):
    (tmp_path / "viewers.csv").write_text("subject,group\ns0,old\ns1,old\ns2,new\ns3,new")
    settle(study / "d-unseen.png", study / "a-half.png", study / "gaze.csv")
    sources = open_import(window.context).sources
    sources.add([tmp_path / "viewers.csv"], JOIN)
    sources.list.setCurrentRow(0)
    sources.remove()
    previewed().ok.click()
    assert len(settle().dataset.stimuli) == 1 and window.filter_bar.groups.list.count() == 2


def test_a_conversion_is_stated(window, settle, study, tmp_path):
    (tmp_path / "norm.csv").write_text("image,x_norm,y_norm\na-half,0.5,0.25")
    settle(study / "a-half.png", tmp_path / "norm.csv")
    assert "Fractions of the image" in window.banner.text.text() and "Check the import…" in window.banner.buttons


def test_a_download_is_a_job_that_opens_what_it_got(window, settle, study, monkeypatch):
    asked = []
    monkeypatch.setattr(downloads, "download", lambda wanted, folder, _: asked.append(folder) or study)
    dialog = download_dialog.DownloadDialog(window.context)
    dialog.folder.text.setText(str(study.parent))
    dialog.accept()
    assert len(settle().dataset.stimuli) == 4 and asked == [study.parent / "OSIE"]


@pytest.mark.parametrize("kind", ["asc_gzipped", "jspsych_csv", "coco_search", "bids", "iohub", "headerless"])
def test_a_dropped_recording_opens_or_asks_for_what_it_lacks(window, settle, previewed, tmp_path, kind):
    made = Session(tmp_path / "lab", seed=0)
    path, options = WRITERS[kind](made)
    settle(made.folder / "images", path)
    if options:
        if path.is_dir():
            window.banner.buttons["Check the import…"].click()
        dialog = previewed()
        assert "“" in dialog.problem.text() and "--" not in dialog.problem.text() + window.banner.text.text()
        dialog.form.show_settings(ImportSettings(**options))
        previewed().ok.click()
    made.assert_found(settle().study.to_frame())


def test_a_table_without_a_header_shows_its_rows_and_the_choice_is_kept_by_name(
    window, settle, previewed, study, tmp_path, monkeypatch
):
    (tmp_path / "bare.csv").write_text("0,50,25,200\n300,75,50,180")
    settle(study / "a-half.png", tmp_path / "bare.csv")
    dialog = previewed()
    assert dialog.first_rows.isVisible() and dialog.first_rows.texts()[1] == ["300", "75", "50", "180"]
    pick(dialog.form.columns["x"], "2"), pick(dialog.form.columns["y"], "3")
    pick(dialog.form.choices["units"], "percent")
    assert overlay(previewed()) == [(80, 30), (120, 60)]
    assert dialog.first_rows.horizontalHeaderItem(1).text() == "2 → x"
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("Old rig", True))
    dialog.saved_settings._save_by_name()
    assert ImportSettings.load("Old rig") == ImportSettings(units="percent", columns={"x": "2", "y": "3"})


def test_the_fixations_are_exported(window, settle, study, tmp_path, monkeypatch):
    count = settle(study).dataset.fixation_count
    monkeypatch.setattr(file_actions, "ask_save_path", lambda *_: tmp_path / "out.csv")
    export_actions.export_fixations(window.context)
    settle()
    assert len((tmp_path / "out.csv").read_text().splitlines()) == count + 1
