"""What this computer is fast at, found without the seconds that importing torch takes."""

from __future__ import annotations

import ctypes
import platform
import sys
from functools import cache
from pathlib import Path

_APPLE_SILICON = sys.platform == "darwin" and platform.machine() == "arm64"


def has_bfloat16() -> bool:
    """Whether the CPU computes in it. Elsewhere torch only emulates it, slowly."""
    return "avx512bf16" in _features()


def has_int8() -> bool:
    """Whether the CPU has instructions for dot products of bytes."""
    return _APPLE_SILICON or not _features().isdisjoint({"avx512vnni", "avxvnni", "dotprod"})


@cache
def may_have_gpu() -> bool:
    """False if there is no driver that torch could use: Apple's, AMD's or NVIDIA's."""
    if _APPLE_SILICON or Path("/dev/kfd").exists():
        return True
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


@cache
def _features() -> frozenset[str]:
    """By LLVM's names for them."""
    from llvmlite.binding import get_host_cpu_features

    try:
        return frozenset(name for name, present in get_host_cpu_features().items() if present)
    except RuntimeError:  # LLVM cannot list them on every system.
        return frozenset()
