//! autoMate's MCP tools, under its names and arguments. `docs/serving.md` lists where the two differ.

mod input;
mod library;
mod vision;

use std::sync::Arc;

use async_trait::async_trait;
use deskhand_script::{EFFECTS, Scripts};
use deskhand_toolbox::{
    Call, Code, DynTool, EffectKind, Output, Spec, ToolError, ToolKind, abridge, parse_arguments,
    schema_of,
};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use library::Download;

const READS: [&str; 8] = [
    "screenshot",
    "get_screen_size",
    "get_cursor_position",
    "list_scripts",
    "show_script",
    "cloud_vision_config",
    "warm_endpoints",
    "parse_screen",
];

/// Returns all 21 of autoMate's tools.
pub fn tools(scripts: &Arc<Scripts>, download: Download) -> Vec<Box<dyn DynTool>> {
    let context = ToolContext { scripts: scripts.clone(), download };
    [tools_of::<input::Request>, tools_of::<library::Request>, tools_of::<vision::Request>]
        .iter()
        .flat_map(|group| group(&context))
        .collect()
}

#[derive(Clone)]
struct ToolContext {
    scripts: Arc<Scripts>,
    download: Download,
}

/// An enum with a variant for each tool of a group, tagged `tool`. Its doc comments are the descriptions.
trait ToolGroup: DeserializeOwned + JsonSchema + Send + 'static {
    fn run(
        self,
        context: &ToolContext,
        call: &Call<'_>,
    ) -> impl Future<Output = Result<Output, ToolError>> + Send;
}

struct GroupTool<G> {
    spec: Spec,
    context: ToolContext,
    group: std::marker::PhantomData<fn() -> G>,
}

fn tools_of<G: ToolGroup>(context: &ToolContext) -> Vec<Box<dyn DynTool>> {
    let tool = |variant: &Value| -> Option<Box<dyn DynTool>> {
        let mut schema = variant.as_object()?.clone();
        let tag = schema["properties"].as_object_mut()?.shift_remove("tool")?;
        schema["required"].as_array_mut()?.retain(|key| key != "tool");
        let name = tag["const"].as_str()?.to_owned();
        let description = schema.shift_remove("description")?.as_str()?.into();
        let (kind, effects) = if READS.contains(&name.as_str()) {
            (ToolKind::Look, &[EffectKind::Look, EffectKind::Read][..])
        } else {
            (ToolKind::Input, EFFECTS)
        };
        let spec = Spec { name, kind, description, schema: schema.into(), effects };
        Some(Box::new(GroupTool::<G> { spec, context: context.clone(), group: Default::default() }))
    };
    schema_of::<G>()["oneOf"].as_array().into_iter().flatten().filter_map(tool).collect()
}

#[async_trait]
impl<G: ToolGroup> DynTool for GroupTool<G> {
    fn spec(&self) -> Spec {
        self.spec.clone()
    }

    fn summarise(&self, arguments: &Value) -> String {
        abridge(&arguments.to_string(), 200)
    }

    async fn invoke(&self, arguments: &Value, call: &Call<'_>) -> Result<Output, ToolError> {
        let mut tagged = arguments.as_object().cloned().unwrap_or_default();
        tagged.retain(|_, value| !value.is_null());
        tagged.insert("tool".into(), self.spec.name.as_str().into());
        parse_arguments::<G>(&self.spec.name, &tagged.into())?.run(&self.context, call).await
    }
}

fn invalid(message: impl ToString) -> ToolError {
    ToolError::new(Code::InvalidArgs, message.to_string())
}
