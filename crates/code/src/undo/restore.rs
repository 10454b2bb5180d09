//! Executes a plan, and records its changes so that they can be reverted too.
//!
//! Everything that will be removed or replaced is first copied and synced to disk. Then entries are removed from the
//! leaves up, and restored from the root down.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;

use super::objects::ObjectStore;
use super::plan::{Move, Plan, Step, Strategy, staging_path};
use super::report::Report;
use super::scan::Scanner;
use super::state::{Change, Changes, Content, PathKey, State};

pub(super) struct Restorer<'a> {
    scanner: &'a Scanner,
    objects: &'a ObjectStore,
    /// The changes made so far, which become the record for the opposite direction.
    pub changes: Changes,
    pub report: Report,
}

/// The operation on one path.
#[derive(Clone, Copy)]
enum Operation<'a> {
    Step(&'a Step),
    Move(&'a Move),
}

impl<'a> Restorer<'a> {
    pub(super) fn new(scanner: &'a Scanner, objects: &'a ObjectStore, report: Report) -> Self {
        Self { scanner, objects, changes: Changes::new(), report }
    }

    /// Copies every file that `plan` removes or replaces, whatever its size, and drops the steps for which
    /// that fails. Returns the changes that the plan is expected to make.
    pub(super) fn keep_copies(&mut self, plan: &mut Plan) -> io::Result<Changes> {
        let is_displaced = |step: &&mut Step| {
            step.now.is_some_and(|now| !now.is_folder()) && step.strategy != Strategy::Attributes
        };
        self.objects.flush()?;
        for step in plan.steps.iter_mut().filter(is_displaced) {
            let is_whole = |digest| self.objects.copy_to(digest, &mut io::sink()).is_ok();
            if !step.now.and_then(|now| now.digest()).is_some_and(is_whole) {
                step.now = self.scanner.scan_path(&step.name, self.objects, u64::MAX);
            }
        }
        self.objects.sync()?;
        let is_unkept = |step: &mut Step| {
            is_displaced(&step) && step.now.and_then(|now| now.digest()).is_none()
        };
        for step in plan.steps.extract_if(.., is_unkept) {
            self.report
                .fail(&step.name, &io::Error::other("it cannot be read, so no copy could be kept"));
        }
        let expected = |step: &Step| {
            (step.name.clone(), Change { before: step.now, after: step.wanted, is_own: true })
        };
        Ok(plan.steps.iter().map(expected).collect())
    }

    pub(super) fn run(&mut self, plan: &Plan) {
        let stuck = self.take_all_out(plan);
        self.put_all_back(plan, &stuck);
    }

    /// Removes or stages what has to leave its path, from the leaves up. Returns the paths for which that failed.
    fn take_all_out<'p>(&mut self, plan: &'p Plan) -> HashSet<&'p PathKey> {
        let leaving = plan
            .steps
            .iter()
            .filter(|step| step.now.is_some() && step.strategy == Strategy::Replace);
        let leaving = leaving.map(|step| (&step.name, Operation::Step(step)));
        let leaving: BTreeMap<_, _> =
            leaving.chain(plan.moves.iter().map(|one| (&one.from, Operation::Move(one)))).collect();
        let mut stuck = HashSet::new();
        for (name, operation) in leaving.into_iter().rev() {
            match self.take_out(operation) {
                Ok(()) => continue,
                Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {
                    self.report.unremovable.push(name.clone())
                }
                Err(error) => self.report.fail(name, &error),
            }
            stuck.insert(name);
        }
        stuck
    }

    /// Restores and moves back all but what is `stuck`, from the root down.
    fn put_all_back(&mut self, plan: &Plan, stuck: &HashSet<&PathKey>) {
        let coming =
            plan.steps.iter().filter(|step| step.wanted.is_some() && !stuck.contains(&step.name));
        let coming = coming.map(|step| (&step.name, Operation::Step(step)));
        let moves = plan.moves.iter().filter(|one| !stuck.contains(&one.from));
        let coming: BTreeMap<_, _> =
            coming.chain(moves.map(|one| (&one.to, Operation::Move(one)))).collect();
        for (&name, &operation) in &coming {
            let put = match operation {
                Operation::Step(step) => self.put_back(step),
                Operation::Move(one) => self.move_back(one),
            };
            match put {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    self.report.skipped.push(name.clone())
                }
                Err(error) => self.report.fail(name, &error),
                Ok(()) => {}
            }
        }
        // Folder attributes are set last: filling a folder changes its time, and its mode may forbid filling it.
        for operation in coming.into_values().rev() {
            if let Operation::Step(Step { name, wanted: Some(folder), .. }) = operation
                && folder.is_folder()
                && self.changes.contains_key(name)
            {
                let _ = set_attributes(&self.scanner.path_of(name), folder);
                self.note_arrival(name, folder);
            }
        }
    }

    fn change_at(&mut self, name: &PathKey) -> &mut Change {
        self.changes.entry(name.clone()).or_insert(Change {
            before: None,
            after: None,
            is_own: true,
        })
    }

    fn note_arrival(&mut self, name: &PathKey, state: &State) {
        let now = self
            .scanner
            .scan_path(name, self.objects, 0)
            .map(|now| State { content: state.content, ..now });
        self.change_at(name).after = now;
    }

    fn take_out(&mut self, operation: Operation<'_>) -> io::Result<()> {
        match operation {
            Operation::Step(step) => {
                let path = self.scanner.path_of(&step.name);
                match step.now.filter(|now| now.is_folder() || now.is_folder_link()) {
                    Some(_) => fs::remove_dir(path)?,
                    None => fs::remove_file(path)?,
                }
                let content =
                    |old: State| if old.is_folder() { Content::Folder } else { old.content };
                self.change_at(&step.name).before =
                    step.now.map(|old| State { content: content(old), ..old });
                self.report.removed.extend(step.wanted.is_none().then(|| step.name.clone()));
                Ok(())
            }
            Operation::Move(one) => {
                let staging = self.scanner.path_of(&staging_path(&one.from, self.scanner));
                if staging.symlink_metadata().is_ok() {
                    Ok(())
                } else {
                    relocate(&self.scanner.path_of(&one.from), &staging)
                }
            }
        }
    }

    /// Returns the path for `name` and creates its parent folders. Fails if the path exists or leads through a link.
    fn free_path(&self, name: &[u8]) -> io::Result<std::path::PathBuf> {
        let path = self.scanner.path_of(name);
        if path.symlink_metadata().is_ok() || self.scanner.is_behind_link(&path) {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        fs::create_dir_all(path.parent().unwrap_or(&path)).map(|()| path)
    }

    fn move_back(&mut self, one: &Move) -> io::Result<()> {
        let staging = self.scanner.path_of(&staging_path(&one.from, self.scanner));
        if let Err(error) = self.free_path(&one.to).and_then(|path| relocate(&staging, &path)) {
            let stranded = |_| {
                io::Error::other(format!(
                    "it could not be moved back, and is now {}",
                    staging.display()
                ))
            };
            self.free_path(&one.from)
                .and_then(|path| relocate(&staging, &path))
                .map_err(stranded)?;
            return Err(error);
        }
        self.change_at(&one.from).before = Some(one.state);
        let mode_set = one.mode.map_or(Ok(()), |mode| {
            set_attributes(&self.scanner.path_of(&one.to), &State { mode, ..one.state })
        });
        self.note_arrival(&one.to, &one.state);
        self.report.moved.push((one.from.clone(), one.to.clone()));
        mode_set
    }

    fn put_back(&mut self, step: &Step) -> io::Result<()> {
        let Some(wanted) = &step.wanted else { return Ok(()) };
        let is_in_place = step.strategy != Strategy::Replace;
        let path = match is_in_place {
            true => self.scanner.path_of(&step.name),
            // The entry may have been restored already, inside a folder that was moved back.
            false
                if self
                    .scanner
                    .scan_path(&step.name, self.objects, 0)
                    .is_some_and(|now| now.has_same_content(wanted)) =>
            {
                return Ok(());
            }
            false => self.free_path(&step.name)?,
        };
        match wanted.content {
            _ if step.strategy == Strategy::Attributes => set_attributes(&path, wanted)?,
            Content::File(digest) => {
                let folder = path.parent().unwrap_or(&path);
                let mut draft =
                    tempfile::Builder::new().prefix(".deskhand-").tempfile_in(folder)?;
                self.objects.copy_to(digest, &mut draft)?;
                deskhand_toolbox::files::persist(draft, &path)?;
                set_attributes(&path, wanted)?;
            }
            Content::Link(digest) => {
                #[cfg(unix)]
                use std::os::unix::fs::symlink;
                #[cfg(windows)]
                let symlink = match wanted.is_folder_link() {
                    true => std::os::windows::fs::symlink_dir,
                    false => std::os::windows::fs::symlink_file,
                };
                symlink(self.objects.read(digest)?.to_path_lossy(), &path)?;
            }
            _ => fs::create_dir(&path)?,
        }
        if is_in_place {
            self.change_at(&step.name).before = step.now;
        }
        self.note_arrival(&step.name, wanted);
        // A file that was only written again, as by `git stash` and `git stash pop`, has nothing to report.
        if !step.now.is_some_and(|now| now.has_same_content_and_mode(wanted)) {
            self.report.restored.push(step.name.clone());
        }
        Ok(())
    }
}

/// Renames `from` to `to`. Across disks, it copies the file and removes the original.
fn relocate(from: &Path, to: &Path) -> io::Result<()> {
    match deskhand_toolbox::files::rename(from, to) {
        Err(error)
            if error.kind() == io::ErrorKind::CrossesDevices
                && from.symlink_metadata()?.is_file() =>
        {
            let draft = tempfile::Builder::new()
                .prefix(".deskhand-")
                .tempfile_in(to.parent().unwrap_or(to))?;
            fs::copy(from, &draft)?;
            draft.as_file().set_modified(from.metadata()?.modified()?)?;
            draft.as_file().sync_all()?;
            deskhand_toolbox::files::persist_new(draft, to)?;
            fs::remove_file(from)
        }
        renamed => renamed,
    }
}

fn set_attributes(path: &Path, state: &State) -> io::Result<()> {
    // On Windows this fails for a folder or a read-only file, whose time is then not set.
    let opened = File::options().read(cfg!(unix)).write(!cfg!(unix)).open(path);
    if let Some(file) = opened.ok().filter(|_| state.modified > 0) {
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_nanos(state.modified))?;
    }
    #[cfg(unix)]
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(state.mode);
    #[cfg(not(unix))]
    let permissions = {
        let mut permissions = path.metadata()?.permissions();
        permissions.set_readonly(state.mode & 1 != 0);
        permissions
    };
    fs::set_permissions(path, permissions)
}
