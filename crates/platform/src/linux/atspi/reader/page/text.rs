//! Makes one node of each plain text, which Chromium splits up and Firefox keeps in its container.

use deskhand_step::Role;

use crate::linux::atspi::app::Toolkit;
use crate::linux::atspi::object::Object;
use crate::linux::atspi::protocol::{EMBEDDED, ON_SCREEN, TEXT};
use crate::linux::atspi::reader::{Context, Reader, WalkResult};
use crate::{Handle, Node, Rect, States};

impl Reader<'_> {
    /// Completes the texts among the nodes that were `found` in the wrapper `object`.
    pub(super) async fn with_whole_texts(
        &self,
        object: &Object<'_>,
        mut found: WalkResult,
        context: Context,
    ) -> WalkResult {
        if self.app.toolkit == Toolkit::Gecko {
            return match context.is_offscreen && !self.scope.offscreen {
                true => found,
                false => self.with_own_text(object, found, context).await,
            };
        }
        // Chromium splits a sentence at each change of style. It reads as one text.
        if found.nodes.len() > 1
            && found.nodes.iter().all(|node| node.role == Role::StaticText)
            && let Ok(text) = object.raw_text().await
            && !text.is_empty()
            && !text.contains(EMBEDDED)
        {
            found.nodes.truncate(1);
            found.nodes[0].name = text.trim().into();
        }
        found
    }

    /// In Firefox, adds the text of `container` to the nodes that were `found` in it.
    pub(in crate::linux::atspi::reader) async fn with_own_text(
        &self,
        container: &Object<'_>,
        mut found: WalkResult,
        context: Context,
    ) -> WalkResult {
        let text = container.raw_text().await.unwrap_or_default();
        let runs = runs_of(&text);
        let node = |suffix: String, name: String, bounds: Option<Rect>| {
            let handle = Handle(format!("{}#text{suffix}", container.handle().0).into());
            let mut node = Node::new(handle, Role::StaticText, name);
            node.states.set(States::OFFSCREEN, context.is_offscreen);
            Node { bounds: bounds.filter(|_| !context.is_offscreen), ..node }
        };
        let takes_label = |node: &Node| {
            node.role.takes_label()
                || node.role == Role::Group
                || node.states.contains(States::CHECKABLE)
        };
        if runs.is_empty() {
            return found;
        } else if !found.nodes.iter().any(takes_label) {
            let whole = runs.iter().map(|&(_, run)| run).collect::<Vec<_>>().join(" ");
            found
                .nodes
                .insert(0, node(String::new(), whole, self.bounds(container, context).await));
            return found;
        }
        // Each text between fields may be a label, and so needs its own place.
        let mut next = 0;
        for (index, (start, run)) in runs.into_iter().enumerate() {
            let range = (start as i32, (start + run.chars().count()) as i32, ON_SCREEN);
            let extents = container.call(TEXT, "GetRangeExtents", &range).await;
            let (x, y, width, height) = extents.unwrap_or_default();
            let own = self.on_screen(Rect { x, y, width, height }, context);
            let is_before = |other: &&Node| match (other.bounds, own) {
                (Some(other), Some(own)) => {
                    other.bottom() <= own.centre().y || (other.y < own.bottom() && other.x < own.x)
                }
                _ => false,
            };
            let by_place = found.nodes[next..].iter().take_while(is_before).count();
            next = (next + by_place.max(usize::from(index > 0))).min(found.nodes.len());
            found.nodes.insert(next, node(index.to_string(), run.into(), own));
            next += 1;
        }
        found
    }
}

/// The texts between the embedded objects in `text`, each with the character at which it starts.
fn runs_of(text: &str) -> Vec<(usize, &str)> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in text.split(EMBEDDED) {
        if !run.trim().is_empty() {
            runs.push((start + run.chars().take_while(|c| c.is_whitespace()).count(), run.trim()));
        }
        start += run.chars().count() + 1;
    }
    runs
}

/// Names a list's `item` after its whole text, without the bullet, if it holds nothing else.
pub(super) async fn join_item(object: &Object<'_>, item: &mut Node) {
    const BULLETS: [char; 4] = ['•', '◦', '▪', '■'];
    if item.name.is_empty()
        && item.children.len() > 1
        && item.children.iter().all(|part| part.role == Role::StaticText)
        && let Ok(text) = object.raw_text().await
        && text.starts_with(BULLETS)
        && !text.contains(EMBEDDED)
    {
        item.name = text;
        item.children.clear();
    }
    item.name = item.name.trim_start_matches(BULLETS).trim().into();
}
