"""The built-in models, as plain data. A new model is one file and one entry here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    summary: str
    factory: str
    """`module:callable` within this package, called with `options`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    needs: str = ""
    """A package that the user has to install."""

    @property
    def usable(self) -> bool:
        return not self.needs or find_spec(self.needs) is not None


def _blend(name: str, title: str, summary: str) -> Entry:
    """Its cues and their scales are in resources/calibrations."""
    return Entry(name, title, summary, "blend:Blend.shipped", {"name": name})


CATALOGUE = (
    Entry(
        "default",
        "Saliency Studio",
        "Trained on photographs and web pages. The most accurate, and its maps are made of reasons that it can give.",
        "factorized.model:FactorizedModel.shipped",
    ),
    _blend(
        "deeprare",
        "DeepRARE",
        "Rare VGG16 features, and a feature that responds to faces. No weights are learned from gaze.",
    ),
    _blend("deeprare-noface", "DeepRARE without faces", "Rare VGG16 features alone."),
    _blend("deeprare-face", "DeepRARE + faces", "Rare VGG16 features and a face detector."),
    _blend("deeprare-text", "DeepRARE + text", "DeepRARE and a text detector."),
    _blend("deeprare-face-text", "DeepRARE + faces + text", "Rare VGG16 features, and face and text detectors."),
    _blend(
        "deeprare-plus",
        "DeepRARE plus",
        "Rare DINOv2 and VGG16 features, facial landmarks and text. The best model with no weights learned from gaze.",
    ),
    _blend("detectors", "Faces and text alone", "The face and text detectors, with no rarity."),
    Entry(
        "rare",
        "RARE",
        "Rare colours and orientations. It has no network, so it is quick and needs no download.",
        "rarity.rare:Rare",
    ),
    Entry(
        "centerbias",
        "Centre bias",
        "Where people look on average, whatever the image shows. Information gain is measured against it.",
        "centerbias:CenterBias",
    ),
    Entry(
        "deepgaze-i",
        "DeepGaze I",
        "A linear read-out of AlexNet, trained on MIT1003 by Kümmerer, Theis and Bethge.",
        "deepgaze:DeepGaze",
        {"name": "deepgaze-i", "network": "DeepGazeI"},
        "deepgaze_pytorch",
    ),
    Entry(
        "deepgaze-iie",
        "DeepGaze IIE",
        "An ensemble of four backbones, trained on SALICON and MIT1003 by Linardos et al.",
        "deepgaze:DeepGaze",
        {"name": "deepgaze-iie", "network": "DeepGazeIIE"},
        "deepgaze_pytorch",
    ),
)
