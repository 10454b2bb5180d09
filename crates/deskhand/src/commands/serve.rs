//! `deskhand mcp serve`.

use std::time::Duration;

use deskhand_host::{Host, Options, ToolSet, Unhinted};
use deskhand_toolbox::Events;

use crate::args::ServeArgs;
use crate::signals::Stop;
use crate::{Exit, Fatal, terminal};

pub async fn serve(args: ServeArgs, stop: &Stop) -> Result<Exit, Fatal> {
    // Standard output is the protocol's, and standard input cannot carry a question.
    let events = Events::default().with(terminal::print_news);
    let options = Options {
        sets: &[ToolSet::Desktop, ToolSet::Script(Unhinted::ToModel)],
        events,
        sees: true,
        asker: None,
        assume_yes: args.yes,
        pause: Duration::ZERO,
    };
    let session = Host::load()?.session(options).await?;
    let served = deskhand_mcp::serve_stdio(session.toolbox, &session.notes, stop.requested()).await;
    served.map_err(|why| Fatal(Exit::Failed, format!("The MCP client broke off: {why}.")))?;
    Ok(if stop.is_requested() { Exit::Stopped } else { Exit::Done })
}
