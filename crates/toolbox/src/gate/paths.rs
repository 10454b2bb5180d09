//! Compiles path rules to globs, and finds the paths that a command's word may refer to.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::Workspace;

const MAX_PATH_BYTES: usize = 1024;
const MAX_EXPANDED: usize = 2000;

/// Splits a path rule into the folders before its first wildcard, and the rest.
pub(super) fn split_fixed(rule: &str) -> (&str, &str) {
    let wild = rule.find(['*', '?', '[', '{']);
    rule.split_at(
        wild.map_or(rule.len(), |at| rule[..at].rfind(['/', '\\']).map_or(0, |at| at + 1)),
    )
}

/// Compiles path rules. A rule covers each match and everything below it. A rule that starts with `**` applies
/// anywhere, and any other relative rule starts at the workspace.
pub(super) fn compile(rules: &[String], workspace: &Workspace) -> Result<GlobSet, String> {
    let mut set = GlobSetBuilder::new();
    for rule in rules {
        let malformed = |error: &dyn std::fmt::Display| format!("the path rule {rule:?}: {error}");
        let (fixed, rest) = split_fixed(rule);
        let pattern = if rule.starts_with("**") {
            rule.clone()
        } else {
            let start = workspace.resolve(fixed).map_err(|error| malformed(&error.message))?;
            format!(
                "{}/{rest}",
                globset::escape(&start.to_string_lossy()).trim_end_matches(['/', '\\'])
            )
        };
        let pattern = pattern.replace('\\', "/");
        let pattern = pattern.trim_end_matches("/**").trim_end_matches('/');
        for pattern in [pattern, &format!("{pattern}/**")] {
            let glob = GlobBuilder::new(pattern)
                .literal_separator(true)
                .case_insensitive(!cfg!(target_os = "linux"))
                .build();
            set.add(glob.map_err(|error| malformed(error.kind()))?);
        }
    }
    set.build().map_err(|error| error.to_string())
}

/// Each path that `word` may refer to from `folder`: whole, after `=`, `:` or `@`, as a URL, or by its wildcards.
pub(super) fn candidates(word: &str, folder: &str, workspace: &Workspace) -> Vec<PathBuf> {
    if word.len() > MAX_PATH_BYTES {
        return Vec::new();
    }
    let word = ["${HOME}", "$HOME", "$env:USERPROFILE"]
        .iter()
        .fold(word.trim().to_owned(), |word, home| word.replace(home, "~"));
    let url = url::Url::parse(&word)
        .ok()
        .filter(|url| url.scheme() == "file")
        .and_then(|url| url.to_file_path().ok());
    let pieces = [&*word].into_iter().chain(
        word.rsplit_once(['=', ':', '@']).map(|(_, end)| end).filter(|end| !end.starts_with("//")),
    );
    let placed = pieces.filter(|piece| !piece.is_empty()).map(|piece| {
        if piece.starts_with('~') { piece.into() } else { Path::new(folder).join(piece) }
    });
    let resolve = |path: PathBuf| workspace.resolve(&path.to_string_lossy()).ok();
    let mut paths: Vec<_> = placed.chain(url).filter_map(resolve).collect();
    if let Some(pattern) = paths.first().filter(|_| word.contains(['*', '?', '['])) {
        // A shell matches a hidden file only by a pattern that starts with a dot. With this option `glob` would skip
        // such a file even then.
        let name = pattern.file_name().unwrap_or_default().to_string_lossy();
        let options = glob::MatchOptions {
            require_literal_leading_dot: !cfg!(windows) && !name.starts_with('.'),
            ..glob::MatchOptions::new()
        };
        let found = glob::glob_with(&pattern.to_string_lossy().replace("**", "*"), options);
        let found = found.into_iter().flatten().flatten();
        paths.extend(found.take(MAX_EXPANDED).filter_map(resolve).collect::<Vec<_>>());
    }
    paths
}
