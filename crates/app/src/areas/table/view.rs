//! What the page shows of a preview, apart from its rows.

use deskhand_script::{Cause, Fault, Preview, PreviewRow, RowState, TablePreview, ValueSource};
use deskhand_table::ReadError;
use serde::Serialize;

use super::choices::Choices;
use super::rows::{Kind, RowView, Trouble};
use super::wording;

/// A column's width and its example are taken from this many rows.
const SAMPLE_ROWS: usize = 200;

#[derive(Serialize)]
pub(super) struct View {
    /// The choices that still apply.
    choices: Choices,
    description: String,
    prerequisites: String,
    app: Option<String>,
    needs_model: bool,
    stop_key: String,
    parameters: Vec<Parameter>,
    table: Option<Table>,
    /// What went wrong in the script's last run, outside its rows.
    trouble: Option<Trouble>,
}

#[derive(Serialize)]
struct Parameter {
    name: String,
    description: Option<String>,
    sample: Option<String>,
    source: &'static str,
    column: Option<usize>,
    value: Option<String>,
    fault: Option<String>,
}

#[derive(Serialize)]
struct Table {
    sheets: Vec<String>,
    sheet: String,
    columns: Vec<Column>,
    fault: Option<TableFault>,
    /// The numbers of the rows that have faults.
    faulty: Vec<u64>,
    /// The first row of each kind that needs the user.
    first_faulty: Option<RowView>,
    first_to_check: Option<RowView>,
    first_failed: Option<RowView>,
    /// The rows that equal finished ones, and may be new all the same.
    may_be_new: Vec<u64>,
    /// The row that the script was recorded with.
    recorded: Option<RowView>,
    /// How many rows are left out only because equal ones were entered from other files, and one such file.
    elsewhere: Option<(usize, String)>,
    /// How many rows a run would enter, and how many are done.
    pending: usize,
    done: usize,
}

#[derive(Serialize)]
struct Column {
    heading: String,
    name: String,
    parameter: Option<String>,
    likely_parameter: Option<String>,
    is_output: bool,
    example: String,
    conversion: Option<(String, String)>,
    /// The start of its widest text.
    longest: String,
}

#[derive(Serialize)]
struct TableFault {
    text: String,
    /// The control that puts it right.
    remedy: Option<&'static str>,
}

impl View {
    pub(super) fn of(
        preview: &Preview,
        choices: Choices,
        stop_key: String,
        trouble: Option<Trouble>,
    ) -> Self {
        let parameters = preview.parameters.iter().map(|parameter| {
            let (source, column, value, fault) = match &parameter.source {
                ValueSource::Column(at) => ("column", Some(*at), None, None),
                ValueSource::Fixed(text) => ("fixed", None, Some(text.clone()), None),
                ValueSource::Bad(text, why) => {
                    ("fixed", None, Some(text.clone()), Some(wording::bad_value(text, why)))
                }
                ValueSource::Secret => ("secret", None, None, None),
                ValueSource::Missing => ("missing", None, None, None),
            };
            let (name, description) = (parameter.name.clone(), parameter.description.clone());
            Parameter {
                name,
                description,
                sample: parameter.sample.clone(),
                source,
                column,
                value,
                fault,
            }
        });
        Self {
            description: preview.description.clone(),
            prerequisites: preview.prerequisites.clone(),
            app: preview.app.clone(),
            needs_model: preview.needs_model,
            parameters: parameters.collect(),
            table: preview.table.as_ref().map(|table| Table::of(table, preview.app.as_deref())),
            choices,
            stop_key,
            trouble,
        }
    }
}

impl Table {
    fn of(table: &TablePreview, app: Option<&str>) -> Self {
        let of_kind = |kind| table.rows.iter().filter(move |row| Kind::of(row) == kind);
        let views = |kind| of_kind(kind).map(move |row| RowView::of(row, app));
        let outcomes = || {
            table.rows.iter().filter_map(|row| match &row.state {
                RowState::Tried(outcome) => Some((row.number, outcome)),
                _ => None,
            })
        };
        let may_be_new = outcomes().filter(|(_, outcome)| {
            outcome.status.is_unsure()
                && outcome.problem.as_ref().is_some_and(|problem| problem.cause == Cause::MayBeNew)
        });
        let others = || outcomes().filter_map(|(_, outcome)| outcome.other_table.as_ref());
        Self {
            sheets: table.sheets.clone(),
            sheet: table.sheet.clone(),
            columns: columns(table),
            fault: table
                .faults
                .first()
                .map(|fault| TableFault { text: wording::fault(fault), remedy: remedy(fault) }),
            faulty: of_kind(Kind::Faulty).map(|row| row.number).collect(),
            first_faulty: views(Kind::Faulty).next(),
            // One that takes a verdict here comes before one that only needs to be read.
            first_to_check: views(Kind::Check)
                .find(|row| row.takes_verdict)
                .or_else(|| views(Kind::Check).next()),
            first_failed: views(Kind::Failed).next(),
            may_be_new: may_be_new.map(|(number, _)| number).collect(),
            recorded: (table.rows.iter().find(|row| Some(row.number) == table.sample_row))
                .map(|row| RowView::of(row, app)),
            elsewhere: others()
                .next()
                .filter(|_| !table.has_key)
                .map(|file| (others().count(), file.clone())),
            pending: table.rows.iter().filter(|row| Kind::of(row).is_pending()).count(),
            done: of_kind(Kind::Done).count(),
        }
    }
}

fn columns(table: &TablePreview) -> Vec<Column> {
    let own = table
        .columns
        .iter()
        .map(|column| (&column.heading, &column.name, column.parameter.clone()));
    let outputs = table.outputs.iter().map(|name| (name, name, None));
    let column = |((heading, name, parameter), at): ((&String, &String, _), usize)| {
        let cells = || table.rows.iter().take(SAMPLE_ROWS).map(|row: &PreviewRow| &row.cells[at]);
        // A Chinese character has three bytes, and is as wide as two letters.
        let longest = cells().max_by_key(|text| text.len() + text.chars().count());
        Column {
            heading: heading.clone(),
            name: name.clone(),
            parameter,
            conversion: table.columns.get(at).and_then(|column| column.conversion.clone()),
            likely_parameter: table.columns.get(at).and_then(|own| own.likely_parameter.clone()),
            is_output: at >= table.columns.len(),
            example: cells()
                .find(|text| !text.is_empty())
                .map_or_else(String::new, |text| deskhand_toolbox::abridge(text, 24)),
            longest: longest.map_or_else(String::new, |text| deskhand_toolbox::abridge(text, 40)),
        }
    };
    own.chain(outputs).zip(0..).map(column).collect()
}

fn remedy(fault: &Fault) -> Option<&'static str> {
    match fault {
        Fault::Unreadable(ReadError::NotText | ReadError::WrongEncoding { .. }) => Some("encoding"),
        Fault::SeveralSheets(_) => Some("sheet"),
        Fault::NoHeader { .. } | Fault::TwoColumns(_) | Fault::UsedOnce { .. } => Some("match"),
        Fault::FallsBack { .. } => Some("default"),
        Fault::KnownOtherwise { .. } => Some("afresh"),
        _ => None,
    }
}
