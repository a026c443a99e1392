"""Writing a report about a study."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..comparison.question import Question
from ..errors import UserError
from ..files import check_outputs, kind_of, read_json
from ..progress import Progress
from ..progress_bars import reporting
from ..report.commands import path_word
from ..report.outline import REPORT_KINDS, Outline
from .arguments import ModelsArgument, PathArgument
from .filtering import Names, listed
from .study_data import StudyData

if TYPE_CHECKING:
    from ..comparison.comparison import Comparison
    from ..evaluation.scoreboard import Scoreboard
    from ..report.result import Report


def report(
    study: StudyData,
    out: PathArgument | None = None,
    models: ModelsArgument | None = None,
    *,
    by: str | None = None,
    comparison: Comparison | Question | PathArgument | None = None,
    scores: Scoreboard | None = None,
    image: str | None = None,
    sections: Sequence[str] | None = None,
    title: str | None = None,
    pictures: Names = (),
    examples: int | None = None,
    paper: str | None = None,
    outline: Outline | PathArgument | None = None,
    split: str | None = None,
    centre_bias: str | None = None,
    calibrate_on: PathArgument | None = None,
    progress: Progress | bool = True,
) -> Report:
    """Make a report: about the study if it has a comparison, and about the models if you name some or it has none.

    A saved study supplies what you leave out, as the window left it.

    Args:
        out: A .pdf, .html or .docx file. Without it, the report is only returned.
        models: The models to show and score, as `evaluate` takes them.
        by: Compare the groups or conditions of this column.
        comparison: In place of `by`, a result of `compare`, or the JSON file that it was saved as.
        scores: A result of `evaluate`, in place of scoring `models` again.
        image: Make one page about the image of this name. A study of one image needs no name.
        sections: The sections to show, in order.
        title: Your question. By default, the title says what was compared.
        pictures: The images on which to show each group's heat map.
        examples: How many images each grid shows.
        paper: "a4" or "letter".
        outline: Sections, titles and captions, as an `Outline` or a JSON file.
        split: Use only this split of the data set's split.csv.
        centre_bias: One of a trained model's centre biases.
        calibrate_on: Calibrate plain maps on these other data.
        progress: See `Study`.
    """
    from ..report.saved_choices import SavedChoices
    from .report_request import ReportRequest

    if out:
        _check_place(Path(out))
    if by and comparison:
        raise UserError("Give either `by`, to make a comparison, or `comparison`, to show one that was made.")
    comparison = Question(by) if by else comparison
    if image and (comparison or sections):
        raise UserError("The page about one image has no sections and no comparison.")
    if not (image or comparison or sections or outline) and len(study.dataset.stimuli) == 1:
        image = study.dataset.stimuli[0].name
    saved = SavedChoices(study.work.view)
    given_whole = isinstance(outline, Outline) and not sections
    if not isinstance(outline, Outline):
        outline = Outline.from_json(read_json(Path(outline))) if outline else saved.outline()
    chosen = tuple(sections) if sections else outline.sections
    if comparison and chosen is not None and "comparison" not in chosen and not given_whole:
        chosen = (*chosen, "comparison")
    outline = replace(outline, sections=chosen, examples=examples or outline.examples, paper=paper or outline.paper)
    request = ReportRequest(
        study, saved, models, comparison, scores, listed(pictures), split, centre_bias, calibrate_on
    )
    with reporting(progress) as progress:
        result = request.compose(outline, image, title, path_word(out or "report.pdf"), progress)
        if out:
            result.save(Path(out), progress)
    return result


def _check_place(out: Path) -> None:
    """All that can be known to be wrong before the long work."""
    kind_of(out, REPORT_KINDS, "A report")
    if out.is_dir():
        raise UserError(f"{out} is a folder. Give the report a file's name.")
    check_outputs([out])
