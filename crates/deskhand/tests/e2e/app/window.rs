//! The app's own window on a desktop, and who may use it.

use std::process::Stdio;

use crate::support::*;

fn own_windows(stage: &Stage) -> usize {
    stage.sh("wmctrl -l; true").matches("Deskhand · ").count()
}

#[test]
fn a_double_click_opens_one_window_that_only_the_user_operates() {
    let stage = Stage::new();
    stage.configure(OFFLINE_BROWSER);
    let mut first = stage.on_desktop(DESKHAND).stdout(Stdio::piped()).spawn().unwrap();
    let address = first_line(&mut first);
    assert!(eventually(|| own_windows(&stage) == 1));
    let token = address.split_once('#').unwrap().1;
    assert!(stage.processes().iter().all(|(_, line)| !line.contains(token)));
    assert!(stage.has("../home/Deskhand"));

    let mut desktop = stage.client();
    desktop.act(&["open = Mousepad", "window = 500x300 at 760,400"]);
    let mut user = Recording::start(&stage, &mut desktop, "note");
    user.click("textfield").write("Hello");
    stage.sh("xdotool mousemove 500 60 click 1 key Tab && wmctrl -a Mousepad");
    user.stop().holds("[set:textfield").lacks("[click").lacks("[key").lacks("eskhand");

    desktop.act(&["focus = Mousepad"]);
    // The desktop entry starts the app again, which brings up the first window.
    stage.sh("gtk-launch deskhand >/dev/null 2>&1");
    let active = || stage.sh("xdotool getactivewindow getwindowname; true");
    assert!(eventually(|| active().starts_with("Deskhand · ")));
    assert_eq!(own_windows(&stage), 1);

    let attempts = [
        act("Press", &["focus = Deskhand ·", "key = enter"]),
        act("Open", &[&format!("open = web {address}"), "expect Past runs", "click Past runs"]),
    ];
    let model = stage.script(&attempts, OFFLINE_BROWSER);
    stage.on_desktop(DESKHAND).args(["run", "--yes", "task"]).output().unwrap();
    for result in model.requests().pop().unwrap().results {
        result.holds("POLICY_DENIED").holds("Deskhand's own window");
    }

    stage.sh("wmctrl -c 'Deskhand · '");
    assert!(eventually(|| first.try_wait().unwrap().is_some()));
    assert!(first.wait().unwrap().success());
}

#[test]
fn if_the_browser_fails_the_default_one_opens_the_page() {
    let sandbox = Sandbox::new();
    sandbox.configure("[web]\nbrowser = 'false'");
    sandbox.write("browser.sh", "curl --silent \"$1\" >opened.html");
    let mut command = sandbox.command(&["app"]);
    command.env("DISPLAY", "none").env("BROWSER", "sh browser.sh").stdout(Stdio::piped());
    let mut app = command.spawn().unwrap();
    let address = first_line(&mut app);
    sandbox.await_file("opened.html", |page| page.contains(&address));
    Ran::after(rustix::process::Signal::TERM, app).exits(0);
}

#[test]
fn the_agents_commands_get_no_address() {
    let sandbox = Sandbox::new();
    let calls = [
        shell(&format!("{DESKHAND} app --no-open")),
        shell("cat ../deskhand/app/address"),
        read("../deskhand/app/address"),
    ];
    let model = sandbox.script(&calls, "[agent]\nconfirm_actions = false");
    let app = App::start(&sandbox);
    app.drive("ask.mjs", "asks", &["Get the address", "done"]);
    let (results, token) =
        (model.requests().pop().unwrap().results, app.address.split_once('#').unwrap().1);
    results[0].holds("gives its address to no command");
    results.iter().for_each(|result| _ = result.lacks(token));
}
