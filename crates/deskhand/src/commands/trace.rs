//! `deskhand trace`.

use deskhand_config::Config;
use deskhand_session::history::format_local_time;
use deskhand_toolbox::trace::Traces;
use deskhand_toolbox::{Event, abridge};

use crate::args::TraceArgs;
use crate::{Exit, Fatal, terminal};

const MAX_RESULT_LINES: usize = 6;

pub fn trace(args: &TraceArgs) -> Result<Exit, Fatal> {
    let config = Config::load()?;
    let (traces, here) = (config.traces(), config.project().root());
    let is_here = |id: &String| {
        traces.read(id).is_ok_and(|(heading, _)| heading.workspace == here.to_string_lossy())
    };
    if let Some(words) = &args.search {
        let found = traces.calls(Some(here)).filter_map(|(id, call)| {
            Some(format!("{id} {} {}", format_local_time(call.at, "%T"), call.find(words)?))
        });
        found.for_each(|lines| terminal::result(&lines));
        return Ok(Exit::Done);
    }
    if args.list {
        traces
            .ids()
            .into_iter()
            .filter(is_here)
            .for_each(|id| terminal::result(&format!("{id}  {}", title(&traces, &id))));
        return Ok(Exit::Done);
    }
    let fits = |id: &String| match args.id.as_deref() {
        None | Some("last") => is_here(id),
        Some(wanted) => id.starts_with(wanted) || id.ends_with(wanted),
    };
    let missing = || {
        Fatal(
            Exit::Misconfigured,
            "There is no such trace. `deskhand trace --list` shows those of this folder.".into(),
        )
    };
    let id = traces.ids().into_iter().find(fits).ok_or_else(missing)?;
    let (_, entries) = traces
        .read(&id)
        .map_err(|error| Fatal(Exit::Failed, format!("Cannot read the trace {id}: {error}.")))?;
    if let Some(file) = &args.export {
        let page = deskhand_watch::export(entries.collect(), &traces.folder_of(&id), args.redact);
        deskhand_toolbox::files::write_own(&here.join(file), page.as_bytes())?;
        terminal::result(&file.display().to_string());
        return Ok(Exit::Done);
    }
    for entry in entries {
        match args.json {
            true => terminal::print_json(&entry.to_json()),
            false => describe_event(&entry.envelope.event).into_iter().for_each(|text| {
                terminal::report(&format!(
                    "{}  {}",
                    format_local_time(entry.at, "%T"),
                    text.trim_end().replace('\n', "\n            ")
                ))
            }),
        }
    }
    Ok(Exit::Done)
}

fn title(traces: &Traces, id: &str) -> String {
    let first = traces.read(id).ok().and_then(|(_, mut entries)| {
        entries.find_map(|entry| describe_event(&entry.envelope.event))
    });
    abridge(first.unwrap_or_default().lines().next().unwrap_or_default(), 100)
}

fn describe_event(event: &Event) -> Option<String> {
    let start = |text: &str| {
        let mut lines: Vec<_> =
            text.lines().take(MAX_RESULT_LINES).map(|line| abridge(line, 200)).collect();
        lines.extend(
            text.lines()
                .count()
                .checked_sub(MAX_RESULT_LINES + 1)
                .map(|more| format!("({} more lines)", more + 1)),
        );
        lines.join("\n")
    };
    Some(match event {
        Event::TaskStarted { task, model, .. } => format!("Task for {model}: {task}"),
        Event::Steered { text } => format!("The user added: {text}"),
        Event::TurnFinished { text, calls: 1.., .. } if !text.trim().is_empty() => {
            format!("The model said: {}", text.trim())
        }
        Event::Plan { plan } => format!("Plan:\n{plan}"),
        Event::CallStarted { tool, summary, .. } => format!("● {tool} {summary}"),
        Event::Acted { step, ok, .. } => format!("  {step}{}", if *ok { "" } else { " (failed)" }),
        Event::ScriptRow { row, .. } => format!("Row {row}"),
        Event::ScriptStep { at, words, hint } => {
            format!("  {at}. {words} {}", hint.as_deref().unwrap_or_default())
        }
        Event::ScriptStepFinished { ok: true, text, .. } if !text.is_empty() => {
            format!("    {}", start(text))
        }
        Event::Question(question) => format!("  asked: {}", question.title),
        Event::Answered { answer } => format!("  answered: {answer:?}").to_lowercase(),
        Event::FileChanged { path, diff, .. } => format!("  changed {path}\n{}", start(diff)),
        Event::CallFinished { ok: true, text, .. } => format!("  ok: {}", start(text)),
        Event::CallFinished { text, .. } | Event::ScriptStepFinished { ok: false, text, .. } => {
            format!("  failed: {}", start(text))
        }
        Event::Compacted { from, to } => {
            format!("The conversation was shortened from {from} to {to} tokens.")
        }
        Event::Notice { text } | Event::Retry { reason: text, .. } => text.clone(),
        Event::TaskFinished { outcome, text, .. } | Event::ScriptFinished { outcome, text } => {
            format!("{outcome:?}: {text}")
        }
        _ => return None,
    })
}
