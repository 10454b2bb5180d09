//! Fake apps that are built from outlines. Fields take keys and checkboxes toggle. A test scripts everything else.

use std::time::Duration;

use deskhand_platform::{Clip, Cover, Error, Fidelity, Node, Result, States, Window};
use tokio::time::Instant;

use crate::descendants;

type Reaction = Box<dyn FnOnce(&mut World) + Send>;

pub(super) struct World {
    pub windows: Vec<(Window, Node)>,
    /// The titles of the windows that their apps do not describe.
    pub undescribed: Vec<String>,
    timers: Vec<(Instant, Reaction)>,
    reactions: Vec<(String, Reaction)>,
    pub is_all_selected: bool,
    pub log: Vec<String>,
    pub fidelity: Fidelity,
    pub cover: Cover,
    pub is_cut: bool,
    pub clipboard: Option<Clip>,
    /// The time until which the user is using the mouse.
    pub user_until: Option<Instant>,
}

fn walk(node: &mut Node, visit: &mut impl FnMut(&mut Node)) {
    visit(node);
    node.children.iter_mut().for_each(|child| walk(child, visit));
}

impl World {
    pub(super) fn new(outline: &str) -> Self {
        Self {
            windows: super::parse::parse(outline),
            undescribed: Vec::new(),
            timers: Vec::new(),
            reactions: Vec::new(),
            is_all_selected: false,
            log: Vec::new(),
            fidelity: Fidelity::Unproved,
            cover: Cover::Nothing,
            is_cut: false,
            clipboard: None,
            user_until: None,
        }
    }

    /// Runs `reaction` once, when `event` happens: a line of the log, or `hover NAME`.
    pub(super) fn on(&mut self, event: &str, reaction: impl FnOnce(&mut Self) + Send + 'static) {
        self.reactions.push((event.into(), Box::new(reaction)));
    }

    /// Runs `reaction` once this many milliseconds have passed.
    pub(super) fn after(
        &mut self,
        milliseconds: u64,
        reaction: impl FnOnce(&mut Self) + Send + 'static,
    ) {
        self.timers
            .push((Instant::now() + Duration::from_millis(milliseconds), Box::new(reaction)));
    }

    pub(super) fn run_timers(&mut self) {
        let due: Vec<_> = self.timers.extract_if(.., |(at, _)| *at <= Instant::now()).collect();
        due.into_iter().for_each(|(_, reaction)| reaction(self));
    }

    /// Replaces every window's elements. As in a real table, an element's handle goes by its position.
    pub(super) fn show(&mut self, outline: &str) {
        self.windows = super::parse::parse(outline);
    }

    pub(super) fn remove(&mut self, name: &str) {
        let mut visit = |node: &mut Node| node.children.retain(|child| child.name != name);
        self.windows.iter_mut().for_each(|(_, root)| walk(root, &mut visit));
    }

    /// The elements that hold no others, which are those that are drawn.
    pub(super) fn leaves(&self) -> impl Iterator<Item = &Node> {
        self.windows
            .iter()
            .flat_map(|(_, root)| descendants(root))
            .filter(|node| node.children.is_empty())
    }

    pub(super) fn change(&mut self, name: &str, change: impl Fn(&mut Node)) {
        let mut visit = |node: &mut Node| {
            if node.name == name {
                change(node)
            }
        };
        self.windows.iter_mut().for_each(|(_, root)| walk(root, &mut visit));
    }

    pub(super) fn activate(&mut self, title: &str) {
        self.windows.iter_mut().for_each(|(window, _)| window.active = window.title == title);
        self.windows.sort_by_key(|(window, _)| !window.active);
    }

    pub(super) fn focus(&mut self, name: &str) {
        let old = self.focused().filter(|old| old.role.takes_text() && old.name != name);
        let root = &mut self.windows[0].1;
        walk(root, &mut |node| node.states.set(States::FOCUSED, node.name == name));
        if let Some(old) = old {
            self.note(format!("commit {} {}", old.name, old.value.unwrap_or_default()));
        }
    }

    pub(super) fn user_acts_for(&mut self, milliseconds: u64) {
        self.user_until = Some(Instant::now() + Duration::from_millis(milliseconds));
    }

    pub(super) fn react(&mut self, event: &str) {
        let due: Vec<_> = self.reactions.extract_if(.., |(awaited, _)| awaited == event).collect();
        due.into_iter().for_each(|(_, reaction)| reaction(self));
    }

    pub(super) fn note(&mut self, event: String) {
        self.log.push(event.clone());
        self.react(&event);
    }

    pub(super) fn find(&self, test: impl Fn(&Node) -> bool) -> Result<Node> {
        let nodes = self.windows.iter().flat_map(|(_, root)| descendants(root));
        nodes.filter(|node| test(node)).last().cloned().ok_or(Error::Gone)
    }

    pub(super) fn focused(&self) -> Option<Node> {
        descendants(&self.windows[0].1).find(|node| node.states.contains(States::FOCUSED)).cloned()
    }

    pub(super) fn press(&mut self, how: &str, node: &Node) {
        if node.states.contains(States::CHECKABLE) {
            self.change(&node.name, |node| node.states.toggle(States::CHECKED));
        }
        self.note(format!("{how} {}", node.name));
    }

    pub(super) fn write(&mut self, text: &str) {
        let (field, replaces) =
            (self.focused().unwrap(), std::mem::take(&mut self.is_all_selected));
        if field.states.contains(States::SECURE) && field.value.is_none() {
            return;
        }
        let old = field.value.filter(|_| !replaces).unwrap_or_default();
        self.change(&field.name, |node| node.value = Some(format!("{old}{text}")));
    }
}
