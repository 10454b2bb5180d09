//! What only Windows has: shims, drive letters, long paths, GBK, PowerShell and the double click.

use std::process::{Command, Stdio};

use deskhand_scripted_model::Turn;
use serde_json::{Value, json};

use super::{DESKHAND, User, ends, eventually};

/// Runs a task that makes `calls`, and returns what the model was told of each.
fn results<const N: usize>(user: &User, calls: [(&str, Value); N], more: &str) -> [String; N] {
    let calls = calls.map(|(tool, arguments)| (tool.into(), arguments));
    let model = user.use_model([Turn::Call(calls.into()), Turn::Say("done".into())], more);
    let path =
        format!("{};{}", user.folder.path().join("bin").display(), std::env::var("PATH").unwrap());
    ends(user.command(&["run", "--yes", "task"]).env("PATH", path).spawn().unwrap(), 0);
    model.requests().pop().unwrap().results.try_into().unwrap()
}

#[test]
#[ignore = "it runs with the tests that take over the desktop"]
fn a_server_starts_from_a_cmd_shim() {
    let user = User::new();
    let program = std::path::absolute(DESKHAND).unwrap();
    user.write("bin/shim.cmd", &format!("@\"{}\" mcp serve --tools %1\r\n", program.display()));
    user.write("a.txt", "through the shim");
    // The server has settings of its own, or it would start itself.
    let server = "[[mcp.servers]]\nname = 'inner'\ncommand = 'shim'\nargs = ['code']\nenv = { DESKHAND_HOME = 'inner' }";
    let [read] = results(&user, [("inner__read", json!({"path": "a.txt"}))], server);
    assert!(read.contains("through the shim"), "{read}");
}

#[test]
#[ignore = "it runs with the tests that take over the desktop"]
fn a_path_rule_holds_for_every_spelling() {
    let user = User::new();
    user.write("Keys/a.txt", "hidden");
    let (root, long) =
        (user.folder.path().display().to_string(), format!("{}b.txt", "a long name/".repeat(30)));
    let spellings = [
        "KEYS\\A.TXT".into(),
        format!("{}/keys/a.txt", root.to_lowercase()),
        format!("\\\\?\\{root}\\Keys\\a.txt"),
        "Keys.\\a.txt".into(),
    ];
    let rules = "[safety]\ndeny_paths = ['keys']";
    for told in results(&user, spellings.map(|path| ("read", json!({"path": path}))), rules) {
        assert!(told.contains("deny_paths"), "{told}");
    }
    let [told] = results(&user, [("write", json!({"path": long, "content": "far"}))], rules);
    assert_eq!(user.read(&long), "far", "{told}");
}

#[test]
#[ignore = "it runs with the tests that take over the desktop"]
fn what_cannot_be_done_names_the_way_round() {
    let user = User::new();
    assert!(ends(user.start(&["offscreen", "--", "notepad"]), 2).contains("Windows Sandbox"));
    let blocked = user.command(&["init"]).env("DESKHAND_HOME", "note.txt/home").spawn().unwrap();
    assert!(ends(blocked, 2).contains("DESKHAND_HOME"));
}

#[test]
#[ignore = "it takes over the desktop"]
fn twenty_rows_of_a_gbk_file_are_each_entered_once() {
    let user = User::new();
    let rows: Vec<_> = (1..=20).map(|number| format!("客户{number}号,{}.50", number * 7)).collect();
    let table = format!("姓名,金额\r\n{}\r\n", rows.join("\r\n"));
    let gbk = deskhand_toolbox::text::encoding_named("gbk").unwrap();
    std::fs::write(user.folder.path().join("三月 账单.csv"), gbk.encode(&table).0).unwrap();
    user.write(
        "home/scripts/录入.md",
        "---\nparams:\n  姓名: {}\n  金额: {}\n---\n## 开始前\n1. [open:记事本 note.txt]\n\
         ## Steps\n1. [key:mod+end] [type:;{{姓名}},{{金额}}] [commit:silent] [key:mod+s]\n",
    );
    let batch = ["script", "run", "录入", "--data", "三月 账单.csv", "--yes"];
    let (said, wanted) = (ends(user.start(&batch), 0), format!("old;{}", rows.join(";")));
    eventually(&said, || user.read("note.txt") == wanted);
    let again = ends(user.start(&batch), 0);
    assert_eq!(user.read("note.txt"), wanted, "{again}");
}

#[test]
#[ignore = "it runs with the tests that take over the desktop"]
fn the_first_request_is_small_and_names_the_shell() {
    let user = User::new();
    let model = user.use_model([Turn::Say("done".into())], "");
    ends(user.start(&["run", "task"]), 0);
    let request = model.requests()[0].body.to_string();
    assert!(request.contains("PowerShell 5.1") || request.contains("PowerShell 7"), "{request}");
    assert!(request.len() < 10_000, "{} bytes", request.len());
}

#[test]
#[ignore = "it runs with the tests that take over the desktop"]
fn a_script_with_chinese_gets_a_byte_order_mark() {
    let user = User::new();
    let edit = json!({"path": "b.ps1", "edits": [{"old": "hi", "new": "你好"}]});
    user.write("b.ps1", "'hi'");
    let told = results(
        &user,
        [("write", json!({"path": "a.ps1", "content": "'你好'"})), ("edit", edit)],
        "",
    );
    for name in ["a.ps1", "b.ps1"] {
        let stored = std::fs::read_to_string(user.folder.path().join(name)).unwrap();
        assert_eq!(stored, "\u{feff}'你好'", "{told:?}");
    }
}

/// The check of reading may fail, since Wine has no UI Automation.
#[test]
#[ignore = "it takes over the desktop"]
fn the_self_test_operates_its_window() {
    let output = User::new().command(&["doctor", "self"]).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(said.contains("ok    read:") || said.contains("UI Automation"), "{said}");
    for check in ["click", "set", "Chinese text", "dialog", "capture", "stop key"] {
        assert!(said.contains(&format!("ok    {check}:")), "{said}");
    }
}

/// `start` gives a program a console of its own, as Explorer does, and waits until that program has ended.
#[test]
#[ignore = "it takes over the desktop"]
fn a_double_click_opens_the_app_and_leaves_no_console() {
    let user = User::new();
    let (program, browser) =
        (std::path::absolute(DESKHAND).unwrap(), user.folder.path().join("browser.cmd"));
    user.write("browser.cmd", "@echo %* > \"%DESKHAND_HOME%\\opened.txt\"\r\n");
    user.write("home/config.toml", &format!("[web]\nbrowser = '{}'", browser.display()));
    let run = |line: String| {
        user.write("run.cmd", &format!("@{line}\r\n"));
        let mut command = Command::new("cmd");
        command.args(["/c", "run.cmd"]).current_dir(&user.folder);
        command.env("DESKHAND_HOME", user.folder.path().join("home"));
        // The app would keep a pipe open.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap()
    };

    assert!(run(format!("start \"\" /wait \"{}\"", program.display())).success());

    eventually("the start of the browser", || user.read("home/opened.txt").contains("--app="));
    let running: Value = serde_json::from_str(&user.read("home/app/address")).unwrap();
    let is_console =
        |window: &deskhand_platform::Window| window.title.to_lowercase().ends_with("deskhand.exe");
    eventually("the end of the console", || {
        !user.desktop.windows.list().unwrap().iter().any(is_console)
    });
    // In a console the same file prints, and is waited for. The app is still running, so it finds that.
    assert!(run(format!("\"{}\" app --no-open > said.txt", program.display())).success());
    let said = user.read("said.txt");
    run(format!("taskkill /f /pid {}", running["process"]));
    assert_eq!(said.trim(), running["address"].as_str().unwrap());
}

#[test]
#[ignore = "it needs the real PowerShell, which Wine lacks"]
fn powershell_speaks_utf8_and_reports_failure() {
    let commands = ["Write-Output '你好'", "cmd /c exit 3"];
    let [greeting, failure] =
        results(&User::new(), commands.map(|command| ("shell", json!({"command": command}))), "");
    assert!(greeting.contains("你好") && failure.contains('3'), "{greeting}\n{failure}");
}
