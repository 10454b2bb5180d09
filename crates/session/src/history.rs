//! Lists and opens the stored conversations.

use deskhand_agent::{Conversation, Listing};
use deskhand_config::{Config, ConfigError};
use deskhand_toolbox::{abridge, tr};
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The conversations that contain `words`, in this project or, with `anywhere`, in all projects.
pub fn conversations(
    config: &Config,
    words: &str,
    anywhere: bool,
) -> impl Iterator<Item = Listing> + use<> {
    let here = config.project().root().to_string_lossy().into_owned();
    config
        .folders()
        .conversations()
        .list(words)
        .filter(move |listing| anywhere || listing.workspace == here)
}

/// `time` in the system's zone, in the `strftime` format `format`.
pub fn format_local_time(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

/// `time` in the system's zone, without its date if that is today's.
pub(crate) fn format_recent_time(time: Timestamp) -> String {
    let is_today = format_local_time(time, "%F") == format_local_time(Timestamp::now(), "%F");
    format_local_time(time, if is_today { "%R" } else { "%F %R" })
}

/// When the conversation was last written to.
pub fn modified_at(listing: &Listing) -> Timestamp {
    listing.changed.try_into().unwrap_or_default()
}

/// The id, time and first words of a conversation.
pub fn summary_line(listing: &Listing) -> String {
    format!(
        "{}  {}  {}",
        listing.id,
        format_local_time(modified_at(listing), "%F %R"),
        abridge(listing.words.trim(), 80)
    )
}

/// Opens the conversation `wanted`, which is an id, the start or end of one, or `last`. With none, starts a new one.
pub(crate) fn open(config: &Config, wanted: Option<&str>) -> Result<Conversation, ConfigError> {
    let (all, here) = (config.folders().conversations(), config.project().root());
    let Some(wanted) = wanted.map(str::trim) else { return Ok(all.start(here)) };
    let found: Vec<_> = match wanted {
        "last" => conversations(config, "", false).map(|one| one.id).take(1).collect(),
        _ => all
            .ids()
            .into_iter()
            .filter(|id| id.starts_with(wanted) || id.ends_with(wanted))
            .collect(),
    };
    let [id] = found.as_slice() else {
        let count = found.len();
        return Err(ConfigError(tr!(
            "`{wanted}` fits {count} conversations. `deskhand history` lists them.",
            wanted,
            count
        )));
    };
    let conversation = all.open(id).map_err(ConfigError)?;
    let there = &conversation.workspace;
    // A project that has been moved or renamed keeps its conversations.
    if *there != here.to_string_lossy() && std::path::Path::new(there).is_dir() {
        return Err(ConfigError(tr!(
            "{id} took place in {there}. Start Deskhand there.",
            id,
            there
        )));
    }
    Ok(conversation)
}
