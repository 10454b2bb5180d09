//! A list to pick from with the arrow keys, which typing narrows.

use deskhand_session::{Choice, Choices};
use deskhand_toolbox::tr;

use crate::terminal::line::{Line, paint_wrapped};
use crate::terminal::{BOLD, CYAN, DIM, PLAIN, Size};

const MAX_ROWS: usize = 10;

pub struct Picker {
    choices: Choices,
    filter: String,
    /// The position among the choices that match the filter.
    selected: usize,
}

impl Picker {
    pub fn new(choices: Choices) -> Self {
        let selected = choices.items.iter().position(|choice| choice.is_current).unwrap_or(0);
        Self { choices, filter: String::new(), selected }
    }

    pub fn set_filter(&mut self, filter: &str) {
        let filter = filter.to_lowercase();
        if filter != self.filter {
            (self.filter, self.selected) = (filter, 0);
        }
    }

    /// The choices that hold every word of the filter. A command is no filter.
    fn matches(&self) -> Vec<&Choice> {
        let is_match = |choice: &&Choice| {
            let text = format!("{} {}", choice.label, choice.detail).to_lowercase();
            !self.filter.starts_with('/')
                && self.filter.split_whitespace().all(|word| text.contains(word))
        };
        self.choices.items.iter().filter(is_match).collect()
    }

    /// Moves the selection by `steps`, and around at the ends.
    pub fn select(&mut self, steps: isize) {
        let count = self.matches().len().max(1);
        self.selected = (self.selected + count).saturating_add_signed(steps) % count;
    }

    pub fn selection(&self) -> Option<&Choice> {
        self.matches().get(self.selected).copied()
    }

    pub fn draw(&self, Size { width, height }: Size) -> String {
        let (matches, rows) = (self.matches(), (height / 3).clamp(1, MAX_ROWS));
        if matches.is_empty() {
            return paint_wrapped(
                DIM,
                &tr!("Nothing matches. Enter sends this, and Esc closes the list."),
                width,
            );
        }
        let first = self.selected.saturating_sub(rows / 2).min(matches.len().saturating_sub(rows));
        let shown = &matches[first..matches.len().min(first + rows)];
        let widest = |text: fn(&Choice) -> &str| {
            shown.iter().map(|choice| Line::new(PLAIN, text(choice)).width()).max().unwrap_or(0)
        };
        // The labels give way to the details, but keep half of the screen.
        let room = width.saturating_sub(widest(|choice| &choice.detail) + 3).max(width / 2);
        let column = (widest(|choice| &choice.label) + 2).min(room);
        let draw = |(choice, at): (&&Choice, usize)| {
            let (style, mark) =
                if at == self.selected { (CYAN.bold(), "> ") } else { (PLAIN, "  ") };
            let label = Line::new(style, mark).with(style, &choice.label).clip(column);
            let gap = " ".repeat(column.saturating_sub(label.width()) + 2);
            format!("{}\n", label.with(DIM, &(gap + &choice.detail)).clip(width))
        };
        let place = format!("  {}/{}", self.selected + 1, matches.len());
        let title = Line::new(BOLD, &self.choices.title).with(DIM, &place);
        let keys = Line::new(DIM, &tr!("↑↓ moves, Enter picks, Esc closes. Type to search."));
        let list: String = shown.iter().zip(first..).map(draw).collect();
        let no_margin = Line::default();
        format!("{}{list}{}\n", title.hang(&no_margin, &no_margin, width), keys.clip(width))
    }
}
