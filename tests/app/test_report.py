import threading

import openpyxl
import pytest
from PySide6.QtCore import Qt
from reporting import Page, made_up_comparison, pdf_pages

from salengine.data.areas import Area
from salengine.report import result as typesetting
from salstudio.compare.workspace import Compare
from salstudio.rank.workspace import Rank
from salstudio.report.workspace import Report
from salstudio.widgets import file_actions


@pytest.fixture
def report(window, monkeypatch):
    monkeypatch.setattr(window.workspace(Report)._pause, "start", lambda: window.workspace(Report)._redraft())
    return window.workspace(Report)


@pytest.fixture
def shown(window, report, settle, qtbot):
    """Waits for the preview, and gives its text."""

    def wait(*paths):
        settle(*paths)
        window.show_workspace("Report")
        settle()
        return " ".join(pdf_pages(report.pages.pdf)) if report.draft else ""

    return wait


def only(report, *keys):
    for item in report.sections.entries():
        item.setCheckState(
            Qt.CheckState.Checked if item.data(Qt.ItemDataRole.UserRole) in keys else Qt.CheckState.Unchecked
        )


def test_the_preview_is_the_pdf_with_the_windows_results_made_off_the_gui_thread(
    window, report, shown, study, qtbot, monkeypatch
):
    threads, typeset = set(), typesetting.typeset
    monkeypatch.setattr(
        typesetting, "typeset", lambda *given: threads.add(threading.current_thread()) or typeset(*given)
    )
    text = shown(study)
    assert f"{window.session.evaluation.models['default'].means()['ig']:.3f}".replace("-", "−") in text
    assert "b-all.png" in text
    assert "salengine report study --model default --out report.pdf" in text
    assert str(study.parent) not in text
    assert "Areas of interest (empty)" in [item.text() for item in report.sections.entries()]
    qtbot.waitUntil(lambda: 0 in report.pages.pictures, timeout=60_000)
    report.sections.setCurrentRow(8)
    qtbot.waitUntil(lambda: report.draft.places["methods"][0] in report.pages.pictures, timeout=60_000)
    assert threads and threading.main_thread() not in threads


def test_it_follows_the_leaderboard_and_the_comparison(window, report, shown, settle, study):
    settle(study)
    only(report, "leaderboard", "comparison")
    assert "RARE" not in shown()
    window.workspace(Rank).board.add(["rare"])
    window.workspace(Compare).show_comparison(made_up_comparison())
    text = shown()
    assert "RARE" in text
    assert "ASD and TD" in text


def test_edits_reach_the_export_at_once_and_a_study_keeps_them(window, report, shown, settle, study, qtbot, tmp_path):
    settle(study)
    only(report, "leaderboard", "differences")
    shown()
    report.sections.setCurrentRow(2)
    qtbot.keyClick(report.sections, Qt.Key.Key_Down, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(report.title, "<i>A")
    qtbot.keyClicks(report.editor.title, "Mine")
    field = report.editor.captions["leaderboard-bars"]
    field.setPlainText("顔 $a$")
    report.exporter.write_report(tmp_path / "r.html")
    shown()
    assert report.editor.captions["leaderboard-bars"] is field
    texts = Page(tmp_path / "r.html").texts
    assert texts.index("<i>A") < texts.index("Differences between models") < texts.index("Mine") < texts.index("顔 $a$")
    folder, outline = window.session.autosave.folder, report.outline
    window.session.opener.close_all()
    assert report.outline.texts == {}
    assert "顔 $a$" in shown(folder)
    assert (report.outline, report.title.text()) == (outline, "<i>A")


def test_figures_and_tables_export_alone_but_not_over_the_data(
    window, report, shown, settle, study, tmp_path, monkeypatch
):
    settle(study)
    only(report, "leaderboard")
    shown()
    monkeypatch.setattr(file_actions, "ask_save_path", lambda _, __, name, ___: tmp_path / name)
    report.exporter.choices["width"].setCurrentIndex(0)
    report.exporter.choices["tables"].setCurrentIndex(1)
    for key in ("leaderboard-bars", "leaderboard-table"):
        report.editor.export_requested.emit(key)
    before = (study / "gaze.csv").read_bytes()
    report.exporter.write_part("leaderboard-table", study / "gaze.csv")
    settle()
    assert ("width", "252.283465pt") in Page(tmp_path / "leaderboard-bars.svg").attributes
    assert "Saliency Studio" in [
        cell.value for cell in openpyxl.load_workbook(tmp_path / "leaderboard-table.xlsx").active["A"]
    ]
    assert (study / "gaze.csv").read_bytes() == before
    assert "part of the data" in window.banner.text.text()


def test_a_dropped_image_gets_one_page_that_follows_its_areas(window, report, shown, study):
    assert "Predicted" not in shown(study / "b-all.png")
    window.session.areas.load({"b-all.png": (Area("Bright", "rectangle", ((100, 20), (130, 50))),)})
    text = shown()
    assert (report.scope.currentIndex(), report.draft.pages) == (1, 1)
    assert "1 Bright 4.7% 4" in text


def test_it_waits_for_the_scores_and_says_why_there_is_no_report(window, report, shown, study, model, qtbot):
    model.gate.clear()
    window.session.opener.add([study])
    qtbot.waitUntil(lambda: window.session.scoring is not None, timeout=60_000)
    window.show_workspace("Report")
    assert (report.status.text(), report.exporter.buttons[0].isEnabled()) == ("Waiting for the scores…", False)
    only(report, "areas")
    model.gate.set()
    assert shown() == ""
    assert "needs areas of interest" in report.problem.text()
    only(report, "methods")
    assert "SHA-256" in shown()
    assert report.exporter.buttons[0].isEnabled()
