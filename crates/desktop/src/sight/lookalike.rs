//! Texts that OCR cannot be trusted to tell apart.

use deskhand_step::normalise;

/// What is drawn after a label, and may be read with it.
const ENDINGS: &str = "▼▽▾▸▶►›∨.…:";

/// Whether `read` could be a reading of `wanted`. A missing, added or other word never is.
pub(crate) fn looks_like(read: &str, wanted: &str) -> bool {
    shapes(read) == shapes(wanted)
}

fn shapes(text: &str) -> String {
    let narrow = |c: char| match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        _ => c,
    };
    let shape = |c: char| match c {
        'i' | '1' | '|' => 'l',
        '0' => 'o',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '–' | '—' | '−' => '-',
        '。' => '.',
        _ => c,
    };
    let text: String = text.chars().map(narrow).filter(|c| !c.is_whitespace()).collect();
    let bare = text.trim_end_matches(|c| ENDINGS.contains(c));
    // A sign before a word is an icon. Before a number, it is part of that.
    let word = bare.trim_start_matches(|c: char| !c.is_alphanumeric());
    let bare = if word.starts_with(char::is_alphabetic) { word } else { bare };
    normalise(if bare.is_empty() { &text } else { bare }).chars().map(shape).collect()
}

#[cfg(test)]
mod tests {
    use super::looks_like;

    #[test]
    fn shapes_may_differ_and_words_may_not() {
        for (read, wanted) in [
            ("Fi1e", "File"),
            ("0K", "OK"),
            ("SaveAs..", "Save As…"),
            ("文件（F）", "文件"),
            ("√启用", "启用"),
            ("", " "),
        ] {
            assert!(looks_like(read, wanted), "{read}");
        }
        for (read, wanted) in [
            ("Save As", "Save"),
            ("Order 12", "Order 13"),
            ("1.5", "15"),
            (".5", "5"),
            ("保存为", "保存"),
            ("▼", "▶"),
        ] {
            assert!(!looks_like(read, wanted), "{read}");
        }
    }
}
