//! An app in memory, behind [`Client`] and [`Control`].

use std::sync::{Arc, Mutex, MutexGuard};

use super::window;
use crate::uia::{Action, Client, Control, Depth, Element, Reader, Run, TextSelection};
use crate::{Error, Node, Result, Scope, WindowId, lock};

#[derive(Debug, Default)]
pub(super) struct State {
    pub root: Element,
    /// The cells that the grid gives only by their position.
    pub hidden_cells: Vec<Element>,
    /// The document's text, in the units that the app counts.
    pub units: Vec<&'static str>,
    pub selected: std::ops::Range<usize>,
    /// The formats of the units, each of which is a run of its own.
    pub formats: Vec<Run>,
    /// Whether a request for a subtree times out, if that holds this class.
    pub endless_class: Option<&'static str>,
    pub log: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct App(Arc<Mutex<State>>);

impl App {
    pub(super) fn new(root: Element) -> Self {
        Self(Arc::new(Mutex::new(State { root: root.laid_out(), ..State::default() })))
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    /// A reader of this app, and the tree that it has read.
    pub(super) fn read(&self, name: &str) -> (Reader, Node) {
        let reader = Reader::new(Arc::new(self.clone()));
        let root = reader.read(&window(1, name), Scope::default()).unwrap().roots.remove(0).1;
        (reader, root)
    }

    fn live(&self, element: &Element, path: Vec<usize>, levels: usize) -> Element {
        let child = |(index, child)| self.live(child, [&path[..], &[index]].concat(), levels - 1);
        let children = element.children.iter().enumerate().filter(|_| levels > 0).map(child);
        let children = children.collect();
        let live = Arc::new(Part { app: self.clone(), path });
        Element { children, live: Some(live), ..element.clone() }
    }
}

impl Client for App {
    fn window(&self, _: WindowId, depth: Depth) -> Result<Element> {
        Part { app: self.clone(), path: Vec::new() }.fetch(depth)
    }
}

#[derive(Debug)]
struct Part {
    app: App,
    path: Vec<usize>,
}

impl Part {
    fn element(&self) -> Result<Element> {
        let state = self.app.state();
        let found = self.path.iter().try_fold(&state.root, |outer, &at| outer.children.get(at));
        found.cloned().ok_or(Error::Gone)
    }
}

impl Control for Part {
    fn fetch(&self, depth: Depth) -> Result<Element> {
        let (element, endless) = (self.element()?, self.app.state().endless_class);
        let is_endless = element.descendants().any(|part| Some(&*part.class) == endless);
        match depth {
            Depth::Subtree if is_endless => Err(Error::Unresponsive),
            Depth::Subtree => Ok(self.app.live(&element, self.path.clone(), usize::MAX)),
            Depth::Children => Ok(self.app.live(&element, self.path.clone(), 1)),
        }
    }

    fn perform(&self, action: &Action) -> Result<()> {
        let (name, mut state) = (self.element()?.name, self.app.state());
        match action {
            Action::SelectText(units) => {
                state.selected = units.start..units.end.min(state.units.len());
            }
            _ => state.log.push(format!("{action:?} {name}")),
        }
        Ok(())
    }

    fn grid_item(&self, position: (i32, i32)) -> Result<Element> {
        let state = self.app.state();
        let cell = state.hidden_cells.iter().find(|cell| cell.grid_position == Some(position));
        cell.cloned().ok_or(Error::Unsupported)
    }

    fn selected_item(&self) -> Result<Option<Element>> {
        Ok(Some(Element { name: "Chosen".into(), ..Element::default() }))
    }

    fn text(&self, limit: usize) -> Result<String> {
        let (name, mut state) = (self.element()?.name, self.app.state());
        state.log.push(format!("text of {name}"));
        Ok(state.units.concat().chars().take(limit).collect())
    }

    fn text_before(&self, units: usize) -> Result<String> {
        Ok(self.app.state().units.iter().take(units).copied().collect())
    }

    fn selection(&self) -> Result<TextSelection> {
        let State { units, selected, .. } = &*self.app.state();
        let (before, text) = (units[..selected.start].concat(), units[selected.clone()].concat());
        Ok(TextSelection { before, text, bounds: None })
    }

    fn runs(&self, from_selection: bool, take: &mut dyn FnMut(Run) -> bool) -> Result<()> {
        let State { units, selected, formats, .. } = &*self.app.state();
        let runs = units.iter().zip(formats.iter().cycle());
        let mut runs = runs.skip(if from_selection { selected.start } else { 0 });
        runs.all(|(&text, format)| take(Run { text: text.into(), ..format.clone() }));
        Ok(())
    }
}
