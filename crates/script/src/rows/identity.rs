//! The hashes by which a row is recognised from one run to the next.

use std::collections::BTreeMap;

use deskhand_table::{Cell, date, number};
use ring::digest;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Identity {
    /// The hash of the texts that identify the row.
    pub exact: u64,
    /// The hash of what those texts mean, which is the same after a spreadsheet saves 11.50 as 11.5.
    pub loose: u64,
    /// The hash of what all the row's values mean, whether or not they identify it.
    pub content: u64,
}

pub(super) fn hash<T: AsRef<[u8]>>(texts: impl IntoIterator<Item = T>) -> u64 {
    let mut hash = digest::Context::new(&digest::SHA256);
    for text in texts {
        hash.update(text.as_ref());
        hash.update(&[0]);
    }
    hash.finish().as_ref().iter().take(8).fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

/// Returns a canonical form, which is the same for each spelling that a spreadsheet may give `cell`.
pub(super) fn meaning(cell: Cell<'_>) -> String {
    if !cell.text.contains(|c: char| c.is_ascii_digit()) {
        return cell.text.to_lowercase();
    }
    // A spreadsheet may add or drop a currency's sign, but not its code.
    if let Some((_, number)) = number::readings(cell).first()
        && !cell.text.contains(|c: char| c.is_ascii_alphabetic())
    {
        return number.shortest();
    }
    match date::readings(cell).first() {
        // A spreadsheet may have swapped the day and the month.
        Some((_, date)) => format!(
            "{} {} {}",
            date.year(),
            date.month().min(date.day()),
            date.month().max(date.day())
        ),
        None => cell.text.to_lowercase(),
    }
}

impl Identity {
    /// `key` holds the cells that identify the row. Without it, all its `values` do.
    pub(super) fn of(
        values: &BTreeMap<&str, Cell<'_>>,
        key: Option<&BTreeMap<&str, Cell<'_>>>,
    ) -> Self {
        let by = |cells: &BTreeMap<&str, Cell<'_>>, text: fn(Cell<'_>) -> String| {
            hash(cells.iter().flat_map(|(&name, &cell)| [name.to_owned(), text(cell)]))
        };
        let content = by(values, meaning);
        Self {
            exact: by(key.unwrap_or(values), |cell| cell.text.into()),
            loose: key.map_or(content, |key| by(key, meaning)),
            content,
        }
    }
}
