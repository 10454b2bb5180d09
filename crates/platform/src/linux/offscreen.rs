//! A private desktop: an X server, a session bus, the accessibility bus and a window manager.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use deskhand_process::linux::{adopt_orphans, end_descendants, tie_to_this_thread};
use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use super::bridges::{ACCESSIBILITY_OFF, ACCESSIBILITY_ON};
use super::{atspi, x11};
use crate::{Error, Result};

const START_LIMIT: Duration = Duration::from_secs(30);
/// How long apps get to quit by themselves at the end.
const GRACE: Duration = Duration::from_secs(2);

/// A program, and the Debian package that holds it.
type Program = (&'static str, &'static str);

const HIDDEN_SERVER: Program = ("Xvfb", "xvfb");
/// The server that shows its screen in a window of the user's desktop. On Wayland it does so through Xwayland.
const SHOWN_SERVER: Program = ("Xephyr", "xserver-xephyr");
const SERVICES: [Program; 2] = [("dbus-daemon", "dbus"), ("openbox", "openbox")];

/// Variables that would lead an app back to the user's own desktop.
const OUTER_DESKTOP: [&str; 7] = [
    "WAYLAND_DISPLAY",
    "AT_SPI_BUS_ADDRESS",
    "SESSION_MANAGER",
    "XDG_CURRENT_DESKTOP",
    "XMODIFIERS",
    "GTK_IM_MODULE",
    "QT_IM_MODULE",
];

/// Keeps toolkits on X11, off the GPU, and away from services that a bare session lacks.
const TOOLKITS: [(&str, &str); 7] = [
    ("XDG_SESSION_TYPE", "x11"),
    ("GDK_BACKEND", "x11"),
    ("GSK_RENDERER", "cairo"),
    ("GIO_USE_VFS", "local"),
    ("GTK_USE_PORTAL", "0"),
    ("QT_QPA_PLATFORM", "xcb"),
    ("SAL_USE_VCLPLUGIN", "gtk3"),
];

/// A running private desktop.
///
/// Dropping it ends every descendant of this process, however that was started. So create it only
/// in a process that does nothing else.
pub struct PrivateDesktop {
    variables: Vec<(&'static str, OsString)>,
    services: Vec<Box<dyn ChildWrapper>>,
    folder: TempDir,
}

impl PrivateDesktop {
    /// Starts a private desktop with a screen of `size` pixels. With a `title`, a window shows it and takes input for it.
    pub async fn start(size: (u16, u16), title: Option<&str>) -> Result<Self> {
        Self::check_installed(title.is_some())?;
        let mut desktop = Self::prepare().map_err(|error| failure(&error))?;
        let problem =
            match tokio::time::timeout(START_LIMIT, desktop.start_services(size, title)).await {
                Ok(Ok(())) => return Ok(desktop),
                Ok(Err(error)) => error.to_string(),
                Err(_) => format!("it was not ready after {} s", START_LIMIT.as_secs()),
            };
        let log = fs::read_to_string(desktop.folder.path().join("log")).unwrap_or_default();
        Err(failure(&format!("{problem}\n{log}").trim_end()))
    }

    /// Fails with the packages to install, if a program is missing.
    pub fn check_installed(is_shown: bool) -> Result<()> {
        let server = if is_shown { SHOWN_SERVER } else { HIDDEN_SERVER };
        let missing = [server]
            .into_iter()
            .chain(SERVICES)
            .filter(|(program, _)| which::which(program).is_err());
        let (programs, packages): (Vec<_>, Vec<_>) = missing.unzip();
        if programs.is_empty() {
            return Ok(());
        }
        Err(Error::Unavailable(format!(
            "a private desktop needs {}. On Debian or Ubuntu: sudo apt install {}",
            programs.join(" and "),
            packages.join(" ")
        )))
    }

    /// Runs `command` on this desktop. The command is told to stop if this process is killed.
    pub async fn run(&self, mut command: Command) -> io::Result<ExitStatus> {
        self.enter(&mut command);
        tie_to_this_thread(&mut command);
        command.spawn()?.wait().await
    }

    fn enter(&self, command: &mut Command) {
        for name in OUTER_DESKTOP.iter().chain(&ACCESSIBILITY_OFF) {
            command.env_remove(name);
        }
        command.envs(TOOLKITS).envs(ACCESSIBILITY_ON).envs(self.variables.iter().cloned());
    }

    fn prepare() -> io::Result<Self> {
        adopt_orphans()?;
        let private = fs::Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("deskhand-desktop-").permissions(private).tempdir()?;
        let variables = vec![("XDG_RUNTIME_DIR", folder.path().into())];
        Ok(Self { variables, services: Vec::new(), folder })
    }

    async fn start_services(
        &mut self,
        (width, height): (u16, u16),
        title: Option<&str>,
    ) -> io::Result<()> {
        // Without a cookie, any user of this machine could watch the screen and type on it.
        let authority = self.folder.path().join("Xauthority");
        let cookie = write_cookie(&authority)?;
        let mut server =
            Command::new(if title.is_some() { SHOWN_SERVER.0 } else { HIDDEN_SERVER.0 });
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-auth"]).arg(&authority);
        let screen = format!("{width}x{height}x24");
        match title {
            // Otherwise Ctrl+Shift, which the stop key starts with, would lock the pointer in the window.
            Some(title) => {
                server.args(["-title", title, "-no-host-grab", "-resizeable", "-screen", &screen])
            }
            None => server.args(["-screen", "0", &screen]),
        };
        let number = self.first_line_of(server).await?;
        self.variables
            .extend([("DISPLAY", format!(":{number}").into()), ("XAUTHORITY", authority.into())]);

        let mut bus = Command::new("dbus-daemon");
        bus.args(["--session", "--nofork", "--print-address", "--address=unix:runtime=yes"]);
        let address = self.first_line_of(bus).await?;
        self.variables.push(("DBUS_SESSION_BUS_ADDRESS", address.as_str().into()));

        // The user's own configuration may start programs or bind keys.
        let mut manager = Command::new("openbox");
        manager.arg("--sm-disable").env("XDG_CONFIG_HOME", self.folder.path());
        self.spawn(manager, Stdio::null())?;

        atspi::start(&address).await.map_err(io::Error::other)?;
        x11::await_manager(&number, cookie).await.map_err(io::Error::other)
    }

    /// Starts a service that prints its address once it is ready.
    async fn first_line_of(&mut self, command: Command) -> io::Result<String> {
        let silent =
            io::Error::other(format!("{} ended at once", command.as_std().get_program().display()));
        let output = self
            .spawn(command, Stdio::piped())?
            .stdout()
            .as_mut()
            .ok_or(io::ErrorKind::BrokenPipe)?;
        BufReader::new(output).lines().next_line().await?.ok_or(silent)
    }

    fn spawn(
        &mut self,
        mut command: Command,
        output: Stdio,
    ) -> io::Result<&mut Box<dyn ChildWrapper>> {
        let log =
            fs::File::options().create(true).append(true).open(self.folder.path().join("log"))?;
        self.enter(&mut command);
        command.stdin(Stdio::null()).stdout(output).stderr(log);
        // If this process is killed outright, the services go with it, and the apps with them.
        tie_to_this_thread(&mut command);
        Ok(self.services.push_mut(CommandWrap::from(command).wrap(ProcessSession).spawn()?))
    }
}

impl Drop for PrivateDesktop {
    fn drop(&mut self) {
        end_descendants(GRACE);
    }
}

fn failure(cause: &dyn std::fmt::Display) -> Error {
    Error::Failed(format!("the private desktop did not start: {cause}"))
}

/// Writes an X authority file with one random cookie, good for any display.
fn write_cookie(path: &Path) -> io::Result<Vec<u8>> {
    const ANY_HOST: [u8; 2] = [0xff, 0xff];
    let mut cookie = vec![0; 16];
    fs::File::open("/dev/urandom")?.read_exact(&mut cookie)?;
    let mut file = fs::File::create(path)?;
    file.write_all(&ANY_HOST)?;
    for field in [b"".as_slice(), b"", x11::COOKIE_KIND, &cookie] {
        file.write_all(&(field.len() as u16).to_be_bytes())?;
        file.write_all(field)?;
    }
    Ok(cookie)
}
