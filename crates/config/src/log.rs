//! The daily log file. It records each model turn and tool call, with secrets masked.

use std::io::{self, Write};
use std::sync::{LazyLock, Mutex};

use deskhand_toolbox::{Envelope, Event, Secrets, abridge, lock};
use serde_json::Value;
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::Folders;
use crate::folders::{create_private, unwritable};

const KEPT_DAYS: usize = 7;
const MAX_TEXT_CHARS: usize = 4000;

/// The secrets of all the settings that this process has loaded. An editor's sessions each load their own.
static SECRETS: LazyLock<Secrets> = LazyLock::new(Secrets::default);
static IS_STARTED: Mutex<bool> = Mutex::new(false);

/// Sends this process's log to today's file, or says why it cannot. A later call only adds its `secrets`.
pub(crate) fn start(folders: &Folders, secrets: Vec<String>) -> Result<(), String> {
    secrets.iter().for_each(|secret| SECRETS.add(secret));
    let mut is_started = lock(&IS_STARTED);
    if *is_started {
        return Ok(());
    }
    let folder = folders.logs();
    create_private(&folder).map_err(|error| unwritable(&folder, &error))?;
    let file = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("deskhand")
        .filename_suffix("log")
        .max_log_files(KEPT_DAYS)
        .build(&folder)
        .map_err(|error| unwritable(&folder, &error))?;
    *is_started = true;
    let level = std::env::var("DESKHAND_LOG")
        .ok()
        .and_then(|level| level.parse().ok())
        .unwrap_or(Level::INFO);
    let layer =
        tracing_subscriber::fmt::layer().with_target(false).with_writer(Mutex::new(Masked(file)));
    let log = tracing_subscriber::registry()
        .with(layer)
        .with(Targets::new().with_target("deskhand", level));
    log.try_init().map_err(|error| error.to_string())
}

/// Writes an event to the log. Download progress and streamed deltas are skipped: a reply is logged once, whole.
pub(crate) fn record(envelope: &Envelope) {
    let event = &envelope.event;
    let is_piece = matches!(
        event,
        Event::Text { .. }
            | Event::Reasoning { .. }
            | Event::Output { .. }
            | Event::Download { .. }
    );
    if !is_piece
        && let Ok(mut json) =
            serde_json::to_value(Envelope { event: event.to_store(), ..*envelope })
    {
        shorten(&mut json);
        tracing::info!("{json}");
    }
}

fn shorten(json: &mut Value) {
    match json {
        // Masking comes first, since truncation could leave the start of a key unmasked.
        Value::String(text) => *text = abridge(&SECRETS.masked(text), MAX_TEXT_CHARS),
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(fields) => fields.values_mut().for_each(shorten),
        _ => {}
    }
}

/// Masks every record, whichever crate wrote it. A record arrives in one write.
struct Masked(RollingFileAppender);

impl Write for Masked {
    fn write(&mut self, record: &[u8]) -> io::Result<usize> {
        self.0.write_all(SECRETS.masked(&String::from_utf8_lossy(record)).as_bytes())?;
        Ok(record.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_secrets_of_settings_that_are_loaded_later_are_masked_too() {
        let home = tempfile::tempdir().unwrap();
        let folders = Folders::at(home.path().into());
        for secret in ["first-key", "second-key"] {
            start(&folders, vec![secret.into()]).unwrap();
        }
        assert_eq!(SECRETS.masked("first-key second-key"), "[secret] [secret]");
    }
}
