import json
import os
import subprocess
import sys

from PIL import Image

from salengine import diagnostics, system_libraries
from salengine.models.rarity import rare


def findings(cli, *options):
    code, out, _ = cli("doctor", "--json", *options)
    return code, {one["subject"]: one for one in json.loads(out)}


def test_a_sound_installation_has_no_problem(cli, monkeypatch):
    monkeypatch.setattr(system_libraries, "_loads", lambda library: True)
    code, found = findings(cli, "--device", "cpu", "--precision", "float32")
    assert (code, [one for one in found.values() if not one["fine"]]) == (0, [])
    assert found["Device"]["text"].startswith("cpu, float32")


def test_each_problem_is_named_and_the_other_checks_go_on(cli, tmp_path, monkeypatch):
    (tmp_path / "vgg16.tv_in1k.safetensors").write_bytes(b"cut off")
    (tmp_path / "file").touch()
    monkeypatch.setenv("SALSTUDIO_HOME", str(tmp_path / "file" / "home"))
    monkeypatch.setattr(system_libraries, "_loads", lambda library: "cursor" not in library)
    code, found = findings(cli, "--weights-folder", tmp_path)
    assert code == 1 and found["Shipped model"]["fine"]
    assert "damaged" in found["Weights for DeepRARE"]["text"] and "cannot write" in found["Data folder"]["text"]
    assert sys.platform != "linux" or "libxcb-cursor" in found["System libraries"]["text"]


def test_help_does_not_import_torch():
    script = "import sys, atexit, salengine.cli as c; atexit.register(lambda: print('torch' in sys.modules)); c.main()"
    printed = subprocess.check_output([sys.executable, "-c", script, "--help"], text=True)
    assert "doctor" in printed and printed.endswith("False\n")


def test_the_benchmark_notices_a_device_whose_maps_differ(cli, monkeypatch):
    monkeypatch.setattr(diagnostics, "_BENCHMARKED", {"rare": 0})
    monkeypatch.setattr(diagnostics, "_detectors", str)
    sound = findings(cli, "--benchmark")[1]["Benchmark of rare"]
    assert sound["fine"] and "ms an image" in sound["text"] and "r is at least 1.0000" in sound["text"]

    def upside_down_unless_float32(image, correct=rare.rare):
        return correct(image if os.environ["SALSTUDIO_PRECISION"] == "float32" else image[::-1])

    monkeypatch.setattr(rare, "rare", upside_down_unless_float32)
    code, found = findings(cli, "--benchmark")
    assert code == 1 and "DIFFER" in found["Benchmark of rare"]["text"] and "SALSTUDIO_PRECISION" not in os.environ


def test_redirected_output_holds_any_name_under_a_windows_code_page(tmp_path):
    Image.new("RGB", (40, 30)).save(tmp_path / "Łódź.png")
    command = [sys.executable, "-m", "salengine", "predict", tmp_path, "--model", "centerbias", "--out", tmp_path / "o"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert printed.decode("utf-8").strip() == str(tmp_path / "o" / "Łódź.npy")
