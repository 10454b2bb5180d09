//! `script run --jobs`. Each job is this same command line again, in a process of its own.

use deskhand_config::{RuntimeOptions, ToolSet};
use deskhand_platform::HAS_PRIVATE_DESKTOPS;
use deskhand_script::{Data, Request, Scripts, Worker};
use deskhand_toolbox::{Call, Event, Events, Outcome};

use crate::args::RuntimeArgs;
use crate::signals::ShutdownSignal;
use crate::{Exit, Fatal, terminal};

pub(super) async fn run(
    count: usize,
    request: &Request,
    data: &Data,
    scripts: &Scripts,
    call: &Call<'_>,
    stop: &ShutdownSignal,
) -> Result<Exit, Fatal> {
    let mut coordinator =
        stop.run_or_stop(async { Ok(scripts.coordinate(request, data, call).await?) }).await?;
    let (program, needs_desktop) = (super::current_executable()?, coordinator.needs_desktop());
    if needs_desktop && !HAS_PRIVATE_DESKTOPS {
        let why =
            "--jobs needs private desktops, which only Linux has. Use --shard on several machines.";
        return Err(Fatal(Exit::Misconfigured, why.into()));
    }
    let command = || {
        let mut command = super::offscreen::command(&program, needs_desktop);
        let flags = std::env::args_os().skip_while(|word| word != "run").skip(1);
        command.args(["script", "run", "--as-worker"]).args(flags);
        command
    };
    super::offscreen::forward_stop_key(stop);
    tokio::select! {
        is_done = coordinator.run(count, command, call) => return Ok(if is_done? { Exit::Done } else { Exit::Failed }),
        () = stop.requested() => {}
        () = call.toolbox().stop_signal().triggered() => {}
    }
    let text = coordinator.stop(call).await;
    call.toolbox().events().emit(Event::ScriptFinished { outcome: Outcome::Stopped, text });
    Ok(Exit::Stopped)
}

/// The options of a job. It leaves the terminal to the process that started it, and prints only why it failed.
pub(super) fn worker_options(args: &RuntimeArgs, worker: &Worker) -> RuntimeOptions<'static> {
    let events = Events::default().with(|event| match event {
        Event::Notice { text } => Worker::notice(text),
        Event::ScriptFinished { outcome, text } if *outcome != Outcome::Done => {
            terminal::error(text)
        }
        Event::ScriptFinished { text, .. } if !text.is_empty() => Worker::notice(text),
        _ => {}
    });
    RuntimeOptions {
        events,
        asker: Some(Box::new(worker.clone())),
        ..args.options(&[ToolSet::Desktop])
    }
}
