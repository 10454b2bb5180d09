//! A table that has been matched with a script, and checked from its first row to its last.

use std::path::Path;

use deskhand_table::{Options, Row, Sheet};
use deskhand_toolbox::abridge;

use super::classify::{RowClassifier, RowKind, corruption_of};
use super::columns::{Column, ColumnMatcher, normalise_heading};
use super::fault::{Fault, OtherRow, RowFault, describe_faults, describe_passed_over};
use super::{MAX_LISTED, results};
use crate::Data;
use crate::format::{Params, Spelling, Values};

pub(super) struct Table {
    pub sheet: Sheet,
    /// The index of the header among the sheet's rows.
    pub header: usize,
    pub columns: Vec<Column>,
    /// The indexes of the sheet's rows that are records.
    records: Vec<u32>,
    /// The rows that are no records, by their numbers.
    pub passed_over: Vec<(u64, OtherRow)>,
    pub faults: Vec<Fault>,
    pub row_faults: Vec<(u64, RowFault)>,
}

fn in_brief(row: &Row<'_>) -> String {
    abridge(&format!("{:?}", row.texts().collect::<Vec<_>>()), 200)
}

impl Table {
    /// Opens a batch's table. It fails only if there is nothing to show; [`Self::check`] reports any other fault.
    pub(super) fn open_batch(
        path: &Path,
        params: &Params,
        data: &Data,
        spelling: Spelling,
    ) -> Result<Self, Fault> {
        let matcher = ColumnMatcher { params, map: &data.map };
        let options = Options { sheet: data.sheet.as_deref(), encoding: data.encoding.as_deref() };
        let sheets = deskhand_table::read(path, options, &|text| matcher.is_heading(text))?;
        let (sheet, header, doubt) = choose(sheets, &matcher)?;
        let (columns, mismatches) = matcher.columns(&sheet.row(header), &results::OWN_COLUMNS);
        let mut table = Self::new(sheet, header, columns, Some(data), spelling);
        table.faults.extend(doubt.into_iter().chain(mismatches));
        if table.row_faults.is_empty() && !table.rows().any(|row| data.includes(row.number)) {
            let is_empty = table.records.is_empty();
            table.faults.push(if is_empty { Fault::NoRows } else { Fault::NoSelectedRows });
        }
        Ok(table)
    }

    /// Finds the records of `sheet` below the row at the index `header`, and their faults. Only a `batch` selects rows.
    pub(super) fn new(
        sheet: Sheet,
        header: usize,
        mut columns: Vec<Column>,
        batch: Option<&Data>,
        spelling: Spelling,
    ) -> Self {
        let includes = |row| batch.is_none_or(|data| data.includes(row));
        let names = |row| batch.is_some_and(|data| data.names(row));
        let (mut records, mut row_faults) = (Vec::new(), Vec::new());
        let mut passed_over: Vec<_> =
            sheet.rows().take(header).map(|row| (row.number, OtherRow::Title)).collect();
        let used: Vec<_> = (0..columns.len()).filter(|&at| columns[at].param.is_some()).collect();
        let mut classifier = RowClassifier::under(sheet.row(header), &columns);
        let mut rows = sheet.rows().zip(0..).skip(header + 1).peekable();
        while let Some((row, index)) = rows.next() {
            let number = row.number;
            let is_named = names(number);
            match classifier.classify(&row, rows.peek().map(|(next, _)| next)) {
                RowKind::Other(what) if !is_named => passed_over.push((number, what)),
                RowKind::Doubtful(what) if !is_named => {
                    row_faults
                        .extend(includes(number).then_some((number, RowFault::Doubtful(what))));
                }
                // In a workbook, that is only a remark beside the table.
                _ if sheet.name.is_empty() && row.texts().len() > columns.len() => {
                    let fault = (number, RowFault::ExtraCells(columns.len()));
                    row_faults.extend(includes(number).then_some(fault));
                }
                _ if !used.is_empty() && used.iter().all(|&at| row.text(at).is_empty()) => {
                    passed_over.push((number, OtherRow::Empty));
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
        let table = Self {
            sheet,
            header,
            columns,
            records,
            passed_over,
            faults: Vec::new(),
            row_faults: Vec::new(),
        };
        for row in table.rows().filter(|row| includes(row.number)) {
            let hidden = (row.is_hidden() && !names(row.number)).then_some(RowFault::Hidden);
            let faults = hidden.into_iter().chain(table.each_value(&row).filter_map(Result::err));
            row_faults.extend(faults.map(|fault| (row.number, fault)));
        }
        Self { row_faults, ..table }
    }

    /// Fails if the table has a fault. The error is shown after the file's name.
    pub(super) fn check(&self, is_batch: bool) -> Result<(), String> {
        match self.faults.first() {
            Some(fault) => Err(fault.to_string()),
            None if self.row_faults.is_empty() => Ok(()),
            None => Err(describe_faults(&self.row_faults, is_batch)),
        }
    }

    /// A sentence on each of the first few rows that are passed over.
    pub(super) fn remarks(&self) -> Vec<String> {
        describe_passed_over(&self.passed_over)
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

    /// Each parameter that `row` gives, with its value as it will be entered.
    fn each_value(
        &self,
        row: &Row<'_>,
    ) -> impl Iterator<Item = Result<(String, String), RowFault>> {
        self.columns.iter().zip(0..).filter_map(|(column, at)| {
            let (param, cell) = (column.param.as_ref()?, row.cell(at));
            let value =
                corruption_of(cell).map_or_else(|| param.kind.convert(cell, param.spelling), Err);
            Some(value.map(|value| (param.name.clone(), value)).map_err(|why| RowFault::Cell {
                column: column.name.clone(),
                text: (!param.is_secret).then(|| abridge(cell.text, 60)),
                why,
            }))
        })
    }

    /// The parameters of `row`, as they will be entered.
    pub(super) fn values(&self, row: &Row<'_>) -> Result<Values, String> {
        self.each_value(row)
            .collect::<Result<_, _>>()
            .map_err(|fault| fault.describe(row.number, true))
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

/// The sheet whose header fits the script best, and the index of that header. The fault says why they are only a guess.
fn choose(
    mut sheets: Vec<Sheet>,
    matcher: &ColumnMatcher<'_>,
) -> Result<(Sheet, usize, Option<Fault>), Fault> {
    let headers: Vec<_> = sheets.iter().map(|sheet| matcher.find_header(sheet)).collect();
    let best = headers.iter().flatten().map(|&(_, count)| count).max();
    let fitting = headers
        .iter()
        .enumerate()
        .filter_map(|(at, header)| Some((at, header.filter(|&(_, count)| Some(count) == best)?.0)));
    let fitting: Vec<_> = fitting.collect();
    if let Some(&(at, header)) = fitting.first() {
        let names = || fitting.iter().map(|&(at, _)| sheets[at].name.clone()).collect();
        let doubt = (fitting.len() > 1).then(|| Fault::SeveralSheets(names()));
        return Ok((sheets.swap_remove(at), header, doubt));
    }
    let tops = sheets.iter().enumerate().flat_map(|(at, sheet)| {
        (0..sheet.rows().len().min(MAX_LISTED)).map(move |index| (at, index))
    });
    let widest = tops.rev().max_by_key(|&(at, index)| sheets[at].row(index).texts().len());
    let fault = Fault::NoHeader {
        parameters: matcher.params.keys().cloned().collect(),
        found: widest.map_or("nothing".into(), |(at, index)| in_brief(&sheets[at].row(index))),
    };
    match widest {
        Some((at, header)) => Ok((sheets.swap_remove(at), header, Some(fault))),
        None => Err(fault),
    }
}
