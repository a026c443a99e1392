"""What a factorized network is built from, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...errors import UserError

RESNET = "timm/resnet50.tv_in1k"
DINOV2_SMALL = "timm/vit_small_patch14_reg4_dinov2.lvd142m"
DINOV2_BASE = "timm/vit_base_patch14_reg4_dinov2.lvd142m"
BACKBONES = {
    "dinov2": (DINOV2_SMALL, DINOV2_BASE),
    "dinet": (RESNET,),
    "salicon": (RESNET,),
    "transalnet": (RESNET,),
}
ARCHITECTURES = tuple(BACKBONES)
BLOCKS = (3, 6, 8, 10, 12)
"""Those of DINOv2 whose outputs are read."""
CUES = ("rarity", "object size", "object centre")
"""What a `dinov2` model measures beside meaning; see `cues.py`. No name is also a concept's."""
_LIMITS = {"size": (56, 1400), "width": (8, 1024), "features": (24, 256), "bases": (0, 10_000), "members": (1, 16)}


@dataclass(frozen=True)
class Architecture:
    name: str
    backbone: str
    size: int
    """The input's longer side in pixels. `dinov2` keeps the aspect ratio; the others stretch the image to 4:3."""
    width: int
    """Channels between the backbone and the head."""
    features: int
    """Channels of each basis, and of the features V that it is matched with."""
    bases: int = 1000
    """0 for a plain read-out without the factorized head."""
    members: int = 1
    """How many free networks teach `dinov2`'s unexplained part. In a model of format 1, their mean is the map."""
    post_hoc: bool = field(default=False, repr=False)
    """A `dinov2` model of format 1: a free network makes its map, which is shared among the bases afterwards."""

    def __post_init__(self) -> None:
        if self.name not in BACKBONES:
            raise UserError(f"There is no architecture named {self.name!r}. Use one of {', '.join(ARCHITECTURES)}.")
        if self.backbone not in BACKBONES[self.name]:
            raise UserError(f"{self.name} cannot use {self.backbone!r}; use {' or '.join(BACKBONES[self.name])}.")
        for name, (low, high) in _LIMITS.items():
            value = getattr(self, name)
            if not (isinstance(value, int) and low <= value <= high):
                raise UserError(f"The {name} is {value!r}; use a whole number from {low} to {high}.")
        if self.width % 4:
            raise UserError(f"The width is {self.width}; use a multiple of 4.")
        if self.members > 1 and not self.frozen:
            raise UserError(f"{self.name} is a single network; only dinov2 can have several members.")
        if self.bases == 1:
            raise UserError("One basis cannot both draw and repel gaze; use at least 2.")

    @property
    def frozen(self) -> bool:
        """Whether the backbone never changes, so that its features can be cached and its weights left out."""
        return self.name == "dinov2"

    @property
    def prototypes(self) -> bool:
        """Whether the bases are prototypes that compete for each patch, beside cues and an unexplained part."""
        return self.frozen and not self.post_hoc and self.bases > 0

    @property
    def scales(self) -> int:
        """At how many sizes the backbone sees an image, each half the one before."""
        return 2 if self.post_hoc else 1

    @property
    def zoom(self) -> int:
        """How many times finer the map S is than the features V."""
        return 2 if self.frozen and not self.post_hoc else 1

    @property
    def block_width(self) -> int:
        """The channels of each of a DINOv2's blocks."""
        return 384 if self.backbone == DINOV2_SMALL else 768
