//! Watches for dropped files, and tells when each has fully arrived.

mod history;
mod writers;

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use deskhand_toolbox::{Workspace, files, fingerprint};
use glob::{MatchOptions, Pattern};
pub(crate) use history::{History, Retry, Verdict};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Result, invalid};

/// The endings under which browsers and other programs keep a file that is not complete.
const UNFINISHED: [&str; 7] =
    [".tmp", ".part", ".partial", ".filepart", ".crdownload", ".download", "~"];
/// The longest that a wake waits for a file to settle. A file that needs longer is left to a later wake.
const MAX_WAIT: Duration = Duration::from_secs(30);
/// After this long, the user is told that a file is still open.
const MAX_OPEN: SignedDuration = SignedDuration::from_mins(15);
/// A file is hashed in pieces of this size, so that a huge one cannot fill the memory.
const CHUNK_BYTES: u64 = 1 << 20;

/// The files that match a schedule's pattern.
pub(crate) struct Inbox {
    pattern: String,
    /// The deepest folder that holds every match.
    folder: PathBuf,
}

/// What is known of the dropped files.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Files {
    /// The files that are there now, by path.
    seen: BTreeMap<PathBuf, Sighting>,
    pub history: History,
}

/// A file's size and times. While these stay the same, so does its content.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Stamp {
    bytes: u64,
    modified: Option<Duration>,
    /// When it was last changed in any way. A copy may keep the time of its source, but not this.
    changed: (i64, i64),
}

#[derive(Serialize, Deserialize)]
struct Sighting {
    stamp: Stamp,
    /// When this stamp was first seen. The file's own time may come from the clock of a server.
    since: Timestamp,
    /// The hash of its content, once it has arrived.
    content: Option<String>,
    /// Whether the log already says what became of it.
    is_reported: bool,
}

/// A file that has fully arrived.
pub(crate) struct Arrival {
    pub path: PathBuf,
    pub content: String,
    stamp: Stamp,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(|file| file.is_file() && file.len() > 0)?;
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            (file.ctime(), file.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed = (0, 0);
        let modified =
            file.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        Some(Self { bytes: file.len(), modified, changed })
    }
}

impl Arrival {
    /// Whether the results file of `script` is beside it, or that of a shard.
    pub(crate) fn has_results(&self, script: &Path) -> bool {
        let path = fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        let stem = |path: &Path| path.file_stem().unwrap_or_default().display().to_string();
        let start = format!("{}.{}.results.", stem(&path), stem(script));
        let mut files =
            path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        files.any(|file| {
            file.file_name()
                .to_str()
                .is_some_and(|name| name.starts_with(&start) && name.ends_with(".csv"))
        })
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        Stamp::of(&self.path).as_ref() == Some(&self.stamp)
    }
}

/// Whether a file of this name is a lock file, an unfinished copy, or the results of a batch.
fn is_ignored(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with(['.', '~'])
        || UNFINISHED.iter().any(|ending| name.ends_with(ending))
        || (name.contains(".results.") && name.ends_with(".csv"))
}

fn hash_content(path: &Path) -> std::io::Result<String> {
    let (file, mut hash) = (files::open(path)?, String::new());
    loop {
        let mut chunk = hash.clone().into_bytes();
        if (&file).take(CHUNK_BYTES).read_to_end(&mut chunk)? == 0 {
            return Ok(hash);
        }
        hash = fingerprint(chunk);
    }
}

impl Inbox {
    /// The files that `pattern` matches. It starts at `workspace`, unless it is absolute or starts with `~`.
    pub(crate) fn new(pattern: &str, workspace: &Workspace) -> Result<Self> {
        let parts: Vec<_> = Path::new(pattern).iter().collect();
        let has_wildcard =
            |part: &&std::ffi::OsStr| part.to_string_lossy().contains(['*', '?', '[']);
        let (fixed, rest) = parts
            .split_at(parts.iter().position(has_wildcard).unwrap_or(parts.len().saturating_sub(1)));
        let folder = workspace.resolve(&fixed.iter().collect::<PathBuf>().to_string_lossy())?;
        let escaped = PathBuf::from(Pattern::escape(&folder.to_string_lossy()));
        let whole = escaped.join(rest.iter().collect::<PathBuf>()).to_string_lossy().into_owned();
        if let Err(error) = Pattern::new(&whole) {
            return invalid(format!(
                "{pattern:?} is no pattern: {}. Write it as 'inbox/*.xlsx'.",
                error.msg
            ));
        }
        if rest.is_empty() || workspace.resolve(pattern).is_ok_and(|path| path.is_dir()) {
            return invalid(format!(
                "{pattern:?} is a folder. Name its files, as in 'inbox/*.xlsx'."
            ));
        }
        Ok(Self { pattern: whole, folder })
    }

    /// The folder that is watched, which need not exist.
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The files that match now, whether or not they have fully arrived.
    pub(crate) fn matches(&self) -> Vec<PathBuf> {
        let options = MatchOptions {
            case_sensitive: false,
            require_literal_leading_dot: true,
            ..MatchOptions::new()
        };
        let paths = glob::glob_with(&self.pattern, options).into_iter().flatten().flatten();
        let is_wanted = |path: &PathBuf| {
            path.file_name().and_then(|name| name.to_str()).is_some_and(|name| !is_ignored(name))
        };
        paths.filter(|path| is_wanted(path) && path.is_file()).collect()
    }
}

impl Files {
    /// Returns the files that have stayed unchanged for `settle` and that no program has open, the oldest first.
    pub(crate) async fn arrivals(&mut self, inbox: &Inbox, settle: SignedDuration) -> Vec<Arrival> {
        let mut now = self.scan(inbox);
        let waits = self
            .seen
            .values()
            .filter_map(|file| Duration::try_from(settle - now.duration_since(file.since)).ok());
        if let Some(wait) = waits.filter(|&wait| wait <= MAX_WAIT).max() {
            tokio::time::sleep(wait).await;
            now = self.scan(inbox);
        }
        let mut arrivals = Vec::new();
        for (path, file) in &mut self.seen {
            if file.content.is_none()
                && now.duration_since(file.since) >= settle
                && !writers::is_open(path).await
            {
                file.content = hash_content(path).ok();
                file.is_reported &= file.content.is_none();
            }
            let arrival =
                |content| Arrival { path: path.clone(), content, stamp: file.stamp.clone() };
            arrivals.extend(file.content.clone().map(arrival));
        }
        arrivals.sort_by_key(|arrival| arrival.stamp.modified);
        arrivals
    }

    /// Notes each file's stamp, and returns the time at which it did.
    fn scan(&mut self, inbox: &Inbox) -> Timestamp {
        let (mut earlier, now) = (std::mem::take(&mut self.seen), Timestamp::now());
        for path in inbox.matches() {
            let Some(stamp) = Stamp::of(&path) else { continue };
            let known =
                earlier.remove(&path).filter(|file| file.stamp == stamp && file.since <= now);
            self.seen.insert(
                path,
                known.unwrap_or(Sighting { stamp, since: now, content: None, is_reported: false }),
            );
        }
        self.history.forget_oldest(
            &self.seen.values().filter_map(|file| file.content.as_deref()).collect(),
        );
        now
    }

    /// The files that have long been unchanged, but are still open or cannot be read. Each is returned once.
    pub(crate) fn take_stuck(&mut self, settle: SignedDuration) -> Vec<PathBuf> {
        let is_stuck = |file: &Sighting| {
            file.content.is_none()
                && Timestamp::now().duration_since(file.since) > settle.saturating_add(MAX_OPEN)
        };
        let stuck: Vec<_> = self
            .seen
            .iter()
            .filter(|(_, file)| is_stuck(file))
            .map(|(path, _)| path.clone())
            .collect();
        stuck.into_iter().filter(|path| self.mark_reported(path)).collect()
    }

    /// Notes that the log says what became of this file, and returns whether that is new.
    pub(crate) fn mark_reported(&mut self, path: &Path) -> bool {
        self.seen.get_mut(path).is_some_and(|file| !std::mem::replace(&mut file.is_reported, true))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[tokio::test]
    async fn a_file_arrives_once_it_is_whole_closed_and_not_one_of_ours() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("work [1]/in");
        let write = |name: &str, content: &str| {
            files::write_own(&folder.join(name), content.as_bytes()).unwrap()
        };
        for name in [
            "A.CSV",
            "a.pay.results.csv",
            "~$b.csv",
            ".c.csv",
            "d.csv.part",
            "calc.csv",
            ".~lock.calc.csv#",
            "excel.csv",
            "~$excel.csv",
        ] {
            write(name, "x");
        }
        write("empty.csv", "");
        let mut open = fs::File::create(folder.join("open.csv")).unwrap();
        open.write_all(b"x").unwrap();
        let inbox =
            Inbox::new("in/*.csv*", &Workspace::new(folder.parent().unwrap()).unwrap()).unwrap();
        let mut files = Files::default();
        let mut names = async |settle| {
            let arrivals = files.arrivals(&inbox, SignedDuration::from_millis(settle)).await;
            let mut names: Vec<_> =
                arrivals.iter().map(|file| file.path.file_name().unwrap().to_owned()).collect();
            names.sort();
            names
        };
        assert!(names(3_600_000).await.is_empty());
        assert_eq!(names(0).await, ["A.CSV"]);

        drop(open);
        write("growing.csv", "x");
        // The first look is over before this write, and the second comes after it.
        let (arrived, ()) = tokio::join!(biased; names(200), async { write("growing.csv", "xy") });
        assert_eq!(arrived, ["A.CSV", "open.csv"]);
        assert_eq!(names(0).await, ["A.CSV", "growing.csv", "open.csv"]);
    }
}
