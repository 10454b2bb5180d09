//! A line of styled text, and how it is fitted to a width.

use std::fmt;
use std::ops::Range;

use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{PLAIN, escape_controls};

/// One line of text, in which no control character is left.
#[derive(Clone, Default)]
pub struct Line {
    text: String,
    /// Each style, with the offset at which it ends.
    styles: Vec<(Style, usize)>,
}

impl Line {
    pub fn new(style: Style, text: &str) -> Self {
        Self::default().with(style, text)
    }

    pub fn with(mut self, style: Style, text: &str) -> Self {
        self.push(style, text);
        self
    }

    pub fn push(&mut self, style: Style, text: &str) {
        self.text += &escape_controls(text).replace('\t', "    ").replace('\n', " ");
        self.styles.push((style, self.text.len()));
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The width in columns, of which a Chinese character takes two.
    pub fn width(&self) -> usize {
        self.text.width()
    }

    fn slice(&self, Range { start, end }: Range<usize>) -> Self {
        let styles = self.styles.iter().map(|&(style, at)| (style, at.clamp(start, end) - start));
        Self { text: self.text[start..end].into(), styles: styles.collect() }
    }

    /// The offset up to which the text from `start` fits in `width`. It passes at least one character.
    fn fitting_end(&self, start: usize, width: usize) -> usize {
        let mut used = 0;
        let overflow = self.text[start..].char_indices().find(|&(at, c)| {
            used += c.width().unwrap_or(0);
            used > width && at > 0
        });
        overflow.map_or(self.text.len(), |(at, _)| start + at)
    }

    /// The line, with an ellipsis in place of what does not fit in `width`.
    pub fn clip(self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let end = self.fitting_end(0, width.saturating_sub(1));
        let style = self.styles.iter().find(|&&(_, at)| at > end).map_or(PLAIN, |style| style.0);
        self.slice(0..end).with(style, "…")
    }

    /// Splits the line into rows of `width`, with no regard to words.
    pub fn cut(&self, width: usize) -> Vec<Self> {
        let (mut rows, mut start) = (Vec::new(), 0);
        while start < self.text.len() || rows.is_empty() {
            let end = self.fitting_end(start, width);
            rows.push(self.slice(start..end));
            start = end;
        }
        rows
    }

    /// Splits the line into rows of `width`, at spaces and between wide characters. A longer word gets a row of its
    /// own, since a path or an address that the terminal wraps can still be copied whole.
    pub fn wrap(&self, width: usize) -> Vec<Self> {
        let text = &self.text;
        let is_wide = |c: char| c.width() == Some(2);
        // Unicode's rules keep Chinese punctuation with its word. They would also break a path at each slash.
        let breaks = unicode_linebreak::linebreaks(text).map(|(at, _)| at).filter(|&at| {
            at == text.len()
                || text[..at].ends_with(|c| c == ' ' || is_wide(c))
                || text[at..].starts_with(is_wide)
        });
        let trimmed = |start: usize, end| start..start + text[start..end].trim_end().len();
        let (mut rows, mut start, mut end) = (Vec::new(), 0, 0);
        for next in breaks {
            if text[trimmed(start, next)].width() > width && !trimmed(start, end).is_empty() {
                rows.push(self.slice(trimmed(start, end)));
                start = end;
            }
            end = next;
        }
        rows.push(self.slice(trimmed(start, end)));
        rows
    }

    /// Draws the wrapped line, with `first` before its first row and `rest` before the others.
    pub fn hang(&self, first: &Self, rest: &Self, width: usize) -> String {
        let rows = self.wrap(width.saturating_sub(first.width()).max(MIN_TEXT_WIDTH));
        let margins = std::iter::once(first).chain(std::iter::repeat(rest));
        rows.iter().zip(margins).map(|(row, margin)| format!("{margin}{row}\n")).collect()
    }
}

/// A deep indent leaves at least this many columns for the text.
const MIN_TEXT_WIDTH: usize = 10;

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut start = 0;
        for &(style, end) in &self.styles {
            if start < end {
                write!(f, "{style}{}{style:#}", &self.text[start..end])?;
            }
            start = end;
        }
        Ok(())
    }
}

/// Draws `text` in rows of `width`. Each line keeps its indent.
pub fn paint_wrapped(style: Style, text: &str, width: usize) -> String {
    let draw = |line: &str| {
        let words = line.trim_start_matches(' ');
        let indent = Line::new(PLAIN, &line[..line.len() - words.len()]);
        Line::new(style, words).hang(&indent, &indent, width)
    };
    text.lines().map(draw).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::terminal::BOLD;

    fn texts(rows: Vec<Line>) -> Vec<String> {
        rows.into_iter().map(|row| row.text).collect()
    }

    #[test]
    fn rows_break_at_words_and_keep_chinese_punctuation_with_its_word() {
        let wrap = |text, width| texts(Line::new(PLAIN, text).wrap(width));
        assert_eq!(wrap("see src/long-name.rs for it", 10), ["see", "src/long-name.rs", "for it"]);
        assert_eq!(
            wrap("测试通过，请看（附件）main函数。", 8),
            ["测试通", "过，请看", "（附件）", "main函", "数。"]
        );
    }

    #[test]
    fn a_style_goes_on_in_the_next_row() {
        let rows = Line::new(PLAIN, "a ").with(BOLD, "b c").wrap(3);
        assert_eq!(rows[1].to_string(), format!("{BOLD}c{BOLD:#}"));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn fitting_loses_no_text_and_keeps_to_the_width(text in "[a-c /中，（🙂\u{301}]{0,40}", width in 3..12usize) {
            let line = Line::new(BOLD, &text);
            let rows: Vec<_> = line.wrap(width).iter().flat_map(|row| row.cut(width)).collect();
            prop_assert!(rows.iter().all(|row| row.width() <= width));
            prop_assert_eq!(texts(rows).concat().replace(' ', ""), text.replace(' ', ""));
            prop_assert!(line.clip(width).width() <= width);
        }
    }
}
