//! `deskhand app`.

use crate::args::AppArgs;
use crate::signals::ShutdownSignal;
use crate::{Exit, Fatal, terminal};

pub async fn app(args: AppArgs, stop: &ShutdownSignal) -> Result<Exit, Fatal> {
    let options = deskhand_app::Options {
        port: args.port.unwrap_or(0),
        workspace: deskhand_config::Folders::workspace_for_app(false)?,
        opens_window: !args.no_open,
        print_address: terminal::result,
        print_hint: terminal::hint,
    };
    deskhand_app::run(options, stop.requested()).await?;
    Ok(Exit::Done)
}
