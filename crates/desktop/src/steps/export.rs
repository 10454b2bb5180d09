//! `export`: writes a table's rows to a file, so that they need not pass through the caller.

use deskhand_step::Query;
use deskhand_table::{Format, Grid};
use deskhand_toolbox::{Code, abridge};
use tokio::time::Instant;

use super::StepRunner;
use crate::attempt::StepNote;
use crate::error::{Result, fail};
use crate::export::{count_doubts, count_of_rows, warn_of_doubts};

const MAX_SAMPLE_BYTES: usize = 200;

impl StepRunner<'_, '_> {
    pub(super) async fn export(&mut self, query: &Query, file: &str) -> Result<StepNote> {
        let call = self.app.call;
        let path = call.workspace().resolve(file)?;
        Format::of(&path).or_else(|why| fail(Code::InvalidArgs, why))?;
        call.rules().check_path(&path)?;
        let collector = self.attempt.options.exports.clone();
        let exports = collector.clone().unwrap_or_else(|| self.app.session.exports.clone());
        let deadline = Instant::now() + self.app.timing.ready;
        let mut page = self.read_page(query).await?;
        while exports.is_repeat(&path, &page.grid) {
            if Instant::now() >= deadline {
                return fail(
                    Code::ActionFailed,
                    format!(
                        "{query} shows the very rows that were last exported to {file}, so nothing was added. Check that the page has turned."
                    ),
                );
            }
            self.app.await_change(deadline).await?;
            page = self.read_page(query).await?;
        }
        let (count, doubts) = (page.grid.rows.len(), warn_of_doubts(count_doubts(&page.grid)));
        if collector.is_some() {
            exports.add(&path, file, page)?;
            return Ok(Some(format!("{}.{doubts}", count_of_rows(count))));
        }
        let (sample, pager) = (sample_of(&page.grid), page.pager.clone());
        let total = exports.write_at_once(&path, page, call).await?;
        let mut note = match count_of_rows(count) {
            rows if total == count => format!("wrote {rows} to {file}."),
            rows => format!("added {rows} to {file}, which now has {total}."),
        };
        if let Some(sign) = pager.sign_of_more(total) {
            note += &format!(
                " That is not all, since {sign}: export each other page to the same file."
            );
        }
        Ok(Some(note + &doubts + &sample))
    }
}

/// A line each for the header, the first row and the last.
fn sample_of(grid: &Grid) -> String {
    let header = Some(&grid.header).filter(|header| !header.is_empty());
    let last = grid.rows.last().filter(|_| grid.rows.len() > 1);
    let line = |(label, cells): (&str, Option<&Vec<String>>)| {
        Some(format!("\n  {label}: {}", abridge(&format!("{:?}", cells?), MAX_SAMPLE_BYTES)))
    };
    [("columns", header), ("first", grid.rows.first()), ("last", last)]
        .into_iter()
        .filter_map(line)
        .collect()
}
