//! Starting a server, and ending it.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use deskhand_process::Job;
use deskhand_toolbox::{DynTool, lock};
use rmcp::model::{ClientCapabilities, ClientConfig, ProtocolVersion, Tool};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, Command};
use tokio::time::timeout;

use crate::remote_tool::RemoteTool;

/// A launcher such as `npx` may have to download the server first.
const START_LIMIT: Duration = Duration::from_secs(60);
/// How long a server gets to end by itself once its input closes.
const GRACE: Duration = Duration::from_millis(500);
const KEPT_STDERR_BYTES: usize = 1500;

/// How to start a server that speaks over its standard streams.
#[derive(Debug, Clone)]
pub struct StdioCommand {
    /// The user's name for the server.
    pub name: String,
    /// The program.
    pub command: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables added to its environment.
    pub env: BTreeMap<String, String>,
}

/// A running server. Dropping it kills the server and all that it started.
pub struct Server {
    link: Arc<Link>,
    tools: Vec<Tool>,
    job: Job,
}

/// What a server's tools share.
pub(crate) struct Link {
    pub name: String,
    pub service: RunningService<RoleClient, ClientConfig>,
    pub stderr: LastWords,
}

impl Server {
    /// Starts a server and lists its tools, or says what went wrong and how to fix it.
    pub async fn start(command: &StdioCommand) -> Result<Self, String> {
        let newest_first = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let attempts = async {
            match Self::connect(command, newest_first).await {
                // Some old servers die of any first message but `initialize`.
                Err(_) => Self::connect(command, ClientLifecycleMode::Initialize).await,
                server => server,
            }
        };
        let silent = |_| {
            format!(
                "it did not answer in {} s. Check that it is an MCP server for stdio",
                START_LIMIT.as_secs()
            )
        };
        timeout(START_LIMIT, attempts).await.map_err(silent)?
    }

    async fn connect(
        config: &StdioCommand,
        lifecycle: ClientLifecycleMode,
    ) -> Result<Self, String> {
        // This also finds the `npx.cmd` that a bare `npx` means on Windows.
        let path = config.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
        let program =
            which::which_in(&config.command, path, std::env::current_dir().unwrap_or_default())
                .map_err(|_| {
                    format!(
                        "the program `{}` was not found. Install it, or correct `command`",
                        config.command
                    )
                })?;
        let mut command = Command::new(program);
        command
            .args(&config.args)
            .envs(&config.env)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut job = Job::spawn(command)
            .map_err(|error| format!("`{}` cannot run: {error}", config.command))?;
        let (input, output, errors) = job.take_pipes().ok_or("its streams could not be opened")?;
        let stderr = LastWords::default();
        let reading = tokio::spawn(stderr.clone().keep(errors));

        let ready = async {
            let client = ClientConfig::new(ClientCapabilities::default(), crate::implementation())
                .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
            let service = client
                .serve_with_lifecycle((output, input), lifecycle)
                .await
                .map_err(|error| error.to_string())?;
            let has_tools =
                service.peer_info().is_none_or(|info| info.capabilities.tools.is_some());
            let tools = if has_tools {
                service.list_all_tools().await.map_err(|error| error.to_string())?
            } else {
                Vec::new()
            };
            Ok::<_, String>((service, tools))
        };
        match ready.await {
            Ok((service, tools)) => Ok(Self {
                link: Arc::new(Link { name: config.name.clone(), service, stderr }),
                tools,
                job,
            }),
            Err(error) => {
                let ended = timeout(GRACE, async { tokio::join!(job.wait(), reading).0 }).await;
                let cause = ended
                    .ok()
                    .and_then(Result::ok)
                    .map_or(error, |status| format!("it ended with {status}"));
                Err(format!("{cause}. Check its command, args and env{}", stderr.quoted()))
            }
        }
    }

    /// Its tools, for a toolbox.
    pub fn tools(&self) -> impl Iterator<Item = Box<dyn DynTool>> {
        let mut seen = std::collections::HashSet::new();
        let distinct = self.tools.iter().filter(move |tool| seen.insert(&tool.name));
        distinct.map(|tool| {
            Box::new(RemoteTool { link: self.link.clone(), tool: tool.clone() }) as Box<dyn DynTool>
        })
    }

    /// Closes the server's input, gives it a moment to save its work, and kills what is left.
    pub async fn close(mut self) {
        self.link.service.cancellation_token().cancel();
        let _ = timeout(GRACE, self.job.wait()).await;
    }
}

/// The end of what a server wrote to standard error, which usually says why it failed.
#[derive(Clone, Default)]
pub(crate) struct LastWords(Arc<Mutex<Vec<u8>>>);

impl LastWords {
    async fn keep(self, mut stream: ChildStderr) {
        let mut chunk = vec![0; 8192];
        while let Ok(count @ 1..) = stream.read(&mut chunk).await {
            let mut kept = lock(&self.0);
            kept.extend_from_slice(&chunk[..count]);
            let excess = kept.len().saturating_sub(KEPT_STDERR_BYTES);
            kept.drain(..excess);
        }
    }

    /// A sentence to end an error with, or nothing.
    pub(crate) fn quoted(&self) -> String {
        match String::from_utf8_lossy(&lock(&self.0)).trim() {
            "" => String::new(),
            words => format!(". Its last output:\n{words}"),
        }
    }
}
