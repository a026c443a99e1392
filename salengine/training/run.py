"""A whole training run, which can be stopped at any point and resumed."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from ..data.dataset import Dataset
from ..errors import Cancelled, UserError
from ..models.device import choose_hardware
from ..models.factorized.folder import FORMAT, Card, is_model, read_card
from ..models.factorized.network import autocast
from ..parallel import numpy_on_one_thread, ordered_map
from ..progress import SILENT, Progress
from .batches import Loader, View, epoch_batches
from .checkpoints import FOLDER, Checkpoint, read_checkpoint, write_checkpoint
from .curves import Loss, Validation
from .distributed import Workers, process_group
from .examples import Examples, split_examples
from .finishing import assembling, finish
from .learner import Learner
from .networks import Dinov2Trainable, ResNetTrainable, Trainable
from .objective import Targets
from .prototypes import initialise
from .recipe import STAGES, Recipe
from .scanpath_part import train_scanpath_part

_SAVE_EVERY_S = 120
_POINTS_PER_EPOCH = 10


@numpy_on_one_thread()
def train(
    datasets: Dataset | Sequence[Dataset],
    recipe: Recipe,
    folder: Path | str,
    *,
    splits: Sequence[str] = ("train",),
    pages: Sequence[str] = (),
    title: str | None = None,
    progress: Progress = SILENT,
) -> Card:
    """Train a model into `folder`, going on from its last checkpoint if the same run was stopped there.

    `progress` is sent each `Loss` and `Validation`, those from before a stop included. The first data set gives the
    centre bias for unknown images. If `pages` names those of the data sets that are web pages, the model learns to
    tell pages from the others, and the first data set of each kind gives its centre bias.
    """
    folder, datasets = Path(folder), [datasets] if isinstance(datasets, Dataset) else datasets
    if pages and not recipe.architecture.frozen:
        raise UserError(f"{recipe.architecture.name} cannot learn to tell web pages from photographs. Use dinov2.")
    hardware = choose_hardware()
    if hardware.device.type == "mps":
        # Half precision needs its gradients scaled, which not every torch that we allow can do on MPS.
        hardware.dtype = torch.float32
    with process_group(hardware) as workers:
        if workers.broadcast(lambda: is_model(folder)):
            raise UserError(f"{folder} already holds a model. Choose another folder, or remove that one first.")
        examples = split_examples(datasets, splits, pages, progress)
        if workers.is_main:
            (folder / FOLDER).mkdir(parents=True, exist_ok=True)
        loader = Loader(recipe.architecture, hardware, progress)
        run, title = _Run(recipe, loader, examples, folder, workers, progress), title or folder.resolve().name
        run.learn_all(title)
        if workers.is_main:
            with assembling(folder) as draft:
                run.save_best(title, draft)
                train_scanpath_part(draft, datasets, recipe.seed, progress)
        return workers.broadcast(lambda: read_card(folder))


class _Run:
    def __init__(
        self, recipe: Recipe, loader: Loader, examples: Examples, folder: Path, workers: Workers, progress: Progress
    ):
        self._recipe, self._loader, self._examples = recipe, loader, examples
        self._folder, self._workers, self._progress = folder, workers, progress
        self._identity = {"format": FORMAT, "recipe": asdict(recipe), "data": examples.fingerprint()}
        self._per_epoch = len(epoch_batches(examples.training, recipe, 0))
        self._stages = recipe.stage_steps(self._per_epoch)
        self._step = self._epoch = 0
        self._losses: list[Loss] = []
        self._validations: list[Validation] = []
        self._best: Checkpoint | None = None
        last = workers.broadcast(lambda: read_checkpoint(folder, "last"))
        if last:
            self._refuse_another_run(last)
        views = [View(example, mirrored) for example in examples.training for mirrored in {False, recipe.mirror}]
        loader.cache_features(workers.share([*views, *map(View, examples.validation)]))
        self._learner = Learner(self._new_network(resumed=bool(last)), self._stages, loader, workers, progress)
        if last:
            self._resume(last)
        self._saved_at = time.monotonic()

    def learn_all(self, title: str) -> None:
        while self._epoch < self._recipe.epochs:
            try:
                self._learn()
                self._end_epoch(title)
            except Cancelled:
                self._save()
                raise

    def save_best(self, title: str, folder: Path) -> None:
        if self._best:
            self._learner.average.load_state_dict(self._best.tensors)
        self._finish(title, self._best.facts["epoch"] if self._best else self._epoch, folder)

    def _refuse_another_run(self, last: Checkpoint) -> None:
        differing = [name for name, value in self._identity.items() if last.facts.get(name) != value]
        if "format" in differing:
            raise UserError(
                f"{self._folder} holds an unfinished run of another version of Saliency Studio. "
                "Finish it with that version, or choose another folder."
            )
        if differing:
            raise UserError(
                f"{self._folder} holds an unfinished run with different {' and '.join(differing)}. "
                "Repeat that run to finish it, or choose another folder."
            )

    def _new_network(self, resumed: bool) -> Trainable:
        torch.manual_seed(self._recipe.seed)
        sources = len(self._examples.sources)
        if not self._recipe.architecture.frozen:
            return ResNetTrainable(self._recipe, sources, self._progress)
        network = Dinov2Trainable(self._recipe, sources)
        if not resumed:
            if self._workers.is_main:
                initialise(network, self._loader, self._examples.training, self._progress)
            network.load_state_dict(self._workers.broadcast(network.state_dict))
        return network

    def _learn(self) -> None:
        """The rest of this epoch's steps."""
        batches = epoch_batches(self._examples.training, self._recipe, self._epoch)
        batches = batches[self._step - self._epoch * self._per_epoch :]
        loaded = ordered_map(lambda batch: list(map(self._loader.load, self._workers.share(batch))), batches, 2)
        recent = []
        for share, batch in zip(loaded, batches, strict=True):
            self._progress.update("Training", self._step, self._stages[1].stop)
            recent.append(self._learner.step(share, len(batch), self._step))
            self._step += 1
            if len(recent) * _POINTS_PER_EPOCH >= self._per_epoch or batch is batches[-1]:
                self._losses.append(Loss(self._step / self._per_epoch, float(np.mean(recent))))
                self._progress.publish(self._losses[-1])
                recent = []
            if time.monotonic() - self._saved_at > _SAVE_EVERY_S:
                self._save()

    def _end_epoch(self, title: str) -> None:
        epoch = self._epoch + 1
        point = self._validate(epoch)
        if point and self._workers.is_main and self._is_best(point):
            state = {name: value.clone() for name, value in self._learner.average.state_dict().items()}
            self._best = Checkpoint(state, {"epoch": epoch, "loss": point.loss})
            write_checkpoint(self._best, self._folder, "best")
        stage = epoch - self._recipe.frozen_epochs
        if self._recipe.keep_stages and self._workers.is_main and 0 <= stage < len(STAGES):
            self._finish(f"{title} ({STAGES[stage]})", epoch, self._folder / "stages" / STAGES[stage])
        self._epoch = epoch
        if point:
            self._validations.append(point)
            self._progress.publish(point)
        self._save()

    def _is_best(self, point: Validation) -> bool:
        # In its first stage, a `dinov2` network without bases has only teachers, which are no part of the model.
        architecture = self._recipe.architecture
        if architecture.frozen and not architecture.bases and self._stage == 0:
            return False
        return self._best is None or point.loss < self._best.facts["loss"]

    @property
    def _stage(self) -> int:
        """That of the last step taken."""
        return int(self._step > self._stages[1].start)

    @torch.no_grad()
    def _validate(self, epoch: int) -> Validation | None:
        if not (validation := self._examples.validation):
            return None
        network, hardware = self._learner.average, self._loader.hardware
        total = torch.zeros(3, device=hardware.device)
        for example, [image] in self._loader.each(self._workers.share(validation)):
            self._progress.check()
            with autocast(hardware):
                values = network(image, self._stage)
            targets = Targets.of([View(example)], values.shape[2:], self._recipe.objective, hardware.device)
            total += targets.scores(network.priors(values, targets))[0]
        self._workers.all_reduce([total])
        return Validation(epoch, *(total / len(validation)).tolist())

    def _finish(self, title: str, epoch: int, folder: Path) -> None:
        scores = {"epoch": epoch, "history": [asdict(point) for point in self._validations]}
        finish(self._learner.average, self._loader, self._examples, title, scores, folder, self._progress)

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        if self._workers.is_main:
            curves = {"losses": list(map(asdict, self._losses)), "validations": list(map(asdict, self._validations))}
            facts = self._identity | curves | {"step": self._step, "epoch": self._epoch}
            write_checkpoint(Checkpoint(self._learner.state(), facts), self._folder, "last")

    def _resume(self, last: Checkpoint) -> None:
        self._learner.restore(last)
        self._step, self._epoch = last.facts["step"], last.facts["epoch"]
        self._losses = [Loss(**point) for point in last.facts["losses"]]
        self._validations = [Validation(**point) for point in last.facts["validations"]]
        self._best = read_checkpoint(self._folder, "best") if self._workers.is_main else None
        for point in (*self._losses, *self._validations):
            self._progress.publish(point)
