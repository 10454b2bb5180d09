//! Fetches a server's tools, resources and prompts, and caches them on disk for the next start.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use deskhand_toolbox::{EffectKind, Patterns, Spec, ToolKind, abridge, files, portable_name};
use rmcp::ServiceError;
use rmcp::model::{ClientRequest, ErrorCode, Prompt, Resource, ResourceTemplate, Tool};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::connection::{ClientSession, ProtocolMode};
use super::{Definition, schema};

const FORMAT: u32 = 1;
const PAGE_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_PAGES: usize = 500;
const MAX_ITEMS: usize = 10_000;
const MAX_LIST_BYTES: usize = 16 << 20;
const MAX_DESCRIPTION_CHARS: usize = 4000;

/// A server's tools, resources and prompts.
#[derive(Default)]
pub struct Catalogue {
    /// The tools, without duplicates and without the disabled ones.
    pub tools: Vec<Arc<ListedTool>>,
    /// The resources that can be read from the server.
    pub resources: Vec<Resource>,
    /// Resource templates, whose URIs have parameters to fill in.
    pub templates: Vec<ResourceTemplate>,
    /// The server's prompts.
    pub prompts: Vec<Prompt>,
    /// The server's instructions for a model.
    pub instructions: String,
    /// Problems that were found in the server's lists.
    pub warnings: Vec<String>,
    pub(super) mode: ProtocolMode,
}

/// One tool of a server.
pub struct ListedTool {
    /// The definition as the server sent it.
    pub tool: Tool,
    /// The definition as a model sees it.
    pub spec: Spec,
    /// The size of `spec` in a model request.
    pub(super) bytes: usize,
}

/// A server's lists as unparsed JSON, which is also the form that is cached on disk.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct RawCatalogue {
    format: u32,
    #[serde(rename = "habits")]
    mode: ProtocolMode,
    instructions: String,
    tools: Vec<Value>,
    resources: Vec<Value>,
    templates: Vec<Value>,
    prompts: Vec<Value>,
    #[serde(skip)]
    warnings: Vec<String>,
}

impl RawCatalogue {
    pub(super) async fn fetch(session: &ClientSession) -> Result<Self, ServiceError> {
        let info = session.service.peer_info();
        let offers = info.as_ref().map(|info| info.capabilities.clone()).unwrap_or_default();
        let instructions = info.and_then(|info| info.instructions.clone()).unwrap_or_default();
        let mut lists = Self { mode: session.mode, instructions, ..Self::default() };
        session.service.clear_response_cache().await;
        // Some servers have tools but do not declare the capability.
        match lists.fetch_pages(session, "tools/list", "tools").await {
            Err(ServiceError::McpError(_)) if offers.tools.is_none() => {}
            tools => lists.tools = tools?,
        }
        if offers.resources.is_some() {
            lists.resources = lists.fetch_optional(session, "resources/list", "resources").await;
            lists.templates = lists
                .fetch_optional(session, "resources/templates/list", "resourceTemplates")
                .await;
        }
        if offers.prompts.is_some() {
            lists.prompts = lists.fetch_optional(session, "prompts/list", "prompts").await;
        }
        Ok(lists)
    }

    async fn fetch_optional(
        &mut self,
        session: &ClientSession,
        method: &str,
        key: &str,
    ) -> Vec<Value> {
        self.fetch_pages(session, method, key).await.unwrap_or_else(|error| {
            match error {
                ServiceError::McpError(error) if error.code == ErrorCode::METHOD_NOT_FOUND => {}
                error => self.warnings.push(format!("{method} failed: {error}")),
            }
            Vec::new()
        })
    }

    /// Fetches every page of a list. Items stay plain JSON, so that a malformed item does not spoil the others. A
    /// failure on the first page is an error, and a later failure is only a warning.
    async fn fetch_pages(
        &mut self,
        session: &ClientSession,
        method: &str,
        key: &str,
    ) -> Result<Vec<Value>, ServiceError> {
        let (mut items, mut bytes, mut cursors) = (Vec::new(), 0, HashSet::new());
        let mut params = json!({});
        let trouble = loop {
            let mut page = match fetch_page(session, method, params).await {
                Ok(page) => page,
                Err(error) if cursors.is_empty() => return Err(error),
                Err(error) => break error.to_string(),
            };
            bytes += page.to_string().len();
            items
                .append(page.get_mut(key).and_then(Value::as_array_mut).unwrap_or(&mut Vec::new()));
            let cursor = page["nextCursor"].as_str().filter(|cursor| !cursor.is_empty());
            if items.len() > MAX_ITEMS || bytes > MAX_LIST_BYTES || cursors.len() >= MAX_PAGES {
                items.truncate(MAX_ITEMS);
                break format!(
                    "it is over {MAX_ITEMS} items, {MAX_PAGES} pages or {} MiB",
                    MAX_LIST_BYTES >> 20
                );
            }
            match cursor {
                None => return Ok(items),
                Some(cursor) if cursors.insert(cursor.to_owned()) => {
                    params = json!({"cursor": cursor})
                }
                Some(_) => break "its pages go round in a circle".into(),
            }
        };
        self.warnings.push(format!("{method} was read in part: {}", abridge(&trouble, 200)));
        Ok(items)
    }
}

async fn fetch_page(
    session: &ClientSession,
    method: &str,
    params: Value,
) -> Result<Value, ServiceError> {
    let request =
        serde_json::from_value::<ClientRequest>(json!({"method": method, "params": params}));
    let request = request.map_err(|_| ServiceError::UnexpectedResponse)?;
    let answer = tokio::time::timeout(PAGE_TIMEOUT, session.service.send_request(request)).await;
    let page = answer.unwrap_or(Err(ServiceError::Timeout { timeout: PAGE_TIMEOUT }))?;
    Ok(serde_json::to_value(page).unwrap_or_default())
}

fn valid<T: DeserializeOwned>(items: &[Value], kind: &str, warnings: &mut Vec<String>) -> Vec<T> {
    let (valid, malformed): (Vec<_>, Vec<_>) = items
        .iter()
        .map(|item| T::deserialize(item).map_err(|error| (item, error)))
        .partition(Result::is_ok);
    if let Some(Err((item, error))) = malformed.first() {
        let (count, name) = (malformed.len(), abridge(&item["name"].to_string(), 80));
        warnings
            .push(format!("{count} malformed {kind} left out, the first being {name}: {error}"));
    }
    valid.into_iter().flatten().collect()
}

/// The file that caches one server's lists.
pub(super) struct CatalogueCache(PathBuf);

impl CatalogueCache {
    pub(super) fn new(definition: &Definition, store: &Path) -> Self {
        Self(store.join(format!("offer-{}.json", definition.key())))
    }

    pub(super) fn load(&self) -> Option<RawCatalogue> {
        let lists: RawCatalogue = serde_json::from_slice(&std::fs::read(&self.0).ok()?).ok()?;
        (lists.format == FORMAT).then_some(lists)
    }

    /// Errors are ignored, since a missing cache only makes the next start slower.
    pub(super) fn save(&self, lists: RawCatalogue) {
        let lists = RawCatalogue { format: FORMAT, warnings: Vec::new(), ..lists };
        if self.load().as_ref() != Some(&lists)
            && let Ok(json) = serde_json::to_vec(&lists)
        {
            let _ = files::write_own(&self.0, &json);
        }
    }
}

impl Catalogue {
    /// Parses the `lists` of the server called `server`, and leaves out the `disabled` tools.
    pub(super) fn parse(lists: &RawCatalogue, server: &str, disabled: &Patterns) -> Self {
        let (mut warnings, mut seen) = (lists.warnings.clone(), HashSet::new());
        let tools = valid(&lists.tools, "tools", &mut warnings);
        let tools = tools.into_iter().map(|tool| ListedTool::new(server, tool));
        let is_offered = |listed: &ListedTool| {
            !disabled.matches(&listed.spec.name)
                && !disabled.matches(&format!("{server}__{}", listed.tool.name))
                && seen.insert(listed.spec.name.clone())
        };
        Self {
            tools: tools.filter(is_offered).map(Arc::new).collect(),
            resources: valid(&lists.resources, "resources", &mut warnings),
            templates: valid(&lists.templates, "templates", &mut warnings),
            prompts: valid(&lists.prompts, "prompts", &mut warnings),
            instructions: lists.instructions.clone(),
            mode: lists.mode,
            warnings,
        }
    }
}

impl ListedTool {
    fn new(server: &str, tool: Tool) -> Self {
        let spec = Spec {
            name: portable_name(&[server, &tool.name]),
            description: abridge(
                tool.description.as_deref().unwrap_or_default().trim(),
                MAX_DESCRIPTION_CHARS,
            ),
            schema: schema::portable(&tool.schema_as_json_value()).into(),
            kind: ToolKind::Remote,
            effects: &[EffectKind::Remote],
        };
        let bytes = spec.name.len() + spec.description.len() + json!(spec.schema).to_string().len();
        Self { tool, spec, bytes }
    }
}
