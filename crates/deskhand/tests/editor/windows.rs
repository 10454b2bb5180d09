//! What only Windows has: shims, drive letters, long paths and PowerShell.

use deskhand_scripted_model::Turn;
use serde_json::{Value, json};

use super::{DESKHAND, User, ends};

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
#[ignore = "it needs the real PowerShell, which Wine lacks"]
fn powershell_speaks_utf8_and_reports_failure() {
    let commands = ["Write-Output '你好'", "cmd /c exit 3"];
    let [greeting, failure] =
        results(&User::new(), commands.map(|command| ("shell", json!({"command": command}))), "");
    assert!(greeting.contains("你好") && failure.contains('3'), "{greeting}\n{failure}");
}
