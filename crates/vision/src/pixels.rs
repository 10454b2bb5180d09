//! Basic operations on pictures and colours, which the other modules share.

use deskhand_geometry::Rect;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::{RgbImage, RgbaImage, imageops};

use crate::{Error, Result};

/// Returns the rectangle that covers all of `picture`.
pub fn area_of(picture: &RgbImage) -> Rect {
    Rect { x: 0, y: 0, width: picture.width() as i32, height: picture.height() as i32 }
}

/// Returns the part of `picture` that lies inside `area`.
pub fn crop(picture: &RgbImage, area: Rect) -> RgbImage {
    let Rect { x, y, width, height } = area.intersect(area_of(picture)).unwrap_or_default();
    imageops::crop_imm(picture, x as u32, y as u32, width as u32, height as u32).to_image()
}

/// Composites `picture` over a grey background of the level `background`.
pub(crate) fn flatten(picture: &RgbaImage, background: u8) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture[(x, y)].0.map(u16::from);
        let behind = u16::from(background) * (255 - alpha);
        [red, green, blue].map(|level| ((level * alpha + behind) / 255) as u8).into()
    })
}

/// Resizes `area` of `picture` to the given size.
pub(crate) fn resize(
    picture: &RgbImage,
    area: Rect,
    (width, height): (u32, u32),
) -> Result<RgbImage> {
    let (width, height) = (width.max(1), height.max(1));
    let mut resized = RgbImage::new(width, height);
    let options = ResizeOptions::new()
        .resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom))
        .crop(area.x.into(), area.y.into(), area.width.into(), area.height.into());
    // The typed API is used because the untyped resizer is compiled for each of its thirteen pixel types.
    let from = TypedImageRef::<U8x3>::from_buffer(picture.width(), picture.height(), picture)
        .map_err(Error::of)?;
    let mut to = TypedImage::from_buffer(width, height, &mut resized).map_err(Error::of)?;
    Resizer::new().resize_typed(&from, &mut to, &options).map_err(Error::of)?;
    Ok(resized)
}

/// Returns the colour at a point, which is clamped to the picture's bounds.
pub(crate) fn colour(picture: &RgbImage, x: i32, y: i32) -> [u8; 3] {
    let inside = |at: i32, length: u32| (at.max(0) as u32).min(length - 1);
    picture[(inside(x, picture.width()), inside(y, picture.height()))].0
}

/// The largest difference in any channel.
pub(crate) fn contrast(a: [u8; 3], b: [u8; 3]) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

/// How far a colour is from grey.
pub(crate) fn chroma([red, green, blue]: [u8; 3]) -> u8 {
    contrast([red, green, blue], [green, blue, red])
}

/// Whether `colour` stands out from the `usual` background of a list by more than its stripes do.
pub(crate) fn is_highlight(colour: [u8; 3], usual: [u8; 3]) -> bool {
    chroma(usual) < 60 && (contrast(colour, usual) > 30 || chroma(colour) > chroma(usual) + 14)
}

/// The colours of the pixels in `area`, row by row.
pub(crate) fn colours(picture: &RgbImage, area: Rect) -> impl Iterator<Item = [u8; 3]> + Clone {
    let area = area.intersect(area_of(picture)).unwrap_or_default();
    let (pixels, width) = (picture.as_raw().as_chunks::<3>().0, picture.width() as usize);
    let row = move |y| &pixels[y as usize * width..][area.x as usize..area.right() as usize];
    (area.y..area.bottom()).flat_map(row).copied()
}
