//! Reads every row of a table or a list, and scrolls through one that builds its rows on demand.

use deskhand_platform::{MAX_ROWS, Node, Request, Row, Rows, RowsEnd, RowsFrom, States};
use deskhand_step::{Query, Role, quote};
use deskhand_table::Grid;
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};
use tokio::time::{Instant, sleep};

use super::StepRunner;
use crate::error::{Failure, Result, fail};
use crate::export::{
    Page, Pager, extend_by_overlap, grid_of_cells, halves_of, header_of, is_grid_of_cells,
    one_table, rows_of, table_for, virtual_list_of,
};
use crate::outline::title;
use crate::session::{FULL_SCOPE, ROWS_SCOPE, Resolved};
use crate::view::{Found, View, descendants};

pub(super) fn unsure<T>(table: &Found, why: &str) -> Result<T> {
    fail(
        Code::ActionFailed,
        format!("Not every row of {} can be read: it {why}.", title(&table.node)),
    )
}

pub(super) fn check_count(table: &Found, count: usize) -> Result<()> {
    match count > MAX_ROWS {
        true => unsure(
            table,
            &format!(
                "has over {MAX_ROWS} rows, which is the limit. Filter it, and take it in parts"
            ),
        ),
        false => Ok(()),
    }
}

impl StepRunner<'_, '_> {
    /// The rows of the table that `query` names, and what the app shows of further pages.
    pub(crate) async fn read_page(&mut self, query: &Query) -> Result<Page> {
        self.app.anticipate_desktop();
        self.locator().resolve(query).await?;
        self.app.read_answered().await?;
        // A table that has not changed since the last input may be about to.
        while let Some(due) = self.app.reaction_due()
            && self.may_be_outdated(query).await?
        {
            self.app.await_change(due).await?;
            self.app.read_answered().await?;
        }
        let mut table = self.locate_table(query).await?;
        if table.is(States::INFERRED_ROLE) {
            let grid = self.drawn_grid(&table).await.map_err(|Failure(mut error)| {
                let cause = self.app.view().ok().and_then(View::why_no_tree);
                error.message.extend(
                    cause.map(|cause| format!("\nThe table was read from pixels; {cause}.")),
                );
                Failure(error)
            })?;
            return Ok(Page { grid, pager: self.pager_of(&table).await? });
        }
        if table.is_in_document() {
            self.app.session.read_hidden_content(&mut table, FULL_SCOPE).await?;
        }
        if is_grid_of_cells(&table.node) {
            let mut rows = grid_of_cells(&table.node).or_else(|why| unsure(&table, why))?;
            let header = rows.remove(0);
            check_count(&table, rows.len())?;
            return Ok(Page { grid: Grid { header, rows }, pager: Pager::default() });
        }
        let (heading, table) = match halves_of(&table, self.app.view()?) {
            Some([heading, body]) => (header_of(&heading.node), body),
            None => (header_of(&table.node), table),
        };
        let pager = self.pager_of(&table).await?;
        let Rows { mut header, rows, total, .. } = self.all_rows(&table, &pager).await?;
        if header.is_empty() && table.is_in_page() {
            header = heading;
        }
        let total = total.filter(|&total| total > rows.len());
        if let Some(total) = total.filter(|_| !pager.is_present) {
            return unsure(
                &table,
                &format!("says that it has {total} rows, and gave {}", rows.len()),
            );
        }
        let pager = Pager { total: pager.total.or(total), ..pager };
        Ok(Page {
            grid: Grid { header, rows: rows.into_iter().map(|row| row.cells).collect() },
            pager,
        })
    }

    async fn may_be_outdated(&mut self, query: &Query) -> Result<bool> {
        let Resolved::Matches(matches) = self.locator().resolve(query).await? else {
            return Ok(false);
        };
        let before = self.app.session.before_input.as_ref();
        let cells = |node: &Node| {
            let inside = descendants(node).skip(1).filter(|part| part.role != Role::ColumnHeader);
            inside.map(|part| part.name.clone()).filter(|name| !name.is_empty()).collect::<Vec<_>>()
        };
        Ok(matches.iter().all(|found| {
            let (old, now) =
                (before.and_then(|view| view.node(&found.node.handle)), cells(&found.node));
            now.is_empty() || old.is_some_and(|old| cells(old) == now)
        }))
    }

    async fn locate_table(&mut self, query: &Query) -> Result<Found> {
        let found = match self.locator().locate(query).await {
            Err(Failure(error)) if error.code == Code::AmbiguousTarget => {
                let Resolved::Matches(matches) = self.locator().resolve(query).await? else {
                    return Err(error.into());
                };
                let body = one_table(matches).ok_or(error)?;
                self.locator().record_element(query, &body).await;
                body
            }
            found => found?,
        };
        match table_for(&found, self.app.view()?) {
            None if found.is(States::INFERRED_ROLE) || found.node.role == Role::Canvas => fail(
                Code::ActionNotSupported,
                format!(
                    "{} is read from pixels, and is in no table with headings that can be made out there. Use the app's own export.",
                    title(&found.node)
                ),
            ),
            Some(table) if table.is(States::SHEET) && !table.is_in_document() => unsure(
                &table,
                "is a sheet of which only the cells on screen are known. Save it as a file",
            ),
            Some(table) => Ok(table),
            None => fail(
                Code::ActionNotSupported,
                format!(
                    "{} is not one table or list. Name the table itself, or one of its rows.",
                    title(&found.node)
                ),
            ),
        }
    }

    async fn pager_of(&mut self, table: &Found) -> Result<Pager> {
        let mut view = self.app.view()?.clone();
        // Only Deskhand's own browser lists the part of a page that is scrolled away.
        let hides_some =
            |outer: &Node| view.node(&outer.handle).is_some_and(|outer| outer.unread > 0);
        if table.is_in_page()
            && self.app.desktop.browser.is_none()
            && table.ancestors.iter().any(hides_some)
        {
            view = self.app.session.read(self.app.permitted()?, ROWS_SCOPE).await?;
        }
        let frame = table.ancestors.iter().rfind(|outer| outer.role.is_frame());
        let root = frame.and_then(|frame| view.node(&frame.handle));
        Ok(root.map(|root| Pager::of(&table.node.handle, root)).unwrap_or_default())
    }

    async fn all_rows(&mut self, table: &Found, pager: &Pager) -> Result<Rows> {
        let mut all = self.loaded_rows(table, RowsFrom::Here, None).await?;
        let is_whole = |all: &Rows| match all.end {
            RowsEnd::Closed => true,
            RowsEnd::Open => pager.total == Some(all.rows.len()),
            RowsEnd::Unbuilt => false,
        };
        let is_virtual = virtual_list_of(table, self.app.view()?).is_some();
        if is_virtual && all.end == RowsEnd::Closed && !all.rows.is_empty() {
            return unsure(table, "builds its rows as it scrolls, and cannot be scrolled");
        }
        if !all.may_have_earlier && is_whole(&all) {
            return Ok(all);
        }
        let permit = self.gate().permit(None).await?;
        if all.may_have_earlier {
            all = self.loaded_rows(table, RowsFrom::Start, Some(&permit)).await?;
        }
        // A table with pages does not also grow as it is scrolled.
        let is_paged = pager.is_present && !is_virtual;
        let mut moved_at = Instant::now();
        while !is_whole(&all) {
            let idle = moved_at.elapsed();
            if let Some(below) = all.rows_to_wheel {
                self.input().wheel_down(&permit, table, below).await?;
            }
            let key = all.rows.last().map(|row| row.key.clone());
            let from = key.as_deref().map_or(RowsFrom::Start, RowsFrom::Row);
            let run = self.loaded_rows(table, from, Some(&permit)).await?;
            let added = extend_by_overlap(&mut all.rows, run.rows);
            let has_moved = added > Some(0) || run.rows_to_wheel < all.rows_to_wheel;
            let is_at_end = added.is_some() && run.rows_to_wheel.unwrap_or_default() == 0;
            all.end = if is_at_end { run.end } else { RowsEnd::Unbuilt };
            (all.total, all.rows_to_wheel) = (run.total, run.rows_to_wheel);
            check_count(table, all.rows.len())?;
            if has_moved {
                moved_at = Instant::now();
            } else if all.end == RowsEnd::Open && (is_paged || idle > self.app.timing.reaction) {
                break;
            } else if all.end == RowsEnd::Unbuilt && idle > self.app.timing.ready {
                let trouble = if added.is_some() {
                    "has room for more rows, but built none"
                } else {
                    "changed or jumped"
                };
                let count = all.rows.len();
                return unsure(
                    table,
                    &format!("{trouble} after row {count}. Try again once it holds still"),
                );
            } else {
                sleep(self.app.timing.poll).await;
            }
        }
        Ok(all)
    }

    /// The rows that `table` has built, once it has fetched what is in them.
    async fn loaded_rows(
        &mut self,
        table: &Found,
        from: RowsFrom<'_>,
        permit: Option<&Permit<Operate>>,
    ) -> Result<Rows> {
        let deadline = Instant::now() + self.app.timing.expect;
        loop {
            let rows = match self.app.desktop.backend_of(table).read_rows(table, from).await? {
                Some(rows) => rows,
                None => self.rows_from_elements(table, from, permit).await?,
            };
            check_count(
                table,
                rows.total.filter(|_| rows.rows.is_empty()).unwrap_or(rows.rows.len()),
            )?;
            if let Some(row) = &rows.closed_row {
                return unsure(
                    table,
                    &format!("hides rows inside {}. Expand that first", quote(row)),
                );
            }
            let has_waited = self.app.await_answers().await?;
            if !has_waited && !rows.is_loading && !rows.rows.iter().any(is_placeholder) {
                return Ok(rows);
            }
            if Instant::now() >= deadline {
                return unsure(table, "is still loading. Wait for it with `expect` first");
            }
            self.app.await_idle().await;
            sleep(self.app.timing.poll).await;
        }
    }

    async fn rows_from_elements(
        &mut self,
        table: &Found,
        from: RowsFrom<'_>,
        permit: Option<&Permit<Operate>>,
    ) -> Result<Rows> {
        if matches!(table.node.role, Role::ListItem | Role::StaticText | Role::Link) {
            return unsure(table, "is in no list that the app describes");
        }
        let (mut whole, list) = (table.clone(), virtual_list_of(table, self.app.view()?));
        if let Some((list, permit)) = list.as_ref().zip(permit) {
            let request = if from == RowsFrom::Start {
                Request::ScrollToStart
            } else {
                Request::ScrollForward
            };
            let shown =
                |view: &View| view.node(&list.node.handle).map(|list| list.children.clone());
            let before = shown(self.app.view()?);
            if !self.input().request(permit, list, request).await? {
                return unsure(table, "cannot be scrolled");
            }
            self.app.read_back(|view| shown(view) != before).await?;
            whole =
                self.app.view()?.find(&table.node.handle).ok_or(deskhand_platform::Error::Gone)?;
        }
        self.app.session.read_hidden_content(&mut whole, ROWS_SCOPE).await?;
        if list.is_some() && !table.is_in_page() {
            drop_strays(&mut whole.node.children);
        }
        let rows = rows_of(&whole.node).or_else(|why| unsure(table, why))?;
        // A page may stop seeming to be such a list as it reaches its end.
        if list.is_none() && permit.is_none() {
            if table.is_in_page() {
                self.check_all_built(&whole, &rows).await?;
            }
            return Ok(rows);
        }
        // Nothing here tells the list's end from a move among rows that are all alike.
        if rows.rows.len() > 1 && rows.rows.windows(2).all(|pair| pair[0].cells == pair[1].cells) {
            return unsure(table, "has a run of equal rows that cannot be counted");
        }
        Ok(Rows { may_have_earlier: true, end: RowsEnd::Open, ..rows })
    }

    /// Fails if a page builds other `rows` once an end of `table` is in view. Its elements do not always tell that it will.
    async fn check_all_built(&mut self, table: &Found, rows: &Rows) -> Result<()> {
        let permit = self.gate().permit(None).await?;
        for row in rows.rows.first().into_iter().chain(rows.rows.last()) {
            let Some(end) = descendants(&table.node).find(|node| *node.handle.0 == row.key) else {
                continue;
            };
            self.input().request(&permit, &table.child(end.clone()), Request::Reveal).await?;
            self.app.read_back(|_| false).await?;
            let mut now =
                self.app.view()?.find(&table.node.handle).unwrap_or_else(|| table.clone());
            self.app.session.read_hidden_content(&mut now, ROWS_SCOPE).await?;
            let now = rows_of(&now.node).or_else(|why| unsure(table, why))?;
            if now.rows.iter().map(|row| &row.cells).ne(rows.rows.iter().map(|row| &row.cells)) {
                return unsure(
                    table,
                    "changes as it is scrolled. Open the page as `web URL`, where that can be followed",
                );
            }
        }
        Ok(())
    }
}

/// Whether `row` only says "Loading…" in each cell, until its record has been fetched.
fn is_placeholder(row: &Row) -> bool {
    let says_loading = |cell: &&String| {
        let words = cell.strip_suffix("...").or_else(|| cell.strip_suffix('…'));
        words.is_some_and(|words| {
            matches!(words.trim().to_lowercase().as_str(), "loading" | "加载中" | "正在加载")
        })
    };
    let mut texts = row.cells.iter().filter(|cell| !cell.is_empty()).peekable();
    texts.peek().is_some() && texts.all(|text| says_loading(&text))
}

/// A list keeps its focused and its selected row built, however far it scrolls from them. They cannot be told from
/// the other rows that are out of view, so the two at each end are left for another reading.
fn drop_strays(rows: &mut Vec<Node>) {
    let is_away = |row: &&Node| row.states.contains(States::OFFSCREEN);
    rows.truncate(rows.len() - rows.iter().rev().take(2).take_while(is_away).count());
    rows.drain(..rows.iter().take(2).take_while(is_away).count());
}
