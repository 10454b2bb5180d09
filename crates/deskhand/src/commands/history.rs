//! `deskhand history`, `undo` and `redo`.

use deskhand_code::undo::Direction;
use deskhand_config::Config;
use deskhand_session::history::{conversations, modified_at, summary_line};
use deskhand_session::undo;
use deskhand_toolbox::{Events, User, tr};

use crate::terminal::{self, Prompt};
use crate::{Exit, Fatal};

pub fn history(words: &str, anywhere: bool, as_json: bool) -> Result<Exit, Fatal> {
    let mut all = conversations(&Config::load()?, words, anywhere).peekable();
    if all.peek().is_none() && !as_json {
        terminal::hint(&match anywhere {
            true => tr!("No conversation was found."),
            false => tr!("No conversation was found in this folder. --all looks in every folder."),
        });
    }
    for listing in all {
        match (as_json, anywhere) {
            (true, _) => terminal::print_json(
                &serde_json::json!({"id": listing.id, "changed": modified_at(&listing), "workspace": listing.workspace, "text": listing.words}),
            ),
            (_, true) => {
                terminal::result(&format!("{}  ({})", summary_line(&listing), listing.workspace))
            }
            _ => terminal::result(&summary_line(&listing)),
        }
    }
    Ok(Exit::Done)
}

fn user() -> User {
    User::new(Prompt::if_user_is_present(), Events::default())
}

pub async fn undo_or_redo(direction: Direction, yes: bool) -> Result<Exit, Fatal> {
    terminal::report(&undo::undo_or_redo(&Config::load()?, direction, &user(), yes, None).await?);
    Ok(Exit::Done)
}

pub async fn forget(yes: bool) -> Result<Exit, Fatal> {
    terminal::report(&undo::forget_undone(&Config::load()?, &user(), yes).await?);
    Ok(Exit::Done)
}
