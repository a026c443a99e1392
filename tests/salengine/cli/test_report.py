import json
import shlex
from contextlib import closing
from dataclasses import replace

import pytest
from reporting import IMAGES, Page, made_up_comparison, pdf_pages, write_experiment

from salengine.report.outline import Outline
from salengine.study.study import SavedStudy


@pytest.fixture
def experiment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_experiment(tmp_path)


def test_a_report_has_evaluates_figures_and_its_own_command_repeats_it(experiment, cli, tmp_path):
    scoring = "my data", "--model", "maps:good", "centerbias"
    assert cli("report", *scoring, "--examples", 1, "--out", "out/r.html")[:2] == (0, "out/r.html\n")
    page, scores = (
        Page(tmp_path / "out/r.html"),
        json.loads(cli("evaluate", *scoring, "--json")[1])["models"]["maps:good"],
    )
    assert all(f"{scores[metric]:.3f}" in page.texts for metric in ("ig", "auc", "nss", "kld"))
    assert max(scores["per_image"], key=lambda name: scores["per_image"][name]["ig"]) in page.texts
    assert str(tmp_path) not in page.source
    (tmp_path / "out/r.html").unlink()
    assert cli(*shlex.split(page.texts[-1])[1:])[0] == 0
    assert Page(tmp_path / "out/r.html").texts == page.texts


def test_every_kind_of_figure_of_an_aligned_model_and_a_comparison(world, cli, tmp_path):
    arguments = world.data, "--model", world.aligned, "--by", "group", "--examples", 1, "--paper", "Letter"
    code, out, _ = cli("report", *arguments, "--out", tmp_path / "r.pdf", "--json")
    keys = {key for section in json.loads(out)["sections"].values() for key in section["parts"]}
    assert code == 0
    assert keys >= {"leaderboard-bars", "difference-histograms", "best", "successes", "failures", "concept-effects"}
    assert keys >= {
        "concept-weights",
        "categories",
        "gains",
        "condition-effects",
        "difference-maps",
        "cross-prediction",
    }
    text = " ".join(pdf_pages(tmp_path / "r.pdf"))
    assert all(
        words in text for words in ("Polarity", "tested over viewers", "triangle other calm keen", "was trained on")
    )


def test_a_study_gives_its_scores_its_outline_and_its_comparison(world, cli, tmp_path, monkeypatch):
    assert cli("study", tmp_path / "s", "--from", world.data, "--model", world.aligned)[0] == 0
    outline = Outline(("comparison", "leaderboard"), {"title": "Mine", "gains": "My caption"})
    kept = {"Report": {"outline": outline.as_json()}, "Compare": {"result": made_up_comparison().as_json()}}
    with closing(SavedStudy.open(tmp_path / "s", writing=True)) as study:
        study.save(replace(study.work, view={**study.work.view, "workspaces": kept}))
    monkeypatch.setattr("salengine.evaluation.scoring.evaluate", lambda *_, **__: pytest.fail("It was scored again."))
    code, out, _ = cli("report", tmp_path / "s", "--json")
    made = json.loads(out)
    assert (code, made["title"], list(made["sections"])) == (0, "Mine", ["comparison", "leaderboard"])
    assert made["sections"]["comparison"]["parts"]["gains"] == "My caption"
    with pytest.raises(pytest.fail.Exception, match="scored again"):
        cli("report", tmp_path / "s", "--where", "group=keen", "--json")


def test_single_figures_and_tables(experiment, cli, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(made_up_comparison().as_json()))
    common = "report", experiment[0], "--model", experiment[1], "--comparison", "c.json", "--sections", "comparison"
    assert "cross-prediction" in cli(*common, "--list")[1]
    assert cli(*common, "--only", "gains", "--width", "single", "--out", "g.svg")[0] == 0
    assert ("width", "252.283465pt") in Page(tmp_path / "g.svg").attributes
    code, out, _ = cli(*common, "--parts", "parts", "--formats", "xlsx", "tex")
    assert (code, len(out.splitlines())) == (0, 9)
    assert sorted(out.split()) == sorted(f"parts/{path.name}" for path in (tmp_path / "parts").iterdir())


def test_one_image_with_areas_is_one_page_with_the_areas_measures(world, cli, tmp_path):
    x0, y0, *_ = world.boxes["scene29.png"]["disc"]
    (areas := tmp_path / "areas.csv").write_text(
        f"image,name,left,top,width,height\nscene29.png,標識,{x0},{y0},42,42", "utf-8"
    )
    common = world.data / "scene29.png", "--model", world.aligned, "--areas", areas
    assert cli("report", *common, "--out", tmp_path / "r.pdf")[0] == 0
    [text] = pdf_pages(tmp_path / "r.pdf")
    predicted = float(cli("areas", *common)[1].splitlines()[1].split(",")[3])
    assert f"標識 5.9% {predicted:.1%}" in text
    assert "Why the peak" in text


def test_images_without_fixations_get_predictions(experiment, cli):
    (experiment[0] / "gaze.csv").unlink()
    code, out, err = cli(
        "report", experiment[0], "--model", experiment[1], "--sections", "leaderboard", "examples", "--list"
    )
    assert (code, out.split()[-3]) == (0, "predictions")
    assert "“Leaderboard” is left out: it needs fixations." in err


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "--out FILE"),
        (["--out", "r.odt"], ".html or .pdf or .docx"),
        (["--out", "r.pdf", "--by", "colour"], "colour"),
        (["--out", "r.pdf", "--levels", "a"], "go with --by"),
        (["--out", "r.pdf", "--image", "nope.png"], "No image"),
        (["--out", "r.pdf", "--examples", 99], "1 to 12"),
        (["--out", "r.pdf", "--comparison", "my data/gaze.csv"], "not valid JSON"),
        (["--out", "r.pdf", "--outline", "none.json"], "Cannot read"),
        (["--out", "r.svg", "--only", "nope"], "leaderboard-bars"),
        (["--out", "r.svg", "--only", "best", "--width", "nan"], "between 80 and 400"),
        (["--out", "my data/gaze.csv/r.pdf", "--sections", "methods"], "Cannot write"),
        (["--out", "my data/gaze.csv", "--only", "leaderboard-table"], "part of the data"),
        (["--out", f"my data/{IMAGES[0]}", "--only", "best"], "part of the data"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(experiment, cli, tmp_path, options, said):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before, (code, out, err) = files(), cli("report", experiment[0], "--model", experiment[1], *options)
    assert (code, out, files()) == (2, "", before)
    assert said in err
