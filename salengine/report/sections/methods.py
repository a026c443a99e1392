"""What was really done, in words fit for a paper, and an appendix that identifies the data and the software."""

from __future__ import annotations

import platform
from collections.abc import Collection, Iterator, Sequence
from importlib.metadata import version

from ... import __version__
from ...comparison.comparison import MODELS, Comparison
from ...comparison.trials import BOTH
from ...evaluation.results import Evaluation
from ...evaluation.statistics import MIN_IMAGES, RESAMPLES
from ...figures.numbers import number, share
from ...semantics.alignment import alignment_of
from ...words import counted
from ..citations import Bibliography, works_of_model
from ..document import Block, Paragraph
from ..findings import Findings
from ..outline import MODEL_SECTIONS
from ..provenance import describe_data, describe_model, model_hash
from ..titles import titled_notes
from .study_methods import study_methods

_LIBRARIES = ("torch", "timm", "numpy", "scipy", "matplotlib")


def methods(findings: Findings, shown: Collection[str]) -> Iterator[Block]:
    """`shown` are the keys of the report's other sections."""
    bibliography = Bibliography()
    yield from study_methods(findings, bibliography)
    if "comparison" in shown and findings.compared:
        yield Paragraph("Analysis", "heading")
        yield Paragraph(" ".join(findings.redacted(_analysis(findings.compared, bibliography))))
    if _shows_models(findings, shown):
        yield Paragraph("Models", "heading")
        for name, model in findings.models.items():
            sources = bibliography.cite(*works_of_model(name, model))
            yield Paragraph(*findings.redacted([f"{findings.titles[name]}{sources}. {describe_model(name, model)}"]))
        if findings.evaluation:
            yield Paragraph("Scoring", "heading")
            sources = bibliography.cite("information gain", "benchmark")
            yield from map(Paragraph, _scoring(findings, findings.evaluation, sources))
    if "concepts" in shown:
        yield Paragraph("Concepts", "heading")
        yield Paragraph(" ".join(_concepts(findings, bibliography)))
    if references := bibliography.references():
        yield Paragraph("References", "heading")
        yield from (Paragraph(reference, "note") for reference in references)


def appendix(findings: Findings, shown: Collection[str], repeating: Sequence[Paragraph]) -> Iterator[Block]:
    data = describe_data(findings.dataset)
    yield Paragraph("Data", "heading")
    yield Paragraph(" ".join(data), "note")
    comparison = findings.compared if "comparison" in shown else None
    if origin := [sentence for sentence in (comparison.origin if comparison else ()) if sentence not in data]:
        yield Paragraph("What the comparison was made with", "heading")
        yield Paragraph(" ".join(findings.redacted(origin)), "note")
    if _shows_models(findings, shown):
        hashes = [f"{findings.titles[n]}: {digest}" for n, m in findings.models.items() if (digest := model_hash(m))]
        if hashes:
            yield Paragraph("Models", "heading")
            yield Paragraph(f"SHA-256 of the weights or the version. {'; '.join(hashes)}.", "note")
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    yield Paragraph("Software", "heading")
    yield Paragraph(f"Saliency Studio {__version__}, on Python {platform.python_version()} with {libraries}.", "note")
    if repeating:
        yield Paragraph("Repeating this report", "heading")
        yield from repeating


def _shows_models(findings: Findings, shown: Collection[str]) -> bool:
    return not (findings.compared and set(shown).isdisjoint(MODEL_SECTIONS))


def _analysis(comparison: Comparison, bibliography: Bibliography) -> list[str]:
    sentences = [comparison.method]
    if comparison.measured == MODELS:
        sentences.append(f"The semantic weights are those of a factorized model{bibliography.cite('factorized')}.")
    if any(one.measure == "latency_ms" for one in comparison.differences):
        sentences.append(f"No trial was dropped for lack of a look{bibliography.cite('censored latencies')}.")
    if comparison.unit == BOTH:
        source = bibliography.cite("quasi-F", "random stimuli")
        sentences.append(f"With images as random, a test speaks of other images of this kind too{source}.")
    return [*sentences, f"The analyses were run in Saliency Studio {__version__}."]


def _concepts(findings: Findings, bibliography: Bibliography) -> Iterator[str]:
    source = bibliography.cite("factorized")
    yield f"Weights follow the factorized approach{source}, but compare activations in place of counting overlaps."
    for name, model in findings.models.items():
        if found := alignment_of(model):
            concepts, images = counted(len(found.concepts), "concept"), counted(found.images, "image")
            yield f"{findings.titles[name]} was aligned with {concepts} on {images}."


def _scoring(findings: Findings, evaluation: Evaluation, sources: str) -> list[str]:
    split = f" of the split “{evaluation.split}”" if evaluation.split else ""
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
