//! All terminal output. Results go to standard output, and the rest to standard error.
//!
//! Text from a model, a file or a screen passes through [`escape_controls`] first. A failed write, as to a
//! closed pipe, is ignored: the task matters more than its report.

pub mod diff;
mod highlight;
pub mod line;
pub mod markdown;
pub mod progress;
pub mod prompt;

use std::io::{IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use deskhand_toolbox::{Event, localize, tr};
pub use progress::Progress;
pub use prompt::Prompt;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Escapes control and bidirectional characters, so that `text` cannot move the cursor, or hide or reorder
/// part of a command.
pub fn escape_controls(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '\n' | '\t' => shown.push(c),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(c.escape_unicode()),
            _ if c.is_control() => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// Escapes and styles `text`. Each line starts with `margin` and ends with a newline.
pub fn paint(margin: &str, style: Style, text: &str) -> String {
    escape_controls(text).lines().map(|line| format!("{margin}{style}{line}{style:#}\n")).collect()
}

/// The terminal's size, in characters.
#[derive(Clone, Copy)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    /// The size at this moment, or the usual one if the terminal does not tell.
    pub fn now() -> Self {
        let told =
            crossterm::terminal::size().ok().filter(|&(width, height)| width > 0 && height > 0);
        let (width, height) = told.unwrap_or((80, 24));
        Self { width: width.into(), height: height.into() }
    }
}

/// Whether to use colour, according to the terminal, `NO_COLOR` and similar variables.
pub fn has_colour() -> bool {
    anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never
}

fn write_stderr(painted: &str) {
    let _ = anstream::stderr().write_all(painted.as_bytes());
}

fn print_to_stderr(margin: &str, style: Style, text: &str) {
    write_stderr(&paint(margin, style, text));
}

pub fn error(text: &str) {
    print_to_stderr("", RED, &format!("deskhand: {}", localize(text)));
}

/// Waits for Enter after a launch by double click, since the console would close before the error is read.
#[cfg(windows)]
pub fn keep_console_open() {
    if deskhand_process::windows::owns_console()
        && std::env::args_os().len() == 1
        && std::io::stdin().is_terminal()
    {
        hint(&tr!("Press Enter to close this window."));
        let _ = std::io::stdin().lines().next();
    }
}

/// Prints a dimmed remark to standard error.
pub fn hint(text: &str) {
    print_to_stderr("", DIM, &localize(text));
}

/// Prints the events that every command shows: notices, progress and downloads.
pub fn print_notices(event: &Event) {
    match event {
        Event::Notice { .. } | Event::Progress { .. } => write_stderr(&progress::lines(event)),
        _ => print_download(event),
    }
}

/// Draws a bar on a terminal, and elsewhere says when a download is done. Nothing is shown until its size is known.
pub fn print_download(event: &Event) {
    const WIDTH: u64 = 30;
    let &Event::Download { ref name, bytes, total: total @ 1.. } = event else { return };
    let (bar, megabytes) =
        ("#".repeat((bytes.min(total) * WIDTH / total) as usize), total / 1_000_000);
    let mut stderr = std::io::stderr();
    if stderr.is_terminal() {
        let _ = write!(
            stderr,
            "\r{} [{bar:<1$}] {megabytes} MB",
            tr!("Downloading {name}", name),
            WIDTH as usize
        );
    }
    if bytes == total {
        let _ = if stderr.is_terminal() {
            writeln!(stderr)
        } else {
            writeln!(stderr, "{}", tr!("Downloaded {name}, {megabytes} MB", name, megabytes))
        };
    }
}

/// Prints a result that is in Deskhand's own words, in the user's language.
pub fn report(text: &str) {
    result(&localize(text));
}

/// Prints a result as it is.
pub fn result(text: &str) {
    let _ = writeln!(std::io::stdout(), "{}", escape_controls(text.trim()));
}

pub fn print_json(value: &impl serde::Serialize) {
    if let Ok(line) = serde_json::to_string(value) {
        let _ = writeln!(std::io::stdout(), "{line}");
    }
}

pub fn print_status_line(style: Style, word: &str, text: &str) {
    let text = escape_controls(&localize(text)).replace('\n', "\n      ");
    let _ = writeln!(anstream::stdout(), "{style}{word:<4}{style:#}  {text}");
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_download_of_unknown_size_causes_no_panic() {
        super::print_download(&super::Event::Download { name: "model".into(), bytes: 0, total: 0 });
    }
}
