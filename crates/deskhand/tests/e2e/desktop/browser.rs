//! Chromium, which stands for Electron apps too. A page's effect is the form that it submits.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use crate::support::*;

/// Opens a form with this body. Returns the desktop, and each query that the form submits.
fn form(stage: &Stage, body: &str) -> (Client, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let (report, queries) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let _ = stream.write_all(b"HTTP/1.1 204 No Content\r\nconnection: close\r\n\r\n");
            if let Some(query) =
                head.first().and_then(|line| line.split(' ').nth(1)?.strip_prefix("/?"))
            {
                let _ = report.send(query.to_owned());
            }
        }
    });
    stage.write("page.html", format!("<!doctype html><meta charset=utf-8><title>Form</title><form action='http://{address}/'>{body}</form>"));
    // Chromium does not start as root with its sandbox on.
    let sandbox = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let quiet = "--no-first-run --disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync";
    let offline =
        "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --password-store=basic";
    let mut desktop = stage.client();
    desktop.act(&[
        &format!("open = chromium {sandbox} {quiet} {offline} page.html"),
        "expect webarea \"Form\"",
    ]);
    (desktop, queries)
}

#[test]
fn a_form_is_filled_and_its_password_is_never_read() {
    let stage = Stage::new();
    let (mut desktop, queries) = form(
        &stage,
        "<p>Total: <b>42</b> items<p><label>Name <input name=name id=who></label> <label>Secret <input type=password name=secret></label>
         <label><input type=checkbox name=agree> Agree</label> <label><input type=radio name=colour value=red> Red</label>
         <label>Dept <select name=dept><option>Sales<option value=rd>研发</select></label>
         <input type=range name=volume aria-label=Volume> <input type=number name=count aria-label=Count> <button>Go</button>",
    );
    let steps = [
        "set #who = 张 a",
        "set Secret = CANARY-91",
        "set Agree = on",
        "set Red = on",
        "set Dept = 研发",
        "set Volume = 70",
        "set Count = 9",
    ];
    desktop.act(&steps).lacks("CANARY");
    desktop
        .look(json!({}))
        .holds("statictext \"Total: 42 items\"")
        .holds("= \"•••••••••\" password")
        .lacks("CANARY");
    desktop.look(json!({"find": "CANARY"})).holds("No name or value");
    desktop.act(&["click Go"]);
    assert_eq!(
        queries.recv_timeout(PATIENCE).unwrap(),
        "name=%E5%BC%A0+a&secret=CANARY-91&agree=on&colour=red&dept=rd&volume=70&count=9"
    );
}

#[test]
fn row_900_of_1000_is_found_and_clicked() {
    let stage = Stage::new();
    let rows: String = (1..=1000)
        .map(|row| format!("<tr><td>Order {row}<td><button name=row value={row}>Open</button>"))
        .collect();
    let (mut desktop, queries) =
        form(&stage, &format!("<table><tr><th>Order<th>Action{rows}</table>"));
    desktop.look(json!({})).holds("more offscreen").lacks("Order 900");
    desktop
        .look(json!({"find": "Order 900"}))
        .holds("cell \"Order 900\"")
        .holds("button \"Open\"")
        .lacks("Order 901");
    desktop
        .look(json!({"root": "table"}))
        .holds("more lines are cut. Reach them with look's `find`");

    desktop.act(&["click row \"Order 900\" > button"]);
    assert_eq!(queries.recv_timeout(PATIENCE).unwrap(), "row=900");
    desktop.act(&["hover Order 500", "scroll webarea = down 5"]).holds("Order 51");
}

#[test]
fn a_button_that_opens_a_modal_dialog_is_pressed_once() {
    let stage = Stage::new();
    let (mut desktop, _) = form(
        &stage,
        "<input name=n aria-label=Count value=0><button type=button onclick='n.value++; alert(\"Counted\")'>Count up</button>",
    );
    desktop.act(&["click Count up", "expect Counted", "click OK", "expect Count = 1"]);
}
