//! Reading a window from its pixels, with PP-OCRv6.
//!
//! One network finds lines of text (`detect`), and another reads them (`recognise`). What makes that
//! a reading of an interface lies between and after: a line is cut into its labels (`ink`) and cleaned (`clean`), and a
//! label is tied to its input box (`fields`) or its checkbox (`marks`).

mod clean;
mod detect;
mod fields;
mod ink;
mod marks;
mod recognise;

use deskhand_geometry::Rect;
use image::RgbImage;
pub use marks::Mark;
use rayon::prelude::*;
use recognise::Recogniser;
use rten::{Model, ModelOptions, OpRegistry, Value, op_registry};

use crate::pixels::{area_of, merge, sort_for_reading};
use crate::{Error, Result, changes};

/// How far beside and above a change the text may join up with it.
const REACH: (i32, i32) = (24, 8);

/// The two networks, loaded.
pub struct Ocr {
    detector: Model,
    recogniser: Recogniser,
}

/// What a picture says.
#[derive(Debug, Clone, Default)]
pub struct Page {
    /// Every text, in reading order.
    pub labels: Vec<Label>,
    /// The input boxes that have a label.
    pub fields: Vec<Field>,
}

/// One text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    /// What it says.
    pub text: String,
    /// Where its ink is.
    pub bounds: Rect,
    /// The box or circle before it.
    pub mark: Option<Mark>,
}

impl Label {
    /// Whether it ends as a field's label does.
    pub fn has_colon(&self) -> bool {
        self.text.ends_with([':', '：'])
    }
}

/// An input box.
#[derive(Debug, Clone)]
pub struct Field {
    /// The text beside or above it.
    pub label: Label,
    /// Its inside.
    pub bounds: Rect,
    /// What it shows.
    pub value: String,
}

/// Those that the two networks use. The rest would add megabytes to the program.
#[rustfmt::skip]
fn operators() -> OpRegistry {
    op_registry!(
        Add, AveragePool, BatchNormalization, Concat, Conv, ConvTranspose, Div, Erf,
        GlobalAveragePool, HardSigmoid, Identity, MatMul, MaxPool, Mul, Pow, ReduceMean, Relu,
        Reshape, Resize, Shape, Sigmoid, Slice, Softmax, Sqrt, Squeeze, Sub, Transpose, Unsqueeze
    )
}

impl Ocr {
    /// Loads the networks from the content of their files.
    pub fn load(detector: Vec<u8>, recogniser: Vec<u8>) -> Result<Self> {
        let load = |file| ModelOptions::with_ops(operators()).prepack_weights(true).load(file);
        let (detector, recogniser) = rayon::join(|| load(detector), || load(recogniser));
        Ok(Self {
            detector: detector.map_err(Error::of)?,
            recogniser: Recogniser::new(recogniser.map_err(Error::of)?)?,
        })
    }

    /// Reads `picture`. Given an earlier picture and its page, it reads only what has changed.
    pub fn read(&self, picture: &RgbImage, earlier: Option<(&RgbImage, &Page)>) -> Result<Page> {
        let (changed, mut labels) = match earlier {
            Some((old, page)) if old.dimensions() == picture.dimensions() => {
                (changes(old, picture), page.labels.clone())
            }
            _ => (vec![area_of(picture)], Vec::new()),
        };
        // A label is read whole or not at all.
        let with_labels = |zone: Rect| {
            let touched = labels
                .iter()
                .map(|label| label.bounds)
                .filter(|bounds| bounds.intersect(zone).is_some());
            touched.fold(zone, Rect::union)
        };
        let zones = merge(changed.iter().map(|area| with_labels(area.grow(REACH.0, REACH.1))));
        let is_changed =
            |bounds: Rect| changed.iter().any(|area| area.grow(2, 0).intersect(bounds).is_some());
        let mut pieces = Vec::new();

        for zone in
            zones.iter().filter_map(|zone| zone.grow(REACH.0, REACH.1).intersect(area_of(picture)))
        {
            let lines = detect::lines(&self.detector, picture, zone)?;
            pieces.extend(lines.into_iter().flat_map(|line| ink::pieces(picture, line)));
        }

        // Lines that the detector found in two parts overlap.
        let places: Vec<_> = pieces.iter().map(ink::Piece::bounds).collect();
        let mut index = 0..;
        pieces.retain(|piece| {
            let (own, at) = (piece.bounds(), index.next());
            !places.iter().enumerate().any(|(other, place)| {
                place.contains(own.centre()) && (place.width, Some(other)) > (own.width, at)
            })
        });
        let mut stale: Vec<_> = labels.extract_if(.., |label| is_changed(label.bounds)).collect();
        pieces.retain(|piece| {
            is_changed(piece.bounds())
                || stale.iter().any(|old| old.bounds.contains(piece.bounds().centre()))
        });
        stale.extend(labels.extract_if(.., |old| {
            pieces.iter().any(|piece| piece.bounds().contains(old.bounds.centre()))
        }));

        let fresh: Result<Vec<_>> = rten::thread_pool()
            .run(|| pieces.par_iter().map(|piece| self.recogniser.label(picture, piece)).collect());
        // A label that only lit up stays the same label, although its ink may measure differently.
        let in_old_place = |new: Label| {
            let is_same =
                |old: &&Label| old.text == new.text && old.bounds.grow(3, 3).encloses(new.bounds);
            stale.iter().find(is_same).cloned().unwrap_or(new)
        };
        labels.extend(fresh?.into_iter().flatten().map(in_old_place));

        marks::attach(picture, &mut labels);
        sort_for_reading(&mut labels, |label| label.bounds);
        let fields = fields::find(picture, &labels, &self.recogniser)?;
        Ok(Page { labels, fields })
    }
}

/// Runs a network on `picture`, padded to `size`. Returns the output, and its last dimension.
fn infer<const RANK: usize>(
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
