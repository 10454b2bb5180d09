//! The places that an isolated command may read and write.
//!
//! A protected file can be anywhere, and a whole disk cannot be searched for them. So a command reads only the
//! project, the system and the user's tools, and not their documents or other projects.

use std::fs;
use std::path::{Path, PathBuf};

use deskhand_toolbox::{Repository, Rules};

use crate::sandbox::writable;

const SYSTEM: [&str; 17] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/opt",
    "/sys",
    "/nix",
    "/gnu",
    "/snap",
    "/var/lib",
    "/var/cache",
    "/run/current-system",
    "/home/linuxbrew",
    "/var/home/linuxbrew",
];
/// A variable whose name ends so, such as `JAVA_HOME`, says where tools or libraries are.
const TOOL_VARIABLES: [&str; 6] =
    ["PATH", "_HOME", "ROOT", "_PREFIX", "VIRTUAL_ENV", "SSL_CERT_FILE"];
/// The rest of a tool is beside a folder of this name.
const PROGRAM_FOLDERS: [&str; 4] = ["bin", "sbin", "shims", "condabin"];
/// Tools look for files of these kinds in each folder above a project.
const MANIFEST_KINDS: [&str; 9] =
    ["toml", "json", "yaml", "ini", "cfg", "work", "mod", "props", "targets"];

/// They are found once, before any command has run, so that no command can add to them with a link or a `.git` file.
pub(super) struct Places {
    /// The workspace, or the top of its repository.
    pub project: PathBuf,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Deskhand's own folders and Git's global settings, in case they lie in a writable place.
    pub read_only: Vec<PathBuf>,
    /// The folders of tools, as the environment spells them.
    pub on_path: Vec<PathBuf>,
    /// The user's folders that are searched in full for files to hide.
    pub searched: Vec<PathBuf>,
    /// The other readable places of the user's, of which only the first levels are searched.
    pub skimmed: Vec<PathBuf>,
}

/// `path` with its links followed. It need not exist.
pub(super) fn resolve(path: &Path) -> Option<PathBuf> {
    soft_canonicalize::soft_canonicalize(path).ok()
}

fn resolved(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = paths
        .into_iter()
        .filter(|path| path.is_absolute())
        .filter_map(|path| resolve(&path))
        .collect();
    paths.sort();
    paths.dedup();
    paths
}

impl Places {
    pub(super) fn find(rules: &Rules) -> Self {
        let root = rules.workspace().root();
        let home =
            std::env::home_dir().and_then(|home| resolve(&home)).unwrap_or_else(|| "/".into());
        let is_narrow = |path: &PathBuf| {
            !home.starts_with(path) && !root.parent().is_some_and(|above| above.starts_with(path))
        };
        // A repository of the whole home folder keeps the user's settings, and is not this project's.
        let repository =
            Repository::containing(root).filter(|repository| !home.starts_with(repository.top()));
        let project = repository.as_ref().map_or(root, Repository::top).to_owned();
        let git = repository.and_then(|repository| repository.own_data());
        // Tools cannot make it themselves, since the home folder is read-only.
        let _ = fs::create_dir(home.join(".cache"));

        let own = rules.writable().unwrap_or_default().iter().cloned();
        let searched = resolved(own.clone().chain([project.clone()]).chain(git.clone()));
        let temp = resolved(writable::temp_folders());
        let caches = resolved(writable::caches()).into_iter().filter(is_narrow);
        let tools = resolved(tool_folders()).into_iter().filter(is_narrow);
        let above = project.ancestors().skip(1).chain([&*home]).flat_map(settings_in);
        let above: Vec<_> = resolved(above).into_iter().filter(is_narrow).collect();
        let readable = [&searched[..], &above[..], rules.library()].into_iter().flatten().cloned();
        let readable = resolved(readable.chain(tools).chain(SYSTEM.map(PathBuf::from)));
        let own_folders =
            rules.own_paths().iter().filter_map(|path| path.parent().map(PathBuf::from));
        let read_only =
            resolved(own_folders.chain([home.join(".gitconfig"), home.join(".config/git")]));
        Self {
            readable: readable.into_iter().filter(|path| path.exists()).collect(),
            writable: own.chain(git).chain(caches).chain(temp.clone()).collect(),
            read_only: read_only.into_iter().filter(|path| !root.starts_with(path)).collect(),
            skimmed: above.into_iter().chain(temp).collect(),
            on_path: tool_folders(),
            searched,
            project,
        }
    }

    pub(super) fn is_writable(&self, path: &Path) -> bool {
        self.writable.iter().any(|place| path.starts_with(place))
    }

    pub(super) fn is_readable(&self, path: &Path) -> bool {
        self.is_writable(path) || self.readable.iter().any(|place| path.starts_with(place))
    }
}

/// The folders that the environment names for programs and libraries.
fn tool_folders() -> Vec<PathBuf> {
    let is_for_tools = |name: &str| {
        !name.starts_with("DESKHAND_") && TOOL_VARIABLES.iter().any(|end| name.ends_with(end))
    };
    let values = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_for_tools));
    let named = values.flat_map(|(_, value)| std::env::split_paths(&value).collect::<Vec<_>>());
    let with_rest = |folder: PathBuf| {
        let holds_programs = PROGRAM_FOLDERS.iter().any(|name| folder.ends_with(name));
        let rest = folder.parent().filter(|_| holds_programs).map(PathBuf::from);
        rest.into_iter().chain([folder])
    };
    named.flat_map(with_rest).collect()
}

/// What tools may look for in `folder`: hidden files and folders, manifests and packages.
fn settings_in(folder: &Path) -> Vec<PathBuf> {
    let is_for_tools = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_manifest = || {
            path.extension().is_some_and(|kind| MANIFEST_KINDS.iter().any(|known| kind == *known))
                && path.is_file()
        };
        (name.starts_with('.') && name != ".git") || name == "node_modules" || is_manifest()
    };
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(is_for_tools)
        .collect()
}
