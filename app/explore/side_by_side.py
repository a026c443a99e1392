"""A second image beside the selected one, on the same colour scale, for comparing two versions of a design."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QStringListModel, Qt

from salengine.data.areas import Area
from salengine.data.images import Stimulus
from salengine.figures.colours import half_share
from salengine.figures.numbers import number
from salengine.study.designs.verdicts import verdict

from ..state import tasks
from ..state.jobs import Lane
from ..state.layers import MapLayer
from ..state.scene import Scene
from ..state.session import Session
from ..widgets.fields import narrow_choice
from ..widgets.parts import STRETCH, Caption, button, column, empty, frame, grid, label, row, scrolling, tool
from ..widgets.viewer import Viewer
from ..widgets.workspace import SelectedImageViewer

_NO_VERDICT = "No area is clearly seen by more people in one design than in the other."


class SideBySide(QObject):
    """The selected image is A, and the other is B. Explore lays out `header`, `viewer` and `table`."""

    def __init__(self, session: Session, first: SelectedImageViewer, show_designs: Callable[[], None]):
        super().__init__(first)
        self._session, self._first = session, first
        self._scene: Scene | None = None
        self._status = ""
        self._basis: object = None
        self._scaled: dict[Scene, Scene] = {}
        self.viewer = Viewer()
        self._name, self.other, self._names = Caption(), narrow_choice({}), QStringListModel(self)
        self.other.setModel(self._names)
        self.other.setAccessibleName("The image to compare with")
        self.other.textActivated.connect(self.show_image)
        sides = (
            row(label("A", "title"), self._name, grow=self._name),
            row(label("B", "title"), self.other, tool("swap", "Swap A and B", self._swap), grow=self.other),
        )
        both = row(margins=(14, 0), spacing=28)
        for side in sides:
            both.addWidget(frame("", side), 1)
        self.header = frame("stage", both)
        self._grid = grid(24, 5)
        self._grid.setColumnStretch(0, 1)
        self.copy = button("Copy A's areas to B", self._copy, "link")
        self._hint = label("Draw an area on A to compare it.", "muted")
        self.verdict = label(wrap=True)
        onward = button("All variants, and a page for a client", show_designs, "link")
        links = row(self._hint, self.copy, STRETCH, onward)
        listing = scrolling(frame("", column(self.verdict, self._grid, STRETCH)))
        self.table = frame("footer", column(listing, links, margins=(14, 8), spacing=4, grow=listing))
        self.table.setFixedHeight(190)
        self.rows: dict[str, tuple[float | None, float | None]] = {}
        first.adjust = self._on_one_scale
        for one, other in ((first, self.viewer), (self.viewer, first)):
            one.canvas.moved.connect(partial(self._keep_up, one, other))
        session.dataset_changed.connect(self._list)
        session.scene_changed.connect(self._follow)
        session.appearance_changed.connect(self._draw)
        session.areas.changed.connect(self._tabulate)
        session.areas.measured.connect(self._tabulate)
        self.show_image(None)

    def toggle(self) -> None:
        """Start with the next image, since versions tend to have neighbouring names."""
        dataset, selected = self._session.dataset, self._session.selected
        if self._session.beside or not (dataset and selected):
            self.show_image(None)
        elif len(dataset.stimuli) < 2:
            self._session.messages.inform("Add the other version of the design, to compare the two side by side.")
        else:
            index = dataset.stimuli.index(selected)
            self.show_image(dataset.stimuli[index + 1 if index + 1 < len(dataset.stimuli) else index - 1].name)

    def show_image(self, name: str | None) -> None:
        self._session.beside = name
        if self._stimulus is None:
            self._session.beside = name = None
        self.other.setCurrentText(name or "")
        self._first.partner = self.viewer if name else None
        for part in (self.header, self.viewer, self.table):
            part.setVisible(name is not None)
        self._follow()
        self._session.beside_changed.emit()

    @property
    def _stimulus(self) -> Stimulus | None:
        dataset, name = self._session.dataset, self._session.beside
        return next((s for s in dataset.stimuli if s.name == name), None) if dataset and name else None

    def _list(self) -> None:
        self._names.setStringList([s.name for s in self._session.dataset.stimuli] if self._session.dataset else [])
        self.show_image(self._session.beside)

    def _swap(self) -> None:
        if (other := self._stimulus) and (selected := self._session.selected):
            self._session.select(other)
            self.show_image(selected.name)

    def _copy(self) -> None:
        """Each goes to where its content has moved, if that is recognised."""
        store = self._session.areas
        if (other := self._stimulus) and (selected := self._session.selected):

            def lacking(areas: Sequence[Area]) -> tuple[Area, ...]:
                return tuple(area for area in areas if area.name not in {one.name for one in store.on(other.name)})

            work = partial(tasks.carry_areas, lacking(store.on(selected.name)), selected, other)
            self._session.jobs.submit(
                work,
                lambda areas: store.add({other.name: lacking(areas)}),
                lane=Lane.DETAILS,
                key="carry",
                failed=self._session.messages.fail,
            )

    def _follow(self) -> None:
        session, stimulus = self._session, self._stimulus
        self._name.setText(session.selected.name if session.selected else "")
        dataset = session.dataset
        basis = (
            (dataset, stimulus, session.model, session.evaluation, session.centre_bias)
            if dataset and stimulus
            else None
        )
        if (basis, session.runs) != self._basis:
            self._basis, self._scene, self._status = (basis, session.runs), None, "Analysing…"
            session.jobs.cancel("beside")
            if basis:
                work = partial(tasks.scene, *basis)
                session.jobs.submit(work, self._composed, lane=Lane.ANALYSIS, key="beside", failed=self._failed)
        elif not stimulus:
            return
        self._rescale()

    def _composed(self, scene: Scene) -> None:
        self._scene, self._status = scene, "" if scene.analysed else "No map"
        self._rescale()

    def _failed(self, error: Exception) -> None:
        self._session.messages.fail(error)
        if self._session.dataset and (stimulus := self._stimulus):
            work = partial(tasks.bare_scene, self._session.dataset, stimulus)
            self._session.jobs.submit(work, self._composed, lane=Lane.PREVIEW, key="beside")

    def _rescale(self) -> None:
        """A colour means the same on both sides."""
        scenes, had = [scene for scene in (self._session.scene, self._scene) if scene], self._scaled
        self._scaled = {}
        if self._scene and len(scenes) == 2:
            peaks: dict[str, float] = {}
            for layer in (layer for scene in scenes for layer in scene.layers if isinstance(layer, MapLayer)):
                peaks[layer.name] = max(peaks.get(layer.name, layer.levels[1]), layer.levels[1])
            for scene in scenes:
                layers = (
                    replace(one, levels=(one.levels[0], peaks[one.name])) if isinstance(one, MapLayer) else one
                    for one in scene.layers
                )
                self._scaled[scene] = replace(scene, layers=tuple(layers))
        if had or self._scaled:
            self._first.follow()
        self._draw()
        self._tabulate()

    def _on_one_scale(self, scene: Scene) -> Scene:
        return self._scaled.get(scene, scene)

    def _draw(self) -> None:
        self.viewer.show_scene(self._scene and self._on_one_scale(self._scene), self._session.appearance, self._status)

    def _keep_up(self, leader: Viewer, follower: Viewer) -> None:
        if leader.scene and follower.scene and leader.scene.stimulus.shape == follower.scene.stimulus.shape:
            follower.canvas.mirror(leader.canvas)

    def _tabulate(self) -> None:
        areas, selected, other = self._session.areas, self._session.selected, self._session.beside
        if not (selected and other):
            return

        def share(image: str, name: str) -> float | None:
            measures = areas.measures.get(image, {}).get(name) if name in {a.name for a in areas.on(image)} else None
            return measures.predicted_share if measures else None

        names = dict.fromkeys(area.name for image in (selected.name, other) for area in areas.on(image))
        self.rows = {name: (share(selected.name, name), share(other, name)) for name in names}
        seen = {"A": areas.seen.get(selected.name, {}), "B": areas.seen.get(other, {})}
        images = {"A": selected.name, "B": other}
        lines, verdicts = [["AREA", "A SEEN BY", "B SEEN BY", "A'S SHARE", "B'S SHARE", "B − A"]], []
        for name, shares in self.rows.items():
            figures = {side: found[name] for side, found in seen.items() if name in found}
            looking = [figures[side].rounded if side in figures else "–" for side in "AB"]
            lines.append([name, *looking, *_shares(*shares)])
            if len(figures) == 2 and None not in shares:
                screens = {side: areas.measures[image][name].screen or 1 for side, image in images.items()}
                verdicts.append(verdict(name, figures, screens, "AB"))
        spreads = _spread(self._session.scene), _spread(self._scene)
        lines.append(["Part that gets half of the attention", "", "", *_shares(*spreads)])
        self.verdict.setText(" ".join(one.text for one in verdicts if one.clear or len(verdicts) == 1) or _NO_VERDICT)
        self.verdict.setVisible(bool(verdicts))
        empty(self._grid)
        for line, texts in enumerate(lines):
            for place, text in enumerate(texts):
                self._cell(text, "heading" if line == 0 else "muted" * (line > len(self.rows)), line, place)
        self._first.heading, self.viewer.heading = (f"{side}: {image}" for side, image in images.items())
        self._first.table = lines
        self._hint.setVisible(not names)
        self.copy.setVisible(bool({a.name for a in areas.on(selected.name)} - {a.name for a in areas.on(other)}))

    def _cell(self, text: str, role: str, line: int, place: int) -> None:
        cell = label(text, role) if place else Caption(role)
        cell.setText(text)
        self._grid.addWidget(cell, line, place, Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag(0))


def _shares(a: float | None, b: float | None) -> list[str]:
    """Of the attention in A and in B, and the change."""
    change = "–" if a is None or b is None else "+" * (b - a >= 5e-4) + f"{number((b - a) * 100, 1)} points"
    return [*("–" if one is None else "<0.1%" if one < 5e-4 else f"{one:.1%}" for one in (a, b)), change]


def _spread(scene: Scene | None) -> float | None:
    return None if scene is None or scene.density is None else half_share(scene.density)
