//! Matches a selector against elements, and keeps the best matches.

use std::collections::HashSet;

use deskhand_platform::{Node, States};
use deskhand_step::{Closeness, Name, Role, Selector, nearest, normalise};

use crate::lookalike::looks_like;
use crate::naming::name_of;
use crate::refs::Refs;
use crate::view::{Found, descendants};

/// How well an element fits, compared field by field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Grade {
    /// An icon that only looks like "save" counts if nothing says so.
    is_named: bool,
    /// `set Name` means the field "Name:", even beside a column called just "Name".
    suits_verb: bool,
    /// A similar role counts only if no element has the exact role.
    same_role: bool,
    /// In a path, a menu's or a tree item's own child wins over a deeper namesake.
    is_own_child: bool,
    /// A name prefers an element in a window to the window, which is often titled after its button.
    is_content: bool,
    name: Closeness,
    /// A name means the control, not the text that labels it.
    is_control: bool,
    /// Of two fields with one name, a value is meant for the one that takes it.
    takes_input: bool,
    /// A page's filter "Status" wins over the fields that its table's column "Status" names.
    is_outside_rows: bool,
}

fn grade(selector: &Selector, node: &Node, refs: &Refs, wants_field: bool) -> Option<Grade> {
    let same_role = selector.role.is_none_or(|role| role == node.role);
    let is_role_inferred = node.states.contains(States::INFERRED_ROLE);
    let is_inexact = node.states.contains(States::INEXACT);
    let is_guessed = node.states.contains(States::GUESSED);
    // Pixels do not tell a button from a tab or a link, so a named element with an inferred role matches most roles.
    let may_be = |role: Role| match is_role_inferred {
        true if selector.name.is_some() && !role.is_frame() && node.role != Role::Row => {
            role.takes_label() == node.role.takes_label() || is_near(role, node)
        }
        true => false,
        false => is_near(role, node),
    };
    let fits = (same_role || selector.role.is_some_and(may_be))
        && selector.image.is_none()
        && selector.id.as_ref().is_none_or(|id| node.id.as_ref() == Some(id))
        && selector
            .reference
            .is_none_or(|reference| refs.get(reference).is_some_and(|known| known.is(node)));
    if !fits {
        return None;
    }
    let name = match &selector.name {
        None => Closeness::Exact,
        // A guess answers only to a target that asks for a button, and to the sign that the icon looks like.
        Some(name)
            if is_guessed
                && !(selector.role == Some(Role::Button)
                    && name.closeness(&node.name).is_some()) =>
        {
            Some(Closeness::Normalised).filter(|_| {
                node.placeholder.as_ref().is_some_and(|sign| looks_like(sign, &name.text()))
            })?
        }
        // Labels that OCR may mix up all match equally, and so are reported as several.
        Some(name) if is_inexact && looks_like(&node.name, &name.text()) => Closeness::Normalised,
        Some(name)
            if is_inexact
                && node.value.as_ref().is_some_and(|value| looks_like(value, &name.text())) =>
        {
            Closeness::Wildcard
        }
        // A row matches by the names of its descendants.
        Some(name)
            if selector.role.is_some() && matches!(node.role, Role::Row | Role::ListItem) =>
        {
            let seems = |inner: &Node| {
                (is_inexact && looks_like(&inner.name, &name.text()))
                    .then_some(Closeness::Normalised)
            };
            let names = descendants(node).filter(|inner| !inner.states.contains(States::GUESSED));
            names.filter_map(|inner| seems(inner).or_else(|| name.closeness(&inner.name))).max()?
        }
        Some(name) => {
            let own = if selector.role.is_some() { name_of(node) } else { &node.name };
            // A placeholder is a poorer name than a label.
            let by_placeholder =
                || Some(name.closeness(node.placeholder.as_ref()?)?.min(Closeness::Normalised));
            // A required field's name has lost the star that a person sees.
            let with_star = || {
                let is_required = node.states.contains(States::REQUIRED);
                let label = name.text();
                (is_required && normalise(label.trim_matches(['*', '＊'])) == normalise(own))
                    .then_some(Closeness::Normalised)
            };
            name.closeness(own).max(with_star()).or_else(by_placeholder)?
        }
    };
    Some(Grade {
        is_named: selector.name.is_none() || !is_guessed,
        suits_verb: wants_field
            && (node.role.takes_label()
                || node.states.intersects(States::CHECKABLE | States::TAKES_FILES)),
        same_role,
        is_own_child: false,
        is_content: selector.role.is_some() || !node.role.is_frame(),
        name,
        is_control: match is_role_inferred {
            true => (node.role == Role::TextField) == wants_field || node.role == Role::Switch,
            false => !matches!(node.role, Role::StaticText | Role::Image),
        },
        takes_input: wants_field && !node.states.contains(States::DISABLED | States::READONLY),
        is_outside_rows: true,
    })
}

/// Whether `node` has a role that a caller who has not seen the outline could mistake for `wanted`.
fn is_near(wanted: Role, node: &Node) -> bool {
    match (wanted, node.role) {
        (Role::MenuItem, Role::Menu | Role::Option) | (Role::Window, Role::Dialog) => true,
        (Role::TextField, Role::Incrementor) => !node.name.is_empty(),
        (Role::Button | Role::Checkbox, Role::Switch) => true,
        (Role::Switch | Role::Checkbox, Role::Button | Role::MenuItem) => {
            node.states.contains(States::CHECKABLE)
        }
        _ => false,
    }
}

/// How a selector is applied.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Search {
    /// The scopes are windows, and one may itself be the match.
    pub from_windows: bool,
    /// The step enters a value, so an element that takes a value is the better match.
    pub wants_field: bool,
}

/// The best matches inside `scopes`, in outline order.
pub(crate) fn select(
    selector: &Selector,
    scopes: &[Found],
    search: Search,
    refs: &Refs,
) -> Vec<Found> {
    // An `@N` index must agree with the outline, whatever the verb.
    let wants_field = search.wants_field && selector.nth.is_none();
    let test = |node: &Node| grade(selector, node, refs, wants_field);
    let mut graded = Vec::new();
    for scope in scopes {
        graded.extend(
            test(&scope.node).filter(|_| search.from_windows).map(|grade| (grade, scope.clone())),
        );
        let is_path = !search.from_windows && selector.name.is_some() && selector.nth.is_none();
        graded.extend(scope.search(&test).into_iter().map(|(grade, found)| {
            let mut between = found.ancestors.iter().skip(scope.ancestors.len() + 1);
            let is_own_child = is_path && has_levels(&scope.node) && !between.any(has_levels);
            let is_in_row = wants_field
                && found.is_in_page()
                && found.ancestors.iter().any(|outer| outer.role == Role::Row);
            (Grade { is_own_child, is_outside_rows: !is_in_row, ..grade }, found)
        }));
    }
    let best = graded.iter().map(|&(grade, _)| grade).max();
    let mut matches: Vec<Found> = Vec::new();
    for (_, found) in graded.into_iter().filter(|&(grade, _)| Some(grade) == best) {
        // A dialog "Save" around a button "Save" is not a second match.
        let is_around =
            |outer: &mut Found| found.ancestors.iter().any(|node| node.handle == outer.node.handle);
        if selector.name.is_some() {
            matches.pop_if(is_around);
        }
        matches.push(found);
    }
    pick_nth(selector, matches)
}

/// The one of `matches` that the `@N` of `selector` names, or all of them if it has none.
pub(crate) fn pick_nth(selector: &Selector, matches: Vec<Found>) -> Vec<Found> {
    match selector.nth {
        Some(_) if selector.total.is_some_and(|total| total != matches.len()) => Vec::new(),
        Some(nth) => matches.into_iter().skip(nth - 1).take(1).collect(),
        None => matches,
    }
}

/// The selector for whatever is called `name`, in which `*` is no wildcard.
pub(crate) fn named(name: &str) -> Selector {
    Selector { name: Some(Name::literal(name)), ..Selector::default() }
}

fn has_levels(node: &Node) -> bool {
    matches!(node.role, Role::Menu | Role::TreeItem)
}

/// Returns the elements that the caller may have meant by a selector that matches nothing.
pub(crate) fn near_misses<'a>(selector: &Selector, scopes: &'a [Found]) -> Vec<&'a Node> {
    let wanted = selector.name.as_ref().map(|name| name.text()).unwrap_or_default();
    let nodes = scopes.iter().flat_map(|scope| candidates_in(&scope.node, &wanted));
    let (same_role, others): (Vec<_>, Vec<_>) =
        nodes.partition(|node| selector.role == Some(node.role));
    let others = others.into_iter().filter(|node| !node.name.is_empty());
    let mut near = nearest(&wanted, same_role, |node| &node.name, 4);
    near.extend(nearest(&wanted, others, |node| &node.name, 6 - near.len()));
    near
}

/// The elements in `scope` that are worth suggesting. A browser's own controls are so only if they have the
/// `wanted` words in their name, or are in a dialog. An app that embeds a page has texts of its own, which count.
fn candidates_in<'a>(scope: &'a Node, wanted: &str) -> Vec<&'a Node> {
    let inside = |outer: &'a Node| descendants(outer).skip(1);
    if !descendants(scope).any(|node| node.role == Role::WebArea) || scope.role == Role::WebArea {
        return inside(scope).collect();
    }
    let contents = inside(scope).filter(|node| matches!(node.role, Role::WebArea | Role::Dialog));
    let contents: HashSet<_> = contents.flat_map(inside).map(|node| &node.handle).collect();
    let wanted = normalise(wanted);
    let is_named_so = |node: &Node| !wanted.is_empty() && normalise(&node.name).contains(&wanted);
    inside(scope)
        .filter(|node| {
            contents.is_empty()
                || contents.contains(&node.handle)
                || is_named_so(node)
                || matches!(node.role, Role::StaticText | Role::Status)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use deskhand_platform::{Handle, Rect, Window, WindowId, WindowKind};
    use deskhand_step::Query;

    use super::*;

    fn node(handle: &str, role: Role, name: &str, children: Vec<Node>) -> Node {
        Node { children, ..Node::new(Handle(handle.into()), role, name.into()) }
    }

    fn matches(target: &str) -> Vec<String> {
        let leaf = |handle, role, name| node(handle, role, name, Vec::new());
        let children = vec![
            leaf("label", Role::StaticText, "Save"),
            leaf("save", Role::Button, "Save"),
            leaf("lower", Role::Button, "save..."),
            leaf("as", Role::Button, "Save As"),
            node(
                "row",
                Role::Row,
                "",
                vec![leaf("ann", Role::Cell, "Ann"), leaf("x1", Role::Button, "X")],
            ),
            leaf("x2", Role::Button, "X"),
        ];
        let window = Window {
            placed: true,
            id: WindowId(1),
            pid: 1,
            app: vec!["app".into()],
            title: String::new(),
            kind: WindowKind::Dialog,
            bounds: Rect::default(),
            frame: Rect::default(),
            active: true,
            minimized: false,
            maximized: false,
            modal: false,
            tooltip: false,
        };
        let mut scopes = vec![Found {
            node: node("dialog", Role::Dialog, "Save", children),
            window,
            ancestors: Vec::new(),
        }];
        for (index, selector) in target.parse::<Query>().unwrap().selectors().iter().enumerate() {
            scopes = select(
                selector,
                &scopes,
                Search { from_windows: index == 0, wants_field: false },
                &Refs::default(),
            );
        }
        scopes.iter().map(|found| found.node.handle.0.to_string()).collect()
    }

    #[test]
    fn only_the_best_kind_of_match_counts() {
        assert_eq!(matches("Save"), ["save"]);
        assert_eq!(matches("SAVE"), ["save", "lower"]);
        assert_eq!(matches("button \"Save *\""), ["as"]);
        assert_eq!(matches("window \"Save\""), ["dialog"]);
        assert_eq!(matches("X @2"), ["x2"]);
        assert_eq!(matches("row \"Ann\" > button"), ["x1"]);
        assert_eq!(matches("button \"X\" @2/2"), ["x2"]);
        assert!(matches("button \"X\" @2/3").is_empty());
        assert!(matches("X @3").is_empty() && matches("e1").is_empty());
    }
}
