"""Who looked at what, how it was recorded, and what was left out, in words fit for a paper."""

from __future__ import annotations

import math
from collections.abc import Iterator
from statistics import median

from ...comparison.comparison import AREAS, MODELS
from ...data.dataset import Dataset
from ...data.exclusions import describe_exclusions
from ...words import counted, joined
from ..citations import Bibliography, works_of_data
from ..document import Paragraph
from ..findings import Findings

_UNKNOWN = (
    "The files do not tell who the viewers were, which eye tracker was used, how it was calibrated, or what the task "
    "was. Add these before you submit."
)


def study_methods(findings: Findings, bibliography: Bibliography) -> Iterator[Paragraph]:
    dataset = findings.dataset
    parts = {"Stimuli": _stimuli(dataset, bibliography)}
    if dataset.fixations:
        parts = {
            "Participants": _participants(findings),
            "Stimuli and apparatus": [*parts["Stimuli"], *_apparatus(findings)],
            "Data preparation": _preparation(findings, bibliography),
        }
    parts["Areas of interest"] = _areas(findings, bibliography)
    for heading, sentences in parts.items():
        if sentences:
            yield Paragraph(heading, "heading")
            yield Paragraph(" ".join(findings.redacted(sentences)))
    if dataset.fixations and findings.compared:
        yield Paragraph(_UNKNOWN, "note")


def _participants(findings: Findings) -> list[str]:
    viewers, comparison = len(findings.dataset.viewers), findings.compared
    if not viewers:
        return ["The files name no viewers."]
    sentences = [f"The data of {counted(viewers, 'viewer')} were analysed."]
    conditions = comparison.conditions if comparison and comparison.measured != MODELS else []
    if len(conditions) > 1 and all(one.viewers for one in conditions):
        sizes = joined([f"{one.name} (n = {one.viewers})" for one in conditions])
        sentences.append(f"The conditions were {sizes}.")
    excluded = [one for one in findings.dataset.exclusions if one.kind == "viewer"]
    return [*sentences, *(f"Before that, {sentence}" for sentence in describe_exclusions(excluded))]


def _stimuli(dataset: Dataset, bibliography: Bibliography) -> list[str]:
    sizes = sorted({(stimulus.width, stimulus.height) for stimulus in dataset.stimuli}, key=math.prod)
    smallest, largest = (f"{width:,} × {height:,}" for width, height in (sizes[0], sizes[-1]))
    size = smallest if len(sizes) == 1 else f"{smallest} to {largest}"
    sentences = [f"The stimuli were {counted(len(dataset.stimuli), 'image')} of {size} px."]
    if known := bibliography.cite(*works_of_data([dataset.name])):
        sentences.append(f"Their folder has the name of a published data set{known}.")
    lengths = [one.duration_ms for trials in dataset.trials.values() for one in trials if one.duration_ms]
    if lengths:
        sentences.append(f"The median trial lasted {median(lengths) / 1000:.1f} s.")
    return sentences


def _apparatus(findings: Findings) -> list[str]:
    dataset, settings, sentences = findings.dataset, findings.import_settings, []
    sources = [report for report in dataset.files if report.kept]
    if formats := list(dict.fromkeys(one.format for one in sources if one.format not in ("", one.path.name))):
        sentences.append(f"Gaze was read from files in this format: {joined(formats)}.")
    geometries = list(dict.fromkeys(one.geometry for one in sources if one.geometry))
    sentences += [f"Its coordinates: {one[0].lower()}{one[1:]}" for one in geometries[:3]]
    if settings.screen_width_cm and settings.distance_cm:
        sentences.append(
            f"The screen was {settings.screen_width_cm:g} cm wide, and {settings.distance_cm:g} cm from the eyes."
        )
    how = "was" if dataset.px_per_degree else "was assumed to be"
    return [*sentences, f"One degree of visual angle {how} {dataset.degree_px:.3g} image pixels."]


def _preparation(findings: Findings, bibliography: Bibliography) -> list[str]:
    dataset, settings, sentences = findings.dataset, findings.import_settings, []
    if any(report.detected_px_per_degree for report in dataset.files):
        source = bibliography.cite("fixation detection")
        sentences.append(
            f"Fixations were detected in the gaze samples by their dispersion{source}, "
            f"with a threshold of {settings.dispersion_deg:g}° and a shortest duration of {settings.shortest_ms:g} ms."
        )
    if dropped := [f"{reason}: {count:,}" for reason, count in dataset.dropped.items()]:
        sentences.append(
            f"Of the recorded fixations, {sum(dataset.dropped.values()):,} were dropped ({'; '.join(dropped)})."
        )
    sentences += describe_exclusions([one for one in dataset.exclusions if one.kind != "viewer"])
    if not dataset.exclusions:
        sentences.append("No viewer, trial or image was excluded.")
    if dataset.offsets:
        shift = median(math.hypot(*offset) for offset in dataset.offsets.values()) / dataset.degree_px
        sentences.append(
            f"A constant offset was subtracted from the gaze of {counted(len(dataset.offsets), 'viewer')} "
            f"(median {shift:.2f}°)."
        )
    return [*sentences, *dataset.filtered, f"The analyses are of {counted(dataset.fixation_count, 'fixation')}."]


def _areas(findings: Findings, bibliography: Bibliography) -> list[str]:
    """Those that were compared, or else all."""
    dataset, comparison = findings.dataset, findings.compared
    on_areas = comparison is not None and comparison.measured == AREAS
    compared = {mean.concept for mean in comparison.means} if comparison and on_areas else None
    images: dict[str, set[str]] = {}
    found, shapes = set[str](), {True: 0, False: 0}
    for stimulus in dataset.stimuli:
        for area in dataset.areas.get(stimulus.name, ()):
            if compared is None or area.name in compared:
                images.setdefault(area.name, set()).add(stimulus.name)
                shapes[area.model_labelled] += 1
                found |= {area.name} if area.model_labelled else set()
    if not images:
        return []
    listed = [f"{name} on {counted(len(own), 'image')}" for name, own in images.items()]
    sentences = [f"There were areas for {joined(listed[:12])}{', among others' if len(listed) > 12 else ''}."]
    if shapes[True]:
        detector = bibliography.cite("face detector") if found & {"face", "eyes", "nose", "mouth"} else ""
        sentences.append(f"Of their {sum(shapes.values()):,} outlines, {shapes[True]:,} were model-labelled{detector}.")
    # A comparison's own methods state the rule.
    return sentences if on_areas else [*sentences, dataset.area_rule.describe()]
