//! Which files the model has read, so that it does not replace one that has changed since.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use deskhand_toolbox::lock;

type Stamp = Option<(u64, SystemTime)>;

#[derive(Clone, Default)]
pub(crate) struct Seen(Arc<Mutex<HashMap<PathBuf, Stamp>>>);

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?)))
}

impl Seen {
    /// Notes that the model knows the file as it is now.
    pub(crate) fn note(&self, path: &Path) {
        lock(&self.0).insert(path.into(), stamp(path));
    }

    pub(crate) fn is_stale(&self, path: &Path) -> bool {
        lock(&self.0)
            .get(path)
            .is_some_and(|then| stamp(path).is_some_and(|now| *then != Some(now)))
    }
}
