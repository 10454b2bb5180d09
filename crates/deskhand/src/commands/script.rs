//! `deskhand script`.

use std::path::Path;

use deskhand_config::{Config, ToolRuntime, ToolSet, download_script};
use deskhand_script::{
    Caller, Data, Draft, EFFECTS, Ending, MAX_SCRIPT_BYTES, Recording, Request, Scripts, Verdicts,
    Worker,
};
use deskhand_toolbox::{Answer, Call, Event, Outcome, Question, tr};
use url::Url;

use super::jobs;
use crate::args::{RuntimeArgs, ScriptCommand};
use crate::signals::ShutdownSignal;
use crate::{Exit, Fatal, terminal};

pub async fn script(command: ScriptCommand, stop: &ShutdownSignal) -> Result<Exit, Fatal> {
    let config = Config::load()?;
    let worker = match &command {
        ScriptCommand::Run(args) if args.as_worker => Some(Worker::connect().await?),
        _ => None,
    };
    let options = match (&command, &worker) {
        (ScriptCommand::Run(args), Some(worker)) => jobs::worker_options(&args.runtime, worker),
        (ScriptCommand::Run(args), _) if args.jobs.is_some() => args.runtime.options(&[]),
        (ScriptCommand::Run(args), _) if !args.dry_run => args.runtime.options(&[ToolSet::Desktop]),
        (ScriptCommand::Record { .. }, _) => RuntimeArgs::default().options(&[ToolSet::Desktop]),
        _ => RuntimeArgs::default().options(&[]),
    };
    let runtime = config.start_tools(options).await?;
    let exit = perform(command, worker, &config, &runtime, stop).await;
    runtime.close().await;
    exit
}

async fn perform(
    command: ScriptCommand,
    worker: Option<Worker>,
    config: &Config,
    runtime: &ToolRuntime,
    stop: &ShutdownSignal,
) -> Result<Exit, Fatal> {
    let (scripts, call) = (&*runtime.scripts, &runtime.toolbox.begin("script", EFFECTS));
    let library = &scripts.library;
    let report = match command {
        ScriptCommand::Run(args) if args.dry_run => {
            let request = args.into_request();
            stop.run_or_stop(async {
                Ok(scripts.dry_run(&request, table_of(&request)?, call).await?)
            })
            .await?
        }
        ScriptCommand::Review { input, stored, not_stored } => {
            let (request, verdicts) = (input.into_request(false), Verdicts { stored, not_stored });
            let review =
                async { Ok(scripts.review(&request, table_of(&request)?, &verdicts, call).await?) };
            return stop.run_or_stop(review).await.map(print_report);
        }
        ScriptCommand::Merge(input) => {
            let request = input.into_request(false);
            let merge = async { Ok(scripts.merge(&request, table_of(&request)?, call).await?) };
            return stop.run_or_stop(merge).await.map(print_report);
        }
        ScriptCommand::Run(args) if let (Some(count), None) = (args.jobs, &worker) => {
            let request = args.into_request();
            return jobs::run(count.into(), &request, table_of(&request)?, scripts, call, stop)
                .await;
        }
        ScriptCommand::Run(args) => {
            runtime.trace.set_title(&args.input.script);
            runtime.checkpoints.begin(&format!("script run {}", args.input.script), None);
            let exit = replay(args.into_request(), worker, scripts, call, stop).await;
            runtime.checkpoints.finish(runtime.toolbox.events()).await;
            return exit;
        }
        ScriptCommand::Check { scripts: names } => return Ok(check(&names, scripts, call).await),
        ScriptCommand::List => {
            let lines = library.list();
            if lines.is_empty() {
                call.toolbox().events().notice(
                    "No script is saved. `script record NAME` and `run --save-as NAME` make one.",
                );
                return Ok(Exit::Done);
            }
            lines.join("\n")
        }
        ScriptCommand::Show { script } => {
            terminal::result(&library.show(&script, Caller::User, call).await?);
            return Ok(Exit::Done);
        }
        ScriptCommand::Record { name, web } => {
            record(&name, web.as_deref(), scripts, call, stop).await?
        }
        ScriptCommand::Save { name, file } => {
            let draft = stop.run_or_stop(read_draft(file.as_deref(), config)).await?;
            library.check_draft(&name, &draft, call)?;
            library.save(&name, &draft, false, call).await?
        }
        ScriptCommand::Install { url, name, yes } => {
            stop.run_or_stop(install(&url, name, yes, scripts, call)).await?
        }
        ScriptCommand::Delete { name } => library.delete(&name)?,
    };
    terminal::report(&report);
    Ok(Exit::Done)
}

fn print_report((report, is_settled): (String, bool)) -> Exit {
    terminal::report(&report);
    if is_settled { Exit::Done } else { Exit::Failed }
}

fn table_of(request: &Request) -> Result<&Data, Fatal> {
    request
        .data
        .as_ref()
        .ok_or_else(|| Fatal(Exit::Misconfigured, "Name the batch's table with --data.".into()))
}

async fn replay(
    request: Request,
    worker: Option<Worker>,
    scripts: &Scripts,
    call: &Call<'_>,
    stop: &ShutdownSignal,
) -> Result<Exit, Fatal> {
    let prepare = async {
        Ok(match worker {
            Some(worker) => scripts.prepare_worker(request, worker, call).await?,
            None => scripts.prepare(request, Caller::User, call).await?,
        })
    };
    let mut job = stop.run_or_stop(prepare).await?;
    let ending = tokio::select! {
        ending = call.toolbox().stop_signal().run_until_triggered(scripts.advance(&mut job, call)) => ending.ok(),
        () = stop.requested() => None,
    };
    Ok(match ending {
        Some(Ending::Done(_)) => Exit::Done,
        Some(Ending::Failed(_) | Ending::Paused(_)) => Exit::Failed,
        None => {
            call.toolbox().events().emit(Event::ScriptFinished {
                outcome: Outcome::Stopped,
                text: job.stop_report(call),
            });
            Exit::Stopped
        }
    })
}

/// Records a script and saves it. Returns the report for the user.
async fn record(
    name: &str,
    page: Option<&str>,
    scripts: &Scripts,
    call: &Call<'_>,
    stop: &ShutdownSignal,
) -> Result<String, Fatal> {
    // A name that cannot be saved is refused before the user does the work.
    scripts.library.path_for(name)?;
    let draft = scripts
        .record(name, call, Recording { page, ..Recording::default() }, stop.requested())
        .await
        .map_err(|error| Fatal(Exit::Failed, error.message))?;
    let saved = scripts.library.save(name, &draft, false, call).await;
    // If saving fails, the script is printed, so that the recording is not lost.
    let saved = saved.inspect_err(|_| terminal::result(&draft.text))?;
    let workbook = draft.write_workbook(name, call).unwrap_or_else(|error| Some(error.message));
    Ok([draft.summary(), saved].into_iter().chain(workbook).collect::<Vec<_>>().join("\n"))
}

async fn check(names: &[String], scripts: &Scripts, call: &Call<'_>) -> Exit {
    let mut exit = Exit::Done;
    for name in names {
        terminal::report(&scripts.check(name, call).await.unwrap_or_else(|error| {
            exit = Exit::Failed;
            error.message
        }));
    }
    exit
}

async fn read_draft(file: Option<&Path>, config: &Config) -> Result<Draft, Fatal> {
    let last = config.project().last_task();
    match file {
        None if !last.exists() => Err(Fatal(
            Exit::Misconfigured,
            "The last task in this folder left no steps to save. Name a script's file.".into(),
        )),
        Some(file) if file == "-" => Ok(Draft::from_bytes(
            super::read_stdin(MAX_SCRIPT_BYTES as u64).await?,
            "Standard input",
        )?),
        file => Ok(Draft::read(file.unwrap_or(&last))?),
    }
}

async fn install(
    url: &Url,
    name: Option<String>,
    yes: bool,
    scripts: &Scripts,
    call: &Call<'_>,
) -> Result<String, Fatal> {
    let (library, draft) = (&scripts.library, download_script(url.as_str(), call.rules()).await?);
    let name = name.or_else(|| draft.own_name()).ok_or_else(|| {
        Fatal(Exit::Misconfigured, format!("{url} has no `name:` in its front matter. If it is a script's raw text, give --name."))
    })?;
    library.check_draft(&name, &draft, call)?;
    let path = library.path_for(&name)?;
    let (verb, title) = match path.exists() {
        true => ("replace", tr!("Replace {path} with this script?", path = path.display())),
        false => ("create", tr!("Create {path} with this script?", path = path.display())),
    };
    let question = Question::new(title, &draft.text);
    let answer = if yes { None } else { call.toolbox().user().ask(question).await };
    if answer.is_none() {
        terminal::result(&draft.text);
    }
    match answer {
        Some(Answer::No) => Err(Fatal(Exit::Failed, "Nothing was saved.".into())),
        None if !yes => Err(Fatal(
            Exit::Failed,
            format!(
                "Nothing was saved, since nobody is there to ask. Read it, then add --yes to {verb} {}.",
                path.display()
            ),
        )),
        _ => Ok(library.save(&name, &draft, false, call).await?),
    }
}
