//! Small trees with the shapes that real toolkits give, in an app that lives in memory.

mod app;
mod formats;
mod reading;
mod sheets;
mod trees;

use std::fmt::Write;

use super::{ControlType, Element};
use crate::{Node, Rect, States, Window, WindowId, WindowKind};

const WIDTH: i32 = 400;
const LINE: i32 = 20;

pub(crate) fn element(control_type: ControlType, name: &str) -> Element {
    Element { control_type, name: name.into(), framework: "Win32".into(), ..Element::default() }
}

impl Element {
    pub(crate) fn with(self, children: impl IntoIterator<Item = Self>) -> Self {
        Self { children: children.into_iter().collect(), ..self }
    }

    pub(crate) fn holding(self, value: &str) -> Self {
        Self { value: Some(value.into()), can_set_value: true, ..self }
    }

    pub(crate) fn of_class(self, class: &str) -> Self {
        Self { class: class.into(), ..self }
    }

    fn at(self, x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { bounds: Rect { x, y, width, height }, ..self }
    }

    fn made_with(mut self, framework: &str) -> Self {
        self.children = self.children.into_iter().map(|it| it.made_with(framework)).collect();
        Self { framework: framework.into(), ..self }
    }

    /// Gives every element that has no area as many lines as it takes in an outline.
    pub(crate) fn laid_out(mut self) -> Self {
        fn place(element: &mut Element, y: &mut i32) {
            let top = *y;
            *y += LINE;
            element.children.iter_mut().for_each(|child| place(child, y));
            if element.bounds.is_empty() && !element.is_offscreen {
                element.bounds = Rect { x: 0, y: top, width: WIDTH, height: *y - top };
            }
        }
        place(&mut self, &mut 0);
        self
    }
}

pub(crate) fn window(id: u32, app: &str) -> Window {
    let bounds = Rect { x: 0, y: 0, width: WIDTH, height: 1000 };
    Window {
        id: WindowId(id.into()),
        pid: id,
        app: vec![app.into()],
        title: app.into(),
        kind: WindowKind::Normal,
        bounds,
        frame: bounds,
        placed: true,
        active: true,
        minimized: false,
        maximized: false,
        modal: false,
        tooltip: false,
    }
}

/// The children of `root` on one line, each with what it holds in brackets.
pub(crate) fn outline(root: &Node) -> String {
    let line = |node: &Node| {
        let mut line = format!("{} {}", node.role, node.name).trim_end().to_owned();
        node.value.iter().for_each(|value| write!(line, " = {value:?}").unwrap());
        let states = node.states - States::FOCUSABLE;
        states.iter_names().for_each(|(name, _)| write!(line, " {name}").unwrap());
        if node.unread > 0 {
            write!(line, " +{}", node.unread).unwrap();
        }
        if !node.children.is_empty() {
            write!(line, " [{}]", outline(node)).unwrap();
        }
        line
    };
    root.children.iter().map(line).collect::<Vec<_>>().join(", ")
}
