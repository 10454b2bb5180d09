//! Lists the files that a search through folders would read, so that the rules can judge each.

use std::path::PathBuf;

use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;
use ignore::types::TypesBuilder;
use wildmatch::WildMatch;

use super::Reading;

/// A search through more entries than this is not judged, and so asks.
const MAX_ENTRIES: usize = 100_000;

/// The files of a search. An item of `None` says that there are more than can be listed.
pub(super) type Files = Box<dyn Iterator<Item = Option<PathBuf>>>;

pub(super) fn only(file: Option<PathBuf>) -> Files {
    Box::new(file.into_iter().map(Some))
}

fn walker(reading: &Reading) -> WalkBuilder {
    let mut walker = WalkBuilder::new(reading.paths.first().unwrap_or(&reading.folder));
    reading.paths.iter().skip(1).for_each(|path| _ = walker.add(path));
    walker.current_dir(&reading.folder);
    walker
}

fn files(walker: &WalkBuilder, is_read: impl Fn(&str) -> bool + 'static) -> Files {
    Box::new(walker.build().flatten().enumerate().filter_map(move |(count, entry)| {
        let is_read = entry.file_type().is_some_and(|kind| kind.is_file())
            && is_read(&entry.file_name().to_string_lossy());
        (count >= MAX_ENTRIES).then_some(None).or_else(|| is_read.then(|| Some(entry.into_path())))
    }))
}

/// The files that `rg` reads. It chooses them with the same library.
pub(super) fn by_ripgrep(reading: &Reading) -> Option<Files> {
    if std::env::var_os("RIPGREP_CONFIG_PATH").is_some_and(|file| !file.is_empty()) {
        return None;
    }
    let (arguments, mut walker) = (&reading.arguments, walker(reading));
    let (mut globs, mut types) = (OverrideBuilder::new(&reading.folder), TypesBuilder::new());
    arguments.values(&["g", "glob"]).try_for_each(|glob| globs.add(glob).map(drop)).ok()?;
    if arguments.has(&["t", "type"]) {
        types.add_defaults();
        arguments.values(&["t", "type"]).for_each(|name| _ = types.select(name));
    }
    let obeys_ignores = !arguments.has(&["u", "no-ignore"]);
    walker
        .standard_filters(obeys_ignores)
        .hidden(!arguments.has(&["hidden"]) && arguments.count(&["u"]) < 2);
    if obeys_ignores {
        walker.add_custom_ignore_filename(".rgignore");
    }
    walker.overrides(globs.build().ok()?).types(types.build().ok()?);
    Some(files(&walker, |_| true))
}

/// The files that `grep -r` reads, and perhaps more.
pub(super) fn by_grep(reading: &Reading) -> Option<Files> {
    let (arguments, mut walker) = (&reading.arguments, walker(reading));
    let is_simple = |glob: &str| !glob.contains(['[', '\\', '/', '?']);
    // After an `--exclude`, a file that matches nothing is read too.
    let is_limited = arguments.has(&["include"])
        && !arguments.has(&["exclude"])
        && arguments.values(&["include"]).all(is_simple);
    let included: Vec<_> = arguments.values(&["include"]).map(WildMatch::new).collect();
    let skipped: Vec<_> = arguments
        .values(&["exclude-dir"])
        .filter(|name| is_simple(name))
        .map(String::from)
        .collect();
    walker.standard_filters(false).filter_entry(move |entry| {
        !(entry.file_type().is_some_and(|kind| kind.is_dir())
            && skipped.iter().any(|name| entry.file_name() == name.as_str()))
    });
    Some(files(&walker, move |name| !is_limited || included.iter().any(|glob| glob.matches(name))))
}
