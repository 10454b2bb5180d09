//! `/rewind`: going back to an earlier message, with or without the files.

use deskhand_agent::RewindPoint;
use deskhand_toolbox::{abridge, tr};
use jiff::Timestamp;

use super::Session;
use super::agent::AgentState;
use crate::{Choice, Choices, Command, OpError, Reply, history, undo};

const LABEL_CHARS: usize = 200;

fn first_line(point: &RewindPoint) -> String {
    abridge(point.text.trim().lines().next().unwrap_or_default(), LABEL_CHARS)
}

fn failed(error: std::io::Error) -> OpError {
    OpError::Failed(tr!("Cannot rewind the conversation: {error}.", error))
}

impl Session {
    pub(super) fn list_rewind_points(&self) -> Result<Reply, OpError> {
        let points = self.agent.conversation.rewind_points().map_err(failed)?;
        let choice = |(index, point): (usize, &RewindPoint)| {
            let number = index + 1;
            let sent_at = point.sent_at.and_then(|time| Timestamp::try_from(time).ok());
            let time = sent_at.map(history::format_recent_time).unwrap_or_default();
            Choice::new(
                format!("{number}. {}", first_line(point)),
                time,
                Command::Rewind { number, with_files: None },
            )
        };
        let items: Vec<_> = points.iter().enumerate().rev().map(choice).collect();
        Ok(match items.is_empty() {
            true => Reply::Note(tr!("There is no message to go back to.")),
            false => {
                Reply::Choices(Choices { title: tr!("Go back to before which message?"), items })
            }
        })
    }

    pub(super) async fn rewind(
        &mut self,
        number: usize,
        with_files: Option<bool>,
    ) -> Result<Reply, OpError> {
        let AgentState { config, runtime, conversation, .. } = &mut self.agent;
        let points = conversation.rewind_points().map_err(failed)?;
        let point = points.get(number.wrapping_sub(1)).ok_or_else(|| {
            OpError::Invalid(tr!("There is no message {number}. /rewind lists them.", number))
        })?;
        let undos = match point.sent_at {
            Some(time) if with_files != Some(false) => {
                runtime.checkpoints.undos_since(time).await?
            }
            _ => 0,
        };
        let mut report = match (point.sent_at, with_files) {
            (_, Some(false)) => vec![tr!("The files stay as they are.")],
            (None, _) => vec![tr!(
                "The files stay as they are, since an older Deskhand stored this message. /undo takes them back, one task at a time."
            )],
            _ if undos == 0 => vec![tr!("Undo has no changes to files since then.")],
            (_, None) => return Ok(ask_about_files(number)),
            (Some(time), Some(true)) => {
                let undo = undo::undo_since(config, time, runtime.toolbox.user(), conversation);
                self.queue.interruptible(undo).await??
            }
        };
        let copy = conversation.rewind(point).map_err(failed)?;
        if !conversation.messages.is_empty() {
            // Without this remark, the model merely reads a file later than it should.
            let _ = conversation.remark(
                "The user went back to this point. Files may have changed since: read them again.",
            );
        }
        self.agent.forget_conversation();
        self.announce_conversation();
        report.push(tr!("Went back to before: {message}", message = first_line(point)));
        report.push(tr!("To return to the conversation as it was: /resume {copy}", copy));
        Ok(Reply::Rewound { message: point.text.clone(), report: report.join("\n") })
    }
}

fn ask_about_files(number: usize) -> Reply {
    let rewind = |with_files| Command::Rewind { number, with_files: Some(with_files) };
    Reply::Choices(Choices {
        title: tr!("Files have changed since. Take them back too?"),
        items: vec![
            Choice::new(
                tr!("The conversation and the files"),
                tr!("/redo puts them back"),
                rewind(true),
            ),
            Choice::new(tr!("Only the conversation"), "", rewind(false)),
        ],
    })
}
