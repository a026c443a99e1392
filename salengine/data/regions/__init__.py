"""Labelled parts of images: their files, their concepts, and their coverage of a model's grid."""

from .coverage import concept_masks, model_labelled_concepts
from .drawn import DrawnRegions
from .opening import open_regions
from .region import Mask, Region
from .source import RegionSource, Skipped
from .vocabulary import CATEGORIES, Vocabulary

__all__ = [
    "CATEGORIES",
    "DrawnRegions",
    "Mask",
    "Region",
    "RegionSource",
    "Skipped",
    "Vocabulary",
    "concept_masks",
    "model_labelled_concepts",
    "open_regions",
]
