//! Guesses names for the buttons that a tree lists without one.

use deskhand_platform::{Node, Rect, States};
use deskhand_step::Role;
use deskhand_toolbox::lock;

use super::Pixels;
use crate::error::Result;
use crate::view::{Pane, descendants};

/// The sides of a button that holds one icon, in pixels.
const SIDES: std::ops::RangeInclusive<i32> = 14..=80;
const MAX_REMEMBERED: usize = 10_000;

/// The bounds of `node`, if it is a button that shows nothing but an icon.
fn icon_area(node: &Node) -> Option<Rect> {
    let is_plain = node.role == Role::Button
        && node.name.is_empty()
        && node.children.is_empty()
        && !node.states.intersects(States::OFFSCREEN | States::EXPANDER);
    node.bounds
        .filter(|area| is_plain && SIDES.contains(&area.width) && SIDES.contains(&area.height))
}

impl Pixels {
    /// Each button is looked at once. A name that changed as it was pointed at would pass for an effect of the step.
    pub(super) fn name_buttons(&self, pane: &mut Pane) -> Result<()> {
        // A page's icons are named by its markup, and a picture from Deskhand's own browser takes longer than a step.
        if descendants(&pane.root).any(|node| node.role == Role::WebArea) {
            return Ok(());
        }
        let mut guesses = lock(&self.guesses);
        if guesses.len() >= MAX_REMEMBERED {
            guesses.clear();
        }
        let new = descendants(&pane.root).filter(|node| !guesses.contains_key(&node.handle));
        let new: Vec<_> = new.filter_map(|node| Some((&node.handle, icon_area(node)?))).collect();
        if let Some(area) = new.iter().map(|&(_, area)| area).reduce(Rect::union)
            && pane.window.active
            && let Some(names) = self.vision.icon_names()
            && let Some((surface, false)) =
                self.screen.surface(&pane.root.handle, area, &pane.window, None)?
        {
            for (handle, area) in new {
                let guess =
                    names.name(&surface.picture, area.shift(-surface.area.x, -surface.area.y));
                guesses.insert(handle.clone(), guess.map(String::from));
            }
        }
        let mut nodes = vec![&mut pane.root];
        while let Some(node) = nodes.pop() {
            if let Some(Some(guess)) = icon_area(node).and(guesses.get(&node.handle)) {
                (node.name, node.states) = (guess.clone(), node.states | States::GUESSED);
            }
            nodes.extend(&mut node.children);
        }
        Ok(())
    }
}
