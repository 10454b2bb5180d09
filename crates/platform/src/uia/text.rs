//! The text of documents and fields, and positions in it.
//!
//! Our positions count characters of a text whose line breaks are `\n`. Each app counts in units of its own: `\r\n`, an
//! emoji or a letter with its accent may be one unit or several.

use std::cmp::Ordering;

use super::element::{Action, Control, Element, TextSelection};
use crate::{Error, Result, Selection};

/// The most UTF-16 units that are read of one text. Word is reported to give no more than 65,000.
pub const MAX_TEXT: usize = 60_000;

/// Makes every line break a `\n`, and the mark with which Word ends a table's cell a tab.
pub fn normalise_breaks(raw: &str) -> String {
    raw.replace("\r\n", "\n").replace(['\r', '\u{b}'], "\n").replace('\u{7}', "\t")
}

/// How many UTF-16 units of `raw` come before the character `index` of its normalised form.
pub fn utf16_offset(raw: &str, index: usize) -> usize {
    let mut characters = raw.chars().peekable();
    let length = || match characters.next()? {
        '\r' if characters.next_if_eq(&'\n').is_some() => Some(2),
        other => Some(other.len_utf16()),
    };
    std::iter::from_fn(length).take(index).sum()
}

/// The element's text, and whether there is more of it.
pub(super) fn shown(element: &Element) -> Option<(String, bool)> {
    let raw = match &element.text {
        // A rich text ends in a paragraph mark that nobody has typed.
        Some(text) => text.strip_suffix('\r').unwrap_or(text),
        None => element.value.as_deref()?,
    };
    let is_cut = raw.encode_utf16().nth(MAX_TEXT - 2).is_some();
    Some((normalise_breaks(raw).chars().take(MAX_TEXT).collect(), is_cut))
}

/// Selects the characters from `start` up to `end`.
pub(super) fn select(control: &dyn Control, start: usize, end: usize) -> Result<()> {
    let raw = control.text(MAX_TEXT)?;
    let start = units_before(control, utf16_offset(&raw, start))?;
    let end = units_before(control, utf16_offset(&raw, end))?;
    control.perform(&Action::SelectText(start..end))
}

/// How many of the app's units make up the first `offset` UTF-16 units. It is found by asking for the text of guesses.
fn units_before(control: &dyn Control, offset: usize) -> Result<usize> {
    // A unit is never shorter than a UTF-16 unit, so the first guess is the highest. In most texts it is also right.
    let (mut low, mut high, mut guess) = (0, offset, offset);
    for is_halving in [false, true].into_iter().cycle() {
        let length = control.text_before(guess)?.encode_utf16().count();
        match length.cmp(&offset) {
            Ordering::Equal => return Ok(guess),
            Ordering::Less if guess < high => low = guess + 1,
            Ordering::Greater if guess > low => high = guess - 1,
            _ => break,
        }
        // An estimate is quick where the units are alike, and halving ends the search where they are not.
        let estimate = guess * offset / length.max(1);
        guess = if is_halving { low.midpoint(high) } else { estimate.clamp(low, high) };
    }
    Err(Error::Refused("the app cannot select just that part of its text. Name whole words".into()))
}

pub(super) fn selection(control: &dyn Control) -> Result<Selection> {
    let TextSelection { before, text, bounds } = control.selection()?;
    let start = normalise_breaks(&before).chars().count();
    Ok(Selection { start, text: normalise_breaks(&text), bounds })
}
