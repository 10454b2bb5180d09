//! Turns what a program writes to its terminal into plain text.
//!
//! Colours are dropped, and a line that was redrawn counts only as it was last drawn. Lines do not wrap, so that a long
//! word or a secret stays whole.

use std::collections::VecDeque;

use deskhand_process::terminal::{COLUMNS, ROWS};
use unicode_width::UnicodeWidthChar;

/// Fills the second cell of a wide character.
const FILLER: char = '\0';

#[derive(Default)]
pub(super) struct Screen {
    parser: vte::Parser,
    grid: Grid,
    /// The text as it was when it was last taken, from the line on that was then at the top.
    taken: String,
}

#[derive(Default)]
struct Grid {
    /// The lines that have left the top since the text was last taken.
    scrolled: String,
    rows: VecDeque<Vec<char>>,
    row: usize,
    column: usize,
}

impl Screen {
    pub(super) fn write(&mut self, bytes: &[u8]) {
        self.parser.advance(&mut self.grid, bytes);
    }

    /// The text that was added since it was last taken. If a line has changed, this starts again with that line.
    pub(super) fn peek(&self) -> String {
        let now = self.grid.scrolled.clone() + &self.grid.visible();
        if let Some(added) = now.strip_prefix(&self.taken) {
            return added.into();
        }
        let same = now.bytes().zip(self.taken.bytes()).take_while(|(new, old)| new == old).count();
        let line = now[..now.floor_char_boundary(same)].rfind('\n').map_or(0, |at| at + 1);
        format!("{}{}", if self.taken.ends_with('\n') { "" } else { "\n" }, &now[line..])
    }

    pub(super) fn take(&mut self) -> String {
        let added = self.peek();
        (self.grid.scrolled, self.taken) = (String::new(), self.grid.visible());
        added
    }
}

/// The row's text, without the spaces that a program fills it up with. One stays, as after a prompt.
fn text_of(row: &[char]) -> String {
    let end = row.iter().rposition(|&cell| cell != ' ').map_or(1, |last| last + 2);
    let row = &row[..end.min(row.len())];
    row.iter().filter(|&&cell| cell != FILLER).collect()
}

impl Grid {
    /// The rows down to the cursor, or to the last text if that is lower.
    fn visible(&self) -> String {
        let last = self.rows.iter().rposition(|row| !row.is_empty()).unwrap_or_default();
        let rows = (0..=last.max(self.row)).map(|at| self.rows.get(at).map(|row| text_of(row)));
        rows.map(Option::unwrap_or_default).collect::<Vec<_>>().join("\n")
    }

    fn current_row(&mut self) -> &mut Vec<char> {
        self.rows.resize(self.rows.len().max(self.row + 1), Vec::new());
        &mut self.rows[self.row]
    }

    fn put(&mut self, cell: char) {
        let column = self.column;
        let row = self.current_row();
        row.resize(row.len().max(column + 1), ' ');
        row[column] = cell;
        self.column += 1;
    }

    fn scroll(&mut self) {
        self.scrolled += &text_of(&self.rows.pop_front().unwrap_or_default());
        self.scrolled.push('\n');
    }
}

impl vte::Perform for Grid {
    fn print(&mut self, character: char) {
        if !character.is_control() {
            self.put(character);
        }
        if character.width() == Some(2) {
            self.put(FILLER);
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' if self.row + 1 < ROWS.into() => (self.row, self.column) = (self.row + 1, 0),
            b'\n' => {
                self.scroll();
                self.column = 0;
            }
            b'\r' => self.column = 0,
            b'\x08' => self.column = self.column.saturating_sub(1),
            b'\t' => self.put('\t'),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, private: &[u8], _: bool, action: char) {
        let param =
            |at| params.iter().nth(at).and_then(|param| param.first().copied()).unwrap_or(0);
        let count = |at| usize::from(param(at).clamp(1, COLUMNS));
        let column = self.column;
        match (action, param(0)) {
            _ if !private.is_empty() => {}
            ('A', _) => self.row = self.row.saturating_sub(count(0)),
            ('B', _) => self.row += count(0),
            ('C', _) => self.column = column.max((column + count(0)).min(COLUMNS.into())),
            ('D', _) => self.column = column.saturating_sub(count(0)),
            ('E', _) => (self.row, self.column) = (self.row + count(0), 0),
            ('F', _) => (self.row, self.column) = (self.row.saturating_sub(count(0)), 0),
            ('G', _) => self.column = count(0) - 1,
            ('H' | 'f', _) => (self.row, self.column) = (count(0) - 1, count(1) - 1),
            ('K', 0) => self.current_row().truncate(column),
            ('K', 1) => self.current_row().iter_mut().take(column + 1).for_each(|cell| *cell = ' '),
            ('K', _) => self.current_row().clear(),
            ('J', 0) => {
                self.current_row().truncate(column);
                self.rows.truncate(self.row + 1);
            }
            // What is cleared may not have been read yet.
            ('J', 2) => {
                while self.rows.iter().any(|row| !row.is_empty()) {
                    self.scroll();
                }
            }
            _ => {}
        }
        self.row = self.row.min(usize::from(ROWS) - 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(pieces: &[&str]) -> Vec<String> {
        let mut screen = Screen::default();
        let show = |piece: &&str| {
            screen.write(piece.as_bytes());
            screen.take()
        };
        pieces.iter().map(show).collect()
    }

    #[test]
    fn only_the_last_drawing_of_a_line_counts() {
        assert_eq!(
            shown(&["\x1b]0;title\x07\x1b[1;31mred\x1b[0m\r\n9%\r100%\r\n"]),
            ["red\n100%\n"]
        );
        assert_eq!(shown(&["你好\x08\x08\x1b[K们"]), ["你们"]);
        assert_eq!(shown(&["a\r\n\x1b[2J\x1b[Hb"]), ["a\nb"]);
    }

    #[test]
    fn a_line_that_grows_is_continued_and_one_that_changes_is_repeated() {
        assert_eq!(shown(&[">>> ", "1\r\n1\r\n>>> ", ""]), [">>> ", "1\n1\n>>> ", ""]);
        let menu = ["Pick:\r\n> a\r\n  b", "\x1b[1A\r\x1b[J  a\r\n> b"];
        assert_eq!(shown(&menu)[1], "\n  a\n> b");
    }

    #[test]
    fn plain_lines_come_out_as_they_went_in_and_noise_leaves_no_control_character() {
        let mut random = fastrand::Rng::with_seed(1);
        let lines: String = (0..300).map(|number| format!("第{number}行\t\n")).collect();
        let (mut screen, mut all, mut rest) = (Screen::default(), String::new(), lines.as_bytes());
        while !rest.is_empty() {
            screen.write(rest.split_off(..random.usize(..900).min(rest.len())).unwrap());
            all += &screen.take();
        }
        assert_eq!(all, lines);

        let parts = [
            "\x1b[", "\x1b", "9", "2", ";", "A", "B", "C", "H", "J", "K", "好", "\n", "\r", "\x7f",
        ];
        for _ in 0..300 {
            let noise: String = (0..30).map(|_| random.choice(parts).unwrap()).collect();
            screen.write(noise.as_bytes());
            assert!(!screen.take().replace(['\n', '\t'], "").contains(char::is_control));
        }
    }
}
