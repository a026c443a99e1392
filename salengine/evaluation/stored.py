"""An evaluation as one JSON file, with the readouts that show each scored density again."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..data.dataset import Dataset
from ..data.fingerprint import Digest, fingerprint
from ..data.images import Stimulus
from ..data.screens import screens_of
from ..errors import UserError
from ..files import read_json, refuse_newer, replacing
from ..models.base import IdentityReadout, Readout
from ..models.calibration import Calibration
from ..models.factorized.prior import Prior
from .centre_bias import Baseline, BaselineReadout
from .gold import GoldStandard
from .metrics import METRICS
from .results import Evaluation, ModelResult, Scores

_FORMAT, _VERSION = "saliency-studio evaluation", 2


class OtherData(UserError):
    """The saved scores are for other images or fixations than the data set now has."""


def save_evaluation(evaluation: Evaluation, path: Path, digest: Digest = Stimulus.digest) -> None:
    fitted = evaluation.centre_bias and evaluation.centre_bias.fitted
    content = {
        "format": _FORMAT,
        "version": _VERSION,
        "data": _scored_data(evaluation.dataset, digest),
        "split": evaluation.split,
        "images": [stimulus.name for stimulus in evaluation.stimuli],
        "baseline": evaluation.baseline,
        "centre_bias": fitted and [fitted.bandwidth, fitted.uniform],
        "gold": evaluation.gold and asdict(evaluation.gold),
        "floor": evaluation.floor and _pack_result(evaluation.floor),
        "models": {model: _pack_result(result) for model, result in evaluation.models.items()},
    }
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(content, allow_nan=False, separators=(",", ":")) + "\n", "utf-8")


def load_evaluation(path: Path, dataset: Dataset, digest: Digest = Stimulus.digest) -> Evaluation:
    """Raises `OtherData` if the images, the fixations or the blur have changed."""
    content = read_json(path)
    if not isinstance(content, dict) or content.get("format") != _FORMAT:
        raise UserError(f"{path} holds no saved scores.")
    try:
        refuse_newer(path, content["version"], _VERSION)
        stimuli = {stimulus.name: stimulus for stimulus in dataset.stimuli}
        present = _format_1_fingerprint(dataset) if content["version"] == 1 else _scored_data(dataset, digest)
        if content["data"] != present or not stimuli.keys() >= set(content["images"]):
            raise OtherData(f"The scores in {path} are for other images or fixations than {dataset.name} has now.")
        known = content["centre_bias"]
        baseline = Baseline(dataset, known and (float(known[0]), float(known[1])))
        return Evaluation(
            dataset,
            content["split"],
            tuple(stimuli[name] for name in content["images"]) if content["split"] else dataset.stimuli,
            str(content["baseline"]),
            content["gold"] and GoldStandard(**content["gold"]),
            {model: _unpack_result(fields, stimuli, baseline) for model, fields in content["models"].items()},
            content["floor"] and _unpack_result(content["floor"], stimuli, baseline),
            baseline,
        )
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"The scores in {path} are damaged ({type(error).__name__}: {error}).") from error


def _scored_data(dataset: Dataset, digest: Digest) -> str:
    folds = [screen.fold for stimulus in dataset.fixated for screen in screens_of(stimulus)[1:]]
    cutting = f"/{hashlib.sha256(ascii(folds).encode()).hexdigest()[:16]}" if folds else ""
    return fingerprint(dataset.with_images(dataset.fixated), labels=False, digest=digest) + cutting


def _format_1_fingerprint(dataset: Dataset) -> str:
    digest = hashlib.sha256(ascii(float(dataset.blur_px)).encode())
    for stimulus in sorted(dataset.fixated, key=lambda stimulus: stimulus.name):
        found = dataset.fixations[stimulus.name]
        rows = sorted(zip(*(column.tolist() for column in (*found.pixels(), found.subject)), strict=True))
        digest.update(json.dumps([stimulus.name, stimulus.height, stimulus.width, rows]).encode())
    return digest.hexdigest()


def _pack_result(result: ModelResult) -> dict[str, Any]:
    # Many images share a readout, so each is written once.
    numbers: dict[str, int] = {}
    packed: dict[int, str] = {}
    readout_of = {}
    for name, readout in result.readouts.items():
        if id(readout) not in packed:
            packed[id(readout)] = json.dumps(_pack_readout(readout))
        readout_of[name] = numbers.setdefault(packed[id(readout)], len(numbers))
    return {
        "calibration": result.calibration,
        "trained_on": sorted(result.trained_on),
        "failed": dict(result.failed),
        "readouts": [json.loads(text) for text in numbers],
        "readout_of": readout_of,
        "per_image": {name: dict(scores) for name, scores in result.per_image.items()},
        "raw": {name: dict(scores) for name, scores in result.raw.items()},
    }


def _unpack_result(fields: Mapping[str, Any], stimuli: Mapping[str, Stimulus], baseline: Baseline) -> ModelResult:
    known = [_unpack_readout(one) for one in fields["readouts"]]
    readouts: dict[str, Readout] = {}
    for name, number in fields["readout_of"].items():
        if fields["readouts"][number]["kind"] == "baseline":
            readouts[name] = BaselineReadout(baseline, stimuli[name])
        elif readout := known[number]:
            readouts[name] = readout
    per_image, raw = (
        {stimuli[name].name: _scores(scores) for name, scores in fields[part].items()} for part in ("per_image", "raw")
    )
    trained_on, failed = frozenset(fields["trained_on"]), dict(fields["failed"])
    return ModelResult(per_image, readouts, str(fields["calibration"]), trained_on, failed, raw)


def _scores(fields: Mapping[str, Any]) -> Scores:
    return {metric.key: None if fields.get(metric.key) is None else float(fields[metric.key]) for metric in METRICS}


def _pack_readout(readout: Readout) -> dict[str, Any]:
    if isinstance(readout, Calibration):
        return {"kind": "calibration", **readout.as_json()}
    if isinstance(readout, Prior):
        return {"kind": "prior", **readout.as_json()}
    if isinstance(readout, BaselineReadout):
        return {"kind": "baseline"}
    return {"kind": "as it is" if isinstance(readout, IdentityReadout) else "the model's own"}


def _unpack_readout(fields: Mapping[str, Any]) -> Readout | None:
    if fields["kind"] == "calibration":
        return Calibration.from_json(fields)
    if fields["kind"] == "prior":
        return Prior.from_json(fields)
    return IdentityReadout() if fields["kind"] == "as it is" else None
