"""Finding areas by name, and choosing which fixations count for an area."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit

from salengine.data.areas import AreaRule
from salengine.data.names import split_tags
from salengine.errors import UserError
from salengine.words import counted

from ..widgets.context import Context
from ..widgets.fields import amount
from ..widgets.forms import FormDialog, choice, tick
from ..widgets.parts import STRETCH, label, row
from .contact_sheet import ContactSheet

if TYPE_CHECKING:
    import salengine as sal

_COMMON_NAMES = ("face", "eyes", "nose", "mouth", "person", "text")
_OVERLAPS = {"all": "each of them, as for both the eyes and the face", "smallest": "only the smallest of them"}


class FindDialog(FormDialog):
    def __init__(self, context: Context):
        images = counted(len(context.session.dataset.stimuli) if context.session.dataset else 0, "image")
        introduction = (
            f"Models look for these on {images}, and you then review what they found. Areas that an image has already "
            "stay as they are. Faces and text need no download; other things do the first time."
        )
        super().__init__(context.window, "Find areas", introduction, "Find")
        self._context = context
        self.common = {name: tick(name.capitalize(), name == "face") for name in _COMMON_NAMES}
        self.phrases = QLineEdit(placeholderText="In English, with commas between them: dog, red car, sky")
        self.phrases.setAccessibleName("Other things to find")
        self.form.addRow(label("Find"), row(*self.common.values(), STRETCH, spacing=14))
        self.form.addRow(label("And also"), self.phrases)

    def start(self) -> None:
        context, session = self._context, self._context.session
        names = [*(name for name, box in self.common.items() if box.isChecked()), *split_tags(self.phrases.text())]
        if not (names and (study := session.study)):
            raise UserError("Tick or type what to find.")
        source = session.data.source

        def found(result: sal.FoundAreas) -> None:
            if session.data.source is not source:
                return
            session.areas.add(result.new)
            session.messages.inform(result.summary().replace("\n", " "))
            if result.areas:
                ContactSheet(context).show()

        work = partial(study.find_areas, names)
        session.jobs.submit(lambda progress: work(progress=progress), found, title=f"Finding {', '.join(names)}")


class RuleDialog(FormDialog):
    def __init__(self, context: Context):
        introduction = (
            "A margin allows for the tracker's error: a fixation within it still counts for the area. Where the "
            "margins of neighbouring areas meet, the nearer one takes it. This holds for all areas and measures."
        )
        super().__init__(context.window, "Margin and overlaps", introduction, "Apply")
        self._data = context.session.data
        rule = self._data.work.area_rule
        self.margin = amount(" degrees", 20, decimals=2, unset="none")
        self.margin.setSingleStep(0.25)
        self.margin.setValue(rule.margin_deg)
        self.overlap = choice("Overlaps", _OVERLAPS, rule.overlap)
        self.form.addRow(label("Margin"), self.margin)
        self.form.addRow(label("A fixation in several areas counts for"), self.overlap)

    def start(self) -> None:
        self._data.set_area_rule(AreaRule(self.margin.value(), self.overlap.currentData()))
