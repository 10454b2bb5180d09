//! A scratch user with a workspace, and ways to run Deskhand as that user.

mod app;
mod apps;
mod client;
mod office;
mod page;
mod recording;
mod servers;
mod stage;
mod stock;
mod tmux;
mod web;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

pub use app::*;
pub use apps::*;
pub use client::Client;
pub use deskhand_scripted_model::{Request, ScriptedModel, Turn};
pub use office::*;
pub use page::Page;
pub use recording::Recording;
use rustix::process::{Pid, Signal};
pub use serde_json::{Value, json};
pub use servers::*;
pub use stage::Stage;
pub use stock::*;
use tempfile::TempDir;
pub use tmux::Tmux;
pub use web::*;

/// The program that Cargo has built, unless a release file is named.
pub const DESKHAND: &str = match option_env!("DESKHAND_PROGRAM") {
    Some(program) => program,
    None => env!("CARGO_BIN_EXE_deskhand"),
};
pub const APIS: [&str; 3] = ["chat", "responses", "messages"];
pub const KEY: &str = "sk-test-0123456789";
pub const YES: &[&str] = &["--yes"];
/// Far more than anything takes. It only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Sandbox {
    root: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self { root: TempDir::new().unwrap() };
        for folder in ["work", "home", "deskhand", "tmp"] {
            fs::create_dir(sandbox.root.path().join(folder)).unwrap();
        }
        // The machine may have other editors.
        let editor = "[Default Applications]\ntext/plain=org.xfce.mousepad.desktop\n";
        sandbox.write("../home/.config/mimeapps.list", editor);
        sandbox
    }

    /// A path in the workspace. `../deskhand` is Deskhand's own folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// Waits until an app has written a file that passes `test`.
    pub fn await_file(&self, name: &str, test: impl Fn(&str) -> bool) -> String {
        let read = || fs::read_to_string(self.path(name)).ok();
        assert!(eventually(|| read().is_some_and(|text| test(&text))), "{name} holds {:?}", read());
        self.read(name)
    }

    pub fn configure(&self, settings: &str) {
        self.write("../deskhand/config.toml", settings);
    }

    /// Points the settings at `model`. `more` continues its section, or starts others.
    pub fn use_model(&self, model: &ScriptedModel, api: &str, more: &str) {
        let url = model.url();
        let style = if more.contains("tool_calls") { "" } else { "tool_calls = 'native'" };
        self.configure(&format!(
            "[model.test]\napi = '{api}'\nbase_url = '{url}'\napi_key = '${{TEST_KEY}}'\nmodel = 'm'\n{style}\n{more}"
        ));
    }

    /// Puts a script with these steps, and this front matter, into the library.
    pub fn save_script(&self, name: &str, front: &str, steps: &[&str]) {
        let steps: String =
            steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}\n")).collect();
        self.write(&script_file(name), format!("---\n{front}\n---\n## Steps\n{steps}"));
    }

    /// Puts a `crontab` command into `~/bin`. It keeps its table in `~/crontab`, which starts as `table`.
    pub fn install_crontab(&self, table: &str) {
        let program = "#!/bin/sh\ncase $1 in\n  -l) cat ~/crontab ;;\n  -) cat >~/crontab ;;\nesac";
        self.write("../home/bin/crontab", program);
        self.write("../home/crontab", table);
        self.sh("chmod +x ~/bin/crontab");
    }

    /// Runs a shell command in the workspace, and returns what it printed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Ran::of(self.program("sh").args(["-ec", script])).exits(0).stdout
    }

    /// Every name, mode, link and byte in the workspace, those of `.git` included.
    pub fn state(&self) -> String {
        self.sh("find . -printf '%p %y %m %l\\n' | sort; find . -type f -exec md5sum {} + | sort")
    }

    /// All that was logged.
    pub fn log(&self) -> String {
        let files = fs::read_dir(self.path("../deskhand/logs")).unwrap();
        files
            .map(|file| {
                String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).into_owned()
            })
            .collect()
    }

    /// Sets up a model that makes `calls` in one turn, and then says "done".
    pub fn script(&self, calls: &[(&str, Value)], more: &str) -> ScriptedModel {
        let model = ScriptedModel::playing([call(calls), say("done")]).unwrap();
        self.use_model(&model, "chat", more);
        model
    }

    /// Runs a task that makes `calls`, and returns what the model was told of each.
    pub fn results(&self, flags: &[&str], calls: &[(&str, Value)], more: &str) -> Vec<String> {
        let model = self.script(calls, more);
        let ran = self.run(&[&["run", "task"], flags].concat());
        assert!(
            ran.status == Some(0) || ran.stderr.contains("counts as unfinished"),
            "{}",
            ran.stderr
        );
        model.requests().pop().unwrap().results
    }

    /// A program, as this user, with no display and none of the real user's keys.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env_clear().stdin(Stdio::null());
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("LANG", "C.UTF-8")
            .env("TEST_KEY", KEY);
        command
            .env("HOME", self.root.path().join("home"))
            .env("TMPDIR", self.root.path().join("tmp"));
        command
            .env("DESKHAND_HOME", self.root.path().join("deskhand"))
            .env("DESKHAND_OCR_FOLDER", repository().join("target/ocr"))
            // No test may find the machine's own Ollama.
            .env("OLLAMA_HOST", "127.0.0.1:0")
            .env("GSETTINGS_BACKEND", "memory");
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(DESKHAND);
        command.args(args);
        command
    }

    pub fn spawn(&self, args: &[&str]) -> Child {
        self.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// Runs Deskhand at a terminal.
    pub fn at_terminal(&self, args: &[&str]) -> rexpect::session::PtySession {
        let mut command = self.command(args);
        command.env("NO_COLOR", "1").stdin(Stdio::inherit());
        rexpect::session::spawn_command(command, Some(PATIENCE.as_millis() as u64)).unwrap()
    }

    /// The command lines of the living processes that were started as this user.
    pub fn processes(&self) -> Vec<(Pid, String)> {
        let mark = format!("HOME={}\0", self.root.path().join("home").display());
        let describe = |folder: PathBuf| {
            let text = |name| {
                Some(String::from_utf8_lossy(&fs::read(folder.join(name)).ok()?).into_owned())
            };
            let pid = Pid::from_raw(folder.file_name()?.to_str()?.parse().ok()?)?;
            // Chromium writes its title over its environment, but stays in the workspace.
            let is_here = fs::read_link(folder.join("cwd"))
                .is_ok_and(|cwd| cwd.starts_with(self.root.path()));
            // A process that is exiting has no command line any more.
            let command = text("cmdline").filter(|command| !command.is_empty())?;
            (is_here || text("environ")?.contains(&mark)).then(|| (pid, command.replace('\0', " ")))
        };
        fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|entry| describe(entry.path()))
            .collect()
    }

    #[track_caller]
    pub fn assert_nothing_is_left(&self) {
        assert_eq!(self.processes(), []);
        assert_eq!(
            fs::read_dir(self.path("../tmp"))
                .unwrap()
                .flatten()
                .map(|entry| entry.path())
                .collect::<Vec<_>>(),
            [] as [PathBuf; 0]
        );
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// Sends `signal` to a program that the test started, and waits for its end.
    pub fn after(signal: Signal, child: Child) -> Self {
        rustix::process::kill_process(Pid::from_child(&child), signal).unwrap();
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    pub fn events(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub trait Text: AsRef<str> {
    #[track_caller]
    fn holds(&self, part: &str) -> &Self {
        assert!(self.as_ref().contains(part), "{part:?} is not in:\n{}", self.as_ref());
        self
    }

    #[track_caller]
    fn lacks(&self, part: &str) -> &Self {
        assert!(!self.as_ref().contains(part), "{part:?} is in:\n{}", self.as_ref());
        self
    }
}

impl<T: AsRef<str> + ?Sized> Text for T {}

pub fn eventually(mut test: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !test() {
        if start.elapsed() > PATIENCE / 4 {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}

pub fn call(calls: &[(&str, Value)]) -> Turn {
    Turn::Call(
        calls.iter().map(|(name, arguments)| (name.to_string(), arguments.clone())).collect(),
    )
}

/// Plays `turns` in order, whatever becomes of the history.
pub fn lenient_model(turns: impl IntoIterator<Item = Turn>) -> ScriptedModel {
    let mut turns = turns.into_iter().collect::<Vec<_>>().into_iter();
    ScriptedModel::lenient(move |_| {
        turns.next().unwrap_or(Turn::Fail(400, "The script has ended.".into()))
    })
    .unwrap()
}

pub fn say(text: &str) -> Turn {
    Turn::Say(text.into())
}

pub fn read(path: &str) -> (&'static str, Value) {
    ("read", json!({"path": path}))
}

pub fn shell(command: &str) -> (&'static str, Value) {
    ("shell", json!({"command": command}))
}

/// Steps in short: `verb`, `verb target`, `verb = value` or `verb target = value`.
pub fn steps(lines: &[&str]) -> Value {
    let step = |line: &&str| {
        let (start, value) =
            line.split_once(" = ").map_or((*line, None), |(start, value)| (start, Some(value)));
        let (verb, on) = start.split_once(' ').map_or((start, None), |(verb, on)| (verb, Some(on)));
        json!({"do": verb.trim_end_matches('?'), "on": on, "value": value, "optional": verb.ends_with('?')})
    };
    lines.iter().map(step).collect()
}

pub fn act(intent: &str, lines: &[&str]) -> (&'static str, Value) {
    ("act", json!({"intent": intent, "steps": steps(lines)}))
}

/// Where a saved script is, from the workspace.
pub fn script_file(name: &str) -> String {
    format!("../deskhand/scripts/{name}.md")
}

pub fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// The call that writes `text` into `file` with Mousepad.
pub fn note(file: &str, text: &str) -> (&'static str, Value) {
    act(
        "Write a note",
        &[
            &format!("open = mousepad {file}"),
            &format!("set textfield = {text}"),
            "click File > Save",
        ],
    )
}
