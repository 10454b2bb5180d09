//! `set` on a part of a longer text: a paragraph, a stretch or a shape's text. "Select all" would reach beyond it.

use deskhand_platform::{Fidelity, Request};
use deskhand_step::{NamedKey, Role};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};

use super::StepRunner;
use super::cells::EDIT_KEY;
use super::text::check_lines;
use crate::attempt::{ALREADY_SO, StepNote};
use crate::error::{Result, fail};
use crate::input::Alternative;
use crate::outline::title;
use crate::stretch;
use crate::view::Found;

impl StepRunner<'_, '_> {
    pub(super) async fn replace_text(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
        text: &str,
    ) -> Result<StepNote> {
        let request = Request::SetText(text);
        // A back end that has proved this request also reads the text back itself.
        if self.app.desktop.backend_of(found).fidelity(found, request).await == Fidelity::Proved
            && self.input().try_request(permit, found, request, Alternative::Nothing).await?
        {
            return self.app.read_settled().await.map(|()| None);
        }
        if found.node.role == Role::Shape {
            return self.type_into_shape(permit, found, text).await;
        }
        let (_, characters) = stretch::split_handle(&found.node.handle);
        let (Some(characters), Some(field)) = (characters, found.parent()) else {
            return self.request_text(permit, found, request, text).await;
        };
        if field.node.role == Role::StaticText {
            return fail(
                Code::ActionNotSupported,
                format!("{} is in no field, and cannot be edited.", title(&found.node)),
            );
        }
        check_lines(&field.node, text)?;
        let old = || field.node.value.iter().flat_map(|whole| whole.chars());
        let whole =
            old().take(characters.start).chain(text.chars()).chain(old().skip(characters.end));
        let whole: String = whole.collect();
        self.input().give_focus(permit, found).await?;
        self.input().replace_selection(permit, text).await?;
        self.app.read_after_input().await?;
        if field.node.role == Role::TextField && !self.attempt.is_enter_next() {
            self.input().leave_field(permit, &field).await?;
            self.input().remember_set_field(&field)?;
        }
        self.verifier().check_value(&field, &whole).await
    }

    /// Gives an empty shape its text as a person would.
    async fn type_into_shape(
        &mut self,
        permit: &Permit<Operate>,
        shape: &Found,
        text: &str,
    ) -> Result<StepNote> {
        if text.is_empty() {
            return Ok(Some(ALREADY_SO.into()));
        }
        self.input().acquire_real_input().await?;
        self.input().bring_forward(permit, &shape.window).await?;
        self.input().request(permit, shape, Request::Select).await?;
        self.input().send_chord(permit, &EDIT_KEY).await?;
        self.input().paste(permit, text).await?;
        self.input().send_chord(permit, &NamedKey::Escape.into()).await?;
        self.verifier().check_value(shape, text).await
    }
}
