//! Finds an icon on the screen, at whatever scale the screen draws it.
//!
//! A coarse search of a small grey copy of the screen yields candidates. Each candidate is then scaled to the icon's
//! own size and compared in colour.

use std::io::Cursor;

use deskhand_geometry::Rect;
use image::{ImageReader, Limits, RgbImage};
use rayon::prelude::*;

use crate::areas::sort_for_reading;
use crate::pixels::{area_of, flatten, resize};
use crate::{Error, Result};

const SIDES: std::ops::RangeInclusive<u32> = 6..=1024;
/// The screen's scale over the icon's, for screens and icons at 100% to 200%.
const SCALES: [f32; 9] = [1.0, 1.25, 4.0 / 3.0, 1.5, 1.75, 2.0, 0.8, 2.0 / 3.0, 0.5];
/// The number of pixels in the small copy of an icon that the coarse search uses.
const COARSE_AREA: f32 = 140.0;
/// The most pixels of an icon that are compared in colour.
const FINE_AREA: f32 = 1600.0;
const MAX_CANDIDATES: usize = 24;
const MIN_COARSE_SIMILARITY: f32 = 0.6;
const MIN_SIMILARITY: f32 = 0.88;
/// A match that scores this much below the best match is taken to be a different icon.
const MARGIN: f32 = 0.04;

/// A picture to search for.
pub struct Icon {
    /// The icon on opaque backgrounds. An icon with transparent parts is tried on both a light and a dark one.
    variants: Vec<RgbImage>,
}

impl Icon {
    /// Decodes a PNG or JPEG file.
    pub fn decode(file: &[u8]) -> Result<Self> {
        let (least, most) = (*SIDES.start(), *SIDES.end());
        let mut reader =
            ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(Error::of)?;
        let mut limits = Limits::default();
        (limits.max_image_width, limits.max_image_height) = (Some(most), Some(most));
        reader.limits(limits);
        let wrong_size =
            || Error(format!("each side must have {least} to {most} pixels; crop it to the icon"));
        let picture = reader.decode().map_err(|error| match error {
            image::ImageError::Limits(_) => wrong_size(),
            error => Error(format!("it is damaged, or no PNG or JPEG file ({error})")),
        })?;
        let picture = picture.into_rgba8();
        if picture.width().min(picture.height()) < least {
            return Err(wrong_size());
        }
        let mut variants = vec![flatten(&picture, 240), flatten(&picture, 50)];
        variants.dedup();
        variants.retain(|variant| CentredPixels::of(variant).norm > 0.0);
        match variants.is_empty() {
            true => Err(Error("it is all one colour; crop it to something with a shape".into())),
            false => Ok(Self { variants }),
        }
    }

    /// Returns every place in `screen` that shows the icon, in reading order.
    pub fn find_in(&self, screen: &RgbImage) -> Result<Vec<Rect>> {
        let tries: Vec<_> =
            self.variants.iter().flat_map(|variant| SCALES.map(|scale| (variant, scale))).collect();
        let found: Result<Vec<_>> =
            tries.par_iter().map(|&(variant, scale)| matches(variant, scale, screen)).collect();
        let mut found = suppress_overlaps(found?.concat(), usize::MAX);
        let best = found.first().map_or(0.0, |&(similarity, _)| similarity);
        found.retain(|&(similarity, _)| similarity >= MIN_SIMILARITY.max(best - MARGIN));
        sort_for_reading(&mut found, |&(_, place)| place);
        Ok(found.into_iter().map(|(_, place)| place).collect())
    }
}

/// Non-maximum suppression: returns the best `count` places, without those that overlap a better place.
fn suppress_overlaps(mut places: Vec<(f32, Rect)>, count: usize) -> Vec<(f32, Rect)> {
    places.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut kept: Vec<(f32, Rect)> = Vec::new();
    for (similarity, place) in places {
        if kept.len() < count
            && !kept.iter().any(|(_, better)| {
                better.contains(place.centre()) || place.contains(better.centre())
            })
        {
            kept.push((similarity, place));
        }
    }
    kept
}

fn scaled((width, height): (u32, u32), by: f32) -> (u32, u32) {
    let side = |length: u32| ((length as f32 * by).round() as u32).max(1);
    (side(width), side(height))
}

fn matches(icon: &RgbImage, scale: f32, screen: &RgbImage) -> Result<Vec<(f32, Rect)>> {
    let (width, height) = scaled(icon.dimensions(), scale);
    if width > screen.width() || height > screen.height() || width.min(height) < *SIDES.start() {
        return Ok(Vec::new());
    }
    let to_area = |area: f32| (area / (width * height) as f32).sqrt().min(1.0);
    let coarse = to_area(COARSE_AREA);
    let small_icon = resize(icon, area_of(icon), scaled((width, height), coarse))?;
    let small_screen = resize(screen, area_of(screen), scaled(screen.dimensions(), coarse))?;
    let candidates = suppress_overlaps(correlate(&small_icon, &small_screen), MAX_CANDIDATES);

    let fine = scaled((width, height), to_area(FINE_AREA).min(1.0 / scale));
    let wanted = CentredPixels::of(&resize(icon, area_of(icon), fine)?);
    let judge = |place: Rect| {
        let seen = resize(screen, place, fine).ok().filter(|_| area_of(screen).encloses(place));
        (seen.map_or(0.0, |seen| wanted.similarity(&CentredPixels::of(&seen))), place)
    };
    let climb = |(_, place): (f32, Rect)| {
        let full = |at: i32| (at as f32 / coarse).round() as i32;
        let mut best = judge(Rect {
            x: full(place.x),
            y: full(place.y),
            width: width as i32,
            height: height as i32,
        });
        loop {
            // Diagonal moves are included, since only they improve the score along a slanted stroke.
            let around = (-1..=1).flat_map(|x| (-1..=1).map(move |y| (x, y)));
            match around.map(|(x, y)| judge(best.1.shift(x, y))).max_by(|a, b| a.0.total_cmp(&b.0))
            {
                Some(better) if better.0 > best.0 => best = better,
                _ => return best,
            }
        }
    };
    Ok(candidates.into_iter().map(climb).collect())
}

/// Returns the places where the normalised cross-correlation of `icon` and `screen`, in grey, is high enough.
fn correlate(icon: &RgbImage, screen: &RgbImage) -> Vec<(f32, Rect)> {
    let grey = |picture: &RgbImage| -> Vec<f32> {
        picture
            .pixels()
            .map(|pixel| pixel.0.into_iter().map(f32::from).sum::<f32>() / 3.0 - 128.0)
            .collect()
    };
    let (mut weights, levels) = (grey(icon), grey(screen));
    let count = weights.len() as f32;
    let mean = weights.iter().sum::<f32>() / count;
    weights.iter_mut().for_each(|weight| *weight -= mean);
    let norm = weights.iter().map(|weight| weight * weight).sum::<f32>().sqrt();
    let (width, stride) = (icon.width() as usize, screen.width() as usize);
    let places = stride + 1 - width;
    let mut found = Vec::new();
    for y in 0..=(screen.height() - icon.height()) as usize {
        // A whole row of positions is computed at once, which the compiler vectorises.
        let [mut products, mut sums, mut squares] = [(); 3].map(|()| vec![0.0_f32; places]);
        for (index, weight) in weights.iter().enumerate() {
            let row = &levels[(y + index / width) * stride + index % width..][..places];
            for (((product, sum), square), level) in
                products.iter_mut().zip(&mut sums).zip(&mut squares).zip(row)
            {
                (*product, *sum, *square) =
                    (*product + weight * level, *sum + level, *square + level * level);
            }
        }
        for x in 0..places {
            let seen = (squares[x] - sums[x] * sums[x] / count).max(0.0).sqrt();
            let similarity = products[x] / (norm * seen);
            if seen > norm / 3.0 && similarity > MIN_COARSE_SIMILARITY {
                found.push((similarity, area_of(icon).shift(x as i32, y as i32)));
            }
        }
    }
    found
}

/// A picture's channel values minus its mean colour, and their Euclidean norm.
struct CentredPixels {
    deviations: Vec<f32>,
    norm: f32,
}

impl CentredPixels {
    fn of(picture: &RgbImage) -> Self {
        let count = (picture.width() * picture.height()) as f32;
        let mean = [0, 1, 2].map(|channel| {
            picture.pixels().map(|pixel| u32::from(pixel[channel])).sum::<u32>() as f32 / count
        });
        let deviations: Vec<_> = picture
            .iter()
            .zip(mean.iter().cycle())
            .map(|(&level, mean)| f32::from(level) - mean)
            .collect();
        let norm = deviations.iter().map(|deviation| deviation * deviation).sum::<f32>().sqrt();
        Self { deviations, norm }
    }

    /// Returns the correlation, which is 1 for identical pictures. A faded copy, such as a disabled button, scores 0.
    fn similarity(&self, other: &Self) -> f32 {
        let product: f32 = self.deviations.iter().zip(&other.deviations).map(|(a, b)| a * b).sum();
        match (0.65..1.55).contains(&(other.norm / self.norm)) {
            true => product / (self.norm * other.norm),
            false => 0.0,
        }
    }
}
