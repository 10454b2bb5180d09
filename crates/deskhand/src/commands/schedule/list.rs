//! `deskhand schedule list` and `log`.

use deskhand_schedule::{Entry, Log, Schedule, ScheduleFolder, Scheduler, Store, local_time};
use deskhand_toolbox::tr;

use crate::{Exit, Fatal, terminal};

pub async fn list(store: &Store) -> Exit {
    let all = store.all();
    if all.is_empty() {
        terminal::hint(&tr!(
            "Nothing is scheduled. `schedule add NAME --at 08:30` makes a schedule."
        ));
    }
    for folder in all {
        let lines = match folder.load() {
            Ok(Some(schedule)) => {
                let last = Log::of(&folder).entries().pop();
                let last = last.map(|entry| tr!("Last: {entry}", entry = heading(&entry)));
                let problem =
                    schedule.check_approval().await.err().map(|why| why.describe(&folder));
                summary(&folder, &schedule).into_iter().chain(last).chain(problem).collect()
            }
            Ok(None) => continue,
            Err(error) => vec![folder.name(), error.message],
        };
        terminal::report(&lines.join("\n").replace('\n', "\n  "));
    }
    Exit::Done
}

/// Says when a schedule runs, and whether anything keeps its scheduler from starting it.
pub fn summary(folder: &ScheduleFolder, schedule: &Schedule) -> Vec<String> {
    let (name, Schedule { trigger, scheduler, .. }) = (folder.name(), schedule);
    let lines = [
        Some(match scheduler {
            Scheduler::None => {
                tr!("{name}: {trigger}, if you have `schedule run --if-due` called", name, trigger)
            }
            _ => tr!("{name}: {trigger}, by {scheduler}", name, trigger, scheduler),
        }),
        Some(tr!("Folder: {folder}", folder = schedule.workspace.display())),
        schedule.next_run().map(|time| tr!("Next: {time}", time = local_time(time))),
    ];
    lines.into_iter().flatten().chain(schedule.warnings()).collect()
}

fn heading(entry: &Entry) -> String {
    let file = entry.file.as_deref().unwrap_or_default();
    format!("{}  {}  {file}", local_time(entry.time), entry.status.label()).trim_end().into()
}

pub fn format_entry(name: &str, entry: &Entry) -> String {
    format!("{name}  {}\n{}", heading(entry), entry.text).replace('\n', "\n  ")
}

pub fn log(store: &Store, name: Option<&str>, last: usize, json: bool) -> Result<Exit, Fatal> {
    let folders = match name {
        // The log outlasts its schedule.
        Some(name) if store.folder(name)?.0.is_dir() => vec![store.folder(name)?],
        Some(name) => vec![store.find(name)?],
        None => store.all(),
    };
    let entries = folders.iter().flat_map(|folder| {
        Log::of(folder).entries().into_iter().map(|entry| (folder.name(), entry))
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|(_, entry)| entry.time);
    if entries.is_empty() && !json {
        terminal::hint(&tr!("Nothing has run yet."));
    }
    for (name, entry) in &entries[entries.len().saturating_sub(last)..] {
        if json {
            let mut line = serde_json::json!(entry);
            line["schedule"] = name.as_str().into();
            terminal::print_json(&line);
        } else {
            terminal::report(&format_entry(name, entry));
        }
    }
    Ok(Exit::Done)
}
