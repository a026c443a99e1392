import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from reporting import AWKWARD, IMAGES, Page, made_up_comparison, pdf_pages

from salengine.comparison.comparison import Comparison
from salengine.data.redaction import without_folders
from salengine.errors import Cancelled, UserError
from salengine.evaluation.leaderboard import leaderboard
from salengine.figures.numbers import number
from salengine.progress import Progress
from salengine.report.composing import Composer
from salengine.report.document import Document, Paragraph, Section
from salengine.report.exporting import missing_characters, write_report
from salengine.report.outline import Outline
from salengine.report.pdf_pages import page_picture, typeset
from salengine.report.provenance import describe_data

SAVED = Path(__file__).with_name("saved-1.json")


def everything(document):
    return " ".join(document.texts())


def test_html_is_one_file_in_which_names_are_text(document, tmp_path, composer):
    write_report(document, tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert all(name in page.texts for name in (*AWKWARD, *IMAGES, "Maps: $poor_<1>$"))
    assert not {"script", "iframe", "img"} & set(page.tags)
    links = [value for name, value in page.attributes if name in ("href", "src", "xlink:href")]
    assert all(link.startswith(("data:", "#")) for link in [*links, *re.findall(r'url\("?([^)]{5})', page.source)])
    assert 'WenQuanYi Micro Hei"; font-weight' in page.source
    assert str(composer.findings.dataset.stimuli[0].path.parents[2]) not in page.source
    assert "someone" not in page.source


def test_a_pdf_has_the_same_text_and_nothing_in_its_margins(document):
    pdf = typeset(document)
    text = " ".join(pages := pdf_pages(pdf.content))
    assert all(name in text for name in (*AWKWARD, *IMAGES[:5]))
    assert all(f"{part.label}." in pages[pdf.places[part.key][0]] for part in document.parts)
    for page in range(pdf.pages):
        inked = page_picture(pdf.content, page, 420).min(2) < 240
        inked[-30:, 190:230] = False  # The page's number.
        assert inked[36:-36, 36:-36].any()
        inked[34:-34, 34:-34] = False
        assert not inked.any(), page


def test_the_leaderboard_has_the_engines_numbers(document, composer):
    best = leaderboard(composer.findings.evaluation).rows[0]
    table = next(part for part in document.parts if part.key == "leaderboard-table")
    shown = dict(zip((column.title for column in table.columns), table.shown()[1], strict=True))
    assert (shown["Model"], shown["Images"]) == ("Maps: good", "8")
    assert [shown["IG"], shown["NSS"]] == [number(best.scores[key].mean) for key in ("ig", "nss")]


def test_examples_are_the_best_and_the_worst_under_their_file_names(document, composer):
    findings = composer.findings
    ranking = findings.evaluation.models[findings.scored[0]].ranking()
    for key, wanted in (("best", ranking[:2]), ("worst", ranking[:-3:-1])):
        with next(part for part in document.parts if part.key == key).drawing.drawn(400) as figure:
            assert [text.get_text() for text in figure.texts if text.get_text() in IMAGES] == wanted


def test_the_methods_tell_what_was_run(document, composer):
    text = everything(document)
    for wanted in (
        "192 fixations",
        "1 fixation dropped",
        "broken.png is not",
        "read from 1 source",
        "the centre bias",
        "https://doi.org/10.1073/pnas.1510393112",
    ):
        assert wanted in text
    dataset = composer.findings.dataset
    backwards = {name: found[::-1] for name, found in reversed(dataset.fixations.items())}
    moved = {name: replace(found, x=found.x // 2) for name, found in dataset.fixations.items()}
    same, other = (describe_data(replace(dataset, fixations=fixations))[-1] for fixations in (backwards, moved))
    assert same == describe_data(dataset)[-1] != other


def test_sections_come_in_the_outlines_order_with_its_words(composer):
    outline = Outline(
        ("methods", "concepts", "leaderboard"), {"title": "T", "methods": " ", "leaderboard-table": "Mine"}
    )
    document = composer.report(outline).edited(outline)
    assert (document.title, [section.title for section in document.sections]) == (
        "T",
        ["Methods", "Leaderboard", "Appendix"],
    )
    assert [(part.label, part.caption[:4]) for part in document.parts] == [("Figure 1", "Info"), ("Table 1", "Mine")]
    assert "It is made up" not in everything(document)
    with pytest.raises(UserError, match=r"would be empty.*aligned"):
        composer.report(Outline(("concepts",)))


def test_a_descriptive_comparison_says_so_and_has_no_p_values(composer):
    findings = replace(composer.findings, compared=made_up_comparison(unit=None))
    document = Composer(findings).report(Outline(("comparison",)))
    cautions = [b.text for b in document.sections[0].blocks if isinstance(b, Paragraph) and b.style == "caution"]
    assert "descriptive" in cautions[0]
    assert not re.search(r"djusted p|\*|lapse", everything(document))
    assert "There are no difference maps" in everything(document)


def test_a_model_that_learned_every_image_gets_no_score(composer):
    findings = composer.findings
    name = findings.scored[0]
    learned = replace(findings.evaluation.models[name], trained_on=frozenset(IMAGES))
    findings = replace(
        findings, models={name: findings.models[name]}, evaluation=findings.evaluation.with_models({name: learned})
    )
    document = Composer(findings).report(Outline(("leaderboard", "differences", "examples", "outcomes")))
    assert [part.key for part in document.parts] == ["leaderboard-table", "predictions"]
    assert "was trained on all of these images" in everything(document)


@pytest.mark.parametrize("paper", ["a4", "letter"])
@pytest.mark.parametrize("image", IMAGES[:3])
def test_one_image_takes_one_page(composer, image, paper):
    command = Paragraph("salengine report " + "folder/" * 20, "command")
    page = composer.page(composer.findings.stimuli[image], [command]).edited(Outline(paper=paper))
    [text] = pdf_pages(typeset(page).content)
    assert image in text
    assert (AWKWARD[0] in text) == (image == IMAGES[0])


def test_long_and_strange_texts_are_kept(composer, tmp_path):
    outline = Outline(("leaderboard",), {"title": "bad \udcff\x00 ก", "leaderboard-bars": "word\n" * 150 + "END"})
    document = composer.report(outline).edited(outline)
    write_report(document, tmp_path / "r.htm")
    assert " ".join(pdf_pages(typeset(document).content)).count("word") == 150
    assert "ก" in Page(tmp_path / "r.htm").text
    assert "lack ก." in missing_characters(document)


def test_cjk_is_drawn_in_a_pdfs_titles():
    one, other = (page_picture(typeset(Document(name, "", [Section("a", "")])).content, 0, 800) for name in "顔猫")
    assert np.any(one != other, 2).sum() > 100


def test_a_stopped_export_leaves_the_old_file(document, tmp_path):
    (path := tmp_path / "report.pdf").write_text("old")
    (stopped := Progress()).cancel()
    with pytest.raises(Cancelled):
        write_report(document, path, stopped)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_folders_leave_notes_even_with_spaces_in_them(tmp_path):
    image = tmp_path / "Ann Lee" / "set 1" / "a.png"
    notes = [f"Cannot read {image}: gone.", f"({image.parents[1] / 'other' / 'b.csv'})", "1/2 of x/y"]
    assert without_folders(notes, [image]) == ["Cannot read a.png: gone.", f"({Path('other', 'b.csv')})", "1/2 of x/y"]


def test_what_the_first_version_saved_still_opens():
    saved = json.loads(SAVED.read_text("utf-8"))
    assert Outline.from_json(saved["outline"]) == Outline(("comparison", "methods"), {"gains": "自閉症"}, 2, "letter")
    compared = Comparison.from_json(saved["compared"])
    assert (compared.condition("TD").gain, compared.origin) == (1.2, ["Made up."])


@pytest.mark.parametrize(
    "saved",
    [
        [],
        {"format": 3},
        {"pictures": [1]},
        {"sections": ["nope"]},
        {"texts": {"a": 1}},
        {"texts": []},
        {"examples": 0},
        {"examples": 1.5},
        {"x": 1},
    ],
)
def test_a_bad_outline_is_refused(saved):
    with pytest.raises(UserError):
        Outline.from_json(saved)


@pytest.mark.parametrize("change", [{"conditions": []}, {"differences": []}, {"prediction": {"ASD": {}}}, {"notes": 3}])
def test_an_incomplete_comparison_is_refused(change):
    with pytest.raises(UserError, match="incomplete"):
        Comparison.from_json({"comparison": made_up_comparison().as_json() | change})
