//! The items of a page's menu, which hold both their own title and their submenu.

use atspi_common::{Role as Native, State, StateSet};
use deskhand_step::Role;

use super::markup::Markup;
use crate::linux::atspi::object::Object;
use crate::{Node, States};

/// Whether a wrapper is the title of a submenu.
pub(super) async fn is_title_without_role(wrapper: &Object<'_>, states: StateSet) -> bool {
    states.contains(State::HasPopup) && Markup::of(wrapper).await.has_word(&["submenu", "menu"])
}

/// A browser does not say whether a title without a role is open. It is while a list follows it.
pub(super) async fn infer_expansion(title: &Object<'_>, item: &mut Node, states: StateSet) {
    if !states.contains(State::HasPopup) || title.role().await != Ok(Native::Section) {
        return;
    }
    let next = async {
        let index = title.index_in_parent().await?;
        title.parent().await?.child(index + 1).await?.role().await
    };
    let is_open =
        states.contains(State::Expanded) || matches!(next.await, Ok(Native::List | Native::Menu));
    item.states.set(States::EXPANDED, is_open);
    item.states.set(States::COLLAPSED, !is_open);
}

/// Drops the parts of the title of `item`, and cuts its bounds to that title so that a click misses the submenu.
pub(super) fn keep_to_title(item: &mut Node) {
    let has_submenu = item.children.iter().any(|child| child.role == Role::MenuItem);
    let title = item.children.iter().take_while(|part| part.role != Role::MenuItem);
    // A browser may name the item after all the text in it, or not at all.
    if let Some(title) = title.into_iter().find(|part| part.role == Role::StaticText)
        && (item.name.is_empty() || has_submenu && item.name.starts_with(&title.name))
    {
        item.name.clone_from(&title.name);
    }
    item.children.retain(|child| !matches!(child.role, Role::StaticText | Role::Image));
    let submenu = item.children.iter().filter(|child| child.role == Role::MenuItem);
    if let (Some(own), Some(first)) =
        (&mut item.bounds, submenu.filter_map(|child| child.bounds).next())
        && first.y > own.y
        && own.contains(first.centre())
    {
        own.height = first.y - own.y;
    }
}
