//! What a user sees when the model's service misbehaves.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::support::*;

#[test]
fn a_wrong_key_is_named_and_not_repeated() {
    for api in APIS {
        let sandbox = Sandbox::new();
        let model =
            ScriptedModel::playing([Turn::Fail(401, format!("Incorrect key {KEY}"))]).unwrap();
        sandbox.use_model(&model, api, "");
        sandbox
            .run(&["run", "task"])
            .exits(2)
            .stderr
            .holds("rejected the key")
            .holds("Check api_key")
            .lacks(KEY);
        assert_eq!(model.requests().len(), 1);
    }
}

#[test]
fn an_unreachable_server_is_named() {
    let sandbox = Sandbox::new();
    // Nothing can listen on port 0.
    sandbox.configure(
        "[model.local]\nbase_url = 'http://127.0.0.1:0/v1'\nmodel = 'm'\nmax_retries = 0",
    );
    sandbox
        .run(&["run", "task"])
        .exits(1)
        .stderr
        .holds("m at http://127.0.0.1:0: cannot reach")
        .holds("base_url");
}

#[test]
fn a_wrong_path_is_a_fault_in_the_settings() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::playing([]).unwrap();
    sandbox.configure(&format!("[model.local]\nbase_url = '{}/wrong'\nmodel = 'm'", model.url()));
    sandbox.run(&["run", "task"]).exits(2).stderr.holds("Check model, base_url and api");
}

#[test]
fn passing_faults_are_retried_and_a_cut_call_never_runs() {
    for api in APIS {
        let sandbox = Sandbox::new();
        let append = call(&[shell("echo ran >> log")]);
        let turns = [
            Turn::Fail(429, "Slow down".into()),
            Turn::Fail(529, "Busy".into()),
            Turn::Cut(append.clone().into()),
            append,
            say("done"),
        ];
        sandbox.use_model(&ScriptedModel::playing(turns).unwrap(), api, "");
        let ran = sandbox.run(&["run", "--yes", "task"]).exits(0);
        assert_eq!(
            (sandbox.read("log").as_str(), ran.stderr.matches("Trying again").count()),
            ("ran\n", 3)
        );
    }
}

#[test]
fn a_stream_that_is_always_cut_fails_and_writes_nothing() {
    for api in APIS {
        let sandbox = Sandbox::new();
        let cut = |_: &Request| {
            Turn::Cut(call(&[("write", json!({"path": "half", "content": "text"}))]).into())
        };
        sandbox.use_model(&ScriptedModel::deciding(cut).unwrap(), api, "");
        let ran = sandbox.run(&["run", "--yes", "task"]).exits(1);
        ran.stderr
            .lines()
            .find(|line| line.starts_with("deskhand: "))
            .unwrap()
            .holds("the reply was cut off");
        assert!(ran.stdout.is_empty() && !sandbox.has("half"));
    }
}

#[test]
fn calls_in_a_reply_that_ran_out_of_tokens_do_not_run() {
    for api in APIS {
        let sandbox = Sandbox::new();
        let write = vec![("write".into(), json!({"path": "half", "content": "te"}))];
        let model = ScriptedModel::playing([Turn::Truncated(write), say("done")]).unwrap();
        sandbox.use_model(&model, api, "");
        sandbox.run(&["run", "--yes", "task"]).exits(1);
        model.requests()[1].results[0].holds("length limit");
        assert!(!sandbox.has("half"));
    }
}

#[test]
fn with_no_settings_a_running_ollama_is_used_and_named() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::playing([say("hello")]).unwrap();
    let ran = Ran::of(
        sandbox.command(&["run", "task"]).env("OLLAMA_HOST", model.url().trim_end_matches("/v1")),
    )
    .exits(0);
    ran.stderr.holds("uses scripted, through the Ollama on this machine");
    assert_eq!(ran.stdout, "hello\n");

    let ran = Ran::of(sandbox.command(&["run", "task"]).env("OLLAMA_HOST", "127.0.0.1:0")).exits(2);
    ran.stderr.holds("No model is set up").holds("ANTHROPIC_API_KEY");
}

#[test]
fn the_flag_then_the_setting_then_enabled_choose_the_model() {
    let sandbox = Sandbox::new();
    let model =
        ScriptedModel::deciding(|request| say(request.body["model"].as_str().unwrap())).unwrap();
    let section =
        |name: &str| format!("[model.{name}]\nbase_url = '{}'\nmodel = '{name}'\n", model.url());
    let sections = format!("{}{}enabled = true\n", section("openai"), section("second"));
    let answer = |flags: &[&str]| sandbox.run(&[&["run", "task"], flags].concat()).exits(0).stdout;

    sandbox.configure(&sections);
    assert_eq!(
        [answer(&[]), answer(&["--model", "openai"]), answer(&["--model", "other"])],
        ["second\n", "openai\n", "other\n"]
    );
    assert!(
        model.requests()[1].body["messages"].is_array(),
        "openai at another address speaks chat"
    );
    sandbox.configure(&format!("{sections}[agent]\nmodel = 'openai'"));
    assert_eq!(answer(&[]), "openai\n");
}

#[test]
fn a_gateway_s_key_goes_only_to_the_gateway() {
    for (maker, variable) in [
        ("OPENAI", "OPENAI_API_KEY"),
        ("ANTHROPIC", "ANTHROPIC_API_KEY"),
        ("ANTHROPIC", "ANTHROPIC_AUTH_TOKEN"),
    ] {
        let sandbox = Sandbox::new();
        let [gateway, other] = [(); 2].map(|()| ScriptedModel::lenient(|_| say("done")).unwrap());
        let run = || {
            Ran::of(
                sandbox
                    .command(&["run", "task"])
                    .env(variable, KEY)
                    .env(format!("{maker}_BASE_URL"), gateway.url()),
            )
        };
        run().exits(0);
        gateway.requests()[0].key.as_ref().unwrap().holds(KEY);
        let section = format!("[model.{}]\nbase_url = '{}'\n", maker.to_lowercase(), other.url());
        sandbox.configure(&format!("{section}api_key = '${{{variable}}}'"));
        run().exits(2).stderr.holds("that key is for");
        sandbox.configure(&section);
        run().exits(0);
        assert_eq!(other.requests()[0].key, None);
    }
}

#[test]
fn a_section_s_headers_and_body_go_with_each_request() {
    let (sandbox, model) = (Sandbox::new(), ScriptedModel::lenient(|_| say("done")).unwrap());
    let more = "headers = { Authorization = 'Bearer other-key' }\nbody = { enable_thinking = false }\nomit = ['stream_options']";
    sandbox.use_model(&model, "chat", more);
    sandbox.run(&["run", "task"]).exits(0);
    let Request { key, body, .. } = model.requests().remove(0);
    key.unwrap().holds("other-key");
    assert_eq!((&body["enable_thinking"], body.get("stream_options")), (&json!(false), None));
}

#[test]
fn a_service_that_stalls_or_throttles_is_asked_again() {
    let sandbox = Sandbox::new();
    let throttled = || Turn::Fail(429, "Slow down".into());
    let model = lenient_model([Turn::Hang, throttled(), say("done")]);
    sandbox.use_model(&model, "chat", "stall_timeout = 1");
    sandbox
        .run(&["run", "task"])
        .exits(0)
        .stderr
        .holds("nothing came for 1 s")
        .holds("Trying again in")
        .holds("at its limit");
}

#[test]
fn a_socks_proxy_is_asked_for_the_service_s_name() {
    let (sandbox, model) = (Sandbox::new(), ScriptedModel::lenient(|_| say("done")).unwrap());
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("socks5h://{}", proxy.local_addr().unwrap());
    let service = model.url().split('/').nth(2).unwrap().to_owned();
    let relay = std::thread::spawn(move || {
        let mut client = proxy.accept().unwrap().0;
        let mut answer = |bytes: &[u8]| {
            let mut asked = [0; 64];
            let length = client.read(&mut asked).unwrap();
            client.write_all(bytes).unwrap();
            String::from_utf8_lossy(&asked[..length]).into_owned()
        };
        answer(&[5, 0]);
        let asked = answer(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
        let service = TcpStream::connect(service).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| std::io::copy(&mut &service, &mut &client));
            std::io::copy(&mut &client, &mut &service).ok();
        });
        asked
    });
    sandbox.configure(
        "[model.far]\nbase_url = 'http://models.invalid/v1'\nmodel = 'm'\ntool_calls = 'native'",
    );
    let mut run = sandbox.command(&["run", "task"]);
    Ran::of(run.env("ALL_PROXY", address)).exits(0).stdout.holds("done");
    relay.join().unwrap().holds("models.invalid");
}
