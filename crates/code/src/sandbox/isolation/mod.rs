//! Runs commands isolated, and keeps what they share for a session: the namespaces, and what is known of the files.

mod git;
mod placeholder;
mod places;
mod scan;
mod sockets;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use deskhand_process::Job;
use deskhand_process::sandbox::{Layout, Namespaces, StandIn};
use deskhand_toolbox::{Repository, Rules, lock};
use placeholder::{Placeholder, Shape};
use places::Places;
use scan::{Findings, Scanner};
use tokio::process::Command;

/// What a project is trusted by, relative to the workspace.
const TRUSTED: [&str; 2] = [".mcp.json", ".deskhand"];
/// The most files that are hidden from one command. Each takes a mount.
const MAX_HIDDEN: usize = 2000;
/// Variables that name what an isolated command cannot reach. A proxy would also take its calls to its own localhost.
const UNREACHABLE: [&str; 12] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS",
    "AT_SPI_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "SSH_AUTH_SOCK",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
];

/// Nothing is set up until the first command.
#[derive(Clone, Default)]
pub(super) struct Isolation(Arc<Mutex<Option<State>>>);

struct State {
    /// Declared first, so that the commands are killed before the placeholders go.
    namespaces: Namespaces,
    rules: Arc<Rules>,
    places: Places,
    scanner: Scanner,
    /// What the last scan found.
    findings: Findings,
    placeholders: Vec<Placeholder>,
    running_jobs: usize,
}

/// Tidies up after a job when dropped.
struct JobGuard(Isolation);

impl Isolation {
    /// Finds what must be hidden from the next command. Returns false if that is too much, or isolation fails.
    pub(super) async fn prepare(&self, rules: &Arc<Rules>) -> bool {
        let (this, rules) = (self.clone(), rules.clone());
        let prepare = move || {
            let mut state = lock(&this.0);
            if state.is_none() {
                *state = State::new(rules).ok();
            }
            state.as_mut().is_some_and(State::scan)
        };
        tokio::task::spawn_blocking(prepare).await.unwrap_or(false)
    }

    /// Starts `command`, after [`Self::prepare`].
    pub(super) fn spawn(
        &self,
        mut command: Command,
        in_terminal: bool,
        spool: &Path,
    ) -> io::Result<Job> {
        let mut state = lock(&self.0);
        let state = state.as_mut().ok_or(io::ErrorKind::Unsupported)?;
        UNREACHABLE.iter().for_each(|name| _ = command.env_remove(name));
        if state.findings.refused.iter().any(|path| path.starts_with(&state.places.project)) {
            git::accept_stand_ins(&mut command);
        }
        let job = state
            .layout(spool)
            .and_then(|layout| state.namespaces.spawn(command, in_terminal, &layout));
        match job.is_ok() {
            true => state.running_jobs += 1,
            false => state.release_if_idle(),
        }
        Ok(job?.holding(JobGuard(self.clone())))
    }

    pub(super) fn has_jobs(&self) -> bool {
        lock(&self.0).as_ref().is_some_and(|state| state.running_jobs > 0)
    }
}

impl Drop for JobGuard {
    fn drop(&mut self) {
        if let Some(state) = &mut *lock(&self.0.0) {
            state.running_jobs -= 1;
            state.release_if_idle();
            state.disarm_new_repositories();
        }
    }
}

impl State {
    fn new(rules: Arc<Rules>) -> io::Result<Self> {
        let places = Places::find(&rules);
        Ok(Self {
            namespaces: Namespaces::new()?,
            scanner: Scanner::new(&places, &rules),
            places,
            rules,
            findings: Findings::default(),
            placeholders: Vec::new(),
            running_jobs: 0,
        })
    }

    /// Returns whether the scan was complete, and all that it found can be hidden.
    fn scan(&mut self) -> bool {
        let Some(findings) = self.scanner.scan(&self.rules) else { return false };
        self.findings = findings;
        self.findings.refused.len() <= MAX_HIDDEN
    }

    fn layout(&mut self, spool: &Path) -> io::Result<Layout> {
        let hidden = self.findings.refused.iter().map(|path| {
            let stand_in =
                git::settings_without_keys(path).map_or(StandIn::Unreadable, StandIn::File);
            (path.clone(), stand_in)
        });
        let sockets =
            sockets::outside(&self.places).into_iter().map(|path| (path, StandIn::Unreadable));
        let mut layout = Layout {
            readable: self.places.readable.clone(),
            writable: self.places.writable.clone(),
            read_only: self.places.read_only.clone(),
            replaced: hidden.chain(sockets).collect(),
        };
        // Deskhand reads its own files there, and would follow a link that a command put in their place.
        layout.read_only.push(spool.into());
        let trusted = TRUSTED.map(|name| (self.rules.workspace().root().join(name), Shape::Folder));
        let repositories = self.findings.repositories.iter().filter_map(|top| Repository::at(top));
        let controls: BTreeSet<_> =
            repositories.flat_map(|repository| git::controls(&repository)).chain(trusted).collect();
        for (path, shape) in controls {
            self.guard(&path, shape, &mut layout)?;
        }
        Ok(layout)
    }

    /// Keeps the command from changing `path` and what it leads to, or from creating them.
    fn guard(&mut self, path: &Path, shape: Shape, layout: &mut Layout) -> io::Result<()> {
        layout
            .read_only
            .extend(path.ancestors().filter(|part| part.is_symlink()).map(PathBuf::from));
        let Some(path) = places::resolve(path).filter(|path| self.places.is_writable(path)) else {
            return Ok(());
        };
        let (path, shape) =
            match path.ancestors().skip(1).take_while(|folder| !folder.exists()).last() {
                Some(missing) => (missing.into(), Shape::Folder),
                None => (path, shape),
            };
        self.placeholders.retain(|held| held.path() != path || held.is_in_place());
        if !self.placeholders.iter().any(|held| held.path() == path) {
            match Placeholder::hold(&path, shape) {
                // A command could give itself the right to write in that folder.
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    layout.read_only.extend(path.parent().map(PathBuf::from));
                }
                held => self.placeholders.extend(held?),
            }
        }
        match shape == Shape::Folder && shape.is_at(&path) {
            true => layout.replaced.push((path, StandIn::IgnoredFolder)),
            false => layout.read_only.push(path),
        }
        Ok(())
    }

    /// Removing a placeholder would let a process that is still there create the real file.
    fn release_if_idle(&mut self) {
        if self.running_jobs == 0 {
            self.namespaces.kill_all();
            self.placeholders.clear();
        }
    }

    /// No mount can guard a repository that does not exist yet, so one that a command has made is checked afterwards.
    fn disarm_new_repositories(&mut self) {
        let Some(now) = self.scanner.repositories(&self.rules) else { return };
        let new = now.difference(&self.findings.repositories).filter_map(|top| Repository::at(top));
        for repository in new.filter(|repository| self.places.is_writable(repository.data())) {
            git::disarm(&repository, &self.findings);
        }
        self.findings.repositories = now;
    }
}
