//! The app, and a browser that uses it as a person would.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};

use super::{DESKHAND, Ran, Sandbox, Stage, repository};

/// A running `deskhand app --no-open`, which is ended on drop.
pub struct App<'a> {
    /// The page's address, with its token.
    pub address: String,
    pub child: Child,
    program: Box<dyn Fn(&str) -> Command + 'a>,
}

impl<'a> App<'a> {
    /// Starts the app with no desktop.
    pub fn start(sandbox: &'a Sandbox) -> Self {
        Self::with(|program| sandbox.program(program))
    }

    /// Starts the app on the stage's desktop.
    pub fn on(stage: &'a Stage) -> Self {
        Self::with(|program| stage.on_desktop(program))
    }

    /// Starts the app, and later its browser, by the commands that `program` makes.
    pub fn with(program: impl Fn(&str) -> Command + 'a) -> Self {
        let mut child =
            program(DESKHAND).args(["app", "--no-open"]).stdout(Stdio::piped()).spawn().unwrap();
        Self { address: first_line(&mut child), child, program: Box::new(program) }
    }

    /// Runs a scenario of a file in `app/`, in a new browser. Returns what it printed.
    #[track_caller]
    pub fn drive(&self, file: &str, scenario: &str, arguments: &[&str]) -> String {
        drive((self.program)("node"), file, &[&[&self.address, scenario], arguments].concat())
    }
}

impl Drop for App<'_> {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = rustix::process::kill_process(Pid::from_child(&self.child), Signal::TERM);
            let _ = self.child.wait();
        }
    }
}

/// The first line that `child` prints.
pub fn first_line(child: &mut Child) -> String {
    BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
}

/// Has `node` run a file in `app/`. The arguments are a page's address, a scenario, and the scenario's own.
#[track_caller]
pub fn drive(mut node: Command, file: &str, arguments: &[&str]) -> String {
    node.arg(repository().join("crates/deskhand/tests/e2e/app").join(file)).args(arguments);
    node.envs(std::env::vars_os().filter(|(name, _)| name == "DESKHAND_PICTURES"));
    Ran::of(&mut node).exits(0).stdout
}
