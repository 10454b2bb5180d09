//! Adds and removes schedules: what the user is asked to approve, the secrets, and the scheduler's job.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deskhand_script::{Permissions, Request};
use deskhand_toolbox::{Workspace, files, tr};
use jiff::Timestamp;
use serde::Serialize;

use crate::environment::current_environment;
use crate::folder::ScheduleFolder;
use crate::inbox::Inbox;
use crate::keychain::Keychain;
use crate::scheduler::Scheduler;
use crate::store::{Schedule, Store};
use crate::trigger::Trigger;
use crate::{Result, approval, failure, invalid};

/// What the user asks to schedule.
pub struct Terms {
    /// The schedule's name, if that is not the script's.
    pub name: Option<String>,
    /// The run that `flags` ask for.
    pub request: Request,
    /// The arguments of `script run` that follow the script.
    pub flags: Vec<String>,
    /// The folder that it runs in.
    pub workspace: PathBuf,
    /// When it runs.
    pub trigger: Trigger,
    /// The variables to keep in the keychain, beside the script's secrets.
    pub kept_variables: Vec<String>,
    /// What wakes it, if that is not the system's usual scheduler.
    pub scheduler: Option<Scheduler>,
}

impl Terms {
    /// The terms of a stored schedule, to be approved again.
    pub fn of(folder: &ScheduleFolder, schedule: Schedule) -> Self {
        let request = schedule.request();
        let Schedule { flags, workspace, trigger, kept_variables, scheduler, .. } = schedule;
        let (name, scheduler) = (Some(folder.name()), Some(scheduler));
        Self { name, request, flags, workspace, trigger, kept_variables, scheduler }
    }
}

/// A schedule that waits for the user's approval.
pub struct Proposal {
    /// The folder that it would be stored in.
    pub folder: ScheduleFolder,
    /// The schedule, with its script as that is now.
    pub schedule: Schedule,
    /// The schedule that it would replace.
    old: Option<Schedule>,
    permissions: Permissions,
    workspace: Workspace,
    inbox: Option<Inbox>,
}

/// One kind of thing that a schedule is allowed. Nothing in it is abridged.
#[derive(Serialize)]
pub struct Grant {
    /// A phrase that leads to the items.
    pub heading: String,
    /// The items.
    pub items: Vec<String>,
}

/// A secret that the environment does not give, so that the user is asked for it.
#[derive(Serialize)]
pub struct NeededSecret {
    /// Its name.
    pub name: String,
    /// Its environment variable.
    pub variable: String,
    /// Whether the keychain has a value from the schedule that is replaced, which may be kept.
    pub is_stored: bool,
}

impl Proposal {
    /// Reads the script, and finds what it may do. Nothing is stored.
    pub async fn new(terms: Terms, store: &Store) -> Result<Self> {
        let Terms { name, request, flags, workspace: root, trigger, kept_variables, scheduler } =
            terms;
        let permissions = approval::permissions(&request, &root).await?;
        let own_name = permissions.script.file_stem().unwrap_or_default().to_string_lossy();
        let folder = store.folder(name.as_deref().unwrap_or(&own_name))?;
        let workspace =
            Workspace::new(&root).map_err(|error| files::failure("find", &root, &error))?;
        let inbox = match &trigger {
            Trigger::File { pattern, .. } => Some(Inbox::new(pattern, &workspace)?),
            _ => None,
        };
        let gives_own_desktop =
            |flag: &String| ["--offscreen", "--jobs", "-j"].iter().any(|own| flag.starts_with(own));
        let schedule = Schedule {
            script: permissions.script.clone(),
            fingerprint: permissions.fingerprint.clone(),
            needs_screen: permissions.needs_screen && !flags.iter().any(gives_own_desktop),
            secrets: permissions.secrets.values().cloned().collect(),
            environment: current_environment(),
            program: lasting_program()?,
            scheduler: match scheduler {
                Some(scheduler) => scheduler,
                None => Scheduler::detect().await?,
            },
            added: Timestamp::now(),
            workspace: root,
            flags,
            trigger,
            kept_variables,
        };
        Ok(Self {
            old: folder.load().ok().flatten(),
            folder,
            schedule,
            permissions,
            workspace,
            inbox,
        })
    }

    /// The question to the user, in one line.
    pub fn title(&self) -> String {
        tr!(
            "Run {name} {trigger}, with nobody present?",
            name = self.folder.name(),
            trigger = self.schedule.trigger
        )
    }

    /// What the schedule would be allowed to do.
    pub fn grants(&self) -> Vec<Grant> {
        let Self { schedule, permissions, .. } = self;
        let show = |path: &Path| self.workspace.show(path);
        let flags = shlex::try_join(schedule.flags.iter().map(String::as_str))
            .ok()
            .filter(|line| !line.is_empty());
        let scripts = [&schedule.script].into_iter().chain(&permissions.callees);
        let waiting = self.inbox.as_ref().map(Inbox::matches).unwrap_or_default();
        let groups: [(_, Vec<_>); 11] = [
            (tr!("It runs these scripts:"), scripts.map(|path| show(path)).collect()),
            (tr!("With the flags:"), flags.into_iter().collect()),
            (tr!("In the folder:"), vec![schedule.workspace.display().to_string()]),
            (tr!("It may operate these apps:"), permissions.apps.iter().cloned().collect()),
            (
                tr!("It may send this input, also where that deletes, pays or sends:"),
                permissions.inputs.iter().cloned().collect(),
            ),
            (tr!("It may run these commands:"), permissions.commands.iter().cloned().collect()),
            (tr!("It may call these tools:"), permissions.calls.iter().cloned().collect()),
            (tr!("It may read these files:"), permissions.reads.iter().cloned().collect()),
            (tr!("It may write these files:"), permissions.writes.iter().cloned().collect()),
            (
                tr!("It gets these secrets from the keychain:"),
                self.secrets().map(|(name, _)| name.clone()).collect(),
            ),
            (
                tr!("These files are there already, and count as new unless it has entered them:"),
                waiting.iter().map(|path| show(path)).collect(),
            ),
        ];
        let filled = groups.into_iter().filter(|(_, items)| !items.is_empty());
        filled.map(|(heading, items)| Grant { heading, items }).collect()
    }

    /// The sentences that follow the grants.
    pub fn remarks(&self) -> Vec<String> {
        let replaces = self.old.as_ref().map(|old| {
            tr!("This replaces the schedule that runs {trigger}.", trigger = old.trigger)
        });
        [tr!("Your deny rules still hold. If a script changes, nothing runs until you approve it again.")]
            .into_iter()
            .chain(replaces)
            .collect()
    }

    /// Each secret's name and variable.
    fn secrets(&self) -> impl Iterator<Item = (&String, &String)> {
        let kept = self.schedule.kept_variables.iter().map(|variable| (variable, variable));
        self.permissions.secrets.iter().chain(kept)
    }

    /// The secrets to ask the user for.
    pub async fn needed_secrets(&self) -> Vec<NeededSecret> {
        let is_renewed = self.old.as_ref().is_some_and(|old| old.script == self.schedule.script);
        let mut needed = Vec::new();
        for (name, variable) in
            self.secrets().filter(|(_, variable)| std::env::var(variable).is_err())
        {
            let is_stored =
                is_renewed && matches!(Keychain::of(&self.folder).get(variable).await, Ok(Some(_)));
            needed.push(NeededSecret { name: name.clone(), variable: variable.clone(), is_stored });
        }
        needed
    }

    /// Stores the schedule as approved, and hands it to the scheduler. `typed` has the needed secrets by their
    /// variables. Returns a warning, if the job of the schedule that it replaces may be left.
    pub async fn approve(&mut self, mut typed: BTreeMap<String, String>) -> Result<Option<String>> {
        typed.retain(|_, value| !value.is_empty());
        let is_missing =
            |secret: &NeededSecret| !secret.is_stored && !typed.contains_key(&secret.variable);
        if let Some(NeededSecret { name, variable, .. }) =
            self.needed_secrets().await.into_iter().find(is_missing)
        {
            return invalid(format!(
                "Nothing was scheduled, since `{name}` has no value. Set {variable}, or type it at a terminal."
            ));
        }
        if let Some(folder) = self.inbox.as_ref().map(Inbox::folder) {
            std::fs::create_dir_all(folder)
                .map_err(|error| files::failure("create", folder, &error))?;
        }
        self.schedule.added = Timestamp::now();
        let Self { folder, schedule, old, .. } = &*self;
        if let Err(error) = self.install(typed).await {
            // Nothing stays of a schedule that no scheduler has taken.
            match old {
                Some(old) => folder.save(old)?,
                None => drop(folder.delete()),
            }
            delete_secrets(folder, schedule, old.as_ref()).await;
            return Err(error);
        }
        let Some(old) = old else { return Ok(None) };
        delete_secrets(folder, old, Some(schedule)).await;
        if old.scheduler == schedule.scheduler {
            return Ok(None);
        }
        Ok(old.scheduler.uninstall(folder).await.err().map(|error| error.message))
    }

    async fn install(&self, mut typed: BTreeMap<String, String>) -> Result<()> {
        let Self { folder, schedule, .. } = self;
        for variable in schedule.keychain_variables() {
            if let Some(value) = std::env::var(variable).ok().or(typed.remove(variable)) {
                Keychain::of(folder).set(variable, &value).await?;
            }
        }
        folder.save(schedule)?;
        schedule.scheduler.install(folder, &schedule.program, &schedule.trigger).await
    }
}

/// Removes a schedule and its secrets. Returns what may be left with the scheduler or in the keychain.
///
/// The approval goes first, so that the script runs no more even if those are out of reach.
pub async fn remove(folder: &ScheduleFolder) -> Result<Vec<String>> {
    let schedule = folder.load();
    folder.delete()?;
    let mut steps = Vec::new();
    match schedule {
        Ok(Some(schedule)) => {
            steps.push(schedule.scheduler.uninstall(folder).await);
            for variable in schedule.keychain_variables() {
                steps.push(Keychain::of(folder).delete(variable).await);
            }
        }
        _ => {
            if let Ok(scheduler) = Scheduler::detect().await {
                steps.push(scheduler.uninstall(folder).await);
            }
        }
    }
    Ok(steps.into_iter().filter_map(|step| Some(step.err()?.message)).collect())
}

/// This program, by its link on the path if it has one. An upgrade keeps that link, and may move the file.
fn lasting_program() -> Result<PathBuf> {
    let program = std::env::current_exe()
        .map_err(|error| failure(format!("Cannot find this program's file: {error}.")))?;
    let is_same = |link: &PathBuf| {
        link.is_absolute() && link.canonicalize().ok() == program.canonicalize().ok()
    };
    Ok(which::which("deskhand").ok().filter(is_same).unwrap_or(program))
}

/// Deletes the secrets of `schedule` that the `remaining` one does not use, as far as the keychain can be reached.
async fn delete_secrets(
    folder: &ScheduleFolder,
    schedule: &Schedule,
    remaining: Option<&Schedule>,
) {
    let is_used = |variable: &String| {
        remaining.is_some_and(|other| other.keychain_variables().any(|used| used == variable))
    };
    for variable in schedule.keychain_variables().filter(|variable| !is_used(variable)) {
        let _ = Keychain::of(folder).delete(variable).await;
    }
}
