"""Write the graphs that ONNX Runtime runs: python recipes/graphs.py [DATA...]

They hold no weights. Run it again when a network's definition, or the shipped model's architecture, has changed.
With data sets, it first measures the sizes of the networks' activations on their `train` images, which say how to round
them to bytes. The shipped measurements are from MIT1003 and FiWI. It needs the packages onnx and onnxscript.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import dinov2_graph
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file

from salengine.data.images import Stimulus, load_image
from salengine.data.opening import open_dataset
from salengine.data.sampling import spread_sample
from salengine.models.factorized.architecture import DINOV2_SMALL
from salengine.models.factorized.folder import Trained, read_model
from salengine.models.factorized.graph_inference import SMOOTHING, graph_file, graph_weights
from salengine.models.factorized.inputs import read_inputs
from salengine.models.rarity.deeprare import network_input
from salengine.models.rarity.vgg import RANGES, FloatVgg, Layer, quantised, read_layers
from salengine.models.weights import load_weights
from salengine.progress import SILENT
from salengine.settings import resource

OPSET, IR_VERSION = 18, 9
IMAGES_PER_SET = 60


def channel_ranges(layers: Sequence[Layer], stimuli: Sequence[Stimulus]) -> NDArray[np.float32]:
    """The highest activation of each channel of each of VGG16's layers."""
    network = FloatVgg(layers)
    peaks = []
    for stimulus in stimuli:
        outputs = network.activations(network_input(load_image(stimulus.path)))
        peaks.append(np.concatenate([values.max((0, 1)) for values in outputs]))
    return np.max(peaks, 0).clip(min=1e-3)


def save_smoothing(trained: Trained, stimuli: Sequence[Stimulus]) -> None:
    images = [read_inputs(stimulus.path, trained.card.architecture)[0] for stimulus in spread_sample(list(stimuli), 24)]
    save_file(dinov2_graph.smoothing_factors(images), resource("calibrations") / SMOOTHING)


def save_dinov2_graph(trained: Trained, precision: str) -> None:
    weights = graph_weights(load_weights(DINOV2_SMALL, framework="np"), trained, precision)
    model = dinov2_graph.export(trained, weights)
    del model.graph.input[1:]
    model.graph.initializer.extend(placeholders(weights))
    # The exporter's notes name the files of this computer, and take most of the space.
    del model.graph.value_info[:]
    parts: list[Any] = [model, model.graph, *model.graph.node, *model.graph.input, *model.graph.output]
    for part in parts:
        del part.metadata_props[:]
    graph_file(trained.card.architecture, precision).write_bytes(model.SerializeToString())


def matmul_graph() -> onnx.GraphProto:
    a, b, product = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("a", "b", "product"))
    return helper.make_graph([helper.make_node("MatMul", ["a", "b"], ["product"])], "matmul", [a, b], [product])


def vgg_graph(layers: Sequence[Layer]) -> onnx.GraphProto:
    """From (1, 224, 224, 3) normalised pixels to each layer's (rows, columns, channels) bytes.

    Rounding to a byte cuts off what is below 0, and so stands for the ReLU.
    """
    constants: dict[str, NDArray] = {
        "one": np.array(1, np.float32),
        "zero": np.array(0, np.uint8),
        "batch_axis": np.array([0]),
    }
    nodes: list[onnx.NodeProto] = []
    outputs = []

    def apply(operator: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"{operator}{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    values = apply("Transpose", "pixels", perm=[0, 3, 1, 2])
    for index, layer in enumerate(layers):
        weight, bias, scale, zeros = (f"{name}{index}" for name in ("weight", "bias", "scale", "zeros"))
        if layer.pools_first:
            values = apply("MaxPool", values, kernel_shape=[2, 2], strides=[2, 2])
        if index == 0:
            values = apply("QuantizeLinear", apply("Conv", values, weight, bias, pads=[1] * 4), "one", "zero")
        else:
            constants[zeros] = np.zeros(len(layer.bias), np.int8)
            inputs = values, "one", "zero", weight, scale, zeros, "one", "zero", bias
            values = apply("QLinearConv", *inputs, pads=[1] * 4)
        output = apply("Squeeze", apply("Transpose", values, perm=[0, 2, 3, 1]), "batch_axis")
        outputs.append(helper.make_tensor_value_info(output, TensorProto.UINT8, None))
    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 224, 224, 3])
    weights = quantised(layers, [np.ones_like(layer.bias) for layer in layers])
    initialisers = [numpy_helper.from_array(value, name) for name, value in constants.items()] + placeholders(weights)
    return helper.make_graph(nodes, "vgg16-int8", [pixels], outputs, initialisers)


def placeholders(weights: Mapping[str, NDArray]) -> list[TensorProto]:
    """Tensors with the weights' names, types and shapes, whose values `Graph` supplies."""
    tensors = []
    for name, value in weights.items():
        tensor = TensorProto(name=name, dims=value.shape, data_type=helper.np_dtype_to_tensor_dtype(value.dtype))
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="weights")
        tensors.append(tensor)
    return tensors


def save(graph: onnx.GraphProto) -> None:
    model = helper.make_model(graph, ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)])
    (resource("graphs") / f"{graph.name}.onnx").write_bytes(model.SerializeToString())


def main(folders: list[str]) -> None:
    layers = read_layers(SILENT)
    trained, _ = read_model(resource("models") / "default")
    save(matmul_graph())
    save(vgg_graph(layers))
    if folders:
        stimuli = [
            s for data in map(open_dataset, folders) for s in spread_sample(data.in_split("train"), IMAGES_PER_SET)
        ]
        np.save(resource("calibrations") / RANGES, channel_ranges(layers, stimuli))
        save_smoothing(trained, stimuli)
    for precision in ("float32", "int8"):
        save_dinov2_graph(trained, precision)


if __name__ == "__main__":
    main(sys.argv[1:])
