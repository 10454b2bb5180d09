//! One module for each command.

pub mod offscreen;
pub mod run;
pub mod script;
pub mod serve;
pub mod setup;
pub mod test;
pub mod ui;

use std::path::PathBuf;
use std::time::Duration;

use deskhand_host::{Options, ToolSet};
use deskhand_toolbox::Events;

use crate::args::Manner;
use crate::terminal::{self, Progress, Prompt};
use crate::{Exit, Fatal};

const SLOW_MODE_PAUSE: Duration = Duration::from_secs(3);

impl Manner {
    /// A session with `sets`, for a user at this terminal.
    fn options<'a>(&self, sets: &'a [ToolSet]) -> Options<'a> {
        let events = if self.json {
            Events::default().with(terminal::print_json)
        } else {
            let progress = Progress::new();
            Events::default().with(move |event| progress.show(event))
        };
        Options {
            sets,
            events,
            sees: false,
            asker: Prompt::if_user_is_present(),
            assume_yes: self.yes,
            pause: if self.slow_mode { SLOW_MODE_PAUSE } else { Duration::ZERO },
        }
    }
}

fn this_program() -> Result<PathBuf, Fatal> {
    std::env::current_exe()
        .map_err(|error| Fatal(Exit::Failed, format!("Cannot find this program's file: {error}.")))
}
