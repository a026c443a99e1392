import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QWidget

from salstudio.areas.panel import AreaTools
from salstudio.explore.workspace import Explore
from salstudio.importing.download_dialog import DownloadDialog
from salstudio.rank.workspace import Rank

KEY = Qt.Key


@pytest.fixture
def press(window, settle, study, qtbot):
    """Sends keys to whatever has the focus, and returns what has it afterwards."""
    settle(study)
    with qtbot.waitActive(window):
        window.activateWindow()

    def press(*keys):
        for key in keys:
            qtbot.keyClick(QApplication.focusWidget(), key)
        return QApplication.focusWidget()

    return press


def test_tab_reaches_every_control_of_every_page_and_comes_round(window, press, settle):
    pages = window.workspace(Rank).tabs
    for name, page in [*(("Rank", page) for page in range(pages.count())), *((name, 0) for name in window.workspaces)]:
        window.show_workspace(name)
        pages.setCurrentIndex(page)
        settle()
        window.tabs.setFocus()
        reached = [window.tabs]
        while reached.count(window.tabs) < 2:
            reached.append(press(KEY.Key_Tab))
            assert len(reached) < 200, f"Tab does not come round in {name}."
        controls = (
            one for one in window.findChildren(QWidget) if isinstance(one, QAbstractButton | QComboBox | QLineEdit)
        )
        usable = (one for one in controls if one.isVisible() and one.isEnabled() and one.focusPolicy() & Qt.TabFocus)
        assert {one.focusProxy() or one for one in usable} <= set(reached), (name, page)


def test_the_arrows_move_a_crosshair_that_clicks_and_draws_polygons(window, press, qtbot):
    explore, session = window.workspace(Explore), window.session
    explore.viewer.canvas.setFocus()
    with qtbot.waitSignal(session.image_clicked) as clicked:
        press(*[KEY.Key_Left] * 60, KEY.Key_Return)
    assert clicked.args == [0, 60]
    explore.findChild(AreaTools).toggle("polygon")
    press(KEY.Key_Space, KEY.Key_Right, KEY.Key_Space, KEY.Key_Down, KEY.Key_Space, KEY.Key_Return, KEY.Key_Return)
    [area] = session.areas.on(session.selected.name)
    assert len(area.points) == 3 and area.points[0] == (0, 60)


def test_escape_puts_the_tool_down_wherever_the_focus_is(window, press):
    explore = window.workspace(Explore)
    explore.findChild(AreaTools).toggle("rectangle")
    explore.images.setFocus()
    press(KEY.Key_Escape)
    assert window.session.areas.tool == ""


def test_a_form_starts_at_its_first_field(window):
    dialog = DownloadDialog(window.context)
    dialog.open()
    assert dialog.focusWidget() is dialog.which
    dialog.reject()
