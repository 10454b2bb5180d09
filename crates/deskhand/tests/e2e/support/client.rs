//! A bare MCP client, which sees exactly what `mcp serve` writes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::prelude::*;

use super::{Sandbox, Value, json, steps};

pub struct Client {
    pub child: Child,
    output: BufReader<ChildStdout>,
    pub greeting: Value,
}

impl Client {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut client = Self { child, output, greeting: Value::Null };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        client.greeting = client.request("initialize", hello)["result"].take();
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    /// The desktop tools, on a private desktop of their own.
    pub fn desktop(sandbox: &Sandbox) -> Self {
        Self::start(sandbox.command(&["mcp", "serve", "--offscreen", "--yes"]))
    }

    pub fn send(&mut self, message: &Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON-RPC: {line:?}"))
    }

    /// The text of a tool's result, as `Err` if it failed.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = reply["result"]["content"][0]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("{reply}"))
            .to_owned();
        if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// The text of a tool's result, and its picture if it has one.
    pub fn picture(&mut self, tool: &str, arguments: Value) -> (String, Option<image::RgbImage>) {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let content = &reply["result"]["content"];
        let file = content[1]["data"].as_str().map(|data| BASE64_STANDARD.decode(data).unwrap());
        (
            content[0]["text"].as_str().unwrap().into(),
            file.map(|file| image::load_from_memory(&file).unwrap().to_rgb8()),
        )
    }

    #[track_caller]
    pub fn look(&mut self, arguments: Value) -> String {
        self.call("look", arguments).unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn attempt(&mut self, lines: &[&str]) -> Result<String, String> {
        self.call("act", json!({"intent": "Test", "steps": steps(lines)}))
    }

    #[track_caller]
    pub fn act(&mut self, lines: &[&str]) -> String {
        match self.attempt(lines) {
            Ok(report) => report,
            Err(error) => panic!("{error}"),
        }
    }

    #[track_caller]
    pub fn fail(&mut self, lines: &[&str]) -> String {
        self.attempt(lines).expect_err("the steps should fail")
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes the server's input, which ends it.
        let _ = self.child.wait();
    }
}
