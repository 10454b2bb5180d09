//! Decides whether an app shows a target. "No" takes more proof than "yes", and a doubt is an error.

use deskhand_platform::{Handle, Node, States};
use deskhand_step::{Query, Role, Selector, normalise};
use deskhand_toolbox::Code;
use similar::{DiffableStr, get_diff_ratio};
use tokio::time::Instant;

use super::StepRunner;
use crate::error::{Result, fail};
use crate::outline::title;
use crate::session::Resolved;
use crate::values::holds;
use crate::view::Found;

/// OCR may have misread one text as another if they share this much.
const NEAR_MISS: f32 = 0.75;

impl StepRunner<'_, '_> {
    pub(crate) async fn find_settled(
        &mut self,
        query: &Query,
        value: Option<&str>,
        needs_enabled: bool,
    ) -> Result<Option<Handle>> {
        let fits = |found: &&Found| {
            value.is_none_or(|value| holds(&found.node, value))
                && !(needs_enabled && found.is(States::DISABLED))
                && !(value.is_some() && found.is(States::UNSURE))
        };
        let pick = |resolved: &Resolved| match resolved {
            Resolved::Matches(matches) => Some(matches.iter().find(fits)?.node.handle.clone()),
            Resolved::Missing(..) => None,
        };
        self.app.anticipate_desktop();
        self.app.prepare().await?;
        let deadline = Instant::now() + self.app.timing.expect;
        loop {
            let due = self.app.reaction_due();
            self.app.read_answered().await?;
            let resolved = self.locator().resolve(query).await?;
            let is_loading = self.app.view()?.pending;
            if let Some(element) = pick(&resolved).filter(|_| !is_loading) {
                return Ok(Some(element));
            }
            if let Some(due) = due {
                self.app.await_change(due).await?;
                continue;
            }
            let doubt = match is_loading {
                true => Some("the app is still loading".into()),
                false => self.doubt_of_absence(query, value, &resolved).await?,
            };
            let Some(doubt) = doubt else {
                if matches!(&resolved, Resolved::Matches(matches) if !matches.iter().any(Found::is_in_virtual_list))
                {
                    return Ok(None);
                }
                let further = self.locator().search_lists(query, |now| pick(now).is_some()).await?;
                return Ok(further.as_ref().and_then(pick));
            };
            if Instant::now() >= deadline {
                return fail(
                    Code::Timeout,
                    format!(
                        "Whether {query} is there cannot be told, since {doubt}. Test for something that can be read."
                    ),
                );
            }
            self.app.await_change(deadline).await?;
        }
    }

    /// Why the app may hold what `resolved` lacks.
    async fn doubt_of_absence(
        &mut self,
        query: &Query,
        value: Option<&str>,
        resolved: &Resolved,
    ) -> Result<Option<String>> {
        let misread = match resolved {
            // The window system lists every window, whatever can be read in them.
            Resolved::Missing(Selector { role: Some(Role::Window | Role::Dialog), .. }, _) => {
                return Ok(None);
            }
            Resolved::Missing(selector, _) => {
                if let Some(gap) = self.app.incomplete_reason().await? {
                    return Ok(Some(gap));
                }
                if let Some(doubt) = self.doubt_of_words(query).await? {
                    return Ok(Some(doubt));
                }
                let is_list =
                    |node: &&Node| node.states.contains(States::INCOMPLETE) && node.role.scrolls();
                if matches!(
                    selector.role,
                    Some(Role::Row | Role::Cell | Role::ListItem | Role::TreeItem)
                ) && let Some(list) = self.app.view()?.nodes().find(is_list)
                {
                    return Ok(Some(format!(
                        "{} may have rows that the app does not describe",
                        title(list)
                    )));
                }
                let name = selector.name.as_ref().map(|name| name.text()).unwrap_or_default();
                self.app.view()?.nodes().find(|node| is_near_miss(node, &name))
            }
            Resolved::Matches(matches) => {
                let mut nodes = matches.iter().map(|found| &found.node);
                value.and_then(|value| {
                    nodes.find(|node| {
                        is_near_miss(node, value) || node.states.contains(States::UNSURE)
                    })
                })
            }
        };
        Ok(misread
            .map(|node| format!("{} was read from pixels, and may be a misreading", title(node))))
    }
}

fn is_near_miss(node: &Node, wanted: &str) -> bool {
    let is_near = |read: &String| {
        let (read, wanted) = (normalise(read), normalise(wanted));
        let (read, wanted) = (read.as_str().tokenize_chars(), wanted.as_str().tokenize_chars());
        let edits = deskhand_toolbox::diff_parts(&read, &wanted);
        !wanted.is_empty() && get_diff_ratio(&edits, read.len(), wanted.len()) >= NEAR_MISS
    };
    node.states.contains(States::INEXACT) && node.value.iter().chain([&node.name]).any(is_near)
}
