//! The checkpoints on disk.
//!
//! `index` is the newest scan, and `packs/` hold the contents. `tasks/N/task` is what is known of a
//! task. While that runs, `before` stands beside it, and `pulse`, which its process keeps locked.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use deskhand_toolbox::{digest, lock};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::scan::{Difference, Index, Name, Scanner, State};
use super::stat::nanoseconds;

/// The first byte of each file but the packs.
const FORMAT: u8 = 1;
const KEPT_TASKS: usize = 50;
/// How much one scan copies.
const MAX_PACK_BYTES: u64 = 2 << 30;

#[derive(Clone)]
pub(super) struct Store(pub PathBuf);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Task {
    pub title: String,
    pub conversation: String,
    /// Whether commands, apps or servers had a part in it.
    pub has_unseen_effects: bool,
    /// The files that tools wrote outside the workspace.
    pub outside: Vec<String>,
    /// Those that they wrote where no scan goes, as they were before.
    pub extra: Vec<(Name, Option<State>)>,
    pub changes: Vec<Difference>,
    /// For a task that was killed, the end of its last call. Later changes may be the user's.
    pub killed_at: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Blob {
    pack: u64,
    offset: u64,
    len: u64,
    pub digest: u128,
}

/// A pack that is being written. Its file is made when the first content comes.
pub(super) struct Pack {
    number: u64,
    path: PathBuf,
    open: Mutex<(Option<BufWriter<File>>, u64)>,
}

impl Pack {
    pub(super) fn has_room_for(&self, len: u64) -> bool {
        lock(&self.open).1 + len <= MAX_PACK_BYTES
    }

    /// Adds `content`, unless it is what `known` holds.
    pub(super) fn add(&self, content: &[u8], known: Option<&Blob>) -> io::Result<Blob> {
        let digest = digest(content);
        if let Some(known) = known.filter(|known| known.digest == digest) {
            return Ok(*known);
        }
        let (file, end) = &mut *lock(&self.open);
        let file = match file {
            Some(file) => file,
            None => file.insert(BufWriter::new(File::create_new(&self.path)?)),
        };
        let blob = Blob { pack: self.number, offset: *end, len: content.len() as u64, digest };
        // After a failure, nothing more fits.
        *end = MAX_PACK_BYTES;
        file.write_all(content)?;
        *end = blob.offset + blob.len;
        Ok(blob)
    }
}

fn load<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    match fs::read(path)?.split_first() {
        Some((&FORMAT, rest)) => postcard::from_bytes(rest).map_err(io::Error::other),
        _ => Err(io::Error::other(format!(
            "{} is damaged, or from a newer Deskhand",
            path.display()
        ))),
    }
}

/// Not synced, which would cost each task more than the scan. A digest catches what a power cut leaves.
fn save(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let draft = path.with_extension("new");
    fs::write(&draft, postcard::to_extend(value, vec![FORMAT]).map_err(io::Error::other)?)?;
    fs::rename(draft, path)
}

fn numbers_in(folder: &Path) -> Vec<u64> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut numbers: Vec<_> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}

impl Store {
    /// Waits for any other Deskhand, and keeps it out until the result is dropped.
    pub(super) fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(self.0.join("packs"))?;
        File::create(self.0.join("lock")).and_then(|file| file.lock().map(|()| file))
    }

    fn task(&self, number: u64) -> PathBuf {
        self.0.join("tasks").join(number.to_string())
    }

    fn pack_file(&self, number: u64) -> PathBuf {
        self.0.join("packs").join(number.to_string())
    }

    pub(super) fn pack<T>(&self, fill: impl FnOnce(&Pack) -> io::Result<T>) -> io::Result<T> {
        let number = nanoseconds(SystemTime::now());
        let pack = Pack { number, path: self.pack_file(number), open: Mutex::default() };
        let filled = fill(&pack).and_then(|filled| {
            lock(&pack.open).0.as_mut().map_or(Ok(()), Write::flush).map(|()| filled)
        });
        filled.inspect_err(|_| drop(fs::remove_file(&pack.path)))
    }

    pub(super) fn read(&self, blob: &Blob) -> io::Result<Vec<u8>> {
        let (mut file, mut content) = (File::open(self.pack_file(blob.pack))?, Vec::new());
        file.seek(SeekFrom::Start(blob.offset))?;
        file.take(blob.len).read_to_end(&mut content)?;
        (digest(&content) == blob.digest)
            .then_some(content)
            .ok_or_else(|| io::Error::other("its copy is damaged"))
    }

    /// Scans the workspace, and keeps the result as the newest.
    pub(super) fn refresh(&self, scanner: &Scanner) -> io::Result<Index> {
        let known = load::<Index>(&self.0.join("index")).ok();
        let now = self.pack(|pack| scanner.all(known.as_ref().unwrap_or(&Vec::new()), pack))?;
        if known.as_ref() != Some(&now) {
            save(&self.0.join("index"), &now)?;
        }
        Ok(now)
    }

    /// Starts a task from the newest scan.
    pub(super) fn begin(&self, task: &Task) -> io::Result<(u64, File)> {
        let number = numbers_in(&self.0.join("tasks")).last().map_or(1, |last| last + 1);
        fs::create_dir_all(self.task(number))?;
        fs::copy(self.0.join("index"), self.task(number).join("before"))?;
        let pulse = File::create(self.task(number).join("pulse"))?;
        pulse.lock()?;
        self.save(number, task).map(|()| (number, pulse))
    }

    pub(super) fn save(&self, number: u64, task: &Task) -> io::Result<()> {
        save(&self.task(number).join("task"), task)
    }

    pub(super) fn before(&self, number: u64) -> io::Result<Index> {
        load(&self.task(number).join("before"))
    }

    fn is_open(&self, number: u64) -> bool {
        self.task(number).join("before").exists()
    }

    /// The tasks whose process has died, each with the end of its last call.
    pub(super) fn abandoned(&self) -> Vec<(u64, Task, SystemTime)> {
        let abandoned = |number| {
            let pulse = File::open(self.task(number).join("pulse"))
                .ok()
                .filter(|pulse| pulse.try_lock().is_ok())?;
            let task =
                load(&self.task(number).join("task")).ok().filter(|_| self.before(number).is_ok());
            let Some(task) = task else { return self.forget(number).ok().and(None) };
            Some((number, task, pulse.metadata().ok()?.modified().ok()?))
        };
        numbers_in(&self.0.join("tasks"))
            .into_iter()
            .filter(|&number| self.is_open(number))
            .filter_map(abandoned)
            .collect()
    }

    pub(super) fn conclude(&self, number: u64, task: Task) -> io::Result<()> {
        if task.changes.is_empty() && task.outside.is_empty() {
            return self.forget(number);
        }
        self.save(number, &task)?;
        fs::remove_file(self.task(number).join("before"))?;
        self.sweep()
    }

    pub(super) fn last_concluded(&self) -> io::Result<Option<(u64, Task)>> {
        let last =
            numbers_in(&self.0.join("tasks")).into_iter().rfind(|&number| !self.is_open(number));
        last.map(|number| Ok((number, load(&self.task(number).join("task"))?))).transpose()
    }

    pub(super) fn forget(&self, number: u64) -> io::Result<()> {
        fs::remove_dir_all(self.task(number))
    }

    /// Drops the oldest tasks, ten at a time, and the packs that nothing needs then.
    fn sweep(&self) -> io::Result<()> {
        let numbers = numbers_in(&self.0.join("tasks"));
        if numbers.len() < KEPT_TASKS + 10 || numbers.iter().any(|&number| self.is_open(number)) {
            return Ok(());
        }
        let (old, kept) = numbers.split_at(numbers.len() - KEPT_TASKS);
        old.iter().try_for_each(|&number| self.forget(number))?;
        let mut states: Vec<_> =
            load::<Index>(&self.0.join("index"))?.into_iter().map(|(_, state)| state).collect();
        for &number in kept {
            states.extend(
                load::<Task>(&self.task(number).join("task"))?
                    .changes
                    .iter()
                    .flat_map(|change| [change.before, change.after])
                    .flatten(),
            );
        }
        let needed: HashSet<_> =
            states.iter().filter_map(|state| Some(state.blob()?.pack)).collect();
        numbers_in(&self.0.join("packs"))
            .into_iter()
            .filter(|pack| !needed.contains(pack))
            .try_for_each(|pack| fs::remove_file(self.pack_file(pack)))
    }
}
