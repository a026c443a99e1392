"""A study: an imported data set, the user's work on it and its results, kept in a folder."""

from __future__ import annotations

import hashlib
import json
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.inputs import Inputs
from ..errors import UserError
from ..progress import SILENT, Progress
from .imported import Imported
from .packing import pack, unpack
from .store import MANIFEST, NotWritable, Store
from .work import Work

if TYPE_CHECKING:
    from ..evaluation.results import Evaluation
    from ..models.base import Model

MOST_RESULTS = 24


@dataclass(frozen=True)
class Result:
    """One model's scores on one selection of the data."""

    key: str
    """From `result_key`."""
    part: str
    model: str
    model_version: str
    filter: str
    means: dict[str, float | None]


@dataclass(frozen=True)
class _Saved:
    imported: Imported | None = None
    sources: str = ""
    fixations: str = ""
    work: Work = field(default_factory=Work)
    results: tuple[Result, ...] = ()


class SavedStudy:
    """Any thread may use one. Its attributes are those of the last save, so a failed save changes nothing."""

    def __init__(self, store: Store, saved: _Saved):
        self._store, self._saved = store, saved
        self._turn = threading.Lock()

    @classmethod
    def new(cls, folder: Path) -> SavedStudy:
        """Take a new or empty folder, which becomes a study at the first `save`."""
        store = Store(folder)
        store.begin()
        return cls(store, _Saved())

    @classmethod
    def open(cls, folder: Path, *, writing: bool = False, progress: Progress = SILENT) -> SavedStudy:
        """Any number of readers may have a study open, beside one writer."""
        store = Store(folder)
        store.manifest()  # A folder that this version cannot read gets no lock file.
        if writing:
            store.lock()
        try:
            while True:
                manifest = store.manifest()
                try:
                    return cls(store, _read(store, manifest, progress))
                except UserError:
                    # The writer may just have replaced the parts that this manifest names.
                    if store.manifest() == manifest:
                        raise
        except BaseException:
            store.unlock()
            raise

    def close(self) -> None:
        with self._turn:
            self._store.unlock()

    @property
    def folder(self) -> Path:
        return self._store.folder

    @property
    def writable(self) -> bool:
        return self._store.locked

    @property
    def imported(self) -> Imported:
        assert self._saved.imported, "This study has not been saved yet."
        return self._saved.imported

    @property
    def work(self) -> Work:
        return self._saved.work

    @property
    def results(self) -> tuple[Result, ...]:
        return self._saved.results

    @property
    def missing(self) -> list[str]:
        return self._saved.imported.missing if self._saved.imported else []

    def dataset(self) -> Dataset:
        """With all of the user's work but `work.filter`."""
        return self.work.clean(self.recorded())

    def recorded(self) -> Dataset:
        """As it was imported, without the images that cannot be used now."""
        if not self.imported.usable.stimuli:
            raise UserError(
                f"None of the images of the study {self.folder} can be found, such as "
                f"{self.imported.complete.stimuli[0].path}. Relink them with: salengine study STUDY --relink FOLDER"
            )
        return self.imported.usable

    def save(self, work: Work, data: tuple[Inputs, Dataset] | None = None, progress: Progress = SILENT) -> None:
        """`data` takes the place of what was imported before, unless it is that."""
        with self._changing(progress):
            saved = replace(self._saved, work=work)
            if data and not (saved.imported and data[1] in (saved.imported.usable, saved.imported.complete)):
                imported = Imported.of(*data, progress)
                fixations = self._store.add("fixations", ".npz", partial(pack, data[1].fixations))
                # Scores of other data would never be used again, but would still be listed.
                same = saved.imported and _places(saved.imported.complete) == _places(data[1])
                saved = self._with(replace(saved, fixations=fixations, results=saved.results if same else ()), imported)
            elif saved.imported and saved.imported.outdated:
                saved = self._with(saved, saved.imported)
            self._commit(saved)

    def relink(self, folder: Path, progress: Progress = SILENT) -> None:
        """Look for the missing images in and below a folder."""
        with self._changing(progress):
            self._commit(self._with(self._saved, self.imported.relinked(folder, progress)))

    def copy_from(self, other: SavedStudy, progress: Progress = SILENT) -> None:
        """Fill a new study with all that another holds, missing images included."""
        with other._turn, self._changing(progress):
            if not (saved := other._saved).imported:
                return

            def copied(part: str) -> str:
                return self._store.add(
                    part.partition("-")[0], Path(part).suffix, partial(shutil.copyfile, other._store.path(part))
                )

            results = tuple(
                replace(r, part=copied(r.part)) for r in saved.results if other._store.path(r.part).exists()
            )
            fixations = self._store.add("fixations", ".npz", partial(pack, saved.imported.complete.fixations))
            self._commit(self._with(replace(saved, fixations=fixations, results=results), saved.imported))

    def digest(self, stimulus: Stimulus) -> str:
        return self._saved.imported.digest(stimulus) if self._saved.imported else stimulus.digest()

    def evaluation(self, key: str | None, dataset: Dataset) -> Evaluation | None:
        """The scores that were kept under a `result_key`. Damaged ones count as none, since they can be made again."""
        from ..evaluation.stored import load_evaluation

        for result in self.results:
            if result.key == key:
                with suppress(UserError, ValueError):
                    return load_evaluation(self._store.path(result.part), dataset)
        return None

    def keep(self, key: str, evaluation: Evaluation, version: str, progress: Progress = SILENT) -> None:
        """Save one model's scores. The oldest make room for them."""
        from ..evaluation.stored import save_evaluation

        [(model, scores)] = evaluation.models.items()
        with self._changing(progress):
            part = self._store.add("scores", ".json", partial(save_evaluation, evaluation))
            result = Result(key, part, model, version, " ".join(evaluation.dataset.filtered[:1]), dict(scores.means()))
            results = (*(old for old in self.results if old.key != key), result)
            self._commit(replace(self._saved, results=results[-MOST_RESULTS:]))

    @contextmanager
    def _changing(self, progress: Progress) -> Iterator[None]:
        with self._turn, self._store.writing():
            # A save that was cancelled while it waited must not undo a later one.
            progress.check()
            if not self.writable:
                raise NotWritable(f"The study {self.folder} is open for reading only.")
            if self._saved.imported and not (self.folder / MANIFEST).exists():
                raise UserError(f"The study {self.folder} was moved or deleted while it was open. Save it anew.")
            try:
                yield
            finally:
                saved = self._saved
                self._store.sweep({saved.sources, saved.fixations, *(result.part for result in saved.results)})

    def _with(self, saved: _Saved, imported: Imported) -> _Saved:
        sources = self._store.add("sources", ".json", partial(imported.write, folder=self.folder))
        imported.outdated = False
        return replace(saved, imported=imported, sources=sources)

    def _commit(self, saved: _Saved) -> None:
        assert saved.imported, "A study's first save needs its data."
        parts = {"sources": saved.sources, "fixations": saved.fixations}
        self._store.commit(parts | {"results": list(map(asdict, saved.results))} | saved.work.to_json())
        self._saved = saved


def result_key(
    dataset: Dataset, name: str, model: Model, centre_bias: str | None, study: SavedStudy | None
) -> str | None:
    """Of all that scores depend on. None for a model whose maps may change unnoticed, or if an image is unreadable."""
    if not model.version:
        return None
    try:
        digests = map(study.digest if study else Stimulus.digest, dataset.stimuli)
        images = [(s.name, dataset.splits.get(s.name), d) for s, d in zip(dataset.stimuli, digests, strict=True)]
    except UserError:
        return None
    key = hashlib.sha256(json.dumps([name, model.version, centre_bias, float(dataset.blur_px), images]).encode())
    for image, found in dataset.fixations.items():
        key.update(json.dumps([image, found.subject.tolist()]).encode() + found.x.tobytes() + found.y.tobytes())
    return key.hexdigest()


def _places(dataset: Dataset) -> dict[str, tuple[bytes, bytes]]:
    return {name: (found.x.tobytes(), found.y.tobytes()) for name, found in dataset.fixations.items()}


def _read(store: Store, manifest: dict[str, Any], progress: Progress) -> _Saved:
    with store.reading(MANIFEST):
        work, results = Work.from_json(manifest), tuple(Result(**result) for result in manifest["results"])
        sources, fixations = store.path(manifest["sources"]), store.path(manifest["fixations"])
    with store.reading(fixations.name):
        gaze = unpack(fixations)
    with store.reading(sources.name):
        imported = Imported.read(sources, store.folder, gaze, progress)
    return _Saved(imported, sources.name, fixations.name, work, results)
