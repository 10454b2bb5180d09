//! The `deskhand` program. It parses arguments, shows events and asks questions. A conversation's logic is in
//! `deskhand-session`, and the settings, tools and rules come from `deskhand-config`, as the C library's do.

mod acp;
mod args;
mod chat;
mod commands;
mod signals;
mod terminal;

use std::process::{ExitCode, ExitStatus};
use std::time::Duration;

use args::{Cli, Command};
use deskhand_code::undo::Direction;
use deskhand_session::OpError;

/// Replaces musl's allocator, which is slow: it has one lock for all threads, and returns freed memory at once.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The program's exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done,
    Failed,
    Misconfigured,
    Stopped,
    /// The status of the command that `offscreen` or `ui` ran.
    Status(u8),
}

/// Converts a child's status as a shell does: its exit code, or 128 plus the signal's number.
impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        #[cfg(unix)]
        let code = status
            .code()
            .or(std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal));
        #[cfg(not(unix))]
        let code = status.code();
        code.and_then(|code| code.try_into().ok()).map_or(Self::Failed, Self::Status)
    }
}

/// An error that ends the command: the exit status, and the message for the user.
struct Fatal(Exit, String);

impl From<deskhand_config::ConfigError> for Fatal {
    fn from(error: deskhand_config::ConfigError) -> Self {
        Self(Exit::Misconfigured, error.to_string())
    }
}

/// A request that is rejected before any work starts counts as a usage error.
impl From<deskhand_toolbox::ToolError> for Fatal {
    fn from(error: deskhand_toolbox::ToolError) -> Self {
        use deskhand_toolbox::Code::{InvalidArgs, NotFound, PlatformNotSupported};
        let is_usage = matches!(error.code, InvalidArgs | NotFound | PlatformNotSupported);
        Self(if is_usage { Exit::Misconfigured } else { Exit::Failed }, error.message)
    }
}

impl From<OpError> for Fatal {
    fn from(error: OpError) -> Self {
        match error {
            OpError::Invalid(why) => Self(Exit::Misconfigured, why),
            OpError::Failed(why) => Self(Exit::Failed, why),
            OpError::Interrupted(why) => Self(Exit::Stopped, why),
        }
    }
}

const STACK_BYTES: usize = 16 << 20;

fn main() -> ExitCode {
    // Windows gives the main thread a megabyte, which a task's futures outgrow.
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    match cfg!(windows) {
        true => thread
            .spawn(run)
            .ok()
            .and_then(|thread| thread.join().ok())
            .unwrap_or(ExitCode::FAILURE),
        false => run(),
    }
}

fn run() -> ExitCode {
    let command = Cli::command_line();
    let ended = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => {
            let ended = runtime.block_on(dispatch(command));
            // This drops every task, and waits for no thread that is stuck reading the terminal.
            runtime.shutdown_timeout(Duration::ZERO);
            ended
        }
        Err(error) => Err(Fatal(Exit::Failed, format!("Cannot start: {error}."))),
    };
    let exit = ended.unwrap_or_else(|Fatal(exit, message)| {
        terminal::error(&message);
        #[cfg(windows)]
        terminal::keep_console_open();
        exit
    });
    ExitCode::from(match exit {
        Exit::Done => 0,
        Exit::Failed => 1,
        Exit::Misconfigured => 2,
        Exit::Stopped => 130,
        Exit::Status(status) => status,
    })
}

async fn dispatch(command: Command) -> Result<Exit, Fatal> {
    let stop = signals::ShutdownSignal::listen()?;
    if command.wants_private_desktop() && !deskhand_config::is_offscreen() {
        return commands::offscreen::run_self(&stop).await;
    }
    match command.wants_watch_page() {
        true => commands::watch::with_watch_page(Box::pin(perform(command, &stop))).await,
        false => Box::pin(perform(command, &stop)).await,
    }
}

async fn perform(command: Command, stop: &signals::ShutdownSignal) -> Result<Exit, Fatal> {
    match command {
        Command::App(args) => commands::app::app(args, stop).await,
        Command::Watch { port } => commands::watch::watch(port.unwrap_or(0), stop).await,
        Command::Stop => commands::watch::stop_all(),
        Command::Completions { shell } => {
            commands::reference::completions(shell);
            Ok(Exit::Done)
        }
        Command::Manual => {
            commands::reference::manual();
            Ok(Exit::Done)
        }
        Command::Rules { revoke } => commands::setup::rules(revoke.as_deref()),
        Command::Chat(..) if commands::app::is_double_click() => {
            commands::app::after_double_click(stop).await
        }
        Command::Chat(args, task) => chat::chat(args, task, stop).await,
        Command::Run(args) => commands::run::run(args, stop).await,
        Command::History { words, all, json } => {
            commands::history::history(&words.join(" "), all, json)
        }
        Command::Undo { yes, forget: true } => {
            stop.run_or_stop(commands::history::forget(yes)).await
        }
        Command::Undo { yes, .. } => {
            stop.run_or_stop(commands::history::undo_or_redo(Direction::Undo, yes)).await
        }
        Command::Redo { yes } => {
            stop.run_or_stop(commands::history::undo_or_redo(Direction::Redo, yes)).await
        }
        Command::Trace(args) => commands::trace::trace(&args),
        Command::Acp { setup: true, .. } => stop.run_or_stop(commands::setup::choose_model()).await,
        Command::Acp { mode, .. } => acp::serve(mode, stop).await,
        Command::Script(command) => commands::script::script(command, stop).await,
        Command::Schedule(command) => commands::schedule::schedule(command, stop).await,
        Command::Test(args) => commands::test::test(args, stop).await,
        Command::Init { template } => commands::setup::init(template.as_deref()),
        Command::Trust { revoke } => commands::setup::trust(!revoke),
        Command::Ui { words } => stop.run_or_stop(commands::ui::ui(words)).await,
        Command::Doctor(args) => stop.run_or_stop(commands::doctor::doctor(args)).await,
        Command::Mcp(command) => commands::mcp::mcp(command, stop).await,
        Command::Offscreen { size, show, command } => {
            commands::offscreen::run(size, show, &command, stop).await
        }
    }
}
