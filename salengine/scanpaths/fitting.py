"""Fitting a scanpath model to recorded scanpaths, by maximum likelihood."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..data.sampling import spread_sample
from ..progress import SILENT, Progress
from .cues import KNOTS, split_tables
from .examples import Examples, StepTable
from .network import HIDDEN, LAYERS, OUTPUTS, ScanpathModel, Style, outputs

_FEWEST_EPOCHS, _MOST_EPOCHS = 4, 8
_ENOUGH_STEPS = 600_000
"""Seen over all epochs. More add little."""
_WEIGHT_DECAY = 0.2
_LAST_LAYER_SCALE = 0.15
"""Slows the last layer, so that the tables take their usual shape before they come to depend on the history."""
_GENERAL_SHARE = 0.4
"""This share of the steps is learned without its data set's style, so that its kind's style can stand alone."""
_DURATION_WEIGHT = 0.3
_LOWEST_LOG_DEVIATION = -2.3
"""Some files give every fixation the same duration, whose likelihood would have no limit."""
_PRIOR_SIZE, _PRIOR_STEP, _PRIOR_VARIATION = 1.5, 0.3, 0.2
"""Standard deviations in natural-log units: of a knot, of the step to its neighbour, and of its change by history."""


def fit_scanpath_model(sets: Sequence[Examples], seed: int = 0, progress: Progress = SILENT) -> ScanpathModel:
    """A new model, with a style for each kind of image and one for each data set."""
    kinds = list(dict.fromkeys(one.kind for one in sets))
    network = _NewNetwork([kinds.index(one.kind) for one in sets], seed)
    _optimise(network, sets, seed, progress)
    with torch.no_grad():
        layers = {name: values.numpy() for name, values in network.layers().items()}
        numbers = torch.arange(len(sets))
        own, general = (network.biases(numbers, torch.full((len(sets),), flag)) for flag in (True, False))
    styles = []
    for kind in kinds:
        members = [number for number, one in enumerate(sets) if one.kind == kind]
        timing = Examples.pooled_timing([sets[number] for number in members])
        first, last = (bias[members[0]].numpy() for bias in general)
        styles.append(Style(kind, first, last, timing))
    for number, one in enumerate(sets):
        first, last = (bias[number].numpy() for bias in own)
        styles.append(Style(one.name, first, last, one.timing))
    return ScanpathModel(layers, tuple(styles), frozenset().union(*(one.digests for one in sets)))


def adapt_scanpath_model(
    model: ScanpathModel, examples: Examples, seed: int = 0, progress: Progress = SILENT
) -> ScanpathModel:
    """The same network with one style, fitted to the examples. That takes far fewer of them than a new model does."""
    start = model.style(examples.name, examples.kind)
    network = _AdaptedNetwork(model, start)
    _optimise(network, [examples], seed, progress)
    with torch.no_grad():
        first, last = (bias.numpy() for bias in network.biases())
    style = Style(examples.name, first, last, examples.timing)
    return replace(model, styles=(style,), trained_on=model.trained_on | examples.digests)


def _centred(values: Tensor) -> Tensor:
    """(n, OUTPUTS) with each table's rows shifted as `Table.fades` asks. It is linear, so it can act on weights."""
    tables = [
        (knots - (knots[..., -1:] if table.fades else knots.mean(-1, keepdim=True))).flatten(1)
        for table, knots in split_tables(values)
    ]
    return torch.cat([*tables, values[:, KNOTS:]], 1)


class _NewNetwork(nn.Module):
    learning_rate = 0.01

    def __init__(self, kind_of_set: list[int], seed: int):
        super().__init__()
        self._random = torch.Generator().manual_seed(seed)
        self._kind_of_set = torch.tensor(kind_of_set)
        self.first, self.second = (
            nn.Parameter(torch.randn(LAYERS[name], generator=self._random) / math.sqrt(3 * LAYERS[name][0]))
            for name in ("first", "second")
        )
        self.last = nn.Parameter(torch.zeros(LAYERS["last"]))
        self.second_bias = nn.Parameter(torch.zeros(HIDDEN))
        self.last_bias = nn.Parameter(torch.zeros(OUTPUTS))
        self.kind_bias = nn.Parameter(torch.randn(max(kind_of_set) + 1, HIDDEN, generator=self._random) * 0.3)
        self.set_bias = nn.Parameter(torch.zeros(len(kind_of_set), HIDDEN))

    def layers(self) -> dict[str, Tensor]:
        plain = {"first": self.first, "second": self.second, "second_bias": self.second_bias}
        return {name: values.clone() for name, values in plain.items()} | {
            "last": _centred(self.last * _LAST_LAYER_SCALE)
        }

    def biases(self, sets: Tensor, own_style: Tensor) -> tuple[Tensor, Tensor]:
        first = self.kind_bias[self._kind_of_set[sets]] + self.set_bias[sets] * own_style[:, None]
        return first, _centred(self.last_bias[None]).expand(len(sets), -1)

    def forward(self, context: Tensor, sets: Tensor) -> Tensor:
        own_style = torch.rand(len(sets), generator=self._random) >= _GENERAL_SHARE * self.training
        return outputs(context, self.layers(), *self.biases(sets, own_style))

    def expected(self, _context: Tensor) -> float:
        """What the outputs are held near: no effect of the history."""
        return 0.0


class _AdaptedNetwork(nn.Module):
    learning_rate = 0.03

    def __init__(self, model: ScanpathModel, start: Style):
        super().__init__()
        self._layers = {name: torch.tensor(values) for name, values in model.layers.items()}
        self._start = torch.tensor(start.first_bias), torch.tensor(start.last_bias)
        self.first_bias, self.last_bias = (nn.Parameter(bias.clone()) for bias in self._start)

    def biases(self) -> tuple[Tensor, Tensor]:
        return self.first_bias.clone(), _centred(self.last_bias[None])[0]

    def forward(self, context: Tensor, _sets: Tensor) -> Tensor:
        return outputs(context, self._layers, *self.biases())

    def expected(self, context: Tensor) -> Tensor:
        """What the outputs are held near: the original model's."""
        return outputs(context, self._layers, *self._start)


def _optimise(network: _NewNetwork | _AdaptedNetwork, sets: Sequence[Examples], seed: int, progress: Progress) -> None:
    """Leaves the network as it was after the epoch that did best on the held-out images, or before the first."""
    steps = StepTable.join([one.steps for one in sets])
    context = torch.from_numpy(steps.context)
    set_of_step = torch.arange(len(sets)).repeat_interleave(torch.tensor([len(one.steps) for one in sets]))
    learned, held_out = np.flatnonzero(~steps.held_out), np.flatnonzero(steps.held_out)
    epochs = int(np.clip(_ENOUGH_STEPS // len(learned), _FEWEST_EPOCHS, _MOST_EPOCHS))
    batches = math.ceil(len(learned) / np.clip(len(learned) // 20, 32, 256))

    @torch.no_grad()
    def held_out_loss() -> float:
        network.eval()
        chunks = np.array_split(held_out, len(held_out) // 1024 + 1)
        total = sum(_loss(network(context[rows], set_of_step[rows]), steps, rows).item() * len(rows) for rows in chunks)
        network.train()
        return total

    sample = spread_sample(learned, 4000)
    _match_durations(network, network(context[sample], set_of_step[sample]), steps.log_duration[sample])
    groups = [
        {"params": [values], "weight_decay": _WEIGHT_DECAY * (name in ("first", "second", "last"))}
        for name, values in network.named_parameters()
    ]
    optimiser = torch.optim.AdamW(groups, network.learning_rate)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, network.learning_rate, epochs * batches, pct_start=0.15)
    random = np.random.default_rng(seed)
    lowest, best = held_out_loss(), copy.deepcopy(network.state_dict())
    for _ in progress.track(range(epochs), "Fitting the scanpath model"):
        for rows in np.array_split(random.permutation(learned), batches):
            progress.check()
            predicted = network(context[rows], set_of_step[rows])
            penalty = _penalty(predicted - network.expected(context[rows])) / len(learned)
            optimiser.zero_grad()
            (_loss(predicted, steps, rows) + penalty).backward()
            optimiser.step()
            schedule.step()
        if (reached := held_out_loss()) < lowest:
            lowest, best = reached, copy.deepcopy(network.state_dict())
    network.load_state_dict(best)


@torch.no_grad()
def _match_durations(network: _NewNetwork | _AdaptedNetwork, predicted: Tensor, log_duration: np.ndarray) -> None:
    """Start from the data's mean and spread, so that durations are right even where the fit stops at once."""
    known = np.isfinite(log_duration)
    if known.sum() > 1:
        mean, log_deviation = predicted[known, KNOTS:].T
        residuals = torch.from_numpy(log_duration[known]) - mean
        network.last_bias[KNOTS] += residuals.mean()
        network.last_bias[KNOTS + 1] += residuals.std().log().clip(_LOWEST_LOG_DEVIATION) - log_deviation.mean()


def _penalty(change: Tensor) -> Tensor:
    """Minus the log of a Gaussian prior on (steps, OUTPUTS) changes. It matters only while the data are few.

    It holds tables to be smooth and small, and more firmly still to be the same whatever the history.
    """
    usual = change[:, :KNOTS].mean(0, keepdim=True)
    tables = [knots for _, knots in split_tables(usual)]
    roughness = sum(knots.diff(dim=axis).square().sum() for knots in tables for axis in (1, 2))
    variation = (change[:, :KNOTS] - usual).square().sum(1).mean()
    return (usual.square().sum() / _PRIOR_SIZE**2 + roughness / _PRIOR_STEP**2 + variation / _PRIOR_VARIATION**2) / 2


def _loss(predicted: Tensor, steps: StepTable, rows: np.ndarray) -> Tensor:
    """Minus the log-likelihood of picking each fixation from among its candidates, and of its history's duration."""
    logits = torch.from_numpy(steps.log_weights[rows])
    points = torch.from_numpy(steps.points[rows]).float() * 2 - 1
    for number, (_, knots) in enumerate(split_tables(predicted)):
        logits = logits + functional.grid_sample(knots[:, None], points[:, number, None], align_corners=True)[:, 0, 0]
    place = -logits.log_softmax(1)[:, 0]
    log_duration = torch.from_numpy(steps.log_duration[rows])
    mean, log_deviation = predicted[:, KNOTS:].T
    log_deviation = log_deviation.clip(_LOWEST_LOG_DEVIATION)
    duration = log_deviation + 0.5 * ((log_duration.nan_to_num() - mean) / log_deviation.exp()) ** 2
    return (place + _DURATION_WEIGHT * duration * log_duration.isfinite()).mean()
