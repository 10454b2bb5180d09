//! A table of values, for one run of a script per row. It is read a row at a time.

mod results;
mod table;

use std::path::Path;

use csv::StringRecord;
use deskhand_toolbox::Call;
pub(crate) use results::Status;
use results::{Key, Results};
use table::Table;

use crate::format::Hint;
use crate::plan::Plan;
use crate::values::Values;
use crate::{Result, invalid};

/// How many rows a report names.
const FEW: usize = 10;

pub(crate) struct Rows {
    table: Table,
    results: Results,
    /// For each column, the parameter that it gives and whether that is secret.
    columns: Vec<Option<(String, bool)>>,
    /// The parameters that the script reads from the screen.
    outputs: Vec<String>,
    /// The row under way, by its number in a spreadsheet.
    pub current: u64,
    done: u64,
    skipped: u64,
    failed: Tally,
    interrupted: Tally,
}

/// A count of rows, and the first few of them.
#[derive(Default)]
struct Tally(u64, Vec<u64>);

impl Tally {
    fn add(&mut self, row: u64) {
        self.0 += 1;
        self.1.extend((self.1.len() < FEW).then_some(row));
    }

    fn rows(&self) -> String {
        let more = if self.0 > FEW as u64 { ", …" } else { "" };
        let numbers = self.1.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
        format!("row{} {numbers}{more}", if self.0 == 1 { "" } else { "s" })
    }
}

/// A column's name and a parameter's match but for case, and spaces for `_`.
fn is_same_name(column: &str, key: &str) -> bool {
    let plain = |name: &str| name.trim().to_lowercase().replace([' ', '-'], "_");
    plain(column) == plain(key)
}

impl Rows {
    /// Checks the whole file, and reads what earlier runs got done.
    pub(crate) fn open(path: &Path, plan: &Plan, call: &Call<'_>) -> Result<Self> {
        let params = &plan.script.front.params;
        let param_of = |column: &str| {
            params
                .iter()
                .find(|(key, _)| *key == column)
                .or_else(|| params.iter().find(|(key, _)| is_same_name(column, key)))
        };
        let open = || Table::open(path, |column| param_of(column).is_some());
        let mut table = open()?;
        let columns: Vec<_> = table
            .header
            .iter()
            .map(|column| param_of(column).map(|(key, param)| (key.clone(), param.secret)))
            .collect();
        let given: Vec<_> = columns.iter().flatten().map(|(key, _)| key).collect();
        if let Some((_, key)) =
            given.iter().enumerate().find(|(index, key)| given[..*index].contains(key))
        {
            return invalid(format!("{} has two columns for `{key}`. Remove one.", path.display()));
        }
        if given.is_empty() {
            let (header, keys) =
                (table.header.iter().collect::<Vec<_>>(), params.keys().collect::<Vec<_>>());
            let header = deskhand_toolbox::abridge(&format!("{header:?}"), 200);
            return invalid(format!(
                "The first row of {} must name parameters of the script, which has {keys:?}. It holds {header}.",
                path.display()
            ));
        }
        let mut count = 0;
        while table.next()?.is_some() {
            count += 1;
        }
        if count == 0 {
            return invalid(format!(
                "{} has no row below its header. Add one for each run.",
                path.display()
            ));
        }
        let mut outputs = Vec::new();
        for op in plan.ops.iter().filter(|op| op.script.path == plan.script.path) {
            if let Some(Hint::Read(_, name)) = op
                .hint()
                .filter(|hint| !matches!(hint, Hint::Read(_, name) if outputs.contains(name)))
            {
                outputs.push(name.clone());
            }
        }
        let file = path.with_extension(format!("{}.results.csv", plan.script.name()));
        call.rules().check_path(&file)?;
        let names = shown(&columns, &table.header).chain(outputs.iter().map(String::as_str));
        let results = Results::open(&file, names)?;
        let (failed, interrupted) = Default::default();
        Ok(Self {
            table: open()?,
            results,
            columns,
            outputs,
            current: 0,
            done: 0,
            skipped: 0,
            failed,
            interrupted,
        })
    }

    /// The parameters that the rows give.
    pub(crate) fn parameters(&self) -> Vec<String> {
        self.columns.iter().flatten().map(|(key, _)| key.clone()).collect()
    }

    /// Notes on disk that the next unfinished row is under way, and returns its values.
    pub(crate) fn begin(&mut self) -> Result<Option<Values>> {
        while let Some((row, record)) = self.table.next()? {
            let cells = || {
                self.columns
                    .iter()
                    .zip(&record)
                    .filter_map(|(column, cell)| Some((column.as_ref()?, cell)))
            };
            let key = Key::of(shown(&self.columns, &record));
            match self.results.take_earlier(key) {
                Some(Status::Done) => self.skipped += 1,
                Some(_) => self.interrupted.add(row),
                None => {
                    self.current = row;
                    self.results.begin(row, key, shown(&self.columns, &record))?;
                    return Ok(Some(
                        cells().map(|((key, _), cell)| (key.clone(), cell.into())).collect(),
                    ));
                }
            }
        }
        Ok(None)
    }

    /// Writes how the row under way ended. `values` holds what it read.
    pub(crate) fn end(&mut self, status: Status, detail: &str, values: &Values) -> Result<()> {
        match status {
            Status::Done => self.done += 1,
            _ => self.failed.add(self.current),
        }
        self.results.end(
            status,
            detail,
            self.outputs.iter().map(|name| values.get(name).map_or("", String::as_str)),
        )
    }

    pub(crate) fn is_flawless(&self) -> bool {
        self.failed.0 + self.interrupted.0 == 0
    }

    pub(crate) fn report(&self, call: &Call<'_>) -> String {
        let file = call.workspace().show(&self.results.path);
        let mut lines = vec![format!("Rows done: {}. The results are in {file}.", self.done)];
        if self.skipped > 0 {
            lines.push(format!(
                "Rows done earlier, and not repeated: {}. Remove {file} to run them again.",
                self.skipped
            ));
        }
        if self.failed.0 > 0 {
            lines.push(format!(
                "Failed: {}. The same command tries again, and repeats no finished row.",
                self.failed.rows()
            ));
        }
        if self.interrupted.0 > 0 {
            lines.push(format!(
                "Under way when an earlier run was interrupted, and not repeated: {}. Check in the app, then in {file} change `interrupted` to `done`, or to `failed` to run it again.",
                self.interrupted.rows()
            ));
        }
        lines.join("\n")
    }
}

/// The cells of `record` that hold no secret.
fn shown<'a>(
    columns: &'a [Option<(String, bool)>],
    record: &'a StringRecord,
) -> impl Iterator<Item = &'a str> {
    columns
        .iter()
        .zip(record)
        .filter(|(column, _)| !matches!(column, Some((_, true))))
        .map(|(_, cell)| cell)
}
