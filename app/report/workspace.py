"""Choosing, editing, previewing and exporting a report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QSpinBox

import salengine as sal
from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.progress import Progress
from salengine.report import outline as choices
from salengine.report.outline import NEEDS, PAPERS, SCORED_SECTIONS, Outline, usual_sections
from salengine.words import counted

from ..state.jobs import Lane
from ..state.messages import error_text
from ..widgets.context import Context
from ..widgets.fields import form, narrow_choice
from ..widgets.forms import select
from ..widgets.parts import STRETCH, Caption, column, frame, label, row, scrolling, tab_bar, tool
from ..widgets.picker import Picker
from ..widgets.workspace import Workspace
from .drafting import Draft, Drafter
from .exporter import Exporter
from .pages import Pages
from .panels import Editor, SectionList

_PAUSE_MS = 500


class Report(Workspace):
    def __init__(self, context: Context):
        super().__init__(context)
        self.outline = Outline()
        self.draft: Draft | None = None
        self._drafter: Drafter | None = None
        self._drafter_is_for_image = False
        self._folder = self.session.autosave.folder
        self._stale = True
        self._scope_chosen = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.scope = tab_bar("All images", "This image")
        self.scope.setExpanding(True)
        self.title, self.sections, self.editor = QLineEdit(), SectionList(), Editor()
        self.title.setAccessibleName("Title")
        self.examples = QSpinBox(minimum=1, maximum=choices.MOST_EXAMPLES, suffix=" in a grid")
        self.pictures = Picker("Images", ticked=False, unnarrowed="a sample")
        self.paper = narrow_choice({name: name.title() for name in PAPERS})
        self.pages, self.status = Pages(self.session.jobs), Caption("muted")
        self.problem = label(role="warning", wrap=True)
        self.exporter = Exporter(context, self._final_report)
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
        self._whole = frame(
            "", column(heading, self.sections, form({"Examples": self.examples, "Heat maps": self.pictures}), spacing=6)
        )
        chosen = column(
            self.scope,
            label("Title or question", "heading"),
            self.title,
            self._whole,
            form({"Paper": self.paper}),
            STRETCH,
        )
        choices_area = scrolling(frame("", chosen))
        pdf, *other_formats = self.exporter.buttons[:3]
        left = frame("card", column(choices_area, pdf, row(*other_formats), margins=12, grow=choices_area))
        single = {box.accessibleName(): box for box in self.exporter.choices.values()}
        editing = scrolling(self.editor)
        parts = editing, form({"Single figures and tables": None, **single}), self.exporter.buttons[3]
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
        self.sections.changed.connect(lambda: self._choose(sections=tuple(self.sections.ticked())))
        self.examples.valueChanged.connect(lambda count: self._choose(examples=count))
        self.paper.currentIndexChanged.connect(lambda: self._choose(paper=self.paper.currentData()))
        self.pictures.picked.connect(self._pick_pictures)
        self.scope.currentChanged.connect(self._rescope)
        self.scope.tabBarClicked.connect(lambda: setattr(self, "_scope_chosen", True))
        self.sections.currentRowChanged.connect(self._open_section)
        self.title.textEdited.connect(
            lambda text: self._edit(self.draft.report.unedited.title_key, text) if self.draft else None
        )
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

    def _shown_outline(self) -> Outline:
        """With the sections that suit the window's results, until the user has chosen some."""
        if self.outline.sections is not None:
            return self.outline
        compared, benchmarked = self.session.comparison is not None, len(self.session.leaderboard.names) > 1
        return replace(self.outline, sections=usual_sections(compared=compared, models_asked_for=benchmarked))

    def _ready_drafter(self) -> Drafter | None:
        """None while the scores that the report shows are on their way."""
        session, board = self.session, self.session.leaderboard
        scores = board.scoreboard if board.scoreboard and session.model in board.scoreboard.models else None
        awaited = (session.scoring and session.scoring.active) or (board.scoreboard and session.model in board.names)
        waiting = (awaited and not scores) or (scores and set(board.names) - scores.models.keys())
        needs_scores = not self.image and not SCORED_SECTIONS.isdisjoint(self._shown_outline().sections or ())
        if not (study := session.study) or (waiting and needs_scores):
            return None
        if self._drafter is None or self._drafter_is_for_image != bool(self.image):
            make = partial(
                study.report,
                models=list(dict.fromkeys([session.model, *(scores.models if scores else ())])),
                comparison=None if self.image else session.comparison,
                scores=scores,
                centre_bias=session.centre_bias,
                calibrate_on=board.calibrate_on,
            )
            self._drafter, self._drafter_is_for_image = Drafter(make), bool(self.image)
        return self._drafter

    def _final_report(self) -> Callable[[Progress], sal.Report] | None:
        """From the present outline, which the preview may not have caught up with."""
        drafter = self._ready_drafter()
        return partial(drafter.report, self._shown_outline(), self.image) if drafter else None

    def _study_changed(self) -> None:
        """The command that repeats the report names the study's folder."""
        if self._folder != self.session.autosave.folder:
            self._folder = self.session.autosave.folder
            self._outdate()

    def _outdate(self) -> None:
        self._drafter = None
        if self.outline.sections is None:
            self.sections.show_outline(self._shown_outline())
        self._changed()

    def _rescope(self) -> None:
        self._drafted(None)
        self._changed()

    def _choose(self, **choices: Any) -> None:
        self.outline = replace(self.outline, **choices)
        self._changed()

    def _pick_pictures(self) -> None:
        self._choose(pictures=self.pictures.chosen().get("images", ())[: choices.MOST_EXAMPLES])
        self.pictures.show_choice({"images": self.outline.pictures})

    def _offer_pictures(self) -> None:
        dataset = self.session.dataset
        self.pictures.offer({"images": [stimulus.name for stimulus in dataset.fixated] if dataset else []})
        self.pictures.show_choice({"images": self.outline.pictures})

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
        self._offer_pictures()
        if not (drafter := self._ready_drafter()):
            self._drafted(None)
            self.status.setText("Waiting for the scores…")
        elif self._stale:
            self._stale = False
            self.status.setText("Updating…")
            work = partial(drafter.draft, self._shown_outline(), self.image)
            self.session.jobs.submit(work, self._drafted, lane=Lane.DETAILS, key="report", failed=self._failed)

    def _drafted(self, draft: Draft | None, problem: str = "") -> None:
        self.draft, (width, height) = draft, PAPERS[self.outline.paper]
        self.pages.show_pdf(draft.pdf if draft else b"", draft.pages if draft else 0, height / width)
        self.status.setText(counted(draft.pages, "page") if draft else "")
        self.problem.setText(draft.warning if draft else problem)
        self.problem.setVisible(bool(self.problem.text()))
        self._whole.setVisible(not self.scope.currentIndex())
        self.exporter.offer(draft.report if draft else None)
        self.title.setEnabled(draft is not None)
        if draft:
            self.title.setPlaceholderText(draft.report.unedited.title)
            if (
                title := self.outline.texts.get(draft.report.unedited.title_key, "")
            ).strip() != self.title.text().strip():
                self.title.setText(title)
            self.sections.dim(set(self.sections.ticked()) - {section.key for section in draft.report.unedited.sections})
        self._edit_section()

    def _failed(self, error: Exception) -> None:
        self._drafted(None, error_text(error))

    def _edit_section(self) -> None:
        key, sections = self.sections.current, self.draft.report.unedited.sections if self.draft else ()
        section = next((one for one in sections if self.image or one.key == key), None)
        needs = f"This section needs {NEEDS[key]}." if key in NEEDS else ""
        instead = needs if key in self.sections.ticked() else "Tick this section to put it in the report."
        self.editor.show_section(section, self.outline, instead if self.draft else "")
        self.editor.show_labels(
            {part.key: part.label for part in self.draft.report.document.parts} if self.draft else {}
        )

    def _open_section(self) -> None:
        self._edit_section()
        self._go_to(self.sections.current)

    def _go_to(self, key: str) -> None:
        if self.draft and key in self.draft.places:
            self.pages.go_to(*self.draft.places[key])
