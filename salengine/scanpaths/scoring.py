"""How well a scanpath model predicts each recorded fixation from the ones before it."""

from __future__ import annotations

import math

import numpy as np
from scipy.special import logsumexp

from .candidates import draw_candidates, static_log_weights
from .cues import CUES
from .predictor import ScanpathPredictor
from .recorded import Steps
from .static_map import Values

_CANDIDATES = 128
_BATCH = 128


def history_gains(predictor: ScanpathPredictor, steps: Steps) -> Values:
    """(steps, cues): the bits that each cue adds to the static map and the cues before it, at each fixation.

    A row's sum is log2 of the next-fixation density over the static density. Densities are normalised by importance
    sampling with a fixed seed.
    """
    random, static, gains = np.random.default_rng(0), predictor.static, []
    for start in range(0, len(steps), _BATCH):
        histories, targets = steps.histories[start : start + _BATCH], steps.targets[start : start + _BATCH]
        candidates = draw_candidates(histories, static, _CANDIDATES, random)
        cues = predictor.cue_logits(histories, np.column_stack([targets, candidates]))
        so_far = np.cumsum([cues[cue] for cue in CUES], 0)
        weights = static_log_weights(histories, candidates, static)
        log_mean_factor = logsumexp(so_far[..., 1:] + weights, 2) - logsumexp(weights, 1)
        gains.append(np.diff(so_far[..., 0] - log_mean_factor, axis=0, prepend=0).T)
    return (np.concatenate(gains) / math.log(2)).astype(np.float32)
