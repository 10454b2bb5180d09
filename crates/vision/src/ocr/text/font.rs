//! Learns the glyphs that the network has read, and reads further lines without it.
//!
//! A screen draws a character with the same pixels each time. So once a few rows of a table or a list have been read,
//! most of the others hold only known glyphs.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::align::{MAX_GLYPHS, Piece, is_wide};
use super::ink::Ink;
use crate::statistics::median;

/// Only a character that was read with this confidence is learnt.
const MIN_CONFIDENCE: f32 = 0.95;
/// The network needs this many glyphs to tell a letter's case, or a letter from a digit.
const MIN_UNKNOWN: usize = 2;
const MAX_SHAPES: usize = 100_000;

/// The shapes that have been read, in all the fonts and colours that were seen.
#[derive(Default)]
pub(super) struct Font(HashMap<u64, Shape>);

#[derive(Default)]
struct Shape {
    text: String,
    /// How often it was read as `text`, and how often as something else.
    agreeing: u32,
    differing: u32,
    before: Gaps,
    after: Gaps,
}

/// The gaps that were seen on one side of a shape.
#[derive(Default)]
struct Gaps {
    widest_in_word: Option<i32>,
    narrowest_space: Option<i32>,
}

impl Gaps {
    fn note(&mut self, gap: i32, is_space: bool) {
        match is_space {
            true => {
                self.narrowest_space = Some(self.narrowest_space.map_or(gap, |old| old.min(gap)))
            }
            false => self.widest_in_word = self.widest_in_word.max(Some(gap)),
        }
    }
}

impl Shape {
    /// The network goes by a letter's neighbours too, so one reading of a Latin letter or a digit is not enough.
    fn is_trusted(&self) -> bool {
        let needed = if self.text.chars().all(is_wide) { 1 } else { 2 };
        self.agreeing >= needed + self.differing * 8
    }
}

impl Font {
    pub(super) fn learn(&mut self, ink: &Ink, pieces: &[Piece]) {
        if self.0.len() >= MAX_SHAPES {
            self.0.clear();
        }
        let baseline = baseline(ink);
        let is_sure = |piece: &Piece| piece.confidence >= MIN_CONFIDENCE;
        for (at, piece) in pieces.iter().enumerate().filter(|(_, piece)| is_sure(piece)) {
            // Beside a misread piece, this one may have been matched to the wrong glyph.
            let (last, next) = (pieces[..at].last(), pieces.get(at + 1));
            if last.into_iter().chain(next).any(|other| other.confidence < 0.9) {
                continue;
            }
            let shape = self.0.entry(key(ink, piece.glyphs.clone(), baseline)).or_default();
            if shape.agreeing == 0 {
                shape.text.clone_from(&piece.text);
            }
            if shape.text == piece.text {
                shape.agreeing += 1;
            } else {
                shape.differing += 1;
            }
            if last.is_some() {
                shape.before.note(ink.gap_before(piece.glyphs.start), piece.is_after_space);
            }
            if let Some(next) = next {
                shape.after.note(ink.gap_before(next.glyphs.start), next.is_after_space);
            }
        }
    }

    /// Spells out the words at the start and at the end of `glyphs` in which every shape and every gap is known.
    pub(super) fn spell(&self, ink: &Ink, glyphs: Range<usize>) -> Spelling {
        let line = Speller {
            font: self,
            ink,
            baseline: baseline(ink),
            height: ink.bounds(glyphs.clone()).height,
        };
        let mut start = line.spell(glyphs.clone());
        if start.last().is_some_and(|last| last.glyphs.end == glyphs.end) {
            return Spelling { start, unknown: glyphs.end..glyphs.end, end: Vec::new() };
        }
        while start.pop_if(|last| !line.is_before_space(last)).is_some() {}
        let first = start.last().map_or(glyphs.start, |last| last.glyphs.end);
        let is_whole =
            |end: &Vec<Piece>| end.last().is_some_and(|last| last.glyphs.end == glyphs.end);
        let words =
            (first + MIN_UNKNOWN..glyphs.end).filter(|&at| line.is_after_space(at..glyphs.end));
        let end = words.map(|at| line.spell(at..glyphs.end)).find(is_whole).unwrap_or_default();
        let unknown = first..end.first().map_or(glyphs.end, |next| next.glyphs.start);
        match unknown.len() {
            MIN_UNKNOWN.. => Spelling { start, unknown, end },
            _ => Spelling::nothing_of(glyphs),
        }
    }
}

/// A text of which the words at both ends are known. A space lies between each of those and the rest.
pub(super) struct Spelling {
    start: Vec<Piece>,
    pub unknown: Range<usize>,
    end: Vec<Piece>,
}

impl Spelling {
    pub(super) fn nothing_of(glyphs: Range<usize>) -> Self {
        Self { start: Vec::new(), unknown: glyphs, end: Vec::new() }
    }

    /// The whole text, given the pieces of its unknown part.
    pub(super) fn complete(self, middle: Vec<Piece>) -> Vec<Piece> {
        let mut pieces = self.start;
        for mut part in [middle, self.end] {
            if let Some(first) = part.first_mut() {
                first.is_after_space = !pieces.is_empty();
            }
            pieces.extend(part);
        }
        pieces
    }
}

/// A font, and the line that is spelt with it.
struct Speller<'a> {
    font: &'a Font,
    ink: &'a Ink,
    baseline: i32,
    height: i32,
}

impl Speller<'_> {
    /// The known shape that `glyphs` begin with, and where it ends.
    fn shape_at(&self, glyphs: Range<usize>) -> Option<(usize, &Shape)> {
        let known =
            |end| Some((end, self.font.0.get(&key(self.ink, glyphs.start..end, self.baseline))?));
        (glyphs.start + 1..=glyphs.end.min(glyphs.start + MAX_GLYPHS)).rev().find_map(known)
    }

    fn is_before_space(&self, piece: &Piece) -> bool {
        let gap = self.ink.gap_before(piece.glyphs.end);
        self.shape_at(piece.glyphs.clone())
            .and_then(|(_, shape)| is_space(&shape.after, &Gaps::default(), gap, self.height))
            == Some(true)
    }

    fn is_after_space(&self, glyphs: Range<usize>) -> bool {
        let gap = self.ink.gap_before(glyphs.start);
        gap * 6 > self.height
            && self
                .shape_at(glyphs)
                .and_then(|(_, shape)| is_space(&Gaps::default(), &shape.before, gap, self.height))
                == Some(true)
    }

    /// Spells `glyphs` from the start, as far as it can.
    fn spell(&self, glyphs: Range<usize>) -> Vec<Piece> {
        let (mut at, mut last) = (glyphs.start, None::<&Shape>);
        let next = || {
            let (end, shape) =
                self.shape_at(at..glyphs.end).filter(|(_, shape)| shape.is_trusted())?;
            let is_after_space = match last {
                Some(last) => {
                    is_space(&last.after, &shape.before, self.ink.gap_before(at), self.height)?
                }
                None => false,
            };
            // Many fonts draw I and l alike, and only the latter follows a small letter.
            let follows_small =
                !is_after_space && last.is_some_and(|last| last.text.ends_with(char::is_lowercase));
            if matches!(&*shape.text, "I" | "l" | "|") && !(shape.text == "l" && follows_small) {
                return None;
            }
            let piece = Piece {
                glyphs: at..end,
                text: shape.text.clone(),
                confidence: 1.0,
                is_after_space,
            };
            (at, last) = (end, Some(shape));
            Some(piece)
        };
        std::iter::from_fn(next).collect()
    }
}

/// Whether a gap between two shapes is a space, if the gaps that were seen beside them tell.
fn is_space(left: &Gaps, right: &Gaps, gap: i32, height: i32) -> Option<bool> {
    let in_word = left.widest_in_word.max(right.widest_in_word).unwrap_or(0).max(height / 6);
    let both_margins =
        left.widest_in_word.zip(right.widest_in_word).map(|(left, right)| left + right);
    let spaces = left.narrowest_space.into_iter().chain(right.narrowest_space);
    let is_wide = spaces.min().is_some_and(|space| gap >= space)
        || both_margins.is_some_and(|margins| gap > margins && gap * 3 >= height);
    (is_wide != (gap <= in_word)).then_some(is_wide)
}

/// The row on which most of the line's glyphs stand.
fn baseline(ink: &Ink) -> i32 {
    median(ink.glyphs.iter().map(|glyph| glyph.bounds.bottom())).unwrap_or(0)
}

/// Identifies the glyphs of one piece. A small one is also told by its level, as a dash is from an underscore.
fn key(ink: &Ink, glyphs: Range<usize>, baseline: i32) -> u64 {
    let (mut hasher, whole) = (DefaultHasher::new(), ink.bounds(glyphs.clone()));
    for glyph in &ink.glyphs[glyphs] {
        (glyph.shape, glyph.bounds.x - whole.x, glyph.bounds.y - whole.y).hash(&mut hasher);
    }
    (whole.height <= 6).then_some((baseline - whole.bottom() + 1).div_euclid(3)).hash(&mut hasher);
    hasher.finish()
}
