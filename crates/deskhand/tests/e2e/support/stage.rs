//! A private desktop that outlasts single commands, so that a test can set the scene on it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};

use super::{Client, DESKHAND, Ran, Sandbox, Value};

pub struct Stage {
    offscreen: Child,
    variables: Vec<(String, String)>,
    sandbox: Sandbox,
}

impl std::ops::Deref for Stage {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Stage {
    pub fn new() -> Self {
        Self::sized("1280x800")
    }

    pub fn sized(size: &str) -> Self {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(&[
            "offscreen",
            "--size",
            size,
            "--",
            "sh",
            "-c",
            "env; echo; exec cat",
        ]);
        let mut offscreen = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(offscreen.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let variables = lines
            .map_while(|line| line.split_once('=').map(|(name, value)| (name.into(), value.into())))
            .collect();
        Self { offscreen, variables, sandbox }
    }

    /// Splits a screen of 2000x1000 into two monitors. The primary one is on the right, and 200 pixels lower.
    pub fn split_into_two_monitors(&self) {
        self.sh("xrandr --setmonitor left 1000/260x800/200+0+0 screen");
        self.sh("xrandr --setmonitor '*right' 1000/260x800/200+1000+200 none");
    }

    pub fn on_desktop(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.program(program);
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Runs a shell command on the desktop, and returns what it printed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Ran::of(self.on_desktop("sh").args(["-c", script])).exits(0).stdout
    }

    /// A client of the MCP server that Deskhand runs with `args` on the desktop.
    pub fn client_of(&self, args: &[&str]) -> Client {
        let mut command = self.on_desktop(DESKHAND);
        command.args(args);
        Client::start(command)
    }

    /// A client whose steps are all approved.
    pub fn client(&self) -> Client {
        self.client_of(&["mcp", "serve", "--yes"])
    }

    /// A client for which every step that needs approval is refused.
    pub fn unapproved_client(&self) -> Client {
        self.client_of(&["mcp", "serve"])
    }

    /// Runs `script run` on the desktop.
    pub fn replay(&self, args: &[&str]) -> Ran {
        Ran::of(self.on_desktop(DESKHAND).args(["script", "run"]).args(args))
    }

    /// The envelope that a `ui` command prints.
    pub fn ui(&self, words: &[&str]) -> Value {
        let ran = Ran::of(self.on_desktop(DESKHAND).arg("ui").args(words));
        let [envelope] = <[Value; 1]>::try_from(ran.events()).unwrap();
        assert_eq!(ran.status == Some(0), envelope["ok"] == true, "{envelope}");
        envelope
    }

    /// The data of a `ui` command that must succeed.
    #[track_caller]
    pub fn data(&self, words: &[&str]) -> Value {
        let mut envelope = self.ui(words);
        assert_eq!(envelope["ok"], true, "{envelope}");
        envelope["data"].take()
    }

    /// Signals the one process of this stage whose command line starts so.
    pub fn signal(&self, start: &str, signal: Signal) {
        let matching: Vec<Pid> = self
            .processes()
            .into_iter()
            .filter(|(_, line)| line.starts_with(start))
            .map(|(pid, _)| pid)
            .collect();
        let [pid] = matching.try_into().unwrap();
        rustix::process::kill_process(pid, signal).unwrap();
    }

    /// The keys and buttons that are down.
    pub fn held(&self) -> String {
        self.sh("for d in keyboard pointer; do xinput query-state \"Virtual core XTEST $d\"; done | grep =down; true")
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        // Waiting closes its input, which ends the desktop.
        let _ = self.offscreen.wait();
        for (pid, _) in self.processes() {
            let _ = rustix::process::kill_process(pid, Signal::KILL);
        }
    }
}
