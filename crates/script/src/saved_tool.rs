//! Offers each saved script as a tool, with its parameters as the schema.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use deskhand_toolbox::{
    Call, DynTool, Output, Spec, ToolError, ToolKind, parse_arguments, portable_name,
};
use serde_json::{Map, Value, json};

use crate::format::Script;
use crate::tool::as_text;
use crate::{Caller, EFFECTS, Request, Result, Scripts};

struct SavedScriptTool {
    scripts: Arc<Scripts>,
    script: String,
    spec: Spec,
}

impl Scripts {
    /// A tool for the saved script called `name`, or for each one if that is `*`.
    pub fn as_tools(self: &Arc<Self>, name: &str) -> Result<Vec<Box<dyn DynTool>>> {
        let to_tool = |script: Script| -> Box<dyn DynTool> {
            let (name, spec) = (script.name(), spec_of(&script));
            Box::new(SavedScriptTool { scripts: self.clone(), script: name, spec })
        };
        Ok(match name {
            "*" => self
                .library
                .all()
                .values()
                .flat_map(|path| Script::read(path))
                .map(to_tool)
                .collect(),
            name => vec![to_tool(Script::read(&self.library.find(name, None)?)?)],
        })
    }

    /// Runs a script without pausing, for a caller that cannot do a step itself.
    pub async fn run_to_end(&self, request: Request, call: &Call<'_>) -> Result<Output> {
        let mut job = self.prepare(request, Caller::Program, call).await?;
        self.advance(&mut job, call).await.into_result()
    }
}

fn spec_of(script: &Script) -> Spec {
    let (name, params) = (script.name(), &script.front_matter.params);
    let mut properties = Map::new();
    for (key, param) in params {
        let mut property = json!({"type": "string"});
        for (field, text) in [("description", &param.description), ("default", &param.default)] {
            text.iter().for_each(|text| property[field] = text.as_str().into());
        }
        properties.insert(key.clone(), property);
    }
    // A secret may come from the environment.
    let required = params.iter().filter(|(_, param)| param.default.is_none() && !param.secret);
    Spec {
        name: portable_name(&[&name]),
        description: format!("Runs the script {name}. {}", script.front_matter.description)
            .trim()
            .into(),
        schema: Map::from_iter([
            ("type".into(), "object".into()),
            ("properties".into(), properties.into()),
            ("required".into(), required.map(|(key, _)| key.as_str()).collect()),
        ])
        .into(),
        kind: ToolKind::Operate,
        effects: EFFECTS,
    }
}

#[async_trait]
impl DynTool for SavedScriptTool {
    fn spec(&self) -> Spec {
        self.spec.clone()
    }

    fn summarise(&self, _: &Value) -> String {
        String::new()
    }

    async fn invoke(&self, arguments: &Value, call: &Call<'_>) -> Result<Output, ToolError> {
        let given: BTreeMap<String, Value> = parse_arguments(&self.spec.name, arguments)?;
        let given = given.into_iter().filter(|(_, value)| !value.is_null());
        let params = given.map(|(key, value)| (key, as_text(value))).collect();
        let request = Request { script: self.script.clone(), params, ..Request::default() };
        self.scripts.run_to_end(request, call).await
    }
}
