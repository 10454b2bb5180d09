//! Refs that outlive the process: `@SNAPSHOT:eN`, stored one file to a snapshot.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use deskhand_desktop::{Found, StoredElement};
use deskhand_platform::Scope;
use deskhand_step::Ref;
use deskhand_toolbox::Code;
use serde::{Deserialize, Serialize};

use super::Ui;
use super::envelope::{Outcome, failure, invalid};

const FORMAT: u32 = 1;
const KEPT_SNAPSHOTS: usize = 128;

#[derive(Serialize, Deserialize)]
pub(super) struct Snapshot {
    format: u32,
    pub id: String,
    /// Numbers are never used twice, also after a region's refs are retired.
    issued: u64,
    entries: BTreeMap<u64, RefEntry>,
}

#[derive(Serialize, Deserialize)]
struct RefEntry {
    #[serde(flatten)]
    element: StoredElement,
    /// The refs of the element's ancestors.
    within: Vec<u64>,
}

/// Splits a ref into the snapshot's id and the element's number.
pub(super) fn parse(text: &str) -> Outcome<(&str, u64)> {
    let parts = text.strip_prefix('@').and_then(|rest| rest.split_once(':'));
    let parts = parts
        .filter(|(id, _)| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    let parsed = parts.and_then(|(id, element)| Some((id, element.parse::<Ref>().ok()?.0)));
    let advice = "Give it as a snapshot printed it: @SNAPSHOT:eN.";
    parsed.ok_or_else(|| invalid(format!("`{text}` is no ref. {advice}")))
}

impl Snapshot {
    pub(super) fn new() -> Self {
        let id =
            iter::once('s').chain(iter::repeat_with(|| fastrand::digit(36)).take(10)).collect();
        Self { format: FORMAT, id, issued: 0, entries: BTreeMap::new() }
    }

    pub(super) fn count(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn name(&self, number: u64) -> String {
        format!("@{}:e{number}", self.id)
    }

    pub(super) fn add(&mut self, element: StoredElement, within: Vec<u64>) -> u64 {
        self.issued += 1;
        self.entries.insert(self.issued, RefEntry { element, within });
        self.issued
    }

    /// Retires the refs inside an element, and returns the ancestor refs for the elements that replace them.
    pub(super) fn retire_inside(&mut self, number: u64) -> Vec<u64> {
        self.entries.retain(|_, entry| !entry.within.contains(&number));
        let outer = self.entries.get(&number).map_or(&[][..], |entry| &entry.within);
        [outer, &[number]].concat()
    }
}

/// Writes a whole file or none, so that a reader in another process never sees half.
pub(super) fn write_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&serde_json::to_vec(value)?)?;
    deskhand_toolbox::files::persist(draft, path)
}

impl Ui<'_> {
    fn snapshot_folder(&self) -> PathBuf {
        self.namespace().join("snapshots")
    }

    /// The stored snapshots, the newest first.
    fn snapshot_files(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.snapshot_folder()).into_iter().flatten().flatten();
        let mut dated: Vec<_> = files
            .filter(|file| file.path().extension().is_some())
            .filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.path())))
            .collect();
        dated.sort();
        dated.into_iter().rev().map(|(_, path)| path).collect()
    }

    pub(super) fn store(&self, snapshot: &Snapshot) -> Outcome<()> {
        write_json(&self.snapshot_folder().join(format!("{}.json", snapshot.id)), snapshot)?;
        for old in self.snapshot_files().iter().skip(KEPT_SNAPSHOTS) {
            // Another process may be pruning too.
            let _ = fs::remove_file(old);
        }
        Ok(())
    }

    pub(super) fn load(&self, id: &str) -> Outcome<Snapshot> {
        let stored = fs::read(self.snapshot_folder().join(format!("{id}.json"))).ok();
        let snapshot = stored.and_then(|bytes| serde_json::from_slice::<Snapshot>(&bytes).ok());
        snapshot.filter(|snapshot| snapshot.format == FORMAT).ok_or_else(|| {
            let hint = format!("Only the newest {KEPT_SNAPSHOTS} are kept.");
            failure("SNAPSHOT_NOT_FOUND", format!("This session has no snapshot {id}. {hint}"))
        })
    }

    pub(super) fn newest_snapshot(&self) -> Option<Snapshot> {
        self.load(self.snapshot_files().first()?.file_stem()?.to_str()?).ok()
    }

    /// Returns the element that a ref names, as it is now.
    pub(super) async fn resolve_ref(&mut self, reference: &str, scope: Scope) -> Outcome<Found> {
        let (id, number) = parse(reference)?;
        let mut matches = match self.load(id)?.entries.get(&number) {
            Some(entry) => self.driver()?.find_again(&entry.element, scope).await?,
            None => Vec::new(),
        };
        if matches.len() > 1 {
            let why = format!("{} elements are like {reference}, which is gone.", matches.len());
            return Err(failure(Code::AmbiguousTarget, why));
        }
        let why = format!("The element of {reference} is gone, hidden or renamed.");
        let found = matches.pop().ok_or_else(|| failure(Code::StaleRef, why))?;
        self.target_window = Some(found.window.clone());
        Ok(found)
    }
}
