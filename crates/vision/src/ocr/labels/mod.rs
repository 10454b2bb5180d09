//! Reads lines of ink, and tells the labels among them from the icons.

mod monospace;
mod reading;
mod shapes;

use std::ops::Range;

use deskhand_geometry::Rect;
use reading::Reading;
pub(super) use shapes::is_square;
use shapes::{MIN_HUE_CONTRAST, MIN_ICON_SIDE, hue_contrast, leading_square, phrases, words};

use super::layout::Index;
use super::page::{IconButton, Label};
use super::text::{Effort, Ink, MIN_CONFIDENCE, Recogniser, SURE, Stretch};
use crate::Result;
use crate::statistics::median;

/// The least height of a text, in pixels.
const MIN_HEIGHT: i32 = 5;

/// The labels and the icons of a picture.
#[derive(Default)]
pub(super) struct Findings {
    pub labels: Vec<Label>,
    pub icons: Vec<IconButton>,
    /// The icons that stand close before or after a label.
    pub ornaments: Vec<Rect>,
    /// The lines that have the shape of words, and could not be read from their ink.
    pub unread: Vec<Rect>,
    /// The icons that may as well be single characters, read as such.
    signs: Vec<Label>,
}

pub(super) fn read(lines: &[Ink], recogniser: &mut Recogniser) -> Result<Findings> {
    let mut found = Findings::default();
    let texts: Vec<_> = lines.iter().flat_map(|ink| found.split(ink)).collect();
    let quick = texts.iter().zip(recogniser.read(&texts, Effort::Quick)?);
    let mut readings: Vec<_> = quick.map(|(text, pieces)| Reading::new(text.ink, pieces)).collect();
    readings.iter_mut().for_each(Reading::trim_icons);

    let mut doubtful: Vec<_> =
        readings.iter_mut().filter(|reading| reading.is_doubtful()).collect();
    let texts: Vec<_> = doubtful
        .iter()
        .map(|reading| Stretch { ink: reading.ink, glyphs: reading.glyphs() })
        .collect();
    for (reading, pieces) in doubtful.iter_mut().zip(recogniser.read(&texts, Effort::Careful)?) {
        reading.take_better(Reading::new(reading.ink, pieces));
        reading.trim_icons();
    }
    readings.into_iter().for_each(|reading| found.add(&reading));
    // An access key's underline may lie a little apart from its letter.
    let texts = Index::new(found.labels.iter().map(|label| label.bounds.grow(0, 4)));
    found.icons.retain(|icon| icon.bounds.height > 2 || texts.overlapping(icon.bounds).is_empty());
    Ok(found)
}

impl Findings {
    /// Adds a label that the detector has found, unless its ink was read as well.
    pub(super) fn add_drawn(&mut self, drawn: Label) {
        let is_inside = |bounds: Rect| drawn.bounds.contains(bounds.centre());
        let is_sure =
            |label: &&Label| !label.is_unsure && label.bounds.intersect(drawn.bounds).is_some();
        let read: usize =
            self.labels.iter().filter(is_sure).map(|label| label.text.chars().count()).sum();
        let count = drawn.text.chars().filter(|character| character.is_alphanumeric()).count();
        if count > 1 && read < count {
            self.labels.retain(|label| !is_inside(label.bounds));
            self.icons.retain(|icon| !is_inside(icon.bounds));
            self.labels.push(drawn);
        }
    }

    /// Guesses what the icons are. One that looks like a character is a label if it has the size of one, unless it is
    /// a sign that also has a name, as a cross does.
    pub(super) fn name_icons<'a>(&mut self, name_of: impl Fn(Rect) -> Option<&'a str>) {
        let usual = median(self.labels.iter().map(|label| label.bounds.height));
        for mut icon in std::mem::take(&mut self.icons) {
            icon.guess = name_of(icon.bounds).map(String::from);
            let is_label = |sign: &Label| {
                let is_within =
                    |percent| usual.is_none_or(|usual| sign.bounds.height * 100 <= usual * percent);
                let is_letter = sign.text.contains(char::is_alphanumeric)
                    && !sign.text.eq_ignore_ascii_case("x");
                match icon.guess {
                    Some(_) => is_letter && is_within(100),
                    None => !sign.text.contains(char::is_alphabetic) || is_within(130),
                }
            };
            let sign = self.signs.iter().position(|sign| sign.bounds == icon.bounds);
            match sign.map(|at| self.signs.swap_remove(at)) {
                Some(sign) if is_label(&sign) => self.labels.push(sign),
                sign => self.icons.push(IconButton { sign: sign.map(|sign| sign.text), ..icon }),
            }
        }
    }

    pub(super) fn join_words(&mut self) {
        self.labels = monospace::join_words(std::mem::take(&mut self.labels));
    }

    /// Removes the labels and the icons that are parts of the controls at `places`.
    pub(super) fn remove_within(&mut self, places: impl IntoIterator<Item = Rect>) {
        let places = Index::new(places);
        let is_free = |own: Rect| !places.areas_at(own).any(|place| place.grow(3, 3).encloses(own));
        self.labels.retain(|label| is_free(label.bounds));
        self.icons.retain(|icon| is_free(icon.bounds));
    }

    /// Takes the plain icons out of a line, and returns what may be text.
    fn split<'a>(&mut self, ink: &'a Ink) -> Vec<Stretch<'a>> {
        let mut texts = Vec::new();
        for phrase in phrases(ink) {
            let height = ink.bounds(phrase.clone()).height;
            let words = words(ink, phrase.clone(), (height / 3).max(5));
            let is_toolbar =
                words.len() > 2 && words.iter().all(|word| is_square(ink.bounds(word.clone())));
            texts.extend(
                if is_toolbar { words } else { vec![phrase] }
                    .into_iter()
                    .filter_map(|glyphs| self.text_of(ink, glyphs)),
            );
        }
        texts
    }

    /// What may be text among `glyphs`.
    fn text_of<'a>(&mut self, ink: &'a Ink, mut glyphs: Range<usize>) -> Option<Stretch<'a>> {
        let whole = ink.bounds(glyphs.clone());
        // The grip of a toolbar is a few columns of faint dots.
        let is_grip =
            whole.height > whole.width * 2 && ink.strength(glyphs.clone()) < 80 && glyphs.len() > 1;
        if is_grip {
            return None;
        }
        let is_blot =
            || whole.width > 5 && whole.width < whole.height * 3 && ink.density(glyphs.start) > 72;
        let is_arrow = whole.width >= whole.height * 2 - 2 && whole.width <= 16;
        // A lone bar is a caret or a separator.
        if whole.height < MIN_HEIGHT
            || (glyphs.len() == 1 && (whole.width <= 2 || is_arrow || is_blot()))
        {
            self.add_icon(whole);
            return None;
        }
        let stands_out = |icon: &Range<usize>| {
            let next = icon.end..glyphs.end.min(icon.end + 4);
            let is_one_shape = icon.len() == 1
                || ink.bounds(icon.clone()).height > ink.bounds(next.clone()).height;
            is_one_shape
                && hue_contrast(ink, icon.clone(), next) > MIN_HUE_CONTRAST
                && ink.gap_before(icon.end) >= 2
        };
        if let Some(icon) = leading_square(ink, glyphs.clone()).filter(stands_out) {
            self.ornaments.push(ink.bounds(icon.clone()));
            glyphs.start = icon.end;
        }
        Some(Stretch { ink, glyphs })
    }

    fn add_icon(&mut self, bounds: Rect) {
        let (long, short) = (bounds.width.max(bounds.height), bounds.width.min(bounds.height));
        let is_dash_or_dots =
            long <= 24 && (bounds.width > bounds.height || (3..=5).contains(&short));
        if long >= MIN_ICON_SIDE && (long <= short * 2 + 1 || is_dash_or_dots) {
            self.icons.push(IconButton { bounds, ..IconButton::default() });
        }
    }

    fn add(&mut self, reading: &Reading<'_>) {
        let (label, glyphs) = (reading.label(), reading.glyphs());
        let is_lone = label.text.chars().count() == 1 || is_square(label.bounds);
        let is_number = label.text.chars().all(|character| character.is_ascii_digit());
        let is_word =
            label.text.chars().filter(|character| character.is_alphanumeric()).count() > 1;
        let is_text = match is_lone {
            true => (is_number || is_word) && reading.confidence() >= MIN_CONFIDENCE,
            false => reading.mean_confidence() >= MIN_CONFIDENCE,
        };
        if is_text {
            self.labels.push(label);
            self.ornaments.extend(&reading.icons);
            return;
        }
        reading.icons.iter().for_each(|&icon| self.add_icon(icon));
        if is_lone {
            self.add_icon(label.bounds);
            if reading.confidence() >= SURE {
                self.signs.push(label);
            }
        } else {
            if label.bounds.width >= label.bounds.height * 3 {
                self.unread.push(label.bounds);
            }
            words(reading.ink, glyphs, 4)
                .into_iter()
                .for_each(|icon| self.add_icon(reading.ink.bounds(icon)));
        }
    }
}
