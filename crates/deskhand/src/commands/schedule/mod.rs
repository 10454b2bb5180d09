//! `deskhand schedule`.

mod add;
mod flags;
mod list;
mod run;

use deskhand_config::Folders;
use deskhand_schedule::{RunMode, ScheduleFolder, Store};
use deskhand_toolbox::tr;

use crate::args::ScheduleCommand;
use crate::signals::ShutdownSignal;
use crate::{Exit, Fatal, terminal};

pub async fn schedule(command: ScheduleCommand, stop: &ShutdownSignal) -> Result<Exit, Fatal> {
    let store = || Ok::<_, Fatal>(Store::new(&Folders::find()?.schedules())?);
    match command {
        ScheduleCommand::Add(args) => stop.run_or_stop(add::add(args, &store()?)).await,
        ScheduleCommand::List => Ok(list::list(&store()?).await),
        ScheduleCommand::Log { name, last, json } => {
            list::log(&store()?, name.as_deref(), last, json)
        }
        ScheduleCommand::Remove { name } => stop.run_or_stop(remove(&store()?.find(&name)?)).await,
        ScheduleCommand::Run { name, if_due } => {
            let mode = if if_due { RunMode::IfDue } else { RunMode::Now };
            run::run(&store()?.find(&name)?, mode, stop).await
        }
        ScheduleCommand::Wake { folder } => run::wake(&ScheduleFolder(folder)),
    }
}

async fn remove(folder: &ScheduleFolder) -> Result<Exit, Fatal> {
    let errors = deskhand_schedule::remove(folder).await?;
    terminal::result(&tr!("Removed the schedule {name}.", name = folder.name()));
    if errors.is_empty() { Ok(Exit::Done) } else { Err(Fatal(Exit::Failed, errors.join("\n"))) }
}
