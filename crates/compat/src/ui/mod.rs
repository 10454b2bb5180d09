//! `deskhand ui`: agent-desktop's commands, flags and JSON. `docs/serving.md` lists where the
//! two differ.

mod args;
mod batch;
mod cli;
mod clipboard;
mod elements;
mod envelope;
mod find;
mod input;
mod json;
mod mcp;
mod refs;
mod sessions;
mod shapes;
mod snapshot;
mod system;
mod wait;
mod windows;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};
use cli::{Cli, Command, Globals};
use deskhand_desktop::{Desktop, Driver};
use deskhand_platform::Window;
use deskhand_toolbox::{Call, EffectKind, Toolbox};
use envelope::{Outcome, invalid, needs_headed, unsupported, wrap};

const EFFECTS: &[EffectKind] =
    &[EffectKind::Look, EffectKind::Operate, EffectKind::Run, EffectKind::Read, EffectKind::Write];

/// A parsed command line.
pub struct Invocation {
    name: String,
    cli: Cli,
}

/// What to print, and how to exit.
pub struct Printout {
    /// For standard output.
    pub text: String,
    /// 0 for success, 1 for an error, 2 for arguments that do not parse, and 130 if the user stopped it.
    pub status: u8,
}

impl Invocation {
    /// Parses the words after `ui`. Help and usage errors are complete as they are.
    pub fn parse(words: Vec<OsString>) -> Result<Self, Printout> {
        let is_command = |word: &&str| Cli::command().find_subcommand(word).is_some();
        let name = words.iter().filter_map(|word| word.to_str()).find(is_command);
        let name = name.unwrap_or("unknown").to_owned();
        Self::from_words(words).map_err(|error| match error.kind() {
            ErrorKind::DisplayHelp
            | ErrorKind::DisplayVersion
            | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
                Printout { text: error.to_string(), status: 0 }
            }
            _ => Printout { text: wrap(&name, &Err(error.into())).to_string(), status: 2 },
        })
    }

    fn from_words(words: Vec<OsString>) -> Result<Self, clap::Error> {
        let matches = Cli::command().no_binary_name(true).try_get_matches_from(words)?;
        let name = matches.subcommand_name().unwrap_or_default().into();
        Ok(Self { name, cli: Cli::from_arg_matches(&matches)? })
    }

    /// Returns the error output for when the settings keep the command from running at all.
    pub fn refuse(&self, why: &str) -> Printout {
        Self::refusal(&self.name, why)
    }

    /// Returns the error output for when `command` cannot be constructed.
    pub fn refusal(command: &str, why: &str) -> Printout {
        Printout { text: wrap(command, &Err(invalid(why))).to_string(), status: 1 }
    }

    /// Runs the command. `desktop` is an error message if there is no desktop, and `state` is a private folder.
    pub async fn run(
        &self,
        toolbox: &Toolbox,
        desktop: Result<&Desktop, String>,
        state: &Path,
    ) -> Printout {
        let call = toolbox.begin("ui", EFFECTS);
        match toolbox.stop_signal().run_until_triggered(self.perform(&call, desktop, state)).await {
            Ok(outcome) => self.print(&outcome),
            Err(stopped) => Printout { status: 130, ..self.print(&Err(stopped.into())) },
        }
    }

    async fn perform(
        &self,
        call: &Call<'_>,
        desktop: Result<&Desktop, String>,
        state: &Path,
    ) -> Outcome {
        let driver = match desktop {
            Ok(desktop) => Ok(desktop.drive(call).await.with_storable_elements()),
            Err(why) => Err(why),
        };
        let mut ui = Ui {
            driver,
            call,
            state: state.into(),
            globals: self.cli.globals.clone(),
            in_batch: false,
            target_window: None,
            baseline: None,
        };
        let outcome = ui.run(self).await;
        if let Ok(driver) = &ui.driver {
            driver.await_highlight_end().await;
        }
        outcome
    }

    fn print(&self, outcome: &Outcome) -> Printout {
        let text = match outcome.as_ref().ok().and_then(|data| data["outline"].as_str()) {
            Some(outline) => outline.into(),
            None => wrap(&self.name, outcome).to_string(),
        };
        Printout { text, status: outcome.is_err().into() }
    }
}

/// The state shared by the commands that one process runs.
struct Ui<'a> {
    driver: Result<Driver<'a>, String>,
    call: &'a Call<'a>,
    state: PathBuf,
    globals: Globals,
    in_batch: bool,
    /// The window that the command acted on, where `--wait-for` then looks.
    target_window: Option<Window>,
    /// The windows before a batch's previous entry, for a wait on what that entry caused.
    baseline: Option<Vec<Window>>,
}

impl<'a> Ui<'a> {
    fn driver(&mut self) -> Outcome<&mut Driver<'a>> {
        self.driver.as_mut().map_err(|why| unsupported(why.as_str()))
    }

    /// Returns the driver, with `window` as the window that steps without a target act on.
    async fn driver_in(&mut self, window: &Window) -> Outcome<&mut Driver<'a>> {
        let driver = self.driver()?;
        driver.select_window(window).await?;
        Ok(driver)
    }

    fn require_headed(&self, what: &str) -> Outcome<()> {
        self.globals.headed.then_some(()).ok_or_else(|| needs_headed(what))
    }

    async fn run(&mut self, invocation: &Invocation) -> Outcome {
        let (command, headed) = (&invocation.cli.command, self.globals.headed);
        let trace = self.open_trace(command.is_outside_sessions())?;
        let shows_highlight = self.overlay_switch(self.globals.session.as_deref()).exists();
        if let Ok(driver) = &mut self.driver {
            driver.set_highlight(shows_highlight);
            driver.deselect_app();
            driver.forbid_real_input(!headed);
        }
        let start = std::time::Instant::now();
        let snapshot = if let Command::Snapshot(args) = command { Some(args) } else { None };
        let outcome = match self.dispatch(&invocation.name, command).await {
            Ok(data) if !self.in_batch => self.wait_after(snapshot, data).await,
            outcome => outcome,
        };
        let code = outcome.as_ref().err().map(|failure| failure.code.as_str());
        tracing::info!(command = invocation.name, code, "ui");
        trace.record(&invocation.name, &outcome, start.elapsed())?;
        outcome
    }

    async fn dispatch(&mut self, name: &str, command: &Command) -> Outcome {
        match command {
            Command::Snapshot(args) => self.snapshot(args).await,
            Command::Find(args) => self.find(args).await,
            Command::ElementAt { xy } => self.element_at(*xy).await,
            Command::Element(command) => self.on_element(name, command).await,
            Command::Input(command) => self.on_input(name, command).await,
            Command::Window(command) => self.on_windows(name, command).await,
            Command::Clipboard(command) => self.on_clipboard(name, command).await,
            Command::Wait(args) => self.wait(args).await,
            Command::Batch(args) => Box::pin(self.batch(args)).await,
            Command::Session(command) => self.on_session(command),
            Command::Trace(command) => self.on_trace(command).await,
            Command::System(command) => self.system(command, cli::reference).await,
        }
    }
}
