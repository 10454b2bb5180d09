//! Finds lines of text with a network, where edges alone do not show them.

use std::borrow::Cow;
use std::sync::LazyLock;

use deskhand_geometry::Rect;
use image::RgbImage;
use rten::Model;

use crate::Result;
use crate::ocr::inference::{infer, load};
use crate::pixels::{area_of, crop, resize};
use crate::regions::regions;

/// Screen text is detected equally well at this scale, in half the time. At smaller scales, faint labels are lost.
const SCALE: f32 = 0.75;
/// The network needs a width and a height that are multiples of this.
const STRIDE: u32 = 32;
/// A larger picture is processed in tiles of this side, which bounds the memory use.
const TILE: i32 = 1024;
/// How many pixels of its neighbours each tile includes.
const OVERLAP: i32 = 32;
/// The probability above which a pixel counts as text. `TEXT_REGION` is the threshold for a region's mean.
const TEXT_PIXEL: f32 = 0.3;
const TEXT_REGION: f32 = 0.5;
/// The network marks only a line's core. This ratio sets how far the core is grown to cover the line.
const UNCLIP: f32 = 1.6;

/// The detection network, which is loaded only once a picture needs it.
pub(crate) struct Detector(LazyLock<Result<Model>, Box<dyn FnOnce() -> Result<Model> + Send>>);

impl Detector {
    pub(crate) fn new(file: Cow<'static, [u8]>) -> Self {
        Self(LazyLock::new(Box::new(|| load(file.into_owned()))))
    }

    /// The bounds of each line of text in `picture`, with a margin.
    pub(crate) fn lines(&self, picture: &RgbImage) -> Result<Vec<Rect>> {
        let (model, whole) = (self.0.as_ref().map_err(Clone::clone)?, area_of(picture));
        let scaled = |length: i32| (length as f32 * SCALE).ceil() as u32;
        let small = resize(picture, whole, (scaled(whole.width), scaled(whole.height)))?;
        let (map, width) = (likelihoods(model, &small)?, small.width() as usize);
        let line = |core: Rect| {
            let row = |y: i32| &map[y as usize * width..][core.x as usize..core.right() as usize];
            let area = (core.width * core.height) as f32;
            let mean = (core.y..core.bottom()).flat_map(row).sum::<f32>() / area;
            let margin = area * UNCLIP / (2 * (core.width + core.height)) as f32;
            let full = |at: i32, margin: f32| ((at as f32 + margin) / SCALE).round() as i32;
            let (x, y) = (full(core.x, -margin), full(core.y, -margin));
            let (right, bottom) = (full(core.right(), margin), full(core.bottom(), margin));
            let line = Rect { x, y, width: right - x, height: bottom - y };
            line.intersect(whole).filter(|_| mean > TEXT_REGION && core.height > 2)
        };
        let cores = regions(&map, width, |&likelihood| likelihood > TEXT_PIXEL);
        Ok(cores.iter().filter_map(|core| line(core.bounds)).collect())
    }
}

/// Returns, for each pixel, the probability that it is in a line's core.
fn likelihoods(model: &Model, picture: &RgbImage) -> Result<Vec<f32>> {
    let whole = area_of(picture);
    let mut map = vec![0.0; (whole.width * whole.height) as usize];
    let starts = |length: i32| (0..length).step_by(TILE as usize);
    let tiles = starts(whole.height)
        .flat_map(|y| starts(whole.width).map(move |x| Rect { x, y, width: TILE, height: TILE }));
    for tile in tiles.filter_map(|tile| tile.intersect(whole)) {
        let seen = tile.grow(OVERLAP, OVERLAP).intersect(whole).unwrap_or(tile);
        let part = crop(picture, seen);
        if part.pixels().all(|pixel| *pixel == part[(0, 0)]) {
            continue;
        }
        let size = (part.width().next_multiple_of(STRIDE), part.height().next_multiple_of(STRIDE));
        let (output, width) = infer::<4>(model, &part, size)?;
        for y in tile.y..tile.bottom() {
            let from = &output[(y - seen.y) as usize * width + (tile.x - seen.x) as usize..];
            map[(y * whole.width + tile.x) as usize..][..tile.width as usize]
                .copy_from_slice(&from[..tile.width as usize]);
        }
    }
    Ok(map)
}
