//! The side effects that a call asks the gate for, each resolved to its path, command or element.

use std::ops::Deref;
use std::path::PathBuf;

use deskhand_step::Step;
use serde_json::Value;
use url::Url;

/// Proof that the gate allowed `E`.
///
/// Code with a side effect takes a permit and reads its target from the permit, so it acts on exactly what the gate
/// checked.
#[derive(Debug)]
pub struct Permit<E>(pub(crate) E);

impl<E> Deref for Permit<E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.0
    }
}

/// Reading a file, or the files in a folder.
#[derive(Debug)]
pub struct Read {
    /// From [`crate::Workspace::resolve`].
    pub path: PathBuf,
}

/// Replacing or creating a file.
#[derive(Debug)]
pub struct Write {
    /// From [`crate::Workspace::resolve`].
    pub path: PathBuf,
    /// The file's current content, if it exists.
    pub old: Option<Vec<u8>>,
    /// The content to write.
    pub new: Vec<u8>,
}

impl Write {
    /// The file's text before and after this write.
    pub fn change(&self) -> Change {
        Change::new(self.path.clone(), self.old.as_deref(), &self.new)
    }
}

/// A file's text before and after a write, for display.
#[derive(Debug, Clone, Default)]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// The old text, if the file existed.
    pub old: Option<String>,
    /// The new text.
    pub new: String,
}

impl Change {
    /// The change from `old` to `new`. Binary content is shown as its length.
    pub fn new(path: PathBuf, old: Option<&[u8]>, new: &[u8]) -> Self {
        let shown = |bytes: &[u8]| match crate::text::Text::decode(bytes, None) {
            Some(text) => text.content.into_owned(),
            None => format!("[{} bytes that are not text]\n", bytes.len()),
        };
        let (old_text, mut new_text) = (old.map(shown), shown(new));
        if old != Some(new)
            && old_text.as_ref() == Some(&new_text)
            && crate::text::Text::decode(new, None).is_none()
        {
            new_text += "[They have changed.]\n";
        }
        Self { path, old: old_text, new: new_text }
    }

    /// The change as a unified diff.
    pub fn diff(&self) -> String {
        crate::diff::unified(self.old.as_deref().unwrap_or_default(), &self.new)
    }
}

/// Running a command.
#[derive(Debug)]
pub struct Run {
    /// The command, in shell syntax.
    pub command: String,
    /// How far the sandbox holds it.
    pub confinement: Confinement,
    /// Whether the command keeps running after its call returns.
    pub is_background: bool,
}

impl Run {
    pub(crate) fn leaves_sandbox(&self) -> bool {
        matches!(self.confinement, Confinement::Lifted { .. })
    }
}

/// How far the sandbox holds a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confinement {
    /// At most in where it writes.
    Usual,
    /// To the workspace, with no network.
    Isolated,
    /// Not at all, though it otherwise would.
    Lifted {
        /// Whether the command has already run in the sandbox, and seems to have been blocked.
        is_retry: bool,
    },
}

/// Typing into a command that runs in the background, which may take the text as further commands.
#[derive(Debug)]
pub struct Input {
    /// The job's number.
    pub job: usize,
    /// The job's command.
    pub command: String,
    /// What was typed before on the line that `text` continues.
    pub line_start: String,
    /// What to type.
    pub text: String,
    /// Whether the job was started in the sandbox that lets commands run unasked.
    pub is_isolated: bool,
}

impl Input {
    /// The whole lines that the job gets.
    pub fn lines(&self) -> String {
        format!("{}{}", self.line_start, self.text)
    }

    /// Whether the text is only Ctrl+C, which can do no more than stopping the job could.
    pub(crate) fn only_interrupts(&self) -> bool {
        self.text == "\x03"
    }
}

/// Getting what is at a web address.
#[derive(Debug)]
pub struct Fetch {
    /// An http or https address.
    pub url: Url,
    /// The address that redirected to it.
    pub redirected_from: Option<Url>,
}

/// Reading an app's windows, or their pixels.
#[derive(Debug)]
pub struct Look {
    /// The names that the app goes by.
    pub app: Vec<String>,
}

/// One step in an app.
#[derive(Debug)]
pub struct Operate {
    /// The names that the app goes by.
    pub app: Vec<String>,
    /// The purpose of the batch, as the caller states it.
    pub intent: String,
    /// The whole batch.
    pub steps: std::sync::Arc<[Step]>,
    /// The index of this step in `steps`.
    pub index: usize,
    /// The element that the step will activate.
    pub trigger: Option<Trigger>,
    /// The kind of window that receives the input.
    pub place: Place,
    /// Whether Deskhand was started from this app. Its approval prompts then show there, and a step could answer them.
    pub hosts_deskhand: bool,
}

impl Operate {
    /// The text that the step gives to the app.
    pub(crate) fn typed(&self) -> Option<String> {
        use deskhand_step::Action::{Clipboard, Open};
        match &self.steps[self.index].action {
            Open(text) | Clipboard(Some(text)) => Some(text.clone()),
            action => action.entered_text(),
        }
    }
}

/// The element that a click or a key activates, with the context that decides whether that is dangerous.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trigger {
    /// The element's name.
    pub name: String,
    /// The kind of element.
    pub kind: TriggerKind,
    /// The text of the dialog that the element answers.
    pub question: Option<String>,
    /// Whether the element is part of a find bar.
    pub is_beside_search: bool,
}

impl Trigger {
    /// A trigger that is in neither a dialog nor a find bar.
    pub fn new(name: &str, kind: TriggerKind) -> Self {
        Self { name: name.into(), kind, question: None, is_beside_search: false }
    }

    /// Whether the kind is [`TriggerKind::DeleteKey`].
    pub fn is_delete_key(&self) -> bool {
        self.kind == TriggerKind::DeleteKey
    }
}

/// The kind of element that a step activates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TriggerKind {
    /// A button, a link, or anything that may be one.
    Button,
    /// A menu's command.
    MenuItem,
    /// An element that is ticked or selected.
    Choice,
    /// An element that only opens or takes the focus, such as a menu, a tab or a field.
    Passive,
    /// The Delete key, on something that is not text.
    DeleteKey,
    /// An unknown one of a dialog's buttons. [`Trigger::name`] lists them all.
    AnyAnswer,
}

/// The kind of window that receives input, which decides how typed text is checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// An ordinary window.
    Window,
    /// A dialog, where a text may name a file.
    Dialog,
    /// A terminal, where a text is a command.
    Terminal,
}

/// Calling another program's tool over MCP.
#[derive(Debug)]
pub struct Remote {
    /// The server's name in the settings.
    pub server: String,
    /// The server's name for the tool.
    pub tool: String,
    /// The arguments that are sent to the tool.
    pub arguments: Value,
    /// Whether the server marks the tool as changing nothing.
    pub read_only: bool,
}

macro_rules! effects {
    ($($name:ident),*) => {
        /// Any effect, as the gate sees it.
        #[derive(Debug, Clone, Copy)]
        pub enum Effect<'a> {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $name(&'a $name),)*
        }

        /// A kind of effect. A tool declares the kinds that it may ask for.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum EffectKind {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $name,)*
        }

        impl Effect<'_> {
            pub(crate) fn kind(self) -> EffectKind {
                match self {
                    $(Self::$name(_) => EffectKind::$name,)*
                }
            }
        }

        $(impl<'a> From<&'a $name> for Effect<'a> {
            fn from(effect: &'a $name) -> Self {
                Self::$name(effect)
            }
        })*
    };
}

effects!(Read, Write, Run, Input, Fetch, Look, Operate, Remote);
