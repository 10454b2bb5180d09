//! The live page. Its script asks for news a few times a second, and gets it as finished HTML.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use deskhand_net::Door;
use deskhand_toolbox::trace::{Entry, Traces};
use deskhand_toolbox::{Event, WATCH_TITLE, lock, tr};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::live::{Run, Status};
use crate::parts::{data_url, diff, document};
use crate::printable;
use crate::timeline::{Summary, row};

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'";
const MAX_ENTRIES: usize = 60;
/// How long a step's row waits for its pictures to be written.
const DEVELOPING: jiff::SignedDuration = jiff::SignedDuration::from_secs(3);

/// What the page shows.
pub struct Watch {
    traces: Traces,
    live: PathBuf,
    /// The one process whose runs are shown, if not all.
    only: Option<u32>,
    /// The trace last shown, how far it has been summed up, and that sum.
    followed: Mutex<(String, u64, Summary)>,
    /// Whether a page is open that has not yet been sent the end of the trace.
    is_behind: Mutex<Option<std::time::Instant>>,
}

#[derive(Deserialize)]
struct Wanted {
    run: Option<String>,
    trace: String,
    from: u64,
}

#[derive(Deserialize)]
struct Order {
    run: String,
    /// A question's number, and whether it is approved. With none, the order is to stop.
    answer: Option<(u64, bool)>,
}

impl Watch {
    /// Shows `traces`, and the runs in the folder `live`: those of the process `only`, or all.
    pub fn new(traces: Traces, live: PathBuf, only: Option<u32>) -> Arc<Self> {
        Arc::new(Self {
            traces,
            live,
            only,
            followed: Mutex::default(),
            is_behind: Mutex::default(),
        })
    }

    /// The page holds no data, and gets its token after the `#` of its address. All else is behind `door`.
    pub fn routes(self: &Arc<Self>, door: &Door) -> Router {
        let private = Router::new()
            .route("/news", post(news))
            .route("/order", post(order))
            .with_state(self.clone());
        let page = (
            [(header::X_FRAME_OPTIONS, "DENY"), (header::CACHE_CONTROL, "no-store")],
            Html(page()),
        );
        let script = ([(header::CONTENT_TYPE, "text/javascript")], include_str!("watch.js"));
        door.guard(private).route("/", get(page)).route("/watch.js", get(script))
    }

    /// Whether a page is open, and has not been sent how the work ended.
    pub fn owes_the_ending(&self) -> bool {
        lock(&self.is_behind).is_some_and(|asked| asked.elapsed().as_secs() < 2)
    }

    fn runs(&self) -> Vec<Run> {
        Run::all(&self.live)
            .into_iter()
            .filter(|run| self.only.is_none_or(|pid| run.id.ends_with(&format!("-{pid}"))))
            .collect()
    }

    fn is_developed(&self, trace: &str, entry: &Entry) -> bool {
        let Event::Acted { before, after, .. } = &entry.event else { return true };
        let is_old = jiff::Timestamp::now().duration_since(entry.at) > DEVELOPING;
        is_old
            || before
                .iter()
                .chain(after)
                .all(|shot| self.traces.place(trace).join(&shot.file).exists())
    }
}

fn page() -> String {
    document(
        WATCH_TITLE,
        POLICY,
        html! {
            header {
                div #summary aria-live="polite" { h1 { "Deskhand" } }
                button #stop.danger hidden { (tr!("Stop", "停止")) }
            }
            p #lost.faint hidden role="status" { (tr!("Deskhand has ended, or this address has lost its token.", "Deskhand 已结束，或地址里缺少令牌。")) }
            nav #runs {}
            main.live {
                ol #rows.timeline aria-label=(tr!("Steps", "步骤")) {}
                aside {
                    div #question aria-live="assertive" {}
                    img #screen hidden alt=(tr!("The screen now", "当前屏幕"));
                    div #servers {}
                }
            }
            script type="module" src="watch.js" {}
        },
    )
}

fn question(status: &Status) -> Markup {
    html! {
        @if let Some((number, question)) = &status.question {
            section.question {
                h2 { (printable(&question.title)) }
                @if question.detail.starts_with("@@") { (diff(&question.detail)) } @else if !question.detail.is_empty() { pre { (printable(&question.detail)) } }
                button.primary data-question=(number) value="yes" { (tr!("Approve", "批准")) }
                button data-question=(number) value="no" { (tr!("Deny", "拒绝")) }
            }
        }
    }
}

fn servers(status: &Status) -> Markup {
    html! {
        @for server in &status.servers {
            details.server data-name=(server.name) {
                summary { b class={ "pill " (server.ok.map_or("busy", |ok| if ok { "passed" } else { "failed" })) } { (server.name) } " " (printable(&server.state)) }
                pre { @if server.log.is_empty() { (tr!("It has logged nothing.", "没有日志。")) } @else { (printable(&server.log)) } }
            }
        }
    }
}

async fn news(State(watch): State<Arc<Watch>>, Json(wanted): Json<Wanted>) -> Json<Value> {
    let (runs, followed) = (watch.runs(), &mut *lock(&watch.followed));
    let chosen = runs.iter().find(|run| Some(&run.id) == wanted.run.as_ref());
    let run = chosen.or(runs.iter().find(|run| run.status.question.is_some())).or(runs.first());
    let last = || {
        if watch.only.is_some() {
            followed.0.clone()
        } else {
            watch.traces.ids().into_iter().next().unwrap_or_default()
        }
    };
    let trace = run.map_or_else(last, |run| run.status.trace.clone());
    if followed.0 != trace {
        *followed = (trace.clone(), 0, Summary::default());
    }
    for (entry, end) in watch.traces.read_on(&trace, followed.1).into_iter().flatten() {
        entry.iter().for_each(|entry| followed.2.add(&entry.event));
        followed.1 = end;
    }
    let (mut next, mut rows) = (if wanted.trace == trace { wanted.from } else { 0 }, String::new());
    let fresh = watch.traces.read_on(&trace, next).into_iter().flatten().take(MAX_ENTRIES);
    for (entry, end) in fresh.take_while(|(entry, _)| {
        entry.as_ref().is_none_or(|entry| watch.is_developed(&trace, entry))
    }) {
        rows.extend(entry.map(|entry| row(&entry, &watch.traces.place(&trace)).0));
        next = end;
    }
    *lock(&watch.is_behind) = (next < followed.1 || run.is_some()).then(std::time::Instant::now);
    let choices = html! {
        @for one in runs.iter().filter(|_| runs.len() > 1) {
            button data-run=(one.id) aria-pressed=(run.is_some_and(|run| run.id == one.id)) { (one.status.workspace) }
        }
    };
    let (idle, screen) = (Status::default(), run.and_then(Run::watch));
    let status = run.map_or(&idle, |run| &run.status);
    Json(json!({
        "run": run.map(|run| &run.id), "trace": trace, "next": next, "rows": rows, "screen": screen.as_deref().map(data_url),
        "parts": {"summary": followed.2.draw(run.is_some()).0, "runs": choices.0, "question": question(status).0, "servers": servers(status).0},
    }))
}

async fn order(State(watch): State<Arc<Watch>>, Json(order): Json<Order>) -> StatusCode {
    let run = watch.runs().into_iter().find(|run| run.id == order.run);
    match run.map(|run| {
        order
            .answer
            .map_or_else(|| run.stop(), |(number, is_approved)| run.answer(number, is_approved))
    }) {
        Some(Ok(())) => StatusCode::NO_CONTENT,
        _ => StatusCode::GONE,
    }
}
