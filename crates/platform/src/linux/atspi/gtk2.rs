//! Workarounds for GTK 2's wrong positions and states.

use atspi_common::{Role as Native, State};

use super::app::Toolkit;
use super::object::{Object, is_placed};
use super::protocol::ACTION;
use crate::{Node, Rect, States};

/// GTK 2's older list widget. It places its cells as if it had no header, and leaves them marked as focused.
pub(super) struct CList {
    /// It is unknown if the header has no plain label, or if there is no header.
    header_height: Option<i32>,
}

impl CList {
    /// Recognises a `CList`, which differs from a tree view in that its cells have no action.
    pub(super) async fn of(table: &Object<'_>) -> Option<Self> {
        if table.app.toolkit != Toolkit::Gtk2 {
            return None;
        }
        let cell = table.cell_at(0, 0).await.ok()?;
        if cell.property::<i32>(ACTION, "NActions").await != Ok(0) || cell.child_count().await > 0 {
            return None;
        }
        // Only the header's label has extents, and the label is centred in the header.
        let label = async { table.header_of(0).await?.extents().await }.await;
        let middle = label.ok().filter(|label| label.height > 1).map(|label| label.centre().y);
        let top = table.extents().await.ok()?.y;
        Some(Self { header_height: middle.filter(|&y| y > top).map(|y| (y - top) * 2) })
    }

    pub(super) async fn around(cell: &Object<'_>) -> Option<Self> {
        if cell.app.toolkit != Toolkit::Gtk2 {
            return None;
        }
        Self::of(&cell.parent().await.ok()?).await
    }

    pub(super) fn correct(&self, cell: &mut Node) {
        cell.bounds = cell.bounds.map(|bounds| bounds.shift(0, self.header_height.unwrap_or(0)));
        cell.states.set(States::MISPLACED, self.header_height.is_none());
        cell.states -= States::FOCUSED;
    }
}

/// Whether `menu` shows its items in one of the open `popups`. GTK 2 marks an open menu as focused at most, and
/// leaves the items of a closed one at their last place. So a menu is open if its first item fits a popup's top.
pub(super) async fn is_open(menu: &Object<'_>, popups: &[Rect]) -> bool {
    /// A tear-off item and separators may come first, and be hidden.
    const MAX_HIDDEN: i32 = 4;
    const BORDER: u32 = 6;
    if menu.app.toolkit != Toolkit::Gtk2 || popups.is_empty() {
        return false;
    }
    if menu.states().await.is_ok_and(|states| states.contains(State::Focused)) {
        return true;
    }
    for index in 0..MAX_HIDDEN {
        let Ok(item) = menu.child(index).await else { break };
        if let Some(place) = item.extents().await.ok().filter(|&place| is_placed(place)) {
            let gaps = |popup: &Rect| {
                [place.x - popup.x, place.y - popup.y, popup.right() - place.right()]
            };
            return popups
                .iter()
                .any(|popup| gaps(popup).iter().all(|gap| gap.unsigned_abs() <= BORDER));
        }
    }
    false
}

/// Whether `object` is an item of an open menu, and lies in one of the `popups`. GTK 2 reports such an item
/// as not showing.
pub(super) async fn is_in_open_menu(object: &Object<'_>, popups: &[Rect]) -> bool {
    let is_in = async {
        let menu = object.parent().await.ok()?;
        let (role, place) = tokio::join!(menu.role(), object.extents());
        let middle = place.ok().filter(|&place| is_placed(place))?.centre();
        Some(
            role == Ok(Native::Menu)
                && popups.iter().any(|popup| popup.contains(middle))
                && is_open(&menu, popups).await,
        )
    };
    object.app.toolkit == Toolkit::Gtk2 && !popups.is_empty() && is_in.await == Some(true)
}
