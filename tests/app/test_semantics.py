import numpy as np
import pytest
from PySide6.QtCore import Qt

from salengine.data.inputs import Inputs
from salengine.semantics.concept_examples import own_examples
from salstudio.models import actions
from salstudio.models.align_dialog import AlignDialog
from salstudio.semantics.explain_panel import ExplainPanel
from salstudio.semantics.teach_dialog import TeachDialog
from salstudio.semantics.workspace import Semantics
from salstudio.state.layers import MapLayer


@pytest.fixture
def model(world, monkeypatch):
    monkeypatch.setattr("salstudio.state.session.DEFAULT_MODEL", str(world.aligned))


@pytest.fixture
def session(world, settle, qtbot, window):
    session = settle(world.data)
    qtbot.waitUntil(window.findChild(ExplainPanel).isVisible, timeout=60_000)
    qtbot.wait(1)
    return session


def middle(world, session, shape):
    x0, y0, *_ = world.boxes[session.selected.name][shape]
    return x0 + 21.0, y0 + 21.0


def shown(session):
    return [
        layer for layer in session.scene.layers if isinstance(layer, MapLayer) and session.appearance(layer).visible
    ]


def test_why_here_adds_up_to_the_value_shown(world, window, session):
    panel, (x, y) = window.findChild(ExplainPanel), middle(world, session, "disc")
    session.image_clicked.emit(x + 0.5, y + 0.5)
    [density] = shown(session)
    assert panel.reasons.rows[0].label == "disc"
    assert 2 ** sum(row.bars[0].value for row in panel.reasons.rows) == pytest.approx(
        density.value_at((x + 0.5) / 200, (y + 0.5) / 150), rel=0.01
    )


def test_a_concept_is_shown_and_muted_from_image_to_image(world, window, session, settle, qtbot):
    panel = window.findChild(ExplainPanel)
    qtbot.keyClicks(panel.entry, "Disc")
    qtbot.keyClick(panel.entry, Qt.Key.Key_Return)
    assert [layer.name for layer in shown(session)] == ["Active: Disc"]
    panel.mutes["Disc"].click()
    session.step(1)
    settle()
    qtbot.wait(1)
    [muted], (x, y) = shown(session), middle(world, session, "disc")
    assert muted.value_at(x / 200, y / 150) < 0.5 * session.scene.layers[0].value_at(x / 200, y / 150)
    assert "IG goes from" in panel.what_if.text()
    session.set_model("centerbias")
    settle()
    qtbot.wait(1)
    assert [layer.name for layer in shown(session)] == ["Density"]
    assert panel.isHidden()


def test_any_phrase_is_shown_and_a_mistake_is_taken_back(world, window, session, settle, qtbot):
    panel = window.findChild(ExplainPanel)
    for text in ("blue square", "5000"):
        qtbot.keyClicks(panel.entry, text)
        qtbot.keyClick(panel.entry, Qt.Key.Key_Return)
        settle()
    [overlay] = shown(session)
    on_square, on_disc = (
        overlay.value_at(*np.divide(middle(world, session, s), (200, 150))) for s in ("square", "disc")
    )
    assert on_square > 5 * on_disc
    assert list(panel.selections) == ["blue square"]
    assert "no basis 5000" in panel.what_if.text()


def test_the_unexplained_part_is_muted_from_its_row(world, window, session):
    def unexplained():
        return next(row for row in panel.reasons.rows if row.label == "Unexplained")

    panel = window.findChild(ExplainPanel)
    session.image_clicked.emit(*middle(world, session, "disc"))
    assert unexplained().bars[0].value != 0
    panel.reasons.opened.emit(unexplained())
    panel.mutes["unexplained"].click()
    assert unexplained().bars[0].value == 0


def test_concepts_open_their_bases_and_patches(window, session, settle):
    window.show_workspace("Semantics")
    settle()
    space = window.workspace(Semantics)
    details = space.details
    assert [row.label for row in space.bars.rows] == ["disc", "triangle", "cross", "square"]
    assert (details.title.text(), len(details.examples.pictures), len(details.patches.pictures)) == ("disc", 8, 8)
    assert ": disc" in details.parts.rows[0].label
    details.parts.opened.emit(details.parts.rows[0])
    assert details.title.text().startswith("basis ")
    overlaps = {row.label: row.bars[0].value for row in details.parts.rows}
    assert overlaps["disc"] > 0 and list(overlaps.values()) == sorted(overlaps.values(), reverse=True)
    space.measure.setCurrentIndex(1)
    assert space.bars.rows[0].bars[0].value == space.weights.concepts["disc"].effect
    space.measure.setCurrentIndex(0)
    assert space.bars.rows[-1].bars[0].value == -1
    space.search.setText("rar")
    assert "Held back, being in too few images: rarity (2)" in space.notes.text()
    details.explore.click()
    settle()
    assert shown(session)[0].name == "Active: disc"


def test_a_taught_concept_joins_an_alignment(world, window, session, settle):
    session.set_model(str(world.model))
    window.show_workspace("Semantics")
    settle()
    space = window.workspace(Semantics)
    assert "not aligned" in space.empty_state.title.text()
    teach = TeachDialog(window.context)
    teach.name.setCurrentText("Blob")
    for shape in ("disc", "square", "cross", "triangle"):
        teach.kind.setCurrentIndex(shape != "disc")
        teach.click(*middle(world, session, shape))
    teach.undo()
    settle()
    x, y = middle(world, session, "disc")
    assert teach.likeness.value_at(x / 200, y / 150) > 0.5
    assert [click.example for click in own_examples()["blob"]] == [True, False, False]
    teach.close()
    session.opener.start_with(Inputs(), type(session.dataset)("few", session.dataset.stimuli[:4]))
    actions.align(window.context)
    dialog = window.findChild(AlignDialog)
    for box in dialog.labels.values():
        box.setChecked(False)
    dialog.accept()
    settle()
    blob = space.weights.concepts["blob"]
    assert blob.effect > 1
    assert blob.model_labelled == blob.images >= 3


def test_patches_come_from_the_images_that_are_open_now(window, session, settle, study):
    window.show_workspace("Semantics")
    settle()
    patches = window.workspaces["Semantics"].details.patches
    assert len(patches.pictures) == 8
    session.opener.add([study], alone=True)
    settle()
    assert len(patches.pictures) <= 4
