"""What models are called, on screen and on paper."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ..models.catalogue import model_titles

if TYPE_CHECKING:
    from ..evaluation.results import Evaluation


def titled_notes(evaluation: Evaluation) -> list[str]:
    """Its notes, with titles in place of the names that the command line takes."""
    titles = model_titles(evaluation.models)
    return replace(evaluation, models={titles[name]: result for name, result in evaluation.models.items()}).notes()
