//! The set of available tools, and the running of one call.

mod call;
mod hook;
mod printed;
mod repair;
#[cfg(test)]
mod tests;
mod tool;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use call::Call;
pub use hook::Hook;
use serde_json::Value;
pub use tool::{DynTool, Spec, Tool, ToolProvider, parse_arguments, schema_of};

use crate::context_size::ContextSize;
use crate::{
    Approver, CallId, Code, Detail, Effect, EffectKind, Event, Events, Gate, Output, Prompts,
    SeenFiles, Spool, ToolError, ToolKind, User, Workspace,
};

/// The most tool names that the error for an unknown tool lists.
const MAX_LISTED: usize = 40;
const SUB_AGENT_SEPARATOR: char = '\u{1f}';

/// The caller that `caller` works for: the one that started it if it is a sub-agent, or else itself.
pub fn principal_of(caller: &str) -> &str {
    caller.split_once(SUB_AGENT_SEPARATOR).map_or(caller, |(principal, _)| principal)
}

/// Is notified of the effects that the gate has allowed. Undo uses this to copy files before they change.
#[async_trait::async_trait]
pub trait EffectObserver: Send + Sync {
    /// Called before an effect, which waits until this returns.
    async fn before(&self, effect: Effect<'_>, events: &Events);

    /// Called when all the effects passed to [`Self::before`] so far have finished.
    async fn after(&self, events: &Events);
}

/// All that is known of a call once it has ended.
pub struct CallReport {
    /// The kind of tool that was called.
    pub kind: ToolKind,
    /// The result for the caller.
    pub result: Result<Output, ToolError>,
    /// The facts that the tool reported.
    pub details: Vec<Detail>,
    /// What the hooks have added to the result's text, which must not be lost if that is shortened.
    pub notes: String,
}

impl CallReport {
    /// The event that ends the call `id`.
    fn to_event(&self, id: &str, elapsed: Duration) -> Event {
        let (text, images, error) = match &self.result {
            Ok(output) => (&output.text, output.images.len(), None),
            Err(error) => (&error.message, 0, Some(error)),
        };
        Event::CallFinished {
            id: id.into(),
            ok: error.is_none(),
            text: text.clone(),
            images,
            code: error.map(|error| error.code),
            delivery: error.and_then(|error| error.delivery),
            elapsed_ms: elapsed.as_millis() as u64,
            details: self.details.clone(),
        }
    }
}

/// A set of tools whose effects go through one [`Gate`]. Clones share the tools and the gate.
#[derive(Clone)]
pub struct Toolbox {
    tools: Arc<[(Spec, Arc<dyn DynTool>)]>,
    provider: Option<Arc<dyn ToolProvider>>,
    observer: Option<Arc<dyn EffectObserver>>,
    hooks: Vec<Arc<dyn Hook>>,
    prompts: Arc<Prompts>,
    approver: Approver,
    caller: Arc<str>,
    truncates: bool,
    gate: Arc<Gate>,
    events: Events,
    spool: Arc<Spool>,
    context: Arc<ContextSize>,
    seen_files: Arc<SeenFiles>,
    interrupted: Arc<printed::Interrupted>,
    stop_signal: crate::StopSignal,
    pause: Duration,
}

impl Toolbox {
    /// An empty toolbox that waits for `pause` before each step, so that a person can follow.
    pub fn new(gate: Gate, events: Events, prompts: Arc<Prompts>, pause: Duration) -> Self {
        Self {
            tools: Arc::default(),
            provider: None,
            observer: None,
            hooks: Vec::new(),
            prompts,
            approver: Approver::User,
            caller: Arc::default(),
            truncates: true,
            gate: gate.into(),
            events,
            spool: Arc::default(),
            context: Arc::default(),
            seen_files: Arc::default(),
            interrupted: Arc::default(),
            stop_signal: Default::default(),
            pause,
        }
    }

    /// A toolbox with the same gate, and only the given `tools`.
    pub fn with_only_tools(&self, tools: impl IntoIterator<Item = Box<dyn DynTool>>) -> Self {
        Self { tools: Arc::default(), provider: None, ..self.clone() }.with_tools(tools)
    }

    /// Adds `tools`.
    pub fn with_tools(self, tools: impl IntoIterator<Item = Box<dyn DynTool>>) -> Self {
        let entry = |tool: Box<dyn DynTool>| {
            let mut spec = tool.spec();
            if let Some(own) = self.prompts.0.get(&spec.name) {
                spec.description.clone_from(own);
            }
            (spec, tool.into())
        };
        Self {
            tools: self.tools.iter().cloned().chain(tools.into_iter().map(entry)).collect(),
            ..self
        }
    }

    /// Sets the `observer` that is notified of each effect.
    pub fn observed_by(self, observer: Arc<dyn EffectObserver>) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Sets the `provider`, whose tools are listed after the toolbox's own.
    pub fn with_provider(self, provider: Arc<dyn ToolProvider>) -> Self {
        Self { provider: Some(provider), ..self }
    }

    /// Sets who approves the calls.
    pub fn approved_by(self, approver: Approver) -> Self {
        Self { approver, ..self }
    }

    /// Names the caller, where there are several. Tools keep separate state for each caller.
    pub fn for_caller(self, caller: &str) -> Self {
        Self { caller: caller.into(), ..self }
    }

    /// The toolbox of a sub-agent. It is a caller of its own, which works for this one: see [`principal_of`].
    pub fn for_sub_agent(&self) -> Self {
        let (principal, call) = (&self.caller, CallId::current());
        self.clone().for_caller(&format!("{principal}{SUB_AGENT_SEPARATOR}{call:?}"))
    }

    /// Sizes results and listings for a model with a context of `tokens`.
    pub fn fit_to_context(&self, tokens: u64) {
        self.context.set(tokens);
    }

    /// The most text that one call returns.
    pub fn max_output_bytes(&self) -> usize {
        self.context.output_bytes()
    }

    /// Turns off the truncation of long output.
    pub fn without_truncation(self) -> Self {
        Self { truncates: false, ..self }
    }

    /// The specs of the currently available tools, in a stable order.
    pub fn specs(&self) -> Vec<Spec> {
        let own = self.tools.iter().map(|(spec, _)| spec.clone());
        own.chain(
            self.provider.iter().flat_map(|provider| provider.specs(self.context.schema_bytes())),
        )
        .collect()
    }

    /// The kind of the listed tool called `name`.
    pub fn kind_of(&self, name: &str) -> ToolKind {
        self.specs().iter().find(|spec| spec.name == name).map(|spec| spec.kind).unwrap_or_default()
    }

    /// The event stream that calls report to.
    pub fn events(&self) -> &Events {
        &self.events
    }

    /// The folder that the tools work in.
    pub fn workspace(&self) -> &Workspace {
        self.gate.rules().workspace()
    }

    /// The gate's rules.
    pub fn rules(&self) -> &Arc<crate::Rules> {
        self.gate.rules()
    }

    /// What the mode lets run unasked, in words for the model.
    pub fn describe_mode(&self) -> String {
        self.gate.describe_mode()
    }

    /// The user's prompt overrides.
    pub fn prompts(&self) -> &Prompts {
        &self.prompts
    }

    /// The folder for output that the model may read later.
    pub fn spool(&self) -> &Spool {
        &self.spool
    }

    /// The record of the files that each caller has read.
    pub fn seen_files(&self) -> &SeenFiles {
        &self.seen_files
    }

    /// What the call `id` had printed when it was dropped, in words to append to its result.
    pub fn take_interrupted_output(&self, id: &str) -> Option<String> {
        self.interrupted.take(id)
    }

    /// The signal that cancels this toolbox's calls.
    pub fn stop_signal(&self) -> &crate::StopSignal {
        &self.stop_signal
    }

    /// The user whom the gate asks for approval.
    pub fn user(&self) -> &User {
        self.gate.user()
    }

    /// Runs the tool called `name`. `arguments` is JSON text. A call that is made from within another is reported as
    /// that call's child.
    pub async fn call(&self, id: &str, name: &str, arguments: &str) -> Result<Output, ToolError> {
        CallId::scope(self.run_call(id, name, arguments)).await.result
    }

    /// Like [`Self::call`], for a call that a model wrote: one whose meaning is plain does what it means. Also returns
    /// the tool's kind and the call's details.
    pub async fn call_for_model(&self, id: &str, name: &str, arguments: &str) -> CallReport {
        let specs = self.specs();
        let Some(call) = repair::repair(name, arguments, &specs) else {
            return CallId::scope(self.run_call(id, name, arguments)).await;
        };
        let (name, arguments) = (&call.tool.name, call.arguments.to_string());
        let mut report = CallId::scope(self.run_call(id, name, &arguments)).await;
        if let (Ok(output), [_, ..]) = (&mut report.result, &call.ignored[..]) {
            let fields = self.events.masked(&crate::abridge(&call.ignored.join("`, `"), 200));
            output.text +=
                &format!("\n[Ignored, since `{name}` has no such argument: `{fields}`.]");
        }
        report
    }

    async fn run_call(&self, id: &str, name: &str, arguments: &str) -> CallReport {
        let start = Instant::now();
        let (kind, effects, tool) = match self.find(name).await {
            Ok(Some((Spec { kind, effects, .. }, tool))) => (kind, effects, Ok(tool)),
            Ok(None) => (ToolKind::Other, &[][..], Err(self.unknown_tool(name))),
            // The tool's server did not start.
            Err(error) => (ToolKind::Remote, &[][..], Err(error)),
        };
        let (parsed, operates) = (parse_object(arguments), effects.contains(&EffectKind::Operate));
        self.events.emit(Event::CallStarted {
            id: id.into(),
            caller: self.caller.clone(),
            tool: name.into(),
            kind,
            summary: match (&tool, &parsed) {
                (Ok(tool), Ok(arguments)) => tool.summarise(arguments),
                _ => String::new(),
            },
            arguments: parsed.clone().unwrap_or_else(|_| arguments.into()),
            operates,
        });
        let call = self.begin(id, effects);
        let _if_dropped = self.interrupted.guard(id, &call.printed);
        let work = async {
            let tool = tool?;
            // A tool that operates apps announces its own steps.
            if !operates {
                self.pause().await;
            }
            call.invoke_with_hooks(name, &*tool, &parsed?).await
        };
        let ended = self.stop_signal.run_until_triggered(work).await;
        let output = std::mem::take(&mut *crate::lock(&call.printed));
        let result = ended.unwrap_or_else(|mut stopped| {
            stopped.message.extend((!output.is_empty()).then(|| printed::describe(&output)));
            Err(stopped)
        });
        let report = self.report_on(&call, kind, result);
        self.events.emit(report.to_event(id, start.elapsed()));
        report
    }

    /// Masks and truncates the `result` of `call`, and adds the hooks' notes to it.
    fn report_on(
        &self,
        call: &Call<'_>,
        kind: ToolKind,
        mut result: Result<Output, ToolError>,
    ) -> CallReport {
        let (text, data) = match &mut result {
            Ok(output) => (&mut output.text, &mut output.data),
            Err(error) => (&mut error.message, &mut error.data),
        };
        if let Some(data) = data {
            self.events.secrets().mask_json(data);
        }
        *text = self.events.masked(text);
        if self.truncates {
            self.spool.fit(text, self.max_output_bytes());
        }
        let notes = call.take_notes();
        text.push_str(&notes);
        CallReport { kind, result, details: call.take_details(), notes }
    }

    async fn find(&self, name: &str) -> Result<Option<(Spec, Arc<dyn DynTool>)>, ToolError> {
        match (self.tools.iter().find(|(spec, _)| spec.name == name), &self.provider) {
            (None, Some(provider)) => {
                Ok(provider.find(name).await?.map(|tool| (tool.spec(), tool)))
            }
            (own, _) => Ok(own.cloned()),
        }
    }

    fn unknown_tool(&self, name: &str) -> ToolError {
        let specs = self.specs();
        let mut names: Vec<_> = specs.iter().map(|spec| spec.name.as_str()).collect();
        if names.len() > MAX_LISTED {
            names = deskhand_step::nearest(name, names, |name| name, MAX_LISTED);
        }
        let message = format!("There is no tool `{name}`. Use one of: {}.", names.join(", "));
        ToolError::new(Code::UnknownTool, message)
    }

    /// Sleeps before a step, if the user has set a pause.
    pub async fn pause(&self) {
        if !self.pause.is_zero() {
            self.user().waiting_for(tokio::time::sleep(self.pause)).await;
        }
    }
}

fn parse_object(text: &str) -> Result<Value, ToolError> {
    let problem = match serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }) {
        Ok(object @ Value::Object(_)) => return Ok(object),
        Ok(_) => "are not a JSON object".to_owned(),
        Err(error) => format!("are not valid JSON ({error})"),
    };
    // The history holds no arguments for this call, and a small model would send a shortened quote as it is.
    let text = crate::abridge(text, 2000);
    let message =
        format!("The arguments {problem}: {text}\nNothing was done. Send the call again.");
    Err(ToolError::new(Code::InvalidArgs, message))
}
