//! Builds a reusable target for an element or a point.

use deskhand_platform::{Handle, Node, Point, Rect, States, Window, WindowKind};
use deskhand_step::{Coordinate, Name, Query, Role, Selector, Target};
use deskhand_toolbox::fingerprint;
use deskhand_vision::{Icon, crop, to_png};

use crate::view::{Found, Pane, View};
use crate::vision::run_blocking;

/// A longer name is cut, and ends in a wildcard.
const MAX_NAME_CHARS: usize = 80;
/// The radii, in pixels, of the pictures that are cut out around a point, in the order that they are tried.
const PICTURE_RADII: [i32; 2] = [18, 36];
/// How far a button or a checkbox's mark extends beyond its label, horizontally and vertically.
const LABEL_MARGIN: (i32, i32) = (24, 6);

/// A target, with the name and bytes of the picture file that it refers to, if any.
#[derive(Debug, Clone)]
pub(crate) struct NamedTarget {
    pub target: Target,
    pub picture: Option<(String, Vec<u8>)>,
}

impl From<Query> for NamedTarget {
    fn from(query: Query) -> Self {
        Self { target: Target::Element(query), picture: None }
    }
}

/// Builds a selector from a role and a name. A long name is cut, and an inferred role is usually left out.
pub(crate) fn selector_for(role: Role, name: &str, is_role_inferred: bool) -> Selector {
    let name = match name.char_indices().nth(MAX_NAME_CHARS) {
        Some((end, _)) => Some(Name::pattern(&format!("{}*", &name[..end]))),
        None => (!name.is_empty()).then(|| Name::literal(name)),
    };
    // OCR's guess at a role is less steady than its reading of the label.
    let role = (!is_role_inferred || role == Role::TextField || name.is_none()).then_some(role);
    Selector { role, name, ..Selector::default() }
}

pub(crate) fn selector_of(node: &Node) -> Selector {
    let is_role_unsure = node.states.contains(States::INFERRED_ROLE) && !node.is_drawn_icon();
    selector_for(node.role, name_of(node), is_role_unsure)
}

/// What a target calls `node`. A paragraph has no name, and goes by its text.
pub(crate) fn name_of(node: &Node) -> &str {
    match &node.value {
        Some(text) if node.name.is_empty() && node.states.contains(States::PARAGRAPH) => text,
        _ => &node.name,
    }
}

/// The dialog that takes the input in `view`.
pub(crate) fn dialog_of(view: &View) -> Option<(&Window, Query)> {
    let pane = view.front().filter(|pane| pane.window.kind == WindowKind::Dialog)?;
    Some((&pane.window, selector_of(&pane.root).into()))
}

/// The control or text that a click at `point` in `pane` lands on.
pub(crate) fn element_at(pane: &Pane, point: Point) -> Option<Found> {
    uncovered_element_at(pane, point, &[])
}

/// The same, where the elements that are `covered` there are known.
pub(crate) fn uncovered_element_at(pane: &Pane, point: Point, covered: &[Handle]) -> Option<Found> {
    let nearness = |node: &Node| {
        let bounds = node.bounds.filter(|_| {
            !node.states.contains(States::OFFSCREEN) && !covered.contains(&node.handle)
        })?;
        // A menu item is as wide as its menu.
        let margin = match pane.is_popup() {
            true => pane.window.bounds.width,
            false => LABEL_MARGIN.0.min(bounds.height * 3 / 2),
        };
        let is_near = node.states.contains(States::INFERRED_ROLE)
            && node.role != Role::TextField
            && bounds.grow(margin, LABEL_MARGIN.1).contains(point);
        let gap = (bounds.x - point.x).max(point.x - bounds.right()).max(0);
        // A picture finds an icon again more surely than a guess or a number does.
        (!is_container(node.role) && !node.is_drawn_icon() && (is_near || bounds.contains(point)))
            .then_some((gap, i64::from(bounds.width) * i64::from(bounds.height)))
    };
    let is_clipped = |found: &Found| {
        let mut clips = found.ancestors.iter().filter(|outer| outer.role.scrolls());
        found.openers().next().is_none()
            && clips.any(|outer| outer.bounds.is_some_and(|bounds| !bounds.contains(point)))
    };
    let hits = Found::root_of(pane).search(&nearness).into_iter().rev();
    let hits = hits.filter(|(_, found)| {
        !found.ancestors.is_empty() && !is_clipped(found) && pane.modal_over(found).is_none()
    });
    let (_, hit) = hits.min_by_key(|&(nearness, _)| nearness)?;
    // The text or icon of a control stands for the control.
    let holds_it = |outer: &Node| !is_container(outer.role) && outer.is_at(point);
    let is_part =
        matches!(hit.node.role, Role::StaticText | Role::Image) && !hit.is(States::INFERRED_ROLE);
    match hit.ancestors.iter().rposition(holds_it).filter(|_| is_part) {
        Some(depth) => Some(Found {
            node: hit.ancestors[depth].clone(),
            ancestors: hit.ancestors[..depth].to_vec(),
            ..hit
        }),
        None => Some(hit),
    }
}

/// The item of an open menu or dropdown of `pane` that is at `point`.
pub(crate) fn item_at(pane: &Pane, point: Point) -> Option<Found> {
    let is_hit = |node: &Node| {
        !node.states.contains(States::OFFSCREEN)
            && node.bounds.is_some_and(|bounds| bounds.contains(point))
    };
    pane.inside(is_hit).into_iter().rfind(|found| found.openers().next().is_some())
}

fn is_container(role: Role) -> bool {
    role.is_frame()
        || role.scrolls()
        || matches!(
            role,
            Role::Group | Role::Toolbar | Role::TabList | Role::Row | Role::Alert | Role::Canvas
        )
}

/// Writes a point in `window` as percentages, which move with the window. A replay takes them of the app's
/// front window, so a point in a popup is given in the window behind that, or else on the screen.
pub(crate) fn percent_target(view: Option<&View>, window: &Window, point: Point) -> NamedTarget {
    let behind = view.and_then(View::front).map(|pane| &pane.window);
    let window = if window.kind == WindowKind::Popup { behind } else { Some(window) };
    let Some(window) = window.filter(|window| window.bounds.contains(point)) else {
        return NamedTarget {
            target: Target::Point(Coordinate::Screen(point.x, point.y)),
            picture: None,
        };
    };
    let Rect { x, y, width, height } = window.bounds;
    let share = |at: i32, length: i32| {
        ((f64::from(at) + 0.5) * 1000.0 / f64::from(length.max(1))).round().clamp(0.0, 1000.0)
            / 10.0
    };
    let share = Coordinate::Percent(share(point.x - x, width), share(point.y - y, height));
    NamedTarget { target: Target::Point(share), picture: None }
}

/// Builds a target for a point that is on no element: a small picture if one is unique, else percentages.
pub(crate) async fn target_for_point(view: &View, window: &Window, point: Point) -> NamedTarget {
    let mut surfaces = view.surfaces.iter().filter(|surface| surface.area.contains(point));
    let Some(surface) = surfaces.next().cloned() else {
        return percent_target(Some(view), window, point);
    };
    let spot = Rect::from(point).shift(-surface.area.x, -surface.area.y);
    let search = run_blocking(move || {
        Ok(PICTURE_RADII.into_iter().find_map(|margin| {
            let png = to_png(&crop(&surface.picture, spot.grow(margin, margin))).ok()?;
            let places = Icon::decode(&png).ok()?.find_in(&surface.picture).ok()?;
            matches!(places.as_slice(), [only] if spot.grow(4, 4).contains(only.centre()))
                .then_some(png)
        }))
    });
    let Ok(Some(png)) = search.await else { return percent_target(Some(view), window, point) };
    let file = format!("{}.png", &fingerprint(&png)[..8]);
    let query = Query::from(Selector { image: Some(file.clone()), ..Selector::default() });
    NamedTarget { picture: Some((file, png)), ..query.into() }
}
