"""Weights that ship inside another package."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

from ...errors import UserError


def packaged_file(package: str, name: str) -> Path:
    """Found without importing the package, which may want libraries that we do without."""
    spec = find_spec(package)
    path = Path(spec.origin).parent / name if spec and spec.origin else None
    if path is None or not path.is_file():
        raise UserError(f"The weights {name} of the {package} package are missing. Install Saliency Studio again.")
    return path
