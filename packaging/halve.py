"""Stores the OCR weights as 16-bit floats, which halves them. Usage: halve.py FROM TO"""

import sys
from pathlib import Path

import onnx
from onnx import numpy_helper

# Smaller tensors, such as biases and variances, save little and are the most sensitive.
MIN_BYTES = 16_000

source, target = map(Path, sys.argv[1:])
target.mkdir(parents=True, exist_ok=True)
for file in source.glob("*.onnx"):
    model = onnx.load(file)
    for tensor in model.graph.initializer:
        values = numpy_helper.to_array(tensor)
        # The graph is left as it is, since the inference library widens them again as it loads.
        if tensor.data_type == onnx.TensorProto.FLOAT and values.nbytes >= MIN_BYTES:
            tensor.CopyFrom(numpy_helper.from_array(values.astype("float16"), tensor.name))
    halved, content = target / file.name, model.SerializeToString()
    # A new date would have the program built again.
    if not halved.exists() or halved.read_bytes() != content:
        halved.write_bytes(content)
