//! `type`, `key` and `clipboard`.

use deskhand_platform::{Clip, ClipKind, Request, States};
use deskhand_step::{Chord, Click, NamedKey, Role, Target, quote};
use deskhand_toolbox::effect::Place;
use deskhand_toolbox::{Code, Delivery, abridge};

use super::StepRunner;
use super::text::check_lines;
use crate::attempt::StepNote;
use crate::error::{Result, fail};
use crate::input::Alternative;
use crate::locate::TargetUse;
use crate::outline::title;
use crate::trigger;
use crate::values::has_key_characters;
use crate::view::{Change, View};

impl StepRunner<'_, '_> {
    pub(super) async fn type_text(&mut self, on: Option<&Target>, text: &str) -> Result<StepNote> {
        self.aim_keyboard(on).await?;
        let text = &text.replace("\r\n", "\n");
        let focused = self.app.view()?.focused().cloned();
        self.attempt.detect_password(focused.as_ref().map(|node| node.states).unwrap_or_default());
        let field = focused
            .as_ref()
            .filter(|node| node.role == Role::TextField || node.states.contains(States::PARAGRAPH));
        let is = |state| field.is_some_and(|field| field.states.contains(state));
        // In a terminal, a sheet and a word processor, line breaks and tabs are entered with Enter and Tab.
        let is_sheet = field.is_none()
            && self.app.view()?.nodes().any(|node| node.states.contains(States::SHEET));
        let takes_keys = is_sheet || is(States::PARAGRAPH) || self.app.place()? == Place::Terminal;
        // Where no second line fits, a closing line break means Enter. That may submit the text, so it is
        // sent only once the text has arrived whole.
        let line = text.strip_suffix('\n').filter(|_| takes_keys || !is(States::MULTILINE));
        let body = line.unwrap_or(text);
        match &focused {
            _ if takes_keys || !has_key_characters(body) => {}
            Some(node) if node.role == Role::TextField => check_lines(node, body)?,
            Some(node) if !node.role.is_frame() => {
                let why = "is no text field, so a line break or tab would be a key there. Use `key` for those";
                return fail(Code::InvalidArgs, format!("{} {why}.", title(node)));
            }
            _ => {}
        }
        let note =
            if body.is_empty() { None } else { self.type_and_check(body, takes_keys).await? };
        match line {
            Some(_) => {
                let after_enter = self.press_keys(None, &[NamedKey::Enter.into()]).await?;
                Ok(note.filter(|_| self.attempt.is_unverified).or(after_enter))
            }
            None => Ok(note),
        }
    }

    async fn type_and_check(&mut self, text: &str, takes_keys: bool) -> Result<StepNote> {
        let space = text.contains(' ').then(|| NamedKey::Space.into());
        let permit =
            self.gate().permit_hitting(|view| trigger::of_key(view, space.as_ref()?)).await?;
        self.input().bring_front_window_forward(&permit).await?;
        let view = self.app.view()?;
        let field = view.focused().filter(|node| node.role == Role::TextField);
        let field = field.and_then(|node| view.find(&node.handle));
        let is_exact = has_key_characters(text);
        match &field {
            _ if takes_keys && self.app.desktop.platform.input.can_type(text) => {
                self.input().send_text(&permit, text).await?
            }
            Some(field)
                if is_exact
                    && self
                        .input()
                        .try_request(
                            &permit,
                            field,
                            Request::InsertText(text),
                            Alternative::Keyboard,
                        )
                        .await? => {}
            _ => {
                let before = self.app.view()?.clone();
                self.input().insert_text(&permit, text).await?;
                if field.is_none() {
                    let picture = self
                        .attempt
                        .screen_before
                        .as_ref()
                        .and_then(|screen| screen.pixels.clone());
                    let note = self
                        .verifier()
                        .read_back_change_since(before.clone(), Change::Focus)
                        .await?;
                    if let Some(dialog) = self.app.view()?.dialog_since(&before) {
                        let dialog = title(&dialog.root);
                        self.attempt.is_unverified = true;
                        return Ok(Some(format!(
                            "sent, but unverified: the app opened {dialog}. `key` presses Tab or Enter."
                        )));
                    }
                    let doubt = self.verifier().check_text_shown(text, picture).await?;
                    return Ok(doubt.filter(|_| !self.attempt.was_idle).or(note));
                }
            }
        }
        // Enter and Tab may take the text elsewhere, and a long text is not read to its end.
        match field.filter(|field| !(takes_keys && is_exact || field.is(States::TRUNCATED))) {
            Some(field) => self.verifier().check_typed(&field.node, text).await,
            None => self.verifier().read_back_change(Change::Focus).await,
        }
    }

    pub(super) async fn press_keys(
        &mut self,
        on: Option<&Target>,
        chords: &[Chord],
    ) -> Result<StepNote> {
        self.aim_keyboard(on).await?;
        let start = self.app.view()?.clone();
        for (index, chord) in chords.iter().enumerate() {
            if index > 0 {
                self.app.read_after_input().await?;
            }
            // A form may enable its default button only a moment after its fields are filled.
            let is_ready = |view: &View| {
                trigger::default_button(view)
                    .is_none_or(|button| !button.states.contains(States::DISABLED))
            };
            if trigger::is_enter(chord) && !is_ready(self.app.view()?) {
                self.app.read_back(is_ready).await?;
            }
            let is_in_box = self.app.session.is_in_input_box;
            let hit = |view: &View| {
                trigger::of_key(view, chord).filter(|hit| !(is_in_box && hit.is_delete_key()))
            };
            let permit = self.gate().permit_hitting(hit).await?;
            self.input().bring_front_window_forward(&permit).await?;
            self.input().send_chord(&permit, chord).await?;
        }
        let note = self.verifier().read_back_change(Change::Focus).await?;
        Ok(note.filter(|_| {
            self.app.view().is_ok_and(|view| view.change_since(&start) == Change::Nothing)
        }))
    }

    pub(super) async fn clipboard(&mut self, text: Option<&str>) -> Result<StepNote> {
        let _permit = self.gate().permit_in(vec!["clipboard".into()]).await?;
        let clipboard = &self.app.desktop.platform.clipboard;
        let Some(text) = text else {
            return Ok(Some(match clipboard.get(ClipKind::Text)? {
                Some(Clip::Text(text)) => format!("it holds {}.", quote(&abridge(&text, 5000))),
                _ => "it holds no text.".into(),
            }));
        };
        let clip = Clip::Text(text.into());
        clipboard.set(&clip)?;
        self.attempt.delivery = Delivery::DeliveredUnverified;
        match clipboard.get(ClipKind::Text)? == Some(clip) {
            true => Ok(Some("it holds the text.".into())),
            false => fail(
                Code::ActionFailed,
                "Another program replaced the clipboard's content at once. Try again.",
            ),
        }
    }

    /// Moves the keyboard focus to the step's target, or to the front window if it has none.
    async fn aim_keyboard(&mut self, on: Option<&Target>) -> Result<()> {
        self.input().acquire_real_input().await?;
        match on {
            Some(Target::Element(query)) => {
                let (found, permit) =
                    self.locator().locate_with_permit(query, TargetUse::Reach).await?;
                self.input().give_focus(&permit, &found).await?;
                self.app.choose_window(Some(found.window.id));
                self.app.reread().await?;
            }
            Some(point) => {
                let (aim, permit) = self.locator().point_at(point, TargetUse::Activate).await?;
                self.input().click_at(&permit, aim, Click::Single).await?;
                self.app.read_after_input().await?;
            }
            None => {
                self.app.prepare().await?;
                let (permit, front) = (self.gate().permit(None).await?, self.app.front_window()?);
                self.input().bring_forward(&permit, &front).await?;
                self.input().return_to_last_set(&permit).await?;
            }
        }
        Ok(())
    }
}
