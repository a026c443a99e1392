"""The panel in which a comparison is chosen."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

import salengine as sal
from salengine.comparison.conditions import MAX_CONDITIONS
from salengine.comparison.question import Question
from salengine.data.dataset import Dataset
from salengine.data.filters import VIEWER, levels
from salengine.errors import UserError
from salengine.progress import Progress
from salengine.study.comparing.conditions import TAG, comparable_tags, is_continuous, ways_to_divide

from ..state.jobs import Lane
from ..state.session import Session
from ..widgets.check_list import CheckList
from ..widgets.fields import narrow_choice
from ..widgets.forms import PathField, refill, select
from ..widgets.parts import STRETCH, column, label, row
from .fields import fit_height, text_field, titled
from .model_choice import ModelChoice
from .other_data import OtherData
from .outcome import OutcomeChoice

GROUPS, TAGS, TIME, DATA, MODELS = "groups", "tags", "time", "data", "models"
_KINDS = {
    GROUPS: "Groups or conditions",
    TAGS: "Images by their tags",
    TIME: "Time windows",
    DATA: "This data with other data",
    MODELS: "Models",
}
_HINTS = {
    TAGS: "Such as pleasant and unpleasant scenes. Each image may have one of the ticked tags.",
    TIME: "A fixation belongs to the window in which it begins.",
    DATA: "Another data set or study, or other gaze on the open images, such as mouse tracks.",
    MODELS: "Other training data, architectures, or stages of fine-tuning.",
}
_LACKING = {
    GROUPS: "These fixations have no column of groups or numbers. File ▸ Import fixations can join a table of viewers.",
    TAGS: "Fewer than two tags are in use. Tag images in Explore, or join a table of tags in File ▸ Import fixations.",
}
_UNGROUPED = " To compare groups, add a table of viewers in File ▸ Import fixations."
_CONTINUOUS = "This column holds numbers, so a slope is tested."
_EDGES = "0 500 3000"


@dataclass(frozen=True)
class _Divisions:
    """What the open data can be divided by."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    """The levels of each; none for a continuous one."""
    tags: list[str] = field(default_factory=list)


class Setup(QWidget):
    def __init__(self, session: Session):
        super().__init__()
        self._session = session
        self._divisions: _Divisions | None = None
        self._chosen: dict[str, str] = {}
        """The user's own choices of "kind", "by" and "crossed". The others are guessed from the data."""
        self.kind, self.hint = narrow_choice(_KINDS, "What to compare"), label(role="muted", wrap=True)
        self.by, self.levels = narrow_choice({}, "Column"), CheckList("Conditions")
        self.crossed = narrow_choice({}, "Crossed with")
        self.edges = text_field(_EDGES, "Edges of the windows")
        self.images, self.fixations = PathField("The open images"), PathField("Its own", files=True)
        self.names = text_field("", "Name of the open data"), text_field("", "Name of the other data")
        self.models, self.outcome = ModelChoice(session), OutcomeChoice(session)
        self._fields = {
            "by": self.by,
            "hint": self.hint,
            "levels": self.levels,
            "crossed": self.crossed,
            "edges": titled("Edges of the windows, in ms", self.edges),
            "images": titled("Other data set", self.images),
            "fixations": titled("Other fixations", self.fixations),
            "names": titled("Names", row(*self.names)),
            "models": self.models,
            "outcome": self.outcome,
        }
        self.setLayout(column(titled("What to compare", self.kind), *self._fields.values(), STRETCH, margins=(2, 0)))
        for box in (self.kind, self.by):
            box.currentIndexChanged.connect(self._list_levels)
        self.crossed.currentIndexChanged.connect(self._arrange)
        for name, box in {"kind": self.kind, "by": self.by, "crossed": self.crossed}.items():
            box.activated.connect(lambda _, name=name, box=box: self._chosen.update({name: box.currentData()}))
        for path in (self.images, self.fixations):
            path.text.setMinimumWidth(60)
            path.changed.connect(self._suggest_names)
        session.data.changed.connect(self._outdate)
        self._arrange()

    def showEvent(self, event: object) -> None:
        self._suggest_names()
        if self._divisions is None and (dataset := self._session.annotated):
            self._session.jobs.submit(partial(_divisions, dataset), self._offer, lane=Lane.DETAILS, key="divisions")

    def request(self) -> Callable[[Progress], sal.Comparison]:
        """The job that makes the chosen comparison."""
        session, kind = self._session, self.kind.currentData()
        study = session.study
        assert study is not None
        if kind == MODELS:
            return self.models.request(study)
        if not study.dataset.fixations:
            raise UserError("These images have no fixations. Drop a fixation file on the window, or compare models.")
        question = self.outcome.added_to(self.division())
        session.data.take_up(*filter(question.uses, self._divisions.columns if self._divisions else ()))
        return partial(_compare, study, question, session.model, self._other_data() if kind == DATA else None)

    def division(self) -> Question:
        """How the open data are divided."""
        kind = self.kind.currentData()
        crossed = "" if self.crossed.isHidden() else self.crossed.currentData() or ""
        windows = () if self._fields["edges"].isHidden() else _edges(self.edges.text())
        if kind in (DATA, MODELS):
            return Question()
        if kind == TIME:
            return Question(TIME, windows_ms=windows)
        if self._divisions is None:
            raise UserError("The data are still being read. Try again in a moment.")
        if self._is_lacking():
            raise UserError(_LACKING[kind])
        if self.levels.count() and len(self.levels.ticked()) < 2:
            raise UserError("Tick at least two conditions.")
        return Question(TAG if kind == TAGS else self.by.currentData(), self.levels.ticked(), windows, crossed)

    def saved_state(self) -> dict[str, Any]:
        folders = list(map(str, self.models.folders))
        return self._chosen | {"edges": self.edges.text(), "folders": folders, "outcome": self.outcome.saved_state()}

    def restore_state(self, state: dict[str, Any]) -> None:
        self._chosen = {name: state[name] for name in ("kind", "by", "crossed") if state.get(name)}
        self.models.folders = list(map(Path, state.get("folders", ())))
        for name, box in {"kind": self.kind, "by": self.by, "crossed": self.crossed}.items():
            select(box, self._chosen.get(name))
        self.edges.setText(state.get("edges", _EDGES))
        self.outcome.restore_state(state.get("outcome", {}))

    def _other_data(self) -> OtherData:
        ours, theirs = (name.text().strip() or name.placeholderText() for name in self.names)
        if not (self.images.path or self.fixations.path):
            raise UserError("Choose another data set, or other fixations on the open images.")
        if ours == theirs:
            raise UserError("Give the two different names.")
        return OtherData((ours, theirs), self.images.path, self.fixations.path)

    def _suggest_names(self) -> None:
        other = self.fixations.path or self.images.path
        self.names[0].setPlaceholderText(self._session.dataset.name if self._session.dataset else "")
        self.names[1].setPlaceholderText(other.stem if other else "Other")

    def _outdate(self) -> None:
        self._session.jobs.cancel("divisions")
        self._divisions = None
        if self.isVisible():
            self.showEvent(None)

    def _offer(self, divisions: _Divisions) -> None:
        self._divisions = divisions
        refill(self.by, {name: f"By {name}" for name in divisions.columns}, self._chosen.get("by", ""))
        if "kind" not in self._chosen and (dataset := self._session.dataset):
            select(self.kind, GROUPS if divisions.columns else TIME if dataset.fixations else MODELS)
        self._list_levels()

    def _list_levels(self) -> None:
        divisions, by_tags = self._divisions or _Divisions(), self.kind.currentData() == TAGS
        by = TAG if by_tags else self.by.currentData()
        names = divisions.tags if by_tags else divisions.columns.get(by, [])
        if names != [item.text() for item in self.levels.entries()]:
            self.levels.offer({name: name for name in names}, names[:MAX_CONDITIONS])
            fit_height(self.levels, 4)
        factors = {**divisions.columns, TAG: divisions.tags, TIME: [TIME]}
        others = {name: f"Crossed with {name}" for name, own in factors.items() if own and name not in (by, VIEWER)}
        refill(self.crossed, {"": "No second factor", **others}, self._chosen.get("crossed", ""))
        self._arrange()

    def _is_lacking(self) -> bool:
        """Whether the data have nothing of the chosen kind to compare."""
        if self._divisions is None:
            return False
        return {GROUPS: not self._divisions.columns, TAGS: not self._divisions.tags}.get(self.kind.currentData(), False)

    def _arrange(self) -> None:
        kind = self.kind.currentData()
        factors = ["levels", "crossed"] if self.levels.count() else []
        if factors and self.crossed.currentData() == TIME:
            factors.append("edges")
        own = {GROUPS: ["by", *factors], TAGS: factors, TIME: ["edges"], DATA: ["images", "fixations", "names"]}
        shown, hint = ["models"] if kind == MODELS else [*own[kind], "outcome"], _HINTS.get(kind, "")
        if self._is_lacking():
            shown, hint = [], _LACKING[kind]
        elif kind == GROUPS and self.by.count() and not factors:
            hint = _CONTINUOUS
        elif kind == TIME and "kind" not in self._chosen and not self.by.count():
            hint += _UNGROUPED
        self.hint.setText(hint)
        for name, part in self._fields.items():
            part.setVisible(bool(hint) if name == "hint" else name in shown)


def _compare(
    study: sal.Study, question: Question, model: str, other: OtherData | None, progress: Progress
) -> sal.Comparison:
    """The window's model is used only for its concepts. It may be far too weak to tell offsets and noise."""
    from salengine.semantics.alignment import alignment_of  # It loads OpenCV and the models' code.

    if not question.areas and alignment_of(sal.load_model(model)):
        question = replace(question, model=model)
    return other.compare(study, question, progress) if other else study.compare(question, progress=progress)


def _divisions(dataset: Dataset, progress: Progress) -> _Divisions:
    known, offered = levels(dataset), ways_to_divide(dataset)
    columns = {
        name: [] if is_continuous(dataset, name, values) else list(filter(None, values))
        for name, values in known.items()
        if name in offered
    }
    # Groups come first. Comparing single viewers or trials is possible, but is seldom what is meant.
    order = sorted(columns, key=lambda name: (name in (VIEWER, "trial"), not columns[name]))
    return _Divisions({name: columns[name] for name in order}, comparable_tags(dataset) if TAG in offered else [])


def _edges(text: str) -> list[float]:
    try:
        edges = [float(word) for word in re.split(r"[\s;,]+", text.strip(" ,;"))]
    except ValueError:
        edges = []
    # "1,000" and "0,5" could each be one number or two.
    is_unclear = re.search(r"\s", text.strip()) and re.search(r"\d,\d", text)
    if is_unclear or len(edges) < 3 or not all(0 <= low < high < math.inf for low, high in pairwise(edges)):
        raise UserError("Give three or more rising times in milliseconds, such as 0 500 3000.")
    return edges
