//! Finds where a Git repository keeps its data, and which of its files make Git run a program. Git itself is not
//! asked, since that could run one.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use soft_canonicalize::soft_canonicalize;

/// Git settings that make even `git status` run a program. An unpacked archive can contain them.
const RUNS_PROGRAMS: [&str; 7] =
    ["fsmonitor", "external", "[diff", "[filter", "[include", "[gpg", "promisor"];
/// The most settings files that are followed through `[include]`.
const MAX_SETTINGS_FILES: usize = 16;

/// A Git repository, as seen from one of its working trees.
#[derive(Debug)]
pub struct Repository {
    top: PathBuf,
    /// The data of this working tree alone, such as its index.
    private: PathBuf,
    /// The data that all working trees share. It differs from `private` only for a linked worktree.
    common: PathBuf,
}

fn text_of(file: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&crate::files::current(file).ok()??).into_owned())
}

/// The path that `file` holds after `prefix`, which is relative to the file's folder.
fn pointed_to(file: &Path, prefix: &str) -> Option<PathBuf> {
    soft_canonicalize(file.parent()?.join(text_of(file)?.strip_prefix(prefix)?.trim())).ok()
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The values of `key`, in any section of a settings file, as paths from `base`.
fn paths_in(file: &Path, key: &str, base: &Path) -> Vec<PathBuf> {
    let path_on = |line: &str| {
        let value =
            line.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case(key))?.1;
        let value = Path::new(value.trim().trim_matches('"'));
        match value.strip_prefix("~") {
            Ok(rest) => Some(std::env::home_dir()?.join(rest)),
            Err(_) => (value != Path::new("")).then(|| base.join(value)),
        }
    };
    text_of(file).unwrap_or_default().lines().filter_map(path_on).collect()
}

impl Repository {
    /// The repository whose `.git` is in `top`.
    pub fn at(top: &Path) -> Option<Self> {
        let entry = top.join(".git");
        entry.symlink_metadata().ok()?;
        let private = pointed_to(&entry, "gitdir:").or_else(|| soft_canonicalize(&entry).ok())?;
        let common = pointed_to(&private.join("commondir"), "").unwrap_or_else(|| private.clone());
        Some(Self { top: top.into(), private, common })
    }

    /// The nearest folder that has a `.git`, from `folder` upward.
    pub fn top_above(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|outer| outer.join(".git").exists())
    }

    /// The repository that Git uses in `folder`, unless that is a bare one.
    pub fn containing(folder: &Path) -> Option<Self> {
        let is_top = |folder: &&Path| folder.join(".git").exists() || folder.join("HEAD").is_file();
        Self::at(folder.ancestors().find(is_top)?)
    }

    /// Whether `folder` holds the data of a repository or of one of its submodules.
    pub fn is_data_folder(folder: &Path) -> bool {
        let is_among_modules = || folder.ancestors().any(|outer| outer.ends_with(".git/modules"));
        folder.ends_with(".git") || (is_among_modules() && folder.join("objects").is_dir())
    }

    /// Whether `file` holds the settings of a repository or of one of its submodules.
    pub fn is_settings_file(file: &Path) -> bool {
        file.ends_with("config") && file.parent().is_some_and(Self::is_data_folder)
    }

    /// The file that names the working tree's branch.
    pub fn head_file(&self) -> PathBuf {
        self.private.join("HEAD")
    }

    /// The top folder of the working tree.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The folder of the objects, branches, settings and hooks.
    pub fn data(&self) -> &Path {
        &self.common
    }

    /// Like [`Self::data`], but only if the data is really this working tree's. Anyone who can write a `.git` file can
    /// point it at another repository, but cannot make that one point back.
    pub fn own_data(&self) -> Option<PathBuf> {
        let (entry, private) = (self.top.join(".git"), &self.private);
        let is_own = match self.common == *private {
            true => {
                let trees = paths_in(&private.join("config"), "worktree", private);
                *private == entry
                    || trees
                        .iter()
                        .any(|tree| soft_canonicalize(tree).is_ok_and(|tree| tree == self.top))
            }
            false => {
                private.parent() == Some(&self.common.join("worktrees"))
                    && pointed_to(&private.join("gitdir"), "") == Some(entry)
            }
        };
        (is_own && self.common.is_dir()).then(|| self.common.clone())
    }

    /// Whether the repository's own settings make Git start no program.
    pub fn is_plain(&self) -> bool {
        let is_plain =
            |text: String| !RUNS_PROGRAMS.iter().any(|word| text.to_lowercase().contains(word));
        text_of(&self.common.join("config")).is_some_and(is_plain)
            && text_of(&self.private.join("config.worktree")).is_none_or(is_plain)
    }

    /// The folders of data of every working tree.
    fn private_folders(&self) -> impl Iterator<Item = PathBuf> {
        entries(&self.common.join("worktrees"))
            .map(|entry| entry.path())
            .chain([self.common.clone(), self.private.clone()])
    }

    /// The files that Git would read the repository's settings from, whether they exist or not.
    pub fn settings_files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.common.join("config")];
        if text_of(&files[0]).is_some_and(|text| text.to_lowercase().contains("worktreeconfig")) {
            files.extend(self.private_folders().map(|folder| folder.join("config.worktree")));
        }
        for index in 0..MAX_SETTINGS_FILES {
            let Some(file) = files.get(index) else { break };
            let included = paths_in(file, "path", file.parent().unwrap_or(file));
            files.extend(included);
        }
        files
    }

    /// The folders that Git would take hooks from, and the hooks in them that are links.
    pub fn hook_paths(&self) -> Vec<PathBuf> {
        let home = std::env::home_dir().unwrap_or_default();
        let global = [".gitconfig", ".config/git/config"].map(|file| home.join(file));
        let files = self.settings_files().into_iter().chain(global);
        let named = files.flat_map(|file| paths_in(&file, "hookspath", &self.top));
        // Husky names `.husky/_`, whose hooks run those in `.husky`.
        let named = named
            .map(|folder| if folder.ends_with("_") { folder.with_file_name("") } else { folder });
        let is_link = |hook: &DirEntry| hook.file_type().is_ok_and(|kind| kind.is_symlink());
        let with_links = |folder: PathBuf| {
            entries(&folder).filter(is_link).map(|hook| hook.path()).chain([folder])
        };
        named.chain([self.common.join("hooks")]).flat_map(with_links).collect()
    }

    /// The files that would tell Git to look for the settings and hooks in another folder.
    pub fn pointer_files(&self) -> Vec<PathBuf> {
        let entry = Some(self.top.join(".git")).filter(|entry| !entry.is_dir());
        let through_link =
            Some(self.top.join(".git")).filter(|entry| entry.is_symlink() && entry.is_dir());
        self.private_folders()
            .chain(through_link)
            .map(|folder| folder.join("commondir"))
            .chain(entry)
            .collect()
    }

    /// Whether writing the resolved `path` could change what Git runs.
    pub(super) fn is_controlled_by(&self, path: &Path) -> bool {
        let controls = self.hook_paths().into_iter().chain(self.settings_files());
        let mut controls = controls.filter_map(|control| soft_canonicalize(control).ok());
        path.starts_with(&self.common) || controls.any(|control| path.starts_with(control))
    }
}

/// Whether `root` is in a repository whose own settings make Git start no program.
pub fn has_plain_repository(root: &Path) -> bool {
    Repository::containing(root).is_some_and(|repository| repository.is_plain())
}
