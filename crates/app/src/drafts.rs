//! What the user has typed or chosen and not yet used. It is kept in a file, so that closing the window loses none.

use std::path::PathBuf;
use std::sync::Mutex;

use deskhand_toolbox::{files, lock, tr};
use serde_json::{Map, Value};

use crate::error::{ApiError, ApiResult};

/// The limit on all drafts together.
const MAX_BYTES: usize = 4 << 20;

/// JSON values, by the names that the page gives them.
pub(crate) struct Drafts {
    file: PathBuf,
    values: Mutex<Map<String, Value>>,
}

impl Drafts {
    /// Reads `file`. One that is missing or damaged holds no drafts.
    pub(crate) fn open(file: PathBuf) -> Self {
        let values = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Self { file, values: Mutex::new(values.unwrap_or_default()) }
    }

    pub(crate) fn all(&self) -> Map<String, Value> {
        lock(&self.values).clone()
    }

    pub(crate) fn get(&self, name: &str) -> Option<Value> {
        lock(&self.values).get(name).cloned()
    }

    /// Stores `changes`, in which null removes a draft.
    pub(crate) fn change(&self, changes: Map<String, Value>) -> ApiResult<()> {
        let mut values = lock(&self.values);
        let mut changed = values.clone();
        changed.extend(changes);
        changed.retain(|_, value| !value.is_null());
        let json = serde_json::to_vec(&changed).unwrap_or_default();
        if json.len() > MAX_BYTES {
            return Err(ApiError::new(tr!(
                "This draft is too long to be kept. Save or shorten it."
            )));
        }
        *values = changed;
        files::write_unsynced(&self.file, &json)
            .map_err(|error| files::failure("write", &self.file, &error).into())
    }
}
