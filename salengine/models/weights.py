"""Pretrained weights, from the user's weights folder or the Hugging Face hub."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

from ..errors import Cancelled, UserError
from ..progress import SILENT, Progress
from ..settings import Settings

VGG16 = "timm/vgg16.tv_in1k"
DETR = "facebook/detr-resnet-50"
SIGLIP = "google/siglip-base-patch16-224"
_WEIGHTS = "model.safetensors"


def local_weights(repository: str, filename: str = _WEIGHTS) -> Path | None:
    """This machine's copy of a hub repository's file."""
    name = repository.rpartition("/")[2]
    if folder := Settings.load().weights_folder:
        for candidate in (Path(repository, filename), Path(name, filename), Path(name + Path(filename).suffix)):
            if (folder / candidate).is_file():
                return folder / candidate

    import huggingface_hub as hub

    return Path(cached) if isinstance(cached := hub.try_to_load_from_cache(repository, filename), str) else None


def weights_file(repository: str, progress: Progress = SILENT, filename: str = _WEIGHTS) -> Path:
    """The local path of a hub repository's file, downloaded first if this machine has no copy."""
    if path := local_weights(repository, filename):
        return path

    import huggingface_hub as hub

    name = repository.rpartition("/")[2]
    stage = f"Downloading {name} (MB)"
    progress.update(stage)
    try:
        return Path(hub.hf_hub_download(repository, filename, tqdm_class=_reporter(progress, stage)))
    except Cancelled:
        raise
    except Exception as error:  # The hub client passes on its HTTP library's errors, which vary by version.
        reason = error.strerror if isinstance(error, OSError) and error.strerror else "this computer seems offline"
        raise UserError(
            f"Cannot download the weights {repository}: {reason}. Try again when connected, or save "
            f"https://huggingface.co/{repository}/resolve/main/{filename} as {name}/{filename} in a folder and choose "
            "that as the weights folder (in Settings, or with --weights-folder)."
        ) from error


def load_weights(repository: str, progress: Progress = SILENT, prefix: str = "") -> dict[str, Any]:
    """The repository's tensors whose names start with `prefix`."""
    from safetensors import SafetensorError, safe_open

    path = weights_file(repository, progress)
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name) for name in list(file.keys()) if name.startswith(prefix)}
    except (SafetensorError, OSError) as error:
        raise UserError(f"The weights in {path} are damaged ({error}). Delete the file and try again.") from error
    if not tensors:
        raise UserError(f"{path} does not hold the weights of {repository}.")
    return tensors


def _reporter(progress: Progress, stage: str) -> type:
    from tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *arguments: Any, **options: Any):
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            progress.update(stage, int(self.n) >> 20, int(self.total or 0) >> 20)

    return Reporter
