//! `deskhand run`.

use std::time::Duration;

use deskhand_agent::{Agent, Limits};
use deskhand_host::{Host, Options, Session, ToolSet, Unhinted};
use deskhand_script::{Draft, EFFECTS};
use deskhand_toolbox::Outcome;

use crate::args::RunArgs;
use crate::signals::Stop;
use crate::{Exit, Fatal};

const SETS: &[ToolSet] =
    &[ToolSet::Code, ToolSet::Desktop, ToolSet::Script(Unhinted::ToCaller), ToolSet::Servers];

pub async fn run(args: RunArgs, stop: &Stop) -> Result<Exit, Fatal> {
    let (host, options) = (stop.or(super::host_for_task()).await?, args.manner.options(SETS));
    let start = async {
        let (model, which) = host.model(args.model.as_deref()).await?;
        which.into_iter().for_each(|line| options.events.notice(line));
        let mut session =
            host.session(Options { sees: model.endpoint().vision, ..options }).await?;
        args.save_as.as_deref().map(|name| session.scripts.library.place(name)).transpose()?;
        session.meet_servers().await;
        Ok((model, session))
    };
    let (model, session) = stop.or(start).await?;

    let settings = host.agent_settings();
    let limits = Limits {
        max_iterations: settings.max_iterations.get(),
        task_timeout: Duration::from_secs(settings.task_timeout.get().into()),
    };
    let agent = Agent::new(&model, &session.toolbox, &session.notes);
    let outcome = agent.run(&args.task, limits, stop.requested()).await;
    let kept = keep_steps(&host, &session, args.save_as.as_deref(), outcome).await;
    session.close().await;
    kept.map(|()| match outcome {
        Outcome::Done => Exit::Done,
        Outcome::Failed | Outcome::Limit => Exit::Failed,
        Outcome::Misconfigured => Exit::Misconfigured,
        Outcome::Stopped => Exit::Stopped,
    })
}

/// Keeps the task's steps for `script save`, and saves them now if a `name` was given.
async fn keep_steps(
    host: &Host,
    session: &Session,
    name: Option<&str>,
    outcome: Outcome,
) -> Result<(), Fatal> {
    let (events, draft) = (session.toolbox.events(), session.scripts.draft());
    let stash = host.folders().last_task();
    Draft::unstash(&stash);
    if let Ok(draft) = &draft
        && let Err(error) = draft.stash(&stash)
    {
        events.notice(error.message);
    }
    match name {
        None => {}
        Some(name) if outcome == Outcome::Done => {
            let draft = draft.map_err(|error| Fatal(Exit::Failed, error.message))?;
            let call = session.toolbox.begin("save", EFFECTS);
            events.notice(session.scripts.library.save(name, &draft, false, &call).await?);
        }
        Some(name) => events.notice(format!("The task did not finish, so {name} was not saved. `deskhand script save` keeps the steps so far.")),
    }
    Ok(())
}
