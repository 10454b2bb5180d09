//! Scrolls a list with the wheel, where it does not scroll on request.

use std::collections::HashMap;

use deskhand_platform::{Handle, Node, Point, PointerEvent, Rect};
use deskhand_step::{Direction, Role};
use deskhand_toolbox::Permit;
use deskhand_toolbox::effect::Operate;
use tokio::time::Instant;

use super::{AimPoint, InputSender};
use crate::error::Result;
use crate::session::FULL_SCOPE;
use crate::view::{Found, View, descendants};

/// The most notches that the wheel is turned between two reads of a list.
const MAX_NOTCHES: u32 = 1000;

/// How many rows a notch scrolls, unless the user has changed that.
const ROWS_PER_NOTCH: usize = 3;
/// How far the middle of a scroll bar is from the edge of its list.
const BAR_INSET: i32 = 6;

impl InputSender<'_, '_> {
    /// Turns the wheel at `aim` on the way to a target, and waits until the app has read that.
    pub(crate) async fn turn_wheel(
        &mut self,
        permit: &Permit<Operate>,
        aim: AimPoint,
        direction: Direction,
        notches: usize,
    ) -> Result<()> {
        let delivery = self.attempt.delivery;
        self.send_pointer(permit, aim, &vec![PointerEvent::Wheel(direction); notches]).await?;
        self.await_input_handled().await?;
        self.attempt.discount_input(delivery);
        Ok(())
    }

    /// Scrolls `list` down by a little more than `rows`. The wheel turns over its scroll bar, since over a control in
    /// a row it could change a value.
    pub(crate) async fn wheel_down(
        &mut self,
        permit: &Permit<Operate>,
        list: &Found,
        rows: usize,
    ) -> Result<()> {
        let area = self.app.shown_part(list)?.ok_or(deskhand_platform::Error::Unsupported)?;
        let point = Point { x: area.right() - BAR_INSET, ..area.centre() };
        let aim = self.aim_at_point(permit, Some(list.window.clone()), point).await?;
        self.turn_wheel(permit, aim, Direction::Down, rows / ROWS_PER_NOTCH + 2).await
    }

    /// Turns the wheel over the list that holds `found`, until that shows.
    pub(super) async fn wheel_to(&mut self, permit: &Permit<Operate>, found: &Found) -> Result<()> {
        let holds_items = |outer: &&Node| {
            matches!(outer.role, Role::List | Role::Tree | Role::Table | Role::Combobox)
        };
        let list = found.ancestors.iter().rfind(holds_items);
        let Some(mut list) = list.and_then(|list| self.app.view().ok()?.find(&list.handle)) else {
            return Ok(());
        };
        let desktop = self.app.desktop.clone();
        let backend = desktop.backend_of(found);
        // Where the app does not tell how far away an item is, the items are counted.
        let order: Option<HashMap<Handle, i32>> = match backend.rows_to(found).await? {
            Some(_) => None,
            None => {
                self.app.session.read_hidden_content(&mut list, FULL_SCOPE).await?;
                Some(descendants(&list.node).map(|node| node.handle.clone()).zip(0..).collect())
            }
        };
        let middle = |view: &View| {
            let is_known =
                |item: &Handle| order.as_ref().is_none_or(|order| order.contains_key(item));
            middle_item(view.node(&list.node.handle)?, is_known)
        };
        let deadline = Instant::now() + self.app.timing.search;
        // How far away the item was before the last turn, and the notches of that turn.
        let mut last_turn: Option<(i32, u32)> = None;
        while self.app.view()?.node(&found.node.handle).is_none()
            && Instant::now() < deadline
            && let Some(before) = middle(self.app.view()?)
        {
            let away = match &order {
                Some(order) => order.get(&found.node.handle).map(|goal| goal - order[&before.0]),
                None => backend.rows_to(found).await?,
            };
            let Some(away) = away else { break };
            // The first turn is a single notch, which measures how many items a notch scrolls.
            let per_notch = last_turn
                .map_or(u32::MAX, |(then, notches)| then.abs_diff(away).div_ceil(notches).max(1));
            let notches = (away.unsigned_abs() / per_notch).clamp(1, MAX_NOTCHES);
            // An item may be far wider than the list that shows it.
            let point = Rect { width: before.1.width.min(40), ..before.1 }.centre();
            let aim = self.aim_at_point(permit, Some(found.window.clone()), point).await?;
            let direction = if away > 0 { Direction::Down } else { Direction::Up };
            self.turn_wheel(permit, aim, direction, notches as usize).await?;
            if !self.app.read_back(|view| middle(view).as_ref() != Some(&before)).await? {
                break;
            }
            last_turn = Some((away, notches));
        }
        Ok(())
    }
}

/// The middle one of the items that show in `list` and are known. Over any other control, the wheel could change its value.
fn middle_item(list: &Node, is_known: impl Fn(&Handle) -> bool) -> Option<(Handle, Rect)> {
    let items = descendants(list).filter(|node| {
        matches!(node.role, Role::Option | Role::ListItem | Role::TreeItem | Role::Cell)
            && is_known(&node.handle)
    });
    let shown: Vec<_> = items.filter_map(|item| Some((&item.handle, item.bounds?))).collect();
    shown.get(shown.len() / 2).map(|&(handle, bounds)| (handle.clone(), bounds))
}
