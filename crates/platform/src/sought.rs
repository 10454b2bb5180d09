//! What a read is looking for, so that it can pass over the rows of a long list that cannot hold it.

use deskhand_step::{Name, normalise};

const MAX_BYTES: usize = 96;

/// What a read is looking for. A read may always return more, and counts the rows that it leaves out as unread.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sought {
    /// Any element whose name or value may match a name.
    Text(Keyword),
    /// One element, known by the start of its handle.
    Element(Prefix),
}

impl Sought {
    /// Whatever may match `name`. It is `None` if any text may.
    pub fn named(name: &Name) -> Option<Self> {
        let longest = normalise(&name.text()).split('*').map(letters_of).max_by_key(String::len)?;
        (!longest.is_empty()).then(|| Self::Text(Keyword(Prefix::of(&longest))))
    }
}

/// A run of letters and digits that every match of a name has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Keyword(Prefix);

impl Keyword {
    /// Whether `text` has this run. If it does not, then neither it nor any part of it matches the name.
    pub fn is_in(&self, text: &str) -> bool {
        letters_of(text).contains(self.0.as_str())
    }
}

/// The start of a text, held in place so that it can be copied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Prefix {
    bytes: [u8; MAX_BYTES],
    length: u8,
}

impl Prefix {
    pub(crate) fn of(text: &str) -> Self {
        let (mut bytes, length) = ([0; MAX_BYTES], text.floor_char_boundary(MAX_BYTES));
        bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
        Self { bytes, length: length as u8 }
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length.into()]).unwrap_or_default()
    }
}

/// The letters and digits of `text`, in lower case. Greek has a second lower-case sigma for the end of a word.
fn letters_of(text: &str) -> String {
    let letters = text.chars().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric());
    letters.map(|letter| if letter == 'ς' { 'σ' } else { letter }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(name: &Name, text: &str) -> bool {
        !matches!(Sought::named(name), Some(Sought::Text(keyword)) if !keyword.is_in(text))
    }

    #[test]
    fn every_text_that_matches_a_name_has_its_keyword() {
        let long = "单".repeat(40);
        let parts = ["", "a", "İ", "Σ", "ς", " ", "*", "...", "：", "订", "(F)", "7", &long];
        let pairs = parts.iter().flat_map(|one| parts.map(|other| format!("{one}{other}")));
        let texts: Vec<_> = pairs.collect();
        let mut matches = 0;
        for name in
            texts.iter().flat_map(|text| [Name::pattern(text), Name::pattern(&format!("*{text}*"))])
        {
            for text in texts.iter().filter(|text| name.closeness(text).is_some()) {
                assert!(passes(&name, text), "{name} matches {text:?}");
                matches += 1;
            }
        }
        assert!(matches > texts.len() * 2);
    }

    #[test]
    fn other_texts_lack_it() {
        let name = Name::pattern("Order 900");
        assert!(passes(&name, "• ORDER-9000") && !passes(&name, "Order 901"));
        assert_eq!(Sought::named(&Name::pattern("*…*")), None);
    }
}
