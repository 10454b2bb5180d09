//! What takes other processes: jobs, pipes, rights and the lock screen. This test program plays those too.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::windows::io::{FromRawHandle, RawHandle};
use std::path::Path;
use std::process::{Command, Stdio};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use deskhand_process::Job;
use deskhand_step::{Direction, Key};
use windows_sys::Win32::Security::{GetTokenInformation, TOKEN_QUERY, TokenLinkedToken};
use windows_sys::Win32::System::Threading::*;
use windows_sys::Win32::UI::HiDpi::{DPI_AWARENESS_CONTEXT_UNAWARE, SetThreadDpiAwarenessContext};
use windows_sys::Win32::UI::WindowsAndMessaging::{SetForegroundWindow, WS_OVERLAPPEDWINDOW};

use super::hwnd::{Hwnd, pump, top_level};
use super::input::Injector;
use super::list::TopLevel;
use super::screen::{Monitors, dpi_at};
use super::tree::WindowsSource;
use super::{process, tests, wide};
use crate::blocking_tree::TreeSource;
use crate::device_input::{Device, HeldInput};
use crate::{Button, Error, Point, Rect, Scope, Screen, Windows};

const PART: &str = "DESKHAND_TEST_PART";

/// The command by which `program`, a copy of this one, plays `part`.
fn playing(program: impl AsRef<OsStr>, part: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["--exact", "windows::system_tests::helper_process", "--ignored", "--nocapture"]);
    command.env(PART, part).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn own_program() -> std::path::PathBuf {
    std::env::current_exe().unwrap()
}

#[test]
#[ignore = "other tests run it, as a process"]
#[expect(clippy::zombie_processes, reason = "they are meant to outlive it")]
fn helper_process() {
    let part = std::env::var(PART).unwrap_or_default();
    match part.split(' ').collect::<Vec<_>>()[..] {
        ["shell"] => {
            let app = Command::new("notepad").spawn().unwrap();
            let server = playing(own_program(), "server").spawn().unwrap();
            std::fs::write("started", format!("{} {}", app.id(), server.id())).unwrap();
        }
        ["server"] => std::thread::sleep(Duration::from_secs(600)),
        ["window"] => {
            let window = tests::create("Cover", "Cover", WS_OVERLAPPEDWINDOW, 0, None);
            // SAFETY: the call dereferences none of its arguments.
            unsafe { SetForegroundWindow(window.raw()) };
            (0..60_000).for_each(|_| pump(10));
        }
        ["echo", input, output] => {
            // SAFETY: the parent has passed these two handles on.
            let [mut input, mut output] = [input, output].map(|number| unsafe {
                std::fs::File::from_raw_handle(number.parse::<usize>().unwrap() as RawHandle)
            });
            let mut line = String::new();
            BufReader::new(&mut input).read_line(&mut line).unwrap();
            output.write_all(line.as_bytes()).unwrap();
        }
        ["limited"] => is_kept_out_of_the_window_in_front(),
        _ => {}
    }
}

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "never seen: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn has_window(pid: u32) -> bool {
    top_level().iter().any(|window| window.pid() == pid)
}

fn in_front() -> Option<u32> {
    Hwnd::foreground().map(|window| window.pid())
}

fn runs(pid: u32) -> bool {
    !process::names(pid).is_empty()
}

/// Runs a command that starts Notepad and a server, and ends. Returns its job and their ids.
async fn run_shell(folder: &Path) -> (Job, u32, u32) {
    let mut shell = playing(own_program(), "shell");
    shell.current_dir(folder);
    let mut job = Job::spawn(shell.into()).unwrap();
    assert!(job.wait().await.unwrap().success());
    let started = std::fs::read_to_string(folder.join("started")).unwrap();
    let (app, server) = started.split_once(' ').unwrap();
    (job, app.parse().unwrap(), server.parse().unwrap())
}

#[tokio::test]
#[ignore = "it takes over the desktop"]
async fn an_app_outlives_its_command_only_if_it_is_spared_and_a_server_never_does() {
    let folder = tempfile::tempdir().unwrap();
    let (mut job, app, server) = run_shell(folder.path()).await;
    // The app may well have no window yet.
    job.spare_apps();
    drop(job);
    eventually("the server's end", || !runs(server));
    assert!(has_window(app));

    let (job, other_app, server) = run_shell(folder.path()).await;
    eventually("the second window", || has_window(other_app));
    drop(job);
    eventually("the end of both", || !runs(server) && !runs(other_app));
    assert!(has_window(app));
    process::kill(app).unwrap();
    eventually("the app's end", || !runs(app));
}

/// Edge is driven through two such pipes.
#[tokio::test]
async fn a_job_is_reached_through_the_pipes_that_it_was_passed() {
    let ((its_input, mut ours), (mut answer, its_output)) =
        (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    let mut command = playing(own_program(), "").into();
    let [input, output] =
        deskhand_process::pass_pipes(&mut command, &its_input, &its_output).unwrap();
    command.env(PART, format!("echo {input} {output}"));
    let _job = Job::spawn(command).unwrap();
    drop((its_input, its_output));
    ours.write_all(b"ping\n").unwrap();
    let mut echo = [0; 5];
    answer.read_exact(&mut echo).unwrap();
    assert_eq!(&echo, b"ping\n");
}

#[tokio::test]
#[ignore = "it takes over the desktop"]
async fn behind_the_lock_screen_input_and_pictures_fail_and_say_why() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("LockApp.exe");
    std::fs::copy(own_program(), &program).unwrap();
    let lock_screen = Job::spawn(playing(&program, "window").into()).unwrap();
    eventually("the lock screen", || in_front() == lock_screen.id());
    let picture = Monitors.capture(Rect { x: 0, y: 0, width: 9, height: 9 });
    for error in [Injector::default().is_ready().unwrap_err(), picture.unwrap_err()] {
        assert!(matches!(&error, Error::Unavailable(why) if why.contains("locked")), "{error}");
    }
    drop(lock_screen);
    eventually("the desktop", || Injector::default().is_ready().is_ok());
}

fn is_kept_out_of_the_window_in_front() {
    let window = TopLevel.list().unwrap().into_iter().find(|window| window.active).unwrap();
    let (input, held) = (Injector::default(), HeldInput::default());
    input.move_to(window.bounds.centre(), &held).unwrap();
    for result in [
        WindowsSource::new().read(&window, Scope::default()).map(drop),
        TopLevel.activate(&window),
        TopLevel.close(&window),
        input.button(Button::Left, true, &held),
        input.wheel(Direction::Down),
        input.key(Key::Char('a'), true, &held),
        input.text(window.id, "a"),
    ] {
        assert!(result.unwrap_err().to_string().contains("runs as administrator"));
    }
}

/// Plays `part` with the lesser of the two sets of rights that an administrator has, and returns the exit status.
fn play_without_elevation(part: &str) -> u32 {
    let command = playing(own_program(), part);
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let mut line = wide(&words.map(|word| format!("\"{}\" ", word.display())).collect::<String>());
    let variables = std::env::vars().chain([(PART.into(), part.into())]);
    let variables =
        wide(&variables.map(|(name, value)| format!("{name}={value}\0")).collect::<String>());
    let start = STARTUPINFOW { cb: size_of::<STARTUPINFOW>() as u32, ..Default::default() };
    let (mut own, mut limited, mut started, mut status) =
        (null_mut(), null_mut::<std::ffi::c_void>(), PROCESS_INFORMATION::default(), 1);
    // SAFETY: the pointers are to locals of the sizes given, and the texts end in a zero.
    unsafe {
        OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut own);
        GetTokenInformation(own, TokenLinkedToken, (&raw mut limited).cast(), 8, &mut 0);
        let (line, flags, variables) =
            (line.as_mut_ptr(), CREATE_UNICODE_ENVIRONMENT, variables.as_ptr().cast());
        CreateProcessAsUserW(
            limited,
            null(),
            line,
            null(),
            null(),
            0,
            flags,
            variables,
            null(),
            &start,
            &mut started,
        );
        WaitForSingleObject(started.hProcess, 60_000);
        GetExitCodeProcess(started.hProcess, &mut status);
    }
    status
}

/// Wine runs every program elevated.
#[tokio::test]
#[ignore = "it takes over the desktop"]
async fn every_way_into_an_elevated_window_fails_and_says_why() {
    let app = Job::spawn(playing(own_program(), "window").into()).unwrap();
    eventually("the window", || in_front() == app.id());
    assert_eq!(play_without_elevation("limited"), 0);
}

/// `scripts/contract wine` runs this on a display at 100% and on one at 150%.
#[test]
#[ignore = "it takes over the desktop"]
fn the_pointer_moves_to_a_real_pixel_or_the_error_names_the_scaling() {
    super::connect().unwrap();
    let (input, point) = (Injector::default(), Point { x: 301, y: 203 });
    input.move_to(point, &HeldInput::default()).unwrap();
    assert_eq!(input.pointer(), Ok(point));
    let is_scaled = dpi_at(point) != 96;
    // SAFETY: the argument is a constant.
    let aware = unsafe { SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_UNAWARE) };
    let moved = input.move_to(point, &HeldInput::default());
    // SAFETY: the argument is the system's own value.
    unsafe { SetThreadDpiAwarenessContext(aware) };
    assert_eq!(moved.is_err_and(|error| error.to_string().contains("high-DPI")), is_scaled);
}
