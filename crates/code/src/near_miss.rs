//! Finds the file that was meant by a path that does not exist.
//!
//! Models put spaces between Chinese and digits, and cannot tell a narrow space, a curly quote or a separate accent
//! from the usual character.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use deskhand_toolbox::{Call, Code, Permit, Rules, ToolError, effect};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The most names that are compared, in one folder or in the workspace.
const MAX_NAMES: usize = 20_000;
const MAX_SUGGESTIONS: usize = 3;
/// How alike two names must be, from 0 to 1, for one to be a slip for the other.
const MIN_SIMILARITY: f64 = 0.7;

pub(crate) const USE_SEARCH: &str = "Call `search` to list the files, or to find a text in them.";

pub(crate) fn is_missing(path: &Path) -> bool {
    path.metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
}

/// `name` without its spaces, accents and case, and with plain quotes, dashes and brackets.
fn folded(name: &OsStr) -> String {
    let plain = |character| match character {
        '‘' | '’' | 'ʼ' | '`' | '“' | '”' | '"' => '\'',
        '‐'..='―' | '−' => '-',
        other => other,
    };
    let name = name.to_string_lossy();
    let kept = name.nfkd().filter(|&one| !one.is_whitespace() && !is_combining_mark(one));
    kept.flat_map(char::to_lowercase).map(plain).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().take(MAX_NAMES).map(|entry| entry.path())
}

/// The only existing path whose parts fold to the same names as those of `path`.
fn respelled(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|folder| !is_missing(folder))?;
    path.strip_prefix(existing).ok()?.iter().try_fold(existing.to_owned(), |folder, name| {
        let (exact, name) = (folder.join(name), folded(name));
        if !is_missing(&exact) {
            return Some(exact);
        }
        let mut alike =
            entries(&folder).filter(|path| path.file_name().is_some_and(|own| folded(own) == name));
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// The resolved form of `path`, if that exists and the rules do not refuse it.
fn permitted(path: &Path, rules: &Rules) -> Option<PathBuf> {
    let resolved = rules.workspace().resolve(path.to_str()?).ok()?;
    let is_allowed = [path, &resolved].iter().all(|path| rules.check_path(path).is_ok());
    (is_allowed && !is_missing(&resolved)).then_some(resolved)
}

/// If `path` is missing, the one file whose path differs from it only in spaces, quotes, accents or case.
pub(crate) fn same_name(path: &Path, rules: &Rules) -> Option<PathBuf> {
    is_missing(path).then(|| permitted(&respelled(path)?, rules)).flatten()
}

/// Similar names in the folder of `path`, and then the same name elsewhere in the workspace.
fn suggestions(path: &Path, rules: &Rules) -> Vec<PathBuf> {
    let name_of = |path: &Path| folded(path.file_name().unwrap_or_default());
    let (name, workspace) = (name_of(path), rules.workspace());
    let stem = path.file_stem().map(folded);
    let score = |other: PathBuf| {
        let score = strsim::normalized_damerau_levenshtein(&name, &name_of(&other));
        (score >= MIN_SIMILARITY || other.file_stem().map(folded) == stem).then_some((score, other))
    };
    let folder = path.parent().and_then(respelled);
    let mut found: Vec<_> =
        folder.iter().flat_map(|folder| entries(folder)).filter_map(score).collect();
    if workspace.contains(path) {
        let all = ignore::WalkBuilder::new(workspace.root()).require_git(false).build();
        let all = all.flatten().take(MAX_NAMES).map(ignore::DirEntry::into_path);
        let elsewhere = all.filter(|other| other.parent() != folder.as_deref());
        found.extend(elsewhere.filter(|other| name_of(other) == name).map(|other| (0.9, other)));
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    let paths = found.into_iter().map(|(_, path)| path);
    paths.filter(|path| permitted(path, rules).is_some()).take(MAX_SUGGESTIONS).collect()
}

/// The error for a missing path. It names the files that may be meant, or else gives `advice`.
pub(crate) async fn not_found(
    read: &Permit<effect::Read>,
    advice: &str,
    call: &Call<'_>,
) -> ToolError {
    let (path, rules) = (read.path.clone(), call.rules().clone());
    let near = crate::blocking(move || Ok(suggestions(&path, &rules))).await.unwrap_or_default();
    let near: Vec<_> = near.iter().map(|path| call.workspace().show(path)).collect();
    let next = match near.is_empty() {
        true => advice.into(),
        false => format!("Did you mean {}?", near.join(" or ")),
    };
    let shown = call.workspace().show(&read.path);
    ToolError::new(Code::NotFound, format!("{shown} does not exist. {next}"))
}
