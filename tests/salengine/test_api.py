"""The public API, as a notebook uses it."""

import gc
import json
import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import salengine as sal

HEIGHT, WIDTH = 48, 64


@pytest.fixture
def stimuli(tmp_path):
    """Six grey images, each with a white square in which every fixation lies. Returns the folder and the gaze."""
    (folder := tmp_path / "stimuli").mkdir()
    rows, random = [], np.random.default_rng(0)
    for number in range(6):
        pixels, (left, top) = np.full((HEIGHT, WIDTH, 3), 90, np.uint8), (4 + 8 * number, 30 - 5 * number)
        pixels[top : top + 12, left : left + 12] = 255
        Image.fromarray(pixels).save(folder / f"{number}.png")
        for viewer in range(4):
            for x, y in random.uniform(0, 12, (3, 2)):
                rows.append([f"{number}.png", f"v{viewer}", "ab"[viewer % 2], left + x, top + y, 200])
    return folder, pd.DataFrame(rows, columns=["image", "subject", "group", "x", "y", "duration_ms"])


@pytest.fixture
def study(stimuli):
    return sal.open_study(stimuli[0], fixations=stimuli[1], progress=False)


def on_white(image):
    """A log density with 90% of its mass on the white square."""
    white = image[..., 0] == 255
    return np.log(np.where(white, 0.9 / white.sum(), 0.1 / (~white).sum()))


def uniform(image):
    return np.full(image.shape[:2], 1 / (HEIGHT * WIDTH))


def test_importing_the_package_and_opening_images_loads_neither_torch_nor_qt(stimuli):
    program = (
        "import sys, salengine as sal; first = set(sys.modules); sal.open_study(sys.argv[1]); sal.predict;"
        "print(sal.__version__, 'numpy' in first, *sorted({'torch', 'PySide6', 'matplotlib'} & set(sys.modules)))"
    )
    out = subprocess.run([sys.executable, "-c", program, stimuli[0]], capture_output=True, text=True, check=True).stdout
    assert out.split() == [sal.__version__, "False"]


def test_every_public_name_loads_and_is_documented():
    assert {"predict", "open_study", "Study"} <= set(sal.__all__)
    assert [name for name in sal.__all__ if not getattr(sal, name).__doc__] == []


@pytest.mark.parametrize(
    "form",
    [
        str,
        Image.open,
        lambda path: np.array(Image.open(path)),
        lambda path: np.array(Image.open(path)) / 255,
        lambda path: np.array(Image.open(path), np.float32),
        lambda path: np.array(Image.open(path).convert("L")),
        lambda path: np.array(Image.open(path).convert("RGBA")),
        lambda path: np.array(Image.open(path)).transpose(2, 0, 1),
        lambda path: np.array(Image.open(path), np.uint16) * 257,
    ],
)
def test_an_image_in_any_form_gives_the_same_map(stimuli, form):
    result = sal.predict(form(stimuli[0] / "0.png"), on_white)
    assert result.log_density.shape == (HEIGHT, WIDTH)
    assert result.density[30:42, 4:16].sum() == pytest.approx(0.9, abs=1e-5)


def test_the_file_of_an_array_goes_with_its_result():
    result = sal.predict(np.zeros((HEIGHT, WIDTH)), uniform)
    path = result.image.path
    assert path.exists()
    del result
    gc.collect()
    assert not path.exists()


@pytest.mark.parametrize(
    ("image", "said"),
    [
        (np.zeros((4, 5, 6, 3)), "is not an image"),
        (np.linspace(-2, 2.5, 60).reshape(4, 5, 3), "run from -2 to 2.5"),
        (np.full((8, 8), np.nan), "run from nan"),
        (None, "is not an image"),
    ],
)
def test_what_is_no_image_is_refused(image, said):
    with pytest.raises(sal.UserError, match=said):
        sal.predict(image, uniform)


def test_functions_that_give_densities_are_scored_as_they_are(study):
    table = study.evaluate([on_white, uniform], progress=False).to_frame().set_index(["model", "image"])
    lead = table.ig["on_white"] - table.ig["uniform"]
    assert len(lead) == 6
    assert lead.to_numpy() == pytest.approx(math.log2(0.9 / 144 * HEIGHT * WIDTH), abs=1e-4)


def test_a_torch_module_is_calibrated_like_the_function_that_does_the_same(study):
    torch = pytest.importorskip("torch")
    module = torch.nn.Sequential(torch.nn.Conv2d(3, 1, 1, bias=False), torch.nn.Dropout(0.9))
    torch.nn.init.constant_(module[0].weight, 1 / 3)
    scores = study.evaluate({"module": module, "function": lambda image: image.mean(2) / 255}, progress=False)
    means = scores.means().set_index("model")
    assert means.raw_auc["module"] == pytest.approx(1 - 72 / (HEIGHT * WIDTH))
    assert means.ig["module"] == pytest.approx(means.ig["function"], abs=1e-3)
    assert module.training


def test_a_function_that_returns_no_map_is_named(study):
    with pytest.raises(sal.UserError, match=r"lambda returned ndarray of the shape \(48, 64, 3\)"):
        study.evaluate(lambda image: image, progress=False)


def test_the_api_and_the_command_give_the_same_scores_and_p_values(stimuli, study, cli, tmp_path):
    stimuli[1].to_csv(tmp_path / "gaze.csv", index=False)
    options = "--fixations", tmp_path / "gaze.csv", "--where", "group=a", "--model", "rare", "centerbias", "--json"
    printed = json.loads(cli("evaluate", stimuli[0], *options)[1])
    scores = study.filter(where={"group": "a"}).evaluate(["rare", "centerbias"], progress=False)
    assert printed["models"]["rare"]["ig"] == pytest.approx(scores.to_frame().query("model == 'rare'").ig.mean())
    assert printed["comparisons"][0]["ig"]["p_adjusted"] == scores.test("rare", "centerbias").differences["ig"].p
    assert (study.dataset.fixation_count, scores.evaluation.dataset.fixation_count) == (72, 36)


def test_the_centre_bias_joins_the_holm_family_only_if_it_was_asked_for(study):
    def factor(*models):
        difference = study.evaluate(models, progress=False).test("on_white", "uniform").differences["ig"]
        return difference.p_adjusted / difference.p

    assert (factor(on_white, uniform), factor(on_white, uniform, "centerbias")) == (1, pytest.approx(3))


def test_results_print_tabulate_and_plot_with_text_as_text(study, tmp_path):
    name = r"<b>$\oops$"
    scores = study.evaluate({name: on_white}, progress=False)
    assert name in repr(scores)
    assert "&lt;b&gt;" in scores._repr_html_()
    assert "<b>" not in scores._repr_html_()
    assert name in [text.get_text() for text in scores.plot(tmp_path / "scores.png").texts]
    assert Image.open(tmp_path / "scores.png").width > 1000
    first = next(study.predict(on_white, progress=False))
    x, y = first.peak
    assert 4 <= x < 16 and 30 <= y < 42
    assert first.to_frame().query("4 < x < 16 and 30 < y < 42").probability.sum() == pytest.approx(0.9)
    assert first.plot()._repr_png_().startswith(b"\x89PNG")


def test_images_in_memory_make_a_study(stimuli):
    images = {path.name: np.array(Image.open(path)) for path in stimuli[0].iterdir()}
    assert repr(sal.open_study(images, stimuli[1])).startswith("Study of images: 6 images, 72 fixations, 4 viewers.")


def test_progress_is_shown_unless_it_is_turned_off_and_ctrl_c_stops_the_call(study, capsys):
    study.evaluate(uniform, progress=False)
    assert capsys.readouterr().err == ""
    study.evaluate(uniform)
    assert "Scoring uniform" in capsys.readouterr().err
    calls = []

    def interrupted(image):
        calls.append(image)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study.evaluate(interrupted)
    assert len(calls) == 1


def test_a_misspelt_option_lists_the_right_ones(stimuli):
    with pytest.raises(sal.UserError, match=r"no import option named 'sreen'.*screen"):
        sal.open_study(stimuli[0], sreen=(800, 600))
