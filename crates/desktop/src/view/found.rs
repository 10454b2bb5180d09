//! An element together with its place in a view.

use deskhand_platform::{Node, States, Window, WindowKind};
use deskhand_step::Role;

use super::Pane;

/// An element, and where it is.
#[derive(Debug, Clone)]
pub struct Found {
    /// The element, with its descendants.
    pub node: Node,
    /// The window that shows it.
    pub window: Window,
    /// The element's ancestors, outermost first, without their children.
    pub ancestors: Vec<Node>,
}

impl Found {
    pub(crate) fn root_of(pane: &Pane) -> Self {
        Self { node: pane.root.clone(), window: pane.window.clone(), ancestors: Vec::new() }
    }

    /// `node`, as a child of this element.
    pub(crate) fn child(&self, node: Node) -> Self {
        let ancestors = self.ancestors.iter().chain([&self.node]).map(childless).collect();
        Self { node, window: self.window.clone(), ancestors }
    }

    /// The element that this one is in, without its children.
    pub(crate) fn parent(&self) -> Option<Self> {
        let (node, ancestors) = self.ancestors.split_last()?;
        Some(Self { node: node.clone(), window: self.window.clone(), ancestors: ancestors.into() })
    }

    /// Whether the element has all of `states`.
    pub(crate) fn is(&self, states: States) -> bool {
        self.node.states.contains(states)
    }

    /// Whether the element is a document, or a part of one.
    pub(crate) fn is_in_document(&self) -> bool {
        self.ancestors.iter().chain([&self.node]).any(|node| node.states.contains(States::EXCERPT))
    }

    /// Whether the element is part of a web page.
    pub(crate) fn is_in_page(&self) -> bool {
        self.ancestors.iter().any(|outer| outer.role == Role::WebArea)
    }

    /// Whether the element is in a list that builds its rows on demand.
    pub(crate) fn is_in_virtual_list(&self) -> bool {
        self.ancestors.iter().any(|outer| outer.states.contains(States::VIRTUAL))
    }

    /// Whether the element shows in a popup, and so may lie beyond its window.
    pub(crate) fn is_in_popup(&self) -> bool {
        self.openers().next().is_some()
            || self.is(States::IN_POPUP)
            || self.window.kind == WindowKind::Popup
    }

    /// The menus and dropdowns that must be open for the element to show.
    pub(crate) fn openers(&self) -> impl Iterator<Item = Self> {
        let opens = |node: &Node| {
            node.role == Role::Menu
                || (node.role == Role::Combobox && self.node.role == Role::Option)
        };
        self.ancestors.iter().enumerate().filter(move |(_, node)| opens(node)).map(
            |(depth, node)| Self {
                node: node.clone(),
                window: self.window.clone(),
                ancestors: self.ancestors[..depth].to_vec(),
            },
        )
    }

    /// The elements inside this one that `test` gives a grade, with that grade.
    pub(crate) fn search<T>(&self, test: &impl Fn(&Node) -> Option<T>) -> Vec<(T, Self)> {
        search_below(&self.node, &self.window, &self.ancestors, test)
    }

    /// The elements inside this one that pass `test`, in outline order.
    pub(crate) fn inside(&self, test: impl Fn(&Node) -> bool) -> Vec<Self> {
        passing_below(&self.node, &self.window, &self.ancestors, test)
    }

    /// This element and those inside it that pass `test`, in outline order.
    pub fn matching(&self, test: impl Fn(&Node) -> bool) -> Vec<Self> {
        let own = test(&self.node).then(|| self.clone());
        own.into_iter().chain(self.inside(test)).collect()
    }

    /// The element inside this one that passes `test`, if there is exactly one.
    pub(crate) fn only(&self, test: impl Fn(&Node) -> bool) -> Option<Self> {
        <[_; 1]>::try_from(self.inside(test)).ok().map(|[only]| only)
    }
}

impl Pane {
    /// The elements of the window that pass `test`, in outline order. The root is not one of them.
    pub(crate) fn inside(&self, test: impl Fn(&Node) -> bool) -> Vec<Found> {
        passing_below(&self.root, &self.window, &[], test)
    }
}

fn passing_below(
    root: &Node,
    window: &Window,
    outer: &[Node],
    test: impl Fn(&Node) -> bool,
) -> Vec<Found> {
    let graded = search_below(root, window, outer, &|node| test(node).then_some(()));
    graded.into_iter().map(|((), found)| found).collect()
}

/// The descendants of `root` that `test` gives a grade. `outer` are the ancestors of `root`.
fn search_below<T>(
    root: &Node,
    window: &Window,
    outer: &[Node],
    test: &impl Fn(&Node) -> Option<T>,
) -> Vec<(T, Found)> {
    fn walk<'a>(
        node: &'a Node,
        ancestors: &mut Vec<&'a Node>,
        visit: &mut impl FnMut(&Node, &[&Node]),
    ) {
        ancestors.push(node);
        for child in &node.children {
            visit(child, ancestors);
            walk(child, ancestors, visit);
        }
        ancestors.pop();
    }
    let mut found = Vec::new();
    walk(root, &mut outer.iter().collect(), &mut |node, ancestors| {
        if let Some(grade) = test(node) {
            let ancestors = ancestors.iter().copied().map(childless).collect();
            found.push((grade, Found { node: node.clone(), window: window.clone(), ancestors }));
        }
    });
    found
}

fn childless(node: &Node) -> Node {
    let Node { handle, role, name, value, states, bounds, level, .. } = node;
    Node {
        value: value.clone(),
        states: *states,
        bounds: *bounds,
        level: *level,
        ..Node::new(handle.clone(), *role, name.clone())
    }
}
