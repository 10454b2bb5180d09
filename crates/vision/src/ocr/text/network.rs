//! Runs the recognition network on pictures of text.

use bstr::ByteSlice;
use image::{Rgb, RgbImage, imageops};
use rayon::prelude::*;
use rten::Model;

use crate::ocr::inference::{infer, load};
use crate::pixels::{area_of, resize};
use crate::{Error, Result};

/// The network's file asks for 48 rows. It was also trained on 32, which hold all of a screen font's detail.
const HEIGHT: u32 = 32;
/// The edits that make the file take that height, as bytes of its Protocol Buffers encoding. The input's shape of 3 by
/// 48 becomes 3 by 32, and the pooling that ends the backbone takes two rows in place of three.
const EDITS: [(&[u8], &[u8]); 3] = [
    (b"\x0a\x02\x08\x03\x0a\x02\x08\x30", b"\x0a\x02\x08\x03\x0a\x02\x08\x20"),
    (b"kernel_shape\x40\x03\x40\x02", b"kernel_shape\x40\x02\x40\x02"),
    (b"strides\x40\x03\x40\x02", b"strides\x40\x02\x40\x02"),
];
/// The network gives one result for this many columns.
const STEP: u32 = 8;
/// Short texts are put side by side in a strip of about this width, since each run reads all the weights.
const STRIP_WIDTH: u32 = 400;
/// The blank columns on each side of a text in a strip.
const MARGIN: u32 = 8;

/// One character that the network has read.
#[derive(Debug, Clone, Copy)]
pub(super) struct Character {
    pub value: char,
    /// Its rough position, in pixels from the left of its picture.
    pub x: f32,
    pub confidence: f32,
    pub is_after_space: bool,
}

/// How a picture is scaled for the network.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The rows that it fills.
    pub rows: u32,
    /// The columns for a stretch that is as wide as the picture is high.
    pub columns: u32,
    /// Whether it may share a strip with other pictures, which must all be black on white.
    pub is_packed: bool,
}

/// A scaled picture, and the factor by which it was widened.
struct Scaled(RgbImage, f32);

pub(super) struct Network {
    model: Model,
    /// The character for each of the network's classes, after the first, which is CTC's blank.
    alphabet: Vec<char>,
}

impl Network {
    pub(super) fn load(mut file: Vec<u8>) -> Result<Self> {
        for (old, new) in EDITS {
            let places: Vec<_> = file.find_iter(old).collect();
            if places.is_empty() {
                return Err(Error::of("the recognition network is of another kind"));
            }
            places.into_iter().for_each(|at| file[at..][..new.len()].copy_from_slice(new));
        }
        let model = load(file)?;
        let characters = model
            .metadata()
            .get("character")
            .ok_or_else(|| Error::of("the recognition network has no alphabet"))?;
        let first = |line: &str| line.chars().next().unwrap_or(' ');
        let alphabet = characters.lines().map(first).chain([' ']).collect();
        Ok(Self { model, alphabet })
    }

    /// Reads each of `pictures`, on all cores.
    pub(super) fn read(&self, pictures: &[RgbImage], scale: Scale) -> Result<Vec<Vec<Character>>> {
        let scaled: Vec<_> =
            pictures.iter().map(|picture| scaled(picture, scale)).collect::<Result<_>>()?;
        let read = |strip: &&[Scaled]| self.read_strip(strip, scale);
        let read: Result<Vec<_>> = rten::thread_pool()
            .run(|| strips(&scaled, scale).par_iter().with_max_len(1).map(read).collect());
        Ok(read?.into_iter().flatten().collect())
    }

    fn read_strip(&self, texts: &[Scaled], scale: Scale) -> Result<Vec<Vec<Character>>> {
        let width = texts.iter().map(Scaled::room).sum::<u32>().max(HEIGHT);
        let background = if scale.is_packed { Rgb([255; 3]) } else { texts[0].0[(0, 0)] };
        let (mut strip, mut starts) = (RgbImage::from_pixel(width, HEIGHT, background), vec![0]);
        for text in texts {
            let start = starts[starts.len() - 1];
            let (x, y) = (start + MARGIN, (HEIGHT - text.0.height()) / 2);
            imageops::replace(&mut strip, &text.0, x.into(), y.into());
            starts.push(start + text.room());
        }
        let (output, classes) = infer::<3>(&self.model, &strip, (width, HEIGHT))?;
        let steps: Vec<_> = output.chunks(classes).map(likeliest).collect();
        let decode = |(text, start): (&Scaled, u32)| {
            let own = &steps[(start / STEP) as usize..][..(text.room() / STEP) as usize];
            self.decode(own, text.1)
        };
        Ok(texts.iter().zip(starts).map(decode).collect())
    }

    /// Collapses the steps of one text as CTC prescribes.
    fn decode(&self, steps: &[(usize, f32)], factor: f32) -> Vec<Character> {
        let (mut characters, mut start, mut is_after_space) = (Vec::new(), 0, false);
        for alike in steps.chunk_by(|one, next| one.0 == next.0) {
            let middle = (start as f32 + alike.len() as f32 / 2.0) * STEP as f32;
            start += alike.len();
            match alike[0].0.checked_sub(1).and_then(|class| self.alphabet.get(class)) {
                Some(value) if value.is_whitespace() => is_after_space = !characters.is_empty(),
                Some(&value) => characters.push(Character {
                    value,
                    x: (middle - MARGIN as f32) / factor,
                    confidence: alike.iter().map(|step| step.1).fold(0.0, f32::max),
                    is_after_space: std::mem::take(&mut is_after_space),
                }),
                None => {}
            }
        }
        characters
    }
}

impl Scaled {
    /// The columns that it takes in a strip.
    fn room(&self) -> u32 {
        (self.0.width() + 2 * MARGIN).next_multiple_of(STEP)
    }
}

fn scaled(picture: &RgbImage, Scale { rows, columns, .. }: Scale) -> Result<Scaled> {
    // A dash or a row of dots is not stretched to the height of a letter.
    let height = picture.height().max(13);
    let size = (picture.width() * columns / height, picture.height() * rows / height);
    let resized = resize(picture, area_of(picture), size)?;
    let factor = resized.width() as f32 / picture.width() as f32;
    Ok(Scaled(resized, factor))
}

/// Splits `texts` into strips of like width, as many as keep every core busy to the end.
fn strips(texts: &[Scaled], scale: Scale) -> Vec<&[Scaled]> {
    let total: u32 = texts.iter().map(Scaled::room).sum();
    let count = total.div_ceil(STRIP_WIDTH).next_multiple_of(rayon::current_num_threads() as u32);
    let (mut strips, mut first, mut filled) = (Vec::new(), 0, 0);
    for (at, text) in texts.iter().enumerate() {
        filled += text.room();
        let is_full =
            u64::from(filled) * u64::from(count) >= u64::from(total) * (strips.len() as u64 + 1);
        if is_full || !scale.is_packed {
            strips.push(&texts[first..=at]);
            first = at + 1;
        }
    }
    strips.extend(Some(&texts[first..]).filter(|rest| !rest.is_empty()));
    strips
}

/// The likeliest class of one step, and its probability.
fn likeliest(step: &[f32]) -> (usize, f32) {
    // Most steps are blank. And the bits of positive floats have their order, which lets the search be vectorised.
    if step[0] > 0.5 {
        return (0, step[0]);
    }
    let most = step.iter().map(|likelihood| likelihood.to_bits() as i32).max().unwrap_or(0);
    let class = step.iter().position(|likelihood| likelihood.to_bits() as i32 == most).unwrap_or(0);
    (class, step[class])
}
