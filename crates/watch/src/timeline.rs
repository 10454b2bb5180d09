//! Renders a trace as one page with no script.

use std::path::Path;

use deskhand_toolbox::trace::Entry;
use deskhand_toolbox::{Answer, Envelope, Event, Outcome, Tokens, abridge, tr};
use jiff::tz::TimeZone;
use maud::{Markup, html};

use crate::components::{diff, document, figure};
use crate::printable;

/// The title, totals and outcome of a trace.
#[derive(Default)]
struct Summary {
    title: String,
    model: String,
    usage: Tokens,
    steps: usize,
    outcome: Option<Outcome>,
}

impl Summary {
    fn add(&mut self, event: &Event) {
        match event {
            Event::TaskStarted { task, model, .. } => {
                (self.title, self.model, self.outcome) = (abridge(task, 200), model.clone(), None)
            }
            Event::TurnFinished { usage, .. } => self.usage += *usage,
            Event::TaskFinished { outcome, .. } => self.outcome = Some(*outcome),
            Event::ScriptFinished { outcome, .. } if self.model.is_empty() => {
                self.outcome = Some(*outcome)
            }
            _ => {}
        }
    }

    fn draw(&self) -> Markup {
        let (class, state) = match self.outcome {
            Some(Outcome::Done) => ("passed", tr!("Done")),
            Some(Outcome::Stopped) => ("faint", tr!("Stopped")),
            Some(_) => ("failed", tr!("Unfinished")),
            None => ("faint", tr!("Ended")),
        };
        let Tokens { cost, input, output, .. } = self.usage;
        html! {
            h1 { @if self.title.is_empty() { "Deskhand" } @else { (printable(&self.title)) } }
            p.facts {
                b class={ "pill " (class) } { (state) }
                @if !self.model.is_empty() { span { (self.model) } }
                @if input > 0 { span { (format!("{:.1}k tokens", input.saturating_add(output) as f64 / 1000.0)) } }
                @if let Some(cost) = cost { span { (tr!("cost {cost}", cost = format!("{cost:.3}"))) } }
                span { (tr!("desktop steps: {steps}", steps = self.steps)) }
            }
        }
    }
}

/// Renders the row for `entry`, whose pictures are in `folder`. Most events render as nothing.
fn row(entry: &Entry, folder: &Path) -> Markup {
    let words = |text: &str| html! { p { (printable(text.trim())) } };
    let folded = |label: &str, text: &str, is_open: bool| html! { details open[is_open] { summary { (label) } pre { (printable(text)) } } };
    let (class, content) = match &entry.envelope.event.clone().localized() {
        Event::TaskStarted { task: text, .. } | Event::Steered { text } => ("user", words(text)),
        Event::TurnFinished { text, calls: 1.., .. } if !text.trim().is_empty() => {
            ("said", words(text))
        }
        Event::Plan { plan } => ("inner", html! { pre { (printable(plan)) } }),
        Event::CallStarted { tool, summary, .. } => {
            ("call", html! { p { b { (tool) } " " (printable(summary)) } })
        }
        Event::ScriptRow { row, .. } => ("user", words(&tr!("Row {row}", row))),
        Event::ScriptStep { at, words, .. } => {
            ("call", html! { p { b { (at) } " " (printable(words)) } })
        }
        Event::Acted { step, ok, window, before, after } => (
            "inner",
            html! {
                p { code class=[(!ok).then_some("failed")] { (printable(&abridge(&step.to_string(), 300))) } " " small { (printable(window)) } }
                div.pictures {
                    @for (title, shot) in [(tr!("Before"), before), (tr!("After"), after)] {
                        @if let Some(shot) = shot { (figure(&title, &folder.join(Path::new(&shot.file).file_name().unwrap_or_default()), Some(shot))) }
                    }
                }
            },
        ),
        Event::FileChanged { path, diff: text, .. } => {
            ("inner", html! { p { code { (printable(path)) } } (diff(text)) })
        }
        Event::CallFinished { ok: true, text, elapsed_ms, .. } => {
            ("inner", folded(&tr!("Result, after {elapsed_ms} ms", elapsed_ms), text, false))
        }
        Event::CallFinished { text, .. } | Event::ScriptStepFinished { ok: false, text, .. } => {
            ("inner failure", folded(&tr!("Failed"), text, true))
        }
        Event::ScriptStepFinished { text, .. } if !text.is_empty() => ("inner faint", words(text)),
        Event::Question(question) => ("inner asked", words(&question.title)),
        Event::Answered { answer: Answer::No } => ("inner asked", words(&tr!("You said no."))),
        Event::Answered { .. } => ("inner asked", words(&tr!("You approved."))),
        Event::Notice { text } | Event::Retry { reason: text, .. } => ("inner faint", words(text)),
        Event::TaskFinished { outcome, text, .. } | Event::ScriptFinished { outcome, text } => {
            (if *outcome == Outcome::Done { "end" } else { "end failure" }, words(text))
        }
        _ => return html! {},
    };
    html! { li class=(class) { time { (entry.at.to_zoned_datetime(TimeZone::system()).strftime("%T")) } div { (content) } } }
}

/// Reduces `event` to what may be shared: its kind, its tool or verb, and its outcome. Any free text may quote the
/// screen, be it the task, the model's answer, a command or a diff.
fn redacted(event: Event) -> Option<Event> {
    let gap = || "…".to_owned();
    Some(match event {
        Event::TaskStarted { model, conversation, .. } => {
            Event::TaskStarted { task: gap(), model, conversation }
        }
        Event::TurnFinished { turn, calls, usage, .. } => {
            Event::TurnFinished { turn, text: String::new(), calls, usage }
        }
        Event::CallStarted { id, tool, kind, .. } => Event::CallStarted {
            id,
            tool,
            kind,
            summary: String::new(),
            arguments: Default::default(),
            operates: false,
            caller: Default::default(),
        },
        Event::Acted { step, ok, .. } => {
            let verb = step.to_string().split(' ').next().unwrap_or_default().to_owned();
            Event::Notice { text: if ok { verb } else { tr!("{verb} failed", verb) } }
        }
        Event::CallFinished { id, ok, images, code, delivery, elapsed_ms, .. } => {
            let text = code.map_or_else(gap, |code| code.to_string());
            Event::CallFinished {
                id,
                ok,
                text,
                images,
                code,
                delivery,
                elapsed_ms,
                details: Vec::new(),
            }
        }
        Event::ScriptStep { at, .. } => Event::ScriptStep { at, words: String::new(), hint: None },
        Event::ScriptStepFinished { at, ok, elapsed_ms, .. } => {
            Event::ScriptStepFinished { at, ok, text: gap(), elapsed_ms }
        }
        Event::ScriptFinished { outcome, .. } => {
            Event::ScriptFinished { outcome, text: format!("{outcome:?}") }
        }
        Event::TaskFinished { outcome, turns, usage, .. } => Event::TaskFinished {
            outcome,
            text: format!("{outcome:?}"),
            reason: None,
            turns,
            usage,
        },
        Event::ScriptRow { .. } | Event::Answered { .. } => event,
        _ => return None,
    })
}

/// Renders a trace as one HTML file, with the pictures in `folder`. `is_redacted` omits the pictures and all free text.
pub fn export(mut entries: Vec<Entry>, folder: &Path, is_redacted: bool) -> String {
    // Redacting turns steps into notices, so they are counted first.
    let steps =
        entries.iter().filter(|entry| matches!(entry.envelope.event, Event::Acted { .. })).count();
    if is_redacted {
        entries = entries
            .into_iter()
            .filter_map(|Entry { at, envelope }| {
                let event = redacted(envelope.event)?;
                Some(Entry { at, envelope: Envelope { event, ..envelope } })
            })
            .collect();
    }
    let mut summary = Summary { steps, ..Summary::default() };
    entries.iter().for_each(|entry| summary.add(&entry.envelope.event));
    document(
        "Deskhand trace",
        html! {
            header { div { (summary.draw()) } }
            main { ol.timeline { @for entry in &entries { (row(entry, folder)) } } }
        },
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_redacted_export_lacks_what_a_script_read() {
        let read = "balance = 8675309";
        let details = json!([{"type": "value", "name": "balance", "text": "8675309"}]);
        let events = [
            json!({"type": "call_started", "id": "c", "tool": "script", "summary": "", "arguments": {}}),
            json!({"type": "script_step_finished", "at": "1", "ok": false, "text": read, "elapsed_ms": 1}),
            json!({"type": "script_finished", "outcome": "done", "text": read}),
            json!({"type": "call_finished", "id": "c", "ok": true, "text": read, "images": 0, "elapsed_ms": 1, "details": details}),
        ];
        let entries = events.map(|event| Entry {
            at: jiff::Timestamp::UNIX_EPOCH,
            envelope: serde_json::from_value(event).unwrap(),
        });
        let [whole, bare] =
            [false, true].map(|redact| export(entries.to_vec(), Path::new(""), redact));
        assert!(whole.contains("8675309"));
        assert!(bare.contains("<b>script</b>") && !bare.contains("8675309"));
    }
}
