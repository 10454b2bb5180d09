//! Keeps tall texts out of the input, where a short label stands for each. The line editor would draw a text that is
//! taller than the screen over the rows above it.

use std::io::Write;
use std::sync::{Arc, Mutex};

use deskhand_platform::{Clip, ClipKind};
use deskhand_toolbox::{lock, tr};
use tempfile::NamedTempFile;
use unicode_width::UnicodeWidthStr;

use crate::terminal::Size;

/// The most rows that a pasted text may take in the input.
const MAX_ROWS: usize = 10;

/// Each label, with its text. Clones share them.
#[derive(Clone, Default)]
pub struct Pastes(Arc<Mutex<Vec<(String, String)>>>);

impl Pastes {
    /// What to put into the input for `text`.
    pub fn fold(&self, text: &str) -> String {
        self.fold_for(text, Size::now())
    }

    fn fold_for(&self, text: &str, Size { width, height }: Size) -> String {
        // The terminal would obey an escape sequence when the line is drawn.
        let text: String =
            text.chars().filter(|&c| !c.is_control() || c == '\n' || c == '\t').collect();
        let rows: usize = text.split('\n').map(|line| line.width() / width + 1).sum();
        if rows <= (height / 3).clamp(1, MAX_ROWS) {
            return text;
        }
        let text = self.unfold(&text);
        let mut pastes = lock(&self.0);
        if let Some((label, _)) = pastes.iter().find(|(_, known)| *known == text) {
            return label.clone();
        }
        let label = match (pastes.len() + 1, text.lines().count()) {
            (number, 1) => {
                tr!("[Paste {number}: {count} characters]", number, count = text.chars().count())
            }
            (number, count) => tr!("[Paste {number}: {count} lines]", number, count),
        };
        pastes.push((label.clone(), text));
        label
    }

    /// `input`, with the text in place of each label.
    pub fn unfold(&self, mut input: &str) -> String {
        let (pastes, mut whole) = (lock(&self.0), String::new());
        let first_in = |input: &str| {
            pastes
                .iter()
                .filter_map(|(label, text)| Some((input.find(label)?, label.len(), text)))
                .min()
        };
        while let Some((at, length, text)) = first_in(input) {
            whole.extend([&input[..at], text.as_str()]);
            input = &input[at + length..];
        }
        whole + input
    }
}

/// Returns the clipboard's text, or saves its picture to a temporary file in `kept` and returns `@path`.
pub fn from_clipboard(kept: &mut Vec<NamedTempFile>) -> Result<String, Box<dyn std::error::Error>> {
    let clipboard = deskhand_platform::connect()?.clipboard;
    if let Some(Clip::Picture(picture)) = clipboard.get(ClipKind::Picture)? {
        let mut file = tempfile::Builder::new().prefix("picture-").suffix(".png").tempfile()?;
        file.write_all(&deskhand_vision::to_png(&image::DynamicImage::from(picture).into_rgb8())?)?;
        return Ok(format!("@{} ", kept.push_mut(file).path().display()));
    }
    Ok(if let Some(Clip::Text(text)) = clipboard.get(ClipKind::Text)? {
        text
    } else {
        String::new()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tall_or_long_text_is_folded_and_comes_back_whole() {
        let pastes = Pastes::default();
        let fold = |text: &str| pastes.fold_for(text, Size { width: 20, height: 12 });
        assert_eq!(fold("a\n\u{1b}b"), "a\nb");
        let long = "长".repeat(50);
        let first = fold(&long);
        let tall = format!("{first}\n2\n3\n4\n5");
        let input = format!("{} and {first}, {}", fold(&tall), fold(&long));
        assert!(!input.contains(['\n', '长']));
        assert_eq!(pastes.unfold(&input), format!("{long}\n2\n3\n4\n5 and {long}, {long}"));
    }
}
