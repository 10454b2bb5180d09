//! The tools on offer, and the path of one call.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use deskhand_step::Step;
use serde_json::Value;

use crate::gate::Grants;
use crate::{
    Code, DynTool, Effect, EffectKind, Event, Events, Gate, Output, Permit, Spec, Spool, ToolError,
    User, Workspace, lock,
};

/// How many tools the error for an unknown one names.
const MAX_LISTED: usize = 40;

/// Tools behind a gate.
pub struct Toolbox {
    tools: Vec<(Spec, Box<dyn DynTool>)>,
    gate: Gate,
    events: Events,
    spool: Spool,
    pause: Duration,
}

impl Toolbox {
    /// A toolbox that waits for `pause` before each step, so that a person can follow.
    pub fn new(tools: Vec<Box<dyn DynTool>>, gate: Gate, events: Events, pause: Duration) -> Self {
        let tools = tools.into_iter().map(|tool| (tool.spec(), tool)).collect();
        Self { tools, gate, events, spool: Spool::default(), pause }
    }

    /// What is on offer, in a stable order.
    pub fn specs(&self) -> impl Iterator<Item = &Spec> {
        self.tools.iter().map(|(spec, _)| spec)
    }

    /// Where this toolbox reports.
    pub fn events(&self) -> &Events {
        &self.events
    }

    /// The folder that its tools work in.
    pub fn workspace(&self) -> &Workspace {
        self.gate.rules().workspace()
    }

    /// Whom its gate asks.
    pub fn user(&self) -> &User {
        self.gate.user()
    }

    /// Runs the tool called `name`. `arguments` is JSON text, as a model wrote it.
    pub async fn call(&self, id: &str, name: &str, arguments: &str) -> Result<Output, ToolError> {
        let start = Instant::now();
        let found = self.find(name);
        let parsed = parse_arguments(arguments);
        self.events.emit(Event::CallStarted {
            id: id.into(),
            tool: name.into(),
            summary: match (&found, &parsed) {
                (Ok((_, tool)), Ok(arguments)) => tool.summarise(arguments),
                _ => String::new(),
            },
            arguments: parsed.clone().unwrap_or_else(|_| arguments.into()),
        });
        let mut result = async {
            let (spec, tool) = found?;
            let call = self.begin(id, spec.effects);
            // A tool that operates apps announces its own steps.
            if !spec.effects.contains(&EffectKind::Operate) {
                self.pause().await;
            }
            tool.invoke(&parsed?, &call).await
        }
        .await;
        let text = match &mut result {
            Ok(output) => &mut output.text,
            Err(error) => &mut error.message,
        };
        *text = self.events.masked(text);
        self.spool.fit(text);
        let error = result.as_ref().err();
        self.events.emit(Event::CallFinished {
            id: id.into(),
            ok: result.is_ok(),
            text: result
                .as_ref()
                .map_or_else(|error| &error.message, |output| &output.text)
                .clone(),
            images: result.as_ref().map_or(0, |output| output.images.len()),
            code: error.map(|error| error.code),
            delivery: error.and_then(|error| error.delivery),
            elapsed_ms: start.elapsed().as_millis() as u64,
        });
        result
    }

    /// Starts a call for a front end that does not speak in tools, and may ask for `effects`.
    pub fn begin<'a>(&'a self, id: &'a str, effects: &'a [EffectKind]) -> Call<'a> {
        Call { id, effects, toolbox: self, grants: Mutex::default() }
    }

    fn find(&self, name: &str) -> Result<&(Spec, Box<dyn DynTool>), ToolError> {
        self.tools.iter().find(|(spec, _)| spec.name == name).ok_or_else(|| {
            let mut names: Vec<_> = self.specs().map(|spec| spec.name.as_str()).collect();
            if names.len() > MAX_LISTED {
                names = deskhand_step::nearest(name, names, |name| name, MAX_LISTED);
            }
            ToolError::new(
                Code::UnknownTool,
                format!("There is no tool `{name}`. Use one of: {}.", names.join(", ")),
            )
        })
    }

    /// The pause before a step, if the user asked for one.
    pub async fn pause(&self) {
        if !self.pause.is_zero() {
            self.user().waiting_for(tokio::time::sleep(self.pause)).await;
        }
    }
}

fn parse_arguments(text: &str) -> Result<Value, ToolError> {
    let problem = match serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }) {
        Ok(object @ Value::Object(_)) => return Ok(object),
        Ok(_) => "are not a JSON object".to_owned(),
        Err(error) => format!("are not valid JSON ({error})"),
    };
    let text = crate::abridge(text, 200);
    let message =
        format!("The arguments {problem}: {text}\nNothing was done. Send the call again.");
    Err(ToolError::new(Code::InvalidArgs, message))
}

/// One call in progress: a tool's way to the gate and to the user.
pub struct Call<'a> {
    id: &'a str,
    effects: &'a [EffectKind],
    toolbox: &'a Toolbox,
    /// What the user has approved for this call alone.
    grants: Mutex<Grants>,
}

impl Call<'_> {
    /// Asks the gate for `effect`, which may ask the user.
    pub async fn permit<E>(&self, effect: E) -> Result<Permit<E>, ToolError>
    where
        for<'e> &'e E: Into<Effect<'e>>,
    {
        match (&effect).into() {
            asked if !self.effects.contains(&asked.kind()) => {
                let message = format!("This tool has not declared the effect {:?}.", asked.kind());
                return Err(ToolError::new(Code::PolicyDenied, message));
            }
            Effect::Read(read) if self.toolbox.spool.holds(&read.path) => {}
            asked => self.toolbox.gate.pass(asked, &self.grants).await?,
        }
        Ok(Permit(effect))
    }

    /// A permit for what the user has asked for in so many words. Refusals still hold.
    pub fn permit_unasked<E>(&self, effect: E) -> Result<Permit<E>, ToolError>
    where
        for<'e> &'e E: Into<Effect<'e>>,
    {
        self.rules().check((&effect).into())?;
        Ok(Permit(effect))
    }

    /// Spares this call the question about reading `path`, which the user has named.
    pub fn approve_read(&self, path: PathBuf) {
        lock(&self.grants).allow_read(path);
    }

    /// The toolbox that the call is made in.
    pub fn toolbox(&self) -> &Toolbox {
        self.toolbox
    }

    /// The rules, for a tool that must leave refused things out of a listing.
    pub fn rules(&self) -> &std::sync::Arc<crate::Rules> {
        self.toolbox.gate.rules()
    }

    /// Announces the step at `index` of a batch, and pauses if the user asked for that.
    pub async fn step(&self, index: usize, step: &Step) {
        let event = Event::Step { id: self.id.into(), number: index + 1, step: step.clone() };
        self.toolbox.events.emit(event);
        self.toolbox.pause().await;
    }

    /// The folder that relative paths start from.
    pub fn workspace(&self) -> &Workspace {
        self.toolbox.workspace()
    }

    /// Where to put output that the model may read later.
    pub fn spool(&self) -> &Spool {
        &self.toolbox.spool
    }
}
