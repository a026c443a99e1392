"""The Designs workspace: the variants' verdicts and pictures, and the page for a client."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QPlainTextEdit, QWidget

import salengine as sal
from salengine.data.images import SUFFIXES
from salengine.data.names import natural, split_tags
from salengine.progress import Progress

from ..widgets import file_actions
from ..widgets.check_list import KEY, CheckList
from ..widgets.context import Context
from ..widgets.number_table import Cell, NumberTable, muted
from ..widgets.parts import STRETCH, Caption, button, column, frame, label, row, scrolling, split
from ..widgets.workspace import Workspace

_MOST_TICKED = 8
_PICTURE_MM, _PICTURE_DPI = 230, 200
_PAGES = "PDF, web page or Word (*.pdf *.html *.docx)"
_INVITATION = (
    "Tick the variants, and name what people should see, or draw areas on one variant in Explore. Then press Compare."
)
_OUTDATED = "The designs, their areas or the model have changed. Press Compare again."
_OWN_WORDS = "The summary is in your own words, so check it against these figures."


@dataclass(frozen=True, eq=False)
class _Outcome:
    compared: sal.Designs
    picture: QImage


def _compare(study: sal.Study, options: dict[str, Any], progress: Progress) -> _Outcome:
    from salengine.figures.drawing import Drawing

    compared = sal.compare_designs(study, **options, progress=progress)
    return _Outcome(compared, QImage.fromData(Drawing(compared.draw).png(_PICTURE_MM, _PICTURE_DPI)))


class _Picture(QWidget):
    """As wide as there is room, and as high as that makes it."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def show_image(self, image: QImage) -> None:
        self.image = image
        self._fit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.rect(), self.image)

    def _fit(self) -> None:
        self.setFixedHeight(self.width() * self.image.height() // max(self.image.width(), 1))


class Designs(Workspace):
    def __init__(self, context: Context):
        super().__init__(context)
        self.compared: sal.Designs | None = None
        self._logo, self._listed = "", False
        self._titles: dict[str, str] = {}
        """By image name, of the ticked ones."""
        self._verdicts = ""
        """What the summary says unless the user has edited it."""
        self._basis: object = None

        self.variants = self.entrance = CheckList("Variants")
        self.phrases = _field("What to find", "headline, logo, search box")
        self.title = _field("The page's title", "What people will notice")
        self._logo_name = Caption("muted")
        self._logo_button = button("Choose a logo…", self._choose_logo, "link")
        self.export = button("Export the page…", self._export)
        setup = column(
            label("VARIANTS", "heading"),
            self.variants,
            label("Double-click one to give it a title.", "muted", wrap=True),
            label("WHAT TO FIND, BESIDES YOUR AREAS", "heading"),
            self.phrases,
            button("Compare", self.compare, "primary"),
            label("PAGE FOR A CLIENT", "heading"),
            self.title,
            row(self._logo_button, self._logo_name, grow=self._logo_name),
            self.export,
            margins=14,
            spacing=10,
            grow=self.variants,
        )

        self.status = label(_INVITATION, "muted", wrap=True)
        self.summary = QPlainTextEdit(tabChangesFocus=True)
        self.summary.setAccessibleName("Summary")
        self.summary.setFixedHeight(8 * self.fontMetrics().lineSpacing())
        self._reset = button("Back to the model's words", lambda: self.summary.setPlainText(self._verdicts), "link")
        self.table, self._picture = NumberTable("Who will see what"), _Picture()
        self._notes = label(role="warning", wrap=True)
        heading = row(label("SUMMARY, WHICH YOU CAN EDIT", "heading"), STRETCH, self._reset)
        self._results = frame("", column(heading, self.summary, self.table, self._notes, self._picture))
        results = scrolling(frame("", column(self.status, self._results, STRETCH, margins=14)))
        results.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setLayout(column(split({frame("card", setup): 300, frame("card", column(results)): 1000}), margins=12))

        self.phrases.returnPressed.connect(self.compare)
        self.variants.itemChanged.connect(self._read_titles)
        self.summary.textChanged.connect(self._follow)
        self.session.dataset_changed.connect(self._list)
        self.session.data.replaced.connect(self._forget)
        for changed in (self.session.areas.changed, self.session.ranking_changed, self.phrases.textChanged):
            changed.connect(self._follow)
        self._follow()

    def compare(self) -> None:
        session = self.session
        if not (study := session.study):
            return
        if not self._titles:
            session.messages.inform("Tick the variants to compare.")
            return
        options = {
            "model": session.model,
            "centre_bias": session.centre_bias,
            "titles": dict(self._titles),
            "find": split_tags(self.phrases.text()),
            "within_ms": session.areas.within_ms,
        }
        done = partial(self._compared, self._question())
        session.jobs.submit(partial(_compare, study, options), done, title="Comparing designs", key="designs")

    def showEvent(self, event: QShowEvent) -> None:
        if not self._listed:
            self._list()

    def saved_state(self) -> dict[str, Any]:
        return {
            "titles": list(self._titles.items()),
            "find": self.phrases.text(),
            "title": self.title.text(),
            "logo": self._logo,
            "summary": self._own_summary,
        }

    def restore_state(self, state: dict[str, Any]) -> None:
        self._titles = {str(name): str(title) for name, title in state.get("titles", ())}
        self.phrases.setText(state.get("find", ""))
        self.title.setText(state.get("title", ""))
        self._logo, self._verdicts = str(state.get("logo", "")), ""
        self.summary.setPlainText(state.get("summary") or "")
        self._list()

    @property
    def _own_summary(self) -> str | None:
        return text if (text := self.summary.toPlainText()) != self._verdicts else None

    def _question(self) -> object:
        """All that a comparison depends on."""
        session = self.session
        areas = [session.areas.on(name) for name in self._titles]
        return session.runs, dict(self._titles), areas, self.phrases.text(), session.areas.within_ms

    def _compared(self, question: object, outcome: _Outcome) -> None:
        if question == self._question():
            # In Explore, the user can then correct what was found or carried over.
            self.session.areas.add(outcome.compared.added)
            question = self._question()
        own, self.compared, self._basis = self._own_summary, outcome.compared, question
        compared, self._verdicts = outcome.compared, outcome.compared.conclusion()
        self.summary.setPlainText(own or self._verdicts)
        headers = {f"Seen within {compared.within_ms / 1000:g} s by": "The share of people who will look at it."}
        headers |= {one.letter: one.title for one in compared.variants}
        rows = []
        for name in compared.names:
            cells = [Cell(name)]
            for one in compared.variants:
                seen = one.seen.get(name)
                details = f"{seen.share_text()}, first after {seen.time_text()}" if seen else ""
                cells.append(Cell(one.cell(name), details) if seen else muted(one.cell(name)))
            rows.append(cells)
        self.table.show_cells(headers, rows, whole=True)
        self._notes.setText("\n".join(compared.notes))
        self._notes.setVisible(bool(compared.notes))
        self._picture.show_image(outcome.picture)
        self._follow()

    def _list(self) -> None:
        """A data set may have thousands of images, so they are listed only while the workspace shows."""
        self._listed = self.isVisible()
        if not self._listed:
            return
        names = sorted((s.name for s in self.session.dataset.stimuli), key=natural) if self.session.dataset else []
        ticked = [name for name in names if name in self._titles] or names[:_MOST_TICKED]
        self.variants.blockSignals(True)
        self.variants.offer({name: self._titles.get(name) or Path(name).stem for name in names}, ticked)
        for item in self.variants.entries():
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self.variants.blockSignals(False)
        self._titles = self._ticked_titles()
        self._follow()

    def _ticked_titles(self) -> dict[str, str]:
        ticked = set(self.variants.ticked())
        return {item.data(KEY): item.text().strip() for item in self.variants.entries() if item.data(KEY) in ticked}

    def _read_titles(self) -> None:
        self._titles = self._ticked_titles()
        self.session.autosave.save_edits()
        self._follow()

    def _forget(self) -> None:
        self.session.jobs.cancel("designs")
        self.compared = None
        self.restore_state({})

    def _follow(self, *_: object) -> None:
        is_current = self.compared is not None and self._basis == self._question()
        is_edited = self._own_summary is not None
        status = _OWN_WORDS * is_edited if is_current else _OUTDATED if self.compared else _INVITATION
        self.status.setText(status)
        self.status.setVisible(bool(status))
        self._results.setVisible(self.compared is not None)
        self._reset.setVisible(is_edited)
        self.export.setEnabled(is_current)
        self._logo_name.setText(Path(self._logo).name)
        self._logo_button.setText("Remove the logo" if self._logo else "Choose a logo…")

    def _choose_logo(self) -> None:
        kinds = f"Images ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
        self._logo = "" if self._logo else QFileDialog.getOpenFileName(self, "Choose a logo", filter=kinds)[0]
        self._follow()

    def _export(self) -> None:
        if self.compared:
            save = partial(self.compared.save_page, title=self.title.text(), summary=self._own_summary, logo=self._logo)
            file_actions.export(
                self.context, "Export the page", "designs.pdf", _PAGES, lambda path, to: save(path, progress=to)
            )


def _field(name: str, example: str) -> QLineEdit:
    field = QLineEdit(placeholderText=example)
    field.setAccessibleName(name)
    field.setAcceptDrops(False)
    return field
