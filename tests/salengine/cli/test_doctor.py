import json
import subprocess
import sys

from salengine import system_libraries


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
