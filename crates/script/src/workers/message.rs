//! What a coordinator and its workers say to each other.

use deskhand_toolbox::Question;
use serde::{Deserialize, Serialize};

use crate::format::Values;
use crate::rows::RowEnd;

/// The first line that a worker gets.
#[derive(Serialize, Deserialize)]
pub(super) struct Greeting {
    /// The parameters that the rows give.
    pub columns: Vec<String>,
    /// Whether a user is there to answer questions.
    pub is_attended: bool,
}

/// A line from a worker. Each but a notice gets one line in reply.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// The reply is the next row, or null if the worker is to finish.
    Begin,
    /// The reply is null.
    End(RowEnd),
    /// The reply is null.
    Settle {
        row: u64,
        is_stored: bool,
        values: Values,
    },
    /// The reply is the answer, or null.
    Ask(Question),
    /// The reply is the text, or null.
    AskText {
        prompt: String,
        is_secret: bool,
    },
    Notice(String),
}
