//! `fetch`, against servers on this machine.

use std::sync::{Arc, Mutex};

use crate::support::*;

const HTML: &str = "200 OK\r\ncontent-type: text/html";

fn fetch(url: impl AsRef<str>) -> (&'static str, Value) {
    ("fetch", json!({"url": url.as_ref()}))
}

fn redirect(to: &str) -> (&'static str, Vec<u8>) {
    (format!("302 Found\r\nlocation: {to}").leak(), Vec::new())
}

/// Serves `/to/URL` as a redirect and any other path as a page. Returns the address, and the paths that were asked for.
fn recording_site() -> (String, Arc<Mutex<Vec<String>>>) {
    let paths = Arc::<Mutex<Vec<String>>>::default();
    let seen = paths.clone();
    let url = serve(move |path| {
        seen.lock().unwrap().push(path.into());
        path.strip_prefix("/to/").map_or((HTML, "<p>heron".into()), redirect)
    });
    (url, paths)
}

#[test]
fn a_page_comes_as_markdown_in_its_own_encoding_and_a_fault_is_named() {
    let site = serve(|path| match path {
        "/old" => redirect("/docs/meta"),
        "/docs/meta" => {
            (HTML, b"<meta charset='gb2312'><h1>\xd6\xd0\xce\xc4</h1><a href=next>on</a>".into())
        }
        "/header" => ("200 OK\r\ncontent-type: text/html; charset=Big5", b"\xa4\xa4".into()),
        "/json" => ("200 OK\r\ncontent-type: application/json", r#"{"a": "<b>"}"#.into()),
        "/picture" => ("200 OK\r\ncontent-type: image/png", b"\x89PNG\0".into()),
        "/loop" => redirect("/loop"),
        "/file" => redirect("file:///a"),
        "/huge" => ("200 OK\r\ncontent-type: text/plain", "word ".repeat(1_100_000).into()),
        _ => ("404 Not Found\r\ncontent-type: text/html", "<p>No such page".into()),
    });
    let paths = ["old", "header", "json", "picture", "loop", "file", "huge", "none"];
    let results =
        Sandbox::new().results(YES, &paths.map(|path| fetch(format!("{site}/{path}"))), "");
    assert_eq!(
        results[0],
        format!("[Redirected to {site}/docs/meta]\n# 中文\n\n[on]({site}/docs/next)")
    );
    assert_eq!(results[1..3], ["中", r#"{"a": "<b>"}"#]);
    results[3].holds("is not text (image/png)");
    results[4].holds("redirects again and again");
    results[5].holds("no web address");
    results[6].holds("Only the first 5 MiB").holds("For the rest");
    results[7].holds("answered 404 Not Found.\nNo such page");
}

#[test]
fn a_long_page_is_read_on_from_a_file() {
    let page: String = (1..=3000).map(|number| format!("<li>Item {number}")).collect();
    let site = serve(move |_| (HTML, format!("<ul>{page}</ul>").into()));
    let model = ScriptedModel::deciding(move |request| match request.results.as_slice() {
        [] => call(&[fetch(&site)]),
        [start] => {
            let path = start.split(' ').find(|word| word.ends_with(".txt"));
            let offset: usize =
                start.trim_end_matches(".]").rsplit(' ').next().unwrap().parse().unwrap();
            start.holds(&format!("- Item {}\n[Lines 1-", offset - 1));
            call(&[("read", json!({"path": path, "offset": offset, "limit": 1, "numbers": true}))])
        }
        _ => say("done"),
    })
    .unwrap();
    let sandbox = Sandbox::new();
    sandbox.use_model(&model, "chat", "[safety]\nallow_hosts = ['127.0.0.1']");
    sandbox.run(&["run", "task"]).exits(0);
    let next = &model.requests()[2].results[1];
    let (number, line) = next.split_once('\t').unwrap();
    assert!(line.starts_with(&format!("- Item {number}\n")), "{next}");
}

#[test]
fn no_request_reaches_a_host_that_is_refused_or_not_approved_or_carries_a_secret() {
    let (sandbox, (first, at_first), (second, at_second)) =
        (Sandbox::new(), recording_site(), recording_site());
    let by_name = second.replace("127.0.0.1", "localhost");
    let onward = |to: &str| fetch(format!("{first}/to/{to}"));

    sandbox.results(&["--mode", "auto"], &[fetch(&second)], "")[0]
        .holds("needs approval")
        .holds("allow_hosts");
    let only_first = format!("[safety]\nallow_hosts = ['{}']", first.trim_start_matches("http://"));
    sandbox.results(&[], &[onward(&second)], &only_first)[0].holds("needs approval");
    for list in ["deny_hosts = ['localhost']", "only_hosts = ['127.0.0.1']"] {
        let disguised = fetch(by_name.replace("//", "//127.0.0.1'@"));
        let results =
            sandbox.results(YES, &[disguised, onward(&by_name)], &format!("[safety]\n{list}"));
        results.iter().for_each(|result| _ = result.holds("_hosts in the user's settings"));
    }
    assert_eq!(at_first.lock().unwrap().len(), 3);

    let keys = [KEY, &KEY.replace('-', "%2D"), "[secret]"]
        .map(|key| fetch(format!("{second}/?key={key}")));
    sandbox.results(YES, &keys, "").iter().for_each(|result| _ = result.holds("No secret is sent"));
    assert!(at_second.lock().unwrap().is_empty());
}

#[test]
fn always_covers_one_host_for_the_run() {
    let (sandbox, (first, at_first), (second, at_second)) =
        (Sandbox::new(), recording_site(), recording_site());
    let calls = [fetch(format!("{first}/a")), fetch(format!("{first}/to/{second}/b"))];
    let _model = sandbox.script(&calls, "");
    let mut terminal = sandbox.at_terminal(&["run", "task"]);
    for (url, answer) in [(format!("{first}/a"), "a"), (format!("{second}/b"), "n")] {
        terminal.exp_string("Fetch from ").unwrap();
        terminal.exp_string("[n] no").unwrap().holds(&url);
        terminal.send_line(answer).unwrap();
    }
    terminal.exp_eof().unwrap();
    assert_eq!((at_first.lock().unwrap().len(), at_second.lock().unwrap().len()), (2, 0));
}
