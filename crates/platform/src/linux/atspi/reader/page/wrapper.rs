//! Wrappers that are elements to a person, although the page gives them no role: a range, a group of choices,
//! a toast, a virtual list, or an icon to click.

use atspi_common::Role as Native;
use deskhand_step::{Role, normalise};

use super::boxed_field::drop_decoration;
use super::icon;
use super::markup::{Markup, parts_of};
use crate::linux::atspi::object::Object;
use crate::linux::atspi::reader::{Context, Reader, WalkResult};
use crate::{Node, States, lock};

/// A toast or a dropdown's list lies over the page, and so within few wrappers.
const MAX_POPUP_DEPTH: u8 = 6;
const MAX_TOAST_PARTS: usize = 4;

/// Marks `node` if it is a toast, and not the message of a field or a box that stays.
pub(super) async fn mark_toast(alert: &Object<'_>, node: &mut Node) {
    let markup = Markup::of(alert).await;
    if !markup.has_word(&["toast", "snackbar", "message", "notification", "notice", "notify"])
        || markup.has_word(&["form", "field", "input", "validation", "box"])
    {
        return;
    }
    node.states |= States::TOAST;
    // A toast that is still sliding in has its text out of view.
    if std::mem::take(&mut node.unread) > 0 && node.name.is_empty() {
        let texts = parts_of(alert).await.into_iter().map(|part| part.text);
        node.name = texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ");
    }
}

fn is_plain(node: &Node) -> bool {
    matches!(node.role, Role::StaticText | Role::Image)
}

/// Whether `nodes` are several radio buttons or several checkboxes, with no text but their labels.
fn are_choices(nodes: &[Node]) -> bool {
    let (texts, controls): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| is_plain(node));
    let are_all = |role| controls.iter().all(|control| control.role == role);
    let is_label = |text: &&Node| {
        let text = normalise(&text.name);
        text.is_empty() || controls.iter().any(|control| normalise(&control.name) == text)
    };
    controls.len() > 1
        && (are_all(Role::RadioButton) || are_all(Role::Checkbox))
        && texts.iter().all(is_label)
}

/// Moves the label of a range from its first field to `range`.
fn name_range(range: &mut Node) {
    if let Some(first) = range.children.first_mut()
        && first.placeholder.as_ref() != Some(&first.name)
    {
        let own = first.placeholder.clone().unwrap_or_default();
        range.name = std::mem::replace(&mut first.name, own);
    }
}

impl<'a> Reader<'a> {
    /// Completes what was `found` in a wrapper of a page.
    pub(in crate::linux::atspi::reader) async fn unwrap_in_page(
        &self,
        object: &Object<'a>,
        native: Native,
        mut found: WalkResult,
        context: Context,
    ) -> WalkResult {
        let is_offscreen = context.is_offscreen
            && found.nodes.iter().all(|node| node.states.contains(States::OFFSCREEN));
        let element = async |role| {
            let mut node = Node::new(object.handle(), role, String::new());
            node.states.set(States::OFFSCREEN, is_offscreen);
            if !is_offscreen {
                node.bounds = self.bounds(object, context).await;
            }
            node
        };
        if lock(&self.field_boxes).contains(&object.handle()) {
            drop_decoration(&mut found.nodes);
            found.unread = 0;
            if matches!(&found.nodes[..], [first, last] if (first.states & last.states).contains(States::PICKER))
            {
                let mut range = found.inside(element(Role::Group).await);
                name_range(&mut range);
                return range.into();
            }
            return found;
        }
        found = self.with_whole_texts(object, found, context).await;
        if !matches!(native, Native::Section | Native::Static) {
            return found;
        }
        let is_blank = |node: &Node| is_plain(node) && !node.name.contains(char::is_alphanumeric);
        if found.nodes.iter().all(is_blank) {
            if found.unread == 0 && context.parent_is_passive() {
                let mut button = Node::new(object.handle(), Role::Image, String::new());
                icon::make_button(object, &mut button).await;
                if button.role == Role::Button {
                    return Node { name: button.name, ..element(Role::Button).await }.into();
                }
            }
        } else if are_choices(&found.nodes) && object.name().await.is_empty() {
            return found.inside(element(Role::Group).await).into();
        } else if context.depth_in_page <= MAX_POPUP_DEPTH && context.parent == Some(Role::WebArea)
        {
            let markup = Markup::of(object).await;
            if is_toast_without_role(&markup) && found.nodes.len() <= MAX_TOAST_PARTS {
                // The parts of a toast have class names much like its own.
                let parts = found.nodes.into_iter().flat_map(|part| match part.role {
                    Role::Alert => part.children,
                    _ => vec![part],
                });
                let toast = element(Role::Alert).await;
                let states = toast.states | States::TOAST;
                return Node { states, children: parts.collect(), ..toast }.into();
            } else if markup.has_word(&["virtual"]) && found.nodes.len() > 1 {
                let mut list = found.inside(element(Role::List).await);
                list.states |= States::VIRTUAL;
                return list.into();
            }
        }
        found
    }
}

/// Without the role of an alert, "message" or "notice" alone may be any text.
fn is_toast_without_role(wrapper: &Markup) -> bool {
    wrapper.has_word(&["toast", "snackbar"])
        || (wrapper.has_word(&["notice"]) && wrapper.has_word(&["message", "notification"]))
}
