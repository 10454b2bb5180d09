//! A table as a batch would take it: its match with the script, its faults, and what has become of each row.

use std::collections::HashMap;

use deskhand_table::Row;
use deskhand_toolbox::{Call, MASK, RowStatus};

use super::fault::{Fault, OtherRow, RowFault};
use super::results::{OWN_COLUMNS, text_in};
use super::{Input, Rows, columns, samples};
use crate::{Problem, Result};

/// A column's conversion is looked for in this many rows.
const SAMPLE_ROWS: usize = 20;

/// A table as a batch would take it.
#[derive(Debug, Default)]
pub struct TablePreview {
    /// The names of a workbook's sheets.
    pub sheets: Vec<String>,
    /// The sheet that is shown. A CSV file's has no name.
    pub sheet: String,
    /// Its columns.
    pub columns: Vec<PreviewColumn>,
    /// The names of what the script reads from the app in each row.
    pub outputs: Vec<String>,
    /// Whether the script names its rows by a key.
    pub has_key: bool,
    /// The faults of the table as a whole. While there are any, the rows' states are not known.
    pub faults: Vec<Fault>,
    /// The row whose values are the script's own, or nearly so. That of a recording was entered by hand, while it was recorded.
    pub sample_row: Option<u64>,
    /// The rows below the header.
    pub rows: Vec<PreviewRow>,
}

/// A column of a [`TablePreview`].
#[derive(Debug)]
pub struct PreviewColumn {
    /// Its heading, by which [`Data::map`](crate::Data::map) names it.
    pub heading: String,
    /// A name that no other column has, by which a [`RowFault`] names it.
    pub name: String,
    /// The parameter that it gives.
    pub parameter: Option<String>,
    /// The parameter that it seems to be for, if it gives none.
    pub likely_parameter: Option<String>,
    /// The text of its first cell that the app gets in another form, and that form.
    pub conversion: Option<(String, String)>,
}

/// A row of a [`TablePreview`].
#[derive(Debug)]
pub struct PreviewRow {
    /// Its number in a spreadsheet.
    pub number: u64,
    /// A text for each column, and then one for each output.
    pub cells: Vec<String>,
    /// What becomes of it.
    pub state: RowState,
}

/// What becomes of a row.
#[derive(Debug)]
pub enum RowState {
    /// No run has tried it.
    Waiting,
    /// It keeps the batch from starting.
    Faulty(Vec<RowFault>),
    /// It is no record.
    PassedOver(OtherRow),
    /// The request leaves it out.
    LeftOut,
    /// A run has tried it.
    Tried(RowOutcome),
}

/// How the last attempt at a row ended.
#[derive(Debug)]
pub struct RowOutcome {
    /// Its status.
    pub status: RowStatus,
    /// The text of the results file.
    pub detail: String,
    /// Why it went wrong.
    pub problem: Option<Box<Problem>>,
    /// The name of the table from which it was tried, without its extension, if that is another one.
    pub other_table: Option<String>,
    /// Whether its key was entered with other values than the row now has.
    pub has_changed: bool,
}

impl From<RowStatus> for RowOutcome {
    fn from(status: RowStatus) -> Self {
        Self { status, detail: String::new(), problem: None, other_table: None, has_changed: false }
    }
}

impl Rows {
    /// Reads a table, whatever its faults. It takes no lock and writes nothing.
    pub(crate) async fn preview(mut input: Input<'_>, call: &Call<'_>) -> Result<TablePreview> {
        input.data.is_dry_run = true;
        let (path, plan) = (input.path.clone(), input.plan);
        let sheets = tokio::task::spawn_blocking(move || deskhand_table::sheet_names(&path).ok());
        let sheets = sheets.await.ok().flatten().unwrap_or_default();
        let mut rows = match input.read().await? {
            Ok(mut source) => {
                let identities = source.identities(&input.data);
                Self::with_source(source, identities, &input, call)?
            }
            Err(fault) => {
                let sheet = input.data.sheet.unwrap_or_default();
                return Ok(TablePreview {
                    sheets,
                    sheet,
                    faults: vec![fault],
                    ..TablePreview::default()
                });
            }
        };
        let mut faults = rows.source.table.faults.clone();
        // Leaving out every row is no fault of the table.
        faults.retain(|fault| *fault != Fault::NoSelectedRows);
        faults.extend(rows.change_of_identity(call).filter(|_| faults.is_empty()));
        if faults.is_empty() {
            rows.reconcile(call)?;
        }
        let table = &rows.source.table;
        let headings = table.sheet.row(table.header).texts();
        let params = &plan.script.front_matter.params;
        let mut likely = samples::likely_parameters(table, params);
        let columns = table.columns.iter().zip(headings).zip(0..).map(|((column, heading), at)| {
            PreviewColumn {
                heading: heading.into(),
                name: column.name.clone(),
                parameter: column.param.as_ref().map(|param| param.name.clone()),
                likely_parameter: likely.remove(&at),
                conversion: column.param.as_ref().filter(|param| !param.is_secret).and_then(
                    |param| {
                        table.rows().take(SAMPLE_ROWS).map(|row| row.cell(at)).find_map(|cell| {
                            let entered = param.kind.convert(cell, param.spelling).ok()?;
                            (entered != cell.text).then(|| (cell.text.into(), entered))
                        })
                    },
                ),
            }
        });
        Ok(TablePreview {
            sheets,
            sheet: table.sheet.name.clone(),
            columns: columns.collect(),
            outputs: rows.outputs.clone(),
            has_key: !rows.source.key.is_empty(),
            faults,
            sample_row: samples::sample_row(table, params),
            rows: rows.preview_rows(&plan.script.name()),
        })
    }

    fn preview_rows(&self, script: &str) -> Vec<PreviewRow> {
        let table = &self.source.table;
        let mut faults = HashMap::<_, Vec<_>>::new();
        for (number, fault) in &table.row_faults {
            faults.entry(*number).or_default().push(fault.clone());
        }
        let passed_over: HashMap<_, _> = table.passed_over.iter().copied().collect();
        let paired = self.identities.iter().take(self.attempt_ids.len());
        let indexes: HashMap<_, _> =
            paired.zip(0..).map(|((number, _), index)| (*number, index)).collect();
        // An attempt keeps an output under a name that no column has.
        let public = table.public_cells(&table.sheet.row(table.header));
        let names =
            public.iter().map(|(name, _)| *name).chain(self.outputs.iter().map(String::as_str));
        let outputs = columns::unique(names, &OWN_COLUMNS).split_off(public.len());
        let preview = |row: Row<'_>| {
            let (number, index) = (row.number, indexes.get(&row.number).copied());
            let own = table.columns.iter().zip(0..).map(|(column, at)| match &column.param {
                Some(param) if param.is_secret => MASK,
                _ => row.text(at),
            });
            let attempt =
                index.filter(|_| !outputs.is_empty()).and_then(|index| self.attempt_of(index));
            let recorded = attempt.map(|attempt| attempt.cells()).unwrap_or_default();
            let cells = own.chain(outputs.iter().map(|name| text_in(&recorded, name)));
            let state = (faults.remove(&number).map(RowState::Faulty))
                .or_else(|| passed_over.get(&number).copied().map(RowState::PassedOver))
                .or_else(|| (!self.data.includes(number)).then_some(RowState::LeftOut))
                .or_else(|| self.row_outcome(index?, script).map(RowState::Tried));
            PreviewRow {
                number,
                cells: cells.map(String::from).collect(),
                state: state.unwrap_or(RowState::Waiting),
            }
        };
        table.sheet.rows().skip(table.header + 1).map(preview).collect()
    }

    fn row_outcome(&self, index: usize, script: &str) -> Option<RowOutcome> {
        let (status, content) = self.outcome_of(index)?;
        let has_changed = !self.source.key.is_empty()
            && status == RowStatus::Done
            && content != self.identities[index].1.content;
        let outcome = RowOutcome { has_changed, ..status.into() };
        Some(match self.attempt_of(index).filter(|attempt| attempt.status() == status) {
            Some(own) => {
                RowOutcome { detail: own.detail.clone(), problem: own.problem.clone(), ..outcome }
            }
            None => {
                let file = self.other_attempts.get(&index)?.results.file_name()?.to_string_lossy();
                let table = file
                    .rsplit_once(&format!(".{script}.results."))
                    .map_or(&*file, |(table, _)| table);
                RowOutcome { other_table: Some(table.into()), ..outcome }
            }
        })
    }
}
