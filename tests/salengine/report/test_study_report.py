"""A report about two groups, whose figures can be worked out by hand."""

import json
import shlex
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from reporting import Page

import salengine as sal
from salengine.comparison.results import Difference, TTest
from salengine.figures.drawing import Drawing
from salengine.figures.grids import Scale, Strip, Tile, grid
from salengine.report.apa import p_text, result_sentence
from salengine.report.commands import data_words

ON_FACE = {"control": (6, 7, 8, 7), "patient": (2, 3, 4, 3)}
"""How many of each viewer's ten fixations lie on the face, in every image. The logo gets none."""
OPTIONS = "--areas", "areas.csv", "--by", "group", "--area", "face", "--offsets", "keep"


@pytest.fixture
def experiment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stimuli").mkdir()
    rows, areas = [], []
    for image in (f"{name}.png" for name in "abc"):
        Image.new("RGB", (120, 90), "grey").save(tmp_path / "stimuli" / image)
        areas.append([image, "face", 10, 10, 30, 30])
        for group, counts in ON_FACE.items():
            for number, count in enumerate(counts):
                for place in range(10):
                    x, y = (20 + place, 25) if place < count else (90 + place, 70)
                    rows.append([image, f"{group}-ann{number}", group, x, y, 200, 250 * place])
    pd.DataFrame(rows, columns=["image", "subject", "group", "x", "y", "duration_ms", "onset_ms"]).to_csv(
        "gaze.csv", index=False
    )
    pd.DataFrame(areas, columns=["image", "name", "left", "top", "width", "height"]).to_csv("areas.csv", index=False)
    study = sal.open_study("stimuli", "gaze.csv", px_per_degree=5, progress=False)
    study.import_areas("areas.csv")
    return study


def compared(study):
    return study.compare("group", areas=["face"], offsets="keep", progress=False)


def test_it_opens_with_the_question_and_gives_the_means_and_the_test_in_apa_style(experiment):
    report = experiment.report(comparison=compared(experiment), progress=False)
    document = report.document
    assert document.title == "Does looking at face differ between control and patient?"
    assert [section.key for section in document.sections] == ["comparison", "heatmaps", "methods", "appendix"]
    # Both SDs are 8.165, so t is 40 / (8.165 * sqrt(2 / 4)), and the margin is 2.447 * 5.774.
    assert (
        "Share of dwell time for face was higher for control (M = 70.0%, SD = 8.2, n = 4) than for patient "
        "(M = 30.0%, SD = 8.2, n = 4), difference = 40.0 percentage points, 95% CI [25.9, 54.1], t(6.0) = 6.93, "
        "p < .001, d = 4.90."
    ) in document.sections[0].prose
    assert report.part("means-dwell_share").shown()[0][:5] == ["face", "control", "4", "70.0", "8.2"]


def test_the_methods_give_group_sizes_and_exclusions_and_leave_hashes_to_the_appendix(experiment):
    experiment.exclude(viewer="patient-ann3", reason="calibration failed")
    sections = experiment.report(comparison=compared(experiment), progress=False).document.sections
    methods, appendix = (section.prose for section in sections[-2:])
    for wanted in (
        "control (n = 4) and patient (n = 3)",
        "1 viewer was excluded (calibration failed)",
        "3 images of 120 × 90 px",
        "face on 3 images",
        "(Clark, 1973; Judd et al., 2012)",
        "https://doi.org/10.1037/a0028347",
    ):
        assert wanted in methods
    assert ("SHA-256" in methods, "SHA-256" in appendix) == (False, True)
    assert "ann3" not in methods + appendix


def test_heat_maps_show_each_groups_own_gaze_on_the_picked_images(experiment):
    report = experiment.report(comparison=compared(experiment), pictures=["c", "a.png"], progress=False)
    with report.part("heat-maps").drawing.drawn(183) as figure:
        texts = [text.get_text() for text in figure.texts]
        _, control, patient = (image.get_array().astype(int).sum(2) for image in figure.axes[0].images[:3])
    assert [text for text in texts if ".png" in text] == ["A   c.png", "B   a.png"]
    assert "face" in texts
    assert control[25, 23] > patient[25, 21]
    assert control[70, 98] < patient[70, 96]


def test_the_printed_command_repeats_the_report_and_names_no_model(experiment, cli, tmp_path):
    data = "stimuli", "--fixations", "gaze.csv", "--px-per-degree", "5"
    assert cli("report", *data, *OPTIONS, "--pictures", "b", "--question", "Why?", "--out", "r.html")[0] == 0
    first = Page(tmp_path / "r.html")
    assert "Leaderboard" not in first.texts
    (tmp_path / "r.html").unlink()
    assert cli(*shlex.split(first.texts[-1])[1:])[0] == 0
    assert Page(tmp_path / "r.html").texts == first.texts
    with_model = json.loads(cli("report", *data, *OPTIONS, "--model", "centerbias", "--examples", 1, "--json")[1])
    assert list(with_model["sections"])[:3] == ["comparison", "heatmaps", "leaderboard"]


def test_a_recording_with_a_personal_name_is_not_named_in_the_command(experiment, tmp_path):
    inputs = replace(experiment.inputs, fixations=(tmp_path / "ann_lee.csv", tmp_path / "all-fixations.tsv"))
    assert data_words(inputs, experiment.work, None)[2:5] == ["RECORDING", "--fixations", "all-fixations.tsv"]


def test_word_output_and_captions_hold_the_text_tables_and_figures(experiment, tmp_path):
    report = experiment.report("r.docx", comparison=compared(experiment), title="<b>&", progress=False)
    word = docx.Document("r.docx")
    assert word.paragraphs[0].text == "<b>&"
    assert [cell.text for cell in word.tables[0].rows[2].cells][:5] == ["face", "patient", "4", "30.0", "8.2"]
    assert [run.text for one in word.paragraphs for run in one.runs if run.italic][:4] == ["p", "M", "SD", "n"]
    assert (len(word.inline_shapes), word.core_properties.author) == (3, "")
    report.save_parts("parts", ["csv"], progress=False)
    captions = (tmp_path / "parts" / "captions.txt").read_text("utf-8").split("\n\n")
    assert [caption[:8] for caption in captions[:4]] == ["Figure 1", "Figure 2", "Figure 3", "Table 1 "]


def test_a_sentence_claims_no_more_than_its_test(experiment):
    comparison = compared(experiment)
    weak = Difference("sky", "", "control", "patient", 0.3, [-0.2, 0.8], 0.21, test=TTest(1.3, 6, 0.21))
    assert "did not differ significantly" in result_sentence(comparison, weak)
    assert "without a test" in result_sentence(comparison, replace(weak, test=None, p_adjusted=None))
    assert [p_text(p) for p in (0.0004, 0.04996, 0.05, 0.21, 1)] == ["< .001", "= .049", "= .050", "= .210", "> .999"]


def test_a_colour_bars_title_is_never_cut_short():
    title = "Which of the two models predicts the fixations there better"
    strips, scales = [Strip("", [Tile(np.zeros((9, 9, 3), np.uint8), "")])], [Scale(title, "inferno", ("0", "1"))] * 3
    with Drawing(lambda width: grid(strips, scales, width)).drawn(89) as figure:
        lines = [text.get_text() for text in figure.texts if text.get_text() not in "01"]
    assert " ".join(reversed(lines)) == " ".join([title] * 3)
