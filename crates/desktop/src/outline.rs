//! The outline: a window as text, one element a line.

use std::fmt::Write;

use deskhand_platform::{Handle, Node, States};
use deskhand_step::{Role, quote};
use deskhand_toolbox::{Call, abridge};

use crate::backend::RECOGNISED;
use crate::grid;
use crate::refs::Refs;
use crate::view::{Pane, View, is_blank_page};

const MAX_NAME_CHARS: usize = 300;
const MAX_VALUE_CHARS: usize = 600;
/// A document is there to be read, so its paragraphs are cut only where one would fill a page.
const MAX_PARAGRAPH_CHARS: usize = 4000;
const MAX_BLANK_CELLS: usize = 2;

const STATE_WORDS: [(States, &str); 17] = [
    (States::GUESSED, "(guessed)"),
    (States::UNSURE, "(unsure)"),
    (States::CHECKED, "checked"),
    (States::MIXED, "mixed"),
    (States::SELECTED, "selected"),
    (States::MULTISELECT, "(a click toggles it)"),
    (States::EXPANDED, "expanded"),
    (States::COLLAPSED, "collapsed"),
    (States::MODAL, "modal"),
    (States::SECURE, "password"),
    (States::TAKES_FILES, "(takes a file)"),
    (States::REQUIRED, "required"),
    (States::GONE, "(gone)"),
    (States::READONLY, "readonly"),
    (States::DISABLED, "disabled"),
    (States::FOCUSED, "focused"),
    (States::OFFSCREEN, "offscreen"),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Line {
    pub handle: Handle,
    pub depth: usize,
    pub text: String,
}

/// Prints elements of one app, and gives them their refs.
pub(crate) struct Printer<'a> {
    pub refs: &'a mut Refs,
    pub pid: u32,
}

impl Printer<'_> {
    /// Renders every window of `view`.
    pub(crate) fn view(&mut self, view: &View) -> Vec<Line> {
        view.panes.iter().flat_map(|pane| self.pane(pane)).collect()
    }

    fn pane(&mut self, pane: &Pane) -> Vec<Line> {
        let mut lines = self.tree(&pane.root);
        let notes =
            [(pane.window.minimized, " minimized"), (pane.blocked, " (blocked by the dialog)")];
        lines[0].text.extend(notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)));
        lines[0].text.extend(pane.remark.iter().map(|remark| format!(" ({remark})")));
        lines
    }

    /// Renders `root` and its descendants.
    pub(crate) fn tree(&mut self, root: &Node) -> Vec<Line> {
        lines_of(root, &mut |node| self.reference(node))
    }

    /// Renders one element, with its value cut to `max_value_chars`.
    pub(crate) fn line(&mut self, node: &Node, max_value_chars: usize) -> String {
        line_of(node, self.reference(node), max_value_chars)
    }

    fn reference(&mut self, node: &Node) -> Option<String> {
        takes_ref(node).then(|| self.refs.of(node, self.pid).to_string())
    }
}

/// Whether an element is given a ref. A row gets none, since its cells identify it.
pub fn takes_ref(node: &Node) -> bool {
    if node.states.contains(States::INFERRED_ROLE) {
        // Any text may be a button. A match from a picture search lasts for only one step.
        return !matches!(node.role, Role::Image | Role::Row);
    }
    !matches!(
        node.role,
        Role::Window | Role::Dialog | Role::StaticText | Role::Heading | Role::Row | Role::Text
    )
}

/// Renders the outline of `root`, with the refs that `reference` supplies.
pub fn outline(root: &Node, mut reference: impl FnMut(&Node) -> Option<String>) -> String {
    lines_of(root, &mut reference).iter().map(Line::indented).collect::<Vec<_>>().join("\n")
}

fn lines_of(root: &Node, reference: &mut dyn FnMut(&Node) -> Option<String>) -> Vec<Line> {
    let mut lines = Vec::new();
    add_lines(root, 0, reference, &mut lines);
    lines
}

fn add_lines(
    node: &Node,
    depth: usize,
    reference: &mut dyn FnMut(&Node) -> Option<String>,
    lines: &mut Vec<Line>,
) {
    let is_paragraph = node.states.contains(States::PARAGRAPH);
    let most = if is_paragraph { MAX_PARAGRAPH_CHARS } else { MAX_VALUE_CHARS };
    let mut text = line_of(node, reference(node), most);
    if node.states.contains(States::ONE_LINE) {
        let parts: Vec<_> = node.children.iter().map(|part| inline(part, reference)).collect();
        text += &format!("{}{}", if parts.is_empty() { "" } else { ": " }, parts.join(" | "));
        return lines.push(Line { handle: node.handle.clone(), depth, text });
    }
    let is_folded = |child: &&Node| node.states.contains(States::FOLDED) && is_plain_button(child);
    let folded: Vec<_> =
        node.children.iter().filter(is_folded).map(|button| &*button.name).collect();
    if !folded.is_empty() {
        text += &format!(" (buttons: {})", folded.join(", "));
    }
    // Some tables show an empty box as an empty cell, so a few of those are listed.
    let blank_cells = node.children.iter().filter(|child| is_blank_cell(child)).count();
    let lists_all = blank_cells <= MAX_BLANK_CELLS;
    if !lists_all {
        text += &format!(" ({blank_cells} empty cells)");
    }
    lines.push(Line { handle: node.handle.clone(), depth, text });
    if !folded.is_empty() {
        let pressed = node
            .children
            .iter()
            .filter(is_folded)
            .filter(|button| button.states.contains(States::CHECKED));
        let pressed: Vec<_> = pressed.map(|button| &*button.name).collect();
        let text = format!(
            "checked in {}: {}",
            title(node),
            if pressed.is_empty() { "none".into() } else { pressed.join(", ") }
        );
        let has_toggles =
            node.children.iter().any(|button| button.states.contains(States::CHECKABLE));
        let handle = Handle(format!("{} checked", node.handle.0).into());
        lines.extend(has_toggles.then_some(Line { handle, depth: depth + 1, text }));
    }
    let mut has_printed_grid = false;
    for child in &node.children {
        if grid::is_cell(child) {
            if !std::mem::replace(&mut has_printed_grid, true) {
                let line = |grid::Row { handle, text }| Line { handle, depth: depth + 1, text };
                lines.extend(grid::rows(node).into_iter().map(line));
            }
        } else if (lists_all || !is_blank_cell(child)) && !is_folded(&child) {
            add_lines(child, depth + 1 + child.level, reference, lines);
        }
    }
}

/// Renders a part of a row. A plain cell or text is only its words.
fn inline(node: &Node, reference: &mut dyn FnMut(&Node) -> Option<String>) -> String {
    let is_plain = matches!(node.role, Role::Cell | Role::ColumnHeader | Role::StaticText)
        && (node.states - States::FOCUSABLE - States::SELECTABLE - States::OFFSCREEN - RECOGNISED)
            .is_empty()
        && node.note.is_none();
    let own = match is_plain {
        true if node.name.contains(['|', '"', '\n']) => quote(&abridge(&node.name, MAX_NAME_CHARS)),
        true => abridge(&node.name, MAX_NAME_CHARS).to_string(),
        false => line_of(node, reference(node), MAX_VALUE_CHARS),
    };
    let parts = node.children.iter().map(|part| inline(part, reference));
    [own].into_iter().chain(parts).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

fn line_of(node: &Node, reference: Option<String>, max_value_chars: usize) -> String {
    let mut line = title(node);
    line.extend(reference.map(|reference| format!(" {reference}")));
    let is_sheet = node.role == Role::Table && node.states.contains(States::SHEET);
    match node.value.as_deref() {
        Some(range) if is_sheet => {
            line += &format!(" ({range} on screen; cells not listed are empty)")
        }
        None if is_blank_page(node) => {
            line += " (blank, or not readable until its window is in view: use the step `focus`)";
        }
        None if node.role == Role::Canvas => {
            line += if node.children.is_empty() {
                " (look with root reads its pixels)"
            } else {
                " (read from pixels)"
            };
        }
        // A cell's placeholder is only another name for it.
        None if node.role == Role::Cell => {}
        None | Some("") => {
            // A placeholder that only repeats the label says nothing.
            let telling = node.placeholder.iter().filter(|text| !text.contains(&node.name));
            line.extend(telling.map(|text| format!(" (shows {})", quote(text))));
        }
        Some(number)
            if matches!(node.role, Role::Slider | Role::Incrementor | Role::ProgressBar) =>
        {
            let _ = write!(line, " = {number}");
        }
        Some(text) => {
            let shown = abridge(text, max_value_chars);
            let _ = write!(line, " = {}", quote(&shown));
            if shown != text || node.states.contains(States::TRUNCATED) {
                line.push_str(if max_value_chars == MAX_VALUE_CHARS {
                    " (cut: look with root)"
                } else {
                    " (cut)"
                });
            }
        }
    }
    for &(state, word) in STATE_WORDS.iter().filter(|(state, _)| node.states.contains(*state)) {
        let holds_choices = matches!(node.role, Role::Combobox | Role::List);
        let word = if state == States::MULTISELECT && holds_choices { "multiple" } else { word };
        let _ = write!(line, " {word}");
    }
    line.extend(node.note.iter().map(|note| format!(" ({})", note.replace('\n', " "))));
    let _ = match node.unread {
        0 => Ok(()),
        count if node.role == Role::Menu && node.children.is_empty() => {
            write!(line, " ({count} items)")
        }
        _ if node.states.contains(States::VIRTUAL) => write!(line, " (more rows offscreen)"),
        count => write!(line, " ({count} more offscreen)"),
    };
    line
}

fn is_plain_button(node: &Node) -> bool {
    node.role == Role::Button && node.children.is_empty() && !node.name.is_empty()
}

fn is_blank_cell(node: &Node) -> bool {
    let has_nothing = node.name.is_empty() && node.children.is_empty() && node.value.is_none();
    node.role == Role::Cell && has_nothing && !node.states.contains(States::CHECKABLE)
}

/// An element's role and name, as a target for it.
pub(crate) fn title(node: &Node) -> String {
    match node.name.char_indices().nth(MAX_NAME_CHARS) {
        _ if node.name.is_empty() => node.role.to_string(),
        // The wildcard both shows the cut and lets the line be typed back.
        Some((end, _)) => format!("{} {}", node.role, quote(&format!("{}*", &node.name[..end]))),
        None => format!("{} {}", node.role, quote(&node.name)),
    }
}

impl Line {
    pub(crate) fn indented(&self) -> String {
        format!("{}{}", "  ".repeat(self.depth), self.text)
    }
}

/// The most bytes of an outline. It leaves room for the rest of `act`'s report, so that the general limit on tool
/// output never cuts an outline.
pub(crate) fn max_bytes(call: &Call<'_>) -> usize {
    call.toolbox().max_output_bytes() / 20 * 17
}

/// Joins `lines`, and says how to get the rest where they do not all fit.
pub(crate) fn join(lines: impl IntoIterator<Item = String>, max_bytes: usize) -> String {
    let mut lines = lines.into_iter();
    let mut text = String::new();
    while let Some(line) = lines.next() {
        if !text.is_empty() && text.len() + line.len() > max_bytes {
            let count = lines.count() + 1;
            return format!(
                "{text}[{count} more lines are cut. Reach them with look's `find` or `root`.]"
            );
        }
        text.extend([&line, "\n"]);
    }
    text.trim_end().into()
}

/// Joins `lines` into pages that each fit one answer, and each say what is left.
pub(crate) fn paginate(lines: impl IntoIterator<Item = String>, max_bytes: usize) -> Vec<String> {
    let (mut pages, mut counts) = (vec![String::new()], vec![0]);
    for line in lines {
        let last = pages.len() - 1;
        if !pages[last].is_empty() && pages[last].len() + line.len() > max_bytes {
            pages.push(line + "\n");
            counts.push(1);
        } else {
            pages[last].extend([&line, "\n"]);
            counts[last] += 1;
        }
    }
    let (total, mut left) = (pages.len(), counts.iter().sum::<usize>());
    for ((page, count), number) in pages.iter_mut().zip(counts).zip(1..) {
        left -= count;
        match left {
            _ if total == 1 => page.truncate(page.trim_end().len()),
            0 => *page += &format!("[Page {number} of {total}, the last.]"),
            _ => {
                *page += &format!(
                    "[Page {number} of {total}. {left} more lines: look again with page {}.]",
                    number + 1
                )
            }
        }
    }
    pages
}
