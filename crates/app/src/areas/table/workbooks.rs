//! The workbooks that the user can save: an empty one to fill in, and the results.

use axum::extract::{Path, State};
use deskhand_script::{PreviewRow, ValueSource};
use deskhand_table::{Format, Grid, empty_workbook};
use deskhand_toolbox::tr;

use super::Area;
use super::rows::{Kind, RowView};
use crate::error::{ApiError, ApiResult};

pub(super) async fn template(area: State<Area>, Path(script): Path<String>) -> ApiResult<Vec<u8>> {
    area.with_shown(&script, |preview| {
        let public =
            preview.parameters.iter().filter(|parameter| parameter.source != ValueSource::Secret);
        empty_workbook(&public.map(|parameter| parameter.name.as_str()).collect::<Vec<_>>())
    })?
    .map_err(ApiError::new)
}

/// The table's own columns, then what the script has read, then what has become of each row.
pub(super) async fn results(area: State<Area>, Path(script): Path<String>) -> ApiResult<Vec<u8>> {
    let grid = area.with_shown(&script, |preview| {
        let Some(table) = &preview.table else { return Grid::default() };
        let added =
            [tr!("Result"), tr!("Reason"), tr!("The app's message"), tr!("Row in the table")];
        let headings = table.columns.iter().map(|column| &column.heading).chain(&table.outputs);
        let line = |row: &PreviewRow| {
            let RowView { note, trouble, .. } = RowView::of(row, preview.app.as_deref());
            let said = trouble.and_then(|trouble| trouble.app_message).unwrap_or_default();
            row.cells
                .iter()
                .cloned()
                .chain([Kind::of(row).label(), note, said, row.number.to_string()])
                .collect()
        };
        Grid {
            header: headings.cloned().chain(added).collect(),
            rows: table.rows.iter().map(line).collect(),
        }
    })?;
    tokio::task::spawn_blocking(move || Format::Xlsx.write(&grid, None))
        .await?
        .map_err(ApiError::new)
}
