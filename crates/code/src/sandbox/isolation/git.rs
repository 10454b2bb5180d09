//! Lets an isolated command use Git, but not leave behind anything that Git would later run for the user.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use deskhand_toolbox::{Repository, may_hold_key};
use tokio::process::Command;

use super::placeholder::Shape;
use super::scan::Findings;

/// The settings that `git init`, `clone` and `commit` need. None of them names a program.
const HARMLESS_SECTIONS: [&str; 5] = ["core", "user", "remote", "branch", "extensions"];
const HARMLESS_KEYS: [&str; 16] = [
    "repositoryformatversion",
    "filemode",
    "bare",
    "logallrefupdates",
    "symlinks",
    "ignorecase",
    "autocrlf",
    "objectformat",
    "refstorage",
    "name",
    "email",
    "url",
    "fetch",
    "remote",
    "merge",
    "rebase",
];
/// Added to the name of what is taken out of use in a new repository.
const SET_ASIDE: &str = "untrusted";

/// Every path that tells Git what to run in `repository`, with what may stand there if it does not exist.
pub(super) fn controls(repository: &Repository) -> Vec<(PathBuf, Shape)> {
    let hooks = repository.hook_paths().into_iter().map(|path| (path, Shape::Folder));
    let settings = repository
        .settings_files()
        .into_iter()
        .map(|path| (path, Shape::File("# Deskhand's sandbox keeps this file's place.\n")));
    // These say where the hooks and settings are. In a folder that has none, `./` says the same as no file.
    let pointers = repository.pointer_files().into_iter().map(|path| (path, Shape::File("./\n")));
    hooks.chain(settings).chain(pointers).collect()
}

/// Has Git judge by size and time alone whether a file has changed, so that a hidden file's stand-in passes for it.
pub(super) fn accept_stand_ins(command: &mut Command) {
    const COUNT: &str = "GIT_CONFIG_COUNT";
    let set = command.as_std().get_envs().find(|(name, _)| *name == COUNT);
    let count = set.map_or_else(|| std::env::var_os(COUNT), |(_, value)| value.map(Into::into));
    let mut count: usize = count.and_then(|count| count.to_str()?.parse().ok()).unwrap_or(0);
    for (key, value) in [("core.checkStat", "minimal"), ("core.trustCtime", "false")] {
        command
            .env(format!("GIT_CONFIG_KEY_{count}"), key)
            .env(format!("GIT_CONFIG_VALUE_{count}"), value);
        count += 1;
    }
    command.env(COUNT, count.to_string());
}

/// If `path` is a repository's settings, their lines that hold no key. Git does nothing if it cannot read them.
pub(super) fn settings_without_keys(path: &Path) -> Option<Vec<u8>> {
    let text = Repository::is_settings_file(path).then(|| fs::read_to_string(path).ok())??;
    Some(text.split_inclusive('\n').filter(|line| !may_hold_key(line)).collect::<String>().into())
}

/// Sets aside the hooks of a new `repository`, and settings that may name a program.
///
/// Its `.git` may point anywhere, so this leaves alone what was `known` before: another repository's data, as for a
/// new worktree, and the hidden files, which another name would reveal.
pub(super) fn disarm(repository: &Repository, known: &Findings) {
    let data = repository.data();
    let mut repositories = known.repositories.iter().filter_map(|top| Repository::at(top));
    if repositories.any(|old| old.data() == data) {
        return;
    }
    let set_aside = |path: &Path| {
        let is_hidden = |hidden: &PathBuf| hidden.starts_with(path) || path.starts_with(hidden);
        !known.refused.iter().any(is_hidden) && set_aside(path)
    };
    let (hooks, settings) = (data.join("hooks"), data.join("config"));
    let is_sample =
        |hook: fs::DirEntry| hook.path().extension().is_some_and(|kind| kind == "sample");
    if hooks.is_symlink() || !fs::read_dir(&hooks).into_iter().flatten().flatten().all(is_sample) {
        set_aside(&hooks);
    }
    if settings.is_symlink() {
        set_aside(&settings);
    }
    let text = deskhand_toolbox::files::current(&settings).ok().flatten().unwrap_or_default();
    let kept = harmless_settings(&String::from_utf8_lossy(&text), |tree| {
        data.join(tree).canonicalize().is_ok_and(|tree| tree == repository.top())
    });
    if kept.as_bytes() != text && set_aside(&settings) {
        let _ = fs::File::create_new(settings).and_then(|mut file| file.write_all(kept.as_bytes()));
    }
}

fn set_aside(path: &Path) -> bool {
    let names =
        (0..).map(|number| path.with_extension(format!("{SET_ASIDE}{}", "_".repeat(number))));
    let mut free = names.filter(|name| name.symlink_metadata().is_err());
    free.next().is_some_and(|name| fs::rename(path, name).is_ok())
}

/// A submodule's settings name its working tree. Any other than its own would have the user's checkout write there.
fn harmless_settings(text: &str, is_own_tree: impl Fn(&str) -> bool) -> String {
    let mut is_harmless_section = false;
    let is_kept = |line: &&str| {
        if let Some(tree) = line.trim().strip_prefix("worktree = ") {
            return is_harmless_section
                && !tree.contains(['"', '\\', '#', ';'])
                && is_own_tree(tree);
        }
        let line = line.trim().to_lowercase();
        if let Some(header) = line.strip_prefix('[') {
            // A setting may follow a header on its line.
            is_harmless_section = header.find(']').is_some_and(|end| end + 1 == header.len())
                && header
                    .split([' ', ']'])
                    .next()
                    .is_some_and(|name| HARMLESS_SECTIONS.contains(&name));
            return is_harmless_section;
        }
        let key = line.split('=').next().unwrap_or_default().trim_end();
        is_harmless_section && HARMLESS_KEYS.contains(&key) && !line.ends_with('\\')
    };
    text.split_inclusive('\n').filter(is_kept).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_settings_that_name_no_program_are_kept() {
        let harmless_settings = |text: &str| harmless_settings(text, |tree| tree == "../own");
        let plain = "[core]\n\tworktree = ../own\n[remote \"origin\"]\n\turl = ../a\n";
        assert_eq!(harmless_settings(plain), plain);
        for added in [
            "\tuploadpack = run\n",
            "\tworktree = /home\n",
            "[core] fsmonitor = run\n",
            "[alias]\n\tname = !run\n",
            "[include]\n\tpath = more\n",
            "\turl = a\\\n",
        ] {
            assert_eq!(harmless_settings(&format!("{plain}{added}")), plain, "{added}");
        }
    }
}
