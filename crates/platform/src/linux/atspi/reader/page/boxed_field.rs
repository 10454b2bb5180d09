//! Dropdowns and date pickers that a page builds from an `input` in a box. The box takes the clicks, and shows
//! the choice beside the input or over it.

use atspi_common::Role as Native;
use deskhand_step::{Role, normalise};

use super::markup::{Markup, Part, handles_clicks, parts_of};
use crate::linux::atspi::object::Object;
use crate::linux::atspi::reader::{Context, Reader};
use crate::{Node, Rect, States, lock};

/// How many wrappers may lie around an input within its box.
const MAX_WRAPPERS: usize = 6;
/// A box grows with the lines of its tags, up to about this many.
const MAX_LINES: i32 = 8;
/// Wrappers whose sizes differ by no more than a border are the same box.
const BORDER: i32 = 4;

const CALENDAR_WORDS: [&str; 6] = ["picker", "datepicker", "date", "daterange", "calendar", "time"];
const DROPDOWN_WORDS: [&str; 6] = ["select", "cascader", "dropdown", "arrow", "caret", "chevron"];

/// Returns the box around `input` and its extents: the nearest wrapper that handles clicks, or one of the
/// same size around that.
pub(super) async fn box_of<'a>(input: &Object<'a>) -> Option<(Object<'a>, Rect)> {
    let tallest = input.extents().await.ok()?.height.max(24) * MAX_LINES;
    let (mut outer, mut found) = (input.clone(), None::<(Object<'a>, Rect)>);
    for _ in 0..MAX_WRAPPERS {
        let Ok(parent) = outer.parent().await else { break };
        outer = parent;
        let (native, extents, is_clicked) =
            tokio::join!(outer.role(), outer.extents(), handles_clicks(&outer));
        let (Ok(Native::Section | Native::Static), Ok(extents)) = (native, extents) else { break };
        let is_larger = |(_, inner): &(_, Rect)| !inner.grow(BORDER, BORDER).encloses(extents);
        if extents.height > tallest || found.as_ref().is_some_and(is_larger) {
            break;
        } else if is_clicked {
            found = Some((outer.clone(), extents));
        }
    }
    found
}

fn is_placeholder(part: &Part) -> bool {
    let has = |word| part.markup.has_word(&[word]);
    // Element Plus shows its choice in the placeholder's element, and fades that while there is none.
    (has("placeholder") && (!has("selected") || has("transparent")))
        // Chromium has no object for Ant Design's placeholder, whose text is then the box's own.
        || (has("ant") && has("selector"))
}

impl<'a> Reader<'a> {
    /// Makes `node`, which is an `input`, a dropdown or a picker if its box is one.
    pub(super) async fn refine_boxed_field(
        &self,
        input: &Object<'a>,
        node: &mut Node,
        markup: &Markup,
        context: Context,
    ) {
        let opens_panel = matches!(markup.get("haspopup"), "dialog" | "grid");
        let Some((outer, extents)) = box_of(input).await else { return };
        let parts = parts_of(&outer).await;
        // In Chromium, inline markup such as `strong` has no parts.
        let Some(Part { markup: box_markup, .. }) = parts.first() else { return };
        let has_word = |words: &[&str]| parts.iter().any(|part| part.markup.has_word(words));
        let is_read_only = node.states.contains(States::READONLY);
        let is_dropdown = node.role == Role::Combobox;
        if (opens_panel || !is_dropdown) && has_word(&CALENDAR_WORDS) {
            if is_dropdown {
                node.states.set(States::READONLY, !node.states.contains(States::EDITABLE));
                node.states -= States::EDITABLE | States::EXPANDED;
            }
            node.role = Role::TextField;
            node.states |= States::PICKER;
            // Ant Design's picker is read-only until its panel opens, and drops a text that is not entered.
            if box_markup.has_word(&["ant"]) {
                node.states = (node.states - States::READONLY) | States::NEEDS_ENTER;
            }
        } else if markup.get("xml-roles") == "combobox"
            || (is_read_only && has_word(&DROPDOWN_WORDS))
            || box_markup.has_word(&["cascader"])
        {
            if !is_dropdown {
                node.states.set(States::EDITABLE, !is_read_only);
                node.states -= States::READONLY;
            }
            // The input of a searchable dropdown may be read-only until its list opens.
            if box_markup.has_word(&["search", "filterable"]) {
                node.states |= States::EDITABLE;
            }
            node.role = Role::Combobox;
            node.bounds = node.bounds.and(self.on_screen(extents, context));
            show_choice(node, box_markup, &parts);
        } else {
            return;
        }
        lock(&self.field_boxes).insert(outer.handle());
    }
}

/// Gives `dropdown` the value and the placeholder that the `parts` of its box show.
fn show_choice(dropdown: &mut Node, box_markup: &Markup, parts: &[Part]) {
    let label = normalise(&dropdown.name);
    let texts = parts.iter().filter(|part| {
        part.text.contains(char::is_alphanumeric)
            // A hidden text may announce the choice to screen readers.
            && part.markup.get("live").is_empty()
            && !part.text.ends_with([':', '：'])
            && (normalise(&part.text) != label || is_placeholder(part))
    });
    let (hints, choices): (Vec<_>, Vec<_>) = texts.partition(|part| is_placeholder(part));
    let has_tags = !choices.is_empty() && parts.iter().any(|part| part.markup.has_word(&["tag"]));
    let is_multiple = has_tags || box_markup.has_word(&["multiple", "multi"]);
    dropdown.states.set(States::MULTISELECT, is_multiple);
    let is_open = dropdown.states.contains(States::EXPANDED);
    // The browser reports the focus on the option that the arrow keys would choose.
    if is_open {
        dropdown.states |= States::FOCUSED;
    }
    let typed = dropdown.value.take().filter(|text| !text.trim().is_empty());
    let choices: Vec<_> = choices.iter().map(|part| &*part.text).collect();
    dropdown.value = typed.filter(|_| choices.is_empty() || !is_open).or(Some(choices.join(", ")));
    if let Some(hint) = hints.first() {
        dropdown.placeholder = Some(hint.text.clone());
    }
}

/// Removes from the nodes in a field's box those that the field stands for: its texts, icons and tags.
pub(super) fn drop_decoration(nodes: &mut Vec<Node>) {
    let has_tags = nodes.iter().any(|node| node.states.contains(States::MULTISELECT));
    nodes.retain(|node| match node.role {
        Role::StaticText | Role::Image | Role::Group => {
            node.children.iter().any(|inner| inner.role.takes_label())
        }
        Role::Button => node.states.contains(States::FOCUSABLE) && !has_tags,
        _ => true,
    });
}
