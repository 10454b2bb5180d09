//! Pixels: fitting a picture to what a model takes.

use std::borrow::Cow;

use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{self, CompressionType, PngEncoder};
use image::{GenericImage, ImageError, Rgb};
pub use image::{ImageResult, RgbImage};

/// Services shrink anything larger, after which a point that the model reads from it is wrong.
const MAX_SIDE: u32 = 1568;
/// A PNG larger than this shows a photo or noise, which JPEG holds in far less.
const MAX_PNG_BYTES: usize = 1 << 20;

/// A picture that every model service accepts.
#[derive(Debug)]
pub struct Fitted {
    /// `image/png` or `image/jpeg`.
    pub media_type: &'static str,
    /// The encoded picture.
    pub bytes: Vec<u8>,
    /// Its width and height.
    pub size: (u32, u32),
}

/// Shrinks and encodes `picture` for a model.
pub fn fit(picture: &RgbImage) -> ImageResult<Fitted> {
    let picture = shrink(picture)?;
    let (mut media_type, mut bytes) = ("image/png", to_png(&picture)?);
    if bytes.len() > MAX_PNG_BYTES {
        media_type = "image/jpeg";
        bytes.clear();
        picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 80))?;
    }
    Ok(Fitted { media_type, bytes, size: picture.dimensions() })
}

fn shrink(picture: &RgbImage) -> ImageResult<Cow<'_, RgbImage>> {
    let longest = picture.width().max(picture.height());
    if longest <= MAX_SIDE {
        return Ok(Cow::Borrowed(picture));
    }
    let scaled = |side: u32| (side * MAX_SIDE / longest).max(1);
    let mut small = RgbImage::new(scaled(picture.width()), scaled(picture.height()));
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Hamming));
    let resized = Resizer::new().resize(picture, &mut small, &options);
    resized.map_err(|error| ImageError::IoError(std::io::Error::other(error)))?;
    Ok(Cow::Owned(small))
}

/// Encodes `picture` at its full size.
pub fn to_png(picture: &RgbImage) -> ImageResult<Vec<u8>> {
    let mut bytes = Vec::new();
    picture.write_with_encoder(PngEncoder::new_with_quality(
        &mut bytes,
        CompressionType::Fast,
        png::FilterType::Up,
    ))?;
    Ok(bytes)
}

/// Paints over the part of `picture` with this corner and size.
pub fn blank(
    picture: &mut RgbImage,
    (x, y): (u32, u32),
    (width, height): (u32, u32),
) -> ImageResult<()> {
    picture.copy_from(&RgbImage::from_pixel(width, height, Rgb([64; 3])), x, y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_picture_keeps_its_shape() {
        let fitted = fit(&RgbImage::from_pixel(3200, 100, Rgb([9, 99, 199]))).unwrap();
        let decoded = image::load_from_memory(&fitted.bytes).unwrap().to_rgb8();
        assert_eq!((fitted.size, decoded.dimensions()), ((1568, 49), (1568, 49)));
        assert_eq!(decoded[(700, 20)], Rgb([9, 99, 199]));
    }
}
