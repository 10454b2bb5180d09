//! Migrates checkpoints that are stored in format 1.
//!
//! Format 1 keeps each task in `tasks/N/task`, and whole files in `packs/`. A task that was killed also has the scan
//! from its start, in `tasks/N/before`.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};

use bstr::ByteVec;
use serde::Deserialize;

use super::numbered::numbers_in;
use super::scan::{self, Scanner};
use super::state::{self, Change, PathKey};
use super::store::{Record, Stack, Store, load};

const FORMAT: u8 = 1;

#[derive(Deserialize)]
struct TaskV1 {
    title: String,
    conversation: String,
    has_unseen_effects: bool,
    /// The files that tools wrote outside the workspace. Format 1 keeps no copy of them.
    outside: Vec<String>,
    /// The earlier state of the files that tools wrote in unscanned folders.
    extra: Vec<(PathKey, Option<StateV1>)>,
    changes: Vec<(PathKey, Option<StateV1>, Option<StateV1>)>,
    killed_at: Option<u64>,
}

#[derive(Clone, Copy, Deserialize)]
struct StateV1 {
    content: ContentV1,
    mode: u32,
    len: u64,
    modified: u64,
    touched: u64,
    _is_settled: bool,
}

#[derive(Clone, Copy, Deserialize)]
enum ContentV1 {
    Folder,
    File(Blob),
    Link(Blob),
    IgnoredFolder,
    Uncopied,
    Denied,
}

#[derive(Clone, Copy, Deserialize)]
struct Blob {
    pack: u64,
    offset: u64,
    len: u64,
    digest: u128,
}

fn convert(old: StateV1, store: &Store) -> io::Result<state::State> {
    let copy = |blob: Blob| {
        let mut bytes = Vec::new();
        let pack = File::open(store.folder.join("packs").join(blob.pack.to_string()));
        let read = pack.and_then(|mut pack| {
            pack.seek(SeekFrom::Start(blob.offset))
                .and_then(|_| pack.take(blob.len).read_to_end(&mut bytes))
        });
        (read.is_ok() && deskhand_toolbox::digest(&bytes) == blob.digest)
            .then(|| store.objects.put(&*bytes, blob.len))
            .transpose()
    };
    let content = match old.content {
        ContentV1::Folder => state::Content::Folder,
        ContentV1::IgnoredFolder => state::Content::UnscannedFolder,
        ContentV1::File(blob) => copy(blob)?.map_or(state::Content::Uncopied, state::Content::File),
        ContentV1::Link(blob) => {
            copy(blob)?.map_or(state::Content::Uncopyable, state::Content::Link)
        }
        ContentV1::Uncopied => state::Content::Uncopied,
        ContentV1::Denied => state::Content::Uncopyable,
    };
    let StateV1 { mode, len, modified, touched, .. } = old;
    Ok(state::State { content, mode, len, modified, touched, identity: None, is_settled: false })
}

/// Moves any format 1 checkpoints into `store`.
pub(super) fn migrate(store: &Store, scanner: &Scanner) -> io::Result<()> {
    let (tasks, packs) = (store.folder.join("tasks"), store.folder.join("packs"));
    if !packs.exists() {
        return Ok(());
    }
    for number in numbers_in(&tasks) {
        let folder = tasks.join(number.to_string());
        // A task whose file was corrupted by a power cut is skipped, as format 1 itself does.
        if let Ok(task) = load(&folder.join("task"), FORMAT) {
            let before = load(&folder.join("before"), FORMAT).ok();
            store.push(Stack::Done, &record_of(task, before, store, scanner)?)?;
            store.objects.sync()?;
        }
        fs::remove_dir_all(folder)?;
    }
    let _ = fs::remove_dir(tasks);
    let _ = fs::remove_file(store.folder.join("index"));
    fs::remove_dir_all(packs)
}

fn record_of(
    task: TaskV1,
    before: Option<Vec<(PathKey, StateV1)>>,
    store: &Store,
    scanner: &Scanner,
) -> io::Result<Record> {
    let TaskV1 { title, conversation, has_unseen_effects, .. } = task;
    let mut record = Record { title, conversation, has_unseen_effects, ..Record::default() };
    let converted = |state: Option<StateV1>| state.map(|state| convert(state, store)).transpose();
    for (name, before, after) in task.changes {
        let is_late = after.zip(task.killed_at).is_some_and(|(after, end)| after.touched > end);
        // A new file with no copy may only have been moved here, which format 1 does not record.
        let is_own =
            !is_late && after.is_none_or(|after| !matches!(after.content, ContentV1::Uncopied));
        record
            .changes
            .insert(name, Change { before: converted(before)?, after: converted(after)?, is_own });
    }
    if let Some(before) = before {
        let before = before
            .into_iter()
            .map(|(name, state)| Ok((name, convert(state, store)?)))
            .collect::<io::Result<_>>()?;
        let is_followed = |(name, _): &(PathKey, Change)| state::split(name).1 != b".git";
        record.changes.extend(
            scan::differences(&before, &scanner.scan_all(&Vec::new(), &store.objects, false)?)
                .into_iter()
                .filter(is_followed),
        );
        for (name, before) in task.extra {
            let after = scanner.scan_path(&name, &store.objects, scan::MAX_FILE_BYTES);
            record
                .changes
                .insert(name, Change { before: converted(before)?, after, is_own: false });
        }
    }
    for path in task.outside {
        let unknown = StateV1 {
            content: ContentV1::Uncopied,
            mode: 0,
            len: 0,
            modified: 0,
            touched: 0,
            _is_settled: false,
        };
        let change = Change { before: converted(Some(unknown))?, after: None, is_own: true };
        record.changes.insert(Vec::from_slice(path), change);
    }
    Ok(record)
}
