//! Draws on a picture. Shapes are clipped to the picture's bounds.

use deskhand_geometry::{Point, Rect};
use image::{Rgb, RgbImage, imageops};

use crate::areas::sides;
use crate::pixels::{area_of, crop};

const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];
const MARK: [u8; 3] = [214, 0, 110];

/// The digits, three dots wide and five high: an octal digit for each row.
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];
const DOT: i32 = 2;

pub(crate) fn fill(picture: &mut RgbImage, area: Rect, colour: [u8; 3]) {
    let area = area.intersect(area_of(picture)).unwrap_or_default();
    for y in area.y..area.bottom() {
        (area.x..area.right()).for_each(|x| picture.put_pixel(x as u32, y as u32, Rgb(colour)));
    }
}

/// Paints over `area`.
pub fn blank(picture: &mut RgbImage, area: Rect) {
    fill(picture, area, [64; 3]);
}

/// Copies the pixels in `area` from `other`.
pub fn copy(picture: &mut RgbImage, other: &RgbImage, area: Rect) {
    imageops::replace(picture, &crop(other, area), area.x.max(0).into(), area.y.max(0).into());
}

/// Draws an arrow whose tip is at `tip`.
pub fn pointer(picture: &mut RgbImage, tip: Point) {
    const LENGTH: i32 = 16;
    for row in 0..LENGTH {
        let width = (row + 1).min((LENGTH - row) * 3);
        let line = Rect { x: tip.x, y: tip.y + row, width, height: 1 };
        fill(picture, line.grow(1, 0), WHITE);
        fill(picture, line, BLACK);
    }
}

/// Draws a thick line around `area`.
pub fn frame(picture: &mut RgbImage, area: Rect) {
    const WIDTH: i32 = 3;
    for side in sides(area.grow(WIDTH, WIDTH), WIDTH) {
        fill(picture, side, MARK);
    }
}

/// Frames each area, and writes its number at its corner.
pub fn marks(picture: &mut RgbImage, marks: &[(Rect, u64)]) {
    for side in marks.iter().flat_map(|&(area, _)| sides(area, 1)) {
        fill(picture, side, MARK);
    }
    for &(area, number) in marks {
        let digits = number.to_string().into_bytes();
        let (width, height) = ((digits.len() as i32 * 4 + 1) * DOT, 7 * DOT);
        // On a short element, a tag inside the frame would hide the text.
        let y = if area.height < height * 2 { area.y - height + DOT } else { area.y };
        let tag = Rect { x: area.x.max(0), y: y.max(0), width, height };
        fill(picture, tag, MARK);
        for (place, digit) in (0..).zip(digits) {
            for dot in
                (0..15).filter(|dot| DIGITS[usize::from(digit - b'0')] >> (14 - dot) & 1 == 1)
            {
                let square = Rect { width: DOT, height: DOT, ..tag };
                fill(
                    picture,
                    square.shift((place * 4 + 1 + dot % 3) * DOT, (1 + dot / 3) * DOT),
                    WHITE,
                );
            }
        }
    }
}
