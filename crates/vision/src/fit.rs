//! Shrinks and encodes pictures to fit the limits of model services.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ImageReader, RgbImage};

use crate::palette::{self, Indexed};
use crate::pixels::{area_of, flatten, resize};
use crate::{Error, Result};

/// Model services shrink larger pictures, which would make the coordinates that the model reports wrong.
const MAX_SIDE: u32 = 1568;
/// A PNG with fewer pixels for each byte may show a photo, which JPEG encodes better. One that is small anyway is kept.
const MIN_PIXELS_PER_BYTE: usize = 12;
const SMALL_BYTES: usize = 16 << 10;

/// A picture that every model service accepts.
#[derive(Debug)]
pub struct Fitted {
    /// `image/png` or `image/jpeg`.
    pub media_type: &'static str,
    /// The encoded picture.
    pub bytes: Vec<u8>,
}

/// Scales `picture` down, if needed, to the largest size that model services accept unchanged.
pub fn shrink(picture: RgbImage) -> Result<RgbImage> {
    let longest = picture.width().max(picture.height());
    if longest <= MAX_SIDE {
        return Ok(picture);
    }
    let scaled =
        |side: u32| (u64::from(side) * u64::from(MAX_SIDE) / u64::from(longest)).max(1) as u32;
    resize(&picture, area_of(&picture), (scaled(picture.width()), scaled(picture.height())))
}

/// Encodes a picture for a model, in as few bytes as leave small text clear. It must have been through [`shrink`].
pub fn fit(picture: &RgbImage) -> Result<Fitted> {
    let png =
        palette::reduce(picture).map(|reduced| to_indexed_png(&reduced, picture.dimensions()));
    let png =
        png.transpose().map_err(Error::of)?.map(|bytes| Fitted { media_type: "image/png", bytes });
    let is_small = |png: &Fitted| {
        png.bytes.len() * MIN_PIXELS_PER_BYTE <= picture.len() / 3 || png.bytes.len() <= SMALL_BYTES
    };
    match png {
        Some(png) if is_small(&png) => Ok(png),
        png => {
            let mut bytes = Vec::new();
            picture
                .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 80))
                .map_err(Error::of)?;
            let smaller = png.filter(|png| png.bytes.len() <= bytes.len());
            Ok(smaller.unwrap_or(Fitted { media_type: "image/jpeg", bytes }))
        }
    }
}

fn to_indexed_png(
    picture: &Indexed,
    (width, height): (u32, u32),
) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(picture.palette.as_flattened());
    encoder.set_deflate_compression(png::DeflateCompression::Level(5));
    // Positions in a palette have no order, so their differences compress no better.
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&picture.pixels)?;
    writer.finish()?;
    Ok(bytes)
}

/// Shrinks and encodes the PNG, JPEG, GIF or WebP in `file` for a model.
///
/// The file is always decoded, since one damaged picture in a conversation fails every later request.
pub fn fit_file(file: &[u8]) -> Result<Fitted> {
    let reader = ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(Error::of)?;
    let picture = reader.decode().map_err(Error::of)?.into_rgba8();
    fit(&shrink(flatten(&picture, u8::MAX))?)
}

/// Encodes `picture` as a small JPEG, for people.
pub fn to_preview_jpeg(picture: RgbImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    shrink(picture)?
        .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 60))
        .map_err(Error::of)?;
    Ok(bytes)
}

/// Encodes `picture` without loss.
pub fn to_png(picture: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
    picture.write_with_encoder(encoder).map_err(Error::of)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn a_large_picture_keeps_its_shape() {
        let small = shrink(RgbImage::from_pixel(3200, 100, Rgb([9, 99, 199]))).unwrap();
        let decoded = image::load_from_memory(&fit(&small).unwrap().bytes).unwrap().to_rgb8();
        assert_eq!(decoded.dimensions(), (1568, 49));
        assert_eq!(decoded[(700, 20)], Rgb([9, 99, 199]));
    }

    #[test]
    fn areas_keep_their_colours_and_noise_becomes_a_jpeg() {
        let stripes = RgbImage::from_fn(400, 300, |_, y| Rgb([255 - (y / 30) as u8 * 5, 250, 240]));
        let decoded = image::load_from_memory(&fit(&stripes).unwrap().bytes).unwrap().to_rgb8();
        assert_eq!(decoded, stripes);
        let noise = RgbImage::from_fn(400, 300, |x, y| {
            let [red, green, blue, _] = (x * 7919 + y * 104_729).wrapping_pow(3).to_be_bytes();
            Rgb([red, green, blue])
        });
        assert_eq!(fit(&noise).unwrap().media_type, "image/jpeg");
    }
}
