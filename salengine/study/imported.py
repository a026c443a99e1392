"""A data set as it was imported, with what has become of its files since."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..data.dataset import Dataset, FileReport
from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..data.import_settings import ImportSettings
from ..data.inputs import Inputs
from ..data.sources import canonical
from ..errors import UserError
from ..parallel import ordered_map
from ..progress import Progress
from ..words import some
from .links import Bearings, Link, State, moved_likewise, search

Checked = tuple[State, Link]


@dataclass(eq=False)
class Imported:
    inputs: Inputs
    complete: Dataset
    """With the images that are missing or have changed, and their fixations."""
    images: Mapping[str, Checked]
    tables: tuple[Checked, ...]
    """The files that fixations and their columns came from."""
    outdated: bool = False
    """Whether paths or dates differ from the saved ones."""

    @classmethod
    def of(cls, inputs: Inputs, dataset: Dataset, progress: Progress) -> Imported:
        def linked(path: Path) -> Checked:
            with suppress(OSError):
                return State.SAME, Link.to(path)
            return State.MISSING, Link(path, 0, 0, "")

        links = ordered_map(linked, [stimulus.path for stimulus in dataset.stimuli])
        counted = progress.track(links, "Noting the images' content", len(dataset.stimuli))
        images = {stimulus.name: link for link, stimulus in zip(counted, dataset.stimuli, strict=True)}
        tables = dict.fromkeys([*(r.path for r in dataset.files if not r.error), *map(Path, inputs.settings.joins)])
        return cls(
            inputs.moved(canonical), dataset, images, tuple(linked(path) for path in tables if not path.is_dir())
        )

    def named(self, state: State) -> list[str]:
        return [name for name, (found, _) in self.images.items() if found is state]

    @cached_property
    def missing(self) -> list[str]:
        return self.named(State.MISSING)

    @cached_property
    def usable(self) -> Dataset:
        """Without the missing images, and without the fixations of those that have another size now."""
        missing, changed = self.missing, self.named(State.CHANGED)
        warnings = [
            *_about(missing, "Missing images, which are left out until they are relinked"),
            *_about(changed, "Images that have changed since they were imported"),
            *_about(
                [link.path.name for state, link in self.tables if state is State.CHANGED],
                "Files that have changed, whose earlier content is used until they are imported again",
            ),
        ]
        if not warnings:
            return self.complete
        stimuli, resized = {s.name: s for s in self.complete.stimuli}, []
        for name in missing:
            del stimuli[name]
        for name in changed:
            before = stimuli[name]
            try:
                stimuli[name] = Stimulus.open(before.path, name)
                resized += [name] * (stimuli[name].shape != before.shape and name in self.complete.fixations)
            except UserError as error:
                del stimuli[name]
                warnings.append(str(error))
        warnings += _about(resized, "Images that have another size now, so that their fixations are left out")
        kept = stimuli.keys() - resized
        fixations = {name: found for name, found in self.complete.fixations.items() if name in kept}
        problems = (*warnings, *self.complete.problems)
        return replace(self.complete, stimuli=tuple(stimuli.values()), fixations=fixations, problems=problems)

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
        images = {name: found[c[1].path].check() if c[1].path in found else c for name, c in self.images.items()}
        stimuli = tuple(replace(stimulus, path=images[stimulus.name][1].path) for stimulus in self.complete.stimuli)
        tables = tuple(link.check(moved_likewise(link.path, found)) for _, link in self.tables)
        inputs = self.inputs.moved(lambda path: moved_likewise(path, found))
        # Images that went elsewhere than their folder did must still be there when it is imported again.
        strays = (link.path for link in found.values() if {link.path, *link.path.parents}.isdisjoint(inputs.paths))
        inputs = replace(inputs, paths=(*inputs.paths, *strays))
        return Imported(inputs, replace(self.complete, stimuli=stimuli), images, tables)

    def write(self, path: Path, folder: Path) -> None:
        """Everything but the fixations, for a study in `folder`."""
        bearings, dataset = Bearings(folder), self.complete

        def row(link: Link) -> list[object]:
            return [bearings.text(link.path), link.size, link.modified_ns, link.digest]

        saved = {
            "saved_in": folder.as_posix(),
            "paths": list(map(bearings.text, self.inputs.paths)),
            "fixation_paths": list(map(bearings.text, self.inputs.fixations)),
            "settings": self.inputs.settings.to_json()
            | {"joins": [bearings.text(Path(table)) for table in self.inputs.settings.joins]},
            "images": [[s.name, s.width, s.height, *row(self.images[s.name][1])] for s in dataset.stimuli],
            "tables": [row(link) for _, link in self.tables],
            "reports": [asdict(report) | {"path": bearings.text(report.path)} for report in dataset.files],
            **{name: getattr(dataset, name) for name in _PLAIN},
        }
        path.write_text(json.dumps(saved))

    @classmethod
    def read(cls, path: Path, folder: Path, fixations: Mapping[str, Fixations], progress: Progress) -> Imported:
        saved = json.loads(path.read_bytes())
        bearings = Bearings(folder, saved["saved_in"])
        rows = saved["images"]
        images = {row[0]: bearings.follow(*row[3:]) for row in progress.track(rows, "Checking the images")}
        stimuli = tuple(Stimulus(name, images[name][1].path, width, height) for name, width, height, *_ in rows)
        reports = tuple(FileReport(**_tuples(one, path=bearings.place(one["path"]))) for one in saved["reports"])
        plain = _tuples({name: saved[name] for name in _PLAIN}, tags=_tuples(saved["tags"]))
        joins = [str(bearings.place(table)) for table in saved["settings"]["joins"]]
        inputs = Inputs(
            tuple(map(bearings.place, saved["paths"])),
            tuple(map(bearings.place, saved["fixation_paths"])),
            ImportSettings.from_json(saved["settings"] | {"joins": joins}),
        )
        tables = tuple(bearings.follow(*row) for row in saved["tables"])
        touched = any(images[row[0]][1].modified_ns != row[5] for row in rows)
        # Missing files may yet follow a study that has moved, so its old bearings stay until they have.
        whole = all(state is not State.MISSING for state, _ in images.values())
        outdated = (whole and saved["saved_in"] != folder.as_posix()) or touched
        return cls(
            inputs, Dataset(stimuli=stimuli, fixations=fixations, files=reports, **plain), images, tables, outdated
        )


_PLAIN = ("name", "splits", "px_per_degree", "dropped", "problems", "tags")


def _tuples(saved: Mapping[str, Any], **instead: Any) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in saved.items()} | instead


def _about(names: list[str], what: str) -> list[str]:
    return [f"{what}: {some(names, 3)}."] if names else []
