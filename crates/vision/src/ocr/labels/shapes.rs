//! What the places and the colours of a line's glyphs tell, before any is read.

use std::ops::Range;

use deskhand_geometry::Rect;

use crate::areas::span;
use crate::ocr::text::Ink;
use crate::pixels::contrast;
use crate::statistics::quantile;

/// The least side of an icon, in pixels.
pub(super) const MIN_ICON_SIDE: i32 = 7;
/// Two inks whose hues differ by this much are different colours.
pub(super) const MIN_HUE_CONTRAST: u8 = 40;
/// The hue of black, white and grey.
pub(super) const GREY: [u8; 3] = [128; 3];

/// Splits a line at its separators and wide gaps. Faint borders may have joined what is on both sides of those.
pub(super) fn phrases(ink: &Ink) -> Vec<Range<usize>> {
    let is_bar = |at: &usize| ink.glyphs[*at].bounds.width <= 2;
    let letters =
        span((0..ink.glyphs.len()).filter(|at| !is_bar(at)).map(|at| ink.glyphs[at].bounds));
    let is_separator = |at: &usize| {
        let bar = ink.glyphs[*at].bounds;
        is_bar(at) && bar.y < letters.y && bar.bottom() > letters.bottom() && !letters.is_empty()
    };
    let kept: Vec<_> = (0..ink.glyphs.len()).filter(|at| !is_separator(at)).collect();
    // One tall icon must not make every gap seem small.
    let usual = quantile(ink.glyphs.iter().map(|glyph| glyph.bounds.height), 3, 4).unwrap_or(0);
    let widest = (letters.height + 1).min(usual * 3 / 2).max(12);
    let phrases = kept.chunk_by(|&one, &next| one + 1 == next && ink.gap_before(next) <= widest);
    phrases.map(|phrase| phrase[0]..phrase[0] + phrase.len()).collect()
}

/// Splits `glyphs` at each gap of at least `gap`.
pub(super) fn words(ink: &Ink, glyphs: Range<usize>, gap: i32) -> Vec<Range<usize>> {
    let cuts = glyphs.clone().skip(1).filter(|&at| ink.gap_before(at) >= gap);
    let ends: Vec<_> = [glyphs.start].into_iter().chain(cuts).chain([glyphs.end]).collect();
    ends.array_windows().map(|&[start, end]| start..end).collect()
}

/// The first few of `glyphs`, if they form a square shape that is about as tall as the others.
pub(super) fn leading_square(ink: &Ink, glyphs: Range<usize>) -> Option<Range<usize>> {
    let ends = glyphs.start + 1..glyphs.end.min(glyphs.start + 4);
    let is_lead = |end: &usize| {
        let square = ink.bounds(glyphs.start..*end);
        is_square(square) && square.height * 10 >= ink.bounds(*end..glyphs.end).height * 6
    };
    ends.filter(is_lead).max_by_key(|&end| ink.gap_before(end)).map(|end| glyphs.start..end)
}

/// The hue of some ink, whatever its brightness, as the differences between its channels.
pub(super) fn hue(ink: &Ink, glyphs: Range<usize>) -> [u8; 3] {
    let glyphs = &ink.glyphs[glyphs];
    let width: i32 = glyphs.iter().map(|glyph| glyph.bounds.width).sum();
    let mean = |channel: usize| {
        glyphs
            .iter()
            .map(|glyph| i32::from(glyph.colour[channel]) * glyph.bounds.width)
            .sum::<i32>()
            / width
    };
    let [red, green, blue] = [0, 1, 2].map(mean);
    [red - green, green - blue, blue - red].map(|difference| (128 + difference).clamp(0, 255) as u8)
}

pub(super) fn hue_contrast(ink: &Ink, one: Range<usize>, other: Range<usize>) -> u8 {
    contrast(hue(ink, one), hue(ink, other))
}

pub(crate) fn is_square(area: Rect) -> bool {
    area.height >= MIN_ICON_SIDE
        && area.width * 10 >= area.height * 7
        && area.width * 10 <= area.height * 14
}
