//! Stores copies of files as compressed, deduplicated chunks.
//!
//! Chunk boundaries depend on the content, so an insertion changes only the chunks around it. Chunks are appended to a
//! pack file, which ends with a list of its chunks and the length of that list.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::SystemTime;

use deskhand_toolbox::{digest, lock};
use fastcdc::v2020::StreamCDC;
use serde::{Deserialize, Serialize};

use super::numbered::{next_number, numbers_in};

/// The minimum, average and maximum size of a chunk.
const CHUNK_BYTES: [usize; 3] = [32 << 10, 64 << 10, 256 << 10];
const DRAFT: &str = "new";

/// Identifies a chunk, or the list of a larger file's chunks.
pub(super) type Digest = u128;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct ChunkLocation {
    #[serde(skip)]
    pack: u64,
    offset: u64,
    len: u32,
    is_list: bool,
}

type Locations = HashMap<Digest, ChunkLocation>;

struct Packs {
    locations: Locations,
    /// The number of the pack that is being written.
    next: u64,
    draft: Option<BufWriter<File>>,
    added: Vec<(Digest, ChunkLocation)>,
    /// Whether a write has failed, which makes the draft pack unusable.
    is_broken: bool,
}

/// Which packs a folder holds, and when that last changed. A pack itself never changes.
#[derive(PartialEq)]
struct Stamp {
    packs: Vec<u64>,
    modified: SystemTime,
}

/// Where each chunk was when the store was last closed. The store is opened twice for each command, and may have
/// hundreds of packs.
#[derive(Clone, Default)]
pub(super) struct ChunkCache(Arc<Mutex<Option<(Stamp, Locations)>>>);

/// The packs of one workspace. Their chunk lists are loaded on first use.
pub(super) struct ObjectStore {
    folder: PathBuf,
    cache: ChunkCache,
    packs: OnceLock<Mutex<Packs>>,
}

fn damaged<T>(_: T) -> io::Error {
    io::Error::other("its copy is damaged")
}

fn read_at(path: &Path, start: SeekFrom, len: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(start)?;
    file.take(len).read_to_end(&mut bytes).map(|_| bytes)
}

fn list_of(pack: &Path) -> io::Result<Vec<(Digest, ChunkLocation)>> {
    let len = u32::from_le_bytes(read_at(pack, SeekFrom::End(-4), 4)?.try_into().map_err(damaged)?);
    postcard::from_bytes(&read_at(pack, SeekFrom::End(-4 - i64::from(len)), len.into())?)
        .map_err(damaged)
}

impl ObjectStore {
    pub(super) fn new(folder: PathBuf, cache: ChunkCache) -> Self {
        Self { folder, cache, packs: OnceLock::new() }
    }

    fn stamp(&self) -> Option<Stamp> {
        let modified = self.folder.metadata().ok()?.modified().ok()?;
        Some(Stamp { packs: numbers_in(&self.folder), modified })
    }

    fn path(&self, pack: u64) -> PathBuf {
        self.folder.join(pack.to_string())
    }

    fn packs(&self) -> MutexGuard<'_, Packs> {
        lock(self.packs.get_or_init(|| {
            // The chunks of a damaged pack count as missing, and are stored again.
            let listed = |pack| {
                let list = list_of(&self.path(pack)).unwrap_or_default();
                list.into_iter()
                    .map(move |(digest, location)| (digest, ChunkLocation { pack, ..location }))
            };
            let locations = match lock(&self.cache.0).take() {
                Some((stamp, locations)) if self.stamp().as_ref() == Some(&stamp) => locations,
                _ => numbers_in(&self.folder).into_iter().flat_map(listed).collect(),
            };
            let next = next_number(&self.folder);
            Mutex::new(Packs { locations, next, draft: None, added: Vec::new(), is_broken: false })
        }))
    }

    /// Stores all of `content`, which is about `len` bytes long.
    pub(super) fn put(&self, mut content: impl Read, len: u64) -> io::Result<Digest> {
        let [least, usual, most] = CHUNK_BYTES;
        if len <= most as u64 {
            let mut bytes = Vec::with_capacity(len as usize + 1);
            content.read_to_end(&mut bytes)?;
            return self.put_chunk(&bytes, false);
        }
        let mut list = Vec::new();
        for chunk in StreamCDC::new(content, least, usual, most) {
            list.extend(self.put_chunk(&chunk?.data, false)?.to_le_bytes());
        }
        self.put_chunk(&list, true)
    }

    fn put_chunk(&self, bytes: &[u8], is_list: bool) -> io::Result<Digest> {
        let digest = digest(bytes) ^ Digest::from(is_list);
        if !self.packs().locations.contains_key(&digest) {
            self.append(digest, &lz4_flex::block::compress_prepend_size(bytes), is_list)?;
        }
        Ok(digest)
    }

    fn append(&self, digest: Digest, stored: &[u8], is_list: bool) -> io::Result<()> {
        let packs = &mut *self.packs();
        let offset = packs.added.last().map_or(0, |(_, last)| last.offset + u64::from(last.len));
        let draft = match &mut packs.draft {
            Some(draft) => draft,
            None => {
                fs::create_dir_all(&self.folder)?;
                packs.draft.insert(BufWriter::new(File::create(self.folder.join(DRAFT))?))
            }
        };
        draft.write_all(stored).inspect_err(|_| packs.is_broken = true)?;
        let location =
            ChunkLocation { pack: packs.next, offset, len: stored.len() as u32, is_list };
        packs.locations.insert(digest, location);
        packs.added.push((digest, location));
        Ok(())
    }

    /// Finishes the pack that is being written. Its chunks cannot be read before that.
    ///
    /// The pack is not synced, which would cost each task more than the scan does. Digests detect damage from a power
    /// cut.
    pub(super) fn flush(&self) -> io::Result<()> {
        let Some(mut packs) = self.packs.get().map(lock) else { return Ok(()) };
        let Some(mut draft) = packs.draft.take() else { return Ok(()) };
        let list =
            postcard::to_stdvec(&std::mem::take(&mut packs.added)).map_err(io::Error::other)?;
        draft.write_all(&[&list[..], &(list.len() as u32).to_le_bytes()].concat())?;
        drop(draft.into_inner()?);
        if packs.is_broken {
            return Err(io::Error::other("a copy could not be written; the disk may be full"));
        }
        deskhand_toolbox::files::rename(&self.folder.join(DRAFT), &self.path(packs.next))?;
        packs.next += 1;
        Ok(())
    }

    /// Waits until every pack is on the disk.
    pub(super) fn sync(&self) -> io::Result<()> {
        self.flush()?;
        let sync = |pack| File::options().append(true).open(self.path(pack))?.sync_all();
        numbers_in(&self.folder).into_iter().try_for_each(sync)
    }

    fn stored(&self, digest: Digest) -> io::Result<(Vec<u8>, ChunkLocation)> {
        let location = *self.packs().locations.get(&digest).ok_or_else(|| damaged(()))?;
        Ok((
            read_at(
                &self.path(location.pack),
                SeekFrom::Start(location.offset),
                location.len.into(),
            )?,
            location,
        ))
    }

    fn chunk(&self, wanted: Digest) -> io::Result<(Vec<u8>, bool)> {
        let (stored, ChunkLocation { is_list, .. }) = self.stored(wanted)?;
        let bytes = lz4_flex::block::decompress_size_prepended(&stored).ok();
        let bytes = bytes.filter(|bytes| digest(bytes) ^ Digest::from(is_list) == wanted);
        // A damaged chunk is dropped from the index, so that it is stored again the next time it is seen.
        bytes
            .map(|bytes| (bytes, is_list))
            .ok_or_else(|| damaged(self.packs().locations.remove(&wanted)))
    }

    /// Writes the content that `digest` identifies to `out`.
    pub(super) fn copy_to(&self, digest: Digest, out: &mut impl Write) -> io::Result<()> {
        match self.chunk(digest)? {
            (bytes, false) => out.write_all(&bytes),
            (list, true) => {
                digests_in(&list).try_for_each(|chunk| out.write_all(&self.chunk(chunk)?.0))
            }
        }
    }

    pub(super) fn read(&self, digest: Digest) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        self.copy_to(digest, &mut content).map(|()| content)
    }

    /// Adds the chunks of `digest` to `live`, and returns the size on disk of the chunks that were not yet in it.
    pub(super) fn mark(&self, digest: Digest, live: &mut HashSet<Digest>) -> u64 {
        let location = self.packs().locations.get(&digest).copied();
        let Some(location) = location.filter(|_| live.insert(digest)) else { return 0 };
        let list =
            if location.is_list { self.chunk(digest).unwrap_or_default().0 } else { Vec::new() };
        u64::from(location.len) + digests_in(&list).map(|chunk| self.mark(chunk, live)).sum::<u64>()
    }

    /// Returns the number of packs and their total size.
    pub(super) fn usage(&self) -> (usize, u64) {
        let all = numbers_in(&self.folder);
        (
            all.len(),
            all.iter().filter_map(|&pack| Some(self.path(pack).metadata().ok()?.len())).sum(),
        )
    }

    /// Deletes every chunk that is not in `live`. Small packs and packs with dead chunks are merged into one.
    pub(super) fn retain(&self, live: &HashSet<Digest>) -> io::Result<()> {
        const LARGE_BYTES: u64 = 64 << 20;
        self.flush()?;
        let mut by_pack: HashMap<u64, Vec<(Digest, ChunkLocation)>> = HashMap::new();
        for (&digest, &location) in
            self.packs().locations.iter().filter(|(digest, _)| live.contains(digest))
        {
            by_pack.entry(location.pack).or_default().push((digest, location));
        }
        let mut emptied = Vec::new();
        for pack in numbers_in(&self.folder) {
            let mut chunks = by_pack.remove(&pack).unwrap_or_default();
            let used: u64 = chunks.iter().map(|(_, location)| u64::from(location.len)).sum();
            // Copying a large pack for a few dead chunks would make the end of a task slow.
            if used < LARGE_BYTES || used < self.path(pack).metadata()?.len() / 10 * 9 {
                chunks.sort_by_key(|(_, location)| location.offset);
                for (digest, location) in chunks {
                    self.append(digest, &self.stored(digest)?.0, location.is_list)?;
                }
                emptied.push(pack);
            }
        }
        self.sync()?;
        self.packs().locations.retain(|_, location| !emptied.contains(&location.pack));
        emptied.into_iter().try_for_each(|pack| fs::remove_file(self.path(pack)))
    }
}

impl Drop for ObjectStore {
    fn drop(&mut self) {
        let Some(packs) = self.packs.take().and_then(|packs| packs.into_inner().ok()) else {
            return;
        };
        // A draft pack that was never flushed would only waste space.
        let _ = fs::remove_file(self.folder.join(DRAFT));
        let is_whole = packs.locations.values().all(|location| location.pack < packs.next);
        *lock(&self.cache.0) =
            self.stamp().filter(|_| is_whole).map(|stamp| (stamp, packs.locations));
    }
}

fn digests_in(list: &[u8]) -> impl Iterator<Item = Digest> {
    list.as_chunks().0.iter().map(|bytes| Digest::from_le_bytes(*bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_forgets_a_chunk_that_was_never_flushed_or_that_another_process_has_deleted() {
        let (folder, cache) = (tempfile::tempdir().unwrap(), ChunkCache::default());
        let open = |cache: &ChunkCache| ObjectStore::new(folder.path().into(), cache.clone());
        let store_and_read = || {
            let store = open(&cache);
            let digest = store.put(&b"text"[..], 4).unwrap();
            store.flush().unwrap();
            store.read(digest).unwrap()
        };
        open(&cache).put(&b"text"[..], 4).unwrap();
        assert_eq!(store_and_read(), b"text");
        open(&ChunkCache::default()).retain(&HashSet::new()).unwrap();
        assert_eq!(store_and_read(), b"text");
    }
}
