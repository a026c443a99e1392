import json
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image
from scipy.special import logsumexp

KEYS = ("ig", "auc", "sauc", "nss", "cc", "kld", "sim")


def test_predict_writes_log_densities_raw_maps_and_overlays(cli, spots, tmp_path):
    code, out, _ = cli(
        "predict", spots / "spots00.png", spots / "spots01.png", "--model", "rare", "--out", tmp_path, "--overlay"
    )
    density = np.load(tmp_path / "spots01.npy")
    assert code == 0 and out.split() == [str(tmp_path / "spots00.npy"), str(tmp_path / "spots01.npy")]
    assert density.shape == (90, 120) and logsumexp(density) == pytest.approx(0, abs=1e-4)
    assert Image.open(tmp_path / "spots01.overlay.jpg").size == (120, 90)
    cli("predict", spots / "spots01.png", "--model", "rare", "--out", tmp_path, "--raw")
    raw = np.load(tmp_path / "spots01.npy")
    assert raw.min() >= 0 and np.asarray(Image.open(spots / "spots01.png"))[..., 0].flat[raw.argmax()] > 200


def test_predictions_read_back_as_maps_even_where_names_collide(cli, spots, tmp_path):
    for index, name in enumerate(("a/x.png", "b/x.png", "b/y.png", "b/y.bmp")):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.open(spots / f"spots0{index}.png").save(tmp_path / "in" / name)
    _, out, _ = cli("predict", tmp_path / "in", "--model", "rare", "--out", tmp_path / "one")
    assert len(set(out.split())) == 4
    assert cli("predict", tmp_path / "in", "--model", f"maps:{tmp_path / 'one'}", "--out", tmp_path / "two")[0] == 0
    for path in (tmp_path / "one").iterdir():
        np.testing.assert_allclose(np.load(tmp_path / "two" / path.name), np.load(path), atol=1e-4)


def test_a_broken_image_costs_only_itself(cli, spots, tmp_path):
    shutil.copy(spots / "spots00.png", tmp_path)
    (tmp_path / "cut.png").write_bytes((spots / "spots01.png").read_bytes()[:200])
    code, _, err = cli("predict", tmp_path, "--model", "rare", "--out", tmp_path / "out")
    assert code == 2 and "cut.png" in err and [path.name for path in (tmp_path / "out").iterdir()] == ["spots00.npy"]
    code, _, err = cli("export", tmp_path, "--model", "rare", "--out", tmp_path / "all.hdf5")
    assert code == 2 and "cut.png" in err and not (tmp_path / "all.hdf5").exists()


def test_evaluate_as_json(cli, spots, names):
    code, out, _ = cli("evaluate", spots, "--model", names["good"], "centerbias", "--json")
    found = json.loads(out)
    good, [pair] = found["models"][names["good"]], found["comparisons"]
    assert code == 0 and list(found["models"]) == [names["good"], "centerbias"] and len(good["per_image"]) == 16
    for key in KEYS:
        assert good[key] == pytest.approx(np.mean([row[key] for row in good["per_image"].values()]))
        assert good["raw"][key] == pytest.approx(np.mean([row["raw"][key] for row in good["per_image"].values()]))
        assert good["intervals"][key][0] < good[key] < good["intervals"][key][1]
    assert pair["ig"]["interval"] == pytest.approx(good["intervals"]["ig"]) and pair["ig"]["p_adjusted"] < 0.001
    assert found["floor"]["ig"] == 0 < found["gold"]["ig"]


def test_evaluate_as_tables(cli, spots, names):
    code, out, _ = cli("evaluate", spots, "--model", names["truth"], "rare", "--split", "test", "--per-image", "--raw")
    assert code == 0 and all(word in out for word in ("gold standard", "spots04.png", "Uncalibrated", "Paired"))
    assert "spots01.png" not in out


def test_one_image_with_one_fixation(cli, spots, tmp_path):
    shutil.copy(spots / "spots00.png", tmp_path)
    (tmp_path / "gaze.csv").write_text("image,x,y\nspots00.png,5,5")
    found = json.loads(cli("evaluate", tmp_path, "--model", "rare", "centerbias", "--json")[1])
    assert found["gold"] is None and found["models"]["rare"]["sauc"] is None and found["models"]["rare"]["auc"] < 0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("evaluate", "--model", "deeprar"), "deeprare-noface"),
        (("evaluate", "--model", "rare", "--split", "val"), "test, train"),
        (("evaluate", "--model", "maps:nowhere"), "no folder"),
        (("evaluate", "--model", "rarity:../x"), "timm backbone"),
        (("tune", "--model", "centerbias", "--out", "x.json"), "density of its own"),
        (("tune", "--model", "rare", "--out", "x.txt"), ".json"),
        (("export", "--model", "rare", "--out", "x.txt"), ".hdf5"),
    ],
)
def test_mistakes(cli, spots, arguments, message):
    code, out, err = cli(arguments[0], spots, *arguments[1:])
    assert (code, out) == (2, "") and message in err.splitlines()[-1]


def test_a_tuned_calibration_is_exported(cli, spots, names, tmp_path):
    assert cli("tune", spots, "--model", names["good"], "--out", tmp_path / "good.json")[0] == 0
    assert (
        cli("export", spots, "--split", "test", "--model", tmp_path / "good.json", "--out", tmp_path / "a.zip")[0] == 0
    )
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        found, truth = np.load(archive.open("spots04.npy")), np.load(spots.parent / "truth" / "spots04.npy")
        assert len(archive.namelist()) == 4 and (np.exp(truth) * (truth - found)).sum() < 0.1


def test_errors_by_the_users_regions(cli, spots, names, tmp_path):
    for index in range(16):
        (tmp_path / f"spots{index:02}").mkdir()
        red = np.asarray(Image.open(spots / f"spots{index:02}.png"))[..., 0] > 200
        Image.fromarray(red).save(tmp_path / f"spots{index:02}" / "ball.png")
    arguments = "errors", spots, "--model", names["noise"], names["truth"], "--regions", tmp_path
    found = json.loads(cli(*arguments, "--json")[1])
    assert found["lost_bits"]["losses"][0]["concept"] == "ball" and found["ahead"] == [] and len(found["behind"]) == 8
    assert "falls short on ball" in cli(*arguments)[1]


def test_a_tuned_model_is_scored_only_on_images_that_it_was_not_tuned_on(cli, spots, tmp_path):
    assert cli("tune", spots, "--model", "rare", "--out", tmp_path / "mine.json")[0] == 0
    [model] = json.loads(cli("evaluate", spots, "--model", tmp_path / "mine.json", "--json")[1])["models"].values()
    held_out = {name for name, scores in model["per_image"].items() if not scores["trained_on"]}
    assert held_out == {"spots00.png", "spots04.png", "spots08.png", "spots12.png"} and model["images"] == 4
