//! Asks the user a question in a banner on the desktop. A hotkey answers it, so the focus and any open menu stay.

use async_trait::async_trait;
use deskhand_platform::HotkeyEvent;
use deskhand_step::{Chord, Key, Modifier};
use deskhand_toolbox::{Answer, Asker, Question, abridge, tr};

use crate::banner::{self, Edge};

const MAX_DETAIL_LINES: usize = 6;

/// The keys for yes and for no.
pub(crate) fn answer_keys() -> [Chord; 2] {
    ['y', 'n'].map(|letter| Chord {
        modifiers: vec![Modifier::Ctrl, Modifier::Shift],
        key: Key::Char(letter),
    })
}

/// Shows questions on the desktop. It only supplements other askers, since it cannot tell whether anybody is there.
pub struct DesktopAsker;

async fn ask(question: &Question) -> Option<Answer> {
    let (platform, keys) = (deskhand_platform::connect().ok()?, answer_keys());
    let mut hotkeys = platform.listener.hotkeys(&keys).ok()?;
    let ([yes, no], more) =
        (keys, question.detail.lines().count().saturating_sub(MAX_DETAIL_LINES));
    let mut lines = vec![format!("Deskhand: {}", question.title)];
    lines.extend(question.detail.lines().take(MAX_DETAIL_LINES).map(|line| abridge(line, 90)));
    lines.extend((more > 0).then(|| tr!("and {more} more", more)));
    lines.push(tr!("{yes}: yes      {no}: no", yes, no));
    let _shown = banner::show(&platform, lines, Edge::Bottom).await?;
    loop {
        if let HotkeyEvent::Chord(index) = hotkeys.recv().await? {
            return Some([Answer::Once, Answer::No][index]);
        }
    }
}

#[async_trait]
impl Asker for DesktopAsker {
    fn is_attended(&self) -> bool {
        false
    }

    fn shows_unattended(&self, question: &Question) -> bool {
        question.on_desktop
    }

    async fn ask(&self, question: &Question) -> Answer {
        match ask(question).await {
            Some(answer) => answer,
            // Another asker may still answer.
            None => std::future::pending().await,
        }
    }

    async fn ask_text(&self, _: &str, _: bool) -> Option<String> {
        None
    }
}
