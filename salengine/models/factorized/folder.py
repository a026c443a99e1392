"""A trained model on disk: `model.json` beside `weights.safetensors`."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ...errors import UserError
from ...files import read_json, refuse_newer, replacing, write_json
from ...words import counted
from .architecture import Architecture

if TYPE_CHECKING:
    from .prior import Prior

FORMAT = 2
CARD = "model.json"
WEIGHTS = "weights.safetensors"
ALIGNMENT = "alignment.safetensors"
SCANPATH = "scanpath.safetensors"
_ENCODER = "encoder."


@dataclass(frozen=True, eq=False)
class Card:
    """All that `model.json` says, which is enough to list a model."""

    title: str
    architecture: Architecture
    training_images: Mapping[str, tuple[str, ...]]
    """By data set, a fingerprint of each image whose fixations were learned from. See `training_images.py`."""
    recipe: Mapping[str, Any] = field(default_factory=dict)
    scores: Mapping[str, Any] = field(default_factory=dict)

    def summary(self) -> str:
        network = self.architecture
        head = f"{network.bases} bases" if network.bases else "a plain read-out"
        sets = " and ".join(f"{name} ({len(images)} images)" for name, images in self.training_images.items())
        return f"{network.name} at {network.size} px with {head}, trained on {sets}."

    def results(self) -> str:
        """Its held-out scores in a sentence or two, if it has any."""
        try:
            if adapted := self.scores.get("adaptation"):
                return "Adapting took held-out IG from {before:.3f} to {after:.3f} bit.".format_map(adapted)
            rows = self.scores.get("validation", {}).items()
            return " ".join(
                f"On {counted(r['images'], 'held-out image')} of {n}: IG {r['ig']:.3f} bit, NSS {r['nss']:.2f}."
                for n, r in rows
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            return "Its scores cannot be read."


@dataclass(frozen=True, eq=False)
class Trained:
    card: Card
    encoder: Mapping[str, NDArray]
    """The state of everything before the head, without a frozen backbone."""
    bases: NDArray[np.float32] | None
    """(N, C), or None for a plain read-out."""
    weights: NDArray[np.float32]
    """W_sal, one for each basis; for a plain read-out, one for each channel."""
    priors: tuple[Prior, ...]
    """The first serves images of no known data set."""
    term_weights: NDArray[np.float32]
    """With prototypes, one for each of the cues and then one for the unexplained part. Otherwise it is empty."""


def is_model(folder: Path) -> bool:
    return (folder / CARD).is_file()


def save_model(trained: Trained, folder: Path) -> str:
    """Write a model, and return its weights' digest. The card goes last, so a folder with one is whole."""
    arrays = {_ENCODER + name: value for name, value in trained.encoder.items()}
    arrays |= {"weights": trained.weights, "term_weights": trained.term_weights}
    arrays |= {f"centre_bias.{index}": prior.centre_bias for index, prior in enumerate(trained.priors)}
    if trained.bases is not None:
        arrays["bases"] = trained.bases
    content = save({name: np.ascontiguousarray(value) for name, value in arrays.items()})
    with replacing(folder / WEIGHTS, own=True) as temporary:
        temporary.write_bytes(content)
    digest = hashlib.sha256(content).hexdigest()
    card = asdict(trained.card)
    images = card.pop("training_images")
    priors = [{"name": p.name, "blur": p.blur, "gain": p.gain, "kind": p.kind} for p in trained.priors]
    write_json(
        folder / CARD,
        {"format": FORMAT, **card, "priors": priors, "weights_sha256": digest, "training_images": images},
        own=True,
    )
    return digest


def read_card(folder: Path) -> Card:
    return _card(folder, _fields(folder))


def read_model(folder: Path) -> tuple[Trained, str]:
    """A model, and its weights' digest."""
    # The window lists models as it starts, and should not wait for OpenCV.
    from ..image_kinds import KINDS
    from .prior import Prior

    fields = _fields(folder)
    card = _card(folder, fields)
    try:
        content = (folder / WEIGHTS).read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        if digest != fields["weights_sha256"]:
            raise UserError(f"{folder / WEIGHTS} is damaged, or belongs to another model. Copy the model again.")
        arrays = load(content)
        priors = tuple(
            Prior(str(p["name"]), float(p["blur"]), float(p["gain"]), arrays[f"centre_bias.{index}"], p.get("kind", ""))
            for index, p in enumerate(fields["priors"])
        )
        if not priors or not all(prior.blur > 0 and np.isfinite(prior.gain) for prior in priors):
            raise ValueError("each prior needs a positive blur and a gain")
        if any(prior.kind not in ("", *KINDS) for prior in priors):
            raise ValueError(f"a prior's kind must be {' or '.join(KINDS)}")
        term_weights = arrays["term_weights"] if card.architecture.prototypes else np.zeros(0, np.float32)
        encoder = {name.removeprefix(_ENCODER): value for name, value in arrays.items() if name.startswith(_ENCODER)}
        if fields["format"] == 1:
            encoder = _with_members_stacked(encoder)
        return Trained(card, encoder, arrays.get("bases"), arrays["weights"], priors, term_weights), digest
    except OSError as error:
        raise UserError(f"Cannot read {folder / WEIGHTS}: {error.strerror}.") from error
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise _damaged(folder, error) from error


def retitle(folder: Path, title: str) -> None:
    write_json(folder / CARD, _fields(folder) | {"title": title}, own=True)


def _with_members_stacked(encoder: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """Format 1 kept each free network under `members.0.`, `members.1.` and so on. Now they are the groups of one."""
    stacked = {name: value for name, value in encoder.items() if not name.startswith("members.")}
    count = len({name.split(".")[1] for name in encoder if name.startswith("members.")})
    for layer in (name.removeprefix("members.0.") for name in encoder if name.startswith("members.0.")):
        stacked[f"free.{layer}"] = np.concatenate([encoder[f"members.{index}.{layer}"] for index in range(count)])
    return stacked


def _fields(folder: Path) -> dict[str, Any]:
    if not is_model(folder):
        raise UserError(f"{folder} is not a model: it has no {CARD}.")
    fields = read_json(folder / CARD)
    version = fields.get("format") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise UserError(f"{folder / CARD} does not describe a Saliency Studio model.")
    refuse_newer(folder, version, FORMAT)
    return fields


def _card(folder: Path, fields: Mapping[str, Any]) -> Card:
    try:
        architecture = Architecture(**fields["architecture"])
        return Card(
            str(fields["title"]),
            replace(architecture, post_hoc=architecture.frozen) if fields["format"] == 1 else architecture,
            {name: tuple(digests) for name, digests in fields["training_images"].items()},
            dict(fields["recipe"]),
            dict(fields["scores"]),
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise _damaged(folder, error) from error


def _damaged(folder: Path, error: Exception) -> UserError:
    return UserError(
        f"The model in {folder} is damaged: {f'{error} is missing' if isinstance(error, KeyError) else error}."
    )
