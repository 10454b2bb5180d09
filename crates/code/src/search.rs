//! `search`: finds matching lines, or lists files.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use deskhand_toolbox::{
    Call, Code, EffectKind, Output, Permit, Rules, Tool, ToolError, ToolKind, abridge, effect,
    files, lock,
};
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::sinks::Lossy;
use grep_searcher::{Searcher, SearcherBuilder};
use ignore::overrides::{Override, OverrideBuilder};
use ignore::{WalkBuilder, WalkState};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::near_miss;
use crate::text_file::TextFile;

/// The search stops after this many results, since such a query needs narrowing.
const MAX_RESULTS: usize = 5000;
const MAX_LINE_CHARS: usize = 300;
/// A file with a longer line is skipped.
const MAX_LINE_BYTES: usize = 64 << 20;
/// How many skipped files are named for each reason.
const MAX_NAMED: usize = 5;

pub(crate) struct Search;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    /// Regex; ignores case if all lower case
    pattern: Option<String>,
    /// Such as *.rs or src/**
    glob: Option<String>,
    path: Option<String>,
}

impl Tool for Search {
    type Args = Args;
    const NAME: &str = "search";
    const KIND: ToolKind = ToolKind::Search;
    const DESCRIPTION: &str =
        "Find lines in files, or with no pattern list the files. Skips what .gitignore does.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Read];

    fn summary(args: &Args) -> String {
        let given = [&args.pattern, &args.glob, &args.path].into_iter().flatten();
        given.map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        let path = call.workspace().resolve(args.path.as_deref().unwrap_or("."))?;
        let permit = call.permit(effect::Read { path }).await?;
        if near_miss::is_missing(&permit.path) {
            return Err(near_miss::not_found(
                &permit,
                "Leave out `path` to search everywhere.",
                call,
            )
            .await);
        }
        permit.path.metadata().map_err(|error| files::failure("search", &permit.path, &error))?;

        let pattern = args.pattern.filter(|pattern| !pattern.is_empty());
        let matcher = pattern.as_deref().map(matcher_for).transpose()?;
        let starts = [permit.path.as_path(), call.workspace().root()];
        let glob = Glob::new(args.glob.as_deref().unwrap_or_default(), starts)?;
        let rules = call.rules().clone();
        crate::blocking(move || {
            Ok(search(&permit, matcher.as_ref(), &glob, &rules).report(&glob, &rules).into())
        })
        .await
    }
}

fn matcher_for(pattern: &str) -> Result<RegexMatcher, ToolError> {
    let mut builder = RegexMatcherBuilder::new();
    builder.case_smart(true).multi_line(true).crlf(true).line_terminator(Some(b'\n'));
    builder.build(pattern).map_err(|error| {
        // Only the error's last line is kept. The earlier lines quote the pattern as the library rewrote it.
        let error = error.to_string();
        let why = format!("In `pattern`, {}.", error.lines().last().unwrap_or_default());
        ToolError::new(Code::InvalidArgs, why)
    })
}

/// The glob, compiled relative to both the searched folder and the workspace, since models write it either way.
struct Glob(Vec<Override>);

impl Glob {
    fn new(glob: &str, starts: [&Path; 2]) -> Result<Self, ToolError> {
        let glob = glob.strip_prefix("./").unwrap_or(glob);
        let compile = |start: &Path| OverrideBuilder::new(start).add(glob)?.build();
        let compiled = starts.into_iter().map(compile).collect::<Result<_, _>>();
        compiled.map(Self).map_err(|error| ToolError::new(Code::InvalidArgs, error.to_string()))
    }

    fn accepts(&self, path: &Path) -> bool {
        let mut accepts = self.0.iter().map(|glob| !glob.matched(path, false).is_ignore());
        match self.0[0].num_whitelists() {
            0 => accepts.all(|accepts| accepts),
            _ => accepts.any(|accepts| accepts),
        }
    }
}

/// Why a file was not searched.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SkipReason {
    Ignored,
    Binary,
    Link,
    Refused,
    Unreadable(String),
}

#[derive(Default)]
struct SearchResults {
    by_file: BTreeMap<String, Vec<String>>,
    count: usize,
    searched: usize,
    skipped: BTreeMap<SkipReason, Vec<PathBuf>>,
    /// Folder entries that the walk has not visited. The walker does not report ignored paths, so they are found here.
    unvisited: HashSet<PathBuf>,
}

fn search(
    permit: &Permit<effect::Read>,
    matcher: Option<&RegexMatcher>,
    glob: &Glob,
    rules: &Rules,
) -> SearchResults {
    let found = Mutex::new(SearchResults::default());
    let mut walk = WalkBuilder::new(&permit.path);
    walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    walk.build_parallel().run(|| {
        let mut searcher = SearcherBuilder::new().heap_limit(Some(MAX_LINE_BYTES)).build();
        let found = &found;
        Box::new(move |entry| {
            let Ok(entry) = entry else { return WalkState::Continue };
            let path = entry.path();
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            lock(found).unvisited.remove(path);
            let name = rules.workspace().show(path);
            let lines = match matcher {
                _ if is_folder => {
                    contents(path).map(|all| lock(found).unvisited.extend(all)).map(|()| Vec::new())
                }
                // The glob is applied here, because a glob passed to the walker would override .gitignore.
                _ if !glob.accepts(path) => return WalkState::Continue,
                _ if rules.check_path(path).is_err() => Err(SkipReason::Refused),
                None => Ok(vec![name.clone()]),
                _ if entry.path_is_symlink() => Err(SkipReason::Link),
                Some(matcher) => matching_lines(&mut searcher, matcher, path, &name),
            };
            let mut found = lock(found);
            found.searched += usize::from(!is_folder);
            match lines {
                Ok(lines) if lines.is_empty() => {}
                Ok(lines) => {
                    found.count += lines.len();
                    found.by_file.insert(name, lines);
                }
                Err(why) => found.skipped.entry(why).or_default().push(path.into()),
            }
            if found.count > MAX_RESULTS { WalkState::Quit } else { WalkState::Continue }
        })
    });
    std::mem::take(&mut *lock(&found))
}

fn contents(folder: &Path) -> Result<Vec<PathBuf>, SkipReason> {
    let entries = folder.read_dir().map_err(unreadable)?.flatten();
    Ok(entries.filter(|entry| entry.file_name() != ".git").map(|entry| entry.path()).collect())
}

fn unreadable(error: io::Error) -> SkipReason {
    SkipReason::Unreadable(error.to_string())
}

impl SearchResults {
    fn report(mut self, glob: &Glob, rules: &Rules) -> String {
        let mut lines: Vec<_> = self.by_file.into_values().flatten().take(MAX_RESULTS).collect();
        match (self.count, self.searched) {
            (0, 0) if !glob.0[0].is_empty() => {
                lines.push("No file there matches `glob`, so none was searched.".into())
            }
            (0, _) => lines.push("Nothing found.".into()),
            (1..=MAX_RESULTS, _) => {}
            _ => {
                return format!(
                    "{}\n[Stopped at {MAX_RESULTS} results. Narrow the search.]",
                    lines.join("\n")
                );
            }
        }
        let is_meant = |path: &PathBuf| {
            (path.is_dir() || glob.accepts(path)) && rules.check_path(path).is_ok()
        };
        // A cache that ignores all of itself, as pytest's does, is named once.
        let is_cache = |folder: &Path| {
            [".gitignore", "CACHEDIR.TAG"]
                .iter()
                .all(|name| self.unvisited.contains(&folder.join(name)))
        };
        let named = |path: &PathBuf| match path.parent() {
            Some(folder) if is_cache(folder) => folder.into(),
            _ => path.clone(),
        };
        let ignored: HashSet<_> =
            self.unvisited.iter().filter(|path| is_meant(path)).map(named).collect();
        self.skipped.insert(SkipReason::Ignored, ignored.into_iter().collect());
        for (why, mut paths) in self.skipped.into_iter().filter(|(_, paths)| !paths.is_empty()) {
            paths.sort_by_key(|path| (path.components().count(), path.clone()));
            let mut names: Vec<_> =
                paths.iter().take(MAX_NAMED).map(|path| rules.workspace().show(path)).collect();
            names.extend(
                (paths.len() > MAX_NAMED).then(|| format!("{} more", paths.len() - MAX_NAMED)),
            );
            let names = names.join(", ");
            lines.push(match why {
                SkipReason::Ignored => format!("[Ignored, unless given as `path`: {names}]"),
                SkipReason::Binary => format!("[Not searched, being no text: {names}]"),
                SkipReason::Link => format!("[Links that were not followed: {names}]"),
                SkipReason::Refused => {
                    format!("[Protected or denied files that were left out: {}]", paths.len())
                }
                SkipReason::Unreadable(why) => format!("[Not searched ({why}): {names}]"),
            });
        }
        lines.join("\n")
    }
}

fn matching_lines(
    searcher: &mut Searcher,
    matcher: &RegexMatcher,
    path: &Path,
    name: &str,
) -> Result<Vec<String>, SkipReason> {
    let file = TextFile::open(path, None).map_err(unreadable)?.ok_or(SkipReason::Binary)?;
    let mut lines = Vec::new();
    let sink = Lossy(|number, line: &str| {
        // A long line is cut to the part around the match.
        let start = matcher.find(line.as_bytes()).ok().flatten().map_or(0, |found| found.start());
        let skipped = if start > MAX_LINE_CHARS / 2 && line.len() > MAX_LINE_CHARS {
            line.floor_char_boundary(start - MAX_LINE_CHARS / 3)
        } else {
            0
        };
        let lead = if skipped > 0 { "…" } else { "" };
        lines.push(format!(
            "{name}:{number}:{lead}{}",
            abridge(line[skipped..].trim_end(), MAX_LINE_CHARS)
        ));
        Ok(lines.len() <= MAX_RESULTS)
    });
    searcher.search_reader(matcher, file.decoded(), sink).map_err(unreadable)?;
    Ok(lines)
}
