//! A preview's rows as the page shows them. It fetches only those near the part that is in view.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use deskhand_script::{
    BadValue, Cause, OtherRow, PreviewRow, Problem, RowFault, RowOutcome, RowState,
};
use deskhand_toolbox::{RowStatus, abridge, localize, tr};
use serde::{Deserialize, Serialize};

use super::{Area, plain_name, wording};
use crate::error::{ApiError, ApiResult};

/// The most rows that one request gets, and the most of a cell's text.
const MAX_ROWS: usize = 500;
const MAX_CELL_CHARS: usize = 500;

/// What a row needs, or what has become of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Faulty,
    Check,
    Failed,
    Waiting,
    Skipped,
    Done,
    LeftOut,
}

impl Kind {
    pub(super) fn of(row: &PreviewRow) -> Self {
        match &row.state {
            RowState::Waiting => Self::Waiting,
            RowState::Faulty(_) => Self::Faulty,
            RowState::PassedOver(_) | RowState::LeftOut => Self::LeftOut,
            RowState::Tried(outcome) => match outcome.status {
                RowStatus::Done if !outcome.has_changed => Self::Done,
                RowStatus::Done | RowStatus::Check | RowStatus::Interrupted => Self::Check,
                // A verdict has said that the app lacks it.
                RowStatus::Failed if outcome.problem.is_none() => Self::Waiting,
                RowStatus::Failed => Self::Failed,
                RowStatus::Skipped => Self::Skipped,
            },
        }
    }

    /// Whether the next run enters such a row.
    pub(super) fn is_pending(self) -> bool {
        matches!(self, Self::Waiting | Self::Failed | Self::Skipped)
    }

    pub(super) fn label(self) -> String {
        match self {
            Self::Faulty => tr!("Has a fault"),
            Self::Check => tr!("To check"),
            Self::Failed => tr!("Not entered"),
            Self::Waiting => tr!("Waiting"),
            Self::Skipped => tr!("Skipped"),
            Self::Done => tr!("Entered"),
            Self::LeftOut => tr!("Left out"),
        }
    }
}

/// What went wrong in a row or a run.
#[derive(Serialize)]
pub(super) struct Trouble {
    text: String,
    step: Option<String>,
    pub app_message: Option<String>,
    /// The name of its picture's file, if that is still kept.
    picture: Option<String>,
    /// The report as the command line gives it.
    report: String,
}

impl Trouble {
    pub(super) fn of(problem: &Problem, report: &str, app: Option<&str>) -> Self {
        let picture = problem.picture.as_ref().filter(|path| path.is_file());
        Self {
            text: wording::problem(problem, app),
            step: problem.step.as_ref().map(|(label, words)| wording::step(label, words)),
            app_message: problem.app_message.clone(),
            picture: picture.and_then(|path| Some(path.file_name()?.to_string_lossy().into())),
            report: localize(report),
        }
    }
}

#[derive(Serialize)]
pub(super) struct RowView {
    number: u64,
    cells: Vec<String>,
    kind: Kind,
    label: String,
    /// Why it is of that kind.
    pub note: String,
    /// The names of the columns whose cells have a fault.
    faulty_columns: Vec<String>,
    /// The choice that would clear its first fault.
    remedy: Option<&'static str>,
    pub takes_verdict: bool,
    /// Whether it seems to be a finished row that has been corrected.
    is_correction: bool,
    pub trouble: Option<Trouble>,
}

impl RowView {
    pub(super) fn of(row: &PreviewRow, app: Option<&str>) -> Self {
        let (faults, outcome): (&[RowFault], Option<&RowOutcome>) = match &row.state {
            RowState::Faulty(faults) => (faults, None),
            RowState::Tried(outcome) => (&[], Some(outcome)),
            _ => (&[], None),
        };
        let column_of = |fault: &RowFault| match fault {
            RowFault::Cell { column, .. } => Some(column.clone()),
            _ => None,
        };
        let remedy = match (&row.state, faults.first()) {
            (RowState::LeftOut, _) => Some("take_back"),
            (RowState::PassedOver(what), _) if *what != OtherRow::Empty => Some("confirm"),
            (_, Some(RowFault::Doubtful(_) | RowFault::Hidden)) => Some("confirm"),
            (_, Some(RowFault::Cell { why: BadValue::UnclearDate(..), .. })) => Some("dates"),
            (_, Some(RowFault::Cell { why: BadValue::UnclearNumber(..), .. })) => Some("decimal"),
            _ => None,
        };
        let unsettled = outcome.filter(|outcome| outcome.status != RowStatus::Done);
        Self {
            number: row.number,
            cells: row.cells.iter().map(|text| abridge(text, MAX_CELL_CHARS)).collect(),
            kind: Kind::of(row),
            label: Kind::of(row).label(),
            note: wording::row_state(&row.state, app),
            faulty_columns: faults.iter().filter_map(column_of).collect(),
            remedy,
            takes_verdict: outcome
                .is_some_and(|outcome| outcome.status.is_unsure() && outcome.other_table.is_none()),
            is_correction: (unsettled.and_then(|outcome| outcome.problem.as_ref()))
                .is_some_and(|problem| matches!(problem.cause, Cause::Corrected { .. })),
            trouble: unsettled.and_then(|outcome| {
                Some(Trouble::of(outcome.problem.as_ref()?, &outcome.detail, app))
            }),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Wanted {
    /// The only kind to show.
    kind: Option<Kind>,
    from: usize,
    count: usize,
}

#[derive(Serialize)]
pub(super) struct Range {
    from: usize,
    rows: Vec<RowView>,
    /// Each kind that the table has, with its name and its number of rows.
    counts: Vec<(Kind, String, usize)>,
}

pub(super) async fn range(
    area: State<Area>,
    Path(script): Path<String>,
    Json(Wanted { kind, from, count }): Json<Wanted>,
) -> ApiResult<Json<Range>> {
    area.with_shown(&script, |preview| {
        let all = || preview.table.iter().flat_map(|table| &table.rows);
        let mut counts = BTreeMap::new();
        for row in all() {
            *counts.entry(Kind::of(row)).or_default() += 1;
        }
        let wanted = all().filter(|row| kind.is_none_or(|kind| Kind::of(row) == kind));
        let rows = wanted.skip(from).take(count.min(MAX_ROWS));
        Json(Range {
            from,
            rows: rows.map(|row| RowView::of(row, preview.app.as_deref())).collect(),
            counts: counts.into_iter().map(|(kind, count)| (kind, kind.label(), count)).collect(),
        })
    })
}

pub(super) async fn picture(
    area: State<Area>,
    Path((_, name)): Path<(String, String)>,
) -> ApiResult<impl IntoResponse> {
    let path = area.app.folders().failures().join(plain_name(&name)?);
    let png = tokio::task::spawn_blocking(move || std::fs::read(path)).await?;
    let png = png.map_err(|_| ApiError::new(tr!("That picture is no longer kept.")))?;
    Ok(([(header::CONTENT_TYPE, "image/png")], png))
}
