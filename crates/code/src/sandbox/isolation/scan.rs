//! Finds the protected and denied files that a command could otherwise read, and the repositories that it could change.
//!
//! This runs around every command, so a folder is listed again only if it has changed.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use deskhand_toolbox::{Repository, Rules};

use super::places::Places;

/// The most entries that one scan lists. With more, no command is isolated.
const MAX_ENTRIES: usize = 1_000_000;
/// How many levels and entries are listed of the places that are only skimmed.
const SKIMMED_LEVELS: usize = 3;
const MAX_SKIMMED: usize = 4000;
/// Folders that tools fill. All below one is listed again only when the folder itself changes.
const GENERATED: [&str; 7] =
    ["node_modules", "target", ".venv", "venv", ".tox", "vendor", "__pycache__"];
/// A folder that changed this recently may change again with no change to its time.
const CLOCK_STEP: Duration = Duration::from_secs(2);
const OWNER_READS: u32 = 0o400;

/// An inode and its change time, which no program can set back.
type Stamp = (u64, i64, i64);

#[derive(Default)]
pub(super) struct Findings {
    /// The files and folders that the rules refuse.
    pub refused: BTreeSet<PathBuf>,
    /// The folders that have a `.git`.
    pub repositories: BTreeSet<PathBuf>,
}

/// What matters of a folder's entries.
#[derive(Default)]
struct Listing {
    stamp: Option<Stamp>,
    folders: Vec<PathBuf>,
    /// What is refused, or would be if it held a key.
    suspects: Vec<PathBuf>,
    /// The folders that could not be listed.
    closed: Vec<PathBuf>,
    repositories: Vec<PathBuf>,
}

pub(super) struct Scanner {
    roots: Vec<PathBuf>,
    /// The suspects outside `roots`.
    elsewhere: Vec<PathBuf>,
    listings: HashMap<PathBuf, Listing>,
    /// The suspects that were found to hold no key, so that they are not read again.
    cleared: HashMap<PathBuf, Stamp>,
    is_too_large: bool,
}

impl Scanner {
    pub(super) fn new(places: &Places, rules: &Rules) -> Self {
        let denied = rules.denied_places().iter().filter(|place| places.is_readable(place));
        let mut roots: Vec<_> = places.searched.iter().chain(denied).cloned().collect();
        roots.sort();
        roots.dedup_by(|later, earlier| later.starts_with(earlier));
        let skimmed = skim(&places.skimmed, &roots, rules);
        let named = rules.protected_places().into_iter().chain(roots.clone());
        let elsewhere = named.chain(skimmed).filter(|path| {
            places.is_readable(path) || places.readable.iter().any(|place| place.starts_with(path))
        });
        Self {
            elsewhere: elsewhere.collect(),
            roots,
            listings: HashMap::new(),
            cleared: HashMap::new(),
            is_too_large: false,
        }
    }

    /// Returns `None` if there are too many files.
    pub(super) fn scan(&mut self, rules: &Rules) -> Option<Findings> {
        let repositories = self.repositories(rules)?;
        let suspects =
            self.listings.values().flat_map(|listing| &listing.suspects).chain(&self.elsewhere);
        let closed = self.listings.values().flat_map(|listing| &listing.closed);
        let refused =
            suspects.filter(|path| must_be_hidden(path, rules, &mut self.cleared)).chain(closed);
        // What is in a folder that cannot be entered is hidden with that folder.
        let reachable = refused
            .filter_map(|path| path.ancestors().find(|part| part.symlink_metadata().is_ok()));
        Some(Findings { refused: reachable.map(PathBuf::from).collect(), repositories })
    }

    /// Brings the listings up to date, and returns the folders that have a `.git`.
    pub(super) fn repositories(&mut self, rules: &Rules) -> Option<BTreeSet<PathBuf>> {
        let (mut old, mut pending) = (std::mem::take(&mut self.listings), self.roots.clone());
        let mut budget = MAX_ENTRIES;
        while let Some(folder) = pending.pop().filter(|_| !self.is_too_large) {
            let stamp = folder.symlink_metadata().ok().as_ref().and_then(stamp_of);
            let unchanged =
                old.remove(&folder).filter(|listing| stamp.is_some() && listing.stamp == stamp);
            let listing = unchanged
                .unwrap_or_else(|| Listing { stamp, ..Listing::of(&folder, rules, &mut budget) });
            pending.extend(listing.folders.iter().cloned());
            self.listings.insert(folder, listing);
            self.is_too_large = budget == 0;
        }
        let repositories = self.listings.values().flat_map(|listing| &listing.repositories);
        (!self.is_too_large).then(|| repositories.cloned().collect())
    }
}

/// A suspect that cannot be judged now is hidden too, since a command could make it readable.
fn must_be_hidden(suspect: &Path, rules: &Rules, cleared: &mut HashMap<PathBuf, Stamp>) -> bool {
    let facts = match suspect.symlink_metadata() {
        Ok(facts) => facts,
        Err(error) => return error.kind() == ErrorKind::PermissionDenied,
    };
    let stamp = stamp_of(&facts);
    if facts.is_symlink() || (stamp.is_some() && cleared.get(suspect) == stamp.as_ref()) {
        return false;
    }
    let is_hidden = facts.mode() & OWNER_READS == 0 || rules.check_path(suspect).is_err();
    cleared.extend(stamp.filter(|_| !is_hidden).map(|stamp| (suspect.into(), stamp)));
    is_hidden
}

/// Returns `None` unless any later change must alter the stamp.
fn stamp_of(facts: &fs::Metadata) -> Option<Stamp> {
    let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(facts.ctime().try_into().ok()?);
    let is_settled = changed.elapsed().is_ok_and(|age| age > CLOCK_STEP);
    is_settled.then(|| (facts.ino(), facts.ctime(), facts.ctime_nsec()))
}

impl Listing {
    fn of(folder: &Path, rules: &Rules, budget: &mut usize) -> Self {
        let mut listing = Self::default();
        listing.add(folder, rules, budget);
        if GENERATED.iter().any(|name| folder.ends_with(name)) {
            while let Some(inner) = listing.folders.pop() {
                listing.add(&inner, rules, budget);
            }
        }
        listing
    }

    fn add(&mut self, folder: &Path, rules: &Rules, budget: &mut usize) {
        if Repository::is_data_folder(folder) {
            self.folders.extend(Some(folder.join("modules")).filter(|modules| modules.is_dir()));
            return self.suspects.push(folder.join("config"));
        }
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) => {
                // A command could make its own folder listable again, so what cannot be listed is hidden.
                let is_closed = error.kind() == ErrorKind::PermissionDenied;
                return self.closed.extend(is_closed.then(|| folder.into()));
            }
        };
        for entry in entries.flatten().take(*budget) {
            *budget -= 1;
            let path = entry.path();
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if path.ends_with(".git") {
                self.repositories.push(folder.into());
            }
            match is_folder {
                true if rules.check_path(&path).is_ok() => self.folders.push(path),
                _ if rules.refuses_history_of(&path) => self.suspects.push(path),
                _ => {}
            }
        }
    }
}

/// The suspects in the first levels of `places`, apart from what is `searched` in full.
fn skim(places: &[PathBuf], searched: &[PathBuf], rules: &Rules) -> Vec<PathBuf> {
    let (mut found, mut budget) = (Listing::default(), MAX_SKIMMED);
    let mut pending: VecDeque<_> = places.iter().map(|place| (place.clone(), 1)).collect();
    while let Some((folder, level)) = pending.pop_front().filter(|_| budget > 0) {
        if !searched.contains(&folder) {
            found.add(&folder, rules, &mut budget);
            let inner = found.folders.drain(..).filter(|_| level < SKIMMED_LEVELS);
            pending.extend(inner.map(|folder| (folder, level + 1)));
        }
    }
    let mut suspects = found.suspects;
    suspects.extend(places.iter().filter(|place| rules.refuses_history_of(place)).cloned());
    suspects
}
