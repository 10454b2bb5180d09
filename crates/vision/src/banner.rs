//! Renders a few lines of text as a picture, in a system font.

use ab_glyph::{Font, FontVec, PxScale, ScaleFont, point};
use fontdb::{Database, Family, Query};
use image::{Rgb, RgbImage};

/// The font families to try: first those with both Chinese and Latin letters, then common Latin ones.
const FAMILIES: [&str; 9] = [
    "Microsoft YaHei",
    "PingFang SC",
    "Noto Sans CJK SC",
    "WenQuanYi Micro Hei",
    "Segoe UI",
    "Helvetica",
    "Noto Sans",
    "DejaVu Sans",
    "Liberation Sans",
];
const BACKGROUND: Rgb<u8> = Rgb([0x20, 0x22, 0x28]);
const TEXT_COLOURS: [[u8; 3]; 2] = [[0xff, 0xb0, 0x60], [0xf0, 0xf0, 0xf0]];

/// Renders `lines`, clipped to `max_width`, with the first and the last highlighted. Returns `None` if no font is
/// found.
pub fn banner(lines: &[String], scale: f32, max_width: u32) -> Option<RgbImage> {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    let id = fonts.query(&Query { families: &FAMILIES.map(Family::Name), ..Query::default() })?;
    let font = fonts.with_face_data(id, |data, index| {
        FontVec::try_from_vec_and_index(data.into(), index).ok()
    })??;
    let font = font.as_scaled(font.pt_to_px_scale(12.0 * scale).unwrap_or(PxScale::from(20.0)));
    let (margin, pitch) = (14.0 * scale, 25.0 * scale);
    // A single line stays up for long, so it is no higher than a title bar.
    let top = if lines.len() > 1 { margin } else { 0.0 };
    let widest = lines
        .iter()
        .map(|line| line.chars().map(|c| font.h_advance(font.glyph_id(c))).sum::<f32>())
        .fold(0.0, f32::max);
    let mut picture = RgbImage::from_pixel(
        ((widest + margin * 2.0) as u32).min(max_width),
        (pitch * lines.len() as f32 + top * 2.0) as u32,
        BACKGROUND,
    );
    for (row, line) in lines.iter().enumerate() {
        let (ink, mut pen) = (
            TEXT_COLOURS[usize::from(row > 0 && row + 1 < lines.len())],
            point(margin, top + pitch * (row as f32 + 0.7)),
        );
        for id in line.chars().map(|c| font.glyph_id(c)) {
            if let Some(shape) = font.outline_glyph(id.with_scale_and_position(font.scale, pen)) {
                let corner = shape.px_bounds().min;
                shape.draw(|x, y, cover| {
                    if let Some(Rgb(levels)) =
                        picture.get_pixel_mut_checked(x + corner.x as u32, y + corner.y as u32)
                    {
                        *levels = std::array::from_fn(|at| {
                            (f32::from(levels[at]) * (1.0 - cover) + f32::from(ink[at]) * cover)
                                as u8
                        });
                    }
                });
            }
            pen.x += font.h_advance(id);
        }
    }
    Some(picture)
}
