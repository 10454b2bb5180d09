//! `deskhand run`.

use std::time::Duration;

use deskhand_agent::{Agent, Limits};
use deskhand_host::{Host, Options, ToolSet};
use deskhand_toolbox::{Events, Outcome};

use crate::args::RunArgs;
use crate::signals::Stop;
use crate::terminal::{self, Progress, Prompt};
use crate::{Exit, Fatal};

const SLOW_MODE_PAUSE: Duration = Duration::from_secs(3);

pub async fn run(args: RunArgs, stop: &Stop) -> Result<Exit, Fatal> {
    let host = Host::load()?;
    let events = if args.json {
        Events::default().with(terminal::print_json)
    } else {
        let progress = Progress::new();
        Events::default().with(move |event| progress.show(event))
    };
    let options = |sees| Options {
        sees,
        sets: &[ToolSet::Code, ToolSet::Desktop, ToolSet::Servers],
        events: events.clone(),
        asker: Prompt::if_user_is_present(),
        assume_yes: args.yes,
        pause: if args.slow_mode { SLOW_MODE_PAUSE } else { Duration::ZERO },
    };
    let start = async {
        let (model, which) = host.model(args.model.as_deref()).await?;
        which.into_iter().for_each(|line| events.notice(line));
        let session = host.session(options(model.endpoint().vision)).await?;
        Ok((model, session))
    };
    let (model, session) = stop.or(start).await?;

    let settings = host.agent_settings();
    let limits = Limits {
        max_iterations: settings.max_iterations.get(),
        task_timeout: Duration::from_secs(settings.task_timeout.get().into()),
    };
    let agent = Agent::new(&model, &session.toolbox, session.workspace.root(), &session.notes);
    let outcome = agent.run(&args.task, limits, stop.requested()).await;
    session.close().await;
    Ok(match outcome {
        Outcome::Done => Exit::Done,
        Outcome::Failed | Outcome::Limit => Exit::Failed,
        Outcome::Misconfigured => Exit::Misconfigured,
        Outcome::Stopped => Exit::Stopped,
    })
}
