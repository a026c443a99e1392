import errno
import os
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtWidgets import QMenu

from salengine.data.areas import Area
from salengine.data.filters import VIEWER, Filter
from salengine.evaluation import scoring
from salengine.models import catalogue
from salengine.study.recent import recent_studies
from salengine.study.study import SavedStudy
from salstudio.explore.workspace import Explore
from salstudio.importing.dialog import open_import
from salstudio.study import actions
from salstudio.study.dialogs import RestoreDialog, ShareDialog
from salstudio.widgets import file_actions

SQUARE = Area("Square", "rectangle", ((100, 20), (130, 50)))


@pytest.fixture
def folder(settle, study, tmp_path, model):
    """A study that the window has open."""
    model.version = "1"
    settle(study).autosave.save_as(tmp_path / "kept")
    settle()
    return tmp_path / "kept"


def test_a_study_reopens_as_it_was_left_with_nothing_recomputed(window, settle, folder, monkeypatch):
    session, other = window.session, catalogue.load_model("other")
    other.version = "2"
    session.set_model("other")
    session.data.set_filter(Filter({VIEWER: ("s0", "s1")}))
    session.data.set_px_per_degree(5)
    settle().step(1)
    session.areas.put("b-all.png", [SQUARE])
    window.workspace(Explore).pair.toggle()
    settle().toggle_layer("Contours")
    window.show_workspace("Rank")
    means = session.evaluation.models["other"].means()
    session.opener.close_all()
    session.set_model("default")
    session.appearances.clear()
    other.threads.clear()
    evaluate = scoring.evaluate
    monkeypatch.setattr(scoring, "evaluate", None)
    menu = QMenu(window)
    actions.list_recent(window.context, menu)
    menu.actions()[0].trigger()
    assert settle().evaluation.models["other"].means() == means and not other.threads
    assert (session.selected.name, session.beside, session.dataset.blur_px) == ("b-all.png", "c-none.png", 5)
    assert session.areas.by_image == {"b-all.png": (SQUARE,)} and session.appearances["Contours"].visible
    assert window.tabs.currentIndex() == 1 and window.filter_bar.viewers.text() == "Show viewers: s0, s1"
    runs = []
    monkeypatch.setattr(scoring, "evaluate", lambda *a, **k: runs.append(1) or evaluate(*a, **k))
    session.refresh()
    assert settle().ranking and runs == [1]


@pytest.mark.parametrize("waits", [True, False])
def test_drawn_areas_are_never_lost(window, settle, study, waits):
    settle(study).areas.put("a-half.png", [SQUARE])
    if waits:
        settle()
    window.session.areas.put("b-all.png", [SQUARE])
    window.close()
    [folder] = recent_studies()
    with closing(SavedStudy.open(folder, writing=True)) as kept:
        assert kept.work.areas == {"a-half.png": (SQUARE,), "b-all.png": (SQUARE,)}


def test_another_folder_leaves_the_study_alone(window, settle, folder, study):
    window.session.areas.put("a-half.png", [SQUARE])
    window.session.opener.add([study / "a-half.png"], alone=True)
    assert (
        settle().autosave.folder is None and window.session.areas.by_image == {} and not window.session.areas.undo_stack
    )
    kept = SavedStudy.open(folder)
    assert len(kept.dataset().stimuli) == 4 and kept.work.areas and len(kept.results) == 1


def test_a_second_window_reads_and_puts_its_changes_in_a_copy(window, settle, folder):
    window.session.opener.close_all()
    with closing(SavedStudy.open(folder, writing=True)):
        session = settle(folder)
        assert "another window" in window.banner.text.text() and "read only" in window.windowTitle()
        session.areas.put("a-half.png", [SQUARE])
        assert SavedStudy.open(settle().autosave.folder).work.areas and not SavedStudy.open(folder).work.areas


def test_a_full_disk_is_announced_and_keeps_the_window_open(window, settle, folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    session, asked = window.session, []
    session.autosave.confirm_loss = asked.append
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        session.areas.put("a-half.png", [SQUARE])
        settle()
        assert "No space left" in window.banner.text.text() and "not saved" in window.windowTitle()
        assert not window.close() and len(asked) == 1
    session.autosave.save()
    settle()
    assert SavedStudy.open(folder).work.areas and "not saved" not in window.windowTitle()


def test_missing_images_are_relinked(window, settle, folder, study, tmp_path):
    window.session.step(1)
    window.session.opener.close_all()
    study.rename(tmp_path / "moved")
    assert settle(folder).dataset is None and list(window.banner.buttons) == ["Relink…"]
    window.session.opener.relink(tmp_path / "moved")
    assert len(settle().ranking.names) == 4 and window.session.selected.name == "b-all.png"
    assert not window.banner.isVisible()


def cut_short(table):
    table.write_text("\n".join(table.read_text().splitlines()[:4]))


@pytest.mark.parametrize("damage", [cut_short, Path.unlink])
def test_a_dropped_image_costs_a_study_none_of_its_fixations(window, settle, folder, study, tmp_path, damage):
    damage(study / "gaze.csv")
    Image.new("L", (160, 120)).save(tmp_path / "new.png")
    assert len(settle(tmp_path / "new.png").dataset.stimuli) == 5
    window.session.opener.close_all()
    saved = SavedStudy.open(folder).dataset()
    assert (len(saved.stimuli), saved.fixation_count) == (5, 24)


def test_an_import_that_holds_less_is_confirmed_first_and_can_be_undone(window, settle, folder, study, qtbot):
    cut_short(study / "gaze.csv")
    dialog = open_import(window.context)
    settle()
    dialog.accept()
    assert settle().dataset.fixation_count == 24 and "21 of the study's 24" in window.banner.text.text()
    window.banner.buttons["Remove them"].click()
    settle().autosave.save()
    assert settle().dataset.fixation_count == SavedStudy.open(folder).dataset().fixation_count == 3
    RestoreDialog(window.context).accept()
    assert settle().dataset.fixation_count == SavedStudy.open(folder).dataset().fixation_count == 24


def test_reopening_an_image_folder_offers_its_autosaved_study(window, settle, study):
    settle(study).areas.put("a-half.png", [SQUARE])
    settle().opener.close_all()
    assert settle(study).areas.by_image == {}
    window.banner.buttons["Open that study"].click()
    assert settle().areas.by_image == {"a-half.png": (SQUARE,)}


def test_gaze_and_areas_are_scaled_to_a_larger_copy_on_request(window, settle, folder, study):
    window.session.areas.put("a-half.png", [SQUARE])
    window.session.opener.close_all()
    Image.open(study / "a-half.png").resize((320, 240)).save(study / "a-half.png")
    assert "a-half.png" not in settle(folder).dataset.fixations
    window.banner.buttons["Scale them with the picture"].click()
    assert settle().dataset.fixations["a-half.png"].x[0] == 220
    assert window.session.areas.on("a-half.png")[0].box == (200, 40, 260, 100)


def test_a_copy_is_exported_for_sharing(window, settle, folder, tmp_path):
    dialog = ShareDialog(window.context)
    dialog.folder.text.setText(str(tmp_path / "copy"))
    dialog.key.setChecked(True)
    dialog.accept()
    settle()
    assert SavedStudy.open(tmp_path / "copy").dataset().viewers == {f"viewer0{n}" for n in range(1, 5)}
    assert (tmp_path / "copy key.csv").read_text().startswith("subject,shared_as\ns0,viewer0")


def test_an_export_cannot_replace_the_study_or_its_data(window, settle, folder, study, monkeypatch):
    for path in (folder / "study.json", study / "gaze.csv", study / "a-half.png"):
        before = path.read_bytes()
        monkeypatch.setattr(file_actions, "ask_save_path", lambda *_, path=path: path)
        file_actions.save_view(window.context)
        settle()
        assert "Choose another name" in window.banner.text.text() and path.read_bytes()[:40] == before[:40]


def test_a_dropped_second_export_of_the_same_trials_is_added_only_on_request(window, settle, folder, tmp_path):
    (tmp_path / "again.csv").write_text("image,subject,x,y\na-half.png,s0,150,110\na-half.png,s0,120,70")
    assert settle(tmp_path / "again.csv").dataset.fixation_count == 24 and "gaze of s0" in window.banner.text.text()
    window.banner.buttons["Add it as further trials"].click()
    assert settle().dataset.fixation_count == 26
