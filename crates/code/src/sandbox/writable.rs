//! Lists the places that a command may write to.

use std::path::PathBuf;

use deskhand_toolbox::{Repository, Rules};

const TEMP_FOLDERS: [&str; 2] = ["/tmp", "/var/tmp"];
const CACHE_VARIABLES: [&str; 4] = ["XDG_CACHE_HOME", "CARGO_TARGET_DIR", "GOCACHE", "GOMODCACHE"];
/// Build caches, relative to the home folder. None of them holds settings or programs that are on `PATH`.
const HOME_CACHES: [&str; 10] = [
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
const CARGO_CACHES: [&str; 5] =
    ["registry", "git", ".package-cache", ".package-cache-mutate", ".global-cache"];

fn named(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub(super) fn temp_folders() -> impl Iterator<Item = PathBuf> {
    TEMP_FOLDERS.map(PathBuf::from).into_iter().chain(named("TMPDIR"))
}

pub(super) fn caches() -> impl Iterator<Item = PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let cargo = named("CARGO_HOME").unwrap_or_else(|| home.join(".cargo"));
    HOME_CACHES
        .map(|cache| home.join(cache))
        .into_iter()
        .chain(CARGO_CACHES.map(|part| cargo.join(part)))
        .chain(CACHE_VARIABLES.into_iter().filter_map(named))
}

/// The places for a command that the user has approved, or `None` if writes are not restricted.
pub(super) fn when_approved(rules: &Rules) -> Option<Vec<PathBuf>> {
    let own = rules.writable()?.iter().cloned();
    let root = rules.workspace().root();
    let git = Repository::containing(root).and_then(|repository| repository.own_data());
    // `.git` may also be a link to a folder.
    let git =
        git.or_else(|| Some(Repository::top_above(root)?.join(".git")).filter(|git| git.is_dir()));
    let system = ["/dev".into()].into_iter().chain(named("XDG_RUNTIME_DIR"));
    Some(own.chain(git).chain(temp_folders()).chain(caches()).chain(system).collect())
}
