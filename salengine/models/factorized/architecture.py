"""What a factorized network is built from, as plain data."""

from __future__ import annotations

from dataclasses import dataclass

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
    """Channels of the features V that the head reads, and so of each basis."""
    bases: int = 1000
    """0 for a plain read-out without the factorized head."""
    members: int = 1
    """How many of `dinov2`'s small networks are trained side by side and averaged."""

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
    def block_width(self) -> int:
        """The channels of each of a DINOv2's blocks."""
        return 384 if self.backbone == DINOV2_SMALL else 768
