//! A call in progress, as its tool sees it.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use deskhand_step::Step;

use super::{Toolbox, printed};
use crate::gate::{Grants, check_mask};
use crate::{
    Code, Detail, Effect, EffectKind, Event, Permit, Reading, Spool, ToolError, Workspace, lock,
};

/// The most details that one call keeps. A script that runs over a long table would report thousands.
const MAX_DETAILS: usize = 200;
/// The most touched paths that one call keeps.
const MAX_TOUCHED: usize = 1000;

/// A call in progress. A tool uses it to ask for permits and to report to the user.
pub struct Call<'a> {
    id: &'a str,
    effects: &'a [EffectKind],
    toolbox: &'a Toolbox,
    /// The approvals that last only for this call.
    grants: Mutex<Grants>,
    details: Mutex<Vec<Detail>>,
    /// The end of what was passed to [`Self::output`].
    pub(super) printed: Mutex<String>,
    touched: Mutex<Vec<PathBuf>>,
    /// What the hooks add to the result.
    pub(super) notes: Mutex<Vec<String>>,
}

impl Toolbox {
    /// Starts a call without a tool, for a front end that acts directly. The call may ask for `effects`. It is not
    /// announced, so its events carry no call id.
    pub fn begin<'a>(&'a self, id: &'a str, effects: &'a [EffectKind]) -> Call<'a> {
        Call {
            id,
            effects,
            toolbox: self,
            grants: Mutex::default(),
            details: Mutex::default(),
            printed: Mutex::default(),
            touched: Mutex::default(),
            notes: Mutex::default(),
        }
    }
}

impl Call<'_> {
    /// Asks the gate for `effect`, which may ask the user.
    pub async fn permit<E>(&self, effect: E) -> Result<Permit<E>, ToolError>
    where
        for<'e> &'e E: Into<Effect<'e>>,
    {
        match (&effect).into() {
            asked if !self.effects.contains(&asked.kind()) => {
                let message = format!("This tool has not declared the effect {:?}.", asked.kind());
                return Err(ToolError::new(Code::PolicyDenied, message));
            }
            Effect::Read(read) if self.toolbox.spool.contains(&read.path) => {}
            asked => {
                let Toolbox { gate, approver, observer, events, .. } = self.toolbox;
                check_mask(asked, self.rules(), events.secrets())?;
                gate.authorize(asked, *approver, self.effects, &self.grants).await?;
                self.note_touched(asked);
                if let Some(observer) = observer {
                    observer.before(asked, events).await;
                }
            }
        }
        Ok(Permit(effect))
    }

    /// Tells the observer that the effects permitted so far have finished. [`Toolbox::call`] does this at its end.
    pub async fn end_effects(&self) {
        if let Some(observer) = &self.toolbox.observer {
            observer.after(&self.toolbox.events).await;
        }
    }

    /// Grants a permit without a prompt, for an effect that the user asked for explicitly. Deny rules still apply.
    pub fn permit_unasked<E>(&self, effect: E) -> Result<Permit<E>, ToolError>
    where
        for<'e> &'e E: Into<Effect<'e>>,
    {
        self.rules().check((&effect).into())?;
        Ok(Permit(effect))
    }

    /// Lets this call read `path` without a prompt, because the user named that path.
    pub fn approve_read(&self, path: PathBuf) {
        lock(&self.grants).allow_read(path);
    }

    /// Runs `work`, which is the script's step `template` with its placeholders filled in. An approval of its command,
    /// call or write in the workspace covers that step with any values, and nothing else.
    pub async fn as_template<T>(&self, template: String, work: impl Future<Output = T>) -> T {
        struct Reset<'a>(&'a Mutex<Grants>);
        impl Drop for Reset<'_> {
            fn drop(&mut self) {
                lock(self.0).template = None;
            }
        }
        lock(&self.grants).template = Some(template);
        let _reset = Reset(&self.grants);
        work.await
    }

    /// The paths that this call was permitted to read or write, and those that its commands may have named.
    pub fn touched_paths(&self) -> Vec<PathBuf> {
        lock(&self.touched).clone()
    }

    fn note_touched(&self, effect: Effect<'_>) {
        let paths = match effect {
            Effect::Read(read) => vec![read.path.clone()],
            Effect::Write(write) => vec![write.path.clone()],
            Effect::Run(run) => self.rules().footprint(&run.command).paths,
            _ => return,
        };
        let mut touched = lock(&self.touched);
        touched.extend(paths);
        touched.truncate(MAX_TOUCHED);
    }

    /// The caller's name. It is empty where there is only one caller.
    pub fn caller(&self) -> &str {
        &self.toolbox.caller
    }

    /// The toolbox that the call is made in.
    pub fn toolbox(&self) -> &Toolbox {
        self.toolbox
    }

    /// The rules, for a tool that must leave refused things out of a listing.
    pub fn rules(&self) -> &std::sync::Arc<crate::Rules> {
        self.toolbox.gate.rules()
    }

    /// Announces the step at `index` of a batch, and pauses if the user asked for that.
    pub async fn step(&self, index: usize, step: &Step) {
        let event = Event::Step { id: self.id.into(), number: index + 1, step: step.clone() };
        self.toolbox.events.emit(event);
        self.toolbox.pause().await;
    }

    /// Writes the file as [`crate::files::commit`] does, and shows the user the change.
    pub fn commit(&self, write: &Permit<crate::effect::Write>) -> Result<(), ToolError> {
        crate::files::commit(write)?;
        let events = &self.toolbox.events;
        let change = events.secrets().masked_change(&write.change());
        let path = self.workspace().show(&write.path);
        let diff = crate::abridge(&change.diff(), crate::MAX_OUTPUT_BYTES);
        events.emit(Event::FileChanged {
            id: self.id.into(),
            path: path.clone(),
            diff: diff.clone(),
        });
        self.report(Detail::File { path, diff, change: change.into() });
        Ok(())
    }

    /// Writes `content` to a path that the caller named, once the gate permits it. Returns the resolved path.
    pub async fn save(&self, path: &str, content: Vec<u8>) -> Result<PathBuf, ToolError> {
        let path = self.workspace().resolve(path)?;
        let write = crate::effect::Write { old: crate::files::current(&path)?, path, new: content };
        let permit = self.permit(write).await?;
        crate::files::commit(&permit)?;
        Ok(permit.path.clone())
    }

    /// Adds `detail` to the event that ends the call, whether the call succeeds or fails.
    pub fn report(&self, detail: Detail) {
        let mut details = lock(&self.details);
        if details.len() < MAX_DETAILS {
            details.push(detail);
        }
    }

    pub(super) fn take_details(&self) -> Vec<Detail> {
        std::mem::take(&mut lock(&self.details))
    }

    /// How much of the file at `path` the caller has read.
    pub fn reading_of(&self, path: &Path) -> Option<Reading> {
        self.toolbox.seen_files.get(self.caller(), path)
    }

    /// Records how much of the file at `path` the caller has read.
    pub fn note_reading(&self, path: &Path, reading: Reading) {
        self.toolbox.seen_files.insert(self.caller(), path, reading);
    }

    /// Reports the progress of a long call.
    pub fn progress(&self, text: String) {
        self.toolbox.events.emit(Event::Progress { id: self.id.into(), text });
    }

    /// Shows what a command has just printed. `text` must not end within a secret: see
    /// [`crate::Secrets::settled_len`].
    pub fn output(&self, text: &str) {
        if text.is_empty() {
            return;
        }
        let text = printed::tail(&self.toolbox.events.masked(text));
        let mut kept = lock(&self.printed);
        *kept = printed::tail(&format!("{kept}{text}"));
        drop(kept);
        self.toolbox.events.emit(Event::Output { id: self.id.into(), text });
    }

    /// The folder that relative paths start from.
    pub fn workspace(&self) -> &Workspace {
        self.toolbox.workspace()
    }

    /// The folder for output that the model may read later.
    pub fn spool(&self) -> &Spool {
        &self.toolbox.spool
    }
}
