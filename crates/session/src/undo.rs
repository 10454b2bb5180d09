//! `undo` and `redo`, and the confirmations that they ask for.

use std::time::SystemTime;

use deskhand_agent::Conversation;
use deskhand_code::undo::{Checkpoints, Conflict, Direction, Reversal, ReversalOutcome};
use deskhand_config::Config;
use deskhand_toolbox::{Answer, Code, Question, ToolError, User, tr};

fn failed(why: String) -> ToolError {
    ToolError::new(Code::ActionFailed, why)
}

/// Whether `user` agrees, or `None` if nobody is there to ask.
async fn agrees(user: &User, title: String, detail: &str) -> Option<bool> {
    Some(user.ask(Question::new(title, detail)).await? != Answer::No)
}

/// Asks about each kind of file that needs consent, and returns the kinds that have it.
async fn accepted_conflicts(reversal: &Reversal, user: &User) -> Result<Vec<Conflict>, ToolError> {
    let mut accepted = Vec::new();
    if let Some(files) = reversal.conflicts(Conflict::ChangedSince) {
        let title = tr!("These files have changed since. Replace them too?");
        let unasked = || {
            failed(tr!(
                "Nothing was done. These files have changed since, and nobody is there to ask; --yes replaces them:\n{files}",
                files
            ))
        };
        accepted.extend(
            agrees(user, title, &files)
                .await
                .ok_or_else(unasked)?
                .then_some(Conflict::ChangedSince),
        );
    }
    if let Some(files) = reversal.conflicts(Conflict::NotAttributed) {
        let title = tr!(
            "These files changed while the task ran, but may be someone else's work, or came from elsewhere. Take them back too?"
        );
        accepted.extend(
            (agrees(user, title, &files).await == Some(true)).then_some(Conflict::NotAttributed),
        );
    }
    Ok(accepted)
}

fn checkpoints(config: &Config) -> Result<Checkpoints, ToolError> {
    Ok(config.checkpoints(config.rules().map_err(|error| failed(error.0))?.into()))
}

/// Undoes the last task in this workspace, or redoes the last undo. Unless `assume_yes` is set, `user` is
/// asked about files that others may have changed. The report is an error if nothing or only a part was
/// done.
pub async fn undo_or_redo(
    config: &Config,
    direction: Direction,
    user: &User,
    assume_yes: bool,
    open: Option<&mut Conversation>,
) -> Result<String, ToolError> {
    let reversal = checkpoints(config)?.reversal(direction).await?;
    match reverse(config, reversal, direction, user, assume_yes, open).await? {
        None => Ok(tr!("Nothing was done.")),
        Some(reversed) if reversed.is_done => Ok(reversed.report),
        Some(reversed) => Err(failed(reversed.report)),
    }
}

/// Undoes every task that has changed a file since `time`, the last first, and returns their reports. They are an error
/// if a task could not be undone, or the user would not have it undone.
pub(crate) async fn undo_since(
    config: &Config,
    time: SystemTime,
    user: &User,
    open: &mut Conversation,
) -> Result<Vec<String>, ToolError> {
    let (checkpoints, mut reports) = (checkpoints(config)?, Vec::new());
    let mut left = checkpoints.undos_since(time).await?;
    while left > 0 {
        let reversal = checkpoints.reversal(Direction::Undo).await?;
        let has_files = reversal.has_files();
        let reversed =
            reverse(config, reversal, Direction::Undo, user, false, Some(&mut *open)).await?;
        reports.extend(reversed.filter(|_| has_files).map(|reversed| reversed.report));
        let before = std::mem::replace(&mut left, checkpoints.undos_since(time).await?);
        if left >= before {
            reports.push(tr!("Not all files went back, so the conversation stays as it is."));
            return Err(failed(reports.join("\n")));
        }
    }
    Ok(reports)
}

/// Applies `reversal`, with the consent that it needs, and tells its conversation. Returns `None` if the user declines.
async fn reverse(
    config: &Config,
    reversal: Reversal,
    direction: Direction,
    user: &User,
    assume_yes: bool,
    open: Option<&mut Conversation>,
) -> Result<Option<ReversalOutcome>, ToolError> {
    let id = reversal.conversation().to_owned();
    // A user in the chat expects to undo one of that conversation's tasks, so any other task needs confirmation.
    let title = tr!("That was not a task of this conversation. Go on?");
    if open.as_ref().is_some_and(|open| !open.is_or_copies(&id))
        && agrees(user, title, reversal.title()).await != Some(true)
    {
        return Ok(None);
    }
    let accepted = match assume_yes {
        true => vec![Conflict::ChangedSince, Conflict::NotAttributed],
        false => accepted_conflicts(&reversal, user).await?,
    };
    let reversed = reversal.apply(&accepted).await?;
    if reversed.has_changes && !id.is_empty() {
        let verb = format!("{direction:?}").to_lowercase();
        let remark = format!(
            "The user ran {verb}, so files are no longer as you left them.\n{}",
            reversed.report
        );
        // The files are restored even if the note to the model cannot be stored.
        let _ = match open.filter(|open| open.is_or_copies(&id)) {
            Some(open) => open.remark(&remark),
            None => config
                .folders()
                .conversations()
                .open(&id)
                .map_or(Ok(()), |mut stored| stored.remark(&remark)),
        };
    }
    Ok(Some(reversed))
}

/// Deletes the stored copies of files that undo and redo removed from this workspace, once `user` agrees.
pub async fn forget_undone(
    config: &Config,
    user: &User,
    assume_yes: bool,
) -> Result<String, ToolError> {
    let checkpoints = checkpoints(config)?;
    let tasks = checkpoints.only_copies().await?;
    if tasks.is_empty() {
        return Ok(tr!("Undo has removed no files here."));
    }
    let title = tr!(
        "The files that undo removed for these tasks may exist nowhere else. Drop them for good?"
    );
    if !assume_yes && agrees(user, title, &tasks).await != Some(true) {
        return Err(failed(tr!("Nothing was dropped. --yes drops the files of:\n{tasks}", tasks)));
    }
    checkpoints.forget_only_copies().await?;
    Ok(tr!("Dropped the files of:\n{tasks}", tasks))
}
