//! Says why an app reads badly, and what to do about it.

use std::time::Duration;

use deskhand_platform::{Node, States, WindowKind};
use deskhand_step::{Role, quote};
use deskhand_toolbox::tr;

use crate::view::{Pane, View, descendants};

/// A read that takes longer makes every step feel slow, since each has at least two.
const SLOW_READ: Duration = Duration::from_secs(1);

/// One observation about an app.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// The window's title in quotes, or the app's name.
    pub subject: String,
    /// How much it matters.
    pub severity: Severity,
    /// The observation, and what to do about it.
    pub text: String,
}

/// How much a [`Finding`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// Nothing is wrong.
    Fine,
    /// The app can be operated, but less well.
    Limited,
    /// Nothing in the window can be found by its name.
    Unreadable,
}

/// The findings about an app whose `view` took `read_time` to read.
pub(crate) fn diagnose(app: &str, view: &View, read_time: Duration) -> Vec<Finding> {
    let seconds = format!("{:.1}", read_time.as_secs_f64());
    let of_app = [
        view.cut.then(|| tr!("It holds more than one read takes. Close its long lists or filter them, or use `look` with a `root`.")),
        (view.pending && view.no_tree_reason.is_none()).then(|| tr!("It never finished loading, or it describes a window that does not show. Its first read is slow for that reason.")),
        (read_time > SLOW_READ).then(|| tr!("A read takes {seconds} s. A smaller window, or fewer open panels, makes each step quicker.", seconds)),
        view.no_tree_reason.clone().filter(|_| view.panes.iter().all(|pane| pane.is_described)),
    ];
    let limited = |text| Finding { subject: app.into(), severity: Severity::Limited, text };
    let panes = view.panes.iter().filter(|pane| pane.window.kind != WindowKind::Tray);
    panes
        .flat_map(|pane| of_window(pane, view))
        .chain(of_app.into_iter().flatten().map(limited))
        .collect()
}

fn of_window(pane: &Pane, view: &View) -> Vec<Finding> {
    let finding = |severity, text| Finding { subject: quote(&pane.window.title), severity, text };
    let count =
        |test: fn(&Node) -> bool| descendants(&pane.root).skip(1).filter(|node| test(node)).count();
    let elements = count(|_| true);
    if pane.window.minimized {
        return vec![finding(
            Severity::Limited,
            tr!("It is minimised, or on another workspace. Show it, and check again."),
        )];
    }
    if !pane.is_described {
        let advice = view.no_tree_reason.as_ref().map_or_else(
            || tr!("The app may draw its own controls, or have a setting for screen readers that gives it one"),
            |cause| tr!("Advice: {cause}", cause),
        );
        let remark = pane.remark.clone().unwrap_or_default();
        return vec![match elements {
            0 => finding(
                Severity::Unreadable,
                tr!(
                    "It has no accessibility tree, and OCR found no text ({remark}). {advice}. Otherwise use keys, `pixel=` targets or pictures of its buttons.",
                    remark,
                    advice
                ),
            ),
            _ => finding(
                Severity::Limited,
                tr!(
                    "It has no accessibility tree, so OCR reads it (texts found: {elements}). OCR is slower, may misread, and sees no covered part. {advice}.",
                    elements,
                    advice
                ),
            ),
        }];
    }
    let (nameless, canvases, incomplete) = (
        count(is_nameless_control),
        count(|node| node.role == Role::Canvas),
        count(|node| node.states.intersects(States::VIRTUAL | States::INCOMPLETE)),
    );
    let limits = [
        (nameless > 0).then(|| tr!("Controls with no name: {nameless}. Target one by its ref, or by its position, as in `button @2`.", nameless)),
        (canvases > 0).then(|| tr!("Areas that the app only paints: {canvases}. OCR reads one when a target is missing, or by `look` with it as the `root`.", canvases)),
        (incomplete > 0).then(|| tr!("Lists that describe only the rows in view: {incomplete}. A search scrolls through such a list, which is slower.", incomplete)),
    ];
    let fine =
        finding(Severity::Fine, tr!("Its accessibility tree has {elements} elements.", elements));
    let limits = limits.into_iter().flatten().map(|text| finding(Severity::Limited, text));
    [fine].into_iter().chain(limits).collect()
}

fn is_nameless_control(node: &Node) -> bool {
    let is_control = node.role.takes_label()
        || matches!(node.role, Role::Button | Role::Link | Role::MenuItem | Role::Tab);
    is_control && node.name.is_empty() && node.placeholder.is_none() && node.children.is_empty()
}
