//! Reads `icon-names.bin`.
//!
//! Numbers are little-endian. The signature is followed by the Adler-32 checksum of the rest, then by a length (`u16`)
//! and the names, separated by commas. Layers fill the remainder. Each has its kernel's side, its stride and its number
//! of outputs (`u16`), the scale of its weights and a bias for each output (`f32`), and the weights (`i8`).

use super::IconNames;
use super::glyph::SIDE;
use super::network::{Layer, Network};

/// The digit changes with the format, and with the way in which glyphs are made.
pub(super) const SIGNATURE: &[u8] = b"icon-names 1\n";

type Result<T> = std::result::Result<T, &'static str>;

pub(super) fn parse(bytes: &[u8]) -> Result<IconNames> {
    let mut rest = Reader(bytes.strip_prefix(SIGNATURE).ok_or("it is of another kind or version")?);
    if u32::from_le_bytes(rest.array()?) != adler32(rest.0) {
        return Err("its checksum is wrong");
    }
    let length = rest.count()?;
    let names = str::from_utf8(rest.take(length)?).map_err(|_| "its names are not text")?;
    let names: Vec<_> = names.split(',').map(str::to_owned).collect();

    let (mut layers, mut side, mut channels) = (Vec::new(), SIDE, 1);
    while !rest.0.is_empty() {
        let layer = rest.layer(side, channels)?;
        (side, channels) = (layer.output_side(), layer.biases.len());
        layers.push(layer);
    }
    if (side, channels) != (1, names.len() + 1) {
        return Err("its layers do not fit its names");
    }
    Ok(IconNames { names, network: Network { layers } })
}

pub(super) fn adler32(bytes: &[u8]) -> u32 {
    const MODULUS: u32 = 65_521;
    let (low, high) = bytes.iter().fold((1, 0), |(low, high), &byte| {
        let low = (low + u32::from(byte)) % MODULUS;
        (low, (high + low) % MODULUS)
    });
    (high << 16) | low
}

/// The bytes that are still to be read.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    const CUT: &'static str = "it ends too soon";

    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or(Self::CUT)
    }

    fn array<const LENGTH: usize>(&mut self) -> Result<[u8; LENGTH]> {
        self.take(LENGTH)?.try_into().map_err(|_| Self::CUT)
    }

    fn count(&mut self) -> Result<usize> {
        Ok(u16::from_le_bytes(self.array()?).into())
    }

    fn float(&mut self) -> Result<f32> {
        self.array().map(f32::from_le_bytes)
    }

    /// Reads a layer whose input has the given side and number of channels.
    fn layer(&mut self, side: usize, channels: usize) -> Result<Layer> {
        let (kernel, stride, outputs) = (self.count()?, self.count()?, self.count()?);
        if !(1..=side).contains(&kernel) || stride == 0 || outputs == 0 {
            return Err("a layer has an impossible shape");
        }
        let scale = self.float()?;
        let biases = (0..outputs).map(|_| self.float()).collect::<Result<_>>()?;
        let weights = self.take(kernel * kernel * channels * outputs)?;
        let weights = weights.iter().map(|&byte| f32::from(byte as i8) * scale).collect();
        Ok(Layer { side, channels, kernel, stride, weights, biases })
    }
}
