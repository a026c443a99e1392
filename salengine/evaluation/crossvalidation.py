"""Giving each image a calibration that has not seen its fixations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..models.calibration import Calibration, coarse
from ..models.spool import Spool
from ..progress import Progress
from .fitting import CalibrationFitter, Example

FOLDS = 5
MIN_IMAGES = 10
_MAX_IMAGES = 1000
"""34 parameters need no more, and the limit keeps memory flat."""


def fitting_images(dataset: Dataset, split: str | None) -> tuple[Stimulus, ...]:
    """The images that calibrations may learn from: any, but never the test split when a split is scored."""
    allowed = tuple(s for s in dataset.fixated if split is None or dataset.splits.get(s.name) != "test")
    return spread_sample(allowed, _MAX_IMAGES) if len(allowed) >= MIN_IMAGES else ()


def examples(dataset: Dataset, stimuli: Sequence[Stimulus], spool: Spool) -> list[Example]:
    return [Example(coarse(spool[s.name]), s.shape, dataset.fixations[s.name].relative(s.shape)) for s in stimuli]


def fit_calibration(dataset: Dataset, stimuli: Sequence[Stimulus], spool: Spool, progress: Progress) -> Calibration:
    progress.update("Calibrating")
    return CalibrationFitter(examples(dataset, stimuli, spool), progress).fit(range(len(stimuli)))


def cross_validate(
    dataset: Dataset,
    fitting: Sequence[Stimulus],
    scored: Sequence[Stimulus],
    spool: Spool,
    digests: Mapping[str, str],
    progress: Progress,
) -> dict[str, Calibration]:
    """By scored image: a calibration fitted on the other folds of `fitting`, or on all for an image outside it."""
    # Folds go by content, so that renaming changes no score and copies of an image are held out together.
    fold_of = {digest: index % FOLDS for index, digest in enumerate(sorted({digests[s.name] for s in fitting}))}
    folds = {name: fold_of.get(digest, FOLDS) for name, digest in digests.items()}
    fitter = CalibrationFitter(examples(dataset, fitting, spool), progress)
    fitted = {
        fold: fitter.fit([index for index, stimulus in enumerate(fitting) if folds[stimulus.name] != fold])
        for fold in progress.track(sorted({folds[stimulus.name] for stimulus in scored}), "Calibrating")
    }
    return {stimulus.name: fitted[folds[stimulus.name]] for stimulus in scored}
