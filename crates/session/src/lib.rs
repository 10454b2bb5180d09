//! A conversation with the agent, which any front end can drive.
//!
//! A front end submits an [`Op`] through a [`SessionHandle`], and hears of all that follows as [`Update`]s. It holds no
//! model, tool or conversation, and this crate prints nothing, so the chat, `run` and an editor differ only in how
//! they read and draw. The handle may be cloned to any thread, and operations and updates are plain data, so a web
//! server can relay them as well.
//!
//! A front end calls [`channel`], subscribes, opens a [`Session`], and polls [`Session::serve`] beside its own loop.

mod front_ends;
mod handle;
pub mod history;
mod mentions;
mod protocol;
mod queue;
pub mod rules;
pub mod servers;
mod session;
pub mod slash;
pub mod undo;

pub use handle::{PendingReply, SessionHandle, channel};
pub use protocol::{
    Attachment, Choice, Choices, Command, Message, Op, OpError, QuestionId, Reply, SkillCommand,
    Transcript, Update,
};
pub use queue::OpQueue;
pub use session::{Session, SessionOptions};
