//! Long tasks, small contexts and weak models.

use crate::support::*;

fn is_summary(request: &Request) -> bool {
    request.tools().is_empty()
}

#[test]
fn five_hundred_turns_fit_a_small_context_and_keep_their_goal() {
    let sandbox = Sandbox::new();
    sandbox.write("long.txt", "a line of some length, 一行字\n".repeat(2000));
    let mut turn = 0;
    let model = ScriptedModel::lenient(move |request| {
        turn += usize::from(!is_summary(request));
        let read = |offset: usize| {
            ("read", json!({"path": "long.txt", "offset": turn * 3 + offset, "limit": 40}))
        };
        match turn {
            _ if is_summary(request) => say("Lines were read."),
            1 => call(&[("plan", json!({"plan": "- [ ] Audit", "finding": "The port is 8431"}))]),
            500 => say("done"),
            _ => call(&[read(0), read(1), read(2)]),
        }
    })
    .unwrap();
    sandbox.use_model(&model, "chat", "context_tokens = 32000\n[agent]\nmax_iterations = 500");
    let events = sandbox.run(&["run", "--json", "Audit the 台账"]).exits(0).events();
    let requests: Vec<_> =
        model.requests().into_iter().filter(|request| !is_summary(request)).collect();
    assert_eq!(requests.len(), 500);
    // No tokeniser needs fewer than three bytes for a token of this text.
    assert!(requests.iter().all(|request| request.text().len() < 32_000 * 3));
    requests[499]
        .text()
        .holds("Audit the 台账")
        .holds("The port is 8431")
        .holds("- [ ] Audit")
        .holds("Lines were read.");
    let compactions = events.iter().filter(|event| event["type"] == "compacted").count();
    assert_eq!(requests.iter().filter(|request| !request.is_cached).count(), compactions);
    assert!((2..100).contains(&compactions), "{compactions}");
}

#[test]
fn a_summary_that_fails_costs_no_history() {
    let sandbox = Sandbox::new();
    let (mut turn, mut summaries) = (0, 0);
    let model = ScriptedModel::lenient(move |request| {
        if is_summary(request) {
            summaries += 1;
            return Turn::Fail(400, "No".into());
        }
        turn += 1;
        let plan = format!("Step {turn} of the audit. {}", "More words. ".repeat(200));
        if summaries > 0 { say("done") } else { call(&[("plan", json!({"plan": plan}))]) }
    })
    .unwrap();
    sandbox.use_model(&model, "chat", "context_tokens = 16000");
    sandbox.run(&["run", "Audit the 台账"]).exits(0);
    let last = model.requests().pop().unwrap().text();
    last.holds("Audit the 台账").holds("Step 1 of").holds("Step 2 of");
}

#[test]
fn an_overflow_compacts_and_retries_on_every_protocol() {
    for api in APIS {
        let sandbox = Sandbox::new();
        let mut turn = 0;
        let model = ScriptedModel::lenient(move |request| {
            if request.text().len() > 40_000 {
                return Turn::Fail(400, "This model's maximum context length is exceeded".into());
            }
            turn += usize::from(!is_summary(request));
            if turn > 12 || is_summary(request) {
                say("done")
            } else {
                call(&[shell(&format!("seq {turn} 1500"))])
            }
        })
        .unwrap();
        sandbox.use_model(&model, api, "");
        sandbox.run(&["run", "--yes", "count"]).exits(0).stderr.holds("Shortened");
        assert!(model.requests().iter().any(|request| request.text().len() > 40_000));
    }
}

#[test]
fn pictures_are_shrunk_and_old_ones_dropped() {
    let sandbox = Sandbox::new();
    image::RgbImage::new(2560, 90).save(sandbox.path("wide.PNG")).unwrap();
    let reads =
        (1..=25).map(|offset| call(&[("read", json!({"path": "wide.PNG", "offset": offset}))]));
    let model = lenient_model(reads.chain([say("done")]));
    sandbox.use_model(&model, "messages", "vision = true\ncontext_tokens = 200000");
    sandbox.run(&["run", "look"]).exits(0);
    let requests = model.requests();
    assert!(requests[1..].iter().all(|request| (1..=20).contains(&request.images)));
    let sent = requests[1]
        .body
        .pointer("/messages/2/content/0/content/1/source/data")
        .unwrap()
        .as_str()
        .unwrap();
    let sent = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, sent).unwrap();
    assert!(image::load_from_memory(&sent).unwrap().width() <= 2000);
}

#[test]
fn a_small_model_condenses_a_long_result_whose_original_stays() {
    let sandbox = Sandbox::new();
    let small = ScriptedModel::lenient(|_| say("It counts upwards.")).unwrap();
    let model = ScriptedModel::deciding(|request| match request.results.as_slice() {
        [] => call(&[shell("seq 3000")]),
        [short] => call(&[("search", json!({"pattern": "^2718$", "path": short.split("`read` ").nth(1).unwrap().split(' ').next()}))]),
        _ => say("done"),
    })
    .unwrap();
    sandbox.use_model(&model, "chat", &format!("[model.small]\nbase_url = '{}'\nmodel = 's'\n[agent]\nmodel = 'test'\nsmall_model = 'small'", small.url()));
    sandbox.run(&["run", "--yes", "count"]).exits(0);
    let results = model.requests().pop().unwrap().results;
    results[0].holds("It counts upwards.").lacks("2718\n");
    results[1].holds("2718");
}

#[test]
fn a_model_without_native_calls_is_probed_once_and_then_prompted() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::lenient(|request| match request.body["messages"].as_array().unwrap().len() {
        _ if !request.tools().is_empty() => Turn::Fail(400, "m does not support tools".into()),
        2 => say("<think>Or {\"name\": \"shell\", \"arguments\": {\"command\": \"touch wrong\"}}?</think>Here:\n```json\n{\"name\": \"shell\", \"arguments\": {\"command\": \"echo x >> made\"}}\n```"),
        _ => say("<think>fine</think>done"),
    })
    .unwrap();
    sandbox.use_model(&model, "chat", "tool_calls = 'auto'");
    (0..2)
        .for_each(|_| assert_eq!(sandbox.run(&["run", "--yes", "task"]).exits(0).stdout, "done\n"));
    assert_eq!((sandbox.read("made").as_str(), sandbox.has("wrong")), ("x\nx\n", false));
    assert_eq!(model.requests().iter().filter(|request| !request.tools().is_empty()).count(), 2);
}

#[test]
fn a_model_that_goes_in_circles_is_told_and_then_stopped() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::deciding(|_| call(&[shell("echo same")])).unwrap();
    sandbox.use_model(&model, "chat", "");
    sandbox
        .run(&["run", "--yes", "task"])
        .exits(1)
        .stderr
        .holds("kept repeating")
        .holds("--resume");
    let results = model.requests().pop().unwrap().results;
    results[0].lacks("same call");
    results.last().unwrap().holds("same call");
    assert!(results.len() < 10);
}

#[test]
fn ollamas_small_context_is_named_or_raised() {
    let (sandbox, model) = (Sandbox::new(), ScriptedModel::lenient(|_| say("done")).unwrap());
    let local = format!(
        "[model.local]\nbase_url = '{}'\nmodel = 'cramped'\ntool_calls = 'native'\n",
        model.url()
    );
    sandbox.configure(&local);
    sandbox
        .run(&["run", "task"])
        .exits(0)
        .stderr
        .holds("only 4096 tokens")
        .holds("OLLAMA_CONTEXT_LENGTH");
    sandbox.configure(&(local + "context_tokens = 32768"));
    sandbox.run(&["run", "task"]).exits(0).stderr.holds("has added");
    sandbox.run(&["run", "task"]).exits(0).stderr.lacks("Ollama");
    assert_eq!(model.requests().pop().unwrap().body["model"], "cramped:latest-deskhand-32768");
}
