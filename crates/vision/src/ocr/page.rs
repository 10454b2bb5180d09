//! What is recognised in a picture.

use std::ops::Range;

use deskhand_geometry::Rect;

/// The texts and the controls of a picture. Each list is in reading order.
#[derive(Debug, Clone, Default)]
pub struct Page {
    /// Every text, also those in fields and tables.
    pub labels: Vec<Label>,
    /// The input boxes and dropdowns that have a label.
    pub fields: Vec<Field>,
    /// The toggle switches.
    pub switches: Vec<Switch>,
    /// The icons that stand by themselves, and so may be buttons.
    pub icons: Vec<IconButton>,
    /// The tables.
    pub tables: Vec<Table>,
}

/// What a label looks like.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// A text, which may also be a button, a menu or an item of a list.
    #[default]
    Text,
    /// A text after a square box.
    Checkbox,
    /// A text after a ring.
    RadioButton,
    /// The title of a tab.
    Tab,
    /// A button or a link in a table's cell.
    Button,
}

/// One recognised piece of text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Label {
    /// The recognised text.
    pub text: String,
    /// The bounding box of the text's pixels.
    pub bounds: Rect,
    /// What it looks like.
    pub kind: Kind,
    /// Whether its box is ticked, or it is the selected tab or item.
    pub is_on: bool,
    /// Whether it is a control that is drawn much fainter than other text, as a disabled one is.
    pub is_faint: bool,
    /// Whether a character may be wrong, missing or cut off.
    pub is_unsure: bool,
    /// The characters of each part that has a colour of its own, as a link in a sentence does.
    pub links: Vec<Range<usize>>,
    /// The columns of each character.
    pub(super) columns: Vec<Range<i32>>,
    pub(super) background: [u8; 3],
    /// Whether its ink is as blue as a link's.
    pub(super) is_blue: bool,
    /// How far its ink is from its background, or 0 if that was not measured.
    pub(super) strength: u8,
}

impl Label {
    /// A plain text, with no places for its characters.
    pub fn new(text: &str, bounds: Rect) -> Self {
        Self { text: text.into(), bounds, ..Self::default() }
    }

    /// Whether the text ends in a colon, as a field's label does.
    pub fn has_colon(&self) -> bool {
        self.text.ends_with([':', '：'])
    }

    /// The label that some of its characters make, without spaces at the ends. It is `None` if there are none.
    pub fn part(&self, characters: Range<usize>) -> Option<Self> {
        let all = self.text.chars().zip(&self.columns).take(characters.end).skip(characters.start);
        let mut part =
            Self { text: String::new(), columns: Vec::new(), links: Vec::new(), ..*self };
        let mut is_after_space = false;
        for (character, columns) in all {
            if character != ' ' {
                part.push(character, columns.clone(), is_after_space);
            }
            is_after_space = character == ' ';
        }
        let (x, right) = (part.columns.first()?.start, part.columns.last()?.end);
        Some(Self { bounds: Rect { x, width: (right - x).max(1), ..self.bounds }, ..part })
    }

    /// The part of it whose characters have their middles in `columns`.
    pub(super) fn within(&self, columns: Range<i32>) -> Option<Self> {
        if columns.start <= self.bounds.x && self.bounds.right() <= columns.end {
            return Some(self.clone());
        }
        let before = |x: i32| self.columns.partition_point(|own| own.start.midpoint(own.end) < x);
        self.part(before(columns.start)..before(columns.end))
    }

    /// The same label, moved right and down.
    pub(super) fn shifted(&self, right: i32, down: i32) -> Self {
        let columns = self.columns.iter().map(|own| own.start + right..own.end + right).collect();
        Self { bounds: self.bounds.shift(right, down), columns, ..self.clone() }
    }

    /// Adds the text that follows it on its line, after a space.
    pub(super) fn append(&mut self, next: Self) {
        let start = self.columns.len() + 1;
        for (at, (character, columns)) in next.text.chars().zip(next.columns).enumerate() {
            self.push(character, columns, at == 0);
        }
        self.links.extend(next.links.iter().map(|link| link.start + start..link.end + start));
        (self.bounds, self.is_unsure) =
            (self.bounds.union(next.bounds), self.is_unsure || next.is_unsure);
    }

    /// Adds a character that is drawn in `columns`.
    pub(super) fn push(&mut self, character: char, columns: Range<i32>, is_after_space: bool) {
        if let Some(last) = self.columns.last().filter(|_| is_after_space) {
            self.columns.push(last.end..columns.start);
            self.text.push(' ');
        }
        self.columns.push(columns);
        self.text.push(character);
    }
}

/// An input box or a dropdown.
#[derive(Debug, Clone)]
pub struct Field {
    /// The label beside or above the box.
    pub label: Label,
    /// The box's interior.
    pub bounds: Rect,
    /// The text in the box.
    pub value: String,
    /// Whether that text may be misread.
    pub is_unsure: bool,
    /// Whether the box ends with an arrow that points down.
    pub is_dropdown: bool,
}

/// A knob that slides in a rounded track.
#[derive(Debug, Clone)]
pub struct Switch {
    /// The text that is level with it, which may be empty.
    pub name: String,
    /// Where that text is.
    pub label: Option<Rect>,
    /// The track.
    pub bounds: Rect,
    /// Whether the knob is at the right.
    pub is_on: bool,
}

/// An icon with no label.
#[derive(Debug, Clone, Default)]
pub struct IconButton {
    /// The bounding box of its pixels.
    pub bounds: Rect,
    /// What it seems to stand for, such as `save`.
    pub guess: Option<String>,
    /// The character that it also looks like, such as `+`.
    pub sign: Option<String>,
}

/// Rows of text under a row of headings.
#[derive(Debug, Clone)]
pub struct Table {
    /// The area of the headings and the rows.
    pub bounds: Rect,
    /// The headings, one for each column.
    pub header: Vec<Cell>,
    /// The rows that show, each with a cell for every column.
    pub rows: Vec<TableRow>,
    /// Whether its frame holds more, which could not be read as rows.
    pub has_unread_rows: bool,
    /// Whether there is no room for another row, so that more may be scrolled out of view.
    pub is_full: bool,
}

/// A row of a table.
#[derive(Debug, Clone)]
pub struct TableRow {
    /// Its area.
    pub bounds: Rect,
    /// Whether it is highlighted.
    pub is_selected: bool,
    /// Its cells, from the left.
    pub cells: Vec<Cell>,
}

/// A cell of a table.
#[derive(Debug, Clone, Default)]
pub struct Cell {
    /// Its area.
    pub bounds: Rect,
    /// The texts in it, of which most cells have one.
    pub labels: Vec<Label>,
    /// The icons in it.
    pub icons: Vec<IconButton>,
    /// Whether its text may be misread or cut off.
    pub is_unsure: bool,
}

impl Cell {
    /// Its texts, joined by spaces.
    pub fn text(&self) -> String {
        self.labels.iter().map(|label| label.text.as_str()).collect::<Vec<_>>().join(" ")
    }
}
