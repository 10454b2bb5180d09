# mypy: disable-error-code="import-not-found"
"""A small convolutional network, its training, and the file that crates/vision/src/icon_names/file.rs reads."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np

from .labels import NAMES
from .samples import Samples

# The kernel's side, the stride and the number of outputs of each layer.
LAYERS = ((4, 2, 24), (3, 2, 48), (3, 1, 64), (3, 1, 192), (1, 1, len(NAMES) + 1))
STEPS = 5500
BATCH = 128
PEAK_RATE = 0.005
WEIGHT_DECAY = 0.1
# The share of each label that is spread over all classes, since a few labels are wrong.
SMOOTHING = 0.05


class Parameter:
    """An array that learns by AdamW."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values.astype(np.float32)
        self.mean, self.square = np.zeros_like(self.values), np.full_like(self.values, 1e-6)

    def update(self, gradient: np.ndarray, rate: float) -> None:
        # The constants keep the numbers normal, since subnormal ones are very slow.
        self.mean += 0.1 * (gradient + 1e-12 - self.mean)
        self.square += 0.01 * (gradient * gradient + 1e-14 - self.square)
        self.values -= rate * (self.mean / np.sqrt(self.square) + WEIGHT_DECAY * self.values)


@dataclass
class Layer:
    """A convolution without padding, on arrays ordered by sample, row, column and channel."""

    kernel: int
    stride: int
    weights: Parameter
    biases: Parameter

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        self.inputs = inputs = np.maximum(inputs, 0)
        windows = np.lib.stride_tricks.sliding_window_view(inputs, (self.kernel, self.kernel), (1, 2))
        windows = windows[:, :: self.stride, :: self.stride].transpose(0, 1, 2, 4, 5, 3)
        self.patches = windows.reshape(-1, len(self.weights.values))
        outputs = self.patches @ self.weights.values
        outputs += self.biases.values
        return outputs.reshape(*windows.shape[:3], -1)

    def input_gradient(self, gradient: np.ndarray) -> np.ndarray:
        count, side, _, outputs = gradient.shape
        result, reach = np.zeros_like(self.inputs), side * self.stride
        for at, weights in enumerate(self.weights.values.reshape(self.kernel**2, -1, outputs)):
            y, x = divmod(at, self.kernel)
            part = gradient.reshape(-1, outputs) @ weights.T
            result[:, y : y + reach : self.stride, x : x + reach : self.stride] += part.reshape(
                count, side, side, -1
            )
        result *= self.inputs > 0
        return result

    def learn(self, gradient: np.ndarray, rate: float) -> None:
        gradient = gradient.reshape(len(self.patches), -1)
        self.weights.update(self.patches.T @ gradient, rate)
        self.biases.update(np.ones(len(gradient), np.float32) @ gradient, rate)


def train(samples: Samples, rng: np.random.Generator) -> list[Layer]:
    layers, channels = [], 1
    for kernel, stride, outputs in LAYERS:
        inputs, channels = kernel * kernel * channels, outputs
        weights = rng.normal(0, (2 / inputs) ** 0.5, (inputs, outputs))
        layers.append(
            Layer(kernel, stride, Parameter(weights - weights.mean(0)), Parameter(np.zeros(outputs)))
        )
    targets = np.eye(channels, dtype=np.float32) * (1 - SMOOTHING) + SMOOTHING / channels

    for step in range(STEPS):
        glyphs, labels = samples.batch(BATCH)
        values = glyphs[..., None]
        for layer in layers:
            values = layer.forward(values)
        odds = np.exp(values - values.max(-1, keepdims=True))
        gradient = (odds / odds.sum(-1, keepdims=True) - targets[labels][:, None, None]) / BATCH
        rate = PEAK_RATE * min((step + 1) / 200, 1 - step / STEPS)
        for layer in layers[:0:-1]:
            before = layer.input_gradient(gradient)
            layer.learn(gradient, rate)
            gradient = before
        layers[0].learn(gradient, rate)
    return layers


def to_file(layers: list[Layer]) -> bytes:
    names = ",".join(NAMES).encode()
    body = struct.pack("<H", len(names)) + names
    for layer in layers:
        weights, biases = layer.weights.values, layer.biases.values
        scale = np.abs(weights).max() / 127
        body += struct.pack("<3Hf", layer.kernel, layer.stride, len(biases), scale)
        body += biases.astype("<f4").tobytes() + np.round(weights / scale).astype(np.int8).tobytes()
    return b"icon-names 1\n" + struct.pack("<I", zlib.adler32(body)) + body
