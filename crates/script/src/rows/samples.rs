//! Finds a script's defaults in a table. Those of a recording are the row that the user entered, so they show which
//! row that was, and which column is for which parameter.

use std::collections::HashMap;

use deskhand_table::{Cell, Row, date};

use super::columns::normalise_heading;
use super::identity::meaning;
use super::table::Table;
use crate::format::{Kind, Param, Params, Spelling, Type};

/// Columns are guessed from this many rows.
const MAX_ROWS: usize = 200;
/// A row that differs in one value, as after a slip in the recording, still counts if it has this many equal ones.
const LEAST_EQUAL: usize = 3;

/// A parameter's default.
struct Sample {
    kind: Type,
    /// What the app gets, in the form that is the same for each spelling.
    meaning: String,
}

impl Sample {
    fn of(param: &Param) -> Option<Self> {
        let (kind, default) = (Type::of(param).ok()?, param.default.as_deref()?);
        let entered = kind.convert_given(default, Spelling::default()).ok()?;
        (!entered.is_empty()).then(|| Self { kind, meaning: meaning(entered.as_str().into()) })
    }

    fn is_in(&self, cell: Cell<'_>, spelling: Spelling) -> bool {
        self.kind
            .convert(cell, spelling)
            .is_ok_and(|entered| meaning(entered.as_str().into()) == self.meaning)
    }
}

/// The number of the first row whose values are the script's defaults. If there is none, one value may differ, provided
/// that [`LEAST_EQUAL`] others are equal.
pub(super) fn sample_row(table: &Table, params: &Params) -> Option<u64> {
    let bound =
        table.columns.iter().zip(0..).filter_map(|(column, at)| Some((column.param.as_ref()?, at)));
    let samples = bound
        .filter(|(param, _)| !param.is_secret)
        .map(|(param, at)| Some((Sample::of(params.get(&param.name)?)?, param.spelling, at)));
    let samples = samples.collect::<Option<Vec<_>>>().filter(|samples| !samples.is_empty())?;
    let differences = |row: &Row<'_>| {
        samples
            .iter()
            .filter(|(sample, spelling, at)| !sample.is_in(row.cell(*at), *spelling))
            .count()
    };
    let nearest = table.rows().min_by_key(differences)?;
    (differences(&nearest) <= usize::from(samples.len() > LEAST_EQUAL)).then_some(nearest.number)
}

/// Guesses a column for each parameter that has none, and returns their names by the columns' indexes. A column is taken
/// if it alone has the default in the row that has the most of them, or else if its heading alone holds the name,
/// or if it alone holds a date that is wanted.
pub(super) fn likely_parameters(table: &Table, params: &Params) -> HashMap<usize, String> {
    let (given, header) = (table.parameters(), table.sheet.row(table.header));
    let open: Vec<_> =
        params.iter().filter(|(name, param)| !param.secret && !given.contains(*name)).collect();
    let free = || {
        (0..table.columns.len()).filter(|&at| {
            let column = &table.columns[at];
            column.param.is_none() && !column.is_unused && !header.text(at).is_empty()
        })
    };
    let samples: Vec<_> =
        open.iter().filter_map(|(name, param)| Some((*name, Sample::of(param)?))).collect();
    let by_row = table.rows().take(MAX_ROWS).map(|row| {
        let column = |sample: &Sample| {
            only(free().filter(|&at| sample.is_in(row.cell(at), Spelling::default())))
        };
        let found =
            samples.iter().filter_map(|(name, sample)| Some((column(sample)?, (*name).clone())));
        found.collect::<HashMap<_, _>>()
    });
    // One equal value may be chance.
    let mut likely =
        by_row.max_by_key(HashMap::len).filter(|found| found.len() > 1).unwrap_or_default();
    for (name, param) in open {
        let wanted = normalise_heading(name);
        let holds_name = |at: &usize| {
            !likely.contains_key(at) && normalise_heading(header.text(*at)).contains(&wanted)
        };
        let holds_date = |at: &usize| {
            let first = table.rows().next().map(|row| row.cell(*at));
            !likely.contains_key(at)
                && first.is_some_and(|cell| {
                    cell.text.contains(['-', '/', '年']) && !date::readings(cell).is_empty()
                })
        };
        let by_name = only(free().filter(holds_name)).filter(|_| wanted.len() > 2);
        let by_type = || only(free().filter(holds_date)).filter(|_| param.kind == Some(Kind::Date));
        if let Some(at) =
            by_name.or_else(by_type).filter(|_| !likely.values().any(|taken| taken == name))
        {
            likely.insert(at, name.clone());
        }
    }
    likely
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Data;
    use crate::format::Script;

    const SCRIPT: &str = "---
params:
  payee: { default: Ann }
  memo: { default: Rent }
  amount: { default: \"12.50\", type: number }
  date: { default: \"2026-01-31\", type: date }
---
## Steps
1. [key:enter]
";

    /// The sample row of a CSV file with these lines, of which the first is row 1.
    fn sample_row_in(lines: &[&str]) -> Option<u64> {
        let params = Script::parse("a.md".as_ref(), SCRIPT.into()).front_matter.params;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        std::fs::write(&path, lines.join("\n")).unwrap();
        let table = Table::open_batch(&path, &params, &Data::default(), Spelling::default());
        sample_row(&table.unwrap(), &params)
    }

    #[test]
    fn the_recorded_row_is_found_in_any_spelling_and_with_one_slip() {
        let header = "payee,memo,amount,date";
        let same = "ann,Rent,12.5,2026/1/31";
        let one_slip = "Ann,Rnet,12.50,2026-01-31";
        let two_slips = "Ann,Rnet,13.50,2026-01-31";
        assert_eq!(sample_row_in(&[header, one_slip, same, same]), Some(3));
        assert_eq!(sample_row_in(&[header, two_slips, one_slip]), Some(3));
        assert_eq!(sample_row_in(&[header, two_slips]), None);
    }

    #[test]
    fn a_table_of_three_columns_must_match_in_all() {
        let header = "payee,memo,amount";
        assert_eq!(sample_row_in(&[header, "Ann,Rent,12.50"]), Some(2));
        assert_eq!(sample_row_in(&[header, "Ann,Rnet,12.50"]), None);
    }
}
