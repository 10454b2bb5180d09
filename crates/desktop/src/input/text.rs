//! Enters literal text, in which a line break or a tab is not a key press.

use deskhand_platform::{Clip, ClipKind, Clipboard, States};
use deskhand_step::{Chord, Key, Modifier, NamedKey, Role};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};
use tokio::time::Instant;

use super::InputSender;
use crate::error::{Result, fail};
use crate::values::has_key_characters;
use crate::view::{Change, View};

/// Restores the clipboard's earlier content when it is dropped.
struct SavedClipboard<'a>(&'a dyn Clipboard, Option<Clip>);

impl<'a> SavedClipboard<'a> {
    fn of(clipboard: &'a dyn Clipboard) -> Self {
        let kinds = [ClipKind::Files, ClipKind::Text, ClipKind::Picture];
        Self(clipboard, kinds.into_iter().find_map(|kind| clipboard.get(kind).ok()?))
    }
}

impl Drop for SavedClipboard<'_> {
    fn drop(&mut self) {
        // A clipboard that has just worked fails only when the desktop has gone.
        let _ = self.1.as_ref().map_or_else(|| self.0.clear(), |clip| self.0.set(clip));
    }
}

fn shortcut(modifiers: &[Modifier], letter: char) -> Chord {
    Chord { modifiers: modifiers.into(), key: Key::Char(letter) }
}

impl InputSender<'_, '_> {
    /// Replaces the text of the field that has the focus.
    pub(crate) async fn type_over(
        &mut self,
        permit: &Permit<Operate>,
        text: &str,
        is_one_line: bool,
    ) -> Result<()> {
        // A window may have Ctrl+A as a shortcut of its own. Where shortcuts use another key than Ctrl, Home does not move the caret.
        if is_one_line && Modifier::Mod.for_this_os() == Modifier::Ctrl {
            let to_end = Chord { modifiers: vec![Modifier::Shift], key: Key::Named(NamedKey::End) };
            self.send_chord(permit, &NamedKey::Home.into()).await?;
            self.send_chord(permit, &to_end).await?;
        } else {
            self.send_chord(permit, &shortcut(&[Modifier::Mod], 'a')).await?;
        }
        self.replace_selection(permit, text).await
    }

    /// Types a date into a field that takes it part by part, and refuses a key that replaces them all.
    pub(crate) async fn type_over_parts(
        &mut self,
        permit: &Permit<Operate>,
        first_length: usize,
        text: &str,
    ) -> Result<()> {
        self.send_chord(permit, &NamedKey::Home.into()).await?;
        let extend = Chord { modifiers: vec![Modifier::Shift], key: Key::Named(NamedKey::Right) };
        for _ in 0..first_length {
            self.send_chord(permit, &extend).await?;
        }
        // A full part moves the caret on by itself, and a separator would then skip the next.
        let parts =
            text.split(['-', '/', '.', ':', ' ', '年', '月', '日']).filter(|part| !part.is_empty());
        self.send_text(permit, &parts.map(|part| format!("{part:0>2}")).collect::<String>()).await
    }

    pub(crate) async fn replace_selection(
        &mut self,
        permit: &Permit<Operate>,
        text: &str,
    ) -> Result<()> {
        match text {
            "" => self.send_chord(permit, &NamedKey::Backspace.into()).await,
            _ => self.insert_text(permit, text).await,
        }
    }

    /// Enters `text` at the focus. Text that keystrokes cannot carry literally is pasted.
    pub(crate) async fn insert_text(&mut self, permit: &Permit<Operate>, text: &str) -> Result<()> {
        if !has_key_characters(text) && self.app.desktop.platform.input.can_type(text) {
            return self.send_text(permit, text).await;
        }
        let focused = self.app.view()?.focused();
        // A password is never pasted, since every app can read the clipboard.
        if self.attempt.is_secret
            || focused.is_some_and(|node| node.states.contains(States::SECURE))
        {
            return match has_key_characters(text) {
                true => fail(
                    Code::InvalidArgs,
                    "A password cannot be entered with a line break or a tab in it.",
                ),
                false => self.send_text(permit, text).await,
            };
        }
        self.paste(permit, text).await
    }

    /// Enters `text` through the clipboard, so that the app corrects none of it.
    pub(crate) async fn paste(&mut self, permit: &Permit<Operate>, text: &str) -> Result<()> {
        let is_terminal =
            self.app.view()?.focused().is_some_and(|node| node.role == Role::Terminal);
        let held: &[_] =
            if is_terminal { &[Modifier::Mod, Modifier::Shift] } else { &[Modifier::Mod] };
        self.app.read_after_input().await?;
        let (platform, before) = (self.app.desktop.platform.clone(), self.app.view()?.clone());
        let _saved = SavedClipboard::of(&*platform.clipboard);
        platform.clipboard.set(&Clip::Text(text.into()))?;
        self.send_chord(permit, &shortcut(held, 'v')).await?;
        // An app fetches the text in its own time, and would get the old one if that were put back sooner.
        let is_same = before.focused().is_some_and(|node| node.value.as_deref() == Some(text));
        let deadline =
            Instant::now() + if is_same { self.app.timing.poll } else { self.app.timing.window };
        let has_arrived = |view: &View| view.change_since(&before) >= Change::Pixels;
        while !self.app.read_back(has_arrived).await? && Instant::now() < deadline {}
        Ok(())
    }
}
