//! Resolves a selector within documents, of which a view lists only a part.

use deskhand_platform::{Node, States};
use deskhand_step::{Role, Selector};

use super::Session;
use super::query::FULL_SCOPE;
use crate::error::Result;
use crate::matching::{Search, pick_nth, select};
use crate::stretch;
use crate::view::{Found, View};

fn is_document(node: &Node) -> bool {
    node.states.contains(States::EXCERPT) && !node.states.contains(States::SHEET)
}

impl Session {
    /// The documents of the front window, each read whole. With none, `or_window` gives that window instead.
    pub(super) async fn front_documents(&self, view: &View, or_window: bool) -> Result<Vec<Found>> {
        let Some(window) = view.front().map(Found::root_of) else { return Ok(Vec::new()) };
        let mut documents = window.matching(is_document);
        for document in &mut documents {
            self.read_hidden_content(document, FULL_SCOPE).await?;
        }
        Ok(if documents.is_empty() && or_window { vec![window] } else { documents })
    }

    /// The stretches of text in `scopes` that `selector` names.
    pub(super) fn stretches(&self, selector: &Selector, scopes: Vec<Found>) -> Vec<Found> {
        pick_nth(
            selector,
            selector.name.iter().flat_map(|name| stretch::find(name, &scopes)).collect(),
        )
    }

    /// The matches in the parts of documents that `view` leaves out.
    pub(super) async fn select_in_documents(
        &self,
        selector: &Selector,
        view: &View,
        search: Search,
    ) -> Result<Vec<Found>> {
        use Role::*;
        if !selector
            .role
            .is_none_or(|role| matches!(role, TextField | Heading | Table | Cell | Shape))
        {
            return Ok(Vec::new());
        }
        let documents = self.front_documents(view, false).await?;
        Ok(select(selector, &documents, Search { from_windows: false, ..search }, &self.refs))
    }

    /// The places in the front document whose words are exactly the bare name `selector`.
    pub(crate) async fn words_in_document(
        &self,
        selector: &Selector,
        view: &View,
    ) -> Result<Vec<Found>> {
        let Selector { role: None, name: Some(name), id: None, reference: None, .. } = selector
        else {
            return Ok(Vec::new());
        };
        let mut found = self.stretches(selector, self.front_documents(view, false).await?);
        found.retain(|words| words.node.name == name.text() && stretch::is_whole_words(words));
        Ok(found)
    }
}
