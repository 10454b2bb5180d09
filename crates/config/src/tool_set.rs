//! The sets of tools that a front end can offer.

use std::sync::Arc;

use deskhand_code::Jobs;
use deskhand_desktop::Desktop;
use deskhand_script::Scripts;
use deskhand_toolbox::DynTool;

use crate::{Config, ConfigError, UnhintedSteps, download_script};

/// A group of tools that is enabled as a whole.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ToolSet {
    /// Files and commands.
    Code,
    /// `look`, `act` and `screenshot`.
    Desktop,
    /// `script`.
    Script(UnhintedSteps),
    /// `plan`, `remember`, `recall`, `outcome` and `agent`.
    Memory,
    /// The tools of the user's MCP servers.
    Servers,
    /// The tools that are compatible with autoMate's.
    Automate,
    /// A tool for the saved script of this name, or one for each script if the name is `*`.
    Saved(String),
    /// A single tool from [`Self::Code`], [`Self::Desktop`] or [`Self::Automate`], by name.
    Single(String),
}

/// Reads a word of `--tools`. One that names no set is taken for a tool's name.
impl From<&str> for ToolSet {
    fn from(word: &str) -> Self {
        match word.trim() {
            "code" => Self::Code,
            "desktop" => Self::Desktop,
            "script" => Self::Script(UnhintedSteps::ToModel),
            "mcp" => Self::Servers,
            "automate" => Self::Automate,
            word => word
                .strip_prefix("script:")
                .map_or(Self::Single(word.into()), |name| Self::Saved(name.into())),
        }
    }
}

impl ToolSet {
    /// The default sets of `mcp serve` and the C library, and the sets that the bridge offers to a server.
    pub const SERVED: [Self; 2] = [Self::Desktop, Self::Script(UnhintedSteps::ToModel)];

    pub(crate) fn wants_desktop(&self) -> bool {
        !matches!(self, Self::Code | Self::Memory | Self::Servers)
    }

    fn tools(
        &self,
        config: &Config,
        scripts: &Arc<Scripts>,
        jobs: &Jobs,
    ) -> Result<Vec<Box<dyn DynTool>>, ConfigError> {
        Ok(match self {
            Self::Memory => {
                let notes = config.folders.app_notes();
                deskhand_agent::memory::tools(
                    move |app| deskhand_desktop::notes_file(&notes, app),
                    config.traces(),
                )
            }
            Self::Code => deskhand_code::tools(jobs),
            Self::Desktop => scripts
                .desktop
                .iter()
                .flat_map(|desktop| desktop.tools(scripts.step_log.observer()))
                .collect(),
            Self::Script(unhinted) => vec![scripts.tool(*unhinted == UnhintedSteps::ToCaller)],
            Self::Servers => Vec::new(),
            Self::Automate => deskhand_compat::automate::tools(scripts, |url, rules| {
                Box::pin(async move { download_script(&url, &rules).await })
            }),
            Self::Saved(name) => {
                scripts.as_tools(name).map_err(|error| ConfigError(error.message))?
            }
            Self::Single(name) => {
                let all = [Self::Code, Self::Desktop, Self::Automate]
                    .into_iter()
                    .flat_map(|set| set.tools(config, scripts, jobs))
                    .flatten();
                match all.into_iter().find(|tool| tool.spec().name == *name) {
                    Some(tool) => vec![tool],
                    None if Desktop::tool_specs().iter().any(|spec| spec.name == *name) => {
                        Vec::new()
                    }
                    None => {
                        return Err(ConfigError(format!(
                            "`{name}` is no tool and no set. The sets: desktop, script, code, automate, mcp, and script:NAME for a saved script."
                        )));
                    }
                }
            }
        })
    }
}

impl Config {
    /// The tools of `sets`, except those that the settings disable.
    pub(crate) fn tools(
        &self,
        sets: &[ToolSet],
        scripts: &Arc<Scripts>,
        jobs: &Jobs,
    ) -> Result<Vec<Box<dyn DynTool>>, ConfigError> {
        if sets.contains(&ToolSet::Automate) && sets.contains(&ToolSet::Desktop) {
            return Err(ConfigError("`automate` and `desktop` each have a `screenshot`, so they cannot be combined. Choose one, or add `look` and `act` singly.".into()));
        }
        let (mut tools, mut specs) = (Vec::new(), Vec::<deskhand_toolbox::Spec>::new());
        for set in sets {
            for tool in set.tools(self, scripts, jobs)? {
                let spec = tool.spec();
                match specs.iter().find(|other| other.name == spec.name) {
                    Some(other) if other.description == spec.description => {}
                    Some(_) => {
                        return Err(ConfigError(format!(
                            "Two of these tools are called `{}`. Leave one out, or rename the script.",
                            spec.name
                        )));
                    }
                    None if self.settings.tools.disabled.matches(&spec.name) => {}
                    None => {
                        specs.push(spec);
                        tools.push(tool);
                    }
                }
            }
        }
        Ok(tools)
    }
}

/// Snapshots of all that a model is told of the built-in tools. `shell` is described differently on Windows.
#[cfg(test)]
#[cfg(unix)]
mod tests {
    use deskhand_toolbox::{Events, Spec, User};
    use serde_json::json;

    use super::*;
    use crate::script_tools::ScriptTools;
    use crate::{Folders, ServerOptions};

    fn config(settings: &str) -> (Config, tempfile::TempDir) {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("config.toml"), settings).unwrap();
        (Config::load_from(Folders::at(home.path().into()), home.path()).unwrap(), home)
    }

    fn render(specs: impl IntoIterator<Item = Spec>) -> String {
        let section = |Spec { name, kind, description, schema, effects }| {
            format!("## {name}: {kind:?}, {effects:?}\n{description}\n{}\n\n", json!(schema))
        };
        specs.into_iter().map(section).collect()
    }

    #[test]
    fn the_built_in_tools_are_as_reviewed() {
        let (config, _home) = config("");
        let user = Arc::new(User::new([], Events::default()));
        let tools = Arc::new(ScriptTools::new(config.clone(), Events::default(), user, false));
        let scripts =
            config.scripts(Err(String::new()), Arc::default(), UnhintedSteps::ToCaller, tools);
        let scripts = Arc::new(scripts);
        for (name, set) in [
            ("code", ToolSet::Code),
            ("script", ToolSet::Script(UnhintedSteps::ToCaller)),
            ("memory", ToolSet::Memory),
            ("automate", ToolSet::Automate),
        ] {
            let tools = set.tools(&config, &scripts, &Jobs::default()).unwrap();
            insta::assert_snapshot!(name, render(tools.iter().map(|tool| tool.spec())));
        }
        insta::assert_snapshot!("desktop", render(Desktop::tool_specs()));
    }

    #[test]
    fn agent_desktops_tools_are_as_reviewed() {
        let invocation = deskhand_compat::ui::Invocation::parse(vec!["mcp".into()]).ok().unwrap();
        let tools = invocation.tools(&Err(String::new()), "".as_ref()).unwrap();
        insta::assert_snapshot!("agent_desktop", render(tools.iter().map(|tool| tool.spec())));
    }

    #[tokio::test]
    async fn the_tools_for_using_servers_are_as_reviewed() {
        // A server with neither a command nor an address starts nothing.
        let (config, _home) = config("[[mcp.servers]]\nname = 'idle'");
        let events = Events::default();
        let user = Arc::new(User::new([], events.clone()));
        let servers = config.start_servers(
            &config.servers().0,
            ServerOptions::default(),
            None,
            &events,
            user,
        );
        let (provider, mut specs) = (servers.tool_provider(Some(0)), Vec::new());
        for name in ["tool_search", "tool_call", "resource"] {
            specs.push(provider.find(name).await.unwrap().unwrap().spec());
        }
        insta::assert_snapshot!("servers", render(specs));
    }
}
