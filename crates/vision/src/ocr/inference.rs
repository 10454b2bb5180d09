//! Loads and runs the two networks.

use image::RgbImage;
use rten::{Model, ModelOptions, OpRegistry, Value, op_registry};

use crate::{Error, Result};

/// Registers only the operators that the two networks use. The rest would add megabytes to the program.
#[rustfmt::skip]
fn operators() -> OpRegistry {
    op_registry!(
        Add, AveragePool, BatchNormalization, Concat, Conv, ConvTranspose, DequantizeLinear, Div, Erf,
        GlobalAveragePool, HardSigmoid, Identity, MatMul, MaxPool, Mul, Pow, ReduceMean, Relu,
        Reshape, Resize, Shape, Sigmoid, Slice, Softmax, Sqrt, Squeeze, Sub, Transpose, Unsqueeze
    )
}

/// Loads a network from the content of its file.
pub(super) fn load(file: Vec<u8>) -> Result<Model> {
    ModelOptions::with_ops(operators()).prepack_weights(true).load(file).map_err(Error::of)
}

/// Runs a network on `picture`, padded to `size`. Returns the output, and its last dimension.
pub(super) fn infer<const RANK: usize>(
    model: &Model,
    picture: &RgbImage,
    (width, height): (u32, u32),
) -> Result<(Vec<f32>, usize)> {
    let mut planes = Vec::with_capacity((3 * width * height) as usize);
    // Both networks take blue, green and red, from -1 to 1.
    for channel in [2, 1, 0] {
        for y in 0..height {
            let level = |x: u32| {
                picture[(x.min(picture.width() - 1), y.min(picture.height() - 1))][channel]
            };
            planes.extend((0..width).map(|x| f32::from(level(x)) / 127.5 - 1.0));
        }
    }
    let input =
        Value::from_shape([1, 3, height as usize, width as usize], planes).map_err(Error::of)?;
    let output = model.run_one(input.into(), None).map_err(Error::of)?;
    let (shape, numbers) = output.into_shape_vec::<f32, RANK>().map_err(Error::of)?;
    Ok((numbers, shape[RANK - 1]))
}
