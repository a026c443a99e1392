"""Why a model predicts what it does: explaining an image, listing the weights of concepts, and aligning a model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from ..data.dataset import Dataset
from ..data.regions import Vocabulary
from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..progress_bars import reporting
from ..semantics import explaining
from ..semantics.alignment import with_bases
from ..semantics.concept_examples import ConceptExamples, read_examples
from ..semantics.explainer import Explainer
from ..semantics.probe_set import CONCEPTS, open_probe_set
from ..semantics.weights import SemanticWeights, semantic_weights
from ..study.store import study_folder
from .arguments import ImageArgument, ModelArgument, PathArgument, as_stimulus, load_model
from .opening import open_study
from .study_data import StudyData

RegionsArgument = PathArgument | StudyData


def explain(
    image: ImageArgument,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    centre_bias: str | None = None,
    viewport: str = "auto",
    progress: Progress | bool = True,
) -> Explainer:
    """Take one image's prediction apart.

    The result's `why((x, y))` gives the reasons for a place, `activation("dog")` an overlay for any phrase, and
    `log_density(muted=["face", "unexplained"])` the map without some of its causes.

    Args:
        image: A path, a PIL image or an array.
        model: A trained model, such as "default".
        centre_bias: One of the model's centre biases, or "none".
        viewport: How a long page is cut into screens, as for `predict`.
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
    """
    with reporting(progress) as progress:
        return explaining.explain(load_model(model), as_stimulus(image, viewport), centre_bias, progress)


def weights(
    model: ModelArgument = DEFAULT_MODEL, phrases: str | Sequence[str] = (), *, progress: Progress | bool = True
) -> SemanticWeights:
    """How much each concept and category draws or repels gaze under an aligned model.

    Args:
        model: An aligned model, such as "default".
        phrases: Any words of your own, such as "price tag". The result then shows these, and has them in `phrases`.
        progress: False shows nothing.
    """
    with reporting(progress) as progress:
        return semantic_weights(load_model(model)).with_phrases(_listed(phrases), progress)


def align(
    model: ModelArgument,
    images: PathArgument | StudyData,
    folder: PathArgument,
    *,
    regions: RegionsArgument | Sequence[RegionsArgument] = (),
    labels: str | Sequence[str] | None = None,
    taught: PathArgument | ConceptExamples | None = None,
    vocabulary: PathArgument | None = None,
    title: str | None = None,
    progress: Progress | bool = True,
) -> SemanticWeights:
    """Measure the weights of concepts under a model, and save the model with them. A repeated call resumes.

    Args:
        model: A trained model.
        images: A folder of images, or an open study. A few hundred varied images are enough.
        folder: Where the aligned model goes. It may be the model's own folder.
        regions: Annotation files, folders of masks, or studies with areas of interest.
        labels: What to find automatically: "concepts" (all the shipped ones), "faces", "text", "objects" or
            "colours". Without `regions` or `taught`, it is "concepts".
        taught: A file of concepts that were taught by clicks.
        vocabulary: A file of further synonyms and categories.
        title: The name that the window shows.
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
    """
    from ..semantics import aligning

    loaded, _ = with_bases(load_model(model))
    words = Vocabulary.load(Path(vocabulary) if vocabulary else None)
    probe_images = images.dataset.stimuli if isinstance(images, StudyData) else Path(images)
    if not probe_images:
        raise UserError("There are no images to align on. Choose a folder of images.")
    if isinstance(taught, str | PathLike):
        taught = read_examples(Path(taught), probe_images if isinstance(probe_images, Path) else None)
    with reporting(progress) as progress:
        annotations = [_annotations(one, progress) for one in _listed(regions)]
        kinds = _listed(labels) if labels is not None else [] if annotations or taught else [CONCEPTS]
        source = open_probe_set(probe_images, annotations, kinds, taught, progress)
        aligning.align(
            loaded, source, Path(folder), recognised=CONCEPTS in kinds, vocabulary=words, title=title, progress=progress
        )
    return replace(semantic_weights(load_model(Path(folder).resolve())), skipped=source.skipped)


def _listed(given: object) -> list:
    return list(given) if isinstance(given, list | tuple | set) else [given]


def _annotations(regions: RegionsArgument, progress: Progress) -> Path | Dataset:
    if isinstance(regions, StudyData):
        return regions.dataset
    return open_study(regions, progress=progress).dataset if study_folder(Path(regions)) else Path(regions)
