//! What a running command prints.

use std::collections::VecDeque;

use anstream::adapter::strip_str;

use crate::terminal::line::Line;
use crate::terminal::{DIM, PLAIN};

/// How many of the last lines are shown while a command runs, and after it has succeeded.
pub const LAST_LINES: usize = 5;
/// How many stay after it has failed or was stopped.
pub const LAST_LINES_OF_FAILURE: usize = 12;
const MAX_LINE_BYTES: usize = 4000;
/// How many rows one of the lines that stay may take.
const ROWS_PER_LINE: usize = 3;
const MARGIN: &str = "  │ ";
const MARGIN_WIDTH: usize = 4;

#[derive(Default)]
pub struct CommandOutput {
    /// Whether every line goes to the scrollback, as for a command that the user has typed.
    is_whole: bool,
    /// The last lines that are not blank, and one more to show that there were others.
    lines: VecDeque<String>,
    /// The line that has not ended yet.
    open: String,
}

/// What a terminal would be left showing of `line`, without its colours. A progress bar redraws itself after `\r`.
fn visible(line: &str) -> String {
    let last = line.trim_end_matches(['\r', '\n']).rsplit('\r').next().unwrap_or_default();
    strip_str(last).to_string().trim_end().into()
}

fn draw(rows: impl IntoIterator<Item = Line>) -> String {
    rows.into_iter().map(|row| format!("{DIM}{MARGIN}{DIM:#}{row}\n")).collect()
}

impl CommandOutput {
    pub fn new(is_whole: bool) -> Self {
        Self { is_whole, ..Self::default() }
    }

    /// Takes more output, and returns the rows for the scrollback.
    pub fn push(&mut self, text: &str) -> String {
        let mut rows = String::new();
        for piece in text.split_inclusive('\n') {
            self.open += piece;
            if !piece.ends_with('\n') {
                let excess = self.open.len().saturating_sub(MAX_LINE_BYTES);
                self.open.drain(..self.open.ceil_char_boundary(excess));
                continue;
            }
            match visible(&std::mem::take(&mut self.open)) {
                line if self.is_whole => rows += &format!("{}\n", Line::new(PLAIN, &line)),
                line if line.is_empty() => {}
                line => self.lines.push_back(line),
            }
            self.lines.drain(..self.lines.len().saturating_sub(LAST_LINES_OF_FAILURE + 1));
        }
        rows
    }

    /// The rows that are redrawn while the command runs.
    pub fn preview(&self, width: usize) -> String {
        let open = Some(visible(&self.open)).filter(|line| !line.is_empty());
        let lines: Vec<_> = self.lines.iter().chain(&open).collect();
        let last = &lines[lines.len().saturating_sub(LAST_LINES)..];
        draw(last.iter().map(|line| Line::new(DIM, line).clip(width.saturating_sub(MARGIN_WIDTH))))
    }

    /// Returns the rows of the last `count` lines for the scrollback, and forgets all.
    pub fn finish(&mut self, count: usize, width: usize) -> String {
        let rest = if self.open.is_empty() { String::new() } else { self.push("\n") };
        let (lines, room) = (std::mem::take(&mut self.lines), width.saturating_sub(MARGIN_WIDTH));
        let skipped = lines.len().saturating_sub(count);
        let fit = |line: &String| Line::new(DIM, line).clip(room * ROWS_PER_LINE).cut(room);
        let gap = (skipped > 0).then(|| Line::new(DIM, "⋮"));
        rest + &draw(gap.into_iter().chain(lines.iter().skip(skipped).flat_map(fit)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_lines_stay_as_a_terminal_would_show_them() {
        let mut output = CommandOutput::default();
        for piece in ["one\ntwo\r\n\n10%\r", "100%\n\u{1b}[3", "1m失败\u{1b}[0m\u{1b}[2J"] {
            assert_eq!(output.push(piece), "");
        }
        assert!(output.preview(80).contains("失败"));
        let rows = output.finish(3, 80);
        assert!(!rows.contains("[2J"));
        assert_eq!(strip_str(&rows).to_string(), "  │ ⋮\n  │ two\n  │ 100%\n  │ 失败\n");
        assert_eq!(output.finish(3, 80), "");
    }
}
