//! The commands and their flags. The doc comments are the help.

mod doctor;
mod mcp;
mod schedule;
mod script;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};
use deskhand_toolbox::Mode;

pub use doctor::{DoctorArgs, DoctorCommand, Part};
pub use mcp::{AddArgs, CallArgs, Client, McpCommand, ServeArgs};
pub use schedule::{AddScheduleArgs, ScheduleCommand};
pub use script::{ReplayArgs, ScriptCommand, TestArgs};

pub const DEFAULT_SCREEN: (u16, u16) = (1280, 800);

/// Each template's name and content.
pub const TEMPLATES: [(&str, &str); 6] = [
    ("web", include_str!("../../templates/web.toml")),
    ("data", include_str!("../../templates/data.toml")),
    ("gui-test", include_str!("../../templates/gui-test.toml")),
    ("sap", include_str!("../../templates/sap.toml")),
    ("kingdee", include_str!("../../templates/kingdee.toml")),
    ("yonyou", include_str!("../../templates/yonyou.toml")),
];

/// A coding agent that also sees and operates desktop apps, and speaks MCP both ways.
///
/// With no command, it opens the chat.
#[derive(Parser)]
#[command(name = "deskhand", version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Exit status: 0 done, 1 failed or hit a limit, 2 bad usage or settings, 130 stopped."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The chat's first message
    #[arg(value_parser = parse_task, conflicts_with = "Shorthand")]
    task: Option<String>,
    #[command(flatten)]
    chat: AgentArgs,
    #[command(flatten)]
    shorthand: Shorthand,
}

#[derive(Args)]
#[group(multiple = false)]
struct Shorthand {
    /// The same as `init`
    #[arg(long)]
    init: bool,
    /// The same as `doctor`
    #[arg(long)]
    doctor: bool,
    /// The same as `mcp list`
    #[arg(long)]
    mcp_list: bool,
    /// The same as `mcp probe`
    #[arg(long, value_name = "NAME")]
    mcp_probe: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(skip)]
    Chat(AgentArgs, Option<String>),
    /// Open the window, where you can record, run and schedule work without a terminal
    App(AppArgs),
    /// Do one task and exit; piped input is sent along with the task
    Run(RunArgs),
    /// List the conversations held in this folder, the newest first
    History {
        /// List only the conversations that contain all of these words
        words: Vec<String>,
        /// List the conversations of every folder
        #[arg(long)]
        all: bool,
        /// Print one JSON object per line
        #[arg(long)]
        json: bool,
    },
    /// Undo the file changes of the last task or script in this folder; repeat it to go further back
    Undo {
        /// Also restore files that have changed since, or that someone else may have changed
        #[arg(short, long)]
        yes: bool,
        /// Undo nothing, and delete the files that are kept for redo
        #[arg(long)]
        forget: bool,
    },
    /// Reverse the last undo
    Redo {
        /// Also replace files that have changed since
        #[arg(short, long)]
        yes: bool,
    },
    /// Print what a past task did, and why
    Trace(TraceArgs),
    /// Serve a page that shows what every running Deskhand does
    Watch {
        /// The port on 127.0.0.1 [default: any free one]
        #[arg(long)]
        port: Option<u16>,
    },
    /// Stop the work of every running Deskhand, as the stop key does
    Stop,
    /// Print the completions for a shell
    Completions {
        /// The shell that will load them
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(hide = true)]
    Manual,
    /// List the commands that you have said "always" to in this folder
    Rules {
        /// Revoke the rule with this number, or `all` of them
        #[arg(long, value_name = "N")]
        revoke: Option<String>,
    },
    /// Serve an editor over the Agent Client Protocol
    Acp {
        /// Set up a model in this terminal, and exit
        #[arg(long)]
        setup: bool,
        /// How much runs without approval [default: ask]
        #[arg(long, value_parser = mode_parser())]
        mode: Option<Mode>,
    },
    /// Replay, record and keep scripts
    #[command(subcommand)]
    Script(ScriptCommand),
    /// Run a script with nobody present: at a time, at an interval, or when a file arrives
    #[command(subcommand)]
    Schedule(ScheduleCommand),
    /// Run scripts as a regression suite, each on a private desktop
    Test(TestArgs),
    /// Write a commented config.toml and make the folders; nothing is overwritten
    Init {
        /// Also add servers, rules and a sample task for this kind of work
        #[arg(long, value_parser = TEMPLATES.map(|(name, _)| name))]
        template: Option<String>,
    },
    /// Let this project's own files start servers and change settings
    Trust {
        /// Stop trusting this project
        #[arg(long)]
        revoke: bool,
    },
    /// Check the settings, the desktop, OCR, each MCP server and the model
    Doctor(DoctorArgs),
    /// Run one desktop command, with agent-desktop's arguments and JSON
    #[command(disable_help_flag = true)]
    Ui {
        /// See `deskhand ui --help`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<OsString>,
    },
    /// Manage MCP servers, or act as one
    #[command(subcommand)]
    Mcp(McpCommand),
    /// Run a command on a private desktop, and leave no process behind
    Offscreen {
        /// The screen's size [default: 1280x800]
        #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = parse_size)]
        size: Option<(u16, u16)>,
        /// Show the desktop in a window, in which you can work
        #[arg(long)]
        show: bool,
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
}

#[derive(Args, Default)]
pub struct AppArgs {
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long)]
    pub port: Option<u16>,
    /// Only print the address, and serve until Ctrl+C
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Args)]
pub struct RunArgs {
    /// What to do
    #[arg(value_parser = parse_task, required_unless_present = "resume")]
    pub task: Option<String>,
    /// Save the steps that worked as a script
    #[arg(long, value_name = "NAME")]
    pub save_as: Option<String>,
    #[command(flatten)]
    pub agent: AgentArgs,
}

/// What the chat and `run` share.
#[derive(Args)]
pub struct AgentArgs {
    /// The name of a model in your settings, or of another model of the default service
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// Continue a conversation, given by its id from `history` or as `last`
    #[arg(long, value_name = "ID", num_args = 0..=1, default_missing_value = "last")]
    pub resume: Option<String>,
    /// How much runs without approval [default: auto in the chat where the sandbox works, else ask]
    #[arg(long, value_parser = mode_parser())]
    pub mode: Option<Mode>,
    #[command(flatten)]
    pub runtime: RuntimeArgs,
}

#[derive(Args)]
pub struct TraceArgs {
    /// A conversation from `history`, or a trace from --list [default: the last in this folder]
    pub id: Option<String>,
    /// List the traces of this folder
    #[arg(long, conflicts_with = "id")]
    pub list: bool,
    /// List the calls made in this folder that contain all of these words
    #[arg(long, value_name = "WORDS", conflicts_with_all = ["id", "list"])]
    pub search: Option<String>,
    /// Print the events as JSON, one per line
    #[arg(long, conflicts_with_all = ["search", "list"])]
    pub json: bool,
    /// Write it as one HTML file, with its pictures
    #[arg(long, value_name = "FILE", conflicts_with_all = ["search", "list", "json"])]
    pub export: Option<std::path::PathBuf>,
    /// Leave the pictures and all text out of that
    #[arg(long, requires = "export")]
    pub redact: bool,
}

/// How a task or a script is run.
#[derive(Args, Default)]
pub struct RuntimeArgs {
    /// Approve every question; what your rules forbid is still refused
    #[arg(short, long)]
    pub yes: bool,
    /// Print the events as JSON, one per line
    #[arg(long)]
    pub json: bool,
    /// Pause for three seconds before each step
    #[arg(long)]
    pub slow_mode: bool,
    /// Work on a private desktop, whose apps close at the end
    #[arg(long)]
    pub offscreen: bool,
    /// Serve a page on which you can watch, approve and stop the work
    #[arg(long)]
    pub watch: bool,
}

impl Cli {
    /// The command that this process was started with.
    pub fn command_line() -> Command {
        let words: Vec<_> = std::env::args_os().collect();
        // `ui` parses its own words, since even its usage errors are JSON.
        match words.as_slice() {
            [program, rest @ ..]
                if Path::new(program).file_stem().is_some_and(|name| name == "agent-desktop") =>
            {
                Command::Ui { words: rest.to_vec() }
            }
            [_, ui, rest @ ..] if ui == "ui" => Command::Ui { words: rest.to_vec() },
            [_, word, ..] if let Some(meant) = mistyped_command(&word.to_string_lossy()) => {
                let word = word.to_string_lossy();
                let advice = format!(
                    "`{word}` is no command. Did you mean `{meant}`? To send it as a task, write: deskhand -- {word}"
                );
                exit_with(&Self::command().error(ErrorKind::InvalidSubcommand, advice))
            }
            _ => {
                Self::try_parse_from(words).unwrap_or_else(|error| exit_with(&error)).into_command()
            }
        }
    }

    fn into_command(self) -> Command {
        self.command.unwrap_or(match self.shorthand {
            Shorthand { init: true, .. } => Command::Init { template: None },
            Shorthand { doctor: true, .. } => Command::Doctor(DoctorArgs::default()),
            Shorthand { mcp_list: true, .. } => {
                Command::Mcp(McpCommand::List { name: None, json: false })
            }
            Shorthand { mcp_probe: Some(name), .. } => Command::Mcp(McpCommand::Probe { name }),
            _ => Command::Chat(self.chat, self.task),
        })
    }
}

/// Prints the help, or what is wrong with the command line, in the user's language.
fn exit_with(error: &clap::Error) -> ! {
    let english = error.to_string();
    let text = deskhand_toolbox::localize(&english);
    let _ = match (text == english, error.use_stderr()) {
        (true, _) => error.print(),
        (false, true) => std::io::stderr().write_all(text.as_bytes()),
        (false, false) => std::io::stdout().write_all(text.as_bytes()),
    };
    std::process::exit(error.exit_code())
}

impl Command {
    pub fn wants_watch_page(&self) -> bool {
        match self {
            Self::Chat(agent, _) | Self::Run(RunArgs { agent, .. }) => agent.runtime.watch,
            Self::Script(ScriptCommand::Run(args)) => args.runtime.watch,
            Self::Mcp(McpCommand::Serve(args)) => args.watch,
            _ => false,
        }
    }

    pub fn wants_private_desktop(&self) -> bool {
        match self {
            Self::Chat(agent, _) | Self::Run(RunArgs { agent, .. }) => agent.runtime.offscreen,
            Self::Script(ScriptCommand::Run(args)) => args.runtime.offscreen && args.jobs.is_none(),
            Self::Doctor(DoctorArgs { offscreen, .. })
            | Self::Mcp(McpCommand::Serve(ServeArgs { offscreen, .. })) => *offscreen,
            _ => false,
        }
    }
}

/// The command that `word` is a slip for. Such a word must not go to the model as a task.
fn mistyped_command(word: &str) -> Option<String> {
    if word.starts_with('-') || word == "help" || Command::has_subcommand(word) {
        return None;
    }
    let cli = Cli::command();
    let names = cli.get_subcommands().map(clap::Command::get_name).chain(["help", "version"]);
    let slips = names.map(|name| (strsim::damerau_levenshtein(&word.to_lowercase(), name), name));
    let (_, name) =
        slips.filter(|&(slips, name)| slips <= if name.len() > 5 { 2 } else { 1 }).min()?;
    Some(if name == "version" { "--version" } else { name }.into())
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::ALL.map(<&str>::from)).try_map(|name| name.parse::<Mode>())
}

fn parse_task(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() {
        Err("the task is empty; say in a sentence what to do")
    } else {
        Ok(text.into())
    }
}

fn parse_size(text: &str) -> Result<(u16, u16), &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (200..=8192).contains(side));
    let size =
        text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or("write it as 1920x1080, with each side from 200 to 8192")
}
