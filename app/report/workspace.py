"""Choosing, editing, previewing and exporting a report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QSpinBox

from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.progress import Progress
from salengine.report import outline as choices
from salengine.report.commands import data_words
from salengine.report.document import Document
from salengine.report.outline import NEEDS, PAPERS, Outline
from salengine.words import counted

from ..state.jobs import Lane
from ..state.messages import error_text
from ..widgets.context import Context
from ..widgets.fields import form, narrow_choice
from ..widgets.forms import select
from ..widgets.parts import STRETCH, Caption, column, frame, label, row, scrolling, tab_bar, tool
from ..widgets.workspace import Workspace
from . import drafting
from .drafting import Draft, Sources
from .exporter import Exporter
from .pages import Pages
from .panels import Editor, SectionList

_PAUSE_MS = 500


class Report(Workspace):
    def __init__(self, context: Context):
        super().__init__(context)
        self.outline = Outline()
        self.draft: Draft | None = None
        self._sources: Sources | None = None
        self._stale = True
        self._scope_chosen = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.scope = tab_bar("All images", "This image")
        self.scope.setExpanding(True)
        self.title, self.sections, self.editor = QLineEdit(), SectionList(), Editor()
        self.title.setAccessibleName("Title")
        self.examples = QSpinBox(minimum=1, maximum=choices.MOST_EXAMPLES, suffix=" in a grid")
        self.paper = narrow_choice({name: name.title() for name in PAPERS})
        self.pages, self.status = Pages(self.session.jobs), Caption("muted")
        self.problem = label(role="warning", wrap=True)
        self.exporter = Exporter(context, self._final_document)
        self._lay_out()
        self.restore_state({})
        self._connect()

    @property
    def image(self) -> Stimulus | None:
        return self.session.selected if self.scope.currentIndex() else None

    def showEvent(self, event: object) -> None:
        if not self._scope_chosen and (dataset := self.session.dataset):
            self.scope.setCurrentIndex(int(len(dataset.stimuli) == 1 or not dataset.fixations))
        self._redraft()

    def saved_state(self) -> dict[str, Any]:
        boxes = {name: box.currentData() for name, box in self.exporter.choices.items()}
        scope = {"scope": self.scope.currentIndex()} if self._scope_chosen else {}
        return {"outline": self.outline.as_json(), **boxes, **scope}

    def restore_state(self, state: dict[str, Any]) -> None:
        try:
            outline = Outline.from_json(state.get("outline", {}))
        except UserError as error:
            outline = Outline()
            self.session.messages.inform(f"The report's outline could not be restored. {error}")
        self.sections.show_outline(outline)
        self.examples.setValue(outline.examples)
        select(self.paper, outline.paper)
        for name, box in self.exporter.choices.items():
            select(box, state.get(name, "double"))
        self.scope.setCurrentIndex(state.get("scope", 0))
        self.outline, self._scope_chosen = outline, "scope" in state
        self._drafted(None)
        self._outdate()

    def _lay_out(self) -> None:
        up = tool("up", "Move the section up (Ctrl+Up)", partial(self.sections.shift, -1))
        down = tool("down", "Move the section down (Ctrl+Down)", partial(self.sections.shift, 1))
        heading = row(label("Sections", "heading"), STRETCH, up, down, spacing=0)
        self._whole = frame("", column(heading, self.sections, form({"Examples": self.examples}), spacing=6))
        chosen = column(
            self.scope, label("Title", "heading"), self.title, self._whole, form({"Paper": self.paper}), STRETCH
        )
        choices_area = scrolling(frame("", chosen))
        left = frame("card", column(choices_area, row(*self.exporter.buttons[:2]), margins=12, grow=choices_area))
        single = {box.accessibleName(): box for box in self.exporter.choices.values()}
        editing = scrolling(self.editor)
        parts = editing, form({"Single figures and tables": None, **single}), self.exporter.buttons[2]
        right = frame("card", column(*parts, margins=12, grow=editing))
        left.setFixedWidth(296)
        right.setFixedWidth(310)
        middle = column(self.problem, frame("stage", column(self.pages)), self.status, spacing=6)
        middle.setStretch(1, 1)
        self.setLayout(row(left, middle, right, margins=12, spacing=10, grow=middle))
        self.entrance = self.pages

    def _connect(self) -> None:
        session = self.session
        self._pause.timeout.connect(self._redraft)
        for signal in (self.sections.changed, self.examples.valueChanged, self.paper.currentIndexChanged):
            signal.connect(self._choose)
        self.scope.currentChanged.connect(self._rescope)
        self.scope.tabBarClicked.connect(lambda: setattr(self, "_scope_chosen", True))
        self.sections.currentRowChanged.connect(self._open_section)
        self.title.textEdited.connect(lambda text: self._edit(self.draft.usual.title_key, text) if self.draft else None)
        self.editor.edited.connect(self._edit)
        self.editor.copied.connect(lambda: self.status.setText("Copied the text"))
        self.exporter.saved.connect(lambda name: self.status.setText(f"Saved {name}"))
        self.editor.visited.connect(self._go_to)
        self.editor.export_requested.connect(self.exporter.ask_part)
        for results_changed in (
            session.dataset_changed,
            session.ranking_changed,
            session.leaderboard.changed,
            session.comparison_changed,
            session.areas.changed,
        ):
            results_changed.connect(self._outdate)
        session.autosave.changed.connect(self._study_changed)
        session.selection_changed.connect(lambda: self._rescope() if self.image else None)
        session.data.replaced.connect(lambda: self.restore_state({}))

    def gather(self) -> Sources | None:
        """None while the scores that a whole report needs are on their way."""
        session, board = self.session, self.session.leaderboard
        compared = session.comparison
        scored = board.evaluation if board.evaluation and session.model in board.evaluation.models else None
        awaited = (session.scoring and session.scoring.active) or (board.evaluation and session.model in board.names)
        waiting = (awaited and not scored) or (scored and set(board.names) - board.rankings.keys())
        if not (dataset := session.annotated) or (waiting and not self.image):
            return None
        if self._sources is None:
            models, folder = (
                list(dict.fromkeys([session.model, *(scored.models if scored else ())])),
                session.autosave.folder,
            )
            words = data_words(session.data.inputs, session.data.work, folder)
            chosen = session.centre_bias, board.calibrate_on
            self._sources = Sources(dataset, models, *chosen, scored, compared, words, bool(folder))
        return self._sources

    def _final_document(self) -> Callable[[Progress], Document] | None:
        """From the present outline, which the preview may not have caught up with."""
        outline, image = self.outline, self.image
        if not (sources := self.gather()):
            return None
        return lambda progress: drafting.document(sources, outline, image, progress).edited(outline)

    def _study_changed(self) -> None:
        """Only the command changes, so what has been drawn can stay."""
        if sources := self._sources:
            data, folder = self.session.data, self.session.autosave.folder
            sources.data_words, sources.in_study = data_words(data.inputs, data.work, folder), bool(folder)
            self._changed()

    def _outdate(self) -> None:
        self._sources = None
        self._changed()

    def _rescope(self) -> None:
        self._drafted(None)
        self._changed()

    def _choose(self) -> None:
        chosen = tuple(self.sections.ticked()), self.outline.texts, self.examples.value(), self.paper.currentData()
        self.outline = Outline(*chosen)
        self._changed()

    def _edit(self, key: str, text: str) -> None:
        texts = {name: kept for name, kept in {**self.outline.texts, key: text}.items() if kept.strip()}
        self.outline = replace(self.outline, texts=texts)
        self.session.autosave.save_edits()
        self._changed()

    def _changed(self) -> None:
        self._stale = True
        self.session.jobs.cancel("report")
        if self.isVisible():
            self.status.setText("Updating…")
            self._pause.start()

    def _redraft(self) -> None:
        self._pause.stop()
        if not self.isVisible():
            return
        if not (sources := self.gather()):
            self._drafted(None)
            self.status.setText("Waiting for the scores…")
        elif self._stale:
            self._stale = False
            self.status.setText("Updating…")
            work = partial(drafting.draft, sources, self.outline, self.image)
            self.session.jobs.submit(work, self._drafted, lane=Lane.DETAILS, key="report", failed=self._failed)

    def _drafted(self, draft: Draft | None, problem: str = "") -> None:
        self.draft, (width, height) = draft, PAPERS[self.outline.paper]
        self.pages.show_pdf(draft.pdf if draft else b"", draft.pages if draft else 0, height / width)
        self.status.setText(counted(draft.pages, "page") if draft else "")
        self.problem.setText(draft.warning if draft else problem)
        self.problem.setVisible(bool(self.problem.text()))
        self._whole.setVisible(not self.scope.currentIndex())
        self.exporter.offer(draft.usual if draft else None, self.image)
        self.title.setEnabled(draft is not None)
        if draft:
            self.title.setPlaceholderText(draft.usual.title)
            if (title := self.outline.texts.get(draft.usual.title_key, "")).strip() != self.title.text().strip():
                self.title.setText(title)
            self.sections.dim(set(self.outline.sections) - {section.key for section in draft.usual.sections})
        self._edit_section()

    def _failed(self, error: Exception) -> None:
        self._drafted(None, error_text(error))

    def _edit_section(self) -> None:
        key, sections = self.sections.current, self.draft.usual.sections if self.draft else ()
        section = next((one for one in sections if self.image or one.key == key), None)
        needs = f"This section needs {NEEDS[key]}." if key in NEEDS else ""
        instead = needs if key in self.outline.sections else "Tick this section to put it in the report."
        self.editor.show_section(section, self.outline, instead if self.draft else "")
        self.editor.show_labels(self.draft.labels if self.draft else {})

    def _open_section(self) -> None:
        self._edit_section()
        self._go_to(self.sections.current)

    def _go_to(self, key: str) -> None:
        if self.draft and key in self.draft.places:
            self.pages.go_to(*self.draft.places[key])
