//! `deskhand mcp serve`.

use deskhand_host::{Host, Options, Watching};
use deskhand_mcp::server::{Caller, Served, relay};
use deskhand_net::Door;
use deskhand_toolbox::{Approver, Events};

use crate::args::ServeArgs;
use crate::{Exit, Fatal, terminal};

pub async fn serve(host: &Host, args: &ServeArgs) -> Result<Exit, Fatal> {
    let options = Options {
        sets: &args.sets(),
        // Standard output is the protocol's.
        events: Events::default().with(terminal::print_news).with(relay),
        asker: Some(Box::new(Caller)),
        sees: true,
        assume_yes: args.yes,
        watching: if args.watch { Watching::Expected } else { Watching::Possible },
        ..Options::default()
    };
    let mut session = host.session(options).await?;
    session.meet_servers().await;
    let served = Served::new(session.toolbox.clone().approved_by(Approver::Host), &session.notes);
    let exit = match args.http {
        None => on_stdio(served).await,
        Some(port) => {
            let (token, source) = host.folders().token()?;
            let taken = |error| {
                Fatal(
                    Exit::Misconfigured,
                    format!("Cannot listen on port {port}: {error}. Choose another, or 0 for any."),
                )
            };
            let door = Door::open(port, token).await.map_err(taken)?;
            terminal::result(&format!("{}/mcp", door.url()));
            session.toolbox.events().notice(format!(
                "The bridge is at {0}/tools/NAME, and {0}/openapi.json describes it. The token is in {source}.",
                door.url()
            ));
            let routes = door.guard(served.routes());
            door.serve(routes)
                .await
                .map(|()| Exit::Done)
                .map_err(|error| Fatal(Exit::Failed, error.to_string()))
        }
    };
    session.close().await;
    exit
}

pub async fn on_stdio(served: Served) -> Result<Exit, Fatal> {
    let broken = |why| Fatal(Exit::Failed, format!("The MCP client broke off: {why}."));
    served.on_stdio().await.map(|()| Exit::Done).map_err(broken)
}
