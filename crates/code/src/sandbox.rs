//! Where a command may write, and telling when that has stopped it.

use std::path::PathBuf;

use deskhand_toolbox::Rules;

const TEMPORARY: [&str; 3] = ["/tmp", "/var/tmp", "/dev"];
const NAMED_BY: [&str; 6] =
    ["TMPDIR", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME", "CARGO_TARGET_DIR", "GOCACHE", "GOMODCACHE"];
/// In the home folder. None holds programs that are on the path, or settings.
const CACHES: [&str; 10] = [
    ".cache",
    ".npm",
    ".m2/repository",
    ".gradle/caches",
    ".gradle/daemon",
    ".gradle/wrapper",
    "go/pkg",
    ".nuget/packages",
    ".local/share/pnpm/store",
    ".bun/install/cache",
];
const OF_CARGO: [&str; 5] =
    ["registry", "git", ".package-cache", ".package-cache-mutate", ".global-cache"];

const SIGNS: [&str; 5] =
    ["permission denied", "eacces", "no new privileges", "权限不够", "权限被拒绝"];

pub(crate) const EXPLANATION: &str = "[If it was refused a write: commands may write only in the workspace, temporary folders and build caches. \
    The user can add a folder to [safety] allow_paths, or set sandbox = false.]";

/// With none, anywhere.
pub(crate) fn writable(rules: &Rules) -> Option<Vec<PathBuf>> {
    let (own, home) = (rules.writable()?, std::env::home_dir().unwrap_or_default());
    let named = |variable: &str| std::env::var_os(variable).map(PathBuf::from);
    let cargo = named("CARGO_HOME").unwrap_or_else(|| home.join(".cargo"));
    // The workspace may be a part of a repository.
    let git = rules
        .workspace()
        .root()
        .ancestors()
        .map(|folder| folder.join(".git"))
        .find(|git| git.is_dir());
    let caches = CACHES
        .map(|cache| home.join(cache))
        .into_iter()
        .chain(OF_CARGO.map(|part| cargo.join(part)));
    Some(
        own.iter()
            .cloned()
            .chain(TEMPORARY.map(PathBuf::from))
            .chain(NAMED_BY.into_iter().filter_map(named))
            .chain(caches)
            .chain(git)
            .collect(),
    )
}

/// The kernel tells only the command, so its output is all that there is to go by.
pub(crate) fn seems_blocked(output: &str) -> bool {
    output
        .lines()
        .map(str::to_lowercase)
        .any(|line| SIGNS.iter().any(|sign| line.contains(sign)) && !line.contains("publickey"))
}
