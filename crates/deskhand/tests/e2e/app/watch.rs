//! The watch page and the exported trace.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::*;

const MARKUP: &str = "<img src=x onerror=alert(1)><b id=planted>";

#[test]
fn in_a_browser_the_page_follows_approves_and_stops() {
    let sandbox = Sandbox::new();
    let file = format!("{MARKUP}.txt");
    let calls = [
        act(
            "Write the note",
            &[&format!("open = mousepad '{file}'"), "set textfield = 机密的内容", "key = ctrl+s"],
        ),
        ("write", json!({"path": "approved.txt", "content": "<script>alert(2)</script>\n"})),
        shell("touch denied"),
        act("Wait", &["wait = 600"]),
    ];
    sandbox.script(
        &calls,
        &format!("price = {{ input = 100, output = 500 }}{}", server("everything", &everything())),
    );
    let mut task = sandbox.spawn(&["run", "--offscreen", "--watch", "Take a note"]);
    let mut lines = BufReader::new(task.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.find_map(|line| line.strip_prefix("Watch at ").map(String::from)).unwrap();

    drive(sandbox.program("node"), "watch.mjs", &[&address, "follows", MARKUP]);
    assert_eq!(
        (task.wait().unwrap().code(), sandbox.has("approved.txt"), sandbox.has("denied")),
        (Some(130), true, false)
    );

    sandbox.run(&["trace", "--export", "whole.html"]).exits(0);
    sandbox
        .read("whole.html")
        .holds("data:image/jpeg")
        .holds("class=\"target\"")
        .holds("机密的内容")
        .holds("&lt;img")
        .lacks("<script")
        .lacks(MARKUP);
    sandbox.run(&["trace", "--export", "bare.html", "--redact"]).exits(0);
    sandbox
        .read("bare.html")
        .holds("<b>act</b>")
        .lacks("Write the note")
        .lacks("data:image")
        .lacks("机密");
}

#[test]
fn watch_reaches_another_process_and_admits_no_web_page() {
    let sandbox = Sandbox::new();
    sandbox.script(&[shell("touch started; sleep 600")], "");
    let mut child =
        sandbox.command(&["watch"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (origin, token) = address.split_once("/#").unwrap();
    let page = Listening { child, port: origin.rsplit(':').next().unwrap().parse().unwrap() };
    let mut task = sandbox.spawn(&["run", "--yes", "task"]);
    let (bearer, mut live) = (format!("Authorization: Bearer {token}"), Value::Null);
    assert!(eventually(|| {
        live = page.curl("/api/live", &["-H", &bearer]).1["runs"][0].clone();
        let path = format!("/api/runs/{}/from/0", live["trace"].as_str().unwrap_or("none"));
        page.curl(&path, &["-H", &bearer]).1["entries"].to_string().contains("sleep 600")
    }));
    assert_eq!(page.curl("/api/quit", &["-H", &bearer, "--json", "{}"]).0, 404);

    let stop = format!("/api/live/{}/stop", live["id"].as_str().unwrap());
    let knocks: [(&[&str], u16); 5] = [
        (&["--json", "{}"], 401),
        (&["-H", &bearer, "-H", "Host: evil.example", "--json", "{}"], 403),
        (&["-H", &bearer, "-H", "Origin: http://evil.example", "--json", "{}"], 403),
        (&["-H", &bearer, "-H", "Content-Type: text/plain", "-d", "{}"], 415),
        (&["-H", "Connection: Upgrade", "-H", "Upgrade: websocket"], 401),
    ];
    knocks
        .into_iter()
        .for_each(|(flags, status)| assert_eq!(page.curl(&stop, flags).0, status, "{flags:?}"));
    assert!(task.try_wait().unwrap().is_none());
    assert_eq!(page.curl(&stop, &["-H", &bearer, "--json", "{}"]).0, 200);
    assert_eq!(task.wait().unwrap().code(), Some(130));
}
