"""The state of a run, in safetensors files under the model's `checkpoints/`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ..errors import CannotWrite, UserError
from ..files import write_bytes

FOLDER = "checkpoints"


@dataclass(frozen=True, eq=False)
class Checkpoint:
    tensors: Mapping[str, Tensor]
    facts: Mapping[str, Any]

    def part(self, prefix: str) -> dict[str, Tensor]:
        return {name.removeprefix(prefix): value for name, value in self.tensors.items() if name.startswith(prefix)}


def write_checkpoint(checkpoint: Checkpoint, folder: Path, name: str) -> None:
    """If another program holds the earlier checkpoint open, as Windows lets it, that one stays until the next time."""
    path = folder / FOLDER / f"{name}.safetensors"
    tensors = {name: value.detach().cpu().contiguous() for name, value in checkpoint.tensors.items()}
    try:
        write_bytes(path, save(tensors, {"facts": json.dumps(checkpoint.facts)}), own=True)
    except CannotWrite as error:
        if not (isinstance(error.__cause__, PermissionError) and path.exists()):
            raise


def read_checkpoint(folder: Path, name: str) -> Checkpoint | None:
    path = folder / FOLDER / f"{name}.safetensors"
    if not path.exists():
        return None
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in list(file.keys())}
            return Checkpoint(tensors, json.loads(file.metadata()["facts"]))
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"The checkpoint {path} is damaged. Delete its folder to start the run again.") from error
