//! Matches the characters that the network has read to the glyphs on screen.
//!
//! The network tells only roughly where a character is. The match gives each its exact place, and shows the ink that
//! was passed over, such as a lost decimal point.

use std::ops::Range;

use deskhand_geometry::Rect;

use super::ink::Ink;
use super::network::Character;

/// The most glyphs that make one character.
pub(super) const MAX_GLYPHS: usize = 4;
/// The most characters that touch in one glyph.
const MAX_CHARACTERS: usize = 24;
/// The costs of a match, in line heights of misplacement.
const UNREAD_GLYPH: f32 = 0.9;
const INVENTED_CHARACTER: f32 = 1.2;
const MERGE: f32 = 0.12;
/// A piece whose width is this far from that of its text, in line heights, has lost or gained a character.
const MAX_MISFIT: f32 = 0.45;
/// The confidence of a piece whose text is right, but whose glyphs may be partly its neighbour's.
const UNLEARNT: f32 = 0.89;

/// Some glyphs, and the text that they show. It is most often one of each.
#[derive(Debug, Clone)]
pub(crate) struct Piece {
    pub glyphs: Range<usize>,
    /// Empty for ink that was not read.
    pub text: String,
    pub confidence: f32,
    pub is_after_space: bool,
}

/// The usual width of a character's ink, as a share of its line's height.
pub(crate) fn usual_width(character: char) -> f32 {
    match character {
        'i' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '!' | '|' | '`' | '·' => 0.15,
        '，' | '：' | '；' | '！' | '‘' | '’' | '。' | '、' | '（' | '）' | '“' | '”' => {
            0.25
        }
        'j' | 'f' | 't' | 'r' | '(' | ')' | '[' | ']' | '-' | '"' | '/' | '\\' | 'J' => 0.3,
        '1' => 0.4,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '—' => 0.85,
        'A'..='Z' => 0.62,
        _ if is_wide(character) => 0.9,
        _ => 0.52,
    }
}

/// Whether `character` is Chinese, Japanese or Korean.
pub(crate) fn is_wide(character: char) -> bool {
    character >= '\u{2e80}'
}

/// Matches `characters` to `glyphs` of `ink`. Their positions count from one pixel before the first glyph.
pub(super) fn align(ink: &Ink, glyphs: Range<usize>, characters: &[Character]) -> Vec<Piece> {
    let whole = ink.bounds(glyphs.clone());
    let height = whole.height.max(8) as f32;
    // Bold fonts are wider than usual, and so is a line of small letters for its height.
    let inked: i32 = ink.glyphs[glyphs.clone()].iter().map(|glyph| glyph.bounds.width).sum();
    let usual: f32 = characters.iter().map(|character| usual_width(character.value)).sum();
    let unit = (inked as f32 / usual.max(0.1)).clamp(height * 0.8, height * 1.45);
    let line = Match { ink, whole, unit, characters };
    let columns = characters.len() + 1;
    // For each count of glyphs and of characters, the least cost of matching them, and the last move of that match.
    let mut best = vec![(f32::INFINITY, 0, 0); (glyphs.len() + 1) * columns];
    best[0].0 = 0.0;
    for at in 0..best.len() {
        let (glyph, character, so_far) = (glyphs.start + at / columns, at % columns, best[at].0);
        if !so_far.is_finite() {
            continue;
        }
        let is_far =
            glyph < glyphs.end && character < characters.len() && line.is_far(glyph, character);
        let parts = (2..=MAX_GLYPHS).map(|count| (count, 1));
        let pieces =
            (1..=MAX_CHARACTERS).map(|count| (1, count)).chain(parts).take_while(|_| !is_far);
        for (taken, read) in [(1, 0), (0, 1)].into_iter().chain(pieces) {
            if glyph + taken <= glyphs.end && character + read < columns {
                let cost = so_far + line.cost(glyph..glyph + taken, character..character + read);
                let to = &mut best[at + taken * columns + read];
                if cost < to.0 {
                    *to = (cost, taken, read);
                }
            }
        }
    }
    let (mut moves, mut at) = (Vec::new(), best.len() - 1);
    while at > 0 {
        let (glyph, character, (_, taken, read)) =
            (glyphs.start + at / columns, at % columns, best[at]);
        moves.push((glyph - taken..glyph, character - read..character));
        at -= taken * columns + read;
    }
    let mut pieces = Vec::new();
    moves.into_iter().rev().for_each(|(glyphs, read)| line.add(&mut pieces, glyphs, read));
    pieces
}

struct Match<'a> {
    ink: &'a Ink,
    whole: Rect,
    /// The pixels that a usual width of 1 comes to in this font.
    unit: f32,
    characters: &'a [Character],
}

impl Match<'_> {
    fn height(&self) -> f32 {
        self.whole.height.max(8) as f32
    }

    /// How far the character is from the columns of `area`, in line heights.
    fn distance(&self, area: Rect, character: &Character) -> f32 {
        let x = character.x + (self.whole.x - 1) as f32;
        (area.x as f32 - x).max(x - area.right() as f32).max(0.0) / self.height()
    }

    fn is_far(&self, glyph: usize, character: usize) -> bool {
        self.distance(self.ink.glyphs[glyph].bounds, &self.characters[character]) > 1.5
    }

    /// How far the width of `area` is from that of the characters, for each of them.
    fn misfit(&self, area: Rect, read: &[Character]) -> f32 {
        let usual: f32 = read.iter().map(|character| usual_width(character.value)).sum();
        let usual = usual + 0.08 * (read.len() - 1) as f32;
        (area.width as f32 / self.unit - usual).abs() / (read.len() as f32).sqrt()
    }

    fn cost(&self, glyphs: Range<usize>, read: Range<usize>) -> f32 {
        let read = &self.characters[read];
        let merges = (glyphs.len() + read.len()).saturating_sub(2) as f32;
        match read {
            // The network passes over an icon, and may then place the next character on it.
            [] if self.may_be_icon(glyphs.start) => UNREAD_GLYPH / 3.0,
            [] => UNREAD_GLYPH,
            _ if glyphs.is_empty() => INVENTED_CHARACTER,
            [one] if glyphs.len() > 1 && !self.may_be_in_parts(one.value, glyphs.clone()) => {
                f32::INFINITY
            }
            _ => {
                let area = self.ink.bounds(glyphs);
                let distance: f32 =
                    read.iter().map(|character| self.distance(area, character)).sum();
                let is_free = matches!(read, [one] if is_wide(one.value));
                distance + self.misfit(area, read) + if is_free { 0.0 } else { merges * MERGE }
            }
        }
    }

    fn may_be_icon(&self, glyph: usize) -> bool {
        let bounds = self.ink.glyphs[glyph].bounds;
        bounds.x == self.whole.x
            && bounds.right() < self.whole.right()
            && self.ink.gap_before(glyph + 1) >= 3
    }

    /// Whether these glyphs can be one character. A thin stroke may break a letter, but a point is no part of a digit.
    fn may_be_in_parts(&self, character: char, glyphs: Range<usize>) -> bool {
        let is_broken = || {
            let is_tall = |at: usize| self.ink.glyphs[at].bounds.height * 2 > self.whole.height;
            glyphs.clone().skip(1).all(|at| self.ink.gap_before(at) <= 1)
                && (character.is_alphabetic() || glyphs.clone().all(is_tall))
        };
        (!character.is_ascii() || matches!(character, '"' | '%') || is_broken())
            && self.ink.bounds(glyphs.clone()).width as f32 <= self.height() * 1.4
    }

    fn add(&self, pieces: &mut Vec<Piece>, glyphs: Range<usize>, read: Range<usize>) {
        let read = &self.characters[read];
        let spelt = |(at, character): (usize, &Character)| {
            (at > 0 && character.is_after_space).then_some(' ').into_iter().chain([character.value])
        };
        let text: String = read.iter().enumerate().flat_map(spelt).collect();
        if glyphs.is_empty() {
            // Blank space is sometimes read as a point.
            if let Some(last) = pieces.last_mut().filter(|_| text.contains(char::is_alphanumeric)) {
                (last.text, last.confidence) = (format!("{}{text}", last.text), 0.0);
            }
            return;
        }
        let area = self.ink.bounds(glyphs.clone());
        // Chinese characters may touch each other and have gaps of their own, so that no match fits.
        let is_stroke = area.height * 2 > self.whole.height && area.width * 4 <= self.whole.height;
        if let Some(last) = pieces.last_mut().filter(|last| last.text.ends_with(is_wide))
            && read.is_empty()
            && is_stroke
            && self.ink.gap_before(glyphs.start) <= 3
        {
            (last.glyphs.end, last.confidence) = (glyphs.end, last.confidence.min(UNLEARNT));
            return;
        }
        let most = match read {
            [] => 0.0,
            _ if self.misfit(area, read) <= MAX_MISFIT => 1.0,
            _ if read.iter().all(|character| is_wide(character.value)) => UNLEARNT,
            _ => 0.7,
        };
        let confidence = read.iter().map(|character| character.confidence).fold(most, f32::min);
        let is_after_space = read.first().is_some_and(|first| first.is_after_space);
        pieces.push(Piece { glyphs, text, confidence, is_after_space });
    }
}
