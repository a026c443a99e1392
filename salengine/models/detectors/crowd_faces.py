"""MTCNN as areas of interest need it: at the image's full size, and down to the small and turned faces of a crowd.

The published saliency models were calibrated with the settings of `faces`, which therefore stay as they are.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch

from ...data.images import Rgb
from . import faces
from .detection import Detection

_SURE = 0.9
_SURE_FACES, _LEAST_CONFIDENCE = (0, 2, 10), (0.7, 0.6, 0.3)
"""The more sure faces an image has, the likelier it is that a doubtful one is a face too."""


class Detector(faces.Detector):
    longest_side = 4096
    smallest_face = 13
    thresholds = (0.5, 0.1, 0.2)

    @torch.inference_mode()
    def __call__(self, original: Rgb) -> list[Detection]:
        """Each candidate is judged twice more: in its refined box, and in the mirror. Few mistakes survive both."""
        if not (candidates := super().__call__(original)):
            return []
        boxes = torch.tensor([one.box for one in candidates])
        mirrored = boxes[:, [2, 1, 0, 3]]
        mirrored[:, ::2] = original.shape[1] - mirrored[:, ::2]
        again = self.chance_of_face(original, boxes)
        in_mirror = self.chance_of_face(np.ascontiguousarray(original[:, ::-1]), mirrored)
        confidences = (torch.tensor([one.confidence for one in candidates]) + again + in_mirror) / 3
        least = np.interp(int((confidences > _SURE).sum()), _SURE_FACES, _LEAST_CONFIDENCE)
        judged = zip(candidates, confidences.tolist(), strict=True)
        return [replace(one, confidence=confidence) for one, confidence in judged if confidence >= least]
