//! Reads every row of a table that is only pixels, by turning the wheel over it.

use deskhand_platform::{Error, Rect, Row, States};
use deskhand_step::{Direction, Modifier};
use deskhand_table::Grid;
use deskhand_toolbox::Permit;
use deskhand_toolbox::effect::Operate;
use tokio::time::Instant;

use super::StepRunner;
use super::rows::{check_count, unsure};
use crate::error::Result;
use crate::export::{drawn_rows_of, extend_by_overlap, header_of};
use crate::view::Found;

/// How many notches the wheel is turned at once on the way to the top.
const NOTCHES_UP: usize = 40;
/// The ways to scroll sideways. Older toolkits know only the wheel with Shift held.
const SIDEWAYS: [(&[Modifier], Direction); 4] = [
    (&[], Direction::Left),
    (&[], Direction::Right),
    (&[Modifier::Shift], Direction::Down),
    (&[Modifier::Shift], Direction::Up),
];

impl StepRunner<'_, '_> {
    pub(super) async fn drawn_grid(&mut self, table: &Found) -> Result<Grid> {
        let permit = self.gate().permit(None).await?;
        let mut table = table.clone();
        let header = header_of(&table.node);
        for (held, direction) in SIDEWAYS {
            let before = heading_places(&table);
            self.scroll_drawn(&permit, &mut table, held, direction, 1).await?;
            if heading_places(&table) != before {
                return unsure(&table, "has columns out of view. Widen its window");
            }
        }
        let (deadline, mut has_moved) = (Instant::now() + self.app.timing.search, false);
        while self.scroll_drawn(&permit, &mut table, &[], Direction::Up, NOTCHES_UP).await? {
            has_moved = true;
            if Instant::now() >= deadline {
                return unsure(&table, "keeps changing");
            }
        }
        let (mut rows, mut notches) = (keyed_rows(&table, 0), 1);
        let mut turns = 0;
        loop {
            if table.is(States::UNSURE) || header_of(&table.node) != header {
                return unsure(
                    &table,
                    "has lines that cannot be made out as its rows. Use the app's own export",
                );
            }
            if !self.scroll_drawn(&permit, &mut table, &[], Direction::Down, notches).await? {
                break;
            }
            turns += 1;
            // The first and the last row in view may each be cut through.
            let shown: Vec<Row> = keyed_rows(&table, turns).into_iter().skip(1).collect();
            let (count, known) = (shown.len(), rows.len());
            rows.pop();
            let Some(added) = extend_by_overlap(&mut rows, shown) else {
                return unsure(
                    &table,
                    &format!(
                        "changed or jumped after row {known}, or has equal rows there. Use the app's own export"
                    ),
                );
            };
            check_count(&table, rows.len())?;
            // Half of the rows in view stay there, which leaves room for an app that speeds up.
            notches =
                (notches * (count / 2) / added.saturating_sub(1).max(1)).clamp(1, notches * 2);
        }
        if !has_moved && turns == 0 && table.is(States::INCOMPLETE) {
            return unsure(
                &table,
                "fills its frame, and the wheel does not scroll it. Enlarge its window",
            );
        }
        Ok(Grid { header, rows: rows.into_iter().map(|row| row.cells).collect() })
    }

    /// Turns the wheel over `table` with the modifiers `held`, and reads that again. Returns whether it has moved.
    async fn scroll_drawn(
        &mut self,
        permit: &Permit<Operate>,
        table: &mut Found,
        held: &[Modifier],
        direction: Direction,
        notches: usize,
    ) -> Result<bool> {
        // The first column names the row, and so is the least likely to hold a control that the wheel would change.
        let middle = table.node.children.get(table.node.children.len() / 2);
        let cell = middle.and_then(|row| row.children.first()?.bounds).ok_or(Error::Gone)?;
        let aim =
            self.input().aim_at_point(permit, Some(table.window.clone()), cell.centre()).await?;
        self.input().turn_wheel(permit, aim.holding(held), direction, notches).await?;
        let before = Some(drawn_rows_of(&table.node));
        let has_moved = self
            .app
            .read_back(|view| view.node(&table.node.handle).map(drawn_rows_of) != before)
            .await?;
        match self.app.view()?.find(&table.node.handle) {
            Some(now) => *table = now,
            None => {
                return unsure(
                    table,
                    "cannot be made out once it is scrolled. Use the app's own export",
                );
            }
        }
        Ok(has_moved)
    }
}

/// The rows that show after some `turns` of the wheel. Nothing tells a drawn row from an equal one, so no row has the
/// key of one that was read before.
fn keyed_rows(table: &Found, turns: usize) -> Vec<Row> {
    drawn_rows_of(&table.node)
        .into_iter()
        .map(|cells| Row { cells, key: turns.to_string() })
        .collect()
}

fn heading_places(table: &Found) -> Vec<Option<Rect>> {
    table
        .node
        .children
        .iter()
        .take(1)
        .flat_map(|head| &head.children)
        .map(|cell| cell.bounds)
        .collect()
}
