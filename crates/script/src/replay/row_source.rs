//! Where a batch's rows come from.

use deskhand_toolbox::Call;

use crate::format::Values;
use crate::rows::{NextRow, RowEnd, Rows};
use crate::{Result, Worker};

pub(super) enum RowSource {
    /// This process has the table.
    Table(Box<Rows>),
    /// The process that started this one has it.
    Coordinator(Worker),
}

impl RowSource {
    /// The parameters that the rows give.
    pub(super) fn parameters(&self) -> Vec<String> {
        match self {
            Self::Table(rows) => rows.parameters(),
            Self::Coordinator(worker) => worker.parameters(),
        }
    }

    /// Takes the next row.
    pub(super) async fn begin(&mut self, call: &Call<'_>) -> Result<Option<NextRow>> {
        match self {
            Self::Table(rows) => rows.begin(call),
            Self::Coordinator(worker) => worker.begin().await,
        }
    }

    /// Records how a row ended.
    pub(super) async fn end(&mut self, end: RowEnd, call: &Call<'_>) -> Result<()> {
        let (detail, values) =
            (call.toolbox().events().masked(&end.detail), masked(&end.values, call));
        let end = RowEnd { detail, values, ..end };
        match self {
            Self::Table(rows) => rows.end(end, call),
            Self::Coordinator(worker) => worker.end(end).await,
        }
    }

    /// Records the script's verdict on the interrupted `row`. `values` holds what it read.
    pub(super) async fn settle(
        &mut self,
        row: u64,
        is_stored: bool,
        values: &Values,
        call: &Call<'_>,
    ) -> Result<()> {
        let values = masked(values, call);
        match self {
            Self::Table(rows) => rows.settle(row, is_stored, &values),
            Self::Coordinator(worker) => worker.settle(row, is_stored, values).await,
        }
    }
}

/// A secret may show in what the script has read.
fn masked(values: &Values, call: &Call<'_>) -> Values {
    values.iter().map(|(name, text)| (name.clone(), call.toolbox().events().masked(text))).collect()
}
