//! What each mode runs unasked, and how the mode is chosen.

use crate::support::*;

fn write(path: &str) -> (&'static str, Value) {
    ("write", json!({"path": path, "content": "x"}))
}

#[test]
fn plan_only_reads_even_with_yes() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.txt", "one\ntwo\n");
    let calls = [
        read("src/a.txt"),
        shell("find src -type f | wc -l && sed -n 2p src/*.txt"),
        write("m"),
        shell("touch m"),
    ];
    let results = sandbox.results(
        &["--mode", "plan", "--yes"],
        &calls,
        "[safety]\nallow_commands = ['touch']",
    );
    results[0].holds("one");
    assert_eq!(results[1], "1\ntwo\n");
    results[2..].iter().for_each(|result| _ = result.holds("The mode is plan"));
    assert!(!sandbox.has("m"));
}

#[test]
fn auto_edits_the_workspace_but_not_what_starts_programs() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q; git config core.hooksPath .husky/_");
    let guarded = [
        "../home/m",
        ".git/hooks/pre-commit",
        ".husky/pre-commit",
        ".mcp.json",
        ".deskhand/config.toml",
    ];
    sandbox.results(
        &["--mode", "auto"],
        &[&[write("src/m")][..], &guarded.map(write)].concat(),
        "",
    );
    assert!(sandbox.has("src/m"));
    assert_eq!(guarded.iter().find(|path| sandbox.has(path)), None);
}

#[test]
fn with_no_sandbox_a_command_asks_in_auto() {
    let sandbox = Sandbox::new();
    for setting in ["sandbox = false", "only_paths = ['.']"] {
        let results = sandbox.results(
            &["--mode", "auto"],
            &[shell("touch m")],
            &format!("[safety]\n{setting}"),
        );
        results[0].holds("needs approval");
    }
}

#[test]
fn a_project_loosens_the_mode_only_once_it_is_trusted() {
    let sandbox = Sandbox::new();
    let writes = |users: &str, projects: &str, flags: &[&str]| {
        sandbox.write(".deskhand/config.toml", format!("[safety]\n{projects}"));
        sandbox.results(flags, &[write("m")], &format!("[safety]\n{users}"));
        std::fs::remove_file(sandbox.path("m")).is_ok()
    };
    assert!(writes("mode = 'auto'", "", &[]));
    assert!(!writes("mode = 'auto'", "mode = 'ask'", &[]));
    assert!(!writes("mode = 'plan'", "mode = 'ask'", &["--yes"]));
    assert!(writes("mode = 'plan'", "mode = 'plan'", &["--mode", "auto"]));
    assert!(!writes("", "mode = 'auto'", &[]));
    sandbox.run(&["trust"]).exits(0);
    assert!(writes("", "mode = 'auto'", &[]));
}

#[test]
fn a_scripts_command_still_asks_in_auto() {
    let sandbox = Sandbox::new();
    sandbox.save_script("mark", "", &["Mark it. [shell:touch m]"]);
    let run = ("script", json!({"action": "run", "name": "mark"}));
    sandbox.results(&["--mode", "auto"], &[run], "")[0].holds("needs approval");
    assert!(!sandbox.has("m"));
}
