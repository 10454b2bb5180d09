//! Reads the text of lines.
//!
//! The network takes nearly all of the time, so it is asked as little as possible. A line that was read before is
//! remembered, a line of known glyphs is spelt out (`font`), and the rest is read at a small size. Only what is in
//! doubt after that is read again at a larger one.

mod align;
mod clean;
mod font;
mod ink;
mod network;

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

pub(super) use align::{Piece, is_wide, usual_width};
use deskhand_geometry::Rect;
use font::{Font, Spelling};
use image::RgbImage;
pub(super) use ink::{Glyph, Ink};
use network::{Network, Scale};

use super::page::Label;
use crate::Result;
use crate::pixels::crop;
use crate::statistics::quantile;

const QUICK: Scale = Scale { rows: 30, columns: 27, is_packed: true };
const CAREFUL: Scale = Scale { rows: 26, columns: 36, is_packed: true };
/// For a line that the detector has found, with its margin and its own background.
const AS_DRAWN: Scale = Scale { rows: 32, columns: 40, is_packed: false };
/// A text with a lower confidence is read again. If it stays lower, it is marked as unsure.
pub(super) const SURE: f32 = 0.85;
/// A text with a lower mean confidence comes from an icon or a pattern.
pub(super) const MIN_CONFIDENCE: f32 = 0.6;
/// The network's memory use grows with a line's length, so a line with a larger aspect ratio is split.
const MAX_ASPECT: i32 = 24;
/// How many texts each core reads before their glyphs are learnt.
const ROUND: usize = 4;
const MAX_REMEMBERED: usize = 50_000;

/// Some of a line's glyphs, which are read as one text.
#[derive(Clone)]
pub(super) struct Stretch<'a> {
    pub ink: &'a Ink,
    pub glyphs: Range<usize>,
}

/// How hard a text is looked at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Effort {
    Quick,
    Careful,
}

pub(super) struct Recogniser {
    network: Network,
    font: Font,
    /// The pieces of each text by the hash of its pixels, with their glyphs counted from its first.
    remembered: HashMap<u64, Vec<Piece>>,
}

impl Recogniser {
    pub(super) fn load(file: Vec<u8>) -> Result<Self> {
        Ok(Self {
            network: Network::load(file)?,
            font: Font::default(),
            remembered: HashMap::new(),
        })
    }

    /// Reads each of `texts`. The pieces of a text cover all of its glyphs.
    pub(super) fn read(
        &mut self,
        texts: &[Stretch<'_>],
        effort: Effort,
    ) -> Result<Vec<Vec<Piece>>> {
        if self.remembered.len() >= MAX_REMEMBERED {
            self.remembered.clear();
        }
        let parts: Vec<Vec<_>> = texts.iter().map(Stretch::parts).collect();
        let mut queue: VecDeque<_> = parts.iter().flatten().collect();
        let cores = rten::thread_pool().run(rayon::current_num_threads);
        while !queue.is_empty() {
            let unknown = self.take_unknown(&mut queue, effort, cores * ROUND);
            self.ask_network(unknown, effort)?;
        }
        let whole = |parts: &Vec<Stretch<'_>>| {
            let mut pieces = Vec::new();
            for part in parts {
                let (first, start) = (pieces.len(), part.glyphs.start);
                pieces.extend(self.remembered[&part.key(effort)].iter().map(|piece| Piece {
                    glyphs: piece.glyphs.start + start..piece.glyphs.end + start,
                    ..piece.clone()
                }));
                if first > 0 {
                    let height = part.ink.bounds(part.glyphs.clone()).height;
                    pieces[first].is_after_space = part.ink.gap_before(start) * 4 >= height;
                }
            }
            pieces
        };
        Ok(parts.iter().map(whole).collect())
    }

    /// Takes texts from `queue` and spells them out, until `count` different ones need the network.
    fn take_unknown<'a, 'b>(
        &mut self,
        queue: &mut VecDeque<&'a Stretch<'b>>,
        effort: Effort,
        count: usize,
    ) -> Vec<(&'a Stretch<'b>, Spelling)> {
        let (mut unknown, mut keys) = (Vec::new(), HashSet::new());
        while unknown.len() < count
            && let Some(text) = queue.pop_front()
        {
            let key = text.key(effort);
            if !self.remembered.contains_key(&key) && keys.insert(key) {
                match self.font.spell(text.ink, text.glyphs.clone()) {
                    whole if whole.unknown.is_empty() => {
                        self.remember(text, effort, whole.complete(Vec::new()))
                    }
                    // A second reading is better for having all the words.
                    _ if effort == Effort::Careful => {
                        unknown.push((text, Spelling::nothing_of(text.glyphs.clone())))
                    }
                    part => unknown.push((text, part)),
                }
            }
        }
        unknown
    }

    fn ask_network(&mut self, texts: Vec<(&Stretch<'_>, Spelling)>, effort: Effort) -> Result<()> {
        let pictures: Vec<_> =
            texts.iter().map(|(text, part)| text.ink.draw(part.unknown.clone())).collect();
        let scale = if effort == Effort::Quick { QUICK } else { CAREFUL };
        for ((text, spelling), characters) in
            texts.into_iter().zip(self.network.read(&pictures, scale)?)
        {
            let mut pieces = align::align(text.ink, spelling.unknown.clone(), &characters);
            tidy(text.ink, &mut pieces);
            self.font.learn(text.ink, &pieces);
            self.remember(text, effort, spelling.complete(pieces));
        }
        Ok(())
    }

    fn remember(&mut self, text: &Stretch<'_>, effort: Effort, mut pieces: Vec<Piece>) {
        let start = text.glyphs.start;
        for piece in &mut pieces {
            piece.glyphs = piece.glyphs.start - start..piece.glyphs.end - start;
        }
        self.remembered.insert(text.key(effort), pieces);
    }

    /// Reads `lines` of `picture` as they are drawn, since their ink cannot be told from their background.
    pub(super) fn read_as_drawn(&self, picture: &RgbImage, lines: &[Rect]) -> Result<Vec<Label>> {
        let lines: Vec<_> = lines
            .iter()
            .copied()
            .filter(|line| line.width <= line.height * MAX_ASPECT * 3)
            .collect();
        let pictures: Vec<_> = lines.iter().map(|&line| crop(picture, line)).collect();
        let label = |(bounds, characters): (Rect, Vec<network::Character>)| {
            let confidences = || characters.iter().map(|character| character.confidence);
            let mut label =
                Label { is_unsure: confidences().any(|one| one < SURE), ..Label::new("", bounds) };
            for character in &characters {
                let width = (usual_width(character.value) * bounds.height as f32 * 0.7) as i32 + 1;
                let x = bounds.x + character.x as i32 - width / 2;
                label.push(character.value, x..x + width, character.is_after_space);
            }
            (confidences().sum::<f32>() > MIN_CONFIDENCE * characters.len() as f32).then_some(label)
        };
        Ok(lines
            .into_iter()
            .zip(self.network.read(&pictures, AS_DRAWN)?)
            .filter_map(label)
            .collect())
    }
}

impl Stretch<'_> {
    /// Splits a long text at its widest gaps.
    fn parts(&self) -> Vec<Self> {
        let (Range { start, end }, bounds) =
            (self.glyphs.clone(), self.ink.bounds(self.glyphs.clone()));
        let middle = start + ((end - start) / 3).max(1)..start + (end - start) * 2 / 3 + 1;
        let cut = middle.filter(|&at| at < end).max_by_key(|&at| self.ink.gap_before(at));
        match cut.filter(|_| bounds.width > bounds.height.max(10) * MAX_ASPECT) {
            Some(cut) => [start..cut, cut..end]
                .into_iter()
                .flat_map(|glyphs| Self { glyphs, ..*self }.parts())
                .collect(),
            None => vec![self.clone()],
        }
    }

    fn key(&self, effort: Effort) -> u64 {
        let (mut hasher, glyphs) = (DefaultHasher::new(), &self.ink.glyphs[self.glyphs.clone()]);
        effort.hash(&mut hasher);
        for glyph in glyphs {
            let place = glyph.bounds.shift(-glyphs[0].bounds.x, -glyphs[0].bounds.y);
            (glyph.shape, place.x, place.y).hash(&mut hasher);
        }
        hasher.finish()
    }
}

/// Corrects what the glyphs show better than the network does, such as spaces and the width of a comma.
fn tidy(ink: &Ink, pieces: &mut [Piece]) {
    let gaps = pieces.iter().skip(1).map(|piece| ink.gap_before(piece.glyphs.start));
    let (Some(usual), Some(last)) = (quantile(gaps, 1, 3), pieces.last()) else { return };
    let height = ink.bounds(pieces[0].glyphs.start..last.glyphs.end).height;
    for at in 1..pieces.len() {
        let gap = ink.gap_before(pieces[at].glyphs.start);
        let (left, right) = (pieces[at - 1].text.chars().last(), pieces[at].text.chars().next());
        let are_letters =
            left.into_iter().chain(right).filter(|side| side.is_alphanumeric()).count() == 2;
        let ends_word = matches!(left, Some(':' | ',' | '：'))
            && at > 1
            && pieces[at - 2].text.ends_with(|c: char| c.is_ascii_alphabetic());
        let is_plain_space =
            (are_letters || ends_word) && gap >= usual + 3 && gap * 3 >= height + usual * 3;
        let is_number = left.into_iter().chain(right).all(|side| side.is_ascii_digit());
        pieces[at].is_after_space =
            gap * 6 > height && (pieces[at].is_after_space || (is_plain_space && !is_number));
        let is_in_latin = right.is_some_and(|right| right.is_ascii())
            && at > 1
            && pieces[at - 2].text.is_ascii()
            && gap * 4 < height * 3;
        match left {
            Some('，' | '：') if is_in_latin => {
                pieces[at - 1].text = pieces[at - 1].text.replace('，', ",").replace('：', ":");
                pieces[at].is_after_space |= gap >= usual + 3 && gap * 5 >= height * 2;
            }
            Some('，' | '：' | '。' | '、') => pieces[at].is_after_space = false,
            _ => {}
        }
    }
    // A plain bar is as likely to be a letter.
    for piece in pieces.iter_mut().filter(|piece| piece.text == "1") {
        if ink.bounds(piece.glyphs.clone()).width * 5 <= height {
            piece.confidence = piece.confidence.min(SURE - 0.05);
        }
    }
}
