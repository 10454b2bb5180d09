//! Workarounds for the quirks of Swing's accessibility bridge.

use atspi_common::{Role as Native, State};
use deskhand_step::Role;

use super::object::Object;

/// Swing describes each item of a list, a tree or a table as the label that draws it.
pub(super) fn item_role(holder: Option<Role>) -> Option<Role> {
    match holder? {
        Role::List | Role::Combobox => Some(Role::ListItem),
        Role::Tree | Role::TreeItem => Some(Role::TreeItem),
        Role::Table => Some(Role::Cell),
        _ => None,
    }
}

/// The text field inside a spinner, which takes the keyboard focus for it.
pub(super) async fn editor_of<'a>(spinner: &Object<'a>) -> Option<Object<'a>> {
    for part in spinner.children().await.ok()? {
        if let Ok(inner) = part.child(0).await
            && inner.states().await.is_ok_and(|states| states.contains(State::Editable))
        {
            return Some(inner);
        }
    }
    None
}

/// Whether `object` is an item of a menu bar's menu, whose position Swing reports from the wrong origin.
pub(super) async fn is_misplaced(object: &Object<'_>) -> bool {
    object.parent_role().await == Ok(Native::Menu)
}

/// Whether `popup` only repeats the items of an open menu of the menu bar.
pub(super) async fn is_repeat(popup: &Object<'_>) -> bool {
    match popup.child(0).await {
        Ok(item) => is_misplaced(&item).await,
        Err(_) => false,
    }
}
