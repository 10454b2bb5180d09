//! The result of one check.

use crate::Exit;
use crate::terminal::{GREEN, RED, YELLOW, print_status_line};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Ok,
    /// It works, with a limitation.
    Warning,
    Failed,
}

#[derive(Debug)]
pub(super) struct Check {
    /// What was checked.
    subject: String,
    status: Status,
    /// The observation, and for a failure the fix.
    detail: String,
}

impl Check {
    pub(super) fn new(subject: &str, result: Result<String, String>) -> Self {
        let status = if result.is_ok() { Status::Ok } else { Status::Failed };
        Self { subject: subject.into(), status, detail: result.unwrap_or_else(|problem| problem) }
    }

    pub(super) fn warning(subject: &str, detail: String) -> Self {
        Self { subject: subject.into(), status: Status::Warning, detail }
    }
}

/// Prints checks as they end, and remembers whether one has failed.
#[derive(Default)]
pub(super) struct Printer {
    has_failure: bool,
}

impl Printer {
    pub(super) fn print(&mut self, Check { subject, status, detail }: Check) {
        let (style, word) = match status {
            Status::Ok => (GREEN, "ok"),
            Status::Warning => (YELLOW, "note"),
            Status::Failed => (RED, "FAIL"),
        };
        print_status_line(style, word, &format!("{subject}: {detail}"));
        self.has_failure |= status == Status::Failed;
    }

    pub(super) fn exit(&self) -> Exit {
        if self.has_failure { Exit::Failed } else { Exit::Done }
    }
}
