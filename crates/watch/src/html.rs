//! The HTML report on a suite: one file, with its pictures embedded and no script.

use deskhand_toolbox::{Event, localize};
use maud::{Markup, html};

use crate::components::{document, figure};
use crate::{Case, Verdict, printable, seconds};

/// Renders `cases` as an HTML page.
pub fn html(cases: &[Case]) -> String {
    let passed = cases.iter().filter(|case| case.verdict() == Verdict::Passed).count();
    let title = localize(&format!("{passed} of {} scripts passed", cases.len()));
    document(
        &title,
        html! { header { h1 { (title) } } main { @for case in cases { (section(case)) } } },
    )
}

fn section(case: &Case) -> Markup {
    let (class, why) = match case.verdict() {
        Verdict::Passed => ("passed", None),
        Verdict::Failed(why) => ("failed", Some(why)),
        Verdict::Broken(why) => ("broken", Some(why)),
    };
    let log = case.whole_log();
    html! {
        details.case open[why.is_some()] {
            summary { b class={ "pill " (class) } { (class) } " " (case.name) " " small { (seconds(case.elapsed)) " s" } }
            @if let Some(why) = why { pre { (printable(&localize(why))) } }
            table {
                @for step in case.steps() {
                    @let (ok, text, milliseconds) = step.ending.unwrap_or_default();
                    tr class=[(!ok).then_some("failed")] {
                        td { (step.at) }
                        td { (step.words) " " code { (step.hint) } @if ok && !text.is_empty() { pre { (printable(text)) } } }
                        td { (milliseconds) " ms" }
                    }
                }
            }
            div.pictures {
                @for event in &case.events { @if let Event::Picture { title, path } = event { (figure(title, path, None)) } }
            }
            @if !log.is_empty() && why != Some(&log) { h2 { "Log" } pre { (printable(&log)) } }
        }
    }
}
