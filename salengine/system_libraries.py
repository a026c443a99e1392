"""The libraries that Qt needs on Linux. The installer runs this file too, so it uses only the standard library."""

from __future__ import annotations

import ctypes
import shutil
import sys

_MANAGERS = {"apt-get": "install -y", "dnf": "install -y", "pacman": "-S --needed"}
# The package that holds each library, for each manager in turn.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util", "xcb-util"),
    **{
        f"libxcb-{name}.so.{version}": (f"libxcb-{name}{version}", "libxcb", "libxcb")
        for name, version in (("randr", 0), ("shape", 0), ("shm", 0), ("sync", 1), ("xfixes", 0), ("xkb", 1))
    },
}


def missing(x11: bool) -> list[str]:
    """The libraries that cannot be loaded. Those for X11 count only if `x11`."""
    wanted = _ALWAYS | _X11 if x11 else _ALWAYS
    return [library for library in wanted if not _loads(library)] if sys.platform == "linux" else []


def install_command(libraries: list[str]) -> list[str]:
    """To be run as root. Empty if this system's package manager is unknown."""
    for column, (manager, verb) in enumerate(_MANAGERS.items()):
        if shutil.which(manager):
            return [manager, *verb.split(), *sorted({(_ALWAYS | _X11)[library][column] for library in libraries})]
    return []


def advice(libraries: list[str]) -> str:
    command = install_command(libraries)
    cure = f"with:\n\n    sudo {' '.join(command)}\n" if command else "with your package manager."
    return f"Saliency Studio needs system libraries that are missing: {', '.join(libraries)}.\nInstall them {cure}"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
