"""A whole training run, which can be stopped at any point and resumed."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from ..data.dataset import Dataset
from ..errors import Cancelled, UserError
from ..models.device import choose_hardware
from ..models.factorized.folder import is_model
from ..parallel import numpy_on_one_thread, ordered_map
from ..progress import SILENT, Progress
from .checkpoints import FOLDER, Checkpoint, read_checkpoint, write_checkpoint
from .curves import Loss, Validation
from .examples import Examples, split_examples
from .feed import Feed, View
from .finishing import finish
from .learner import Learner
from .recipe import STAGES, Recipe
from .runner import Runner
from .scanpath_part import train_scanpath_part
from .team import Team, joined

_SAVE_EVERY_S = 120
_POINTS_PER_EPOCH = 10


@numpy_on_one_thread()
def train(
    datasets: Dataset | Sequence[Dataset],
    recipe: Recipe,
    folder: Path | str,
    *,
    splits: Sequence[str] = ("train",),
    title: str | None = None,
    progress: Progress = SILENT,
) -> None:
    """Train a model into `folder`, going on from its last checkpoint if the same run was stopped there.

    `progress` is sent each `Loss` and `Validation`, those from before a stop included. The first data set gives the
    centre bias for unknown images.
    """
    folder, datasets = Path(folder), [datasets] if isinstance(datasets, Dataset) else datasets
    hardware = choose_hardware()
    with joined(hardware) as team:
        if team.from_leader(is_model(folder)):
            raise UserError(f"{folder} already holds a model. Choose another folder, or remove that one first.")
        examples = split_examples(datasets, splits, recipe.seed, progress)
        if team.leads:
            (folder / FOLDER).mkdir(parents=True, exist_ok=True)
        runner = Runner(recipe, Feed(recipe.architecture, hardware, progress), hardware)
        _Run(runner, examples, folder, title or folder.resolve().name, team, progress).complete()
        if team.leads:
            train_scanpath_part(folder, datasets, recipe.seed, progress)


class _Run:
    def __init__(self, runner: Runner, examples: Examples, folder: Path, title: str, team: Team, progress: Progress):
        self._runner, self._recipe, self._examples = runner, runner.recipe, examples
        self._folder, self._title, self._team, self._progress = folder, title, team, progress
        self._identity = {"recipe": asdict(self._recipe), "data": examples.fingerprint()}
        self._per_epoch = math.ceil(len(examples.training) / self._recipe.batch)
        self._steps = self._per_epoch * self._recipe.epochs
        self._step = self._epoch = 0
        self._losses: list[Loss] = []
        self._validations: list[Validation] = []
        last = team.from_leader(read_checkpoint(folder, "last") if team.leads else None)
        if last and (differing := [name for name, value in self._identity.items() if last.facts.get(name) != value]):
            raise UserError(
                f"{folder} holds an unfinished run with different {' and '.join(differing)}. "
                "Repeat that run to finish it, or choose another folder."
            )
        views = [(e, mirrored) for e in examples.training for mirrored in {False, self._recipe.mirror}]
        runner.feed.fill(team.share([*views, *((e, False) for e in examples.validation)]))
        self._learner = Learner(runner, len(examples.sources), self._steps, team, progress)
        if last:
            self._resume(last)
        self._saved_at = time.monotonic()

    def complete(self) -> None:
        while self._epoch < self._recipe.epochs:
            try:
                self._learn()
                self._end_epoch()
            except Cancelled:
                self._save()
                raise
        if self._team.leads:
            epoch = self._epoch
            if self._validations and (best := read_checkpoint(self._folder, "best")):
                self._learner.average.load_state_dict(best.tensors)
                epoch = best.facts["epoch"]
            self._finish(self._title, epoch, self._folder)

    def _learn(self) -> None:
        """The rest of this epoch's steps."""
        batches = self._batches()[self._step - self._epoch * self._per_epoch :]
        loaded = ordered_map(lambda batch: [self._runner.load(view) for view in self._team.share(batch)], batches, 2)
        recent = []
        for share, batch in zip(loaded, batches, strict=True):
            self._progress.update("Training", self._step, self._steps)
            recent.append(self._learner.step(share, len(batch), self._step, self._epoch >= self._recipe.frozen_epochs))
            self._step += 1
            if len(recent) * _POINTS_PER_EPOCH >= self._per_epoch or batch is batches[-1]:
                self._losses.append(Loss(self._step / self._per_epoch, float(np.mean(recent))))
                self._progress.publish(self._losses[-1])
                recent = []
            if time.monotonic() - self._saved_at > _SAVE_EVERY_S:
                self._save()

    def _batches(self) -> list[list[View]]:
        random = np.random.default_rng([self._recipe.seed, self._epoch])
        training, size = self._examples.training, self._recipe.batch
        mirrored = (random.random(len(training)) < 0.5) & self._recipe.mirror
        views = [(training[index], bool(mirrored[index])) for index in random.permutation(len(training))]
        return [views[start : start + size] for start in range(0, len(views), size)]

    def _end_epoch(self) -> None:
        epoch = self._epoch + 1
        point = self._validate(epoch)
        if point and self._team.leads and all(point.loss < other.loss for other in self._validations):
            write_checkpoint(Checkpoint(self._learner.average.state_dict(), {"epoch": epoch}), self._folder, "best")
        stage = epoch - self._recipe.frozen_epochs
        if self._recipe.keep_stages and self._team.leads and 0 <= stage < len(STAGES):
            self._finish(f"{self._title} ({STAGES[stage]})", epoch, self._folder / "stages" / STAGES[stage])
        self._epoch = epoch
        if point:
            self._validations.append(point)
            self._progress.publish(point)
        self._save()

    def _validate(self, epoch: int) -> Validation | None:
        if not (validation := self._examples.validation):
            return None
        network, total = self._learner.average, torch.zeros(3, device=self._runner.hardware.device)
        for example, features in self._runner.each(network, self._team.share(validation)):
            self._progress.check()
            logits, target = self._runner.logits(network, example, features)
            total += total.new_tensor(target.scores(logits))
        self._team.add_up([total])
        return Validation(epoch, *(total / len(validation)).tolist())

    def _finish(self, title: str, epoch: int, folder: Path) -> None:
        scores = {"epoch": epoch, "history": [asdict(point) for point in self._validations]}
        finish(self._learner.average, self._runner, self._examples, title, scores, folder, self._progress)

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        if self._team.leads:
            curves = {"losses": list(map(asdict, self._losses)), "validations": list(map(asdict, self._validations))}
            facts = self._identity | curves | {"step": self._step, "epoch": self._epoch}
            write_checkpoint(Checkpoint(self._learner.state(), facts), self._folder, "last")

    def _resume(self, last: Checkpoint) -> None:
        self._learner.restore(last)
        self._step, self._epoch = last.facts["step"], last.facts["epoch"]
        self._losses = [Loss(**point) for point in last.facts["losses"]]
        self._validations = [Validation(**point) for point in last.facts["validations"]]
        for point in (*self._losses, *self._validations):
            self._progress.publish(point)
