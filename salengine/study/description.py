"""What a saved study holds, as `salengine study` tells it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import UserError
from ..models.catalogue import load_model
from ..words import text_table
from .joined_columns import private_columns
from .links import State
from .state import StoredScores
from .study import SavedStudy


@dataclass(frozen=True)
class Description:
    study: SavedStudy
    facts: dict[str, Any]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        study = self.study
        return self.facts | {
            "missing": study.missing,
            "changed": study.imported.named(State.CHANGED),
            "resized": list(study.imported.resized),
            "exclusions": [asdict(one) for one in study.work.exclusions],
            "offsets": dict(study.work.offsets),
            "results": [asdict(one) | {"earlier_model": _is_of_earlier_model(one)} for one in study.results],
            "earlier": [
                {"until": one.until, "images": one.images, "fixations": one.fixations, "areas": one.areas}
                for one in study.earlier
            ],
        }

    def summary(self) -> str:
        study, facts = self.study, dict(self.facts)
        facts["sources"] = ", ".join(facts["sources"])
        scale = facts["px_per_degree"]
        facts["px_per_degree"] = f"{scale:.4g}" if scale else f"{study.imported.complete.degree_px:.4g} (assumed)"
        lines = [
            f"{name.replace('_', ' ').capitalize() + ':':<15}{'none' if v == '' else v}" for name, v in facts.items()
        ]
        lines += [f"{'Excluded:':<15}{one}" + f" ({one.reason})" * bool(one.reason) for one in study.work.exclusions]
        if study.results:
            rows = [
                [
                    r.model + " (an earlier version)" * _is_of_earlier_model(r),
                    r.means["ig"],
                    r.means["auc"],
                    r.filter or "All the data.",
                ]
                for r in study.results
            ]
            lines += ["", text_table(["Scores kept", "IG", "AUC", "On"], rows)]
        if study.earlier:
            rows = [
                [n, one.until_local, one.images, one.fixations, one.areas] for n, one in enumerate(study.earlier, 1)
            ]
            lines += ["", text_table(["--restore", "Until", "Images", "Fixations", "Areas"], rows)]
        return "\n".join(lines)


def describe(study: SavedStudy) -> Description:
    dataset = study.work.annotate(study.imported.usable)
    facts = {
        "folder": str(study.folder),
        "sources": list(map(str, study.imported.inputs.files)),
        "images": len(dataset.stimuli),
        "fixations": dataset.fixation_count,
        "px_per_degree": dataset.px_per_degree,
        "areas": sum(map(len, dataset.areas.values())),
        "filter": str(study.work.filter),
    }
    notes = dataset.notes()
    if private := sorted(private_columns(dataset, study.work)):
        notes.append(
            f"The study has no copy of the joined columns {', '.join(private)}, and reads them from their table each "
            "time. To keep those that you analyse, name them with --keep-column."
        )
    return Description(study, facts, notes)


def _is_of_earlier_model(scores: StoredScores) -> bool:
    with suppress(UserError):
        return str(load_model(scores.model).version) != scores.model_version
    return False
