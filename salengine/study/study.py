"""A study: an imported data set, the user's work on it and its results, kept in a folder."""

from __future__ import annotations

import hashlib
import json
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.dataset import Dataset
from ..data.fingerprint import fingerprint
from ..data.images import Stimulus
from ..data.redaction import without_folders
from ..errors import UserError
from ..files import read_json
from ..progress import SILENT, Progress
from . import format_1
from .imported import Imported
from .joined_columns import extra_columns, joined_columns, private_columns, without_columns
from .packing import pack
from .paths import StudyPaths
from .removals import check_nothing_removed
from .sources_file import write_sources
from .state import EarlierState, StoredScores, StudyState, read_state
from .store import MANIFEST, VERSION, NotWritable, Store
from .work import Work

if TYPE_CHECKING:
    from ..evaluation.results import Evaluation
    from ..models.base import Model

MOST_RESULTS = 24
MOST_EARLIER_STATES = 10


class SavedStudy:
    """Any thread may use one. Its attributes are those of the last save, so a failed save changes nothing."""

    def __init__(self, store: Store, state: StudyState, manifest: Mapping[str, Any] | None = None):
        self._store, self._state, self._manifest = store, state, manifest
        self._lock = threading.Lock()

    @classmethod
    def new(cls, folder: Path) -> SavedStudy:
        """Take a new or empty folder, which becomes a study at the first `save`."""
        store = Store(folder)
        store.begin()
        return cls(store, StudyState())

    @classmethod
    def create(
        cls,
        folder: Path,
        work: Work,
        imported: Imported,
        original: SavedStudy | None = None,
        progress: Progress = SILENT,
    ) -> SavedStudy:
        """A new study, open for writing. A copy takes over the columns and the stored scores of its `original`."""
        study = cls.new(folder)
        try:
            with study._changing(progress):
                imported.link_files(progress)
                results = original._copy_results(study._store) if original and original.imported is imported else ()
                work = _as_saved(work, imported, original.work if original else work)
                study._commit(study._with_data(StudyState(work=work, results=results), imported))
        except BaseException:
            study.close()
            raise
        return study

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
                    return cls(store, read_state(store, manifest, progress), manifest)
                except UserError:
                    # The writer may just have replaced the parts that this manifest names.
                    if store.manifest() == manifest:
                        raise
        except BaseException:
            store.unlock()
            raise

    def close(self) -> None:
        with self._lock:
            self._store.unlock()

    @contextmanager
    def writing(self) -> Iterator[SavedStudy]:
        """Become the writer for a while, unless another has changed the study since it was read."""
        if self.writable:
            yield self
            return
        self._store.manifest()
        self._store.lock()
        try:
            if self._store.manifest() != self._manifest:
                raise NotWritable(f"The study {self.folder} has been changed elsewhere. Open it again, or save a copy.")
            yield self
        finally:
            self.close()

    @property
    def folder(self) -> Path:
        return self._store.folder

    @property
    def writable(self) -> bool:
        return self._store.locked

    @property
    def imported(self) -> Imported:
        assert self._state.imported, "This study has not been saved yet."
        return self._state.imported

    @property
    def work(self) -> Work:
        return self._state.work

    @property
    def results(self) -> tuple[StoredScores, ...]:
        return self._state.results

    @property
    def earlier(self) -> tuple[EarlierState, ...]:
        """The states that `restore` can bring back, the latest first."""
        return self._state.earlier

    @property
    def missing(self) -> list[str]:
        return self._state.imported.missing if self._state.imported else []

    def dataset(self) -> Dataset:
        """With all of the user's work but `work.filter`."""
        return self.work.clean(self.imported.require_images())

    def save(
        self, work: Work, imported: Imported | None = None, progress: Progress = SILENT, *, restorable: bool = False
    ) -> None:
        """Save the work, and `imported` in place of what was imported before.

        That raises `WouldShrink` if it holds less. The state that it replaces can be restored, as can that which a
        `restorable` save replaces.
        """
        with self._changing(progress):
            before = state = self._state
            imported = imported or self.imported
            if new_data := imported is not before.imported:
                imported.link_files(progress)
                if before.imported:
                    check_nothing_removed(before.imported, imported)
            if before.imported and (new_data or restorable):
                state = self._with_earlier(before)
            if new_data and before.imported and _gaze_fingerprint(before.imported) != _gaze_fingerprint(imported):
                # Scores of other data would never be used again, but would still be listed.
                state = replace(state, results=())
            self._commit(self._with_data(replace(state, work=_as_saved(work, imported, before.work)), imported))

    def restore(self, number: int = 1, progress: Progress = SILENT) -> None:
        """Go back to one of the `earlier` states, counted from 1. The present state becomes the first of those."""
        with self._changing(progress):
            if not 1 <= number <= len(self.earlier):
                have = f"use 1 to {len(self.earlier)}" if self.earlier else "it has none"
                raise UserError(f"The study {self.folder} has no earlier state {number}; {have}.")
            chosen = self.earlier[number - 1]
            with self._store.reading(chosen.manifest):
                restored = read_state(self._store, read_json(self._store.path(chosen.manifest)), progress)
            others = tuple(one for one in self.earlier if one is not chosen)
            self._commit(replace(restored, earlier=self._with_earlier(replace(self._state, earlier=others)).earlier))

    def forget_earlier(self, progress: Progress = SILENT) -> None:
        """Delete the earlier states, so that what was removed is gone for good."""
        with self._changing(progress):
            self._commit(self._with_data(replace(self._state, earlier=()), self.imported))

    def relink(self, folder: Path, progress: Progress = SILENT) -> None:
        """Look for the missing images in and below a folder."""
        with self._changing(progress):
            self._commit(self._with_data(self._state, self.imported.relinked(folder, progress)))

    def digest(self, stimulus: Stimulus) -> str:
        return self._state.imported.digest(stimulus) if self._state.imported else stimulus.digest()

    def evaluation(self, key: str | None, dataset: Dataset) -> Evaluation | None:
        """The scores that were kept under a `result_key`. Damaged ones count as none, since they can be made again."""
        from ..evaluation.stored import load_evaluation  # It needs SciPy, which opening a study does not.

        for result in self.results:
            if result.key == key:
                with suppress(UserError, ValueError):
                    return _named(load_evaluation(self._store.path(result.part), dataset, self.digest), result.model)
        return None

    def keep(self, key: str, evaluation: Evaluation, version: str, progress: Progress = SILENT) -> None:
        """Save one model's scores. The oldest make room for them."""
        from ..evaluation.stored import save_evaluation

        [(model, scores)] = evaluation.models.items()
        with self._changing(progress):
            # A model's name may be a path, which only the manifest knows how to write.
            write = partial(save_evaluation, _named(evaluation, "model"), digest=self.digest)
            part = self._store.add("scores", ".json", write)
            selection = " ".join(evaluation.dataset.filtered[:1])
            key_format = next((old.key_format for old in self.results if old.key == key), VERSION)
            result = StoredScores(key, part, model, version, selection, dict(scores.means()), key_format)
            results = (*(old for old in self.results if old.key != key), result)
            self._commit(self._with_data(replace(self._state, results=results[-MOST_RESULTS:]), self.imported))

    @contextmanager
    def _changing(self, progress: Progress) -> Iterator[None]:
        with self._lock, self._store.writing():
            # A save that was cancelled while it waited must not undo a later one.
            progress.check()
            if not self.writable:
                raise NotWritable(f"The study {self.folder} is open for reading only.")
            if self._state.imported and not (self.folder / MANIFEST).exists():
                raise UserError(f"The study {self.folder} was moved or deleted while it was open. Save it anew.")
            try:
                yield
            finally:
                self._store.sweep(self._state.parts)

    def _copy_results(self, store: Store) -> tuple[StoredScores, ...]:
        with self._lock:
            files = {self._store.path(one.part): one for one in self.results}
            return tuple(
                replace(one, part=store.add("scores", ".json", partial(shutil.copyfile, path)))
                for path, one in files.items()
                if path.exists()
            )

    def _with_data(self, state: StudyState, imported: Imported) -> StudyState:
        """The state with these data. Only the parts that have changed are written."""
        private = private_columns(imported.complete, state.work)
        columns = frozenset(extra_columns(imported.complete.fixations) - private)
        if imported is state.imported and columns == state.saved_columns and not imported.outdated:
            return state
        dataset, add = without_columns(imported.complete, private), self._store.add
        return replace(
            state,
            imported=imported,
            saved_columns=columns,
            fixations=add("fixations", ".npz", partial(pack, dataset.fixations)),
            empty_viewings=add("viewings", ".npz", partial(pack, dataset.empty_viewings))
            if dataset.empty_viewings
            else "",
            sources=add("sources", ".json", lambda path: write_sources(path, imported, dataset, self.folder)),
        )

    def _with_earlier(self, state: StudyState) -> StudyState:
        """The state, with a copy of itself as the latest of the earlier ones."""
        assert state.imported
        state = self._with_data(state, state.imported)
        manifest = {"version": VERSION} | replace(state, earlier=()).to_json(StudyPaths(self.folder))
        dataset = self.imported.complete
        earlier = EarlierState(
            until=datetime.now(UTC).isoformat(timespec="seconds"),
            images=len(dataset.stimuli),
            fixations=dataset.fixation_count,
            areas=sum(map(len, state.work.areas.values())),
            manifest=self._store.add("state", ".json", lambda path: path.write_text(json.dumps(manifest))),
            parts=state.own_parts,
        )
        return replace(state, earlier=(earlier, *state.earlier)[:MOST_EARLIER_STATES])

    def _commit(self, state: StudyState) -> None:
        assert state.imported, "A study's first save needs its data."
        self._manifest = self._store.commit(state.to_json(StudyPaths(self.folder)))
        state.imported.outdated = state.imported.removal_confirmed = False
        self._state = state


def result_key(
    dataset: Dataset, name: str, model: Model, centre_bias: str | None, study: SavedStudy | None
) -> str | None:
    """Of all that scores depend on. None for a model whose maps may change unnoticed, or if an image is unreadable."""
    if not model.version:
        return None
    try:
        digests = {s: study.digest(s) if study else s.digest() for s in dataset.stimuli}
    except UserError:
        return None
    settings = [name, model.version, centre_bias]
    images = [(s.name, dataset.splits.get(s.name), digest) for s, digest in digests.items()]
    old_keys = {result.key for result in study.results if result.key_format == 1} if study else set()
    if old_keys and (key := format_1.result_key(dataset, settings, images)) in old_keys:
        return key
    gaze = fingerprint(dataset, labels=False, digest=digests.__getitem__)
    return hashlib.sha256(json.dumps([settings, images, gaze]).encode()).hexdigest()


def _as_saved(work: Work, imported: Imported, before: Work) -> Work:
    """A joined column stays once it is saved or filtered by, since its table may be gone by now."""
    kept = joined_columns(imported.complete) & {*before.columns, *work.filter.columns}
    return work.take_up(*sorted(kept)).with_lasting_exclusions()


def _gaze_fingerprint(imported: Imported) -> str:
    return fingerprint(imported.complete, labels=False, digest=lambda s: imported.images[s.name][1].digest)


def _named(evaluation: Evaluation, name: str) -> Evaluation:
    """One model's scores under this name, without folders in the reasons why images failed."""
    [scores] = evaluation.models.values()
    reasons = without_folders(list(scores.failed.values()), evaluation.dataset.paths)
    return replace(evaluation, models={name: replace(scores, failed=dict(zip(scores.failed, reasons, strict=True)))})
