//! The built program and the system's own text editor, on any system.
//!
//! These take over the desktop that they run on, so they are ignored unless asked for. `scripts/contract` asks.

#![expect(clippy::unwrap_used, reason = "a failed helper should fail its test")]

#[cfg(windows)]
mod windows;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use deskhand_platform::{Platform, Window};
use deskhand_scripted_model::{ScriptedModel, Turn};
use deskhand_step::Chord;
use serde_json::{Value, json};

const TEXT: &str = "你好，AI代理";
/// The program that Cargo has built, unless a release file is named.
const DESKHAND: &str = match option_env!("DESKHAND_PROGRAM") {
    Some(program) => program,
    None => env!("CARGO_BIN_EXE_deskhand"),
};

struct User {
    folder: tempfile::TempDir,
    desktop: Platform,
}

#[track_caller]
fn eventually(what: &str, mut test: impl FnMut() -> bool) {
    let start = Instant::now();
    while !test() {
        assert!(start.elapsed() < Duration::from_secs(60), "never seen: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
fn ends(child: Child, status: i32) -> String {
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{said}");
    said
}

fn note_steps() -> Value {
    json!({"intent": "写便条", "steps": [{"do": "open", "value": "记事本 note.txt"}, {"do": "set", "on": "textfield", "value": TEXT}, {"do": "key", "value": "mod+s"}]})
}

impl User {
    fn new() -> Self {
        let user = Self {
            folder: tempfile::Builder::new().prefix("我的 文档 ").tempdir().unwrap(),
            desktop: deskhand_platform::connect().unwrap(),
        };
        // Wine's desktop starts at its first use. Started by Deskhand, it would hold that one's pipes open.
        user.desktop.screen.bounds().unwrap();
        // With this mark, every Notepad saves UTF-8.
        user.write("note.txt", if cfg!(windows) { "\u{feff}old" } else { "old" });
        user
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| std::fs::write(path, text))
            .unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name))
            .unwrap_or_default()
            .replace('\u{feff}', "")
    }

    /// Does `work`, and waits for the editor to write the note. Notepad cannot start on a file that is being read.
    fn saving<T>(&self, work: impl FnOnce() -> T) -> T {
        let note = self.folder.path().join("note.txt");
        let written = || note.metadata().and_then(|about| about.modified()).ok();
        let before = written();
        let result = work();
        eventually("the start of the saving", || written() != before);
        result
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(DESKHAND);
        command
            .args(args)
            .current_dir(&self.folder)
            .env("DESKHAND_HOME", self.folder.path().join("home"));
        command.env("DESKHAND_OCR_FOLDER", std::path::absolute("../../target/ocr").unwrap());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn start(&self, args: &[&str]) -> Child {
        self.command(args).spawn().unwrap()
    }

    /// Points the settings at a model that plays `turns`. `more` starts other sections.
    fn use_model(&self, turns: impl IntoIterator<Item = Turn>, more: &str) -> ScriptedModel {
        let model = ScriptedModel::playing(turns.into_iter().collect::<Vec<_>>()).unwrap();
        self.write(
            "home/config.toml",
            &format!("[model.test]\nbase_url = '{}'\nmodel = 'm'\n{more}", model.url()),
        );
        model
    }

    fn replay(&self, hints: &str) -> Child {
        self.write("home/scripts/task.md", &format!("## Steps\n1. {hints}\n"));
        self.start(&["script", "run", "task", "--yes"])
    }

    fn editor(&self) -> Option<Window> {
        self.desktop
            .windows
            .list()
            .unwrap()
            .into_iter()
            .find(|window| window.title.contains("note"))
    }

    /// Plays the person at the keyboard.
    fn press(&self, chord: &str) {
        let keys = chord.parse::<Chord>().unwrap().keys();
        keys.iter()
            .map(|&key| (key, true))
            .chain(keys.iter().rev().map(|&key| (key, false)))
            .for_each(|(key, down)| self.desktop.input.key(key, down).unwrap());
    }

    /// Wayland lets no program hear keys.
    fn can_be_heard(&self) -> bool {
        self.desktop.listener.hotkeys(&[]).is_ok()
    }
}

impl Drop for User {
    fn drop(&mut self) {
        self.editor().into_iter().for_each(|window| _ = self.desktop.apps.kill(window.pid));
        eventually("the editor's end", || self.editor().is_none());
    }
}

#[test]
#[ignore = "it takes over the desktop"]
fn a_model_writes_the_note_and_undo_takes_it_back() {
    let (user, calls) = (
        User::new(),
        vec![
            ("act".into(), note_steps()),
            ("write".into(), json!({"path": "目录/b.txt", "content": "b"})),
        ],
    );
    let _model = user
        .use_model([Turn::Call(calls), Turn::Say("好了".into()), Turn::Say("again".into())], "");
    let run = |args: &[&str]| ends(user.start(args), 0);
    let said = run(&["run", "--yes", "写便条"]);
    assert_eq!(
        (user.read("note.txt").as_str(), user.read("目录/b.txt").as_str()),
        (TEXT, "b"),
        "{said}"
    );
    assert!(run(&["run", "--resume", "last"]).contains("again"));
    run(&["undo", "--yes"]);
    assert_eq!(user.read("note.txt") + &user.read("目录/b.txt"), "old");
}

#[test]
#[ignore = "it takes over the desktop"]
fn a_script_writes_the_note() {
    let user = User::new();
    ends(user.replay(&format!("[open:记事本 note.txt] [key:mod+a] [type:{TEXT}] [key:mod+s]")), 0);
    eventually("the note", || user.read("note.txt") == TEXT);
}

#[test]
#[ignore = "it takes over the desktop"]
fn an_mcp_client_writes_the_note() {
    let (user, hello) = (
        User::new(),
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    );
    let mut server = user.start(&["mcp", "serve"]);
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut send = |message: Value| writeln!(server.stdin.as_mut().unwrap(), "{message}").unwrap();
    send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}));
    replies.next();
    send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    send(
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "act", "arguments": note_steps()}}),
    );
    let reply = replies.next().unwrap().unwrap();
    ends(server, 0);
    eventually(&reply, || user.read("note.txt") == TEXT);
}

/// A double click on a word that OCR has found selects it.
#[test]
#[ignore = "it takes over the desktop"]
fn ocr_finds_a_word_in_a_moved_window() {
    let user = User::new();
    user.write("note.txt", "\n\n\n     Harbour\n\n\n     Mountain\n");
    user.write("home/config.toml", "[gui]\nscreenshot_backend = 'vision'");
    ends(user.replay("[open:记事本 note.txt] [window:700x500 at 260,140] [double_click:Mountain] [type:Valley] [key:mod+s]"), 0);
    eventually("the replaced word", || {
        user.read("note.txt").split_whitespace().eq(["Harbour", "Valley"])
    });
}

#[test]
#[ignore = "it takes over the desktop"]
fn a_replay_is_stopped() {
    let user = User::new();
    let replay = user.saving(|| {
        user.replay("[open:记事本 note.txt] [set:textfield = begun] [key:mod+s] [wait:600]")
    });
    eventually("the start", || user.read("note.txt") == "begun");
    match user.can_be_heard() {
        true => user.press("ctrl+shift+q"),
        false => _ = ends(user.start(&["stop"]), 0),
    }
    ends(replay, 130);
}

#[test]
#[ignore = "it takes over the desktop"]
fn a_recording_replays() {
    let user = User::new();
    ends(user.replay("[open:记事本 note.txt] [key:mod+a]"), 0);
    let mut recorder = user.start(&["script", "record", "recorded"]);
    if !user.can_be_heard() {
        return assert!(ends(recorder, 1).contains("--save-as"));
    }
    assert!(
        BufReader::new(recorder.stderr.as_mut().unwrap())
            .lines()
            .any(|line| line.unwrap().starts_with("Recording"))
    );
    user.saving(|| ["n", "e", "w", "mod+s"].into_iter().for_each(|key| user.press(key)));
    eventually("the note", || user.read("note.txt") == "new");
    user.press("ctrl+shift+q");
    let script = ends(recorder, 0);
    ends(user.replay("[set:textfield = other] [key:mod+s] [key:mod+a] [run:recorded]"), 0);
    eventually(&script, || user.read("note.txt") == "new");
}
