//! Everything that is printed. Results go to standard output, and the rest to standard error.
//!
//! Text from a model, a file or a screen passes through [`harmless`] first. A failed write, as to
//! a closed pipe, is ignored: the task matters more than its report.

mod highlight;
pub mod markdown;
pub mod progress;
pub mod prompt;

use std::io::{IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use deskhand_host::{Check, Verdict};
use deskhand_toolbox::Event;
use deskhand_watch::Case;
pub use progress::Progress;
pub use prompt::Prompt;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// `text` with control characters spelt out, so that it cannot move the cursor, hide part of a
/// command or reorder it.
pub fn harmless(text: &str) -> String {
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

/// `text` made harmless and styled, each line after `margin` and with its end.
pub fn paint(margin: &str, style: Style, text: &str) -> String {
    harmless(text).lines().map(|line| format!("{margin}{style}{line}{style:#}\n")).collect()
}

/// The same for a unified diff.
pub fn paint_diff(margin: &str, diff: &str) -> String {
    let style = |line: &str| match line.bytes().next() {
        Some(b'+') => GREEN,
        Some(b'-') => RED,
        Some(b'@') => DIM,
        _ => PLAIN,
    };
    diff.lines().map(|line| paint(margin, style(line), line)).collect()
}

/// Whether styles are wanted, by `NO_COLOR` and its like.
pub fn has_colour() -> bool {
    anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never
}

fn show(painted: &str) {
    let _ = anstream::stderr().write_all(painted.as_bytes());
}

fn aside(margin: &str, style: Style, text: &str) {
    show(&paint(margin, style, text));
}

pub fn error(text: &str) {
    aside("", RED, &format!("deskhand: {text}"));
}

/// After a double click the console closes with the program, and would take the error with it.
#[cfg(windows)]
pub fn hold_own_console() {
    if deskhand_process::windows::owns_console()
        && std::env::args_os().len() == 1
        && std::io::stdin().is_terminal()
    {
        hint(&deskhand_toolbox::tr!("Press Enter to close this window.", "按 Enter 关闭窗口。"));
        let _ = std::io::stdin().lines().next();
    }
}

/// Says something beside the result.
pub fn hint(text: &str) {
    aside("", DIM, text);
}

/// Shows what a user should hear of, whatever the command.
pub fn print_news(event: &Event) {
    match event {
        Event::Notice { .. } | Event::Progress { .. } => show(&progress::lines(event)),
        _ => print_download(event),
    }
}

/// Draws a bar on a terminal, and elsewhere says when a download is done.
pub fn print_download(event: &Event) {
    const WIDTH: u64 = 30;
    let &Event::Download { ref name, bytes, total } = event else { return };
    let (bar, megabytes) =
        ("#".repeat((bytes.min(total) * WIDTH / total) as usize), total / 1_000_000);
    let mut stderr = std::io::stderr();
    if stderr.is_terminal() {
        let _ = write!(stderr, "\rDownloading {name} [{bar:<0$}] {megabytes} MB", WIDTH as usize);
    }
    if bytes == total {
        let _ = if stderr.is_terminal() {
            writeln!(stderr)
        } else {
            writeln!(stderr, "Downloaded {name}, {megabytes} MB")
        };
    }
}

pub fn result(text: &str) {
    let _ = writeln!(std::io::stdout(), "{}", harmless(text.trim()));
}

pub fn print_json(value: &impl serde::Serialize) {
    if let Ok(line) = serde_json::to_string(value) {
        let _ = writeln!(std::io::stdout(), "{line}");
    }
}

pub fn case(case: &Case) {
    use deskhand_watch::Verdict::{Broken, Failed, Passed};
    let (style, word, why) = match case.verdict() {
        Passed => (GREEN, "ok", String::new()),
        Failed(why) | Broken(why) => (RED, "FAIL", format!("\n{why}")),
    };
    verdict(style, word, &format!("{} ({:.1} s){why}", case.name, case.elapsed.as_secs_f64()));
}

pub fn check(check: &Check) {
    let (style, word) = match check.verdict {
        Verdict::Ok => (GREEN, "ok"),
        Verdict::Warning => (YELLOW, "note"),
        Verdict::Failed => (RED, "FAIL"),
    };
    verdict(style, word, &format!("{}: {}", check.subject, check.detail));
}

fn verdict(style: Style, word: &str, text: &str) {
    let text = harmless(text).replace('\n', "\n      ");
    let _ = writeln!(anstream::stdout(), "{style}{word:<4}{style:#}  {text}");
}
