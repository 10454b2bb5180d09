//! A trace as a list that only grows, so that the live page and the exported one are the same.

use std::path::Path;

use deskhand_toolbox::trace::Entry;
use deskhand_toolbox::{Answer, Event, Events, Outcome, Tokens, abridge, tr, without_text};
use jiff::tz::TimeZone;
use maud::{Markup, html};

use crate::parts::{STILL, diff, document, figure};
use crate::printable;

/// What a trace comes to so far.
#[derive(Default)]
pub(crate) struct Summary {
    title: String,
    model: String,
    usage: Tokens,
    steps: usize,
    pub outcome: Option<Outcome>,
}

impl Summary {
    pub(crate) fn add(&mut self, event: &Event) {
        match event {
            Event::TaskStarted { task, model, .. } => {
                (self.title, self.model, self.outcome) = (abridge(task, 200), model.clone(), None)
            }
            Event::TurnFinished { usage, .. } => self.usage += *usage,
            Event::Acted { .. } => self.steps += 1,
            Event::TaskFinished { outcome, .. } => self.outcome = Some(*outcome),
            Event::ScriptFinished { outcome, .. } if self.model.is_empty() => {
                self.outcome = Some(*outcome)
            }
            _ => {}
        }
    }

    pub(crate) fn draw(&self, is_live: bool) -> Markup {
        let (class, state) = match self.outcome {
            Some(Outcome::Done) => ("passed", tr!("Done", "已完成")),
            Some(Outcome::Stopped) => ("faint", tr!("Stopped", "已停止")),
            Some(_) => ("failed", tr!("Unfinished", "未完成")),
            None if is_live => ("busy", tr!("Running", "运行中")),
            None => ("faint", tr!("Ended", "已结束")),
        };
        let Tokens { cost, input, output, .. } = self.usage;
        html! {
            h1 { @if self.title.is_empty() { "Deskhand" } @else { (printable(&self.title)) } }
            p.facts {
                b class={ "pill " (class) } { (state) }
                @if !self.model.is_empty() { span { (self.model) } }
                @if input > 0 { span { (format!("{:.1}k tokens", input.saturating_add(output) as f64 / 1000.0)) } }
                @if let Some(cost) = cost { span { (tr!("cost {cost:.3}", "费用 {cost:.3}")) } }
                span { (tr!("desktop steps: {}", "桌面步骤：{}", self.steps)) }
            }
        }
    }
}

/// The row for `entry`, whose pictures are in `folder`. Most events have none.
pub(crate) fn row(entry: &Entry, folder: &Path) -> Markup {
    let words = |text: &str| html! { p { (printable(text.trim())) } };
    let folded = |label: &str, text: &str, is_open: bool| html! { details open[is_open] { summary { (label) } pre { (printable(text)) } } };
    let (class, content) = match &entry.event {
        Event::TaskStarted { task: text, .. } | Event::Steered { text } => ("user", words(text)),
        Event::TurnFinished { text, calls: 1.., .. } if !text.trim().is_empty() => {
            ("said", words(text))
        }
        Event::Plan { plan } => ("inner", html! { pre { (printable(plan)) } }),
        Event::CallStarted { tool, summary, .. } => {
            ("call", html! { p { b { (tool) } " " (printable(summary)) } })
        }
        Event::ScriptRow { row } => ("user", words(&tr!("Row {row}", "第 {row} 行"))),
        Event::ScriptStep { at, words, .. } => {
            ("call", html! { p { b { (at) } " " (printable(words)) } })
        }
        Event::Acted { step, ok, window, before, after } => (
            "inner",
            html! {
                p { code class=[(!ok).then_some("failed")] { (printable(&abridge(&step.to_string(), 300))) } " " small { (printable(window)) } }
                div.pictures {
                    @for (title, shot) in [(tr!("Before", "之前"), before), (tr!("After", "之后"), after)] {
                        @if let Some(shot) = shot { (figure(&title, &folder.join(Path::new(&shot.file).file_name().unwrap_or_default()), Some(shot))) }
                    }
                }
            },
        ),
        Event::FileChanged { path, diff: text, .. } => {
            ("inner", html! { p { code { (printable(path)) } } (diff(text)) })
        }
        Event::CallFinished { ok: true, text, elapsed_ms, .. } => (
            "inner",
            folded(
                &tr!("Result, after {elapsed_ms} ms", "结果，用时 {elapsed_ms} 毫秒"),
                text,
                false,
            ),
        ),
        Event::CallFinished { text, .. } | Event::ScriptStepFinished { ok: false, text, .. } => {
            ("inner failure", folded(&tr!("Failed", "失败"), text, true))
        }
        Event::Question(question) => ("inner asked", words(&question.title)),
        Event::Answered { answer: Answer::No } => {
            ("inner asked", words(&tr!("You said no.", "你拒绝了。")))
        }
        Event::Answered { .. } => ("inner asked", words(&tr!("You approved.", "你批准了。"))),
        Event::Notice { text } | Event::Retry { reason: text, .. } => ("inner faint", words(text)),
        Event::TaskFinished { outcome, text, .. } | Event::ScriptFinished { outcome, text } => {
            (if *outcome == Outcome::Done { "end" } else { "end failure" }, words(text))
        }
        _ => return html! {},
    };
    html! { li class=(class) { time { (entry.at.to_zoned_datetime(TimeZone::system()).strftime("%T")) } div { (content) } } }
}

/// Takes the pictures and the typed text out of `entries`. What desktop calls returned goes too, since it repeats that text.
fn redact(entries: &mut [Entry]) {
    let (typed, mut on_desktop) = (Events::default(), false);
    for Entry { event, .. } in entries.iter_mut() {
        match event {
            Event::Acted { step, before, after, window, .. } => {
                let bare = without_text(step.clone());
                if bare != *step {
                    step.action
                        .text_mut()
                        .into_iter()
                        .flat_map(|text| text.lines())
                        .filter(|line| line.trim().len() > 2)
                        .for_each(|line| typed.conceal(line.trim()));
                }
                (*step, *before, *after, *window, on_desktop) =
                    (bare, None, None, String::new(), true);
            }
            Event::CallStarted { tool, .. } => {
                on_desktop = ["look", "screenshot"].contains(&tool.as_str())
            }
            Event::CallFinished { text, .. } | Event::ScriptStepFinished { text, .. }
                if on_desktop =>
            {
                *text = "…".into()
            }
            _ => {}
        }
    }
    entries.iter_mut().for_each(|entry| entry.event.mask(&typed));
}

/// A trace as one file. `is_redacted` leaves out the pictures, which are in `folder`, and the typed text.
pub fn export(mut entries: Vec<Entry>, folder: &Path, is_redacted: bool) -> String {
    if is_redacted {
        redact(&mut entries);
    }
    let mut summary = Summary::default();
    entries.iter().for_each(|entry| summary.add(&entry.event));
    document(
        "Deskhand trace",
        STILL,
        html! {
            header { div { (summary.draw(false)) } }
            main { ol.timeline { @for entry in &entries { (row(entry, folder)) } } }
        },
    )
}
