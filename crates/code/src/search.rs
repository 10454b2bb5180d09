//! `search`: lines that match, or the files that are there.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use deskhand_toolbox::{
    Call, Code, EffectKind, Output, Permit, Rules, Tool, ToolError, abridge, effect, files, lock,
};
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::sinks::Lossy;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder};
use ignore::overrides::{Override, OverrideBuilder};
use ignore::{WalkBuilder, WalkState};
use schemars::JsonSchema;
use serde::Deserialize;

/// Past this many lines the search stops: it needs narrowing, not reading.
const MAX_RESULTS: usize = 5000;
const MAX_LINE_CHARS: usize = 300;
/// A file with a longer line is skipped.
const MAX_LINE_BYTES: usize = 64 << 20;

pub(crate) struct Search;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    /// Regular expression; ignores case if all lower case
    pattern: Option<String>,
    /// Such as *.rs or src/**
    glob: Option<String>,
    /// Folder or file
    path: Option<String>,
}

impl Tool for Search {
    type Args = Args;
    const NAME: &str = "search";
    const DESCRIPTION: &str =
        "Find lines in files, or with no pattern list the files. Skips what .gitignore does.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Read];

    fn summary(args: &Args) -> String {
        let given = [&args.pattern, &args.glob, &args.path].into_iter().flatten();
        given.map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        let invalid =
            |error: &dyn std::fmt::Display| ToolError::new(Code::InvalidArgs, error.to_string());
        let path = call.workspace().resolve(args.path.as_deref().unwrap_or("."))?;
        let permit = call.permit(effect::Read { path }).await?;
        permit.path.metadata().map_err(|error| files::failure("search", &permit.path, &error))?;

        let mut matcher = RegexMatcherBuilder::new();
        matcher.case_smart(true).multi_line(true).crlf(true).line_terminator(Some(b'\n'));
        let pattern = args.pattern.filter(|pattern| !pattern.is_empty());
        let matcher = pattern
            .map(|pattern| matcher.build(&pattern))
            .transpose()
            // The lines before the last quote the pattern as the library has rewritten it.
            .map_err(|error| {
                invalid(&format!(
                    "In `pattern`, {}.",
                    error.to_string().lines().last().unwrap_or_default()
                ))
            })?;
        let mut glob = OverrideBuilder::new(&permit.path);
        let given = args.glob.as_deref().unwrap_or_default();
        glob.add(given.strip_prefix("./").unwrap_or(given)).map_err(|error| invalid(&error))?;
        let glob = glob.build().map_err(|error| invalid(&error))?;

        let rules = call.rules().clone();
        crate::blocking(move || Ok(search(&permit, matcher.as_ref(), &glob, &rules).into())).await
    }
}

#[derive(Default)]
struct Found {
    by_file: BTreeMap<String, Vec<String>>,
    count: usize,
}

fn search(
    permit: &Permit<effect::Read>,
    matcher: Option<&RegexMatcher>,
    glob: &Override,
    rules: &Rules,
) -> String {
    let found = Mutex::new(Found::default());
    let mut walk = WalkBuilder::new(&permit.path);
    walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    walk.build_parallel().run(|| {
        let mut searcher = SearcherBuilder::new()
            .binary_detection(BinaryDetection::quit(0))
            .heap_limit(Some(MAX_LINE_BYTES))
            .build();
        let found = &found;
        Box::new(move |entry| {
            // The glob is applied here, since as the walk's own it would override .gitignore.
            let wanted = entry.ok().filter(|entry| {
                entry.file_type().is_some_and(|kind| kind.is_file())
                    && !glob.matched(entry.path(), false).is_ignore()
                    && rules.check_path(entry.path()).is_ok()
            });
            let Some(entry) = wanted else { return WalkState::Continue };
            let name = rules.workspace().show(entry.path());
            let lines = match matcher {
                Some(matcher) => matching_lines(&mut searcher, matcher, entry.path(), &name),
                None => vec![name.clone()],
            };
            if lines.is_empty() {
                return WalkState::Continue;
            }
            let mut found = lock(found);
            found.count += lines.len();
            found.by_file.insert(name, lines);
            if found.count > MAX_RESULTS { WalkState::Quit } else { WalkState::Continue }
        })
    });
    let Found { by_file, count } = std::mem::take(&mut *lock(&found));
    let lines = by_file.into_values().flatten().take(MAX_RESULTS).collect::<Vec<_>>().join("\n");
    match count {
        0 => "Nothing found.".into(),
        1..=MAX_RESULTS => lines,
        _ => format!("{lines}\n[Stopped at {MAX_RESULTS} results. Narrow the search.]"),
    }
}

fn matching_lines(
    searcher: &mut Searcher,
    matcher: &RegexMatcher,
    path: &Path,
    name: &str,
) -> Vec<String> {
    let mut lines = Vec::new();
    let sink = Lossy(|number, line: &str| {
        // Of a long line, the part around the match is the one to show.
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
    if let Err(error) = searcher.search_path(matcher, path, sink) {
        lines.push(format!("[{name} was not searched: {error}]"));
    }
    lines
}
