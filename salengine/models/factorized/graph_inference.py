"""A `dinov2` model on the CPU without torch, through a graph that `recipes/graphs.py` exports from its network.

Where the processor is fast at it, the backbone's matrix products are done in bytes. A few of DINOv2's channels and
tokens are hundreds of times larger than the others, which ruins plain rounding. So part of each channel's size moves
into the weights (SmoothQuant, Xiao et al. 2023), and each token is rounded by its own peak.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from ...parallel import WORKERS, ordered_map
from ...progress import Progress
from ...settings import resource
from ..maps import Map
from ..onnx_graphs import Graph
from ..preprocessing import normalised_array
from ..weights import load_weights
from .architecture import DINOV2_SMALL, Architecture
from .folder import Trained

SMOOTHING = "dinov2-smoothing.safetensors"
"""For each linear layer that is done in bytes, the factors by which its input's channels are multiplied."""


def graph_file(architecture: Architecture, precision: str) -> Path:
    """One graph serves every model whose weights have these shapes. Only the shipped model's shapes have one."""
    shapes = f"{architecture.width}-{architecture.features}-{architecture.bases}"
    return resource("graphs") / f"dinov2-{shapes}-{precision}.onnx"


def has_graph(architecture: Architecture) -> bool:
    exported = architecture.prototypes and architecture.backbone == DINOV2_SMALL
    return exported and graph_file(architecture, "float32").exists()


class GraphInference:
    """From images to each one's S and V, as `Inference` gives them. Images run side by side."""

    batch = 2 * WORKERS

    def __init__(self, trained: Trained, precision: str, progress: Progress):
        backbone = load_weights(DINOV2_SMALL, progress, framework="np")
        weights = graph_weights(backbone, trained, precision)
        self._graph = Graph(graph_file(trained.card.architecture, precision), weights)

    def predict(self, images: Sequence[Sequence[NDArray]]) -> list[tuple[Map, NDArray[np.float16]]]:
        return list(ordered_map(self._predict_one, images))

    def _predict_one(self, scales: Sequence[NDArray]) -> tuple[Map, NDArray[np.float16]]:
        [pixels] = scales
        values, features = self._graph(normalised_array(pixels)[None])
        return values[0], features[0]


def graph_weights(backbone: Mapping[str, NDArray], trained: Trained, precision: str) -> dict[str, NDArray]:
    """By their names in the graph: the backbone's under "backbone.", and the trained network's under "network."."""
    assert trained.bases is not None
    # The backbone's last normalisation is not used.
    frozen = {name: value for name, value in backbone.items() if not name.startswith("norm.")}
    if precision == "int8":
        smoothing = load_file(resource("calibrations") / SMOOTHING)
        for layer in ordered_map(lambda name: _in_bytes(name, frozen[f"{name}.weight"], smoothing[name]), smoothing):
            frozen.update(layer)
    network = {f"encoder.{name}": value for name, value in trained.encoder.items()}
    network |= {"bases": trained.bases, "weights": trained.weights, "term_weights": trained.term_weights}
    weights = {f"backbone.{name}": value for name, value in frozen.items()}
    return weights | {f"network.{name}": np.asarray(value, np.float32) for name, value in network.items()}


def _in_bytes(name: str, weight: NDArray, smoothing: NDArray) -> dict[str, NDArray]:
    """A linear layer's (out, in) weight as (in, out) bytes, with a scale for each output."""
    smoothed = weight / smoothing
    scale = np.maximum(smoothed.max(1), -smoothed.min(1)) / 127
    smoothed /= scale[:, None]
    rounded = np.rint(smoothed, out=smoothed).astype(np.int8)
    return {f"{name}.weight": np.ascontiguousarray(rounded.T), f"{name}.scale": scale, f"{name}.smoothing": smoothing}
