//! A real terminal, whose screen can be read as a person would see it.

use std::process::Command;

use super::{DESKHAND, Ran, Sandbox, Text, eventually};

pub struct Tmux<'a>(&'a Sandbox);

impl<'a> Tmux<'a> {
    /// Runs Deskhand with `arguments`, after the shell words in `before`. Its end shows as `exit N`.
    pub fn start(sandbox: &'a Sandbox, before: &str, arguments: &str) -> Self {
        let (tmux, command) =
            (Self(sandbox), format!("{before} {DESKHAND} {arguments}; echo exit $?; exec cat"));
        tmux.run(&["new-session", "-d", "-x", "100", "-y", "30", &command]);
        tmux
    }

    fn command(&self) -> Command {
        let mut command = self.0.program("tmux");
        command.args(["-u", "-f", "/dev/null", "-S", "../tmux"]);
        command
    }

    pub fn run(&self, words: &[&str]) -> String {
        Ran::of(self.command().args(words)).exits(0).stdout
    }

    /// The scrollback and the screen.
    pub fn text(&self) -> String {
        self.run(&["capture-pane", "-p", "-J", "-S", "-"])
    }

    /// The same, with its styles.
    pub fn styled(&self) -> String {
        self.run(&["capture-pane", "-p", "-e", "-J", "-S", "-"])
    }

    #[track_caller]
    pub fn see(&self, part: &str) -> &Self {
        eventually(|| self.text().contains(part));
        self.text().holds(part);
        self
    }

    /// Waits until the chat's last row is the status line, with no work in hand.
    #[track_caller]
    pub fn idle(&self) -> &Self {
        let is_idle = || {
            self.text().trim_end().lines().last().is_some_and(|line| {
                line.contains(" · ") && line.contains('%') && !line.contains("Esc")
            })
        };
        assert!(eventually(is_idle), "{}", self.text());
        self
    }

    pub fn press(&self, key: &str) -> &Self {
        self.run(&["send-keys", key]);
        self
    }

    pub fn write(&self, text: &str) -> &Self {
        self.run(&["send-keys", "-l", "--", text]);
        self
    }

    pub fn send(&self, line: &str) -> &Self {
        self.write(line).press("Enter")
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}
