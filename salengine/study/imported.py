"""A data set as it was imported, with what has become of its files since."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.inputs import Inputs
from ..data.sources import canonical
from ..errors import UserError
from ..parallel import ordered_map
from ..progress import Progress
from ..words import some
from .links import Checked, Link, State, moved_likewise, search

Size = tuple[int, int]
"""Width and height."""
IN_MEMORY = Path("DataFrame")
"""Stands for a source of fixations that has no file."""


@dataclass(eq=False)
class Imported:
    inputs: Inputs
    complete: Dataset
    """With the images that are missing or have changed, each at the size that its fixations are given in."""
    images: Mapping[str, Checked] = field(default_factory=dict)
    tables: Mapping[Path, Checked] = field(default_factory=dict)
    """The files that fixations and their columns came from. `link_files` fills in these and `images`."""
    recorded_sizes: Mapping[str, Size] = field(default_factory=dict)
    """By image name, the size that the source files refer to, where fixations have been scaled since."""
    removal_confirmed: bool = False
    """Whether the user has agreed that it may replace saved data that hold more."""
    outdated: bool = False
    """Whether paths or dates differ from the saved ones."""

    @classmethod
    def of(cls, inputs: Inputs, dataset: Dataset) -> Imported:
        return cls(lasting_inputs(inputs), dataset)

    def link_files(self, progress: Progress) -> None:
        """Note the content of each file that is not linked yet, so that a later change to it is noticed."""
        new = [stimulus for stimulus in self.complete.stimuli if stimulus.name not in self.images]
        links = progress.track(ordered_map(_link, [s.path for s in new]), "Noting the images' content", len(new))
        self.images = {**self.images, **{s.name: link for link, s in zip(links, new, strict=True)}}
        sources = [report.path for report in self.complete.files if not report.error and not report.path.is_dir()]
        self.tables = {path: self.tables.get(path) or _link(path) for path in sources}

    def checked(self) -> Imported:
        """With the present state of its files, which may have changed while it was open."""
        images = {name: link.check() for name, (_, link) in self.images.items()}
        return replace(self, images=images, tables={path: link.check() for path, (_, link) in self.tables.items()})

    def named(self, state: State) -> list[str]:
        return [name for name, (found, _) in self.images.items() if found is state]

    @property
    def missing(self) -> list[str]:
        return self.named(State.MISSING)

    @property
    def altered_tables(self) -> list[Path]:
        """The sources that have changed or are gone, so that the study holds the only copy of what they gave."""
        return [path for path, (state, _) in self.tables.items() if state is not State.SAME]

    @cached_property
    def resized(self) -> dict[str, Stimulus]:
        """By name, the images whose files have another size than their fixations and areas were made for."""
        before = {stimulus.name: stimulus.shape for stimulus in self.complete.stimuli}
        return {name: now for name, now in self._changed_images.items() if now and now.shape != before[name]}

    @cached_property
    def usable(self) -> Dataset:
        """Without the images that are missing, unreadable or resized, and with notes on all that has changed."""
        unreadable = [name for name, now in self._changed_images.items() if now is None]
        left_out = {*self.missing, *self.resized, *unreadable}
        warnings = {
            "Missing images, which are left out until they are relinked": self.missing,
            "Images that have another size now, which are left out until you choose to scale their fixations and "
            "areas or to keep them (--resized scale, --resized keep)": list(self.resized),
            "Images that can no longer be read": unreadable,
            "Images that have changed since they were imported": [n for n in self._changed_images if n not in left_out],
            "Files that have changed, whose earlier content is used until they are imported again": [
                path.name for path, (state, _) in self.tables.items() if state is State.CHANGED
            ],
        }
        problems = [f"{what}: {some(names, 3)}." for what, names in warnings.items() if names]
        if not problems:
            return self.complete
        present = self.complete.with_images([s for s in self.complete.stimuli if s.name not in left_out])
        return replace(present, problems=(*problems, *present.problems))

    def require_images(self) -> Dataset:
        """`usable`, for work that cannot do without images."""
        if self.usable.stimuli:
            return self.usable
        if not self.missing:
            raise UserError(self.usable.problems[0])
        raise UserError(
            f"None of the study's images can be found, such as {self.images[self.missing[0]][1].path}. "
            "Relink them with: salengine study STUDY --relink FOLDER"
        )

    def digest(self, stimulus: Stimulus) -> str:
        """Of the present content. A file whose size and date are the saved ones is not read."""
        if stimulus.name in self.images:
            state, link = self.images[stimulus.name][1].check(stimulus.path)
            if state is State.SAME:
                return link.digest
        return stimulus.digest()

    def relinked(self, folder: Path, progress: Progress) -> Imported:
        """With the missing images that are in or below a folder, and the files that moved with them."""
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder.")
        found = search((self.images[name][1] for name in self.missing), folder, progress)
        if not found:
            raise UserError(f"None of the missing images is in or below {folder}.")

        def moved(path: Path) -> Path:
            return moved_likewise(path, found)

        images = dict(self.images)
        for name, (_, link) in self.images.items():
            if link.path in found:
                images[name] = found[link.path].check()
        stimuli = tuple(replace(stimulus, path=images[stimulus.name][1].path) for stimulus in self.complete.stimuli)
        reports = tuple(replace(report, path=moved(report.path)) for report in self.complete.files)
        tables = {moved(path): link.check(moved(path)) for path, (_, link) in self.tables.items()}
        inputs = self.inputs.moved(moved)
        # Images that went elsewhere than their folder did must still be there when it is imported again.
        strays = (link.path for link in found.values() if {link.path, *link.path.parents}.isdisjoint(inputs.paths))
        inputs = replace(inputs, paths=(*inputs.paths, *strays))
        complete = replace(self.complete, stimuli=stimuli, files=reports)
        return replace(self, inputs=inputs, complete=complete, images=images, tables=tables)

    @cached_property
    def _changed_images(self) -> dict[str, Stimulus | None]:
        """Each as it is now, or None if it cannot be read."""
        changed: dict[str, Stimulus | None] = dict.fromkeys(self.named(State.CHANGED))
        for name in changed:
            with suppress(UserError):
                changed[name] = Stimulus.open(self.images[name][1].path, name)
        return changed


def lasting_inputs(inputs: Inputs) -> Inputs:
    """As a study can keep them: with one spelling for each path, and only a name for a table in memory."""
    fixations = dict.fromkeys(source if isinstance(source, Path) else IN_MEMORY for source in inputs.fixations)
    named = replace(inputs, fixations=tuple(fixations))
    return named.moved(lambda path: path if path == IN_MEMORY else canonical(path))


def _link(path: Path) -> Checked:
    with suppress(OSError):
        return State.SAME, Link.to(path)
    return State.MISSING, Link(path, 0, 0, "")
