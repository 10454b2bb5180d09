"""Rounds the OCR weights to fewer bits: 16 for the recogniser, and 8 for the detector. Usage: shrink_weights.py FROM TO"""

import sys
from pathlib import Path

import onnx
from onnx import helper, numpy_helper

# Smaller tensors, such as biases and variances, save little and are the most sensitive.
MIN_BYTES = 16_000


def large_tensors(model: onnx.ModelProto) -> list[onnx.TensorProto]:
    floats = (tensor for tensor in model.graph.initializer if tensor.data_type == onnx.TensorProto.FLOAT)
    return [tensor for tensor in floats if numpy_helper.to_array(tensor).nbytes >= MIN_BYTES]


def to_16_bits(model: onnx.ModelProto) -> None:
    """The graph is left as it is, since the inference library widens them again as it loads."""
    for tensor in large_tensors(model):
        tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype("float16"), tensor.name))


def to_8_bits(model: onnx.ModelProto) -> None:
    """Each output channel gets a scale, and a node that the inference library runs once as it loads."""
    for tensor in large_tensors(model):
        name, values = tensor.name, numpy_helper.to_array(tensor)
        scales = abs(values).max(axis=tuple(range(1, values.ndim)), keepdims=True).clip(min=1e-12) / 127
        tensor.CopyFrom(numpy_helper.from_array((values / scales).round().astype("int8"), f"{name}.rounded"))
        model.graph.initializer.append(numpy_helper.from_array(scales.flatten(), f"{name}.scale"))
        widen = helper.make_node("DequantizeLinear", [f"{name}.rounded", f"{name}.scale"], [name], axis=0)
        model.graph.node.insert(0, widen)


source, target = map(Path, sys.argv[1:])
target.mkdir(parents=True, exist_ok=True)
for file in source.glob("*.onnx"):
    model = onnx.load(file)
    (to_8_bits if "_det_" in file.name else to_16_bits)(model)
    small, content = target / file.name, model.SerializeToString()
    # A new date would have the program built again.
    if not small.exists() or small.read_bytes() != content:
        small.write_bytes(content)
