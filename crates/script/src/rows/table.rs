//! A table that has been matched with a script, and checked from its first row to its last.

use std::path::Path;

use deskhand_step::quote;
use deskhand_table::{Options, Row, Sheet};
use deskhand_toolbox::abridge;

use super::classify::{RowClassifier, RowKind, corruption_of};
use super::columns::{Column, ColumnMatcher, normalise_heading};
use super::{MAX_LISTED, list_rows, results};
use crate::Data;
use crate::format::{Params, Spelling, Values};

/// An error here is shown after the file's name.
type Result<T> = std::result::Result<T, String>;

pub(super) struct Table {
    sheet: Sheet,
    pub columns: Vec<Column>,
    /// The indexes of the sheet's rows that are records.
    records: Vec<u32>,
    /// A sentence on each row that was skipped.
    pub remarks: Vec<String>,
}

/// The first few faults, and a count of all.
#[derive(Default)]
pub(super) struct Faults(Vec<String>, usize);

impl Faults {
    pub(super) fn add(&mut self, fault: impl FnOnce() -> String) {
        self.0.extend((self.1 < MAX_LISTED).then(fault));
        self.1 += 1;
    }

    pub(super) fn into_lines(mut self) -> Vec<String> {
        self.0.extend(
            (self.1 > MAX_LISTED).then(|| format!("There are {} more.", self.1 - MAX_LISTED)),
        );
        self.0
    }

    pub(super) fn check(self) -> Result<()> {
        if self.1 == 0 {
            Ok(())
        } else {
            Err(format!("No row was entered.\n{}", self.into_lines().join("\n")))
        }
    }
}

fn in_brief(row: &Row<'_>) -> String {
    abridge(&format!("{:?}", row.texts().collect::<Vec<_>>()), 200)
}

impl Table {
    /// Opens a batch's table, which must have a row to enter.
    pub(super) fn open_batch(
        path: &Path,
        params: &Params,
        data: &Data,
        spelling: Spelling,
    ) -> Result<Self> {
        let matcher = ColumnMatcher(params, data);
        let options = Options { sheet: data.sheet.as_deref(), encoding: data.encoding.as_deref() };
        let sheets = deskhand_table::read(path, options, &|text| matcher.is_heading(text))?;
        let (sheet, header) = choose(sheets, &matcher)?;
        let columns = matcher.columns(&sheet.row(header), &results::OWN_COLUMNS)?;
        let table = Self::new(sheet, header, columns, Some(data), spelling)?;
        let has_rows = table.rows().any(|row| data.includes(row.number));
        match has_rows {
            true => Ok(table),
            false if table.records.is_empty() => {
                Err("It has no row below its header. Add one for each run.".into())
            }
            false => {
                Err("It has no row among those of --rows, which counts as a spreadsheet does."
                    .into())
            }
        }
    }

    /// Checks the rows of `sheet` that are below the one at the index `header`. Only a `batch` has `--rows`.
    pub(super) fn new(
        sheet: Sheet,
        header: usize,
        mut columns: Vec<Column>,
        batch: Option<&Data>,
        spelling: Spelling,
    ) -> Result<Self> {
        let includes = |row| batch.is_none_or(|data| data.includes(row));
        let names = |row| batch.is_some_and(|data| data.names(row));
        let (if_doubtful, if_hidden) = match batch {
            Some(_) => (
                "Delete it, or leave it out with --rows. If it is a record, name it there by itself.",
                "delete them, or leave them out with --rows",
            ),
            None => ("Delete it. If it is a record, run the script with --data.", "delete them"),
        };
        let (mut records, mut remarks, mut faults) =
            (Vec::new(), Faults::default(), Faults::default());
        for row in sheet.rows().take(header) {
            remarks.add(|| format!("Row {} is above the header, and is passed over.", row.number));
        }
        let mut classifier = RowClassifier::under(sheet.row(header), &columns);
        let mut rows = sheet.rows().zip(0..).skip(header + 1).peekable();
        while let Some((row, index)) = rows.next() {
            let number = row.number;
            let is_named = names(number);
            match classifier.classify(&row, rows.peek().map(|(next, _)| next)) {
                RowKind::Other(what) if !is_named => remarks.add(|| format!("Row {number} is {what}, and is passed over.")),
                RowKind::Doubtful(_) if !includes(number) => {}
                RowKind::Doubtful(what) if !is_named => faults.add(|| {
                    format!("Row {number} looks like {what}. {if_doubtful}")
                }),
                // In a workbook, that is only a remark beside the table.
                _ if sheet.name.is_empty() && row.texts().len() > columns.len() => faults.add(|| {
                    format!("Row {number} has more cells than the header's {}. Put a value that holds the separator in quotes.", columns.len())
                }),
                _ if columns.iter().zip(0..).all(|(column, at)| column.param.is_none() || row.text(at).is_empty()) => {
                    remarks.add(|| format!("Row {number} gives no parameter, and is passed over."));
                }
                _ => records.push(index),
            }
        }
        drop(rows);
        for (column, at) in columns.iter_mut().zip(0..) {
            if let Some(param) = &mut column.param {
                let cells = records.iter().map(|&index| sheet.row(index as usize).cell(at));
                param.spelling = param.kind.spelling_of(cells, spelling);
            }
        }
        let table = Self { sheet, columns, records, remarks: remarks.into_lines() };
        let hidden = table.rows().filter(Row::is_hidden).map(|row| row.number);
        let hidden: Vec<_> = hidden.filter(|&row| includes(row) && !names(row)).collect();
        if !hidden.is_empty() {
            faults.add(|| {
                format!("Hidden or filtered out: {}. To enter those too, show them and save the file. Otherwise {if_hidden}.", list_rows(&hidden))
            });
        }
        for row in table.rows().filter(|row| includes(row.number)) {
            table.values(&row).err().into_iter().for_each(|fault| faults.add(|| fault));
        }
        faults.check().map(|()| table)
    }

    pub(super) fn row(&self, index: usize) -> Row<'_> {
        self.sheet.row(self.records[index] as usize)
    }

    pub(super) fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.records.len()).map(|index| self.row(index))
    }

    /// The parameters that the rows give.
    pub(super) fn parameters(&self) -> Vec<String> {
        self.columns.iter().filter_map(|column| Some(column.param.as_ref()?.name.clone())).collect()
    }

    /// The column that gives this parameter, or else has this name.
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let gives_it =
            |column: &Column| column.param.as_ref().is_some_and(|param| param.name == name);
        let all = || self.columns.iter();
        all().position(gives_it).or_else(|| {
            all().position(|column| normalise_heading(&column.name) == normalise_heading(name))
        })
    }

    /// The columns that hold something and give no parameter, unless the user has said so.
    pub(super) fn left_over(&self) -> Vec<&str> {
        let is_left = |&(column, at): &(&Column, usize)| {
            column.param.is_none()
                && !column.is_unused
                && self.rows().any(|row| !row.text(at).is_empty())
        };
        self.columns
            .iter()
            .zip(0..)
            .filter(is_left)
            .map(|(column, _)| column.name.as_str())
            .collect()
    }

    /// The parameters of `row`, as they will be entered.
    pub(super) fn values(&self, row: &Row<'_>) -> Result<Values> {
        let bound = self
            .columns
            .iter()
            .zip(0..)
            .filter_map(|(column, at)| Some((column, column.param.as_ref()?, row.cell(at))));
        bound
            .map(|(column, param, cell)| {
                let value = corruption_of(cell).map_or_else(
                    || param.kind.convert(cell, param.spelling),
                    |why| Err(why.into()),
                );
                value.map(|value| (param.name.clone(), value)).map_err(|why| {
                    let text = if param.is_secret {
                        "the secret".into()
                    } else {
                        quote(&abridge(cell.text, 60))
                    };
                    format!("Row {}, column {}: {text} {why}.", row.number, quote(&column.name))
                })
            })
            .collect()
    }

    /// The cells of `row` that hold no secret, each with its column's name.
    pub(super) fn public_cells<'a>(&'a self, row: &Row<'a>) -> Vec<(&'a str, &'a str)> {
        let is_public = |(column, _): &(&Column, usize)| {
            !column.param.as_ref().is_some_and(|param| param.is_secret)
        };
        self.columns
            .iter()
            .zip(0..)
            .filter(is_public)
            .map(|(column, at)| (column.name.as_str(), row.text(at)))
            .collect()
    }
}

/// The sheet whose header fits the script best, and the index of that header.
fn choose(sheets: Vec<Sheet>, matcher: &ColumnMatcher<'_>) -> Result<(Sheet, usize)> {
    let headers: Vec<_> = sheets.iter().map(|sheet| matcher.find_header(sheet)).collect();
    let Some(best) = headers.iter().flatten().map(|&(_, count)| count).max() else {
        let widest = sheets
            .iter()
            .flat_map(|sheet| sheet.rows().take(MAX_LISTED))
            .rev()
            .max_by_key(|row| row.texts().len());
        return Err(format!(
            "Its header must name parameters of the script, which has {:?}. It holds {}. Rename the columns, or use --map COLUMN=PARAM.",
            matcher.0.keys().collect::<Vec<_>>(),
            widest.as_ref().map_or("nothing".into(), in_brief)
        ));
    };
    let fitting = sheets
        .into_iter()
        .zip(headers)
        .filter_map(|(sheet, header)| Some((sheet, header.filter(|&(_, count)| count == best)?.0)));
    <[_; 1]>::try_from(fitting.collect::<Vec<_>>()).map(|[only]| only).map_err(|all| {
        let names: Vec<_> = all.iter().map(|(sheet, _)| &sheet.name).collect();
        format!("Several of its sheets fit the script: {names:?}. Pick one with --sheet.")
    })
}
