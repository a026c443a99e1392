"""The window says what the shipped model took an image for."""

import pytest
from pages import shop


@pytest.fixture
def model():
    """The real one, in place of the stand-in of the other tests."""


def test_a_page_is_taken_for_one_until_the_user_says_otherwise(window, settle, tmp_path):
    shop().save(tmp_path / "shop.png")
    session, choice = settle(tmp_path / "shop.png"), window.centre_bias
    assert choice.currentText() == "As a web page"
    choice.setCurrentIndex(choice.findText("Treat as a photograph"))
    choice.activated.emit(0)
    settle()
    assert session.scene.static_map.kind == "photograph"
