//! Supplies the script runner with its folders, a model and script downloads.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use deskhand_desktop::Desktop;
use deskhand_model::Model;
use deskhand_net::{body_up_to, http_client};
use deskhand_script::{
    Draft, Library, MAX_SCRIPT_BYTES, ModelClient, ModelRequest, Scripts, StepLog,
};
use deskhand_toolbox::{Code, Rules, ToolError, Toolbox};
use tokio::sync::OnceCell;
use url::Url;

use crate::Config;
use crate::script_tools::ScriptTools;

const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REDIRECTS: usize = 10;

/// Chooses who performs the script steps that have no hint.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnhintedSteps {
    /// The configured model performs them. Over MCP with no model configured, the caller does.
    ToModel,
    /// The agent that runs the script performs them, since it is the configured model already.
    ToCaller,
}

impl Config {
    /// The saved scripts.
    pub fn library(&self) -> Library {
        let automate = std::env::home_dir().map(|home| home.join(".automate").join("scripts"));
        let project = self.project.root().join(".deskhand").join("scripts");
        let plugins = self.folders.plugins().into_iter().map(|folder| folder.join("scripts"));
        Library {
            user: self.folders.scripts(),
            others: [project].into_iter().chain(plugins).chain(automate).collect(),
        }
    }

    pub(crate) fn scripts(
        &self,
        desktop: Result<Desktop, String>,
        step_log: Arc<StepLog>,
        unhinted: UnhintedSteps,
        tools: Arc<ScriptTools>,
    ) -> Scripts {
        let model = ConfiguredModel { config: self.clone(), model: OnceCell::new() };
        Scripts {
            library: self.library(),
            desktop,
            shell: deskhand_code::shell(),
            capture: deskhand_code::capturing_shell(),
            tools,
            model: (unhinted == UnhintedSteps::ToModel).then(|| Box::new(model) as _),
            step_log,
            failures: self.folders.failures(),
            journals: self.folders.journals(),
        }
    }
}

/// Resolves the model on first use, so that a replay with hints on every step contacts no server.
struct ConfiguredModel {
    config: Config,
    model: OnceCell<Model>,
}

impl ConfiguredModel {
    async fn model(&self) -> Result<&Model, String> {
        let find = async || self.config.model(None, &Default::default()).await;
        self.model.get_or_try_init(find).await.map_err(|error| error.to_string())
    }
}

#[async_trait]
impl ModelClient for ConfiguredModel {
    async fn name(&self) -> Result<String, String> {
        Ok(self.model().await?.endpoint().model.clone())
    }

    async fn run(
        &self,
        request: ModelRequest,
        toolbox: &Toolbox,
    ) -> Result<(&'static str, String), String> {
        let ModelRequest { instructions, input, mut tools, max_turns, verdicts } = request;
        tools.retain(|tool| !self.config.settings.tools.disabled.matches(&tool.spec().name));
        let toolbox = toolbox.with_only_tools(tools);
        deskhand_agent::run_subtask(
            self.model().await?,
            &toolbox,
            instructions,
            input,
            max_turns,
            verdicts,
        )
        .await
    }
}

/// Downloads the script at `url`. The rules check its host, and the host of each redirect.
pub async fn download_script(url: &str, rules: &Rules) -> Result<Draft, ToolError> {
    let failed = |why: &dyn std::fmt::Display| {
        ToolError::new(
            Code::ActionFailed,
            format!("Cannot download {url}: {why}. Check the address."),
        )
    };
    let mut next = Url::parse(url).map_err(|error| failed(&error))?;
    for _ in 0..MAX_REDIRECTS {
        rules.check_hosts(next.as_str())?;
        let client = http_client(&next).timeout(DOWNLOAD_TIMEOUT).build();
        let sent = client.map_err(|error| failed(&error))?.get(next.clone()).send().await;
        let response = sent
            .and_then(reqwest::Response::error_for_status)
            .map_err(|error| failed(&error.without_url()))?;
        let location = response
            .headers()
            .get(reqwest::header::LOCATION)
            .filter(|_| response.status().is_redirection());
        if let Some(location) = location {
            next = next
                .join(&String::from_utf8_lossy(location.as_bytes()))
                .map_err(|error| failed(&error))?;
            continue;
        }
        let bytes = body_up_to(response, MAX_SCRIPT_BYTES).await;
        return Draft::from_bytes(bytes.map_err(|error| failed(&error.without_url()))?, url);
    }
    Err(failed(&"it redirects again and again"))
}
