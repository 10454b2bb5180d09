//! The tool interface, and the checks that every tool call goes through.
//!
//! A capability is written once, as a [`Tool`]. The agent and the MCP server both reach it through [`Toolbox::call`],
//! which checks the arguments, reports [`Event`]s and truncates long output. Code with a side effect takes a
//! [`Permit`], which only the [`Gate`] grants. A tool asks for a permit for each resolved [`Effect`] as it runs,
//! because a batch learns its targets only then.
//!
//! A call is cancelled by dropping its future, so whatever a tool holds must clean up in `Drop`.

mod context_size;
mod detail;
mod diff;
mod digest;
pub mod effect;
mod error;
mod event;
pub mod files;
mod gate;
mod language;
mod names;
mod open_questions;
mod output;
mod patterns;
mod prompts;
mod question;
mod secrets;
mod seen_files;
mod shorten;
mod spool;
mod stop_signal;
pub mod text;
mod tool_kind;
mod toolbox;
pub mod trace;
mod user;

pub use detail::Detail;
pub use diff::diff_parts;
pub use digest::{digest, fingerprint};
pub use effect::{Change, Effect, EffectKind, Permit};
pub use error::{Code, Delivery, ToolError};
pub use event::{
    CallId, Envelope, Event, Events, Outcome, REDACTED, RowStatus, Shot, Tokens, without_text,
};
pub use files::Workspace;
pub use gate::{
    Approver, Footprint, Gate, Mode, NamedSecret, RememberedRules, Repository, Rule, RuleContext,
    Rules, Safety, has_plain_repository, may_hold_key, mentions,
};
pub use language::{language, localize, set_language, translate};
pub use names::portable_name;
pub use open_questions::{OpenQuestions, Response, ShowsQuestions, Wanted};
pub use output::{EMPTY_RESULT, Image, MAX_OUTPUT_BYTES, NO_OUTPUT, Output};
pub use patterns::Patterns;
pub use prompts::{Prompt, Prompts};
pub use question::{Answer, Decision, Question};
pub use secrets::{MASK, Secrets};
pub use seen_files::{Reading, SeenFiles};
pub use shorten::{abridge, one_line};
pub use spool::Spool;
pub use stop_signal::StopSignal;
pub use tool_kind::ToolKind;
pub use toolbox::{
    Call, CallReport, DynTool, EffectObserver, Hook, Spec, Tool, ToolProvider, Toolbox,
    parse_arguments, principal_of, schema_of,
};
pub use user::{Asker, User};

/// The start of the title of the app's window.
pub const APP_TITLE: &str = "Deskhand · ";

/// The title of the window that shows a private desktop, on which the app may be open.
pub const DESKTOP_TITLE: &str = "Deskhand private desktop";

/// Whether a window with this title shows the app or the watch page. Those are never operated, because they take the
/// user's approvals.
pub fn is_own_window(title: &str) -> bool {
    [APP_TITLE, DESKTOP_TITLE, "Deskhand watch"].iter().any(|start| title.starts_with(start))
}

/// Locks `mutex` and ignores poisoning. The data in Deskhand's mutexes stays valid after a panic.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
