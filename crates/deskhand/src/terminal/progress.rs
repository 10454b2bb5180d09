//! Prints a task's events in human-readable form.

use std::io::{IsTerminal, Write, stderr, stdout};
use std::sync::atomic::{AtomicBool, Ordering};

use deskhand_toolbox::{Code, Event, Outcome, abridge, tr};

use super::{
    BOLD, CYAN, DIM, PLAIN, RED, YELLOW, error, escape_controls, hint, paint, print_download,
    print_to_stderr, report, result, write_stderr,
};

const MAX_LINE_CHARS: usize = 200;
const MAX_ERROR_LINES: usize = 2;

pub struct Progress {
    /// Whether the model's text is printed as it streams. A reply is known to be the final answer only when
    /// it ends, so output to a file or a pipe waits until then.
    streams: bool,
    mid_line: AtomicBool,
    /// Whether a task is running. The model then reports a script's result, so the result is not printed.
    in_task: AtomicBool,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            streams: stdout().is_terminal() && stderr().is_terminal(),
            mid_line: AtomicBool::new(false),
            in_task: AtomicBool::new(false),
        }
    }

    pub fn show(&self, event: &Event) {
        match event {
            Event::Text { delta } if self.streams => {
                self.mid_line.store(!delta.ends_with('\n'), Ordering::Relaxed);
                let _ =
                    write!(stdout(), "{}", escape_controls(delta)).and_then(|()| stdout().flush());
            }
            Event::Text { .. } | Event::Reasoning { .. } => {}
            _ => {
                if self.mid_line.swap(false, Ordering::Relaxed) {
                    let _ = writeln!(stdout());
                }
                self.show_line(event);
            }
        }
    }

    fn show_line(&self, event: &Event) {
        match event {
            Event::TurnFinished { text, calls: 1.., .. } if !self.streams => {
                print_to_stderr("  ", PLAIN, text.trim())
            }
            Event::TaskStarted { .. } => self.in_task.store(true, Ordering::Relaxed),
            Event::Download { .. } => print_download(event),
            Event::ScriptFinished { .. } if self.in_task.load(Ordering::Relaxed) => {}
            Event::ScriptFinished { outcome: Outcome::Done, text } => report(text),
            Event::ScriptFinished { text, .. } => error(text),
            Event::TaskFinished { outcome, text, reason, turns, usage }
                if *outcome == Outcome::Done || reason.is_some() =>
            {
                if !self.streams {
                    result(text);
                }
                // A weak model may claim work that it never did.
                let calls = match turns {
                    1 => "1 model call and no tool call".into(),
                    turns => format!("{turns} model calls"),
                };
                let tokens = format!(
                    ", {} tokens in ({} cached), {} out",
                    usage.input, usage.cached, usage.output
                );
                hint(&(calls + if usage.input > 0 { &tokens } else { "" }));
                reason.iter().for_each(|reason| error(reason));
            }
            Event::TaskFinished { outcome, text, .. } => {
                // The terminal has just echoed ^C, or shows a question, on an unfinished line.
                if *outcome == Outcome::Stopped && stderr().is_terminal() {
                    print_to_stderr("", PLAIN, "\n");
                }
                error(text);
            }
            _ => write_stderr(&lines(event)),
        }
    }
}

/// The lines that every terminal front end shows for `event`, if any.
pub fn lines(event: &Event) -> String {
    let one_line = |text: &str| abridge(text.replace('\n', " ⏎ ").trim_end(), MAX_LINE_CHARS);
    match &event.clone().localized() {
        Event::CallStarted { tool, summary, .. } => {
            paint("", BOLD, &one_line(&format!("● {tool} {summary}")))
        }
        Event::Step { number, step, .. } => {
            paint("  ", PLAIN, &one_line(&format!("{number}. {step}")))
        }
        Event::CallFinished { ok: false, text, code, .. } => {
            // The rest of a refusal is advice for the model.
            let shown = text.lines().take(if *code == Some(Code::PolicyDenied) {
                1
            } else {
                MAX_ERROR_LINES
            });
            shown.map(|line| paint("  ", RED, &abridge(line, MAX_LINE_CHARS * 2))).collect()
        }
        Event::Plan { plan } => {
            let item = |(is_done, text)| {
                if is_done { paint("  ✓ ", DIM, text) } else { paint("  ○ ", CYAN, text) }
            };
            deskhand_agent::memory::plan_items(plan).map(item).collect()
        }
        &Event::ScriptRow { row, ended, total, seconds_left } => {
            paint("", BOLD, &row_heading(row, ended, total, seconds_left))
        }
        Event::ScriptStep { at, words, hint } => {
            // A step's words are shown with its first hint.
            let is_new = at
                .rsplit('/')
                .next()
                .and_then(|own| own.split_once('.'))
                .is_none_or(|(_, hint)| hint == "1");
            let parts = [is_new.then_some(words), hint.as_ref()].into_iter().flatten();
            paint(
                "  ",
                PLAIN,
                &one_line(
                    &parts.fold(format!("{at}."), |line, part| {
                        line.trim_end().to_owned() + " " + part
                    }),
                ),
            )
        }
        Event::ScriptStepFinished { ok: true, text, .. } => paint("     ", DIM, text),
        Event::Retry { reason, wait_ms } => {
            // The advice at its end is for when the last try has failed.
            let advice = [(reason.rfind("). "), ")"), (reason.rfind("）。"), "）")];
            let end = advice.into_iter().find_map(|(at, bracket)| Some(at? + bracket.len()));
            let cause = &reason[..end.unwrap_or(reason.len())];
            paint(
                "",
                DIM,
                &tr!(
                    "Trying again in {seconds} s: {cause}",
                    seconds = format!("{:.1}", *wait_ms as f64 / 1000.0),
                    cause
                ),
            )
        }
        Event::Compacted { from, to } => paint(
            "",
            DIM,
            &tr!("Shortened the conversation from about {from} to {to} tokens.", from, to),
        ),
        Event::Notice { text } => paint("", YELLOW, &text.replace('\n', "\n  ")),
        Event::Progress { text, .. } => paint("  ", DIM, text),
        _ => String::new(),
    }
}

/// The heading of a batch's next row, with a progress bar and the estimated time left.
fn row_heading(row: u64, ended: u64, total: u64, seconds_left: Option<u64>) -> String {
    const WIDTH: usize = 20;
    let bar = "#".repeat(ended as usize * WIDTH / total.max(1) as usize);
    let left = match seconds_left {
        None => String::new(),
        Some(seconds @ ..90) => tr!(", about {seconds} s left", seconds),
        Some(seconds) => tr!(", about {minutes} min left", minutes = seconds.div_ceil(60)),
    };
    tr!(
        "Row {row}  [{bar}] {ended} of {total}{left}",
        row,
        bar = format!("{bar:-<WIDTH$}"),
        ended,
        total,
        left
    )
}
