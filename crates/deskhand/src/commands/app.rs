//! `deskhand app`, which a double click on the program's file also starts.

use std::io::IsTerminal;

use deskhand_config::Folders;

use crate::args::AppArgs;
use crate::signals::ShutdownSignal;
use crate::{Exit, Fatal, terminal};

pub async fn app(args: AppArgs, stop: &ShutdownSignal) -> Result<Exit, Fatal> {
    serve(args, Folders::workspace_for_app(false)?, stop).await
}

async fn serve(
    args: AppArgs,
    workspace: std::path::PathBuf,
    stop: &ShutdownSignal,
) -> Result<Exit, Fatal> {
    let options = deskhand_app::Options {
        port: args.port.unwrap_or(0),
        workspace,
        opens_window: !args.no_open,
        print_address: terminal::result,
        print_hint: terminal::hint,
    };
    deskhand_app::run(options, stop.requested()).await?;
    Ok(Exit::Done)
}

/// Whether the program was started with no arguments, in a console that Windows has made for it.
#[cfg(windows)]
pub fn is_double_click() -> bool {
    std::env::args_os().len() == 1
        && std::io::stdin().is_terminal()
        && deskhand_process::windows::owns_console()
}

/// Whether the program was started on a desktop with no arguments, no terminal and no input, as a file manager on
/// Linux does. On macOS the bundle passes `app` itself.
#[cfg(unix)]
pub fn is_double_click() -> bool {
    use std::io::{stderr, stdin, stdout};
    use std::os::unix::fs::FileTypeExt;
    cfg!(target_os = "linux")
        && std::env::args_os().len() == 1
        && deskhand_app::has_display()
        && !(stdin().is_terminal() || stdout().is_terminal() || stderr().is_terminal())
        && std::fs::metadata("/dev/stdin").is_ok_and(|input| input.file_type().is_char_device())
}

/// Starts the app as another process, whose console is hidden. This one then ends, and its console closes.
#[cfg(windows)]
pub async fn after_double_click(_: &ShutdownSignal) -> Result<Exit, Fatal> {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    let mut command = tokio::process::Command::new(super::current_executable()?);
    command
        .arg("app")
        .current_dir(Folders::workspace_for_app(true)?)
        .creation_flags(CREATE_NO_WINDOW);
    deskhand_process::spawn_detached(command)
        .map_err(|error| Fatal(Exit::Failed, format!("Cannot start the app: {error}.")))?;
    Ok(Exit::Done)
}

#[cfg(unix)]
pub async fn after_double_click(stop: &ShutdownSignal) -> Result<Exit, Fatal> {
    serve(AppArgs::default(), Folders::workspace_for_app(true)?, stop).await
}
