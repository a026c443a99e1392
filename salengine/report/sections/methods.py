"""What was really run, in words fit for a paper."""

from __future__ import annotations

import platform
from collections.abc import Collection, Iterator
from importlib.metadata import version

from ... import __version__
from ...evaluation.results import Evaluation
from ...evaluation.statistics import MIN_IMAGES, RESAMPLES
from ...figures.numbers import number, share
from ...models.factorized.model import FactorizedModel
from ...semantics.alignment import alignment_of
from ...words import counted
from ..citations import WORKS, cited, works_of_data, works_of_model
from ..document import Block, Paragraph
from ..findings import Findings
from ..provenance import describe_model
from ..titles import titled_notes

_LIBRARIES = ("torch", "timm", "numpy", "scipy", "matplotlib")


def methods(findings: Findings, shown: Collection[str]) -> Iterator[Block]:
    """`shown` are the keys of the report's other sections."""
    works: list[str] = []

    def cite(*keys: str) -> str:
        works.extend(keys)
        return cited(keys)

    yield Paragraph("Data", "heading")
    known = cite(*works_of_data([findings.dataset.name]))
    yield Paragraph(findings.data_description + f" The name is that of a published data set{known}." * bool(known))
    yield Paragraph("Models", "heading")
    stated = [findings.data_description]
    for name, model in findings.models.items():
        stated.append(f"{findings.titles[name]}. {describe_model(name, model)}")
        sets = model.trained.card.training_images if isinstance(model, FactorizedModel) else ()
        sources = cite(*works_of_model(name, model), *works_of_data(sets))
        yield Paragraph(findings.redacted([f"{findings.titles[name]}{sources}. {describe_model(name, model)}"])[0])
    if findings.evaluation:
        yield Paragraph("Scoring", "heading")
        yield from map(Paragraph, _scoring(findings, findings.evaluation, cite("information gain", "benchmark")))
    if "concepts" in shown:
        yield Paragraph("Concepts", "heading")
        aligned = [
            f"{findings.titles[name]} was aligned with {counted(len(found.concepts), 'concept')} on "
            f"{counted(found.images, 'image')} (regions {found.source[:16]})."
            for name, model in findings.models.items()
            if (found := alignment_of(model))
        ]
        yield Paragraph(
            f"Bases were matched with labelled regions by their overlap{cite('factorized')}. {' '.join(aligned)}"
        )
    if "comparison" in shown and findings.compared:
        yield Paragraph("Comparison", "heading")
        method = findings.compared.method
        # A comparison states its own data and model only where they are not the report's.
        known_origin = all(any(sentence in text for text in stated) for sentence in findings.compared.origin)
        origin = [] if known_origin else [" ".join(findings.compared.origin)]
        yield from map(Paragraph, findings.redacted([method, *origin]))
    if works:
        yield Paragraph("References", "heading")
        yield from (
            Paragraph(WORKS[key].reference, "note") for key in sorted(set(works), key=lambda key: WORKS[key].reference)
        )
    yield Paragraph("Software", "heading")
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    yield Paragraph(f"Saliency Studio {__version__}, on Python {platform.python_version()} with {libraries}.")


def _scoring(findings: Findings, evaluation: Evaluation, sources: str) -> list[str]:
    split = f" of the split “{evaluation.split}”" * bool(evaluation.split)
    protocol = [
        f"{counted(len(evaluation.stimuli), 'image')}{split} went into scoring. Each metric was taken on the map that "
        f"suits it{sources}, image by image, and then averaged. Fixations were blurred with a sigma of "
        f"{evaluation.dataset.blur_px:.3g} px for CC, KLD and SIM."
    ]
    if gold := evaluation.gold:
        protocol.append(
            f"The gold standard predicts each viewer from the others, with a kernel of "
            f"{number(gold.bandwidth_px, 1)} px and a share of {share(gold.centre_bias_share)} for the centre bias."
        )
    if findings.board and any(row.images >= MIN_IMAGES for row in findings.board.rows):
        protocol.append(f"Intervals are from {RESAMPLES:,} bootstrap samples of the images.")
    return [" ".join(protocol), " ".join(findings.redacted(titled_notes(evaluation)))]
