//! Renders Markdown as it streams in. Scrollback cannot be redrawn, so each line is final once it is complete.

mod inline;
mod table;

use inline::Prose;
use table::Table;

use super::highlight::Highlighter;
use super::{PLAIN, escape_controls, paint};

/// How much of an unfinished line is shown. It is drawn again for every piece that arrives.
const PREVIEW_BYTES: usize = 4000;

#[derive(Default)]
pub struct Markdown {
    /// The line that has not ended yet.
    open: String,
    /// Inside a code block, the fence that opened it and its highlighter.
    code: Option<(String, Highlighter)>,
    /// A table is held back until it ends, since the column widths depend on every row.
    table: Table,
}

impl Markdown {
    /// Renders a whole text.
    pub fn render(text: &str, width: usize) -> String {
        let mut markdown = Self::default();
        markdown.push(text, width) + &markdown.finish(width)
    }

    /// Takes more text, and returns the rows that it completes.
    pub fn push(&mut self, text: &str, width: usize) -> String {
        self.open += text;
        if !text.contains('\n') {
            return String::new();
        }
        let end = self.open.rfind('\n').unwrap_or_default();
        let whole: String = self.open.drain(..=end).collect();
        escape_controls(&whole)
            .lines()
            .map(|line| self.line(&line.replace('\t', "    "), width))
            .collect()
    }

    /// Draws what has arrived and is not final yet.
    pub fn preview(&self, width: usize) -> String {
        let start = self.open.ceil_char_boundary(self.open.len().saturating_sub(PREVIEW_BYTES));
        let open = match &self.open[start..] {
            open if self.code.is_some() => paint("  ", PLAIN, open),
            open if open.is_empty() || open.starts_with(['|', '`']) => String::new(),
            open => draw_prose(open, width),
        };
        self.table.draw(width) + &open
    }

    /// Renders the text that is still buffered at the end of a reply.
    pub fn finish(&mut self, width: usize) -> String {
        let last = if self.open.is_empty() { String::new() } else { self.push("\n", width) };
        last + &std::mem::take(self).table.draw(width)
    }

    fn line(&mut self, line: &str, width: usize) -> String {
        let text = line.trim();
        if let Some((fence, highlighter)) = &mut self.code {
            if text.starts_with(&*fence) && text.trim_matches(['`', '~']).is_empty() {
                self.code = None;
                return String::new();
            }
            // The terminal wraps code itself, so that a long line can be copied whole.
            return format!("  {}\n", highlighter.line(line));
        }
        if self.table.push(text) {
            return String::new();
        }
        let table = std::mem::take(&mut self.table).draw(width);
        let language = text.trim_start_matches(['`', '~']);
        if (text.starts_with("```") || text.starts_with("~~~")) && !language.contains('`') {
            let fence = text[..text.len() - language.len()].into();
            self.code = Some((fence, Highlighter::new(language.trim())));
            return table;
        }
        table + &draw_prose(line, width)
    }
}

fn draw_prose(line: &str, width: usize) -> String {
    let Prose { first, rest, text } = Prose::parse(line);
    text.hang(&first, &rest, width)
}

#[cfg(test)]
mod tests {
    use anstream::adapter::strip_str;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::terminal::{BOLD, GREEN};

    #[test]
    fn marks_become_styles_and_tables_line_up() {
        let text = "# Title\n- a **b** `c`\n  2. [d](http://e)\n\n| 名称 | n |\n|---|--:|\n| x | 10 |\n| - | - |\n```rust\nlet s = \"**\";\n```\nend &#27;[2J";
        let shown = Markdown::render(text, 80);
        assert!(shown.contains(&format!("{GREEN}**")));
        insta::assert_snapshot!(strip_str(&shown), @r#"
        Title
        • a b c
          2. d (http://e)

        名称   n
        ────  ──
        x     10
        -      -
          let s = "**";
        end \u{1b}[2J
        "#);
    }

    #[test]
    fn stars_beside_chinese_punctuation_are_bold() {
        let shown = Markdown::render("**注意：**先点**“保存”**，再**`run`**", 80);
        assert!(shown.contains(&format!("{BOLD}注意：")));
        assert_eq!(strip_str(&shown).to_string(), "注意：先点“保存”，再run\n");
    }

    #[test]
    fn names_sums_and_paths_lose_no_character() {
        let text =
            "Edit __init__.py for 2*3*4, in src/*.rs and doc/*.md under C:\\work\\.deskhand\n";
        assert_eq!(strip_str(&Markdown::render(text, 200)).to_string(), text);
    }

    #[test]
    fn a_narrow_screen_wraps_items_quotes_and_cells() {
        let text = "10. The first of several long words\n> 这一段引文很长，需要在标点之后换行。\n\n|File|Why it changed|\n|-|-|\n|a.rs|It read past the end of the list|\n|b.rs|Typo|\n\n|First one|Second one|Third one|\n|-|-|-|\n|1|2|3|\n|4|5|6|";
        insta::assert_snapshot!(strip_str(&Markdown::render(text, 24)), @r"
        10. The first of several
            long words
        ▎ 这一段引文很长，需要在
        ▎ 标点之后换行。

        File  Why it changed
        ────  ──────────────────
        a.rs  It read past the
              end of the list

        b.rs  Typo

        First one: 1
        Second one: 2
        Third one: 3

        First one: 4
        Second one: 5
        Third one: 6
        ");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn where_the_stream_is_cut_makes_no_difference(pieces in prop::collection::vec("([-*`|#>~ \r\n\u{1b}a中]|```){0,6}", 0..8), width in 0..20usize) {
            let (mut markdown, mut shown) = (Markdown::default(), String::new());
            for piece in &pieces {
                shown += &markdown.push(piece, width);
                markdown.preview(width);
            }
            prop_assert_eq!(shown + &markdown.finish(width), Markdown::render(&pieces.concat(), width));
        }
    }
}
