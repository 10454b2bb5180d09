//! Other programs that speak MCP.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use super::{Sandbox, Value, repository};

/// A file that `scripts/test` installs below `target`.
pub fn installed(path: &str) -> String {
    let file = repository().join("target").join(path);
    assert!(file.exists(), "run scripts/test once: it installs {}", file.display());
    file.display().to_string()
}

/// The command that starts the MCP project's own example server.
pub fn everything() -> String {
    installed("npm/node_modules/.bin/mcp-server-everything")
}

pub fn python() -> String {
    installed("python/bin/python")
}

/// One of the programs that are written for these tests.
pub fn program_file(name: &str) -> String {
    repository().join("crates/deskhand/tests/e2e/programs").join(name).display().to_string()
}

/// The C library. Cargo builds it beside the tests.
pub fn library() -> std::path::PathBuf {
    std::env::current_exe().unwrap().with_file_name("libdeskhand_ffi.so")
}

/// Runs one of those with Node, from the workspace, where it finds the installed packages.
pub fn node(sandbox: &Sandbox, name: &str) -> Command {
    sandbox.write(name, std::fs::read(program_file(name)).unwrap());
    std::os::unix::fs::symlink(installed("npm/node_modules"), sandbox.path("node_modules"))
        .unwrap();
    let mut command = sandbox.program("node");
    command.arg(name);
    command
}

/// The settings for a server that runs a shell command. More of its settings may follow.
pub fn server(name: &str, script: &str) -> String {
    format!("\n[[mcp.servers]]\nname = '{name}'\ncommand = 'sh'\nargs = ['-c', '''{script}''']\n")
}

/// The settings for `awkward_server.py` in one of its modes, under that name.
pub fn awkward(mode: &str) -> String {
    server(mode, &format!("exec {} {} {mode}", python(), program_file("awkward_server.py")))
}

/// A server on loopback. Dropping it ends it.
pub struct Listening {
    pub child: Child,
    pub port: u16,
}

impl Listening {
    /// `mcp serve --http` on the desktop of `stage`, with [`super::KEY`] as its token.
    pub fn served(stage: &super::Stage) -> Self {
        Self::start(
            stage
                .on_desktop(super::DESKHAND)
                .args(["mcp", "serve", "--http", "0"])
                .env("DESKHAND_TOKEN", super::KEY),
        )
    }

    /// Starts `command`, which prints a line that ends in its port, or in its port and `/mcp`.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let port_in = |line: String| {
            line.trim_end_matches("/mcp")
                .rsplit([' ', ':'])
                .next()?
                .parse()
                .ok()
                .filter(|&port| port > 0)
        };
        let port = output.by_ref().lines().map_while(Result::ok).find_map(port_in).unwrap();
        std::thread::spawn(move || std::io::copy(&mut output, &mut std::io::sink()));
        Self { child, port }
    }

    pub fn everything(sandbox: &Sandbox, transport: &str, port: u16) -> Self {
        let mut node = sandbox.program("node");
        node.arg("--require")
            .arg(repository().join("scripts/loopback.cjs"))
            .args([&everything(), transport]);
        Self::start(node.env("PORT", port.to_string()).stderr(Stdio::null()))
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The status and the JSON that `curl` gets with these flags.
    pub fn curl(&self, path: &str, flags: &[&str]) -> (u16, Value) {
        let output = Command::new("curl")
            .args(["-s", "--noproxy", "*", "-w", "\n%{http_code}", &self.url(path)])
            .args(flags)
            .output();
        let output = String::from_utf8(output.unwrap().stdout).unwrap();
        let (body, status) = output.rsplit_once('\n').unwrap();
        (status.parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
