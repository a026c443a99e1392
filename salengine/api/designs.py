"""Comparing the variants of a design, and writing a page for a client."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..data.areas import with_one_spelling
from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.names import natural
from ..errors import UserError
from ..files import check_outputs, protect_inputs
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..progress_bars import reporting
from ..study.designs import comparing
from ..study.designs.result import DesignComparison
from ..words import some
from .arguments import AreasArgument, ImageArgument, ModelArgument, PathArgument, as_areas, as_stimulus, load_model
from .filtering import Names, listed
from .opening import open_study
from .study_data import StudyData


@dataclass(frozen=True, eq=False, repr=False)
class Designs(DesignComparison):
    """Which variant of a design gets what matters seen. `compare_designs` returns one."""

    paths: Sequence[Path] = ()
    """The files that it was made from, which no page may replace."""

    def __post_init__(self) -> None:
        protect_inputs(self)

    def save_page(
        self,
        path: PathArgument,
        *,
        title: str = "",
        summary: str | None = None,
        logo: PathArgument | None = None,
        progress: Progress | bool = True,
    ) -> None:
        """Write a page for a client, with every variant in a large picture.

        Args:
            path: A .pdf, .html or .docx file.
            title: Its heading.
            summary: Your own words, in place of the verdicts that `conclusion()` gives.
            logo: An image file for the top of the first page.
            progress: False shows nothing.
        """
        from ..report.client_page import client_page
        from ..report.exporting import write_report

        check_outputs([Path(path)])
        with reporting(progress) as progress:
            write_report(client_page(self, title, summary, Path(logo) if logo else None), Path(path), progress)


def compare_designs(
    designs: StudyData | PathArgument | Iterable[ImageArgument] | Mapping[str, ImageArgument],
    areas: AreasArgument | None = None,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    find: Names = (),
    titles: Sequence[str] | Mapping[str, str] = (),
    carry: bool = True,
    reasons: bool = True,
    within_ms: float | None = None,
    viewport: str | None = None,
    centre_bias: str | None = None,
    progress: Progress | bool = True,
) -> Designs:
    """Compare up to eight variants of a design by how many people will see each of its areas.

    Args:
        designs: A folder, a PDF, a study, a list of images, or images by their titles. They become A, B, C and so on.
        areas: Boxes on the first design, such as `{"button": (left, top, width, height)}`. A study has its own areas.
        model: Anything that `load_model` takes.
        find: What to find on every design, such as "headline" or "search box".
        titles: One for each design in their order, or titles by image name. With the latter, only those images are
            compared, in that order.
        carry: Look for an area that was marked on one design in the others that lack its name.
        reasons: Explain the differences. This needs the networks that name what an image shows.
        within_ms: The time that viewers have, by default 5 s.
        viewport: How long pages are cut into screens, as for `predict`.
        centre_bias: One of a trained model's centre biases, or "none".
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
    """
    with reporting(progress) as progress:
        dataset = _dataset(designs, progress)
        if dataset.problems and not isinstance(designs, StudyData):
            raise UserError(dataset.problems[0])
        if isinstance(designs, Mapping) and not titles:
            titles = list(map(str, designs))
        by_name = _titles(dataset.stimuli, titles)
        stimuli = {stimulus.name: stimulus for stimulus in dataset.stimuli}
        dataset = dataset.with_images([as_stimulus(stimuli[name], viewport or "auto") for name in by_name])
        if areas:
            first = dataset.stimuli[0].name
            on_first = (*dataset.areas.get(first, ()), *as_areas(areas))
            dataset = replace(dataset, areas=with_one_spelling({**dataset.areas, first: on_first}))
        compared = comparing.compare_designs(
            dataset,
            load_model(model),
            find=listed(find),
            titles=by_name,
            carry=carry,
            reasons=reasons,
            within_ms=within_ms,
            centre_bias=centre_bias,
            progress=progress,
        )
    return Designs(**vars(compared), paths=dataset.paths)


def _dataset(designs: Any, progress: Progress) -> Dataset:
    """A list keeps its order, and a folder's designs go by their names."""
    if isinstance(designs, StudyData | str | PathLike):
        dataset = (designs if isinstance(designs, StudyData) else open_study(designs, progress=progress)).dataset
        return dataset.with_images(sorted(dataset.stimuli, key=lambda stimulus: natural(stimulus.name)))
    images = list(designs.values() if isinstance(designs, Mapping) else designs)
    if all(isinstance(image, str | PathLike) for image in images):
        return open_study(images, progress=progress).dataset
    pictures = (as_stimulus(image).pixels() if isinstance(image, str | PathLike) else image for image in images)
    return open_study({f"design {n}": one for n, one in enumerate(pictures, 1)}, progress=progress).dataset


def _titles(stimuli: Sequence[Stimulus], titles: Sequence[str] | Mapping[str, str]) -> dict[str, str]:
    """By the names of the images to compare. An empty title stands for the file's name."""
    names = [stimulus.name for stimulus in stimuli]
    if not titles:
        return dict.fromkeys(names, "")
    if isinstance(titles, Mapping):
        if unknown := [name for name in titles if name not in names]:
            raise UserError(f"There is no design named {some(unknown, 3)}; the designs include {some(names, 3)}.")
        return dict(titles)
    if isinstance(titles, str) or len(titles) != len(names):
        raise UserError(f"There are {len(names)} designs, so give a list of {len(names)} titles.")
    return dict(zip(names, titles, strict=True))
