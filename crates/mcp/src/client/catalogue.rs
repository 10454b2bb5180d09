//! What a server offers: asked for, and remembered for the next start.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use deskhand_toolbox::{EffectKind, Spec, abridge, files, portable_name};
use rmcp::ServiceError;
use rmcp::model::{ClientRequest, Prompt, Resource, ResourceTemplate, Tool};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::connection::{Habits, Link};
use super::{Server, schema};

const FORMAT: u32 = 1;
const PAGE_LIMIT: Duration = Duration::from_secs(15);
const MAX_PAGES: usize = 500;
const MAX_ITEMS: usize = 10_000;
const MAX_LIST_BYTES: usize = 16 << 20;
const MAX_DESCRIPTION_CHARS: usize = 4000;

/// What a server offers.
#[derive(Default)]
pub struct Catalogue {
    /// Its tools, each once, less those that are switched off.
    pub tools: Vec<Arc<Listed>>,
    /// What can be read from it.
    pub resources: Vec<Resource>,
    /// The same, with blanks to fill in.
    pub templates: Vec<ResourceTemplate>,
    /// Its prompts.
    pub prompts: Vec<Prompt>,
    /// What it wants a model to know.
    pub instructions: String,
    /// What was wrong with its lists.
    pub warnings: Vec<String>,
    pub(super) habits: Habits,
}

/// One tool of a server.
pub struct Listed {
    /// As the server gave it.
    pub tool: Tool,
    /// As a model is told of it.
    pub spec: Spec,
    /// What telling costs.
    pub(super) bytes: usize,
}

/// A server's own words on what it offers, which is also the form that is stored.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Lists {
    format: u32,
    habits: Habits,
    instructions: String,
    tools: Vec<Value>,
    resources: Vec<Value>,
    templates: Vec<Value>,
    prompts: Vec<Value>,
    #[serde(skip)]
    warnings: Vec<String>,
}

impl Lists {
    pub(super) async fn ask(link: &Link) -> Result<Self, ServiceError> {
        let info = link.service.peer_info();
        let offers = info.as_ref().map(|info| info.capabilities.clone()).unwrap_or_default();
        let instructions = info.and_then(|info| info.instructions.clone()).unwrap_or_default();
        let mut lists = Self { habits: link.habits, instructions, ..Self::default() };
        link.service.clear_response_cache().await;
        // Some servers have tools and declare nothing.
        match lists.page(link, "tools/list", "tools").await {
            Err(ServiceError::McpError(_)) if offers.tools.is_none() => {}
            tools => lists.tools = tools?,
        }
        if offers.resources.is_some() {
            lists.resources = lists.optional(link, "resources/list", "resources").await;
            lists.templates =
                lists.optional(link, "resources/templates/list", "resourceTemplates").await;
        }
        if offers.prompts.is_some() {
            lists.prompts = lists.optional(link, "prompts/list", "prompts").await;
        }
        Ok(lists)
    }

    async fn optional(&mut self, link: &Link, method: &str, key: &str) -> Vec<Value> {
        self.page(link, method, key).await.unwrap_or_else(|error| {
            let is_absent = matches!(&error, ServiceError::McpError(error) if error.code == rmcp::model::ErrorCode::METHOD_NOT_FOUND);
            self.warnings.extend((!is_absent).then(|| format!("{method} failed: {error}")));
            Vec::new()
        })
    }

    /// Items are taken as plain JSON, so that one that is malformed spoils no other. Only a failure
    /// on the first page is one.
    async fn page(
        &mut self,
        link: &Link,
        method: &str,
        key: &str,
    ) -> Result<Vec<Value>, ServiceError> {
        let (mut items, mut bytes, mut cursors) = (Vec::new(), 0, HashSet::new());
        let mut params = json!({});
        let trouble = loop {
            let request = serde_json::from_value::<ClientRequest>(
                json!({"method": method, "params": params}),
            );
            let request = request.map_err(|_| ServiceError::UnexpectedResponse)?;
            let answer = tokio::time::timeout(PAGE_LIMIT, link.service.send_request(request)).await;
            let mut page =
                match answer.unwrap_or(Err(ServiceError::Timeout { timeout: PAGE_LIMIT })) {
                    Ok(page) => serde_json::to_value(page).unwrap_or_default(),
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

impl Server {
    fn lists_file(&self) -> PathBuf {
        self.surroundings.store.join(format!("offer-{}.json", self.definition.key()))
    }

    pub(super) fn stored_lists(&self) -> Option<Lists> {
        let lists: Lists = serde_json::from_slice(&std::fs::read(self.lists_file()).ok()?).ok()?;
        (lists.format == FORMAT).then_some(lists)
    }

    /// Without this file the next start is slower, and nothing worse.
    pub(super) fn store(&self, lists: Lists) {
        let lists = Lists { format: FORMAT, warnings: Vec::new(), ..lists };
        if self.stored_lists().as_ref() != Some(&lists)
            && let Ok(json) = serde_json::to_vec(&lists)
        {
            let _ = files::write_own(&self.lists_file(), &json);
        }
    }

    pub(super) fn catalogue_of(&self, lists: &Lists) -> Catalogue {
        let (mut warnings, mut seen) = (lists.warnings.clone(), HashSet::new());
        let tools =
            valid(&lists.tools, "tools", &mut warnings).into_iter().map(|tool| self.listed(tool));
        let is_offered = |listed: &Listed| {
            !self.surroundings.disabled.matches(&listed.spec.name)
                && !self.surroundings.disabled.matches(&format!(
                    "{}__{}",
                    self.name(),
                    listed.tool.name
                ))
                && seen.insert(listed.spec.name.clone())
        };
        Catalogue {
            tools: tools.filter(is_offered).map(Arc::new).collect(),
            resources: valid(&lists.resources, "resources", &mut warnings),
            templates: valid(&lists.templates, "templates", &mut warnings),
            prompts: valid(&lists.prompts, "prompts", &mut warnings),
            instructions: lists.instructions.clone(),
            habits: lists.habits,
            warnings,
        }
    }

    fn listed(&self, tool: Tool) -> Listed {
        let spec = Spec {
            name: portable_name(&[self.name(), &tool.name]),
            description: abridge(
                tool.description.as_deref().unwrap_or_default().trim(),
                MAX_DESCRIPTION_CHARS,
            ),
            schema: schema::portable(&tool.schema_as_json_value()),
            effects: &[EffectKind::Remote],
        };
        let bytes = spec.name.len() + spec.description.len() + json!(spec.schema).to_string().len();
        Listed { tool, spec, bytes }
    }
}
