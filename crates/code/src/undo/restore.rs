//! Putting back what one task changed.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use bstr::ByteSlice;
use deskhand_toolbox::{ToolError, tr};

use super::Checkpoints;
use super::scan::{Content, Difference, State, is_same};
use super::store::Task;

/// How many files a report names.
const MAX_NAMED: usize = 40;

/// The way back from one task, worked out and not yet taken.
pub struct Undo {
    all: Checkpoints,
    number: u64,
    task: Task,
    /// Each change that is still to be taken back, and whether the user has changed it since.
    steps: Vec<(Difference, bool)>,
}

fn listed(heading: String, names: &[String]) -> Option<String> {
    let more = names
        .len()
        .checked_sub(MAX_NAMED + 1)
        .map(|_| tr!("and {} more", "另有 {} 项", names.len() - MAX_NAMED));
    (!names.is_empty()).then(|| {
        names
            .iter()
            .take(MAX_NAMED)
            .chain(&more)
            .fold(heading, |all, name| format!("{all}\n  {name}"))
    })
}

fn shown(change: &Difference) -> String {
    let is_folder = matches!(
        change.before.or(change.after).map(|state| state.content),
        Some(Content::Folder | Content::IgnoredFolder)
    );
    format!("{}{}", change.name.to_str_lossy(), if is_folder { "/" } else { "" })
}

impl Undo {
    pub(super) fn plan(all: Checkpoints, number: u64, task: Task) -> io::Result<Self> {
        // What is about to be overwritten goes into a pack too, until that is swept.
        let steps = all.store.pack(|pack| {
            let mut steps = Vec::new();
            for change in task.changes.iter().filter(|change| !change.is_unkept()) {
                let now = all.scanner.one(&change.name, pack)?;
                let is_late = |state: State| {
                    state.content != Content::Folder
                        && task.killed_at.is_some_and(|end| state.touched > end)
                };
                let is_theirs = now.is_some_and(is_late)
                    || (now.is_some() && !is_same(now.as_ref(), change.after.as_ref()));
                steps.extend(
                    Difference::of(change.name.clone(), change.before, now)
                        .map(|step| (step, is_theirs)),
                );
            }
            Ok(steps)
        })?;
        Ok(Self { all, number, task, steps })
    }

    /// How the task began.
    pub fn title(&self) -> &str {
        &self.task.title
    }

    /// The conversation that the task belongs to.
    pub fn conversation(&self) -> &str {
        &self.task.conversation
    }

    /// The files that were changed again after the task.
    pub fn conflicts(&self) -> Vec<String> {
        self.steps.iter().filter(|(_, is_theirs)| *is_theirs).map(|(step, _)| shown(step)).collect()
    }

    /// Takes the way back, with or without the [`Self::conflicts`]. Returns the report, and whether all
    /// that was tried worked. If not, the task stays, so that undo can be tried again.
    pub async fn apply(self, overwrites: bool) -> Result<(String, bool), ToolError> {
        self.all.clone().aside(move |all| {
            let _turn = all.store.lock()?;
            let steps: Vec<_> = self.steps.iter().filter(|(_, is_theirs)| overwrites || !is_theirs).map(|(step, _)| step).collect();
            let cleared: Vec<_> = steps.iter().rev().map(|step| self.clear(step)).collect();
            let (mut restored, mut removed, mut failed, mut kept) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
            for (step, cleared) in steps.iter().zip(cleared.into_iter().rev()) {
                match cleared.and_then(|()| step.before.map(|before| self.put_back(step, &before)).transpose()) {
                    Ok(Some(())) => restored.push(shown(step)),
                    Ok(None) => removed.push(shown(step)),
                    Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => kept.push(shown(step)),
                    Err(error) => failed.push(format!("{}: {error}", shown(step))),
                }
            }
            kept.extend(self.conflicts().into_iter().filter(|_| !overwrites));
            let unkept = self.task.changes.iter().filter(|change| change.is_unkept()).map(shown);
            let unkept: Vec<_> = unkept.chain(self.task.outside.iter().cloned()).collect();
            let report = [
                Some(tr!("Undid: {}", "已撤销：{}", self.task.title)),
                listed(tr!("Restored:", "已恢复："), &restored),
                listed(tr!("Removed:", "已删除："), &removed),
                listed(tr!("Kept, with your later changes:", "因你后来改过而保留："), &kept),
                listed(tr!("Cannot restore, being ignored, protected, too large or outside the workspace:", "无法恢复（被忽略、受保护、过大或在工作区之外）："), &unkept),
                listed(tr!("Failed; put this right and undo again:", "失败；处理后请再次撤销："), &failed),
                self.task.has_unseen_effects.then(|| tr!(
                    "Whatever its commands, apps and servers did to Git's history, in ignored folders or elsewhere stays.",
                    "命令、应用和服务器对 Git 历史、被忽略的目录或其他地方所做的改动不会撤销。"
                )),
            ];
            if failed.is_empty() {
                all.store.forget(self.number)?;
            }
            Ok((report.into_iter().flatten().collect::<Vec<_>>().join("\n"), failed.is_empty()))
        })
        .await
    }

    /// Its path, unless a folder on the way has become a link to elsewhere.
    fn path(&self, step: &Difference) -> io::Result<std::path::PathBuf> {
        let path = self.all.scanner.path_of(&step.name);
        match path
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != self.all.scanner.root())
            .any(Path::is_symlink)
        {
            true => Err(io::Error::other("a folder above it is now a link")),
            false => Ok(path),
        }
    }

    /// Removes what stands in the way. A file that is to be a file again is replaced in one move.
    fn clear(&self, step: &Difference) -> io::Result<()> {
        let content = |state: Option<State>| state.map(|state| state.content);
        match (content(step.before), content(step.after)) {
            (_, None)
            | (Some(Content::Folder), Some(Content::Folder))
            | (Some(Content::File(_)), Some(Content::File(_))) => Ok(()),
            (_, Some(Content::Folder)) => fs::remove_dir(self.path(step)?),
            // It was seen through a link, which is about to go.
            _ => self.path(step).map_or(Ok(()), fs::remove_file),
        }
    }

    fn put_back(&self, step: &Difference, before: &State) -> io::Result<()> {
        let path = self.path(step)?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(if before.content == Content::Folder { &path } else { folder })?;
        match &before.content {
            Content::Link(blob) => {
                let to = self.all.store.read(blob)?;
                #[cfg(unix)]
                return std::os::unix::fs::symlink(to.to_path_lossy(), path);
                #[cfg(windows)]
                return std::os::windows::fs::symlink_file(to.to_path_lossy(), path);
            }
            Content::File(blob) => {
                let mut draft =
                    tempfile::Builder::new().prefix(".deskhand-").tempfile_in(folder)?;
                draft.write_all(&self.all.store.read(blob)?)?;
                draft.persist(&path)?;
            }
            _ => {}
        }
        #[cfg(unix)]
        let permissions = std::os::unix::fs::PermissionsExt::from_mode(before.mode);
        #[cfg(not(unix))]
        let permissions = {
            let mut permissions = path.metadata()?.permissions();
            permissions.set_readonly(before.mode != 0);
            permissions
        };
        fs::set_permissions(path, permissions)
    }
}
