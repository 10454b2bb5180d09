//! Fitting a picture to what a model takes.

use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::pixels::{area_of, resize};
use crate::{Error, Result};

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
}

/// `picture`, no larger than a model takes.
pub fn shrink(picture: RgbImage) -> Result<RgbImage> {
    let longest = picture.width().max(picture.height());
    if longest <= MAX_SIDE {
        return Ok(picture);
    }
    let scaled = |side: u32| side * MAX_SIDE / longest;
    resize(&picture, area_of(&picture), (scaled(picture.width()), scaled(picture.height())))
}

/// Encodes for a model a picture that has been through [`shrink`].
pub fn fit(picture: &RgbImage) -> Result<Fitted> {
    let mut bytes = to_png(picture)?;
    if bytes.len() <= MAX_PNG_BYTES {
        return Ok(Fitted { media_type: "image/png", bytes });
    }
    bytes.clear();
    picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 80)).map_err(Error::of)?;
    Ok(Fitted { media_type: "image/jpeg", bytes })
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
}
