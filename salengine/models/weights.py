"""Pretrained weights, from the user's weights folder or the Hugging Face hub, checked against their pinned hashes."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

import huggingface_hub as hub
import numpy as np
from huggingface_hub import constants
from safetensors import SafetensorError, safe_open
from tqdm import tqdm

from ..errors import Cancelled, SettingsProblem, WeightsUnavailable
from ..files import sha256
from ..progress import SILENT, Progress
from ..settings import Settings, cache_folder
from .cache import shared_cache
from .pins import PINS, WEIGHTS

VGG16 = "timm/vgg16.tv_in1k"
DETR = "facebook/detr-resnet-50"
OWL_VIT = "google/owlvit-base-patch32"
SAM = "facebook/sam2.1-hiera-tiny"
SIGLIP = "google/siglip-base-patch16-224"


def weights_file(repository: str, progress: Progress = SILENT, filename: str = WEIGHTS) -> Path:
    """The local path of a hub repository's file, downloaded first if this computer has no copy."""
    path = local_weights(repository, filename) or _download(repository, filename, progress)
    pinned = _pinned_digest(repository, filename)
    if pinned and file_digest(path) != pinned:
        # The hub's cache holds links, and would link to the same damaged file again.
        raise SettingsProblem(
            f"{path.resolve()} is damaged or altered: it is not the published {filename} of {repository}. "
            "Delete it, and it is downloaded again."
        )
    return path


def load_weights(
    repository: str, progress: Progress = SILENT, prefix: str = "", framework: str = "pt"
) -> dict[str, Any]:
    """The repository's tensors whose names start with `prefix`, for torch ("pt") or NumPy ("np")."""
    path = weights_file(repository, progress)
    try:
        with safe_open(path, framework) as file:
            return {name: file.get_tensor(name) for name in list(file.keys()) if name.startswith(prefix)}
    except (SafetensorError, OSError) as error:
        raise SettingsProblem(f"The weights in {path} are damaged ({error}). Delete the file and try again.") from error


def weights_digest(repository: str, filename: str = WEIGHTS) -> str | None:
    """The SHA-256 of the file that `weights_file` gives, for the keys of cached results.

    None for a file that has no pin and has not been downloaded yet.
    """
    if pinned := _pinned_digest(repository, filename):
        return pinned
    path = local_weights(repository, filename)
    return file_digest(path) if path else None


def local_weights(repository: str, filename: str = WEIGHTS) -> Path | None:
    """This computer's copy of a hub repository's file, unchecked."""
    name = repository.rpartition("/")[2]
    if folder := Settings.load().weights_folder:
        candidates = [Path(repository, filename), Path(name, filename)]
        if filename.endswith(".safetensors"):
            candidates.append(Path(f"{name}.safetensors"))
        for candidate in candidates:
            if (folder / candidate).is_file():
                return folder / candidate
    if repository in PINS:
        # This is the cache's documented layout. Asking the hub's client would first import its HTTP library.
        snapshots = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots")
        path = snapshots / PINS[repository].revision / filename
        return path if path.is_file() else None
    cached = hub.try_to_load_from_cache(repository, filename)
    return Path(cached) if isinstance(cached, str) else None


def file_digest(path: Path) -> str:
    """The SHA-256 of a large file, which is read again only when it has changed."""
    try:
        status = path.stat()
        return _remembered_digest(path, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    except OSError as error:
        raise SettingsProblem(f"Cannot read the weights in {path}: {error.strerror}.") from error


@lru_cache(maxsize=64)
def _remembered_digest(path: Path, version: str) -> str:
    cache, key = shared_cache(cache_folder() / "digests", 1), f"{path.resolve()!a} {version}"
    if saved := cache.get(key):
        return str(saved["sha256"])
    digest = sha256(path)
    cache.put(key, {"sha256": np.array(digest)})
    return digest


def _pinned_digest(repository: str, filename: str) -> str | None:
    return PINS[repository].sha256.get(filename) if repository in PINS else None


def _download(repository: str, filename: str, progress: Progress) -> Path:
    name = repository.rpartition("/")[2]
    revision = PINS[repository].revision if repository in PINS else "main"
    stage = f"Downloading {name} (MB)"
    progress.update(stage)
    try:
        with _over_plain_http():
            reporter = _reporter(progress, stage)
            return Path(hub.hf_hub_download(repository, filename, revision=revision, tqdm_class=reporter))
    except Cancelled:
        raise
    except Exception as error:  # The hub's client passes on its HTTP library's errors, which vary by version.
        raise WeightsUnavailable(
            f"Cannot download the weights {repository}: {_cause_and_remedy(error)}, or save "
            f"https://huggingface.co/{repository}/resolve/{revision}/{filename} as {name}/{filename} in a folder and "
            "choose that as the weights folder (in Settings, or with --weights-folder)."
        ) from error


def _cause_and_remedy(error: Exception) -> str:
    # The client reports most refusals as a missing local file, with the server's answer as the cause.
    responses = (getattr(one, "response", None) for one in (error, error.__cause__))
    status = next((response.status_code for response in responses if response is not None), None)
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return f"access was refused (HTTP {status}). Check your proxy and firewall, and HF_TOKEN if you have set it"
    if status == HTTPStatus.NOT_FOUND:
        return f"the server has no such file (HTTP {status}). If you have set HF_ENDPOINT, try without it"
    if status is not None:
        return f"the server is busy or out of order (HTTP {status}). Try again later"
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return f"{error.strerror}. Check the folder {constants.HF_HUB_CACHE}"
    return "this computer seems offline. Try again when connected"


@contextmanager
def _over_plain_http() -> Iterator[None]:
    """The Xet transport reports progress from threads of its own, and drops the exception that cancels."""
    before = constants.HF_HUB_DISABLE_XET
    constants.HF_HUB_DISABLE_XET = True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_XET = before


def _reporter(progress: Progress, stage: str) -> type:
    """A progress bar for the hub's client that prints nothing, and reports to `progress` in megabytes."""

    class Reporter(tqdm):
        def __init__(self, *arguments: Any, **options: Any):
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            progress.update(stage, int(self.n) >> 20, int(self.total or 0) >> 20)

    return Reporter
