//! Finds the hierarchy in trees that list their rows flat. Each toolkit tells of it in another way.

use deskhand_step::Role;
use futures_util::{StreamExt, stream};

use super::BATCH_SIZE;
use crate::linux::atspi::app::{App, Toolkit};
use crate::linux::atspi::object::Object;
use crate::linux::atspi::roles;
use crate::{Node, States};

/// Deeper than any real tree. The limit also ends a cycle.
const MAX_LEVEL: i32 = 64;
const BRANCH: States = States::EXPANDED.union(States::COLLAPSED);

/// Gives each row of `tree` its level.
pub(super) async fn set_levels(app: &App, tree: &mut Node) {
    if app.toolkit == Toolkit::Qt {
        // Qt marks every cell of a branch as collapsed, and opens only the first.
        let rows = tree.children.iter_mut().filter(|row| row.role == Role::Row);
        rows.flat_map(|row| row.children.iter_mut().skip(1)).for_each(|cell| cell.states -= BRANCH);
    }
    let is_open = |cell: &Node| cell.states.contains(States::EXPANDED);
    let Some(column) = tree.children.iter().find_map(|row| cells(row).iter().position(is_open))
    else {
        return;
    };
    let indents = stream::iter(0..tree.children.len())
        .map(|index| indent(app, &tree.children[index], column))
        .buffered(BATCH_SIZE)
        .boxed();
    let indents: Vec<_> = indents.collect().await;
    let mut ancestors = Vec::new();
    for (row, indent) in tree.children.iter_mut().zip(indents) {
        // A row whose place is unknown is taken for a top row, which is nobody's child.
        while ancestors.pop_if(|outer| indent.is_none_or(|own| *outer >= own)).is_some() {}
        row.level = ancestors.len();
        ancestors.extend(indent.filter(|_| cells(row).iter().any(is_open)));
    }
}

fn cells(row: &Node) -> &[Node] {
    if row.role == Role::Row { &row.children } else { std::slice::from_ref(row) }
}

/// A number that grows with the depth of `row`, whose arrow is in `column`.
async fn indent(app: &App, row: &Node, column: usize) -> Option<i32> {
    let cell = cells(row).get(column).filter(|cell| cell.role != Role::ColumnHeader)?;
    let object = |node: &Node| {
        let handle = node.handle.clone();
        async move { Object::of(app, &handle).await.ok() }
    };
    match app.toolkit {
        Toolkit::Qt => Some(object(cell).await?.extents().await.ok()?.x),
        // A row that is out of view keeps the place of whatever its widget last showed.
        Toolkit::Gtk4 if row.states.contains(States::OFFSCREEN) => None,
        Toolkit::Gtk4 => {
            let label =
                cell.children.iter().find(|part| !part.states.contains(States::EXPANDER))?;
            Some(object(label).await?.extents().await.ok()?.x)
        }
        Toolkit::Chromium | Toolkit::Gecko => {
            object(row).await?.attribute("level").await?.parse().ok()
        }
        _ => {
            let (mut above, mut level) = (object(cell).await?, 0);
            while level < MAX_LEVEL
                && let Some(parent) = above.node_parent().await
            {
                (above, level) = (parent, level + 1);
            }
            Some(level)
        }
    }
}

/// Merges the `GtkTreeExpander` in a GTK 4 list's item into that item, and marks its arrow.
pub(super) async fn merge_gtk4_expander(app: &App, item: &mut Node) -> Option<()> {
    let [group @ Node { role: Role::Group, .. }] = item.children.as_slice() else { return None };
    let expander = Object::of(app, &group.handle).await.ok()?;
    if !expander.action_name(0).await.starts_with("listitem.") {
        return None;
    }
    let (native, states) = tokio::try_join!(expander.role(), expander.states()).ok()?;
    let group = item.children.pop()?;
    (item.name, item.children) = (group.name, group.children);
    item.states |= roles::states(states, native, Role::Group) & (BRANCH | States::FOCUSED);
    let arrow = item.children.first_mut().filter(|arrow| arrow.role == Role::Button)?;
    arrow.states.set(States::EXPANDER, item.states.intersects(BRANCH));
    Some(())
}
