import subprocess
import sys

import pytest

from salengine import system_libraries
from salstudio import launch

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems need no libraries")

START = """
import sys, time
from PySide6.QtCore import QTimer
from salstudio import launch, window

def show(self, show=window.Window.show):
    show(self)
    print(self.isVisible(), [m for m in ("torch", "cv2", "scipy", "pandas", "numba", "matplotlib") if m in sys.modules])

    def endless(progress):
        progress.publish(None)
        while True:
            progress.check()
            time.sleep(0.01)

    self.session.jobs.submit(endless, title="Endless", published=lambda _: QTimer.singleShot(300, self.quit))

window.Window.show = show
sys.exit(launch.main([]))
"""


def test_the_window_comes_before_the_heavy_libraries_and_closes_cleanly_during_a_job():
    ended = subprocess.run([sys.executable, "-c", START], capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stdout) == (0, "True []\n")
    assert not any(word in ended.stderr for word in ("Traceback", "deleted", "QThread", "QObject")), ended.stderr


@linux_only
def test_missing_libraries_give_the_install_command(monkeypatch, capsys):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(system_libraries, "_loads", lambda library: "cursor" not in library)
    monkeypatch.setattr(system_libraries.shutil, "which", lambda name: name == "apt-get")
    assert launch.main([]) == 2
    assert "sudo apt-get install -y libxcb-cursor0\n" in capsys.readouterr().err


@linux_only
def test_no_display_gives_a_message(monkeypatch, capsys):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert launch.main([]) == 2
    assert "no display" in capsys.readouterr().err
