"""The bar that narrows the data for every workspace, and states the pixels per degree."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDoubleSpinBox, QFrame

from salengine.comparison.conditions import as_numbers
from salengine.data.dataset import Dataset
from salengine.data.filters import EVERYTHING, VIEWER, Filter, image_tags, levels
from salengine.data.names import natural
from salengine.data.scanpaths import onsets_ms
from salengine.errors import UserError
from salengine.progress import Progress
from salengine.study.comparing.conditions import is_continuous
from salengine.words import counted

from ..state.jobs import Lane
from ..state.session import Session
from ..widgets.fields import amount
from ..widgets.parts import Caption, button, frame, label, row, tip
from ..widgets.picker import Picker
from .exclusions_dialog import ExclusionsDialog
from .scale_dialog import ScaleDialog

_DELAY_MS = 350
"""Several ticks in a row lead to one scoring run."""


_RANGES = 4
_MOST_LEVELS = 60
"""A column with more values than this holds measurements, not groups."""


@dataclass(frozen=True)
class FilterOptions:
    """What a data set can be filtered by."""

    columns: dict[str, dict[str, list[str]]]
    """For each column, the titles to tick, each with the values that it keeps."""
    tags: list[str]
    timed: bool


class FilterBar(QFrame):
    def __init__(self, session: Session):
        super().__init__()
        self.setProperty("role", "bar")
        self._session, self._data = session, session.data
        self.viewers, self.groups = Picker("Show viewers", ticked=False), Picker("Groups", ticked=True)
        self._groups: dict[str, dict[str, list[str]]] = {}
        self.tags = Picker("Image tags", ticked=False)
        self.start, self.end = _time("From, in ms", "start"), _time("To, in ms", "end")
        self._window = frame("", row(label("Time", "muted"), self.start, label("to", "muted"), self.end, spacing=6))
        self._window.setToolTip(tip("Keeps the fixations that begin in this window, from the image's appearance."))
        self.clear = button("Clear", self._clear, "link")
        self.effect = Caption("muted")
        self.exclusions = button("", lambda: ExclusionsDialog(self._data, self).open(), "link")
        self.exclusions.setToolTip(tip("Leave viewers, trials or images out of every analysis, with a reason."))
        self.scale = button("", self._ask_scale, "link")
        self.scale.setToolTip(tip("Heat maps, CC, KLD and SIM blur the fixations by one degree."))
        parts = self.viewers, self.groups, self.tags, self._window, self.clear, self.effect, self.exclusions, self.scale
        self.setLayout(row(*parts, margins=(12, 4), grow=self.effect))
        self._delay = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._delay.timeout.connect(self.apply)
        for signal in (self.viewers.picked, self.groups.picked, self.tags.picked):
            signal.connect(self._wait)
        for field in (self.start, self.end):
            field.valueChanged.connect(self._wait)
        self._data.changed.connect(self._ask)
        self._data.opened.connect(self._delay.stop)
        self.hide()

    def apply(self) -> None:
        self._delay.stop()
        columns, tags = self.viewers.chosen(), self.tags.chosen().get("", ())
        for name, titles in self.groups.chosen().items():
            columns[name] = tuple(value for title in titles for value in self._groups[name][title])
        try:
            self._data.set_filter(Filter(columns, tags, self.start.value() or None, self.end.value() or None))
        except UserError as error:
            self.effect.setText(str(error))

    def _wait(self, *_: object) -> None:
        self._delay.start()

    def _clear(self) -> None:
        self._delay.stop()
        self._data.set_filter(EVERYTHING)

    def _ask(self) -> None:
        if unfiltered := self._data.unfiltered:
            work = partial(_filter_options, unfiltered, self._data.work.filter)
            self._session.jobs.submit(work, self._offer, lane=Lane.FILES, key="choices")
        else:
            self._session.jobs.cancel("choices")
            self.hide()

    def _offer(self, choices: FilterOptions) -> None:
        unfiltered, shown, chosen = self._data.unfiltered, self._session.dataset, self._data.work.filter
        self.setVisible(bool(unfiltered and shown and (unfiltered.fixations or choices.tags or shown.exclusions)))
        if not (unfiltered and shown):
            return
        excluded = {one.viewer for one in self._data.work.exclusions if one.kind == "viewer"}
        viewers = [name for name in choices.columns.get(VIEWER, ()) if name not in excluded]
        self.viewers.offer({VIEWER: viewers} if viewers else {})
        self.exclusions.setText(counted(len(shown.exclusions), "exclusion") if shown.exclusions else "Exclude…")
        # Two groups would be lost below sixty trials.
        groups = dict(sorted((one for one in choices.columns.items() if one[0] != VIEWER), key=lambda one: len(one[1])))
        self.groups.title = next(iter(groups))[:20].capitalize() if len(groups) == 1 else "Groups"
        self._groups = groups
        self.groups.offer({name: list(titles) for name, titles in groups.items()})
        self.tags.offer({"": choices.tags} if choices.tags else {})
        self._window.setVisible(choices.timed or chosen.timed)
        self.clear.setVisible(bool(chosen))
        self.effect.setText(f"Keeps {shown.filtered[0].rpartition(') keeps ')[2][:-1]}" if shown.filtered else "")
        self.scale.setText(f"{unfiltered.degree_px:.3g} px per degree" + " (assumed)" * (not unfiltered.px_per_degree))
        self.scale.setVisible(bool(unfiltered.fixations))
        if self._delay.isActive():
            return
        self.viewers.show_choice(chosen.columns)
        self.groups.show_choice(
            {name: _ticked(titles, chosen.columns.get(name, ())) for name, titles in groups.items()}
        )
        self.tags.show_choice({"": chosen.tags})
        for field, ms in ((self.start, chosen.from_ms), (self.end, chosen.to_ms)):
            if field.value() != (ms or 0):
                field.setValue(ms or 0)
        self._delay.stop()

    def _ask_scale(self) -> None:
        ScaleDialog(self._session, self).open()


def _time(name: str, unset: str) -> QDoubleSpinBox:
    field = amount(" ms", 9_999_999, unset=unset)
    field.setSingleStep(250)
    field.setKeyboardTracking(False)
    field.setAccessibleName(name)
    field.setProperty("role", "chip")
    field.setFixedWidth(84)
    return field


def _ranges(values: list[str]) -> dict[str, list[str]]:
    """A few ranges of a column of numbers, such as ages, with as many different values in each."""
    rising = [values[place] for place in np.argsort(as_numbers(values)) if values[place]]
    parts = [part.tolist() for part in np.array_split(np.array(rising), _RANGES) if len(part)]
    ranges = {f"{part[0]} to {part[-1]}" if len(part) > 1 else part[0]: part for part in parts}
    return ranges | {"": [""]} if "" in values else ranges


def _ticked(titles: dict[str, list[str]], kept: Collection[str]) -> list[str]:
    return [title for title, values in titles.items() if set(values) <= set(kept)]


def _filter_options(unfiltered: Dataset, chosen: Filter, progress: Progress) -> FilterOptions:
    columns = {}
    for name, values in levels(unfiltered).items():
        kept = chosen.columns.get(name, ())
        ranges = _ranges(values) if is_continuous(unfiltered, name, values) else {}
        # A filter from a script may keep a part of a range, which only single values can show.
        if ranges and {value for title in _ticked(ranges, kept) for value in ranges[title]} == set(kept):
            columns[name] = ranges
        elif kept or (len(values) > 1 and (name == VIEWER or len(values) <= _MOST_LEVELS)):
            columns[name] = {value: [value] for value in values}
    timed = any(not np.isnan(onsets_ms(fixations)).all() for fixations in unfiltered.fixations.values())
    return FilterOptions(columns, sorted(set().union(*image_tags(unfiltered).values()), key=natural), timed)
