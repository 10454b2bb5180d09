//! Beside two other coding agents, against a model that answers at once.

use std::process::Command;
use std::time::Instant;

use crate::support::*;
use crate::{median, milliseconds};

const CALLS: usize = 20;
const RUNS: usize = 9;
const TASK: &str = "Count to twenty";
const CODEX: &str =
    "peers/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex";

/// An agent's name, its shell call, and what sets it up and gives its command line.
type Agent =
    (&'static str, fn(&str) -> (&'static str, Value), fn(&Sandbox, &ScriptedModel) -> Vec<String>);

const AGENTS: [Agent; 3] = [
    ("Deskhand", shell, deskhand),
    (
        "Codex",
        |command| ("exec_command", json!({"cmd": command, "login": false})),
        |sandbox, model| codex(sandbox, model, "workspace-write", ""),
    ),
    ("pi", |command| ("bash", json!({"command": command})), pi),
];

fn deskhand(sandbox: &Sandbox, model: &ScriptedModel) -> Vec<String> {
    sandbox.use_model(model, "responses", "tool_calls = 'auto'");
    [DESKHAND, "run", "--mode", "auto", TASK].map(String::from).into()
}

fn codex(sandbox: &Sandbox, model: &ScriptedModel, policy: &str, more: &str) -> Vec<String> {
    let settings = format!(
        "model = 'm'\nmodel_provider = 'scripted'\napproval_policy = 'never'\ncheck_for_update_on_startup = false\nweb_search = 'disabled'\n\
         analytics.enabled = false\nfeedback.enabled = false\nfeatures = {{ plugins = false, apps = false }}\n\
         model_providers.scripted = {{ name = 'scripted', base_url = '{}', wire_api = 'responses' }}\n{more}",
        model.url()
    );
    sandbox.write("../home/.codex/config.toml", settings);
    [&installed(CODEX), "exec", "--json", "-s", policy, TASK].map(String::from).into()
}

fn pi(sandbox: &Sandbox, model: &ScriptedModel) -> Vec<String> {
    [pi_at(sandbox, &model.url(), json!({"id": "m"})), vec![TASK.into()]].concat()
}

/// Sets pi up for the model `m` at `url`, and returns its command line without the task.
pub fn pi_at(sandbox: &Sandbox, url: &str, model: Value) -> Vec<String> {
    let provider =
        json!({"baseUrl": url, "api": "openai-completions", "apiKey": KEY, "models": [model]});
    sandbox.write(
        "../home/.pi/agent/models.json",
        json!({"providers": {"scripted": provider}}).to_string(),
    );
    let program = installed("peers/node_modules/.bin/pi");
    [&program, "--offline", "--provider", "scripted", "--model", "m", "-p"].map(String::from).into()
}

fn timed(stage: &Stage, words: &[String]) -> Command {
    let mut command = stage.on_desktop("/usr/bin/time");
    command.args(["-f", "%M", "-o", "../peak"]).args(words);
    command
}

pub fn run() {
    let stages = AGENTS.map(|_| Stage::new());
    let mut samples = AGENTS.map(|_| Vec::new());
    for _ in 0..RUNS {
        for (((_, shell, set_up), stage), samples) in AGENTS.iter().zip(&stages).zip(&mut samples) {
            stage.sh("git init -q; rm -f count");
            let model = lenient_model(
                (1..=CALLS)
                    .map(|number| call(&[shell(&format!("echo {number} >> count"))]))
                    .chain([say("done")]),
            );
            let (mut command, start) = (timed(stage, &set_up(stage, &model)), Instant::now());
            let whole = milliseconds(|| _ = Ran::of(&mut command).exits(0));
            assert_eq!(stage.read("count").lines().count(), CALLS);
            let (first, peak) =
                (&model.requests()[0], stage.read("../peak").trim().parse::<f64>().unwrap());
            samples.push([
                (first.at - start).as_secs_f64() * 1000.0,
                whole,
                peak / 1024.0,
                first.text().len() as f64 / 1000.0,
            ]);
        }
    }
    println!(
        "| Agent | Launch to first request, ms | Whole task, ms | Peak memory, MiB | First request, kB |\n|---|---|---|---|---|"
    );
    for ((name, ..), samples) in AGENTS.iter().zip(samples) {
        let [launch, whole, peak, request] =
            std::array::from_fn(|at| median(samples.iter().map(|sample| sample[at]).collect()));
        println!("| {name} | {launch:.0} | {whole:.0} | {peak:.0} | {request:.1} |");
    }
}

/// The processor time of a long task against a short one. Each turn reads a line of a file.
pub fn turns() {
    let stage = Stage::new();
    stage.sh("seq 1000 > numbers");
    let seconds = |turns: usize| {
        let read = |line| call(&[("read", json!({"path": "numbers", "offset": line, "limit": 1}))]);
        let model = lenient_model((1..turns).map(read).chain([say("done")]));
        stage.use_model(
            &model,
            "chat",
            "context_tokens = 1000000\n[agent]\nmax_iterations = 1000\ntask_timeout = 3000",
        );
        let report = stage.sh(&format!(
            "bash -c \"TIMEFORMAT='%3U %3S'; time {DESKHAND} run Count &>../log\" 2>&1"
        ));
        report.split_whitespace().map(|part| part.parse::<f64>().unwrap()).sum::<f64>()
    };
    let [short, long] = [100, 1000].map(|turns| median((0..3).map(|_| seconds(turns)).collect()));
    println!(
        "100 turns take {short:.3} s, and 1,000 take {long:.3} s: {:.1} times as long.",
        long / short
    );
}

pub fn version() {
    let sandbox = Sandbox::new();
    let [own, codex] = [DESKHAND, &installed(CODEX)].map(|program| {
        let once =
            |_| milliseconds(|| _ = Ran::of(sandbox.program(program).arg("--version")).exits(0));
        median((0..101).map(once).collect())
    });
    println!("`--version` takes {own:.1} ms, and Codex's {codex:.1} ms.");
}

/// Codex writes a note with Deskhand's hands, set up by nothing but what `mcp entry` prints.
pub fn borrowed() {
    let stage = Stage::new();
    let model =
        lenient_model([call(&[("mcp__deskhand::act", note("note.txt", "你好").1)]), say("done")]);
    stage.sh("git init -q");
    let words = codex(
        &stage,
        &model,
        "danger-full-access",
        &stage.sh(&format!("{DESKHAND} mcp entry codex")),
    );
    let time = milliseconds(|| _ = Ran::of(&mut timed(&stage, &words)).exits(0));
    assert!(stage.has("note.txt"), "{:?}", model.requests().pop().unwrap().results);
    assert_eq!(stage.read("note.txt"), "你好");
    println!("Codex saved the note in {time:.0} ms.");
}
