//! Reads elements from the system's accessibility trees. The platform hides how toolkits differ, and
//! `simplify` removes the repetition from their trees.

mod page;
mod simplify;

use std::sync::Arc;

use async_trait::async_trait;
use deskhand_platform::{
    Content, Cover, Error, Fidelity, Handle, Node, Platform, Point, Rect, Request, Rows, RowsFrom,
    Scope, States, TreeSnapshot, WindowKind,
};
use deskhand_step::Role;
use simplify::simplify;

use super::{Backend, Extent, Services};
use crate::error::Result;
use crate::settings::Source;
use crate::stretch;
use crate::view::{Found, Pane, View, descendants, root_of};

pub(super) struct Accessibility {
    platform: Arc<Platform>,
    source: Source,
}

impl Accessibility {
    pub(super) fn new(services: &Services) -> Self {
        Self { platform: services.platform.clone(), source: services.source }
    }

    async fn read_part(&self, found: &Found, scope: Scope) -> Result<Node> {
        let Platform { windows, tree, .. } = &*self.platform;
        let popups = windows.list()?.into_iter();
        let popups =
            popups.filter(|other| other.kind == WindowKind::Popup && other.pid == found.window.pid);
        let popups: Vec<_> = popups.map(|popup| popup.bounds).collect();
        Ok(tree.read_part(&found.window, &popups, &found.node.handle, scope).await?)
    }
}

#[async_trait]
impl Backend for Accessibility {
    fn name(&self) -> &'static str {
        "accessibility"
    }

    /// The handles are the system's own and have no prefix, so this serves every element that no later back end does.
    fn serves(&self, _: &Handle) -> bool {
        true
    }

    async fn read(&self, view: &mut View, extent: Extent<'_>) -> Result<()> {
        if self.source == Source::Vision {
            return Ok(());
        }
        let mut windows: Vec<_> = view.panes.iter().map(|pane| pane.window.clone()).collect();
        windows.retain(|window| window.kind != WindowKind::Tray);
        add_trees(
            view,
            match self.platform.tree.read(&windows, extent.scope).await {
                Err(Error::Gone) => TreeSnapshot { pending: true, ..TreeSnapshot::default() },
                Err(Error::Unavailable(why)) => {
                    TreeSnapshot { cause: Some(why), ..TreeSnapshot::default() }
                }
                reading => reading?,
            },
        );
        Ok(())
    }

    async fn refresh(&self, found: &Found, view: &View) -> Result<Node> {
        if page::is_inferred_group(&found.node.handle) {
            return Ok(view.node(&found.node.handle).unwrap_or(&found.node).clone());
        }
        let (holder, Some(characters)) = stretch::split_handle(&found.node.handle) else {
            return self.read_part(found, Scope::default()).await;
        };
        // A stretch of text has a place only while it is selected.
        let now = self.platform.tree.selection(&found.window, &holder).await?;
        let is_selected = now.start == characters.start && now.text == found.node.name;
        let mut node = Node { bounds: now.bounds.filter(|_| is_selected), ..found.node.clone() };
        node.states.set(States::SELECTED | States::FOCUSED, is_selected);
        node.states.set(States::OFFSCREEN, node.bounds.is_none());
        Ok(node)
    }

    async fn read_inside(&self, found: &Found, scope: Scope) -> Result<Option<Node>> {
        let hides_more = |node: &Node| node.unread > 0 || node.role == Role::Combobox;
        let has_details = scope.content == Content::Detailed
            && (found.is(States::SHEET) || found.node.role == Role::TextField);
        if page::is_inferred_group(&found.node.handle)
            || (!scope.ids && !has_details && !descendants(&found.node).any(hides_more))
        {
            return Ok(None);
        }
        let mut whole = if found.ancestors.is_empty() {
            let mut trees =
                self.platform.tree.read(std::slice::from_ref(&found.window), scope).await?;
            trees.roots.pop().map(|(_, root)| root)
        } else {
            Some(self.read_part(found, scope).await?)
        };
        if let Some(whole) = &mut whole {
            // The element keeps the name that it was given among its neighbours.
            let children = std::mem::take(&mut whole.children);
            let states = found.node.states | (whole.states & States::INCOMPLETE);
            let note = whole.note.take().filter(|_| has_details).or(found.node.note.clone());
            *whole = Node { children, states, note, unread: whole.unread, ..found.node.clone() };
            simplify(whole, found.is_in_page());
        }
        Ok(whole)
    }

    async fn read_rows(&self, table: &Found, from: RowsFrom<'_>) -> Result<Option<Rows>> {
        Ok(self.platform.tree.read_rows(&table.window, &table.node.handle, from).await?)
    }

    async fn rows_to(&self, found: &Found) -> Result<Option<i32>> {
        Ok(self.platform.tree.rows_to(&found.window, &found.node.handle).await?)
    }

    async fn cell(&self, sheet: &Found, address: &str) -> Result<Option<Node>> {
        match self.platform.tree.cell(&sheet.window, &sheet.node.handle, address).await {
            Err(Error::Unsupported | Error::Gone) => Ok(None),
            cell => Ok(Some(cell?)),
        }
    }

    fn click_area(&self, found: &Found, shown: Rect) -> Rect {
        // The box of a checkbox, or of a table's cell, is at its start. The rest may take no click.
        let is_box = match found.node.role {
            Role::Cell => {
                found.node.name.is_empty() && !found.is(States::CHECKABLE)
                    || found.is(States::CHECKED)
            }
            Role::Switch => found.is_in_page(),
            role => matches!(role, Role::Checkbox | Role::RadioButton),
        };
        match found.node.role {
            // A group's own box is at the start of its title.
            Role::Checkbox if !found.node.children.is_empty() && shown.height > 48 => {
                Rect { width: shown.width.min(32), height: 18, ..shown }
            }
            _ if is_box && shown.width > shown.height * 2 => Rect { width: shown.height, ..shown },
            // An editable combo box opens only by its arrow.
            Role::Combobox
                if found.node.children.iter().any(|part| part.role == Role::TextField) =>
            {
                let width = shown.height.min(shown.width);
                Rect { x: shown.right() - width, width, ..shown }
            }
            // Each tag of a multiple dropdown has a button that removes it, and the margin before them has none.
            Role::Combobox if found.is(States::MULTISELECT) && found.is_in_page() => {
                let height = shown.height / 3 + 1;
                Rect { x: shown.x + 1, y: shown.y + height, width: 3, height }
            }
            // A spin box has its arrows at the end, and an expander's title is above what it holds.
            Role::Incrementor => Rect { width: shown.width / 3 + 1, ..shown },
            _ if found.is(States::EXPANDER) => {
                Rect { width: shown.width.min(32), height: shown.height.min(16), ..shown }
            }
            _ => shown,
        }
    }

    async fn cover(&self, found: &Found, point: Point) -> Result<Cover> {
        if found.ancestors.is_empty() {
            return Ok(Cover::Nothing);
        }
        let (element, _) = stretch::split_handle(&found.node.handle);
        Ok(self.platform.tree.cover(&found.window, &element, point).await?)
    }

    async fn fidelity(&self, found: &Found, request: Request<'_>) -> Fidelity {
        self.platform.tree.fidelity(&found.window, &found.node, request).await
    }

    async fn perform(&self, found: &Found, request: Request<'_>) -> deskhand_platform::Result<()> {
        let (tree, window) = (&self.platform.tree, &found.window);
        match (stretch::split_handle(&found.node.handle), request) {
            ((element, None), _) => tree.perform(window, &element, request).await,
            ((holder, Some(characters)), Request::Select | Request::Focus | Request::Reveal) => {
                tree.perform(window, &holder, Request::Focus).await.ok();
                tree.perform(window, &holder, Request::SelectText(characters.start, characters.end))
                    .await
            }
            _ => Err(Error::Unsupported),
        }
    }
}

/// Fills the windows of `view` with the trees that were read of them.
fn add_trees(view: &mut View, mut trees: TreeSnapshot) {
    let has_any_tree = !trees.roots.is_empty();
    let mut empty_popups = Vec::new();
    view.panes.retain_mut(|pane| {
        let tree = trees.roots.extract_if(.., |(id, _)| *id == pane.window.id).next();
        let has_items = tree.as_ref().is_some_and(|(_, root)| !root.children.is_empty());
        if let Some((_, root)) = tree {
            if pane.window.tooltip {
                view.tooltip =
                    descendants(&root).map(|node| node.name.clone()).find(|text| !text.is_empty());
            }
            pane.window.modal |= root.states.contains(States::MODAL);
            (pane.root, pane.is_described) = (root_of(&pane.window, root), true);
            simplify(&mut pane.root, false);
        }
        // A menu bar's open menu is a window too, but its items are in the menu bar's tree.
        let is_kept = !pane.is_popup() || !has_any_tree || has_items;
        empty_popups.extend((!is_kept && !pane.window.tooltip).then(|| pane.clone()));
        is_kept
    });
    // A popup that no tree describes, such as a calendar or a list of completions, is read like a canvas.
    empty_popups.retain(|popup| !view.nodes().any(|node| is_item_in(node, popup.window.bounds)));
    for popup in &mut empty_popups {
        let handle = Handle(format!("popup {}", popup.window.id.0).into());
        let canvas = Node::new(handle, Role::Canvas, String::new());
        popup.root.children = vec![Node { bounds: Some(popup.window.bounds), ..canvas }];
        popup.is_described = true;
    }
    view.panes.extend(empty_popups);
    view.mark_blocked();
    let panes = &mut view.panes;
    // Some toolkits list an open menu twice: where it belongs, and as a window of its own.
    let owners: Vec<_> =
        panes.iter().filter(|pane| !pane.is_popup()).map(|pane| &pane.root).collect();
    let is_double = |pane: &Pane| {
        let last = descendants(&pane.root).last().map(|node| &node.handle);
        pane.is_popup()
            && owners
                .iter()
                .flat_map(|root| descendants(root))
                .any(|node| Some(&node.handle) == last)
    };
    let mut doubles = panes.iter().map(is_double).collect::<Vec<_>>().into_iter();
    panes.retain(|_| doubles.next() != Some(true));
    if view.nodes().any(|node| node.role == Role::WebArea) {
        view.guides.push(include_str!("../../../prompts/pages.md"));
        if view
            .panes
            .iter()
            .any(|pane| pane.window.kind == WindowKind::Dialog && !pane.is_described)
        {
            view.guides.push(include_str!("../../../prompts/file_dialog.md"));
        }
    }
    (view.pending, view.cut, view.no_tree_reason) = (trees.pending, trees.truncated, trees.cause);
}

/// Whether `node` is an item that shows in the popup at `area`.
fn is_item_in(node: &Node, area: Rect) -> bool {
    let is_item = matches!(node.role, Role::MenuItem | Role::Option | Role::Menu)
        || node.states.contains(States::IN_POPUP);
    is_item && node.bounds.is_some_and(|bounds| area.contains(bounds.centre()))
}
