//! Tests the engine's rules on a desktop in memory, with a paused clock that skips waits.

mod conditions;
mod contract;
mod driver;
mod dumps;
mod exports;
mod fake;
mod guards;
mod outlines;
mod parse;
mod refs;
mod routes;
mod selecting;
mod settling;
mod trees;
mod user;
mod world;

use std::sync::Arc;
use std::time::Duration;

use deskhand_toolbox::{Events, Gate, RuleContext, Rules, Toolbox, User, Workspace};
use fake::Fake;
use serde_json::{Value, json};
use world::World;

use crate::{Desktop, RealInput, Settings, Source};

/// The desktop's tools over a fake desktop, with nobody there to approve a step.
#[derive(Clone)]
struct Fixture {
    toolbox: Toolbox,
    fake: Fake,
}

impl Fixture {
    fn new(outline: &str) -> Self {
        Self::with(RealInput::WhenNeeded, outline)
    }

    fn with(real_input: RealInput, outline: &str) -> Self {
        Self::of(World::new(outline), real_input)
    }

    fn of(world: World, real_input: RealInput) -> Self {
        let fake = Fake::new(world);
        let desktop = desktop_on(&fake, real_input);
        let workspace = Workspace::new(&std::env::temp_dir()).unwrap();
        let rules = Rules::new(&[], workspace, RuleContext::default()).unwrap();
        let gate = Gate::new(rules, Arc::new(User::new([], Events::default())), false);
        let toolbox = Toolbox::new(gate, Events::default(), Arc::default(), Duration::ZERO);
        Self { toolbox: toolbox.with_tools(desktop.tools(Arc::new(|_, _| {}))), fake }
    }

    fn for_caller(&self, name: &str) -> Self {
        Self { toolbox: self.toolbox.clone().for_caller(name), fake: self.fake.clone() }
    }

    async fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.toolbox.call("1", tool, &arguments.to_string()).await;
        result.map(|output| output.text).map_err(|error| error.to_string())
    }

    /// Each step is `verb target`, `verb = value` or `verb target = value`.
    async fn act(&self, lines: &[&str]) -> Result<String, String> {
        let step = |line: &&str| {
            let (start, value) =
                line.split_once(" = ").map_or((*line, None), |(start, value)| (start, Some(value)));
            let (verb, on) =
                start.split_once(' ').map_or((start, None), |(verb, on)| (verb, Some(on)));
            json!({"do": verb, "on": on, "value": value})
        };
        self.call(
            "act",
            json!({"intent": "Test", "steps": lines.iter().map(step).collect::<Value>()}),
        )
        .await
    }

    /// The input that the apps have received, in order.
    fn log(&self) -> Vec<String> {
        self.fake.world().log.clone()
    }
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

fn desktop_on(fake: &Fake, real_input: RealInput) -> Desktop {
    let platforms = crate::Platforms { system: Ok(fake.platform()), web: None };
    Desktop::new(platforms, settings(real_input), Box::new(fake.clone())).unwrap()
}

fn settings(real_input: RealInput) -> Settings {
    Settings {
        outline: false,
        screenshots: None,
        notes_folder: "/no/notes".into(),
        source: Source::Auto,
        pictures: crate::Pictures::Never,
        screenshot_folder: None,
        real_input,
        click_interval: Duration::ZERO,
        typing_pace: None,
        stop_key: "ctrl+shift+q".parse().unwrap(),
    }
}
