//! Deskhand's own tools for using servers: `tool_search`, `tool_call` and `resource`.

use std::sync::Arc;

use deskhand_toolbox::{
    Call, Code, DynTool, EffectKind, Output, Spec, Tool, ToolError, ToolKind, abridge,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{ListedTool, Server, ServerList, State};

/// How many search results include their schemas. `FOUND_BY_NAME` is how many results are shown in all.
const FOUND_IN_FULL: usize = 5;
const FOUND_BY_NAME: usize = 30;
const MAX_OVERVIEW_CHARS: usize = 1000;

impl ServerList {
    pub(super) fn meta_specs(&self, searches: bool) -> Vec<Spec> {
        let has_resources = |server: &Arc<Server>| {
            let catalogue = server.catalogue();
            !catalogue.resources.is_empty() || !catalogue.templates.is_empty()
        };
        let mut specs = Vec::new();
        if searches {
            let names: Vec<_> = self.0.iter().map(|server| server.name()).collect();
            let mut search = ToolSearch(self.clone()).spec();
            search.description +=
                &format!(" The servers: {}", abridge(&names.join(", "), MAX_OVERVIEW_CHARS));
            specs.extend([search, ToolCall(self.clone()).spec()]);
        }
        specs.extend(self.0.iter().any(has_resources).then(|| ResourceTool(self.clone()).spec()));
        specs.retain(|spec| self.meta_tool(&spec.name).is_some());
        specs
    }

    pub(super) fn meta_tool(&self, name: &str) -> Option<Arc<dyn DynTool>> {
        match name {
            _ if self.0.first()?.context.disabled.matches(name) => None,
            ToolSearch::NAME => Some(Arc::new(ToolSearch(self.clone()))),
            ToolCall::NAME => Some(Arc::new(ToolCall(self.clone()))),
            ResourceTool::NAME => Some(Arc::new(ResourceTool(self.clone()))),
            _ => None,
        }
    }

    fn failures(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|server| match server.state() {
            State::Failed(failure) => {
                Some(format!("{} is down: {}", server.name(), failure.why.lines().next()?))
            }
            _ => None,
        })
    }
}

struct ToolSearch(ServerList);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SearchArgs {
    /// A few words on what the tool does, or a server's name
    query: String,
}

/// Splits `query` into search terms. Chinese has no spaces, so each pair of adjacent characters is a term.
fn terms(query: &str) -> Vec<String> {
    let pairs = |word: &str| {
        let letters: Vec<_> = word.chars().collect();
        match word.is_ascii() || letters.len() < 2 {
            true => vec![word.to_owned()],
            false => letters.windows(2).map(String::from_iter).collect(),
        }
    };
    let lower = query.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.flat_map(pairs).take(50).collect()
}

/// Returns the tools that match any term, best first. Rare terms, and matches in a tool's name, score higher.
fn ranked(tools: Vec<Arc<ListedTool>>, query: &str) -> Vec<Arc<ListedTool>> {
    let lower = |tool: &Arc<ListedTool>| {
        (
            format!("{} {}", tool.spec.name, tool.tool.name).to_lowercase(),
            tool.spec.description.to_lowercase(),
        )
    };
    let texts: Vec<_> = tools.iter().map(lower).collect();
    let mut scores = vec![0.0; tools.len()];
    for term in terms(query) {
        let hits = texts.iter().map(|(name, words)| {
            3 * u8::from(name.contains(&term)) + u8::from(words.contains(&term))
        });
        let rarity = (1.0
            + tools.len() as f64 / hits.clone().filter(|&hit| hit > 0).count().max(1) as f64)
            .ln();
        scores.iter_mut().zip(hits).for_each(|(score, hit)| *score += rarity * f64::from(hit));
    }
    let mut found: Vec<_> =
        scores.into_iter().zip(tools).filter(|&(score, _)| score > 0.0).collect();
    found.sort_by(|(a, first), (b, second)| {
        b.total_cmp(a).then(first.spec.name.len().cmp(&second.spec.name.len()))
    });
    found.into_iter().map(|(_, tool)| tool).collect()
}

impl Tool for ToolSearch {
    type Args = SearchArgs;
    const NAME: &str = "tool_search";
    const KIND: ToolKind = ToolKind::Search;
    const DESCRIPTION: &str = include_str!("../../prompts/tool_search.md");
    const EFFECTS: &[EffectKind] = &[];

    fn summary(args: &SearchArgs) -> String {
        args.query.clone()
    }

    async fn run(&self, args: SearchArgs, _: &Call<'_>) -> Result<Output, ToolError> {
        let search = || ranked(self.0.tools().map(|tool| tool.listed).collect(), &args.query);
        let mut found = search();
        if found.is_empty() {
            self.0.await_pending().await;
            found = search();
        }
        let line = |(index, tool): (usize, &Arc<ListedTool>)| match &tool.spec {
            Spec { name, description, schema, .. } if index < FOUND_IN_FULL => {
                format!("{name}: {description}\n  arguments: {}", json!(schema))
            }
            Spec { name, description, .. } => {
                format!("{name}: {}", abridge(description.lines().next().unwrap_or_default(), 80))
            }
        };
        let mut lines: Vec<_> = found.iter().take(FOUND_BY_NAME).enumerate().map(line).collect();
        lines.extend(match found.len() {
            0 => {
                Some("No tool matches. Try other words, in English too, or a server's name.".into())
            }
            1..=FOUND_IN_FULL => None,
            count => {
                Some(format!("{count} tools match. Search for one's name to get its arguments."))
            }
        });
        let starting = self.0.0.iter().filter(|server| server.is_pending());
        lines.extend(
            starting
                .map(|server| format!("{} is still starting.", server.name()))
                .chain(self.0.failures()),
        );
        Ok(lines.join("\n").into())
    }
}

struct ToolCall(ServerList);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ForwardArgs {
    name: String,
    #[serde(default)]
    arguments: Map<String, Value>,
}

impl Tool for ToolCall {
    type Args = ForwardArgs;
    const NAME: &str = "tool_call";
    const KIND: ToolKind = ToolKind::Remote;
    const DESCRIPTION: &str = include_str!("../../prompts/tool_call.md");
    const EFFECTS: &[EffectKind] = &[EffectKind::Remote];

    fn summary(args: &ForwardArgs) -> String {
        format!("{} {}", args.name, abridge(&json!(args.arguments).to_string(), 200))
    }

    async fn run(&self, args: ForwardArgs, call: &Call<'_>) -> Result<Output, ToolError> {
        let unknown =
            format!("No server has a tool `{}`. Find its name with `tool_search`.", args.name);
        let tool = self.0.find(&args.name).await?.ok_or(ToolError::new(Code::NotFound, unknown))?;
        call.invoke_with_hooks(&tool.spec().name, &tool, &args.arguments.into()).await
    }
}

struct ResourceTool(ServerList);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ResourceArgs {
    uri: Option<String>,
    /// Needed only where several could have the uri
    server: Option<String>,
}

/// Returns each resource URI and URI template that `server` lists, with its description.
fn addresses(server: &Server) -> Vec<(String, String)> {
    let catalogue = server.catalogue();
    let about = |name: &str, words: &Option<String>| {
        abridge(words.as_deref().unwrap_or(name), 150).replace('\n', " ")
    };
    let plain =
        catalogue.resources.iter().map(|one| (one.uri.clone(), about(&one.name, &one.description)));
    let templates = catalogue
        .templates
        .iter()
        .map(|one| (one.uri_template.clone(), about(&one.name, &one.description)));
    templates.chain(plain).collect()
}

impl Tool for ResourceTool {
    type Args = ResourceArgs;
    const NAME: &str = "resource";
    const KIND: ToolKind = ToolKind::Read;
    const DESCRIPTION: &str = include_str!("../../prompts/resource.md");
    const EFFECTS: &[EffectKind] = &[EffectKind::Remote];

    fn summary(args: &ResourceArgs) -> String {
        args.uri.clone().unwrap_or_default()
    }

    async fn run(&self, args: ResourceArgs, call: &Call<'_>) -> Result<Output, ToolError> {
        let named = args.server.as_deref().filter(|name| !name.is_empty());
        let servers =
            self.0.0.iter().filter(|server| named.is_none_or(|name| name == server.name()));
        let Some(uri) = args.uri.filter(|uri| !uri.is_empty()) else {
            let lines = servers.flat_map(|server| {
                addresses(server)
                    .into_iter()
                    .map(|(uri, about)| format!("{}: {uri}  {about}", server.name()))
            });
            return Ok(lines
                .reduce(|all, line| all + "\n" + &line)
                .unwrap_or("There are none.".into())
                .into());
        };
        // A link in a result need not be a listed resource, so the server with the longest matching URI prefix is
        // asked.
        let similarity = |server: &Server| {
            let shared = |(own, _): (String, String)| {
                own.bytes().zip(uri.bytes()).take_while(|(a, b)| a == b).count()
            };
            addresses(server).into_iter().map(shared).max()
        };
        let best = servers.clone().map(|server| similarity(server)).max().unwrap_or_default();
        match servers.filter(|server| similarity(server) == best).collect::<Vec<_>>()[..] {
            [server] => server.read(&uri, call).await,
            _ => {
                let names: Vec<_> = self.0.0.iter().map(|server| server.name()).collect();
                Err(ToolError::new(
                    Code::InvalidArgs,
                    format!("Give `server`, one of: {}.", names.join(", ")),
                ))
            }
        }
    }
}
