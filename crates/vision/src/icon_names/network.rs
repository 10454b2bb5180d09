//! Runs a small convolutional network. It needs under a million multiplications, so plain loops are enough.

/// Convolutions with a rectifier between each two. The last one gives a single pixel, with a channel for each class.
pub(super) struct Network {
    pub layers: Vec<Layer>,
}

/// A convolution without padding. Its input and its output are squares, ordered by row, column and channel.
pub(super) struct Layer {
    /// The side of the input.
    pub side: usize,
    /// The number of channels in the input.
    pub channels: usize,
    pub kernel: usize,
    pub stride: usize,
    /// Ordered by the kernel's row and column, the input's channel and the output's channel.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

impl Network {
    /// Returns the probability of each class, for an input that is nowhere negative.
    pub fn probabilities(&self, input: Vec<f32>) -> Vec<f32> {
        let scores = self.layers.iter().fold(input, |values, layer| layer.apply(&values));
        let best = scores.iter().copied().fold(f32::MIN, f32::max);
        let odds = scores.iter().map(|score| (score - best).exp());
        let total: f32 = odds.clone().sum();
        odds.map(|share| share / total).collect()
    }
}

impl Layer {
    pub fn output_side(&self) -> usize {
        (self.side - self.kernel) / self.stride + 1
    }

    /// Convolves the positive values of `input`. Leaving out the others is the rectifier.
    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let (side, outputs) = (self.output_side(), self.biases.len());
        let mut output = self.biases.repeat(side * side);
        for (at, sums) in output.chunks_exact_mut(outputs).enumerate() {
            let (left, top) = (at % side * self.stride, at / side * self.stride);
            let patch = (top..top + self.kernel).flat_map(|y| {
                &input[(y * self.side + left) * self.channels..][..self.kernel * self.channels]
            });
            let terms = patch.zip(self.weights.chunks_exact(outputs));
            for (value, weights) in terms.filter(|(value, _)| **value > 0.0) {
                sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += value * weight);
            }
        }
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_steps_by_its_stride_and_ignores_negative_inputs() {
        let weights = vec![1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 10.0, -1.0];
        let layer =
            Layer { side: 4, channels: 1, kernel: 2, stride: 2, weights, biases: vec![0.5, 0.0] };
        let input = [[1., 9., 2., 9.], [9., 3., 9., 4.], [-5., 9., 6., 9.], [9., 7., 9., -8.]];
        assert_eq!(layer.apply(input.as_flattened()), [31.5, -3., 42.5, -4., 70.5, -7., 6.5, 0.]);
    }
}
