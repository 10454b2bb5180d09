//! The traits that tools implement.

use std::sync::Arc;

use async_trait::async_trait;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Call;
use crate::{Code, EffectKind, Output, ToolError, ToolKind};

/// A tool's name, kind, description, schema and declared effects.
#[derive(Debug, Clone)]
pub struct Spec {
    /// Matches `[A-Za-z0-9_-]{1,64}`, which every model service accepts.
    pub name: String,
    /// What the tool is for.
    pub kind: ToolKind,
    /// The description that the model reads.
    pub description: String,
    /// The JSON Schema of its arguments. It is shared, since the specs are listed at every turn.
    pub schema: Arc<Map<String, Value>>,
    /// The kinds of effect that the tool may ask the gate for.
    pub effects: &'static [EffectKind],
}

impl Spec {
    /// The spec of the built-in tool `T`.
    pub fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME.into(),
            kind: T::KIND,
            description: T::description().trim().into(),
            schema: schema_of::<T::Args>().into(),
            effects: T::EFFECTS,
        }
    }
}

/// A built-in tool. Its schema comes from [`Tool::Args`], doc comments included.
pub trait Tool: Send + Sync + 'static {
    /// The arguments.
    type Args: DeserializeOwned + JsonSchema + Send;
    /// See [`Spec::name`].
    const NAME: &str;
    /// See [`Spec::kind`].
    const KIND: ToolKind;
    /// See [`Spec::description`].
    const DESCRIPTION: &str;
    /// See [`Spec::effects`].
    const EFFECTS: &[EffectKind];

    /// The description on this machine.
    fn description() -> &'static str {
        Self::DESCRIPTION
    }

    /// The call in a few words, for the user.
    fn summary(args: &Self::Args) -> String;

    /// Runs the tool.
    fn run(
        &self,
        args: Self::Args,
        call: &Call<'_>,
    ) -> impl Future<Output = Result<Output, ToolError>> + Send;
}

/// The object-safe form of [`Tool`], which takes JSON. Tools that are known only at run time implement it directly.
#[async_trait]
pub trait DynTool: Send + Sync {
    /// See [`Spec`].
    fn spec(&self) -> Spec;

    /// See [`Tool::summary`].
    fn summarise(&self, arguments: &Value) -> String;

    /// Parses the arguments and runs the tool.
    async fn invoke(&self, arguments: &Value, call: &Call<'_>) -> Result<Output, ToolError>;
}

/// A source of tools that can change at run time, such as the MCP servers.
#[async_trait]
pub trait ToolProvider: Send + Sync {
    /// The tools that are currently listed to callers, whose context has room for `schema_bytes` of them.
    fn specs(&self, schema_bytes: usize) -> Vec<Spec>;

    /// Finds the tool called `name`, listed or not. This may wait for the tool's server to start, and fails if the
    /// server does not start.
    async fn find(&self, name: &str) -> Result<Option<Arc<dyn DynTool>>, ToolError>;
}

/// The schema of `T`, in the form that every model service takes.
pub fn schema_of<T: JsonSchema>() -> Map<String, Value> {
    let generator = SchemaSettings::draft07()
        .with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        })
        .with_transform(RecursiveTransform(simplify))
        .into_generator();
    std::mem::take(generator.into_root_schema_for::<T>().ensure_object())
}

#[async_trait]
impl<T: Tool> DynTool for T {
    fn spec(&self) -> Spec {
        Spec::of::<T>()
    }

    fn summarise(&self, arguments: &Value) -> String {
        parse_arguments(T::NAME, arguments).map(|args| T::summary(&args)).unwrap_or_default()
    }

    async fn invoke(&self, arguments: &Value, call: &Call<'_>) -> Result<Output, ToolError> {
        self.run(parse_arguments(T::NAME, arguments)?, call).await
    }
}

/// Reads the `arguments` of a call to `tool`, or says which one is wrong.
pub fn parse_arguments<T: DeserializeOwned>(tool: &str, arguments: &Value) -> Result<T, ToolError> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let message = format!("Wrong arguments for `{tool}`: {error}. Nothing was done.");
        ToolError::new(Code::InvalidArgs, message)
    })
}

/// Strips the schema to the keys that a model needs. Every byte is sent on every turn, and some services reject
/// `format` or a list of types.
fn simplify(schema: &mut Schema) {
    for key in ["title", "format", "minimum", "default", "additionalProperties"] {
        schema.remove(key);
    }
    let types = schema.get("type").and_then(Value::as_array);
    if let Some(plain) = types.and_then(|types| types.iter().find(|&kind| kind != "null")).cloned()
    {
        schema.insert("type".into(), plain);
    }
}
