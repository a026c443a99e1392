"""The works that a report cites, and which of them stand behind a model or a data set."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..models.base import Model
from ..models.built_in import CATALOGUE
from ..models.catalogue import RARITY
from ..models.factorized.model import FactorizedModel


@dataclass(frozen=True)
class Work:
    authors: str
    year: int
    title: str
    place: str

    @property
    def reference(self) -> str:
        return f"{self.authors} ({self.year}). {self.title}{'.' * (self.title[-1] != '?')} {self.place}."


WORKS = {
    "information gain": Work(
        "Kümmerer, Wallis and Bethge",
        2015,
        "Information-theoretic model comparison unifies saliency metrics",
        "PNAS 112",
    ),
    "benchmark": Work(
        "Kümmerer, Wallis and Bethge",
        2018,
        "Saliency benchmarking made easy: separating models, maps and metrics",
        "ECCV",
    ),
    "factorized": Work(
        "Chen, Jiang and Zhao", 2023, "What do deep saliency models learn about visual attention?", "NeurIPS"
    ),
    "dinov2": Work(
        "Oquab et al.", 2023, "DINOv2: learning robust visual features without supervision", "arXiv:2304.07193"
    ),
    "dinet": Work("Yang et al.", 2020, "A dilated inception network for visual saliency prediction", "IEEE TMM 22"),
    "salicon": Work(
        "Huang et al.",
        2015,
        "SALICON: reducing the semantic gap in saliency prediction by adapting deep neural networks",
        "ICCV",
    ),
    "transalnet": Work(
        "Lou et al.", 2022, "TranSalNet: towards perceptually relevant visual saliency prediction", "Neurocomputing 494"
    ),
    "deeprare": Work("Mancas, Kong and Gosselin", 2020, "Visual attention: deep rare features", "arXiv:2005.12073"),
    "vgg": Work(
        "Simonyan and Zisserman",
        2015,
        "Very deep convolutional networks for large-scale image recognition",
        "arXiv:1409.1556",
    ),
    "detectors": Work(
        "Bertram",
        2025,
        "Principled analysis of DeepRARE for unsupervised saliency prediction",
        "University of Tübingen",
    ),
    "rare": Work(
        "Riche et al.",
        2013,
        "RARE2012: a multi-scale rarity-based saliency detection with its comparative statistical analysis",
        "Signal Processing: Image Communication 28",
    ),
    "deepgaze-i": Work(
        "Kümmerer, Theis and Bethge",
        2015,
        "Deep Gaze I: boosting saliency prediction with feature maps trained on ImageNet",
        "arXiv:1411.1045",
    ),
    "deepgaze-iie": Work(
        "Linardos et al.",
        2021,
        "DeepGaze IIE: calibrated prediction in and out-of-domain for state-of-the-art saliency modeling",
        "arXiv:2105.12441",
    ),
    "data: mit1003": Work("Judd et al.", 2009, "Learning to predict where humans look", "ICCV"),
    "data: osie": Work("Xu et al.", 2014, "Predicting human gaze beyond pixels", "Journal of Vision 14"),
    "data: salicon": Work("Jiang et al.", 2015, "SALICON: saliency in context", "CVPR"),
    "data: saliency4asd": Work(
        "Duan et al.", 2019, "A dataset of eye movements for the children with autism spectrum disorder", "ACM MMSys"
    ),
    "data: cat2000": Work(
        "Borji and Itti",
        2015,
        "CAT2000: a large scale fixation dataset for boosting saliency research",
        "arXiv:1505.03581",
    ),
}


def cited(keys: Iterable[str]) -> str:
    """To follow a word, or empty."""
    works = "; ".join(f"{WORKS[key].authors} {WORKS[key].year}" for key in keys)
    return f" ({works})" if works else ""


def works_of_model(name: str, model: Model) -> list[str]:
    if isinstance(model, FactorizedModel):
        network = model.trained.card.architecture
        return [*["factorized"] * bool(network.bases), *[network.name] * (network.name in WORKS)]
    if name.startswith(RARITY):
        return ["deeprare"]
    if name not in (entry.name for entry in CATALOGUE):
        return []
    if name.startswith("deeprare"):
        return ["deeprare", "vgg", *["detectors"] * name.endswith(("-face", "-text"))]
    return [name] * (name in WORKS)


def works_of_data(names: Iterable[str]) -> list[str]:
    return [key for name in names if (key := f"data: {name.lower()}") in WORKS]
