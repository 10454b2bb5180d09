//! The browser's own dialogs, as windows with elements. They are outside the page, and take only requests.

use deskhand_platform::{Error, Fidelity, Handle, Node, Rect, Request, Result, States};
use deskhand_step::Role;
use serde_json::json;

use crate::client::Client;
use crate::state::{Dialog, DialogKind};

/// The parts that take requests. Each is the end of its handle.
const ANSWER: &str = "answer";
const OK: &str = "OK";
const CANCEL: &str = "Cancel";

fn part_of(element: &Handle) -> &str {
    element.0.rsplit(' ').next().unwrap_or_default()
}

/// Whether `request` is the way to operate `element` of a dialog.
pub(crate) fn fidelity(element: &Node, request: Request<'_>) -> Fidelity {
    match (element.role, request) {
        (Role::Button, Request::Press | Request::SetFiles(_))
        | (Role::TextField, Request::SetText(_)) => Fidelity::Required,
        _ => Fidelity::Unproved,
    }
}

pub(crate) fn takes_one_file() -> Error {
    Error::Refused("it takes one file at a time".into())
}

impl Dialog {
    pub(crate) fn title(&self) -> &'static str {
        match self.kind {
            DialogKind::Files { .. } => "Choose a file",
            DialogKind::BeforeUnload => "Leave the page? Changes may not be saved",
            DialogKind::Alert | DialogKind::Confirm | DialogKind::Prompt => "The page says",
        }
    }

    /// The dialog's elements, each on a line of `area`.
    pub(crate) fn root(&self, area: Rect) -> Node {
        let part = |key: &str, role, name: &str, states| Node {
            states,
            ..Node::new(Handle(format!("web:dialog {} {key}", self.id.0).into()), role, name.into())
        };
        let answer = Node {
            value: Some(self.answer.clone()),
            ..part(ANSWER, Role::TextField, "Answer", States::FOCUSED)
        };
        let parts = [
            (!self.message.is_empty())
                .then(|| part("message", Role::StaticText, &self.message, States::empty())),
            (self.kind == DialogKind::Prompt).then_some(answer),
            self.asks_for_files().then(|| part(ANSWER, Role::Button, "File", States::TAKES_FILES)),
            (!self.asks_for_files()).then(|| part(OK, Role::Button, OK, States::DEFAULT)),
            (self.kind != DialogKind::Alert)
                .then(|| part(CANCEL, Role::Button, CANCEL, States::empty())),
        ];
        let height = area.height / parts.len() as i32;
        let place = |(node, line): (Node, i32)| Node {
            bounds: Some(Rect { y: area.y + line * height, height, ..area }),
            ..node
        };
        Node {
            children: parts.into_iter().flatten().zip(0..).map(place).collect(),
            ..part("root", Role::Dialog, self.title(), States::MODAL)
        }
    }

    pub(crate) async fn perform(
        &self,
        client: &Client,
        element: &Handle,
        request: Request<'_>,
    ) -> Result<()> {
        match (part_of(element), request) {
            (button @ (OK | CANCEL), Request::Press) => self.close(client, button == OK),
            (ANSWER, Request::SetText(text)) => self.edit(client, |answer| *answer = text.into()),
            (ANSWER, Request::SetFiles(files))
                if let DialogKind::Files { input, takes_several } = &self.kind =>
            {
                if files.len() > 1 && !takes_several {
                    return Err(takes_one_file());
                }
                let files = json!({"files": files, "backendNodeId": input});
                self.close(client, true);
                client.call(&self.session, "DOM.setFileInputFiles", files).await?;
            }
            _ => return Err(Error::Unsupported),
        }
        Ok(())
    }

    /// Changes the answer to a prompt.
    pub(crate) fn edit(&self, client: &Client, change: impl FnOnce(&mut String)) {
        client.update(|state| {
            state.changes += 1;
            if let Some(dialog) = state.tab(self.id).ok().and_then(|tab| tab.dialog.as_mut()) {
                change(&mut dialog.answer);
            }
        });
    }

    pub(crate) fn close(&self, client: &Client, accepts: bool) {
        let tab_session = client.update(|state| {
            state.begin_input(true);
            state.changes += 1;
            let tab = state.tab(self.id).ok()?;
            tab.dialog = None;
            Some(tab.session.clone())
        });
        if let Some(session) = tab_session.filter(|_| !self.asks_for_files()) {
            client.connection.send(
                &session,
                "Page.handleJavaScriptDialog",
                json!({"accept": accepts, "promptText": self.answer}),
            );
        }
    }
}
