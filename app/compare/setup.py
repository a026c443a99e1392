"""The panel in which a comparison is chosen."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

import salengine as sal
from salengine.comparison.question import Question, Retraining
from salengine.data.dataset import Dataset
from salengine.errors import UserError
from salengine.models.factorized.architecture import ARCHITECTURES
from salengine.models.factorized.folder import read_card
from salengine.progress import Progress
from salengine.training.recipe import PRESETS

from ..state.jobs import Lane
from ..state.session import Session
from ..widgets.check_list import CheckList
from ..widgets.fields import narrow_choice
from ..widgets.forms import PathField, refill, select
from ..widgets.parts import STRETCH, Part, button, column, frame, label, row
from .candidates import Candidate, candidates
from .other_data import OtherData

GROUPS, TAGS, TIME, DATA, MODELS = "groups", "tags", "time", "data", "models"
_KINDS = {
    GROUPS: "Groups or conditions",
    TAGS: "Images by their tags",
    TIME: "Time windows",
    DATA: "This data with other data",
    MODELS: "Models",
}
_HINTS = {
    GROUPS: "By a column of the fixations, such as autistic and typical viewers.",
    TAGS: "Such as pleasant and unpleasant scenes. Each image may have one of the ticked tags.",
    TIME: "A fixation belongs to the window in which it begins.",
    DATA: "Another data set or study, or other gaze on the open images, such as mouse tracks.",
    MODELS: "Other training data, architectures, or stages of fine-tuning.",
}
_LACKING = {
    GROUPS: "These fixations have no column with 2 to 8 values. File ▸ Import fixations can join a table of viewers.",
    TAGS: "Fewer than two tags are in use. Tag images in Explore, or join a table of tags in File ▸ Import fixations.",
}
_UNGROUPED = " To compare groups, add a table of viewers in File ▸ Import fixations."
_METHODS = {"refit": "Refit the read-out (seconds)", "retrain": "Train a model for each"}

Ways = tuple[dict[str, list[str]], list[str]]
"""The levels of each column, and the tags."""


class Setup(QWidget):
    def __init__(self, session: Session):
        super().__init__()
        self._session = session
        self._ways: Ways | None = None
        self._folders: list[Path] = []
        self._candidates: dict[str, Candidate] = {}
        self._chosen = False
        """Whether the kind is the user's choice, and not a guess from the data."""
        self._by = ""
        """The column that the user chose."""
        self.kind, self.method = narrow_choice(_KINDS, "What to compare"), narrow_choice(_METHODS, "Method")
        self.hint = label(role="muted", wrap=True)
        self.by, self.levels = narrow_choice({}, "Column"), CheckList("Conditions")
        self.edges = _line("0 500 3000", "Edges of the windows")
        self.images = PathField("The open images")
        self.fixations = PathField("Its own", files=True)
        self.names = _line("", "Name of the open data"), _line("", "Name of the other data")
        self.models = CheckList("Models")
        self.unaligned = label(role="warning", wrap=True)
        self.align = QCheckBox("Align all on the open images")
        self.architecture = narrow_choice({name: name for name in ARCHITECTURES}, "Architecture")
        self.architecture.setCurrentText("dinov2")
        self.preset = narrow_choice({name: name.title() for name in PRESETS}, "Preset")
        self.regions = PathField("Model-labelled", files=True)
        slow = label("As Chen et al. do. It takes minutes to hours, and tests nothing.", "muted", wrap=True)
        self._fields = {
            "by": _titled("Column", self.by),
            "levels": _titled("Conditions", self.levels),
            "edges": _titled("Edges, in ms", self.edges),
            "images": _titled("Other data set", self.images),
            "fixations": _titled("Other fixations", self.fixations),
            "names": _titled("Names", row(*self.names)),
            "models": _titled("Models", self.models, button("Add a folder…", self._browse), self.unaligned, self.align),
            "method": _titled("Method", self.method),
            "training": frame("", column(row(self.architecture, self.preset), slow, spacing=6)),
            "regions": _titled("Annotations", self.regions),
        }
        parts = _titled("What to compare", self.kind), self.hint, *self._fields.values(), STRETCH
        self.setLayout(column(*parts, margins=(2, 0), spacing=10))
        for signal in (self.kind.currentIndexChanged, self.by.currentIndexChanged):
            signal.connect(self._list_levels)
        for signal in (self.method.currentIndexChanged, self.models.itemChanged, self.align.toggled):
            signal.connect(self._arrange)
        self.kind.activated.connect(lambda: setattr(self, "_chosen", True))
        self.by.activated.connect(lambda: setattr(self, "_by", self.by.currentData()))
        for field in (self.images, self.fixations, self.regions):
            field.text.setMinimumWidth(60)
            field.changed.connect(self._suggest_names)
        session.data.changed.connect(self._outdate)
        session.model_changed.connect(self._list_models)
        self._arrange()

    def showEvent(self, event: object) -> None:
        self._list_models()
        self._suggest_names()
        if self._ways is None and (dataset := self._session.annotated):
            self._session.jobs.submit(partial(_ways, dataset), self._offer, lane=Lane.DETAILS, key="ways")

    def request(self) -> Callable[[Progress], sal.Comparison]:
        session, kind = self._session, self.kind.currentData()
        study, regions = session.study, [path] if (path := self.regions.path) else []
        assert study is not None
        if kind == MODELS:
            chosen = [self._candidates[name] for name in self.models.ticked()]
            if len(chosen) < 2:
                raise UserError("Tick at least two models. Train more from the Model menu, or add a folder.")
            if not self.align.isChecked() and (unaligned := [one.title for one in chosen if not one.aligned]):
                raise UserError(f"Not aligned yet: {', '.join(unaligned)}. Tick “{self.align.text()}”.")
            models = {one.title: one.name for one in chosen}
            align_on = study if self.align.isChecked() else None
            return lambda progress: sal.compare_models(models, align_on=align_on, regions=regions, progress=progress)
        if not study.dataset.fixations:
            raise UserError("These images have no fixations. Drop a fixation file on the window, or compare models.")
        retraining = Retraining(self.architecture.currentData(), self.preset.currentData(), regions)
        question = Question() if kind == DATA else self._division(kind)
        is_retraining = self.method.currentData() == "retrain"
        question = replace(question, model=session.model, retraining=retraining if is_retraining else None)
        session.data.take_up(question.by)
        if kind == DATA:
            return partial(self._other_data().compare, study, question)
        return lambda progress: study.compare(question, progress=progress)

    def add_folder(self, folder: Path) -> None:
        read_card(folder)
        self._folders.append(folder)
        self._list_models(str(folder))

    def saved_state(self) -> dict[str, Any]:
        chosen = {"kind": self.kind.currentData()} if self._chosen else {}
        return chosen | {"by": self._by, "edges": self.edges.text(), "folders": list(map(str, self._folders))}

    def restore_state(self, state: dict[str, Any]) -> None:
        self._chosen, self._folders = "kind" in state, list(map(Path, state.get("folders", ())))
        select(self.kind, state.get("kind"))
        self._by = state.get("by", "")
        select(self.by, self._by)
        self.edges.setText(state.get("edges", "0 500 3000"))

    def _division(self, kind: str) -> Question:
        if kind == TIME:
            try:
                edges = [float(word) for word in re.split(r"[\s;,]+", self.edges.text().strip(" ,;"))]
            except ValueError:
                edges = []
            # "1,000" and "0,5" could each be one number or two.
            unclear = re.search(r"\s", self.edges.text().strip()) and re.search(r"\d,\d", self.edges.text())
            if unclear or len(edges) < 3 or not all(0 <= low < high < math.inf for low, high in pairwise(edges)):
                raise UserError("Give three or more rising times in milliseconds, such as 0 500 3000.")
            return Question("time", windows_ms=edges)
        if not self.levels.count():
            raise UserError(_LACKING[kind] if self._ways else "The data are still being read. Try again in a moment.")
        if len(ticked := self.levels.ticked()) < 2:
            raise UserError("Tick at least two conditions.")
        return Question("tag" if kind == TAGS else self.by.currentData(), ticked)

    def _other_data(self) -> OtherData:
        ours, theirs = (field.text().strip() or field.placeholderText() for field in self.names)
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
        self._session.jobs.cancel("ways")
        self._ways = None
        if self.isVisible():
            self.showEvent(None)

    def _offer(self, ways: Ways) -> None:
        self._ways = columns, _ = ways
        refill(
            self.by, {name: name for name in columns}, self._by if self._by in columns else next(iter(columns), None)
        )
        if not self._chosen and (dataset := self._session.dataset):
            select(self.kind, GROUPS if columns else TIME if dataset.fixations else MODELS)
        self._list_levels()

    def _list_levels(self) -> None:
        columns, tags = self._ways or ({}, [])
        names = tags if self.kind.currentData() == TAGS else columns.get(self.by.currentData(), [])
        if names != [item.text() for item in self.levels.entries()]:
            self.levels.offer({name: name for name in names}, names[:8])
            self.levels.setFixedHeight(min(len(names), 8) * self.levels.sizeHintForRow(0) + 10 if names else 0)
        self._arrange()

    def _list_models(self, added: str = "") -> None:
        if not (self.isVisible() or added):
            return
        ticked, self._candidates = {*self.models.ticked(), added}, candidates(self._folders)
        titles = {name: one.title + " (not aligned)" * (not one.aligned) for name, one in self._candidates.items()}
        self.models.offer(titles, ticked)
        self._arrange()

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Add a model's folder"):
            try:
                self.add_folder(Path(folder))
            except UserError as error:
                self._session.messages.fail(error)

    def _arrange(self) -> None:
        kind, retraining = self.kind.currentData(), self.method.currentData() == "retrain"
        lacking = kind in _LACKING and self._ways is not None and not self.levels.count()
        own = {GROUPS: ["by", "levels"], TAGS: ["levels"], TIME: ["edges"], DATA: ["images", "fixations", "names"]}
        if kind == MODELS:
            shown = ["models", *["regions"] * self.align.isChecked()]
        else:
            shown = [] if lacking else [*own[kind], "method", *["training", "regions"] * retraining]
        for name, field in self._fields.items():
            field.setVisible(name in shown)
        ungrouped = kind == TIME and not self._chosen and self._ways is not None and not self.by.count()
        self.hint.setText(_LACKING[kind] if lacking else _HINTS[kind] + _UNGROUPED * ungrouped)
        waiting = sum(not self._candidates[name].aligned for name in self.models.ticked())
        self.unaligned.setText(f"{waiting} of these must be aligned with concepts first.")
        self.unaligned.setVisible(waiting > 0 and not self.align.isChecked())


def _ways(dataset: Dataset, progress: Progress) -> Ways:
    from salengine.data.filters import VIEWER, levels
    from salengine.study.comparing.conditions import comparable_tags, ways_to_divide

    known, offered = levels(dataset), ways_to_divide(dataset)
    # Comparing single viewers or trials is possible, but is seldom what is meant.
    columns = sorted((name for name in known if name in offered), key=lambda name: name in (VIEWER, "trial"))
    tags = comparable_tags(dataset)
    return {name: list(filter(None, known[name])) for name in columns}, tags * (len(tags) > 1)


def _line(text: str, name: str) -> QLineEdit:
    field = QLineEdit(text)
    field.setAccessibleName(name)
    return field


def _titled(title: str, *parts: Part) -> QWidget:
    return frame("", column(label(title, "heading"), *parts, spacing=5))
