//! One text as it was read: how sure that is, which icons cling to it, and the label that it makes.

use std::ops::Range;

use deskhand_geometry::Rect;

use super::shapes::{
    GREY, MIN_HUE_CONTRAST, MIN_ICON_SIDE, hue, hue_contrast, is_square, leading_square,
};
use crate::ocr::page::Label;
use crate::ocr::text::{Glyph, Ink, MIN_CONFIDENCE, Piece, SURE, is_wide, usual_width};
use crate::pixels::{chroma, contrast};

/// The characters that boxes, circles, arrows and ticks are misread as.
const SHAPES: &str = "口回囗日曰目田〇○●OoCc0VvDQ□■";

/// A text, and how it was read.
pub(super) struct Reading<'a> {
    pub ink: &'a Ink,
    pieces: Vec<Piece>,
    /// The icons that were taken off its ends.
    pub icons: Vec<Rect>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(ink: &'a Ink, pieces: Vec<Piece>) -> Self {
        Self { ink, pieces, icons: Vec::new() }
    }

    pub(super) fn glyphs(&self) -> Range<usize> {
        glyphs_of(&self.pieces)
    }

    fn text(&self) -> String {
        text_of(&self.pieces)
    }

    /// The least confidence of its pieces. How many dots it ends with does not matter.
    pub(super) fn confidence(&self) -> f32 {
        let is_dot = |piece: &&Piece| {
            piece.text.chars().all(|sign| matches!(sign, '.' | '…'))
                && self.ink.bounds(piece.glyphs.clone()).height <= 4
        };
        let dots = Some(self.pieces.iter().rev().take_while(is_dot).count()).filter(|&dots| {
            dots < self.pieces.len() && ["..", "…"].iter().any(|end| self.text().ends_with(end))
        });
        least_confidence(&self.pieces[..self.pieces.len() - dots.unwrap_or(0)])
    }

    /// The mean confidence of its pieces, each weighted by its width.
    pub(super) fn mean_confidence(&self) -> f32 {
        let width = |piece: &Piece| self.ink.bounds(piece.glyphs.clone()).width as f32;
        let sum: f32 = self.pieces.iter().map(|piece| piece.confidence * width(piece)).sum();
        sum / self.pieces.iter().map(width).sum::<f32>()
    }

    /// Whether it is worth a second reading. What is hardly text at all is not.
    pub(super) fn is_doubtful(&self) -> bool {
        let is_lone = is_square(self.ink.bounds(self.glyphs()));
        let may_be_text =
            !is_lone || self.text().contains(|character: char| character.is_ascii_digit());
        self.confidence() < SURE && self.mean_confidence() > 0.3 && may_be_text
    }

    /// Keeps the surer of two readings. If their digits differ and neither is clearly wrong, it stays in doubt.
    pub(super) fn take_better(&mut self, mut other: Self) {
        let score = |reading: &Self| reading.confidence() + reading.mean_confidence();
        if score(&other) >= score(self) {
            std::mem::swap(&mut self.pieces, &mut other.pieces);
        }
        let digits = |reading: &Self| {
            reading.text().replace(|character: char| !character.is_ascii_digit(), "")
        };
        if other.confidence() > MIN_CONFIDENCE
            && self.confidence() < 0.97
            && digits(self) != digits(&other)
        {
            self.pieces[0].confidence = self.pieces[0].confidence.min(other.confidence());
        }
    }

    /// Takes an icon off either end of the text.
    pub(super) fn trim_icons(&mut self) {
        let (ink, glyphs) = (self.ink, self.glyphs());
        let unread = self.pieces.iter().take_while(|piece| piece.text.is_empty()).last();
        let unread = unread.map(|last| glyphs.start..last.glyphs.end);
        // A minus sign is flatter, and leaves its number in doubt.
        let is_large = |icon: &Range<usize>| {
            let Rect { width, height, .. } = ink.bounds(icon.clone());
            width >= MIN_ICON_SIDE && height >= 5
        };
        if let Some(icon) = unread.filter(is_large).or_else(|| leading_square(ink, glyphs.clone()))
        {
            let count = self.pieces.partition_point(|piece| piece.glyphs.start < icon.end);
            let (own, rest) = self.pieces.split_at(count);
            if !rest.is_empty() && self.is_icon(own, rest, ink.gap_before(icon.end)) {
                self.icons.push(ink.bounds(icon));
                self.pieces.drain(..count);
                self.pieces[0].is_after_space = false;
            }
        }
        if let [rest @ .., last] = &self.pieces[..]
            && !rest.is_empty()
            && let (bounds, gap) =
                (ink.bounds(last.glyphs.clone()), ink.gap_before(last.glyphs.start))
            && bounds.width >= MIN_ICON_SIDE
            && gap >= 3
            && let is_cross = last.text.eq_ignore_ascii_case("x")
            && gap * 3 >= bounds.height * 2 + 3
            && (last.confidence < MIN_CONFIDENCE
                || is_cross
                || last.text.contains(['▼', '▾', '∨', '▽', '×']))
        {
            self.icons.push(bounds);
            self.pieces.pop();
        }
    }

    /// Whether the square shape that was read as `own` is an icon, and not the first character of `rest`.
    fn is_icon(&self, own: &[Piece], rest: &[Piece], gap: i32) -> bool {
        let bounds = |pieces: &[Piece]| self.ink.bounds(glyphs_of(pieces));
        let (square, text) = (bounds(own), bounds(rest));
        let (sign, after) = (text_of(own), text_of(rest));
        let confidence = least_confidence(own);
        let is_apart = gap >= (text.height / 4).max(4);
        let is_taller = (square.y < text.y && square.bottom() > text.bottom())
            || square.height >= bounds(&rest[..rest.len().min(2)]).height + 3
                && after.starts_with(is_wide);
        let mut letters = after.chars();
        let opens_sentence =
            matches!([letters.next(), letters.next()], [Some('A'..='Z'), Some('a'..='z')]);
        let is_latin = sign.chars().all(|character| character.is_ascii_alphanumeric());
        // A sign before a number is part of it.
        let is_amount =
            after.starts_with(|character: char| character.is_ascii_digit()) && confidence >= SURE;
        match () {
            () if sign.is_empty() => true,
            () if is_latin
                && after.starts_with(char::is_lowercase)
                && !rest[0].is_after_space
                && confidence >= SURE =>
            {
                false
            }
            () if is_apart && SHAPES.contains(&sign) => is_taller || !is_amount,
            () if is_amount => false,
            () if is_apart
                && opens_sentence
                && sign.len() == 1
                && (is_taller
                    || sign.eq_ignore_ascii_case("x") && square.height != text.height) =>
            {
                true
            }
            () if !is_latin && opens_sentence => {
                gap >= 2 && (confidence < 0.97 || !sign.starts_with(is_wide))
            }
            () if is_apart && !sign.contains(char::is_alphanumeric) => true,
            () if is_apart || (is_taller && gap >= 2) => confidence < SURE,
            () => gap >= 2 && confidence < 0.5 && square.height >= text.height - 2,
        }
    }

    pub(super) fn label(&self) -> Label {
        let (ink, glyphs) = (self.ink, self.glyphs());
        let mut label = Label {
            is_unsure: self.confidence() < SURE,
            background: ink.background,
            is_blue: ink.glyphs[glyphs.clone()]
                .iter()
                .all(|Glyph { colour: [red, _, blue], .. }| blue.saturating_sub(*red) > 60)
                && chroma(ink.background) < 60,
            strength: ink.strength(glyphs.clone()),
            ..Label::new("", ink.bounds(glyphs))
        };
        // The character and the glyph at which each colour begins.
        let mut starts = vec![(0, self.glyphs().start)];
        for (at, piece) in self.pieces.iter().enumerate() {
            if self.changes_colour(at) {
                starts.push((label.columns.len(), piece.glyphs.start));
            }
            // Characters that touch share their glyph's width in the usual proportions.
            let area = ink.bounds(piece.glyphs.clone());
            let scale = area.width as f32 / piece.text.chars().map(usual_width).sum::<f32>();
            let mut x = area.x as f32;
            for (index, character) in piece.text.chars().enumerate() {
                let end = x + usual_width(character) * scale;
                label.push(
                    character,
                    x.round() as i32..end.round() as i32,
                    index == 0 && piece.is_after_space,
                );
                x = end;
            }
        }
        if starts.len() > 1 {
            starts.push((label.columns.len(), self.glyphs().end));
            let is_coloured = |[start, end]: &&[(usize, usize); 2]| {
                contrast(hue(ink, start.1..end.1), GREY) > MIN_HUE_CONTRAST
            };
            label.links = starts
                .array_windows()
                .filter(is_coloured)
                .map(|[start, end]| start.0..end.0)
                .collect();
        }
        label
    }

    /// Whether the text has one colour before the piece at `at`, and another from there on.
    fn changes_colour(&self, at: usize) -> bool {
        // The fringes of subpixel smoothing colour each glyph, but even out over a few.
        const AROUND: usize = 3;
        let (glyphs, start) = (self.glyphs(), self.pieces[at].glyphs.start);
        let step = |at: usize| {
            let (before, after) =
                (at.saturating_sub(AROUND).max(glyphs.start), (at + AROUND).min(glyphs.end));
            if at - before < 2 || after - at < 2 {
                0
            } else {
                hue_contrast(self.ink, before..at, at..after)
            }
        };
        let mut others =
            start.saturating_sub(AROUND).max(glyphs.start)..(start + AROUND).min(glyphs.end);
        let own = step(start);
        own > MIN_HUE_CONTRAST && others.all(|other| (step(other), other) <= (own, start))
    }
}

/// The glyphs that `pieces` cover. There must be at least one piece.
fn glyphs_of(pieces: &[Piece]) -> Range<usize> {
    pieces[0].glyphs.start..pieces[pieces.len() - 1].glyphs.end
}

fn text_of(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.text.as_str()).collect()
}

fn least_confidence(pieces: &[Piece]) -> f32 {
    pieces.iter().map(|piece| piece.confidence).fold(1.0, f32::min)
}
