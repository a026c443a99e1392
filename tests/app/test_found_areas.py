from PIL import Image
from PySide6.QtCore import QItemSelectionModel
from skimage import data

from salengine.data.areas import Area
from salengine.study.study import SavedStudy
from salstudio.areas.contact_sheet import ContactSheet
from salstudio.areas.dialogs import FindDialog, RuleDialog


def test_faces_are_found_reviewed_removed_and_brought_back(window, settle, tmp_path):
    Image.fromarray(data.astronaut()[:256]).save(tmp_path / "astronaut.png")
    Image.new("L", (90, 60)).save(tmp_path / "blank.png")
    session = settle(tmp_path)
    dialog = FindDialog(window.context)
    dialog.phrases.setText("eyes")
    dialog.accept()
    face, eyes = settle().areas.on("astronaut.png")
    assert face.contains(224, 124) and eyes.contains(204, 101) and not eyes.contains(224, 146)
    assert SavedStudy.open(session.autosave.folder).work.areas == {"astronaut.png": (face, eyes)}
    sheet = window.findChild(ContactSheet)
    sheet.name.setCurrentText("eyes")
    sheet.shown.setCurrentText("Images that have it")
    sheet.shown.activated.emit(1)
    assert [stimulus.name for stimulus in sheet.stimuli] == ["astronaut.png"] and not sheet.grab().isNull()
    sheet.list.selectionModel().select(sheet.list.model().index(0), QItemSelectionModel.SelectionFlag.Select)
    sheet.remove()
    assert session.areas.on("astronaut.png") == (face,)
    session.areas.undo()
    sheet.list.activated.emit(sheet.list.model().index(0))
    assert settle().areas.on("astronaut.png") == (face, eyes) and session.areas.tool == "select"


def test_a_margin_lets_near_fixations_count(window, settle, study):
    # Half of the fixations on this image lie 10 to 13 px to the right of the area, and a degree is 24 px.
    session = settle(study)
    session.areas.put("a-half.png", [Area("Left", "rectangle", ((80, 20), (100, 50)))])
    assert settle().areas.measures["a-half.png"]["Left"].observed_share == 0
    dialog = RuleDialog(window.context)
    dialog.margin.setValue(0.75)
    dialog.accept()
    assert settle().areas.measures["a-half.png"]["Left"].observed_share == 0.5


def test_a_name_in_another_case_joins_the_area(window, settle, study):
    box = ((80, 20), (100, 50))
    settle(study).areas.put("a-half.png", [Area("Face", "rectangle", box), Area("face", "ellipse", box)])
    assert list(settle().areas.measures["a-half.png"]) == ["Face"]
