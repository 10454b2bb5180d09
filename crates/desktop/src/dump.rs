//! An app's tree as a file for a bug report, with none of its texts.
//!
//! Even a button's name may be the user's, such as a contact or a recent file. So each text is replaced by a token.
//! Equal texts get the same token, since the engine's rules go by which texts are equal or empty.

use std::collections::HashMap;

use deskhand_platform::{Node, Rect, TreeSnapshot, Window};
use serde::{Deserialize, Serialize};

/// An app's windows, as the system's back end has read them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Dump {
    /// The version of Deskhand and the system that it ran on.
    pub(crate) made_by: String,
    pub(crate) app: Vec<String>,
    pub(crate) is_truncated: bool,
    pub(crate) windows: Vec<DumpedWindow>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct DumpedWindow {
    pub kind: String,
    pub bounds: [i32; 4],
    pub is_modal: bool,
    /// It is missing if the app does not describe the window.
    pub root: Option<DumpedNode>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DumpedNode {
    pub role: String,
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub placeholder: Option<String>,
    /// The names of the states, with spaces between them.
    #[serde(skip_serializing_if = "is_default")]
    pub states: String,
    #[serde(skip_serializing_if = "is_default")]
    pub bounds: Option<[i32; 4]>,
    #[serde(skip_serializing_if = "is_default")]
    pub level: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub unread: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Self>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn numbers(Rect { x, y, width, height }: Rect) -> [i32; 4] {
    [x, y, width, height]
}

#[derive(Default)]
struct Tokens<'a>(HashMap<&'a str, usize>);

impl<'a> Tokens<'a> {
    fn of(&mut self, text: &'a str) -> String {
        let next = self.0.len() + 1;
        match text.trim() {
            "" => String::new(),
            text => format!("t{}", self.0.entry(text).or_insert(next)),
        }
    }

    fn dump(&mut self, node: &'a Node) -> DumpedNode {
        let states: Vec<_> = node.states.iter_names().map(|(name, _)| name).collect();
        DumpedNode {
            role: node.role.to_string(),
            name: self.of(&node.name),
            value: node.value.as_deref().map(|text| self.of(text)),
            placeholder: node.placeholder.as_deref().map(|text| self.of(text)),
            states: states.join(" "),
            bounds: node.bounds.map(numbers),
            level: node.level,
            unread: node.unread,
            children: node.children.iter().map(|child| self.dump(child)).collect(),
        }
    }
}

impl Dump {
    pub(crate) fn new(app: Vec<String>, windows: &[Window], trees: &TreeSnapshot) -> Self {
        let mut tokens = Tokens::default();
        let dump = |window: &Window| {
            let root = trees.roots.iter().find(|(id, _)| *id == window.id);
            DumpedWindow {
                kind: window.kind.to_string(),
                bounds: numbers(window.bounds),
                is_modal: window.modal,
                root: root.map(|(_, root)| tokens.dump(root)),
            }
        };
        Self {
            made_by: format!("Deskhand {} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS),
            app,
            is_truncated: trees.truncated,
            windows: windows.iter().map(dump).collect(),
        }
    }
}
